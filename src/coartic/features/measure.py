"""A token's signals, as the tracks that a recipe asks for."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from coartic.core.token import Token, describe_stray_landmark
from coartic.core.track import Track, side_by_side
from coartic.errors import InputError
from coartic.features.damage import damaged_times, describe_damage
from coartic.features.derived import derivable, derive
from coartic.features.dropouts import describe_dropout, fill_dropouts, mark_unused_sensors
from coartic.features.filters import low_pass
from coartic.features.formants import CHANNELS, formants
from coartic.features.recipe import Recipe, audio_of, read_tracks


class Measured(NamedTuple):
    """`began` is where the signals themselves start, and `filled` counts frames of dropout."""

    tracks: list[Track]
    began: float
    filled: int

    def pack(self) -> list[np.ndarray]:
        arrays = [np.array([self.began, self.filled], float)]
        for track in self.tracks:
            clock = np.array([track.rate, track.start, track.look_ahead], float)
            arrays += [track.values, clock, np.array([track.unit, *track.channels])]
        return arrays

    @classmethod
    def unpack(cls, arrays: Sequence[np.ndarray]) -> "Measured":
        (began, filled), tracks = arrays[0].tolist(), []
        for at in range(1, len(arrays), 3):
            rate, start, look_ahead = arrays[at + 1].tolist()
            unit, *channels = arrays[at + 2].tolist()
            tracks.append(Track(arrays[at], rate, tuple(channels), start, look_ahead, unit))
        return cls(tracks, began, int(filled))

    def joined(self) -> Track:
        """On one clock. Raises InputError if a gap remains."""
        first, rate = max(t.start for t in self.tracks), min(t.rate for t in self.tracks)
        track = side_by_side(self.tracks, first, rate) if len(self.tracks) > 1 else self.tracks[0]
        if problem := describe_dropout(track):
            raise InputError(problem)
        return track


def measure(token: Token, recipe: Recipe, *, longest: float) -> Measured:
    """Raises InputError with the reason for excluding the token. `longest` is in seconds."""
    tracks, starts, filled, audio = [], [], 0, None
    for kind, channels in recipe.sources.items():
        if kind == "ema":
            span = read_tracks(token, longest)
        else:
            span = audio = audio or audio_of(token).read(token.start, token.end, longest)
        starts.append(span.start)
        _require_landmark_within(token, span)
        if kind == "ema":
            track, filled = _articulation(span, channels, recipe)
        else:
            track = _acoustics(span, kind, token.speaker, recipe).select(channels)
        tracks.append(track)
    return Measured(tracks, max(starts), filled)


def dropouts_table(filled: dict[Token, int]) -> pd.DataFrame:
    rows = [(t.name, t.speaker, t.word, count) for t, count in filled.items() if count]
    table = pd.DataFrame(rows, columns=["token", "speaker", "word", "frames_filled"])
    return table.astype({"frames_filled": "Int64"})


def _require_landmark_within(token: Token, span: Track) -> None:
    """Where a token is a whole recording, only reading it shows where it begins and ends."""
    first = span.start if token.start is None else -np.inf
    last = span.start + len(span) / span.rate if token.end is None else np.inf
    if token.landmark is not None and not first <= token.landmark <= last:
        raise InputError(describe_stray_landmark(token.landmark))


def _articulation(span: Track, channels: Sequence[str], recipe: Recipe) -> tuple[Track, int]:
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


def _acoustics(audio: Track, kind: str, speaker: str, recipe: Recipe) -> Track:
    peak = np.abs(audio.values).max() if len(audio) else 1.0
    if peak == 0:
        raise InputError("Its audio is silent. Check its times and channel.")
    if not np.isfinite(peak):
        raise InputError("Its audio holds values that are not numbers (NaN). Export it again.")
    if len(damaged := damaged_times(audio)):
        raise InputError(describe_damage(damaged))
    if kind == "mfcc":
        # Imported here, because starting Numba would slow gestures and checks of tracks alone.
        from coartic.features.mfcc import mfcc

        return mfcc(
            audio,
            coefficients=recipe.coefficients,
            time_step=recipe.time_step,
            reference_rate=recipe.reference_rate,
        )
    track = formants(
        audio,
        ceiling=recipe.ceilings[speaker],
        time_step=recipe.time_step,
        channels=recipe.sources[kind],
    )
    # Voicelessness is no dropout. Until there is a value to hold, a neutral voice stands in.
    neutral = [recipe.pitches[speaker], *(np.array([0.1, 0.3, 0.5]) * recipe.ceilings[speaker])]
    values = track.values.copy()
    values[:1] = np.where(
        np.isnan(values[:1]), [neutral[CHANNELS.index(c)] for c in track.channels], values[:1]
    )
    return fill_dropouts(replace(track, values=values), np.inf, causal=True)[0]
