"""The prompt table, and which of its rows were read into each recording."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from coartic.core.corpus import Reading
from coartic.errors import InputError
from coartic.io.audio import AUDIO_SUFFIXES, AudioFile
from coartic.io.descriptions import Descriptions
from coartic.io.paths import Key, locate, nearest
from coartic.io.table import Table, read_table
from coartic.io.text import require_file
from coartic.io.token_rows import COLUMNS, read_repetitions, read_speakers
from coartic.settings.layout import Layout
from coartic.spelling import fold, some_of
from coartic.tables.tokens import TIMES

# The token table has its own use for these.
NOT_CARRIED = (*TIMES, "time", "look_ahead")


class Script(NamedTuple):
    """A recording and its prompts, indexed by their line: word, speaker, repetition and others."""

    name: str
    audio: AudioFile
    prompts: pd.DataFrame

    @property
    def speaker(self) -> str:
        return str(self.prompts["speaker"].iloc[0])


def read_scripts(
    path: Path, recordings: Sequence[Path], layout: Layout
) -> tuple[list[Script], Reading]:
    """With no `recordings`, those that the table names."""
    table = read_table(path, columns=COLUMNS, required=["word"], renamed=layout.columns)
    rows = _rows(table)
    files = _audio_files(recordings or _named_in(table))
    keys = {file: (*file.absolute().parent.parts[1:], file.stem) for file in files}
    owners = _owners(table, keys)
    lines_of = rows.groupby(rows["file"].map(owners)).groups if "file" in rows else {}
    descriptions, scripts = Descriptions(layout), []
    for file, name in zip(files, _short_names(list(keys.values())), strict=True):
        try:
            facts = descriptions.of(keys[file], speaker="") if layout.pattern else {}
        except InputError as error:
            raise InputError(f"{file}: {error} Correct the pattern.") from None
        speaker = facts.get("speaker") or name
        own = rows
        if "file" in rows:
            own = rows.loc[lines_of.get(file, [])].drop(columns="file")
        elif "speaker" in rows and (len(files) > 1 or rows["speaker"].nunique() > 1):
            own = rows[rows["speaker"].map(fold) == fold(speaker)]
        if own.empty:
            raise InputError(
                f"{path} has no prompts for {file}. Name it in a column called file, or leave "
                "the recording out."
            )
        if len(own) == 1 and not facts.get("speaker"):
            speaker = file.absolute().parent.name
        facts = {k: v for k, v in (facts | {"speaker": speaker}).items() if v and k not in own}
        channel = _channel(table, own) or layout.audio_channel
        own = own.drop(columns="channel", errors="ignore").assign(**facts)
        scripts.append(Script(name, AudioFile(file, channel), own))
    unused = [
        (typed, "It has prompts, but is not among the recordings given.")
        for typed, owner in sorted(owners.items())
        if typed and owner is None
    ]
    unused += [
        (f"column {name}", "Times come from the audio.") for name in NOT_CARRIED if name in table
    ]
    return _with_repetitions(scripts), Reading(_describe(table, scripts, layout), unused)


def _rows(table: Table) -> pd.DataFrame:
    columns = {name: table.text(name) for name in table.cells.columns if name not in NOT_CARRIED}
    columns |= {"speaker": read_speakers(table), "repetition": read_repetitions(table)}
    rows = pd.DataFrame(columns, index=table.cells.index)
    for name in rows.columns.intersection(["word", "file", "speaker", "repetition"]):
        if (is_empty := rows[name] == "").all() and name != "word":
            rows = rows.drop(columns=name)
        elif is_empty.any():
            raise InputError(f"{table.place(rows.index[is_empty][0])} has no {name}. Fill it in.")
    if "ema" in rows:
        folder = table.path.parent.absolute()
        rows["ema"] = [cell and str(locate(folder, cell)) for cell in rows["ema"]]
    return rows


def _named_in(table: Table) -> list[Path]:
    if not (names := list(dict.fromkeys(filter(None, table.text("file"))))):
        raise InputError(
            f"There are no recordings. Give them after the command, or name them in {table.path} "
            "in a column called file."
        )
    return [locate(table.path.parent, name) for name in names]


def _audio_files(paths: Sequence[Path]) -> list[Path]:
    files: dict[Path, Path] = {}
    for path in paths:
        found = [path]
        if path.is_dir():
            found = sorted(p for p in path.rglob("[!.]*") if p.suffix.lower() in AUDIO_SUFFIXES)
        if not found:
            raise InputError(f"{path} holds no recordings. Give WAV or FLAC files.")
        for file in found:
            require_file(file)
            files.setdefault(file.resolve(), file)
    return list(files.values())


def _owners(table: Table, keys: dict[Path, Key]) -> dict[str, Path | None]:
    """The recording that each cell of the column file means, with or without folders and ending."""
    by_name: dict[str, dict[Path, Key]] = {}
    for file, key in keys.items():
        by_name.setdefault(fold(key[-1]), {})[file] = key
    paths = {cell: locate(table.path.parent, cell).absolute() for cell in set(table.text("file"))}
    named_folders = {fold(path.parent.name) for path in paths.values()}
    owners: dict[str, Path | None] = {}
    for cell, path in paths.items():
        stem = path.stem if path.suffix.lower() in AUDIO_SUFFIXES else path.name
        # Folders may hold recordings of one name, of which only some were given.
        alike = {
            file: key
            for file, key in by_name.get(fold(stem), {}).items()
            if (folder := fold(file.absolute().parent.name)) == fold(path.parent.name)
            or folder not in named_folders
        }
        if len(found := nearest((*path.parent.parts[1:], stem), alike)) > 1:
            files = some_of(list(map(str, found)))
            raise InputError(f"In {table.path}, {cell} could be {files}. Give its folder.")
        owners[cell] = found[0] if found else None
    return owners


def _short_names(keys: list[Key]) -> list[str]:
    """File names, with as many folders as it takes to tell them apart."""
    for depth in range(1, max(map(len, keys)) + 1):
        names = ["/".join(key[-depth:]) for key in keys]
        if len(set(map(fold, names))) == len(names):
            return names
    twice = next(name for name in names if list(map(fold, names)).count(fold(name)) > 1)
    raise InputError(f"Two recordings are called {twice}. Rename one, or leave it out.")


def _channel(table: Table, rows: pd.DataFrame) -> int | None:
    given = set(rows.get("channel", ())) - {""}
    if len(given) > 1 or not all(map(str.isdecimal, given)):
        raise InputError(
            f"{table.place(rows.index[0])} and on: channel is {some_of(sorted(given))}. Give one "
            "whole number for each recording."
        )
    return int(given.pop()) if given else None


def _with_repetitions(scripts: list[Script]) -> list[Script]:
    """Unless they are given, a speaker's prompts of each word are counted in order."""
    if "repetition" in scripts[0].prompts:
        return scripts
    every = pd.concat([script.prompts for script in scripts], keys=range(len(scripts)))
    counts = (every.groupby(["speaker", "word"]).cumcount() + 1).astype(str)
    return [
        s._replace(prompts=s.prompts.assign(repetition=counts[n])) for n, s in enumerate(scripts)
    ]


def _describe(table: Table, scripts: list[Script], layout: Layout) -> list[str]:
    speakers = list(dict.fromkeys(name for s in scripts for name in s.prompts["speaker"]))
    source = "the prompt table" if "speaker" in table else "the names of the recordings"
    if "speaker" not in table and not layout.pattern and len(scripts[0].prompts) == 1:
        source = "the recordings' folders"
    return [f"Speakers, from {source}: {some_of(speakers)}."]
