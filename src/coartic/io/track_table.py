"""Track tables: one row for each frame of each token."""

from dataclasses import replace

import numpy as np
import pandas as pd

from coartic.core.corpus import Corpus, Exclusion
from coartic.core.token import LoadedSignal, Token
from coartic.errors import InputError
from coartic.io.numbers import looks_numeric
from coartic.io.table import Table, column_key
from coartic.io.token_rows import (
    COLUMNS,
    LABEL_COLUMNS,
    describe_labels,
    describe_tokens,
    read_repetitions,
    read_speakers,
)
from coartic.io.tracks.clock import is_clock, track_from_frames, without_zero_hertz
from coartic.phonetics.sensors import name_sensors
from coartic.settings.layout import Layout
from coartic.spelling import some_of


def corpus_from_track_table(table: Table, layout: Layout) -> Corpus:
    """A token for each file, speaker, word, repetition, start and id, with its track."""
    keys = pd.DataFrame(
        {
            "file": table.text("file"),
            "word": table.text("word"),
            "speaker": read_speakers(table),
            "repetition": read_repetitions(table),
            "start": table.numbers("start"),
            "id": _token_ids(table),
        }
    )
    has_ids = keys.groupby(list(keys)[:-1], dropna=False)["id"].nunique().max() > 1
    owner = keys.groupby(list(keys), sort=False, dropna=False).ngroup().to_numpy()
    times = table.seconds("time", layout)
    look_aheads = table.seconds("look_ahead", layout)
    order = np.lexsort((times, owner))
    rows_by_token = np.split(order, np.flatnonzero(np.diff(owner[order])) + 1)
    first_rows = np.array([rows[0] for rows in rows_by_token])
    channels, metadata, ignored = _sort_columns(table, times, owner, first_rows[owner])
    values = np.column_stack(list(channels.values()))
    first_frames = replace(table, cells=table.cells.iloc[first_rows])
    tokens: list[Token] = []
    excluded: list[Exclusion] = []
    for rows, token in zip(
        rows_by_token, describe_tokens(first_frames, metadata, layout), strict=True
    ):
        if isinstance(token, Exclusion):
            excluded.append(token)
            continue
        if has_ids:
            token = replace(token, name=f"{token.name} {keys['id'][rows[0]]}", recording=token.name)
        look_ahead = float(np.nan_to_num(look_aheads[rows[0]]))
        try:
            track = without_zero_hertz(
                track_from_frames(times[rows], values[rows], tuple(channels))
            )
            track = replace(track, look_ahead=look_ahead)
        except InputError as error:
            place = table.place(table.cells.index[rows[0]])
            excluded.append(Exclusion.of(token, f"{place}: {error}"))
        else:
            tokens.append(
                replace(
                    token, signals=(LoadedSignal(name_sensors(track, layout.sensors, layout.axes)),)
                )
            )
    notes = [f"Columns ignored, as clocks, counters or changing text: {some_of(ignored)}."]
    notes = describe_labels(metadata) + notes * bool(ignored)
    return Corpus(tuple(tokens), tuple(excluded), (table.path,), notes=notes)


def _token_ids(table: Table) -> list[str] | str:
    """An id that numbers the rows, and not the tokens, is none."""
    named = [
        name for name in table.cells.columns if column_key(name) in ("token", "token_id", "id")
    ]
    ids = table.text("token" if "token" in named else next(iter(named), "token"))
    return ids if 2 * len(set(ids)) <= len(ids) else ""


def _sort_columns(
    table: Table, times: np.ndarray, owner: np.ndarray, first_row: np.ndarray
) -> tuple[dict[str, np.ndarray], list[str], list[str]]:
    """Channels, which change within a token; metadata, which never does; and the rest."""
    channels, metadata, ignored = {}, [], []
    for name in table.cells.columns:
        if name in COLUMNS and name not in LABEL_COLUMNS:
            continue
        column = table.cells[name]
        codes = pd.factorize(column)[0]
        if (codes == codes[first_row]).all():
            metadata.append(name)
            continue
        is_numeric = looks_numeric(map(str, column.dropna().iloc[:: 1 + len(column) // 500]))
        if is_numeric and not is_clock(name, values := table.numbers(name), times, owner):
            channels[name] = values
        else:
            ignored.append(name)
    if not channels:
        raise InputError(
            f"{table.path} has a time column, so it is read as one row for each frame, but no "
            "column holds numbers that change within a token. Add the measurements, or rename "
            "the time column if each row is a token."
        )
    return channels, metadata, ignored
