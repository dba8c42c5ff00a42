"""The family of rises that the onset is averaged over, and how likely each is beforehand.

A rise is zero until its onset, then grows like a power of time and levels off, or it is a step.
Tokens that start at different times blur their mean, so each shape also comes blurred by several
jitters. A *form* is a shape with a jitter, and its *variants* differ in speed.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import betainc, betaincinv, log_softmax, ndtr

# Shapes are beta distribution functions with exponents (start, end). A start of 1 is a sudden
# velocity, 2 a sudden force, 3 target approximation. With an equal end, they are a straight line,
# nearly a raised cosine, and minimum jerk; with a far larger one, damped systems of that order.
# An end of 1 after a gentler start is an articulator that is stopped by contact.
# The weights were chosen in simulations, to make intervals cover about equally for every shape.
SHAPES = {
    (1, 1): 8, (1.5, 1.5): 3, (2, 2): 15, (3, 3): 30,
    (1, 100): 8, (1.5, 150): 26, (2, 200): 9, (3, 300): 1, (2, 1): 3,
}  # fmt: skip
# A step's rival is a very quick rise. A triplet's prior counts that unlikely twice, so its steps
# weigh less.
STEP_WEIGHT, TRIPLET_STEP_WEIGHT = 0.5, 0.04
JITTERS_S = (0.0, 0.004, 0.0065, 0.009, 0.012, 0.016, 0.022)
# Gaps of over 15% in the usual range would favour whichever shape happens to lie on one.
HALF_TIMES_S = np.array(
    [0.004, 0.008, 0.012, *np.geomspace(0.016, 0.1, 14), 0.125, 0.16, 0.2, 0.25]
)
# A step has no speed to make up for an unlisted jitter, so its variants scale the jitter.
STEP_BLURS = np.geomspace(0.82, 1.22, 5)
# Onsets that are tried, counted from detection. They lie evenly between frames, and on none.
ONSET_GAP_S = 0.0025
ONSETS_S = np.arange(-0.15, 0.0301, ONSET_GAP_S) + ONSET_GAP_S / 2
# The chance that a triplet's two rises have one shape. Their speeds and sizes are always free.
SAME_SHAPE = 0.95

# Gestures get halfway in about 40 ms, but far quicker or slower rises stay possible.
_LOG_DENSITY = np.logaddexp(-0.5 * (np.log(HALF_TIMES_S / 0.04) / 0.55) ** 2, -4)
_LOG_SPEED_PRIOR = log_softmax(_LOG_DENSITY + np.log(np.gradient(np.log(HALF_TIMES_S))))
_SHAPE_PRIOR = np.array([*SHAPES.values(), TRIPLET_STEP_WEIGHT]) / sum(SHAPES.values())
FORM_JITTERS_S = np.tile(JITTERS_S, len(_SHAPE_PRIOR))
FORM_PRIOR = np.repeat([*SHAPES.values(), STEP_WEIGHT], len(JITTERS_S))
SHAPE_PAIR_PRIOR = _SHAPE_PRIOR[:, None] * (
    SAME_SHAPE * np.eye(len(_SHAPE_PRIOR)) + (1 - SAME_SHAPE) * _SHAPE_PRIOR
)
# The pairs of a triplet share their speakers and a word, and so nearly surely their jitter.
JITTER_PAIR_PRIOR = np.eye(len(JITTERS_S)) + 0.001
_GRAIN_S = 0.000625
_ELAPSED_S = np.arange(-0.12, 0.4, _GRAIN_S)


class Rises(NamedTuple):
    """`values` has shape (forms, variants, onsets, time); `log_prior` is that of the variants."""

    values: np.ndarray
    log_prior: np.ndarray
    onsets: np.ndarray


def gradual_rises(times: np.ndarray, forms: slice, variants: slice, onsets: slice) -> Rises:
    """A part of all the forms but the steps, which come last. Times count from detection."""
    fine, prior = _fine_rises()[forms, variants], _LOG_SPEED_PRIOR[variants]
    return _sample(fine, prior, ONSETS_S[onsets], times)


def steps(times: np.ndarray) -> Rises:
    prior = np.full(len(STEP_BLURS), -np.log(len(STEP_BLURS)))
    return _sample(_fine_steps(), prior, ONSETS_S, times)


def _sample(fine: np.ndarray, prior: np.ndarray, onsets: np.ndarray, times: np.ndarray) -> Rises:
    index = np.rint((times - onsets[:, None] - _ELAPSED_S[0]) / _GRAIN_S).astype(np.intp)
    return Rises(fine.take(index, axis=2, mode="clip"), prior, onsets)


@cache
def _fine_steps() -> np.ndarray:
    blurs = np.outer(JITTERS_S, STEP_BLURS) + 1e-9
    return _single(ndtr(_ELAPSED_S / blurs[..., None]))


@cache
def _fine_rises() -> np.ndarray:
    elapsed = _ELAPSED_S.clip(min=0) / HALF_TIMES_S[:, None]
    sharp = [betainc(*own, (betaincinv(*own, 0.5) * elapsed).clip(max=1)) for own in SHAPES]
    blurred = [
        gaussian_filter1d(rise, jitter / _GRAIN_S, mode="nearest") if jitter else rise
        for rise in sharp
        for jitter in JITTERS_S
    ]
    return _single(np.array(blurred))


def _single(values: np.ndarray) -> np.ndarray:
    """Vanishing tails would be denormal numbers, which slow some processors a hundredfold."""
    return values.round(7).astype(np.float32)
