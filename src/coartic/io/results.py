"""Saved results: a CSV file for each table, and run.json."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from coartic.core.result import Result
from coartic.errors import InputError
from coartic.io.output_folder import OutputFolder, file_hash
from coartic.io.text import require_file

FORMAT_VERSION = 1
# A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
_FORMULA_START = re.compile(r"^(?=[=+\-@\t\r'])")
_DTYPES = {"number": "float64", "integer": "Int64", "boolean": "boolean", "text": "str"}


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


@contextmanager
def saving_result(result: Result, folder: Path) -> Iterator[Path]:
    """Write the tables and run.json, and yield the place for files that belong with them."""
    record = {
        "format_version": FORMAT_VERSION,
        "analysis": result.analysis,
        "seed": result.seed,
        "settings": dict(result.settings),
        "versions": dict(result.versions),
        "inputs": {name: known or _hash_if_there(name) for name, known in result.inputs.items()},
        "tables": {name: _column_kinds(table) for name, table in result.tables.items()},
    }
    with OutputFolder(folder).writing(record) as staging:
        for name, table in result.tables.items():
            write_csv(table, staging / f"{name}.csv")
        yield staging


def load_result(folder: str | Path) -> Result:
    """Read back the result that an analysis saved in `folder`."""
    path = Path(folder) / "run.json"
    require_file(path)
    try:
        record = json.loads(path.read_bytes())
        if record["format_version"] > FORMAT_VERSION:
            raise InputError(f"{path} was written by a newer coartic. Upgrade to read it.")
        tables = {
            name: _read_csv(path.with_name(f"{name}.csv"), kinds)
            for name, kinds in record["tables"].items()
        }
        facts = {key: record[key] for key in ("settings", "seed", "inputs", "versions")}
        return Result(record["analysis"], tables, **facts)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{folder} does not hold results as coartic wrote them ({error}). "
            "Run the analysis again."
        ) from None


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
