"""Praat TextGrids."""

import os
import re
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from operator import itemgetter
from pathlib import Path

from coartic.core.tier import Interval, Tier
from coartic.errors import InputError, require_extra
from coartic.io.text import MAX_TEXT_BYTES, read_text, require_file

_HEADER = re.compile(r'File type = "ooTextFile( short)?"\s+(Object class = )?"TextGrid"')
# Praat's text forms hold the same values. The long one only adds words between them.
# A value is a quoted text, or a number after a space. One set of first characters scans fastest.
_VALUE = re.compile(r'["!0-9+.-](?:(?<=")[^"]*(?:""[^"]*)*"|(?<=!).*|(?<=[\s=][^"])\S*)')
_WIDTHS = {'"IntervalTier"': 3, '"TextTier"': 2}
_CLAIMED_SIZE = re.compile(rb"size = (\d{6,})")


def read_textgrid(path: Path) -> list[Tier]:
    """Any form that Praat reads. The binary and chronological ones are rewritten by Praat itself.

    Text is not left to Praat, which drops what follows an interval without length, and what a
    wrong count leaves over.
    """
    require_file(path, max_bytes=MAX_TEXT_BYTES // 4)
    text = ""
    with suppress(InputError):
        text = read_text(path).lstrip()
    if not (header := _HEADER.match(text)):
        header = _HEADER.match(text := _as_short_text(path))
    values = [v for v in _VALUE.findall(text, header.end() if header else 0) if v[0] != "!"]
    firsts = [
        at for at, value in enumerate(values[:-1]) if value in _WIDTHS and values[at + 1][0] == '"'
    ]
    if values[2:3] != [str(len(firsts))] or not firsts:
        raise InputError(
            f"{path} says that it has {''.join(values[2:3]) or 'no'} tiers, and {len(firsts)} are "
            "there. Correct the count, or save it again from Praat."
        )
    return [_tier(path, values[first:stop]) for first, stop in pairwise([*firsts, len(values)])]


def _tier(path: Path, values: list[str]) -> Tier:
    width, name, items = _WIDTHS[values[0]], _unquoted(values[1]), values[5:]
    place = f"In {path}, the tier {name!r}"
    try:
        starts, ends = (_times(items[first::width]) for first in (0, width - 2))
        labels = map(_unquoted, items[width - 1 :: width])
        intervals = list(map(Interval._make, zip(starts, ends, labels, strict=True)))
        claimed, whole = int(values[4]), _times(values[2:4])
    except (ValueError, IndexError):
        raise InputError(
            f"{place} is cut off, or has an undefined time or a stray quotation mark. Correct it."
        ) from None
    if claimed != len(intervals):
        raise InputError(
            f"{place} says that it has {claimed} intervals or points, but its last is number "
            f"{len(intervals)}. Correct its size."
        )
    for number, (start, end, label) in enumerate(intervals, start=1):
        if not start <= end:
            raise InputError(
                f"{place} has an interval that ends before it starts: number {number}, {label!r}, "
                f"from {start:g} to {end:g} s. Correct its times."
            )
    if not intervals and width == 3:
        intervals = [Interval(whole[0], whole[1], "")]
    return Tier(name, tuple(sorted(intervals, key=itemgetter(0, 1))), width == 2)


def _times(values: list[str]) -> list[float]:
    """Scripts in some locales write decimal commas."""
    return [float(value.replace(",", ".")) for value in values]


def write_textgrid(path: Path, tiers: Sequence[Tier], *, start: float = 0, end: float = 0) -> None:
    """Save tiers in Praat's long text form, from `start` to `end` or as far as they reach."""
    items = [item for tier in tiers for item in tier.intervals]
    start = min([start, *(item.start for item in items)])
    end = max([end, start + 1e-3, *(item.end for item in items)])
    tiers = [part for tier in tiers for part in _as_praat_allows(tier)]
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]
    span = [f"xmin = {float(start)!r}", f"xmax = {float(end)!r}"]
    lines += [*span, "tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for number, tier in enumerate(tiers, start=1):
        kind, plural = ("TextTier", "points") if tier.is_points else ("IntervalTier", "intervals")
        items = list(tier.intervals) if tier.is_points else _fill_gaps(tier.intervals, start, end)
        body = [f'class = "{kind}"', f"name = {_quoted(tier.name)}", *span]
        body.append(f"{plural}: size = {len(items)}")
        for index, item in enumerate(items, start=1):
            body.append(f"{plural} [{index}]:")
            if tier.is_points:
                body += [f"    number = {float(item.start)!r}", f"    mark = {_quoted(item.label)}"]
            else:
                body += [f"    xmin = {float(item.start)!r}", f"    xmax = {float(item.end)!r}"]
                body.append(f"    text = {_quoted(item.label)}")
        lines += [f"    item [{number}]:", *(" " * 8 + line for line in body)]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def _as_short_text(path: Path) -> str:
    """Praat's own rewriting of the file. Its `List` would confuse "?" with an empty label."""
    require_extra("parselmouth", "praat")
    import parselmouth

    data = path.read_bytes()
    if any(int(size[:20]) > len(data) for size in _CLAIMED_SIZE.findall(data)):
        raise InputError(f"{path} claims more items than it could hold. It is damaged.")
    descriptor, copy = tempfile.mkstemp()
    os.close(descriptor)
    try:
        grid = parselmouth.read(str(path))
        if not isinstance(grid, parselmouth.TextGrid):
            raise InputError(f"{path} holds a {grid.class_name}, not a TextGrid.")
        grid.save_as_short_text_file(copy)
        return read_text(Path(copy))
    except (parselmouth.PraatError, UnicodeError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"Praat cannot read {path}. {cause} Save it again from Praat.") from None
    finally:
        Path(copy).unlink()


def _unquoted(value: str) -> str:
    if value[0] != '"':
        raise ValueError(f"{value} is not a label")
    return value[1:-1].replace('""', '"')


def _quoted(label: str) -> str:
    return '"' + label.replace('"', '""') + '"'


def _as_praat_allows(tier: Tier) -> list[Tier]:
    """Praat silently drops items that overlap or coincide, so those move to further tiers."""
    layers: list[list[Interval]] = [[]]
    instants = []
    for item in sorted(tier.intervals, key=lambda item: item.start):
        if item.start == item.end and not tier.is_points:
            instants.append(item)
            continue
        free = (row for row in layers if not row or row[-1].end <= item.start != row[-1].start)
        if (layer := next(free, None)) is None:
            layers.append(layer := [])
        layer.append(item)
    names = [tier.name, *(f"{tier.name} {n}" for n in range(2, len(layers) + 1))]
    parts = [Tier(n, tuple(layer), tier.is_points) for n, layer in zip(names, layers, strict=True)]
    if instants:
        parts += _as_praat_allows(Tier(f"{tier.name} points", tuple(instants), True))
    return parts


def _fill_gaps(intervals: Sequence[Interval], start: float, end: float) -> list[Interval]:
    filled = []
    for interval in intervals:
        if interval.start > start:
            filled.append(Interval(start, interval.start, ""))
        filled.append(interval)
        start = interval.end
    return filled if start >= end else [*filled, Interval(start, end, "")]
