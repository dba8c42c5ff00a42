"""What label files share: a line for each interval."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from coartic.core.tier import Interval, Tier
from coartic.errors import InputError
from coartic.io.text import read_text


class Line(NamedTuple):
    path: Path
    number: int
    fields: list[str]
    text: str

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.path}, line {self.number}: {problem}")

    def time(self, index: int) -> float:
        try:
            if math.isfinite(value := float(self.fields[index].replace(",", "."))):
                return value
        except (ValueError, IndexError):
            pass
        raise self.error(f"field {index + 1} should be a time. Correct the line.")

    def label(self, index: int) -> str:
        if len(self.fields) <= index:
            raise self.error("the label is missing, so the file may be cut off. Correct the line.")
        return self.fields[index]

    def interval(self, start: float, end: float, label: str) -> Interval:
        if end < start:
            raise self.error("the interval ends before it starts. Correct its times.")
        return Interval(start, end, label)


def read_lines(path: Path) -> list[Line]:
    """The lines that are not empty, split at white space."""
    lines = enumerate(read_text(path).split("\n"), start=1)
    return [Line(path, number, fields, text) for number, text in lines if (fields := text.split())]


def tier_of(name: str, intervals: Iterable[Interval]) -> Tier:
    return Tier(name, tuple(sorted(intervals, key=lambda interval: interval.start)))


def gather(name: str, parts: Sequence[Interval], labels: Sequence[str | None]) -> Tier:
    """Larger units from their parts. A unit begins at each part that has a label."""
    units: list[Interval] = []
    for part, label in zip(parts, labels, strict=True):
        if label is not None:
            units.append(part._replace(label=label))
        elif units:
            units[-1] = units[-1]._replace(end=part.end)
    return Tier(name, tuple(units))
