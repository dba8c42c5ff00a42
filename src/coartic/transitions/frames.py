"""An utterance's normalised frames, and which of them belong to which phone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coartic.compiling import kernel
from coartic.core.token import Token
from coartic.errors import InputError
from coartic.features.deltas import DELTA_REACH, centred_deltas
from coartic.features.kinds.mfcc import Mfcc
from coartic.features.measure import measure
from coartic.features.mfcc import LIFTER
from coartic.features.recipe import Recipe
from coartic.transitions.labels import PAUSE, Phones

MAX_UTTERANCE_S = 3600.0
# Aligners round the last boundary up, and the last window ends before the file does.
OVERHANG_S = 0.06


class Frames(NamedTuple):
    """`ranges` has shape (2, phones, 2): first and stop frames, of whole phones and of centres.

    `weights` say how much each channel counts in timing a transition. Deltas have none.
    """

    values: np.ndarray
    ranges: np.ndarray
    weights: np.ndarray
    start: float
    rate: float
    filled: int

    def pack(self) -> Sequence[np.ndarray]:
        facts = np.array([self.start, self.rate, self.filled], float)
        return self.values, self.ranges, self.weights, facts

    @classmethod
    def unpack(cls, arrays: Sequence[np.ndarray]) -> "Frames":
        start, rate, filled = arrays[3].tolist()
        return cls(arrays[0], arrays[1], arrays[2], start, rate, int(filled))


def load_frames(token: Token, phones: Phones, recipe: Recipe, deltas: bool) -> Frames:
    """A frame belongs to the phone in which the centre of its window falls."""
    measured = measure(token, recipe, longest=MAX_UTTERANCE_S)
    track = measured.joined()
    end = track.start + len(track) / track.rate + track.look_ahead
    if (last := phones.spans[phones.ids != PAUSE, 1].max(initial=-np.inf)) > end + OVERHANG_S:
        raise InputError(
            f"Its labels run to {last:.2f} s, but the recording ends at {end:.2f} s. Check that "
            "they belong together."
        )
    values = track.values.astype(np.float32, order="C")
    if deltas:
        first = _deltas(values)
        values = np.hstack([values, first, _deltas(first)])
    ranges = _ranges(
        phones.spans, phones.centres, float(track.start), float(track.rate), len(track)
    )
    spreads = np.empty(values.shape[1])
    if _standardise(values, ranges[0], phones.ids, spreads) < 2:
        raise InputError("Its labels cover none of the recording. Check that they belong together.")
    weights = _weights(spreads, recipe)
    return Frames(values, ranges, weights, track.start, track.rate, measured.filled)


def _weights(spreads: np.ndarray, recipe: Recipe) -> np.ndarray:
    """MFCCs get back their sizes in the log spectrum, or its finest ripples would set the time."""
    parts: list[np.ndarray] = []
    for kind, channels in recipe.sources.items():
        weights = np.ones(len(channels))
        if isinstance(kind, Mfcc):
            orders = np.array([int(name[1:]) for name in channels])
            lifter = 1 + LIFTER / 2 * np.sin(np.pi * orders / LIFTER)
            weights = spreads[sum(map(len, parts)) :][: len(channels)] / lifter
        parts.append(weights * np.sqrt(len(weights) / (weights @ weights)))
    return np.concatenate(parts)


@kernel()
def _ranges(
    spans: np.ndarray, centres: np.ndarray, start: float, rate: float, frames: int
) -> np.ndarray:
    ranges = np.empty((2, len(spans), 2), np.intp)
    for phone in range(len(spans)):
        for kind, times in enumerate((spans, centres)):
            for edge in range(2):
                frame = np.ceil((times[phone, edge] - start) * rate - 1e-6)
                ranges[kind, phone, edge] = min(max(frame, 0), frames)
        first, stop = ranges[0, phone]
        # A centre too short to hold a frame gets the phone's middle one.
        if ranges[1, phone, 1] <= ranges[1, phone, 0] and first < stop:
            ranges[1, phone, 0] = (first + stop) // 2
            ranges[1, phone, 1] = (first + stop) // 2 + 1
    return ranges


@kernel()
def _standardise(
    values: np.ndarray, whole: np.ndarray, ids: np.ndarray, spreads: np.ndarray
) -> int:
    """Give the frames of speech zero mean and unit variance, in place. Returns their number."""
    is_speech = np.zeros(len(values), np.bool_)
    for phone in range(len(ids)):
        if ids[phone] != PAUSE:
            is_speech[whole[phone, 0] : whole[phone, 1]] = True
    speech = np.flatnonzero(is_speech)
    for channel in range(values.shape[1] if len(speech) else 0):
        # Counting from one of the frames leaves exact zeros in a channel that never changes.
        origin, total, square = np.float64(values[speech[0], channel]), 0.0, 0.0
        for frame in speech:
            total += values[frame, channel] - origin
            square += (values[frame, channel] - origin) ** 2
        mean = total / len(speech)
        variance = square / len(speech) - mean * mean
        spreads[channel] = np.sqrt(variance) if variance > 0 else 1.0
        scale = 1 / spreads[channel]
        for row in range(len(values)):
            values[row, channel] = (values[row, channel] - origin - mean) * scale
    return len(speech)


def _deltas(values: np.ndarray) -> np.ndarray:
    padded = np.pad(values, ((0, DELTA_REACH), (0, 0)), mode="edge")
    return centred_deltas(padded)
