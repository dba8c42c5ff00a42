"""Which gestures to look for in a token, and where."""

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
# A constriction is reached around its acoustic segment, not always inside it.
LABEL_MARGIN_S = 0.03
LATER = "Only a word's first syllable is measured, up to the first consonant after its vowel."
UNMAPPED = "It has no articulator. Add it to [segments]."


class Articulator(NamedTuple):
    """`channels` has the axis of closing first, and that axis is multiplied by `sign`."""

    name: str
    channels: tuple[str, ...]
    sign: int


class Target(NamedTuple):
    """`turn` is as in `find_landmarks`. A window of None is the whole token."""

    gesture: str
    role: str
    articulator: Articulator
    window: tuple[float, float] | None
    turn: tuple[int, int] = (0, 1)


def parse_articulator(text: str, channels: Collection[str]) -> Articulator:
    """Read "TTz", "TT" for tangential speed, or either with a direction: "TBz down", "TD:back"."""
    name, direction = [*re.split(r"[\s:,]+", text.strip(), maxsplit=1), ""][:2]
    sensors = find_sensors(channels)
    name = match_name(name.removesuffix(SPEED), [*channels, *sensors], "channel or sensor")
    usual = "down" if name == LIP_APERTURE else "up"
    axis, sign = DIRECTIONS[
        match_name(direction or usual, DIRECTIONS, "direction", place="A gesture")
    ]
    if name in channels:
        return Articulator(name, (name,), sign)
    if axis not in sensors[name]:
        raise InputError(
            f"{name} has no {axis} axis. Name its axes with --axis, or give a channel."
        )
    return Articulator(
        name, tuple(sensors[name][a] for a in sorted(sensors[name], key=axis.__ne__)), sign
    )


def channel_targets(
    token: Token, articulators: Sequence[Articulator], label: str | None
) -> list[Target]:
    """Each articulator once, in the token's span or at its word's first TIER:LABEL."""
    window = None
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
        window = _window(found[0])
    return [Target(articulator.name, "", articulator, window) for articulator in articulators]


def segment_targets(
    token: Token, segments: Mapping[str, Articulator], tier: str | None, vowels: Collection[str]
) -> tuple[list[Target], list[tuple[str, str]]]:
    """The mapped segments of the token's word, up to the first consonant after its vowel, and
    the others with the reason for leaving each."""
    parts = _segments(token, segments, tier)
    is_vowel = [_is_vowel(label, vowels) for label, _ in parts]
    nucleus = is_vowel.index(True) if any(is_vowel) else len(parts)
    left = [(label, LATER) for label, _ in parts[nucleus + 2 :]]
    parts = parts[: nucleus + 2]
    articulators = [_articulator_of(label, segments) for label, _ in parts]
    targets = []
    for index, ((label, window), articulator) in enumerate(zip(parts, articulators, strict=True)):
        role = ONSET if index < nucleus else VOWEL if index == nucleus else CODA
        if articulator is None and role == ONSET:
            raise InputError(f"Its segment {label!r} has no articulator. Add it to [segments].")
        if articulator and not (role == CODA and is_vowel[index]):
            # Without labels, two gestures of one articulator are told apart by their order.
            turn = (
                (0, 1)
                if window
                else (articulators[:index].count(articulator), articulators.count(articulator))
            )
            targets.append(Target(label, role, articulator, window, turn))
        else:
            left.append((label, LATER if articulator else UNMAPPED))
    if not targets:
        raise InputError("None of its segments has an articulator. Add them to [segments].")
    return targets, [(f"the segment {label} of {token.word}", reason) for label, reason in left]


def _articulator_of(label: str, segments: Mapping[str, Articulator]) -> Articulator | None:
    """An ARPAbet vowel may be named without its stress digit."""
    names = matching(label, segments) or matching(label.rstrip("012"), segments)
    return segments[names[0]] if len(names) == 1 else None


def _segments(
    token: Token, known: Collection[str], tier: str | None
) -> list[tuple[str, tuple[float, float] | None]]:
    """From the `segments` column, or the tier of phones, or else the word's spelling."""
    if listed := next((v for name, v in token.metadata.items() if name.lower() == "segments"), ""):
        return [(label, None) for label in tidy(listed).split()]
    tiers = token.read_tiers() if token.annotation or tier else ()
    phones = (
        find_tier(tiers, tier, token.annotation_name, kind="phones")
        if tier
        else usual_tier(tiers, "phones")
    )
    if phones is None:
        longest_first = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
        return [(label, None) for label in re.findall(f"{longest_first}|.", tidy(token.word))]
    inside = _inside(phones.intervals, *_word_span(token, tiers))
    return [(tidy(item.label), _window(item)) for item in inside]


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


def _window(item: Interval) -> tuple[float, float]:
    return item.start - LABEL_MARGIN_S, item.end + LABEL_MARGIN_S


def _is_vowel(label: str, vowels: Collection[str]) -> bool:
    if vowels:
        return label in map(tidy, vowels)
    return (
        phone_class(label.lower().rstrip("012"), "arpabet") or phone_class(label, "ipa")
    ) == "vowel"
