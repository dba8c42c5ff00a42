"""A sketch of each gesture's signal, kept with the result for the page of tokens."""

from base64 import b64encode
from string import ascii_letters
from typing import NamedTuple

import numpy as np
import pandas as pd

from coartic.compiling import kernel
from coartic.core.track import Track
from coartic.gestures.assignment import LABEL_MARGIN_S
from coartic.gestures.landmarks import speed_of
from coartic.gestures.targets import Target

MOST_POINTS = 400


class Trace(NamedTuple):
    """Times are on the recording's clock. Each curve is Base64, with a byte for each point that
    runs from its low to its high. A sensor's velocity is its tangential speed."""

    first_s: float
    last_s: float
    window_start_s: float
    window_end_s: float
    position: str
    low: float
    high: float
    velocity: str
    velocity_low: float
    velocity_high: float


CLOCK = list(Trace._fields[:4])


def trace_of(target: Target, path: np.ndarray, track: Track) -> Trace:
    path = target.articulator.sign * path
    position, velocity = path[0], track.rate * speed_of(path)
    first, last = track.start, track.start + (len(track) - 1) / track.rate
    start, end = target.span
    window = max(first, start - LABEL_MARGIN_S), min(last, end + LABEL_MARGIN_S)
    return Trace._make((first, last, *window, *_curve(position), *_curve(velocity)))


def with_curves(traces: pd.DataFrame) -> pd.DataFrame:
    """Results from before velocities were kept have one curve, with a letter for each point."""
    if "trace" not in traces:
        return traces
    curves = [_curve(np.array([*map(ascii_letters.index, t)], float))[0] for t in traces["trace"]]
    return traces.assign(position=curves, velocity="").reindex(columns=Trace._fields)


def _curve(values: np.ndarray) -> tuple[str, float, float]:
    levels = np.empty(min(len(values), MOST_POINTS), np.uint8)
    low, high = _fill_levels(values, levels)
    return b64encode(levels.data).decode(), low, high


@kernel(nogil=True)
def _fill_levels(values: np.ndarray, levels: np.ndarray) -> tuple[float, float]:
    low, high, step = values[0], values[0], (len(values) - 1) / max(len(levels) - 1, 1)
    for value in values:
        low, high = min(low, value), max(high, value)
    for point in range(len(levels)):
        levels[point] = (values[round(point * step)] - low) * (255 / max(high - low, 1e-12)) + 0.5
    return low, high
