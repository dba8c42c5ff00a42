"""Dynamic time warping with Euclidean distances."""

import numpy as np

from coartic.compiling import kernel
from coartic.errors import InputError

# A minute against a minute at 100 Hz. The path needs a byte for each cell.
MAX_FRAMES = 6_000
BOTH, FIRST, SECOND = range(3)


def dtw(first: np.ndarray, second: np.ndarray) -> tuple[float, np.ndarray]:
    """The mean distance along the cheapest path, and that path as rows of two frame numbers.

    Both arguments have shape (frames, channels). A step advances either or both, at no extra cost.
    """
    first, second = (np.asarray(x, dtype=float).reshape(len(x), -1) for x in (first, second))
    if first.shape[1] != second.shape[1] or not (
        np.isfinite(first).all() and np.isfinite(second).all()
    ):
        raise InputError("DTW needs the same channels on both sides, and no missing values.")
    if len(first) * len(second) > 4 * MAX_FRAMES**2:
        raise InputError(f"DTW takes up to {MAX_FRAMES:,} frames a side. Cut it into sentences.")
    total, path = _cheapest_path(np.ascontiguousarray(first), np.ascontiguousarray(second.T))
    return total / len(path), path


@kernel(nogil=True, fastmath={"contract"})
def _cheapest_path(first: np.ndarray, second: np.ndarray) -> tuple[float, np.ndarray]:
    """`second` has channels first, so that a row of distances is computed in vector registers."""
    rows, columns = len(first), second.shape[1]
    steps = np.empty((rows, columns), np.uint8)
    above, here = np.full(columns + 1, np.inf), np.full(columns + 1, np.inf)
    above[0] = 0.0
    costs = np.empty(columns)
    for i in range(rows):
        costs[:] = 0.0
        for channel in range(len(second)):
            value, others = first[i, channel], second[channel]
            for j in range(columns):
                costs[j] += (value - others[j]) ** 2
        for j in range(columns):
            costs[j] = np.sqrt(costs[j])
            here[j + 1] = above[j] if above[j] <= above[j + 1] else above[j + 1]
        # Only this loop depends on its own last result, so it does nothing else.
        left = here[0] = np.inf
        for j in range(columns):
            left = (left if left < here[j + 1] else here[j + 1]) + costs[j]
            here[j + 1] = left
        taken = steps[i]
        for j in range(columns):
            upper = above[j] if above[j] <= above[j + 1] else above[j + 1]
            taken[j] = SECOND if here[j] < upper else (BOTH if above[j] <= above[j + 1] else FIRST)
        above, here = here, above
    path = np.empty((rows + columns, 2), np.intp)
    i, j, at = rows - 1, columns - 1, len(path)
    while i >= 0 and j >= 0:
        at -= 1
        path[at, 0], path[at, 1] = i, j
        step = steps[i, j]
        i -= step != SECOND
        j -= step != FIRST
    return float(above[columns]), path[at:].copy()
