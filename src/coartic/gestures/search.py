"""One token's gestures."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from coartic.core.token import Token
from coartic.core.track import Track
from coartic.errors import InputError
from coartic.features.filters import low_pass
from coartic.features.kinds import KINDS
from coartic.features.measure import measure
from coartic.features.recipe import Recipe
from coartic.gestures import landmarks as mark
from coartic.gestures.assignment import Choice, assign, largest
from coartic.gestures.corrections import corrected, corrections_of
from coartic.gestures.targets import CONTEXT, Articulator, Target, channel_targets, segment_targets
from coartic.gestures.traces import Trace, trace_of
from coartic.settings.gestures import GestureSettings
from coartic.tables.landmarks import Correction

MAX_TOKEN_S, FEWEST_FRAMES = 60.0, 8
# With labels, movement and dropouts further from them than this do not matter.
REACH_S = 0.4
# A reversal smaller than this share of the range around the labels is a wobble within one movement.
WOBBLE, AROUND_S = 0.15, 0.2
# A movement must exceed this many SDs of the noise that filtering leaves.
CLEAR = 12.0
# A rival reading this good leaves it open which movement is a segment's.
TIE = 0.8
# Formants pass a running median of this many frames.
SPIKE_FRAMES = 5
# Of normal noise, the SD over the median absolute value.
MEDIAN_TO_SD = 1.4826


class Gesture(NamedTuple):
    """`values` are those of `find_movements`, in seconds on the recording's clock."""

    target: Target
    choice: Choice
    values: np.ndarray
    corrections: list[Correction]
    trace: Trace


class Found(NamedTuple):
    """`origin` is the token's start, and `left` the segments that were not measured."""

    gestures: list[Gesture]
    origin: float
    filled: int
    left: list[tuple[str, str]]


@dataclass(frozen=True)
class Search:
    """Called with a token. `corrections` are by the token's name."""

    settings: GestureSettings
    recipe: Recipe
    segments: Mapping[str, Articulator]
    channels: Sequence[Articulator]
    corrections: Mapping[str, Sequence[Correction]]

    def __call__(self, token: Token) -> Found:
        settings = self.settings
        in_word, left = (
            segment_targets(token, self.segments, settings.phone_tier, settings.vowels)
            if self.segments
            else ([], [])
        )
        apart = channel_targets(token, self.channels, settings.label) if self.channels else []
        targets = in_word + apart
        raw, origin, filled = self._read(token, targets)
        paths, movements = self._movements(raw, targets)
        choices = assign(in_word, [movements[target.articulator] for target in in_word])
        choices += [largest(target, movements[target.articulator]) for target in apart]
        gestures, seen = [], Counter[str]()
        for sought, choice in zip(targets, choices, strict=True):
            if sought.role == CONTEXT:
                continue
            seen[sought.gesture] += 1
            target = sought._replace(occurrence=seen[sought.gesture])
            path, values = paths[target.articulator], np.full(mark.RESULTS, np.nan)
            if choice.movement is not None and not (target.role and choice.rival > TIE):
                values = movements[target.articulator][choice.movement]
            if own := corrections_of(target, self.corrections.get(token.name, ())):
                values = corrected(values, own, path, raw.times)
            gestures.append(Gesture(target, choice, values, own, trace_of(target, path, raw)))
        return Found(gestures, origin, filled, left)

    def _read(self, token: Token, targets: Sequence[Target]) -> tuple[Track, float, int]:
        # A dropout on a sensor that this word does not use must not exclude it.
        needed = {name for target in targets for name in target.articulator.channels}
        sources = {
            kind: used
            for kind, names in self.recipe.sources.items()
            if (used := [name for name in names if name in needed])
        }
        measured = measure(token, replace(self.recipe, sources=sources), longest=MAX_TOKEN_S)
        tracks = [
            (_without_spikes(track) if kind == KINDS["formants"] else track).crop(
                *_reach(targets, REACH_S)
            )
            for kind, track in zip(sources, measured.tracks, strict=True)
        ]
        raw = measured._replace(tracks=tracks).joined()
        if len(raw) < FEWEST_FRAMES:
            raise InputError(f"It has {len(raw)} frames, and at least {FEWEST_FRAMES} are needed.")
        return raw, measured.began if token.start is None else token.start, measured.filled

    def _movements(
        self, raw: Track, targets: Sequence[Target]
    ) -> tuple[dict[Articulator, np.ndarray], dict[Articulator, np.ndarray]]:
        """Each articulator's filtered path, rising as it closes, and its movements."""
        settings, paths, movements = self.settings, {}, {}
        filtered = low_pass(raw, settings.lowpass, causal=False)
        smooth = filtered.values.T.astype(float)
        near = filtered.crop(*_reach(targets, AROUND_S)).values
        ranges = np.ptp(near if near.size else filtered.values, axis=0).tolist()
        # The median, because a jump in one place is not noise everywhere.
        removed = np.sort(np.abs(raw.values.T - smooth))[:, len(raw) // 2].tolist()
        # Of white noise, the filter keeps this much for each part that it takes away.
        kept = min(2 * settings.lowpass / raw.rate, 0.5)
        for articulator in dict.fromkeys(target.articulator for target in targets):
            axes = [raw.channels.index(name) for name in articulator.channels]
            noise = MEDIAN_TO_SD * removed[axes[0]] * math.sqrt(kept / (1 - kept))
            paths[articulator] = articulator.sign * smooth.take(axes, axis=0)
            found = movements[articulator] = mark.find_movements(
                paths[articulator],
                settings.threshold,
                settings.threshold_of == "range",
                max(WOBBLE * ranges[axes[0]], CLEAR * noise),
            )
            mark.put_on_clock(found, float(raw.start), float(raw.rate))
        return paths, movements


def _reach(targets: Sequence[Target], margin: float) -> list[float | None]:
    """From before the first measured span to after the last. None is the token's edge."""
    starts, ends = zip(*(t.span for t in targets if t.role != CONTEXT), strict=True)
    return [t if math.isfinite(t) else None for t in (min(starts) - margin, max(ends) + margin)]


def _without_spikes(formants: Track) -> Track:
    """A tracker's brief errors would be the fastest movements of all."""
    from scipy.ndimage import median_filter

    return replace(
        formants, values=median_filter(formants.values, (SPIKE_FRAMES, 1), mode="mirror")
    )
