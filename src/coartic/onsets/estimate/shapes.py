"""The family of rises that the onset is averaged over, and how likely each is beforehand.

A rise is zero until its onset, then grows like a power of time and levels off. Tokens that start at
different times blur their mean, so each rise also comes blurred by several jitters. A *form* is a
shape with a jitter.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import betainc, betaincinv

# Shapes are beta distribution functions with exponents (start, end). A start of 1 is a sudden
# velocity, 2 a sudden force, 3 target approximation. With an equal end, they are a straight line,
# nearly a raised cosine, and minimum jerk; with a far larger one, damped systems of that order.
# The weights were chosen in simulations, to make intervals cover about equally for every shape.
SHAPES = {
    (1, 1): 2.0, (1.5, 1.5): 1.0, (2, 2): 5.0, (3, 3): 4.0,
    (1, 100): 3.0, (1.5, 150): 5.0, (2, 200): 2.0, (3, 300): 0.25,
}  # fmt: skip
JITTERS_S = {0.0: 2.0, 0.006: 1.0, 0.011: 1.0, 0.016: 1.0, 0.023: 0.5}
# Steps of over 15% in the usual range would favour whichever shape happens to lie on one.
HALF_TIMES_S = np.array(
    [0.0001, 0.004, 0.008, 0.012, *np.geomspace(0.016, 0.1, 14), 0.125, 0.16, 0.2, 0.25]
)
# Gestures get halfway in about 40 ms, but far quicker or slower rises stay possible.
LOG_HALF_TIME_PRIOR = np.logaddexp(-0.5 * (np.log(HALF_TIMES_S / 0.04) / 0.55) ** 2, -4) + np.log(
    np.gradient(np.log(HALF_TIMES_S)).clip(max=0.5)
)
# Onsets that are tried, counted from detection. They lie evenly between frames, and on none.
ONSETS_S = np.arange(-0.15, 0.0301, 0.0025) + 0.00125
# The chance that a triplet's two rises have one shape. Their speeds and sizes are always free.
SAME_SHAPE = 0.93

_SHAPE_PRIOR = np.array(list(SHAPES.values())) / sum(SHAPES.values())
_JITTER_PRIOR = np.array(list(JITTERS_S.values()))
FORM_JITTERS_S = np.tile(list(JITTERS_S), len(_SHAPE_PRIOR))
FORM_PRIOR = np.kron(_SHAPE_PRIOR, _JITTER_PRIOR)
SHAPE_PAIR_PRIOR = _SHAPE_PRIOR[:, None] * (
    SAME_SHAPE * np.eye(len(SHAPES)) + (1 - SAME_SHAPE) * _SHAPE_PRIOR
)
# The pairs of a triplet share their speakers and a word, and so nearly surely their jitter.
JITTER_PAIR_PRIOR = np.diag(_JITTER_PRIOR) + 0.001
_EARLIEST_S, _LATEST_S, _GRAIN_S = -0.12, 0.4, 0.000625


class Part(NamedTuple):
    """A part of the family."""

    forms: slice
    half_times: slice
    onsets: slice


def rises(times: np.ndarray, part: Part) -> np.ndarray:
    """The rises at `times`, counted from detection: shape (forms, half times, onsets, time)."""
    elapsed = times - ONSETS_S[part.onsets, None]
    index = np.rint((elapsed - _EARLIEST_S) / _GRAIN_S).astype(np.intp)
    return _fine_rises()[part.forms, part.half_times].take(index, axis=2, mode="clip")


@cache
def _fine_rises() -> np.ndarray:
    elapsed = np.arange(_EARLIEST_S, _LATEST_S, _GRAIN_S).clip(min=0) / HALF_TIMES_S[:, None]
    sharp = [betainc(*own, (betaincinv(*own, 0.5) * elapsed).clip(max=1)) for own in SHAPES]
    blurred = [
        gaussian_filter1d(rise, jitter / _GRAIN_S, mode="nearest") if jitter else rise
        for rise in sharp
        for jitter in JITTERS_S
    ]
    # Vanishing tails would be denormal numbers, which slow some processors a hundredfold.
    return np.array(blurred).round(7).astype(np.float32)
