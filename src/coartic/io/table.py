"""Tables as people save and type them: CSV with any separator, or a workbook."""

import csv
import io
import re
import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from coartic.errors import InputError, offer_choices
from coartic.io.numbers import decimal_mark, looks_numeric, parse_number
from coartic.io.text import MAX_TEXT_BYTES, read_text, require_file
from coartic.settings.layout import Layout
from coartic.spelling import fold, tidy

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
# In order of preference: a comma may also be a decimal mark.
SEPARATORS = ("\t", ";", ",", "|", " ")
LINES_ABOVE_HEADER = 50
# Far shorter than csv's field limit, and far longer than any header.
HEADER_CHARACTERS = 100_000
# Mapping a standard column to this says that the table has no such column.
NO_COLUMN = "none"
# The apostrophe that keeps a spreadsheet from running a cell, as in coartic's own tables.
_GUARD = re.compile(r"^'(?=[=+\-@'])")


@dataclass(frozen=True)
class Table:
    """Cells indexed by their line in the file. Known columns have their standard names, and
    `headers` has what the file calls them."""

    path: Path
    cells: pd.DataFrame
    headers: Mapping[str, str]

    def __contains__(self, column: str) -> bool:
        return column in self.cells

    def text(self, column: str) -> list[str]:
        """A column as tidy text. A column that the table lacks is all empty."""
        if column not in self:
            return [""] * len(self.cells)
        codes, spellings = pd.factorize(self.cells[column], use_na_sentinel=False)
        texts = ["" if pd.isna(cell) else _GUARD.sub("", tidy(str(cell))) for cell in spellings]
        return np.array(texts, dtype=object)[codes].tolist()

    def numbers(self, column: str, problems: dict[int, str] | None = None) -> np.ndarray:
        """A column as numbers, with NaN for missing ones.

        Any other text is an error, or is noted by its line in `problems` if that is given.
        """
        if column not in self:
            return np.full(len(self.cells), np.nan)
        cells = self.cells[column]
        if cells.dtype.kind in "fi" and self._decimal_mark == ".":
            return cells.to_numpy(float)
        codes, spellings = pd.factorize(cells.fillna(""))
        values, failed = np.empty(len(spellings)), {}
        for code, spelling in enumerate(spellings):
            try:
                values[code] = parse_number(str(spelling), self._decimal_mark)
            except ValueError as problem:
                values[code], failed[code] = np.nan, f"in column {column}, {problem}"
        for row in np.flatnonzero(np.isin(codes, list(failed))).tolist():
            if problems is None:
                raise InputError(f"{self.place(cells.index[row])}: {failed[codes[row]]}")
            problems[cells.index[row]] = failed[codes[row]]
        return values[codes]

    def unit(self, column: str, layout: Layout) -> str:
        """A header such as "Start (ms)" states it for its own column."""
        is_ms = column_key(self.headers.get(column, "")).endswith("_ms")
        return "ms" if is_ms else layout.time_unit or "s"

    def seconds(
        self, column: str, layout: Layout, problems: dict[int, str] | None = None
    ) -> np.ndarray:
        a_second = {"s": 1, "ms": 1000, "samples": layout.sample_rate or 1}
        return self.numbers(column, problems) / a_second[self.unit(column, layout)]

    def place(self, line: int) -> str:
        return f"{self.path}, line {line}"

    @cached_property
    def _decimal_mark(self) -> str:
        if all(dtype.kind in "fi" for dtype in self.cells.dtypes):
            return "."
        return decimal_mark(str(cell) for cell in self.cells.head(200).to_numpy().ravel())


def read_table(
    path: Path,
    *,
    columns: Mapping[str, Collection[str]],
    required: Sequence[str],
    renamed: Mapping[str, str] | None = None,
    fast_numbers_with: str | None = None,
    is_numeric: bool = False,
    text: str | None = None,
) -> Table:
    """Find the header, and read the rows below it.

    Args:
        columns: Each known column's standard name, with its other accepted names.
        required: The standard names that the header must have.
        renamed: The user's own name for any standard column.
        is_numeric: The table is all measurements, and may have no header.
        fast_numbers_with: A table with this column is mostly measurements, so its unknown columns
            are parsed as numbers where they can be. Every other cell stays text.
        text: What to read in place of the file's own text.
    """
    is_workbook = path.suffix.lower() in WORKBOOK_SUFFIXES
    text = text or (_workbook_as_csv(path) if is_workbook else read_text(path))
    *lines, _ = (text + "\n").split("\n", LINES_ABOVE_HEADER)
    # What the user calls one column cannot also be another.
    stated = {
        name: column_key(typed_name)
        for name, typed_name in (renamed or {}).items()
        if name in columns
    }
    spellings = {
        name: [spelling for spelling in (name, *others) if spelling not in stated.values()]
        for name, others in columns.items()
    }
    spellings |= {name: [key, name] * (key != NO_COLUMN) for name, key in stated.items()}
    required = (*required, *(name for name, key in stated.items() if key != NO_COLUMN))
    line, separator, typed = _find_header(path, lines, spellings, required, is_numeric)
    header = _standard_names(typed, spellings)
    if is_numeric and looks_numeric(header):
        line, header = line - 1, [f"column{n + 1}" * bool(name) for n, name in enumerate(header)]
    _require_columns(path, line, header, required, renamed or {})
    body = text[sum(len(above) + 1 for above in lines[:line]) :]
    as_text = list(range(len(header)))
    if is_numeric or fast_numbers_with in header:
        texts = set() if is_numeric else set(columns) - {fast_numbers_with}
        as_text = [index for index, name in enumerate(header) if name in texts]
    cells = _read_rows(path, body, separator, len(header), as_text, first_line=line + 1)
    cells = cells[[index for index, name in enumerate(header) if name]]
    cells.columns = pd.Index([name for name in header if name])
    cells = _without_filler(cells, spellings)
    if cells.empty:
        raise InputError(f"{path} has a header but no rows. Add a row for each item.")
    return Table(path, cells, dict(zip(header, typed, strict=True)))


def column_key(name: str) -> str:
    """A column name without its case, spacing or a unit of seconds: "Start (s)" is "start"."""
    name = re.sub(r"[\s_.-]*[(\[](s|sec|seconds)[)\]]$|[_.](s|sec)$", "", fold(name))
    name = re.sub(r"[(\[（.](ms|msec|milliseconds)[)\]）.]$|(?<=_)msec$", " ms", name)
    return re.sub(r"[\s_.-]+", "_", name.lstrip("# "))


def _workbook_as_csv(path: Path) -> str:
    from python_calamine import CalamineError

    require_file(path, max_bytes=MAX_TEXT_BYTES // 10)
    try:
        sheets = pd.read_excel(
            path, sheet_name=None, engine="calamine", header=None, dtype=str, na_filter=False
        )
    except CalamineError as error:
        raise InputError(f"{path} cannot be read as a workbook ({error}). Save it again.") from None
    filled = [sheet for sheet in sheets.values() if not sheet.empty]
    return filled[0].to_csv(index=False, header=False, lineterminator="\n") if filled else ""


def _find_header(
    path: Path,
    lines: list[str],
    columns: Mapping[str, Collection[str]],
    required: Sequence[str],
    is_numeric: bool,
) -> tuple[int, str, list[str]]:
    """The line number, separator and column names that hold the most known columns."""

    def split(text: str, separator: str) -> list[str]:
        rows = csv.reader([text[:HEADER_CHARACTERS]], delimiter=separator, skipinitialspace=True)
        return [tidy(cell) for cell in next(rows, [])]

    def merit(candidate: tuple[int, str, list[str]]) -> tuple[int, bool, int, bool]:
        number, separator, typed = candidate
        header = _standard_names(typed, columns)
        known = columns.keys() & header
        # A title's words must not pass for a header that is separated by spaces.
        is_split = len(header) > 1
        if separator == " " and not (known >= set(required) and len(known) > 1):
            below = split("".join(lines[number : number + 1]).strip(), separator)
            if (
                is_numeric
                and is_split
                and len(below) == len(list(filter(None, header))) > 1
                and looks_numeric(below)
            ):
                return 0, bool(known), len(known), True
            return 0, False, 0, is_split and looks_numeric(header)
        return len(known & set(required)), bool(known) and separator != " ", len(known), is_split

    # Rows that differ only in their numbers, as do those below them, tie. The first would win.
    shapes = [re.sub(r"-?\d+", "0", text) for text in lines]
    firsts: dict[tuple[str, str], int] = {}
    for number, shape in enumerate(pairwise([*shapes, ""]), start=1):
        firsts.setdefault(shape, number)
    return max(
        (
            (number, separator, split(lines[number - 1], separator))
            for number in firsts.values()
            for separator in SEPARATORS
        ),
        key=merit,
    )


def _require_columns(
    path: Path, line: int, header: list[str], required: Sequence[str], renamed: Mapping[str, str]
) -> None:
    names = [name for name in header if name]
    for name in required:
        if name not in header:
            raise InputError(
                f"{path} has no column {renamed.get(name, name)!r}. Add it to the header, or say "
                f"which column it is with --column {name}=NAME. "
                + offer_choices(name, names, "columns found")
            )
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"{path}, line {line}: two columns are {name!r}. Rename one of them.")


def _standard_names(header: list[str], columns: Mapping[str, Collection[str]]) -> list[str]:
    keys = [column_key(name) for name in header]
    standard = {
        next((spelling for spelling in spellings if spelling in keys), None): name
        for name, spellings in columns.items()
    }
    return [
        standard.get(key) or name + " (unused)" * (name in columns)
        for name, key in zip(header, keys, strict=True)
    ]


def _read_rows(
    path: Path, body: str, separator: str, width: int, as_text: list[int], *, first_line: int
) -> pd.DataFrame:
    too_many = (
        "has more cells than the header. Put quotation marks around any cell that holds "
        f"the separator ({separator!r})."
    )
    try:
        with warnings.catch_warnings():
            # Both cases that pandas warns of, long rows and mixed columns, are checked later.
            warnings.simplefilter("ignore", (pd.errors.ParserWarning, pd.errors.DtypeWarning))
            cells = pd.read_csv(
                io.BytesIO(body.encode() or b"\n"),
                sep=separator,
                names=range(width + 1),
                index_col=False,
                dtype=dict.fromkeys([*as_text, width], object),
                keep_default_na=False,
                na_values=[""],
                skip_blank_lines=False,
                skipinitialspace=True,
            )
    except pd.errors.ParserError as error:
        if long_row := re.search(r"in line (\d+)", str(error)):
            line = first_line + int(long_row[1]) - 1
            raise InputError(f"{path}, line {line} {too_many}") from None
        raise InputError(
            f"{path} has a quotation mark that is never closed. Close it or remove it."
        ) from None
    cells.index = pd.RangeIndex(first_line, first_line + len(cells))
    if len(overflow := cells[width].dropna()):
        raise InputError(f"{path}, line {overflow.index[0]} {too_many}")
    return cells


def _without_filler(cells: pd.DataFrame, columns: Mapping[str, Collection[str]]) -> pd.DataFrame:
    """Drop empty rows, and the header where joined files repeat it."""
    cells = cells.dropna(how="all")
    is_header = np.ones(len(cells), dtype=bool)
    for name in columns.keys() & set(cells):
        is_header[is_header] = _spells(cells[name][is_header], columns[name])
    return cells[~is_header] if columns.keys() & set(cells) else cells


def _spells(column: pd.Series, names: Collection[str]) -> np.ndarray:
    if column.dtype.kind in "fi":
        return np.zeros(len(column), dtype=bool)
    matches = [cell for cell in column.unique() if column_key(str(cell)) in names]
    return column.isin(matches).to_numpy()
