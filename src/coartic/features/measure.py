"""A token's signals, as the tracks that a recipe asks for."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from coartic.core.token import Token, describe_stray_landmark
from coartic.core.track import Track, on_one_clock
from coartic.errors import InputError
from coartic.features.damage import damaged_times, describe_damage
from coartic.features.dropouts import describe_dropout
from coartic.features.kinds.tracks import read_tracks
from coartic.features.recipe import Recipe, audio_of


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
        track = on_one_clock(self.tracks)
        if problem := describe_dropout(track):
            raise InputError(problem)
        return track


def measure(token: Token, recipe: Recipe, *, longest: float) -> Measured:
    """Raises InputError with the reason for excluding the token. `longest` is in seconds."""
    tracks, starts, filled, audio = [], [], 0, None
    for kind, channels in recipe.sources.items():
        if kind.from_audio:
            span = audio = audio or _sound(audio_of(token).read(token.start, token.end, longest))
        else:
            span = read_tracks(token, longest)
        _require_landmark_within(token, span)
        track, count = kind.take(span, channels, token, recipe)
        tracks.append(track)
        starts.append(span.start)
        filled += count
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


def _sound(audio: Track) -> Track:
    peak = np.abs(audio.values).max() if len(audio) else 1.0
    if peak == 0:
        raise InputError("Its audio is silent. Check its times and channel.")
    if not np.isfinite(peak):
        raise InputError("Its audio holds values that are not numbers (NaN). Export it again.")
    if len(damaged := damaged_times(audio)):
        raise InputError(describe_damage(damaged))
    return audio
