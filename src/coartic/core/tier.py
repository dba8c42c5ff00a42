"""Labelled stretches of time."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from coartic.errors import InputError, match_name
from coartic.spelling import fold, matching, tidy


class Interval(NamedTuple):
    """A label from `start` to `end`, in seconds. A point has `start` equal to `end`."""

    start: float
    end: float
    label: str


@dataclass(frozen=True)
class Tier:
    """One layer of annotation, unrounded and with its empty labels."""

    name: str
    intervals: tuple[Interval, ...]
    is_points: bool = False

    @property
    def speaker(self) -> str:
        """An aligner names the tiers of a dialogue "speaker - words"."""
        return tidy(self.name.rpartition(" - ")[0])

    @property
    def kind(self) -> str:
        return self.name.rpartition(" - ")[2]

    def overlaps(self, place: object) -> list[Interval]:
        """Where two intervals overlap, labelled with a message that names them."""
        return [
            Interval(
                b.start,
                a.end,
                f"In {place}, on the tier {self.name!r}, {a.label!r} ({a.start:g} to {a.end:g} s) "
                f"overlaps {b.label!r} ({b.start:g} to {b.end:g} s). Correct their boundary.",
            )
            for a, b in pairwise(self.intervals)
            if b.start < a.end - TOUCHING_S
        ]


# What aligners and corpora write for a stretch without speech.
SILENCES = frozenset(
    {"", "sil", "sp", "pau", "h#", "epi", "#", "<sil>", "<s>", "</s>", "<eps>", "<p:>", "&p:"}
    | {"silb", "sile", "ssil", "brth", "breath", "!sil"}
)
# Boundaries that lie this close are the same boundary.
TOUCHING_S = 0.002
USUAL_NAMES = {
    "words": ("words", "word", "wrd", "ort", "ort-mau"),
    "phones": ("phones", "phone", "phonemes", "phoneme", "phn", "segments", "segment", "mau"),
}


def is_silence(label: str) -> bool:
    return label.strip().lower() in SILENCES


def usual_tier(tiers: Sequence[Tier], kind: str) -> Tier | None:
    """The one tier that goes by a usual name for "words" or "phones", if there is just one."""
    found = [t for t in tiers if fold(t.kind) in USUAL_NAMES[kind]]
    return found[0] if len(found) == 1 else None


def find_tier(tiers: Sequence[Tier], name: str | None, place: object, *, kind: str) -> Tier:
    """The tier called `name`. With no name, the usual tier for `kind`, or the only tier."""
    if name is None and (
        tier := usual_tier(tiers, kind) or (tiers[0] if len(tiers) == 1 else None)
    ):
        return tier
    names = [tier.name for tier in tiers]
    if name and not matching(name, names):
        names = [tier.kind if matching(name, [tier.kind]) else tier.name for tier in tiers]
    name = match_name(name or kind, dict.fromkeys(names), "tier", place=str(place))
    if names.count(name) > 1:
        raise InputError(f"{place} has {names.count(name)} tiers named {name!r}. Rename them.")
    return tiers[names.index(name)]
