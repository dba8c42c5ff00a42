"""EMA, and any other track that comes with the recordings."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from coartic.core.token import Token
from coartic.core.track import Track, on_one_clock
from coartic.errors import InputError
from coartic.features.derived import derivable, derive
from coartic.features.dropouts import describe_dropout, fill_dropouts, mark_unused_sensors
from coartic.features.filters import low_pass
from coartic.features.recipe import LONGEST_SAMPLED_S, Kind, Recipe, sample_of
from coartic.phonetics.sensors import find_sensors
from coartic.spelling import some_of


@dataclass(frozen=True)
class Tracks(Kind):
    title = "tracks"
    from_audio = False
    options = ("lowpass",)

    def offers(self, tokens: Sequence[Token], wish: Recipe) -> tuple[Sequence[str], Sequence[str]]:
        channels = track_channels(tokens)
        return list(derivable(tuple(channels))), _default_channels(channels)

    def take(
        self, span: Track, channels: Sequence[str], token: Token, recipe: Recipe
    ) -> tuple[Track, int]:
        parts = derivable(span.channels)
        if absent := [name for name in channels if name not in parts]:
            raise InputError(f"It has no channel {absent[0]}.")
        if not channels:
            raise InputError("Its track holds no values.")
        needed = list(dict.fromkeys(part for name in channels for part in parts[name]))
        track = mark_unused_sensors(span, needed)
        track, filled = fill_dropouts(track, recipe.max_gap, causal=recipe.causal)
        if recipe.lowpass:
            # Run both ways, a filter would spread one NaN over the whole track.
            if not recipe.causal and (problem := describe_dropout(track)):
                raise InputError(problem)
            track = low_pass(track, recipe.lowpass, causal=recipe.causal)
        return derive(track, channels, causal=recipe.causal), filled

    def describe(self, channels: Sequence[str], recipe: Recipe) -> list[str]:
        lines = [
            f"The tracks were {some_of(channels, 40)}, with dropouts of up to "
            f"{1000 * recipe.max_gap:g} ms filled."
        ]
        if recipe.lowpass:
            kind = "causal" if recipe.causal else "zero-phase"
            lines.append(f"They passed a {kind} {recipe.lowpass:g} Hz Butterworth filter.")
        return lines


def read_tracks(token: Token, longest: float) -> Track:
    """All of a token's signals that are not audio, on the clock of the slowest."""
    signals = [signal for signal in token.signals if not signal.is_audio]
    tracks = [signal.read(token.start, token.end, longest) for signal in signals]
    if len(tracks) > 1:
        tracks = _named_apart(tracks, [signal.path or Path() for signal in signals])
    if not (tracks := [track for track in tracks if track.channels]):
        raise InputError("It has no track, or none of the sensors that were named.")
    return on_one_clock(tracks)


def _named_apart(tracks: list[Track], paths: list[Path]) -> list[Track]:
    """A name that several files use gets each file's ending in front, or else its folder."""
    counts = Counter(name for track in tracks for name in track.channels)
    choices = (
        [p.suffix[1:] for p in paths],
        [p.parent.name for p in paths],
        range(1, len(paths) + 1),
    )
    labels = next(naming for naming in choices if len(set(naming)) == len(naming))
    return [
        replace(
            track, channels=tuple(f"{label}_{n}" if counts[n] > 1 else n for n in track.channels)
        )
        for track, label in zip(tracks, labels, strict=True)
    ]


def track_channels(tokens: Sequence[Token]) -> list[str]:
    """Those that hold values in most of the tokens sampled."""
    counts: Counter[str] = Counter()
    with_tracks = [token for token in tokens if not all(s.is_audio for s in token.signals)]
    for token in sample_of(with_tracks):
        with suppress(InputError):
            track = read_tracks(token, LONGEST_SAMPLED_S)
            is_live = np.isfinite(mark_unused_sensors(track, track.channels).values).any(axis=0)
            counts.update({n: int(live) for n, live in zip(track.channels, is_live, strict=True)})
    return [name for name, count in counts.items() if 2 * count > max(counts.values())]


def _default_channels(channels: Sequence[str]) -> list[str]:
    """Everything but a sensor's angles and error measures."""
    sensors = find_sensors(channels)
    positions = {name for axes in sensors.values() for name in axes.values()}
    extras = tuple(f"{sensor.removesuffix('_pos')}_" for sensor in sensors)
    return [name for name in channels if name in positions or not name.startswith(extras)]
