"""Token tables: one row for each production, naming its recording."""

import math
from dataclasses import replace
from functools import cache
from pathlib import PurePosixPath

from coartic.core.corpus import Corpus, Exclusion
from coartic.core.token import Signal, Token
from coartic.errors import InputError
from coartic.io.paths import locate
from coartic.io.signals import signals_in
from coartic.io.table import Table
from coartic.io.token_rows import COLUMNS, LABEL_COLUMNS, describe_labels, describe_tokens
from coartic.settings.layout import Layout
from coartic.tables.marks import SOURCE_SEPARATOR

MAX_TOKENS = 500_000


def corpus_from_token_table(table: Table, layout: Layout) -> Corpus:
    """Tokens whose recordings are opened only when an analysis needs them."""
    if len(table.cells) > MAX_TOKENS:
        raise InputError(
            f"{table.path} has {len(table.cells):,} rows, and the limit is {MAX_TOKENS:,} tokens. "
            "Keep only the words that you compare."
        )

    @cache
    def signals(file: str, channel: int | None) -> tuple[Signal, ...]:
        return signals_in(locate(table.path.parent, file), layout, channel)

    metadata = [
        name for name in table.cells.columns if name in LABEL_COLUMNS or name not in COLUMNS
    ]
    excluded: list[Exclusion] = []
    by_place: dict[object, list[tuple[int, Token]]] = {}
    for line, row, channel, tracks in zip(
        table.cells.index,
        describe_tokens(table, metadata, layout),
        table.numbers("channel"),
        table.text("ema"),
        strict=True,
    ):
        if isinstance(row, Exclusion):
            excluded.append(row)
            continue
        if not math.isnan(channel) and not channel.is_integer():
            raise InputError(f"{table.place(line)}: channel is {channel:g}. Give 1, 2, and so on.")
        files = [row.name, *filter(None, tracks.split(SOURCE_SEPARATOR))]
        number = None if math.isnan(channel) else int(channel)
        token = replace(
            row,
            name=row.name if row.start is None else f"{row.name} at {row.start:.10g} s",
            signals=tuple(signal for file in files for signal in signals(file, number)),
            recording=_without_ending(row.name),
        )
        by_place.setdefault((token.signals[0], token.start), []).append((line, token))
    tokens = []
    # A copy on both sides of a cross-validation split would be recognised, not classified.
    for rows in by_place.values():
        first_line, first = rows[0]
        if all(token.word == first.word for _, token in rows):
            tokens.append(first)
            rows, problem = rows[1:], f"repeats line {first_line}. The token is used once."
        else:
            lines = ", ".join(str(line) for line, _ in rows[:10])
            problem = f"has the file and start of another word (lines {lines}). Correct them."
        excluded += [Exclusion.of(token, f"{table.place(line)} {problem}") for line, token in rows]
    return Corpus(tuple(tokens), tuple(excluded), (table.path,), notes=describe_labels(metadata))


def _without_ending(file: str) -> str:
    file = file.replace("\\", "/")
    return file.removesuffix(PurePosixPath(file).suffix)
