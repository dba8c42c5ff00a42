"""Ridge regression for a pooled model, with each speaker's departure from it."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

PENALTIES = (3.0, 30.0, 300.0, 3e3, 3e4, 3e5)


class Adapted(NamedTuple):
    """`weights` has the pooled model first. `held_out[fold]` is fitted without that fold."""

    weights: np.ndarray
    held_out: np.ndarray


def fit_adapted(grams: np.ndarray, crosses: np.ndarray) -> Adapted:
    """From X'X and X'Y, whose first two axes are inner folds and speakers.

    Both penalties are chosen by holding folds out, so a speaker with few examples stays near the
    pooled model, and one with none equals it.
    """
    speakers = crosses.shape[1]
    rest_grams, rest_crosses = grams.sum(axis=0) - grams, crosses.sum(axis=0) - crosses

    def fit(
        gram: np.ndarray, cross: np.ndarray, pooled: float, by_speaker: float | None
    ) -> np.ndarray:
        shared = _solve(gram.sum(axis=0), cross.sum(axis=0), pooled)
        weights = np.tile(shared, (speakers + 1, 1, 1))
        for s in range(speakers if by_speaker else 0):
            weights[s + 1] += _solve(gram[s], cross[s] - gram[s] @ shared, by_speaker or 0)
        return weights

    def trial(pooled: float, by_speaker: float | None) -> tuple[float, np.ndarray]:
        weights = np.array(
            [fit(*rest, pooled, by_speaker) for rest in zip(rest_grams, rest_crosses, strict=True)]
        )
        return float(np.sum(weights[:, 1:] * (grams @ weights[:, 1:] - 2 * crosses))), weights

    pooled = min(PENALTIES, key=lambda penalty: trial(penalty, None)[0])
    trials = {penalty: trial(pooled, penalty) for penalty in (None, *PENALTIES)}
    speaker_penalty = min(trials, key=lambda penalty: trials[penalty][0])
    return Adapted(
        fit(grams.sum(axis=0), crosses.sum(axis=0), pooled, speaker_penalty),
        trials[speaker_penalty][1],
    )


def _solve(gram: np.ndarray, cross: np.ndarray, penalty: float) -> np.ndarray:
    factor = cho_factor(gram + penalty * np.eye(len(gram)), overwrite_a=True, check_finite=False)
    return cho_solve(factor, cross, check_finite=False)
