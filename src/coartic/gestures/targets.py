"""Which gestures to look for in a token, and where."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from coartic.core.tier import Interval, Tier, find_tier, is_silence, usual_tier
from coartic.core.token import Token
from coartic.errors import InputError, match_name
from coartic.features.derived import LIP_APERTURE, SPEED
from coartic.phonetics.phones import phone_class
from coartic.phonetics.sensors import find_sensors
from coartic.spelling import fold, matching, tidy

# Each direction's axis, and whether the gesture closes as that axis rises.
DIRECTIONS = {"up": ("z", 1), "down": ("z", -1), "front": ("x", 1), "back": ("x", -1)}
ONSET, VOWEL, CODA = "consonant", "vowel", "coda"
# A segment that is not measured, and only keeps others from taking its movement.
CONTEXT = "context"
Span = tuple[float, float]
LATER = "Only a word's first syllable is measured, up to the first consonant after its vowel."
UNMAPPED = "It has no articulator. Add it to [segments]."


class Articulator(NamedTuple):
    """`channels` has the axis of closing first, and `closes` is one of DIRECTIONS."""

    name: str
    channels: tuple[str, ...]
    closes: str

    @property
    def sign(self) -> int:
        return DIRECTIONS[self.closes][1]


class Target(NamedTuple):
    """A gesture to look for.

    Attributes:
        role: Empty for a channel, which is searched apart from all others.
        span: Where its constriction should be, on the recording's clock. A side may be infinite.
        place: Its number among the word's segments, unless a label of its own gave the span.
        occurrence: 2 for a token's second gesture of this name.
    """

    gesture: str
    role: str
    articulator: Articulator
    span: Span
    place: float = math.nan
    occurrence: int = 1


def parse_articulator(text: str, channels: Collection[str]) -> Articulator:
    """Read "TTz", "TT" for tangential speed, or either with a direction: "TBz down", "TD:back"."""
    name, direction = [*re.split(r"[\s:,]+", text.strip(), maxsplit=1), ""][:2]
    sensors = find_sensors(channels)
    name = match_name(name.removesuffix(SPEED), [*channels, *sensors], "channel or sensor")
    usual = "down" if name == LIP_APERTURE else "up"
    closes = match_name(direction or usual, DIRECTIONS, "direction", place="A gesture")
    axis = DIRECTIONS[closes][0]
    if name in channels:
        return Articulator(name, (name,), closes)
    if axis not in sensors[name]:
        raise InputError(
            f"{name} has no {axis} axis. Name its axes with --axis, or give a channel."
        )
    return Articulator(
        name, tuple(sensors[name][a] for a in sorted(sensors[name], key=axis.__ne__)), closes
    )


def channel_targets(
    token: Token, articulators: Sequence[Articulator], label: str | None
) -> list[Target]:
    """Each articulator once, in the token's span or at its word's first TIER:LABEL."""
    span = _open(None, None)
    if label:
        tier, _, text = label.partition(":")
        labelled = find_tier(
            tiers := token.read_tiers(), tier, token.annotation_name, kind="phones"
        )
        items = [item for item in labelled.intervals if tidy(text) in ("", tidy(item.label))]
        # The carrier may have the same phone. Only a mark of another kind may be meant there.
        found = _inside(items, *_word_span(token, tiers))
        if not found and labelled is not usual_tier(tiers, "phones"):
            found = _inside(items, token.start, token.end)
        if not found:
            raise InputError(f"It has no {label}. Add that label.")
        span = found[0][:2]
    return [Target(articulator.name, "", articulator, span) for articulator in articulators]


def segment_targets(
    token: Token, segments: Mapping[str, Articulator], tier: str | None, vowels: Collection[str]
) -> tuple[list[Target], list[tuple[str, str]]]:
    """The mapped segments of the token's word in order, measured up to the first consonant after
    its vowel; and those that are not measured, each with the reason."""
    before, parts, after = _segments(token, segments, tier)
    is_vowel = [_is_vowel(part.label, vowels) for part in parts]
    nucleus = is_vowel.index(True) if any(is_vowel) else len(parts)
    roles = [ONSET] * nucleus + [VOWEL]
    roles += [CODA] * (is_vowel[nucleus + 1 : nucleus + 2] == [False])
    roles = [CONTEXT] * len(before) + roles[: len(parts)] + [CONTEXT] * len(parts + after)
    targets: list[Target] = []
    left = []
    for index, (part, role) in enumerate(zip(before + parts + after, roles, strict=False)):
        articulator = _articulator_of(part.label, segments)
        if articulator is None and role == ONSET:
            raise InputError(
                f"Its segment {part.label!r} has no articulator. Add it to [segments]."
            )
        # Without labels, the t of "lant" could not be told from the n whose closure it shares.
        shares = targets and (targets[-1].articulator, targets[-1].place) == (
            articulator,
            part.place - 1,
        )
        if articulator and not (role == CONTEXT and shares):
            targets.append(Target(part.label, role, articulator, part.span, part.place))
        if (role == CONTEXT or not articulator) and 0 <= index - len(before) < len(parts):
            reason = LATER if role == CONTEXT else UNMAPPED
            left.append((f"the segment {part.label} of {token.word}", reason))
    if not (measured := {t.articulator for t in targets if t.role != CONTEXT}):
        raise InputError("None of its segments has an articulator. Add them to [segments].")
    # A dropout on a sensor that only the context uses must not exclude the token.
    return [target for target in targets if target.articulator in measured], left


def _articulator_of(label: str, segments: Mapping[str, Articulator]) -> Articulator | None:
    """An ARPAbet vowel may be named without its stress digit."""
    names = matching(label, segments) or matching(label.rstrip("012"), segments)
    return segments[names[0]] if len(names) == 1 else None


class _Segment(NamedTuple):
    label: str
    span: Span
    place: float = math.nan


def _segments(
    token: Token, known: Collection[str], tier: str | None
) -> tuple[list[_Segment], list[_Segment], list[_Segment]]:
    """From the `segments` column, or the tier of phones, or else the word's spelling. Before and
    after them comes the phone on that side, if it is labelled."""
    listed = next((v for name, v in token.metadata.items() if name.lower() == "segments"), "")
    tiers = token.read_tiers() if token.annotation or (tier and not listed) else ()
    word = _word_span(token, tiers)
    phones = (
        find_tier(tiers, tier, token.annotation_name, kind="phones")
        if tier and not listed
        else usual_tier(tiers, "phones")
    )
    if listed or phones is None:
        longest_first = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
        labels = tidy(listed).split() or re.findall(f"(?i){longest_first}|.", tidy(token.word))
        return [], [_Segment(label, _open(*word), n) for n, label in enumerate(labels)], []
    if not (inside := _inside(phones.intervals, *word)):
        raise InputError(f"Its word has no labels on the tier {phones.name!r}. Add them.")
    first, last = (phones.intervals.index(inside[side]) for side in (0, -1))
    before, parts, after = (
        [_Segment(tidy(item.label), item[:2]) for item in items]
        for items in (phones.intervals[:first][-1:], inside, phones.intervals[last + 1 :][:1])
    )
    return before, parts, after


def _word_span(token: Token, tiers: Sequence[Tier]) -> tuple[float | None, float | None]:
    start, end = token.start if token.landmark is None else token.landmark, token.end
    if words := usual_tier(tiers, "words"):
        matches = [
            w for w in _inside(words.intervals, start, end) if fold(w.label) == fold(token.word)
        ]
        start, end = matches[0][:2] if matches else (start, end)
    return start, end


def _inside(items: Sequence[Interval], start: float | None, end: float | None) -> list[Interval]:
    return [
        item
        for item in items
        if (start is None or item.start + item.end >= 2 * start)
        and (end is None or item.start + item.end <= 2 * end)
        and not is_silence(item.label)
    ]


def _open(start: float | None, end: float | None) -> Span:
    return -math.inf if start is None else start, math.inf if end is None else end


def _is_vowel(label: str, vowels: Collection[str]) -> bool:
    if vowels:
        # Case counts here: in SAMPA, V is a vowel and v is not.
        return not {label, label.rstrip("012")}.isdisjoint(map(tidy, vowels))
    return (
        phone_class(label.lower().rstrip("012"), "arpabet") or phone_class(label, "ipa")
    ) == "vowel"
