"""Saved results: a CSV file for each table, and run.json."""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from coartic.core.result import Result
from coartic.errors import InputError
from coartic.io.output_folder import OutputFolder, file_hash
from coartic.io.paths import seen_from
from coartic.io.study_file import PATH_OPTIONS, REPEAT_FILE, write_study_file
from coartic.io.text import require_file
from coartic.tables.marks import SOURCE_SEPARATOR

FORMAT_VERSION = 1
# A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
_FORMULA_START = re.compile(r"^(?=[=+\-@\t\r'])")
_DTYPES = {"number": "float64", "integer": "Int64", "boolean": "boolean", "text": "str"}
_COMMANDS = {name: name for name in ("onsets", "transitions", "gestures")}
_COMMANDS |= {"rate": "rate evaluate", "alignment": "align", "tracks": "measure"}
# Whole in memory, and counted from the result's folder on disk.
_PATHS = {"marks": ["annotation"], "tokens": ["file", "ema"], "alignment": ["file"]}


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Save a table so that R, pandas and spreadsheets all read its text as text."""
    header = [_inert(name) for name in table]
    safe, is_ascii = table.set_axis(range(len(header)), axis=1), all(map(str.isascii, header))
    for number, column in list(safe.items()):
        if column.dtype.kind not in "fiub":
            codes, distinct = pd.factorize(column)
            # A missing value has the code -1, and so gets the last entry.
            texts = np.array([*map(_inert, distinct), ""], dtype=object)
            safe[number] = pd.Series(texts[codes], index=column.index, dtype=object)
            is_ascii &= all(map(str.isascii, texts))
    # Excel needs the byte-order mark to show IPA.
    encoding = "utf-8" if is_ascii else "utf-8-sig"
    safe.to_csv(
        path, header=header, index=False, lineterminator="\n", encoding=encoding, compression=None
    )


def write_tables(result: Result, staging: Path, folder: Path) -> None:
    """`folder` is where they will be moved to."""
    for name, table in result.tables.items():
        write_csv(_with_paths(name, table, partial(seen_from, folder)), staging / f"{name}.csv")


@contextmanager
def saving_result(result: Result, folder: Path) -> Iterator[Path]:
    """Write run.json, and yield the place for the tables and the files that belong with them."""
    record = {
        "format_version": FORMAT_VERSION,
        "analysis": result.analysis,
        "seed": result.seed,
        "settings": (settings := _with_repeat_paths(result.settings, partial(seen_from, folder))),
        "versions": dict(result.versions),
        "inputs": {name: known or _hash_if_there(name) for name, known in result.inputs.items()},
        "tables": {name: _column_kinds(table) for name, table in result.tables.items()},
    }
    output = OutputFolder(folder, analysis=result.analysis)
    with output.writing(record, adds=result.analysis == "alignment") as staging:
        if "repeat" in settings and (command := _COMMANDS.get(result.analysis)):
            write_study_file(staging / REPEAT_FILE, command, settings["repeat"])
        yield staging


def load_result(folder: str | Path) -> Result:
    """Read back the result that an analysis saved in `folder`."""
    path = Path(folder) / "run.json"
    require_file(path)

    def whole(name: str) -> str:
        return os.path.normpath(path.parent.resolve() / name)

    try:
        record = json.loads(path.read_bytes())
        if record["format_version"] > FORMAT_VERSION:
            raise InputError(f"{path} was written by a newer coartic. Upgrade to read it.")
        tables = {
            name: _with_paths(name, _read_csv(path.with_name(f"{name}.csv"), kinds), whole)
            for name, kinds in record["tables"].items()
        }
        facts = {key: record[key] for key in ("settings", "seed", "inputs", "versions")}
        facts["settings"] = _with_repeat_paths(_migrated(record), whole)
        return Result(record["analysis"], tables, **facts)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{folder} does not hold results as coartic wrote them ({error}). "
            "Run the analysis again."
        ) from None


def with_earlier_alignments(result: Result, folder: Path) -> Result:
    """The tables of an alignment, with the other recordings that were aligned into `folder`."""
    if result.analysis != "alignment" or OutputFolder(folder).record.get("analysis") != "alignment":
        return result
    OutputFolder(folder, analysis="alignment").check(f"{name}.csv" for name in result.tables)
    earlier, names = load_result(folder), set(result.marks["recording"])
    # Where it is not known what a TextGrid was made from, it may be another recording's.
    sources = dict.fromkeys(earlier.marks["recording"], "") | _sources(earlier)
    for name, file in _sources(result).items():
        if name in sources and Path(sources[name]).resolve() != Path(file).resolve():
            raise InputError(
                f"{folder} already has a TextGrid for another recording called {name}. Align the "
                "folder that holds them both, or choose another folder."
            )
    tokens, tables = {*result.alignment["token"], *result.excluded["token"]}, dict(result.tables)
    for name, key in (("alignment", "recording"), ("marks", "recording"), ("excluded", "token")):
        rows = earlier.tables[name]
        is_again = rows[key if key in rows else "token"].isin(tokens if key == "token" else names)
        tables[name] = pd.concat([tables[name], rows[~is_again]], ignore_index=True)
    tables["alignment"] = tables["alignment"].sort_values("fit", ignore_index=True, kind="stable")
    return replace(result, tables=tables, inputs={**earlier.inputs, **result.inputs})


def _sources(alignment: Result) -> dict[str, str]:
    table = alignment.alignment
    return dict(table[["recording", "file"]].dropna().to_numpy()) if "file" in table else {}


def _migrated(record: dict[str, Any]) -> dict[str, Any]:
    """Onsets from before the present model did not record which estimator made them."""
    settings = record["settings"]
    if record["analysis"] != "onsets" or "model" in settings:
        return settings
    return {
        "pools_shapes": not record["versions"]["coartic"].startswith(("0.1.", "0.2."))
    } | settings


def _with_repeat_paths(settings: Mapping[str, Any], change: Callable[[str], str]) -> dict[str, Any]:
    repeat = {
        name: change(value) if name in PATH_OPTIONS and isinstance(value, str) else value
        for name, value in settings.get("repeat", {}).items()
    }
    return dict(settings) | ({"repeat": repeat} if repeat else {})


def _with_paths(name: str, table: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    for column in table.columns.intersection(_PATHS.get(name, [])):
        changed = {
            cell: SOURCE_SEPARATOR.join(map(change, filter(None, cell.split(SOURCE_SEPARATOR))))
            for cell in table[column].dropna().unique()
        }
        table = table.assign(**{column: table[column].map(changed)})
    return table


def _inert(text: object) -> str:
    return _FORMULA_START.sub("'", str(text))


def _hash_if_there(name: str) -> str | None:
    return file_hash(Path(name)) if Path(name).is_file() else None


def _column_kinds(table: pd.DataFrame) -> dict[str, str]:
    kinds = {"f": "number", "i": "integer", "u": "integer", "b": "boolean"}
    return {str(name): kinds.get(dtype.kind, "text") for name, dtype in table.dtypes.items()}


def _read_csv(path: Path, kinds: dict[str, str]) -> pd.DataFrame:
    require_file(path)
    texts = [name for name, kind in kinds.items() if kind == "text"]
    table = pd.read_csv(
        path,
        dtype={name: _DTYPES[kind] for name, kind in kinds.items()},
        keep_default_na=False,
        na_values={name: [""] for name in kinds if name not in texts},
    )[list(kinds)]
    for name in texts:
        table[name] = table[name].str.removeprefix("'")
    return table
