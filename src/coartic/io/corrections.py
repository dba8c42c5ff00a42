"""TextGrids that coartic writes and users correct in Praat, as often as they like.

A hidden file beside each TextGrid holds what was last written, and every item that the user has
ever added, changed or removed. Wherever one of those lies, the TextGrid is left as it is.
"""

import json
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

import numpy as np

from coartic.core.result import Result
from coartic.core.tier import Interval, Tier
from coartic.errors import InputError
from coartic.io.annotations.textgrid import read_textgrid, write_textgrid

TEXTGRID_FOLDER = "textgrids"
UTTERANCES, NOTES, MARKS = OWN_TIERS = "utterances", "notes", "marks"
# Programs round times differently.
DECIMALS = 5
SAME_LENGTH_S = 0.01


@dataclass(frozen=True)
class Corrections:
    """`tiers` holds only the user's items. `touched` also has the items that they replaced."""

    tiers: Sequence[Tier] = ()
    touched: dict[str, list[Interval]] = field(default_factory=dict)

    def items(self, name: str) -> tuple[Interval, ...]:
        return next((tier.intervals for tier in self.tiers if tier.name == name), ())

    @property
    def digest(self) -> str:
        """Of the corrections that bear on the tokens."""
        parts = [
            sorted(map(_key, items))
            for name in (UTTERANCES, MARKS)
            for items in (self.touched.get(name, ()), self.items(name))
        ]
        return sha256(json.dumps(parts).encode()).hexdigest()


def read_corrections(path: Path, duration: float | None = None) -> Corrections:
    """`duration` is that of the recording which the TextGrid is to belong to."""
    if not path.exists():
        return Corrections()
    present, record = read_textgrid(path), _read_record(path)
    if not any(tier.name == UTTERANCES and not tier.is_points for tier in present):
        raise InputError(
            f"{path} has no interval tier called {UTTERANCES}. Give that tier its name back, or "
            "move the TextGrid away to start again."
        )
    tiers, touched = [], {}
    for tier in present:
        if tier.name in touched or not _is_own(tier):
            tiers.append(tier)
            continue
        written = set(map(_key, record.get("written", {}).get(tier.name, ())))
        changed = written ^ set(map(_key, tier.intervals))
        changed |= set(map(_key, record.get("touched", {}).get(tier.name, ())))
        touched[tier.name] = sorted(changed)
        is_theirs = is_touched(tier.intervals, touched[tier.name])
        own = tuple(item for item, is_it in zip(tier.intervals, is_theirs, strict=True) if is_it)
        tiers.append(Tier(tier.name, own, tier.is_points))
    length = record.get("duration", max(i.end for tier in present for i in tier.intervals))
    is_edited = any(tier.intervals for tier in tiers)
    if is_edited and duration and not math.isclose(length, duration, abs_tol=SAME_LENGTH_S):
        raise InputError(
            f"{path} has corrections for a recording of {length:.2f} s, and this one lasts "
            f"{duration:.2f} s. Move the TextGrid away, or choose another folder."
        )
    return Corrections(tiers, touched)


def is_touched(items: Sequence[Interval], touched: Sequence[Interval]) -> np.ndarray:
    """Whether each interval overlaps a touched one, or each point lies on one."""
    starts, ends = (np.array([item[side] for item in touched]) for side in (0, 1))
    return np.array(
        [
            np.any((starts < end) & (ends > start) | (starts == start) & (ends == end))
            for start, end, _ in map(_key, items)
        ],
        bool,
    )


@contextmanager
def correctable_textgrids(result: Result, folder: Path) -> Iterator[None]:
    """Around the saving of a new segmentation: check its TextGrids first, and write them last."""
    # A result that was loaded has its inputs' hashes, and is only being drawn again.
    if result.analysis != "segments" or any(result.inputs.values()):
        yield
        return
    recordings = result.tables["recordings"].to_dict("records")
    for row in recordings:
        path = folder / row["textgrid"]
        if read_corrections(path, row["duration"]).digest != row["corrections"]:
            raise InputError(
                f"{path} does not hold the corrections that these tokens were made with. Run it "
                f'again; in Python, give corrections="{folder}" and save there.'
            )
    yield
    proposed = result.tables["tiers"].groupby(["recording", "tier"])[["start", "end", "label"]]
    items = {key: list(map(Interval._make, rows.to_numpy())) for key, rows in proposed}
    for row in recordings:
        ours = {name: items.get((row["recording"], name), []) for name in OWN_TIERS}
        _write(folder / row["textgrid"], ours, row["duration"])


def _write(path: Path, ours: dict[str, list[Interval]], duration: float) -> None:
    corrections = read_corrections(path, duration)
    tiers = list(corrections.tiers)
    for name, items in ours.items():
        is_free = ~is_touched(items, corrections.touched.get(name, ()))
        free = tuple(item for item, is_it in zip(items, is_free, strict=True) if is_it)
        at = next((n for n, t in enumerate(tiers) if t.name == name and _is_own(t)), None)
        if at is not None:
            tiers[at] = Tier(name, (*tiers[at].intervals, *free), name == MARKS)
        elif free or name != MARKS:
            tiers.append(Tier(name, free, name == MARKS))
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.new")
    write_textgrid(draft, tiers, end=duration)
    written = {t.name: t.intervals for t in reversed(read_textgrid(draft)) if _is_own(t)}
    # If this is cut short between the two files, some of our items pass for the user's: no loss.
    draft.replace(path)
    record = {"duration": duration, "written": written, "touched": corrections.touched}
    draft.write_text(json.dumps(record), encoding="utf-8")
    draft.replace(_record_path(path))


def _is_own(tier: Tier) -> bool:
    return tier.name in OWN_TIERS and tier.is_points == (tier.name == MARKS)


def _key(item: Sequence) -> Interval:
    return Interval(round(float(item[0]), DECIMALS), round(float(item[1]), DECIMALS), item[2])


def _record_path(path: Path) -> Path:
    return path.with_name(f".{path.stem}.json")


def _read_record(path: Path) -> dict:
    """Without it, all that the TextGrid holds is the user's."""
    try:
        return dict(json.loads(_record_path(path).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
