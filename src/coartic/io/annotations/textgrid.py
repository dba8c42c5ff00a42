"""Praat TextGrids."""

import os
import re
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from coartic.core.tier import Interval, Tier
from coartic.errors import InputError
from coartic.io.text import MAX_TEXT_BYTES, read_text, require_file

_HEADER = re.compile(r'File type = "ooTextFile( short)?"\s+(Object class = )?"TextGrid"')
# Praat's text forms hold the same values. The long one only adds words between them.
# A value is a quoted text, or a number after a space. One set of first characters scans fastest.
_VALUE = re.compile(r'["!0-9-](?:(?<=")[^"]*(?:""[^"]*)*"|(?<=\s[^"])\S*)')
_WIDTHS = {'"IntervalTier"': 3, '"TextTier"': 2}
_CLAIMED_SIZE = re.compile(rb"size = (\d{6,})")


def read_textgrid(path: Path) -> list[Tier]:
    """Any form that Praat reads. All but regular text is first rewritten by Praat itself."""
    require_file(path, max_bytes=MAX_TEXT_BYTES // 4)
    with suppress(InputError, ValueError, KeyError):
        tiers = _parse(read_text(path))
        is_sorted = all(a.start < b.start for tier in tiers for a, b in pairwise(tier.intervals))
        if is_sorted and all(tier.intervals or tier.is_points for tier in tiers):
            return tiers
    try:
        return _parse(_as_short_text(path))
    except (ValueError, KeyError) as error:
        raise InputError(f"{path} has no tiers, or an undefined time ({error}).") from None


def _parse(text: str) -> list[Tier]:
    if not (header := _HEADER.match(text)):
        raise ValueError("not a TextGrid in text form")
    values = _VALUE.findall(text, header.end())
    tiers, at = [], 3
    while at < len(values):
        kind, name, _, _, count = values[at : at + 5]
        width = _WIDTHS[kind]
        items = values[at + 5 : (at := at + 5 + width * max(0, int(count)))]
        starts, ends = map(float, items[::width]), map(float, items[width - 2 :: width])
        labels = map(_unquoted, items[width - 1 :: width])
        tiers.append(Tier(_unquoted(name), tuple(map(Interval, starts, ends, labels)), width == 2))
    if at != len(values) or values[2] != str(len(tiers)):
        raise ValueError("its counts do not add up")
    return tiers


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
