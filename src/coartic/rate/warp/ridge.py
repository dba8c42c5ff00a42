"""Ridge regression for a pooled model, with each speaker's departure from it."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

PENALTY_STEP, POWERS = 5.0, range(1, 9)
# A speaker's own mean counts fully once it rests on many more pairs than this.
PRIOR_PAIRS = 1.0


class Adapted(NamedTuple):
    """`weights` has the pooled model first. `held_out[fold]` is fitted without that fold."""

    weights: np.ndarray
    held_out: np.ndarray


def fit_adapted(
    grams: np.ndarray, crosses: np.ndarray, stages: Sequence[slice] = (slice(None),)
) -> Adapted:
    """From X'X and X'Y, whose first two axes are inner folds and speakers.

    Each stage fits its columns to what the stages before it left, first for all speakers and then
    for each. Held-out folds choose each penalty, so what they do not support adds nothing.
    """
    # One more fold, which is empty, leaves nothing out.
    grams, crosses = (np.concatenate([part, 0 * part[:1]]) for part in (grams, crosses))
    rest_grams, rest_crosses = grams.sum(axis=0) - grams, crosses.sum(axis=0) - crosses
    pooled = np.zeros_like(crosses[:, :1])
    own = np.zeros_like(crosses)
    for columns in stages:
        for weights in (pooled, own):
            gram, so_far = rest_grams[..., columns, columns], pooled + own
            left = rest_crosses[..., columns, :] - rest_grams[..., columns, :] @ so_far
            held_left = crosses[..., columns, :] - grams[..., columns, :] @ so_far
            parts = [gram, left, grams[..., columns, columns], held_left]
            if weights is pooled:
                parts = [part.sum(axis=1, keepdims=True) for part in parts]
            weights[..., columns, :] += _supported_step(*parts)
    every = np.concatenate([pooled, pooled + own], axis=1)
    return Adapted(every[-1], every[:-1])


def shrunk_means(values: np.ndarray, speaker: np.ndarray, speakers: int) -> np.ndarray:
    """The pooled mean, then each speaker's, drawn towards it."""
    is_speaker = np.arange(speakers + 1)[:, None] == speaker
    counts = is_speaker.sum(axis=1).reshape(-1, *[1] * (values.ndim - 1))
    return (is_speaker @ values + PRIOR_PAIRS * values.mean(axis=0)) / (counts + PRIOR_PAIRS)


def _supported_step(
    gram: np.ndarray, cross: np.ndarray, held_gram: np.ndarray, held_cross: np.ndarray
) -> np.ndarray:
    """Moves the penalty for as long as the held-out error falls. Zero if no penalty helps."""

    @cache
    def trial(power: int) -> tuple[float, np.ndarray]:
        if power not in POWERS:
            return np.inf, cross
        step = _solve(gram[:-1], cross[:-1], PENALTY_STEP**power)
        return np.sum(step * (held_gram[:-1] @ step - 2 * held_cross[:-1])), step

    power = POWERS[len(POWERS) // 2]
    for move in (1, -1):
        while trial(power + move)[0] < trial(power)[0]:
            power += move
    error, step = trial(power)
    return (error < 0) * np.vstack([step, _solve(gram[-1:], cross[-1:], PENALTY_STEP**power)])


def _solve(grams: np.ndarray, crosses: np.ndarray, penalty: float) -> np.ndarray:
    weights = np.empty_like(crosses)
    for index in np.ndindex(grams.shape[:2]):
        penalised = grams[index].copy()
        penalised.flat[:: len(penalised) + 1] += penalty
        factor = cho_factor(penalised.T, lower=True, overwrite_a=True, check_finite=False)
        weights[index] = cho_solve(factor, crosses[index], check_finite=False)
    return weights
