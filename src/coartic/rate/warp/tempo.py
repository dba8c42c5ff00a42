"""How long a whole utterance will last.

A reading that happened to be slow, or to have long silences, is stretched less than the others.
"""

import numpy as np

from coartic.rate.warp.context import speed_of
from coartic.rate.warp.ridge import shrunk_means

# The SDs that the weights may have. Each counts by how well it explains the pairs.
WEIGHT_SDS = 2.0 ** np.arange(-4, 1)
SPEED_FRAMES, MOST_GUESS = 2.0, 0.5


def cues_of(source: np.ndarray, local: np.ndarray) -> np.ndarray:
    """The mean `local` stretch; the logs of length, speed, range and the share spent moving."""
    speed = speed_of(source, SPEED_FRAMES)
    sizes = len(source), speed.mean(), source.std(), speed.mean() ** 2 / np.mean(speed**2)
    return np.r_[np.clip(local.mean(), -MOST_GUESS, MOST_GUESS), np.log(sizes)]


def fit_tempo(
    cues: np.ndarray, log_ratios: np.ndarray, speaker: np.ndarray, speakers: int
) -> dict[str, np.ndarray]:
    """A Bayesian regression within speakers. Cues count only within the `limits` that were seen."""
    names, group = np.unique(speaker, return_inverse=True)
    both = np.column_stack([cues, log_ratios])
    centred = both - np.array([both[speaker == name].mean(axis=0) for name in names])[group]
    x, y, freedom = centred[:, :-1], centred[:, -1], max(1, len(both) - len(names))
    noise = y @ y / freedom + 1e-12
    grams = x.T @ x + np.multiply.outer(noise / WEIGHT_SDS**2, np.eye(x.shape[1]))
    fits = np.linalg.solve(grams, x.T @ y)
    left = y @ y - fits @ (x.T @ y) + 1e-12
    evidence = -(freedom * np.log(left) + np.linalg.slogdet(grams)[1]) / 2
    evidence -= x.shape[1] * np.log(WEIGHT_SDS)
    shares = np.exp(evidence - evidence.max())
    weights, variance = (np.average(v, 0, shares) for v in (fits, left / freedom))
    # Errors are shares of the true length, and for those the best guess lies below the median.
    tempo = shrunk_means(log_ratios - cues @ weights, speaker, speakers) - variance
    limits = np.array([cues.min(axis=0), cues.max(axis=0)])
    return {"tempo": tempo, "cues": weights, "limits": limits}
