"""Dynamic time warping of many utterances onto one template at once."""

from itertools import pairwise

import numpy as np

# What it costs to advance 0, 1, 2 or 3 frames for one of the template's, in frames' distances.
STEP_COSTS = np.array([1.0, 0.0, 1.0, 2.5], np.float32)
CELLS_A_BATCH = 4_000_000


def warp(
    template: np.ndarray, utterances: np.ndarray, stiffness: float, slack: float = np.inf
) -> tuple[np.ndarray, np.ndarray]:
    """For each frame of the template, the frame of each utterance that matches it; and the costs.

    Args:
        template: Shape (frames, channels).
        utterances: Shape (utterances, frames, channels).
        stiffness: The cost of a change of tempo.
        slack: Infinite ties both ends to the template's. Otherwise the end is free, and this is
            the cost of beginning a frame later.
    """
    size = max(1, CELLS_A_BATCH // (len(template) * utterances.shape[1]))
    batches = [
        _warp(template, utterances[first : first + size], stiffness, slack)
        for first in range(0, len(utterances), size)
    ]
    paths, costs = zip(*batches, strict=True)
    return np.concatenate(paths), np.concatenate(costs)


def along(utterances: np.ndarray, paths: np.ndarray) -> np.ndarray:
    return utterances[np.arange(len(paths))[:, None], paths]


def _warp(
    template: np.ndarray, utterances: np.ndarray, stiffness: float, slack: float
) -> tuple[np.ndarray, np.ndarray]:
    count, length, channels = utterances.shape
    frames = utterances.transpose(1, 0, 2).reshape(-1, channels).astype(np.float32)
    template = template.astype(np.float32)
    totals = -2 * template @ frames.T
    totals += np.sum(frames**2, axis=1)
    totals += np.sum(template**2, axis=1)[:, None]
    totals = np.sqrt(totals.clip(min=0, out=totals), out=totals).reshape(-1, length, count)
    penalties = STEP_COSTS * np.float32(stiffness)
    totals[0, 1:] += slack * np.arange(1, length)[:, None]
    for before, here in pairwise(totals):
        best = before + penalties[0]
        for step in range(1, len(penalties)):
            np.minimum(best[step:], before[:-step] + penalties[step], out=best[step:])
        here += best
    each, steps = np.arange(count), np.arange(len(penalties))[:, None]
    paths = np.empty((len(template), count), np.intp)
    paths[-1] = totals[-1].argmin(axis=0) if np.isfinite(slack) else length - 1
    for row in range(len(template) - 1, 0, -1):
        sources = paths[row] - steps
        options = np.where(sources >= 0, totals[row - 1, sources.clip(min=0), each], np.inf)
        paths[row - 1] = paths[row] - (options + penalties[:, None]).argmin(axis=0)
    return paths.T, totals[-1, paths[-1], each] / len(template)
