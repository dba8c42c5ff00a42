"""A table of results as a reader sees it: headed in words, with units and intervals."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from coartic import phrasing

MOST_ROWS_SHOWN = 200
HEADINGS = {"word_a": "First word", "word_b": "Second word", "n": "Count", "p_value": "p"}


@dataclass(frozen=True)
class Table:
    """How to show one of the result's tables. One without rows is left out, as are empty columns.

    A column's name and heading say how its numbers are written:

    - `onset_s` is shown in milliseconds, and " (ms)" is added to its heading. A heading that ends
      in "(s)" keeps seconds, for a place in a long recording.
    - A heading that ends in "(%)" shows a share as a percentage.
    - `p_...` is a p-value, and true and false are "yes" and "no".
    - `onset_low_s` and `onset_high_s`, or `slope_low` and `slope_high`, go into their estimate's
      cell as its 95% interval, unless they are named themselves.
    - Other numbers get three digits, judged by the column's largest. Text stays as it is, so
      give `rows` a column of text for any other format.

    Attributes:
        name: The table in the result, whose CSV file is linked below it.
        columns: The few columns that matter, in order, each with its heading in words. One that
            the table lacks is skipped. By default all are shown, headed by their names.
        more: Columns that appear when the reader asks for them, and never in print. Those in
            neither mapping are left to the CSV file.
        rows: What to show in place of the whole table: some of its rows, or added columns.
        caption: A line above the table.
        limits: Values that decide a verdict, in the file's units. No number is rounded onto
            one of these, nor an interval's end onto zero.
        brackets: What the intervals are, for the line below the table.
    """

    name: str
    columns: Mapping[str, str] = field(default_factory=dict)
    more: Mapping[str, str] = field(default_factory=dict)
    rows: pd.DataFrame | None = None
    caption: str = ""
    limits: Collection[float] = ()
    brackets: str = "95% intervals"


class Column(NamedTuple):
    heading: str
    cells: Sequence[str]
    intervals: Sequence[str]
    is_number: bool
    is_extra: bool

    @property
    def interval_width(self) -> int:
        """In digits. Giving every interval this much lines up the estimates before them."""
        return max(map(len, self.intervals))


def shown_columns(table: Table, rows: pd.DataFrame) -> list[Column]:
    rows = rows.head(MOST_ROWS_SHOWN)
    ends = {end for name in rows for end in _interval_names(str(name))}
    first = table.columns or {str(n): _heading(str(n)) for n in rows if n not in ends}
    named = {**first, **table.more}
    columns = []
    for name, heading in named.items():
        if name not in rows:
            continue
        interval = [end for end in _interval_names(name) if end in rows and end not in named]
        heading, cells, intervals = _written(heading, rows[name], rows[interval], table.limits)
        if any(cells):
            is_number = rows[name].dtype.kind in "fiu"
            columns.append(Column(heading, cells, intervals, is_number, name not in first))
    return columns


def token_label(name: str) -> str:
    """With its time to the millisecond. Files keep every digit, as corrections go by the name."""
    return re.sub(r"(?<= at )\d+\.\d{4,}(?= s$)", lambda time: f"{float(time[0]):.3f}", name)


def _heading(name: str) -> str:
    return HEADINGS.get(name) or name.removesuffix("_s").replace("_", " ").capitalize()


def _interval_names(name: str) -> list[str]:
    return [re.sub(r"(_s|_hz)?$", rf"_{end}\1", name, count=1) for end in ("low", "high")]


def _written(
    heading: str, values: pd.Series, ends: pd.DataFrame, limits: Collection[float]
) -> tuple[str, list[str], list[str]]:
    """The heading with its unit, each value, and each interval."""
    name, blanks = str(values.name), [""] * len(values)
    if values.dtype.kind not in "fiu":
        shown = token_label if name == "token" else str
        return heading, [shown(_text(value)) for value in values], blanks
    numbers = values.to_numpy(float, na_value=np.nan)
    if name.startswith("p_"):
        return heading, [phrasing.p_number(p) for p in numbers], blanks
    if heading.endswith("(%)"):
        scale, decimals = 100, 1
    elif heading.endswith("(s)"):
        scale, decimals = 1, 3
    elif name.endswith("_s"):
        scale, decimals, heading = 1000, 0, f"{heading.removesuffix(' (ms)')} (ms)"
    else:
        scale, decimals = 1, _decimals(numbers)
    marks = [round(scale * limit, phrasing.MOST_DECIMALS) for limit in limits]
    cells = [phrasing.number(scale * value, decimals, marks) for value in numbers]
    if ends.shape[1] < 2:
        return heading, cells, blanks
    bounds = scale * ends.to_numpy(float, na_value=np.nan)
    return heading, cells, [phrasing.span(low, high, decimals, marks) for low, high in bounds]


def _decimals(numbers: np.ndarray) -> int:
    numbers = numbers[np.isfinite(numbers)]
    if (numbers == numbers.round()).all():
        return 0
    return max(0, 2 - math.floor(math.log10(np.abs(numbers).max())))


def _text(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    return "" if pd.isna(value) else str(value)
