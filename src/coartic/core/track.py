"""A sampled signal with its own clock."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np

from coartic.errors import InputError

# Times that differ by less than this share of a frame are the same time, written with rounding.
FRAME_TOLERANCE = 0.01
# The unit of MFCCs, and the lowest sampling rate from which they can be taken.
CEPSTRAL, LOWEST_AUDIO_RATE = "cepstral", 4_000.0
# The band of the onset paper's 32 kHz recordings. Filters above it would be spent on noise.
HIGHEST_FREQUENCY = 16_000.0


@dataclass(frozen=True, eq=False)
class Track:
    """Evenly spaced frames of audio, MFCCs, formants or EMA. A missing value is NaN.

    Attributes:
        values: Shape (frames, channels).
        rate: Frames a second.
        channels: A name for each column of `values`.
        start: The time of the first frame's centre, in seconds.
        look_ahead: Seconds from a frame's centre to the last sample that it used.
        unit: As the file gives it; empty when unknown.
    """

    values: np.ndarray
    rate: float
    channels: tuple[str, ...]
    start: float = 0.0
    look_ahead: float = 0.0
    unit: str = ""

    def __post_init__(self) -> None:
        if (shape := np.shape(self.values))[1:] != (len(self.channels),):
            raise InputError(
                f"A track of {len(self.channels)} named channels has values of shape {shape}. "
                "Give a row for each frame and a column for each channel."
            )
        if not (isinstance(self.rate, Real) and 0 < float(self.rate) < math.inf):
            raise InputError(f"A track's rate is {self.rate!r}. Give the frames a second.")
        if not isinstance(self.values, np.ndarray) or not isinstance(self.channels, tuple):
            object.__setattr__(self, "values", np.asarray(self.values))
            object.__setattr__(self, "channels", tuple(self.channels))
        if self.values.dtype.kind not in "fiu":
            raise InputError(f"A track holds {self.values.dtype} values. Give numbers.")

    def __len__(self) -> int:
        return len(self.values)

    @property
    def times(self) -> np.ndarray:
        """The centre of each frame, in seconds."""
        return self.start + np.arange(len(self)) / self.rate

    def select(self, channels: Sequence[str]) -> "Track":
        """The named channels, in that order."""
        places = {name: place for place, name in reversed(list(enumerate(self.channels)))}
        columns = [places[name] for name in channels]
        return replace(self, values=self.values[:, columns], channels=tuple(channels))

    def crop(self, start: float | None, end: float | None) -> "Track":
        """The frames centred from `start` to `end`, both included. None leaves that side open."""
        first, stop = 0, len(self)
        if start is not None:
            first = max(0, math.ceil((start - self.start) * self.rate - FRAME_TOLERANCE))
        if end is not None:
            stop = max(0, math.floor((end - self.start) * self.rate + FRAME_TOLERANCE) + 1)
        return replace(self, values=self.values[first:stop], start=self.start + first / self.rate)

    def on_clock(self, start: float, rate: float) -> "Track":
        """The same signal at `start`, `start + 1 / rate`, ... for as long as it lasts.

        A time between two frames is interpolated, so it looks one more frame ahead. A time before
        the first frame is missing.
        """
        kind = np.result_type(self.values, np.float32)
        if rate == self.rate and abs(start - self.start) * rate < FRAME_TOLERANCE / 2:
            return replace(self, values=self.values.astype(kind), start=start)
        last = self.start + (len(self) - 1) / self.rate
        count = max(0, math.floor((last - start) * rate + FRAME_TOLERANCE) + 1) if len(self) else 0
        position = (start - self.start + np.arange(count) / rate) * self.rate
        before = np.floor(position + FRAME_TOLERANCE).astype(int).clip(max=len(self) - 1)
        share = position - before
        between = (share > FRAME_TOLERANCE) & (before < len(self) - 1)
        values = self.values[before.clip(min=0)].astype(kind)
        after = self.values[(before[between] + 1).clip(min=0)]
        values[between] += share[between, None] * (after - values[between])
        values[before < 0] = np.nan
        look_ahead = self.look_ahead + (1 / self.rate if between.any() else 0.0)
        return replace(self, values=values, rate=rate, start=start, look_ahead=look_ahead)


def side_by_side(tracks: Sequence[Track], start: float, rate: float) -> Track:
    """The channels of several tracks on one clock, for as long as they all last."""
    tracks = [track.on_clock(start, rate) for track in tracks]
    length = min(map(len, tracks))
    return replace(
        tracks[0],
        values=np.hstack([track.values[:length] for track in tracks]),
        channels=tuple(name for track in tracks for name in track.channels),
        look_ahead=max(track.look_ahead for track in tracks),
        unit=tracks[0].unit if len({track.unit for track in tracks}) == 1 else "",
    )


def on_one_clock(tracks: Sequence[Track]) -> Track:
    """Side by side at the slowest rate, from when they have all begun."""
    if len(tracks) == 1:
        return tracks[0]
    return side_by_side(tracks, max(t.start for t in tracks), min(t.rate for t in tracks))
