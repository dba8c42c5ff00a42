"""The family of rises that the onset is averaged over, and how likely each is beforehand.

A rise is zero until its onset, then grows like a power of time and levels off (a generalised gamma
distribution function). Tokens that start at different times blur their mean, so each rise also
comes blurred by several jitters. A *form* is a shape with a jitter.
"""

from functools import cache

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import gammainc, gammaincinv

# A power of 1 is a sudden velocity, 2 a sudden force (task dynamics), 3 target approximation.
POWERS = {1.0: 1.0, 1.5: 0.7, 2.0: 2.0, 3.0: 1.3}
# 1 levels off like a damped spring, and 2.5 more abruptly.
TAILS = (1.0, 2.5)
JITTERS_S = {0.0: 2.0, 0.006: 1.0, 0.011: 1.0, 0.016: 1.0, 0.023: 0.5}
HALF_TIMES_S = np.array([0.0001, 0.004, *np.geomspace(0.008, 0.25, 12)])
# Gestures get halfway in about 40 ms, but far quicker or slower rises stay possible.
LOG_HALF_TIME_PRIOR = np.logaddexp(-0.5 * (np.log(HALF_TIMES_S / 0.04) / 0.55) ** 2, -4)
# Onsets that are tried, counted from detection. They lie evenly between frames, and on none.
ONSETS_S = np.arange(-0.15, 0.0301, 0.0025) + 0.00125
# The chance that a triplet's two rises have one shape. Their speeds and sizes are always free.
SAME_SHAPE = 0.6

_SHAPE_PRIOR = np.repeat(list(POWERS.values()), len(TAILS)) / (sum(POWERS.values()) * len(TAILS))
_JITTER_PRIOR = np.array(list(JITTERS_S.values()))
FORM_JITTERS_S = np.tile(list(JITTERS_S), len(_SHAPE_PRIOR))
_FORM_TAILS = np.repeat(TAILS * len(POWERS), len(JITTERS_S))
TAILS_DIFFER = _FORM_TAILS[:, None] != _FORM_TAILS
FORM_PRIOR = np.kron(_SHAPE_PRIOR, _JITTER_PRIOR)
# The pairs of a triplet share their speakers and a word, and so nearly surely their jitter.
TRIPLET_FORM_PRIOR = np.kron(
    SAME_SHAPE * np.diag(_SHAPE_PRIOR) + (1 - SAME_SHAPE) * np.outer(_SHAPE_PRIOR, _SHAPE_PRIOR),
    np.diag(_JITTER_PRIOR) + 0.01,
)
_REACH_S, _GRAIN_S = 0.4, 0.00025


def rises(times: np.ndarray) -> np.ndarray:
    """Every rise at `times`, counted from detection: shape (forms, half times, onsets, time)."""
    index = np.rint((times - ONSETS_S[:, None] + _REACH_S) / _GRAIN_S).astype(np.intp)
    return _fine_rises().take(index, axis=2, mode="clip")


@cache
def _fine_rises() -> np.ndarray:
    elapsed = np.arange(-_REACH_S, _REACH_S, _GRAIN_S).clip(min=0) / HALF_TIMES_S[:, None]
    sharp = [
        gammainc(power / tail, gammaincinv(power / tail, 0.5) * elapsed**tail)
        for power in POWERS
        for tail in TAILS
    ]
    blurred = [
        gaussian_filter1d(rise, jitter / _GRAIN_S, mode="nearest") if jitter else rise
        for rise in sharp
        for jitter in JITTERS_S
    ]
    # Vanishing tails would be denormal numbers, which slow some processors a hundredfold.
    return np.array(blurred).round(7).astype(np.float32)
