"""Everything that is measured on each transition of an utterance."""

from typing import NamedTuple

import numpy as np

from coartic.compiling import kernel
from coartic.transitions.polynomials import TERMS, fit_polynomials, nearest_crossing
from coartic.transitions.references import References

EUCLIDEAN, CORRELATION, DOT, GAUSSIAN = range(4)
# Mean trajectories reach this many 10 ms steps to either side of the boundary.
REACH = 5
SPECTRAL, LENGTH, REFERENCE_GAP, MISPLACEMENT, BETTER_BOUNDARY, POINTS = range(6)


class Scores(NamedTuple):
    """A row for each transition; NaN where there is no value. Places are in the track's frames."""

    separable: np.ndarray  # (all or centre, measure): 1 or 0
    crossing: np.ndarray  # (measure, order)
    error: np.ndarray  # (measure, order)
    fit: np.ndarray  # (reference, TERMS), for the chosen measure and order
    trajectory: np.ndarray  # (reference, step), for the chosen measure
    extras: np.ndarray  # indexed by SPECTRAL and the names beside it

    def rows(self, first: int, stop: int) -> "Scores":
        return Scores(*(part[first:stop] for part in self))


def empty_scores(count: int) -> Scores:
    shapes = [(2, 4), (4, 4), (4, 4), (2, TERMS), (2, 2 * REACH + 1), (POINTS + 1,)]
    return Scores(*(np.full((count, *shape), np.nan, np.float32) for shape in shapes))


@kernel(nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def distances(
    values: np.ndarray, references: References, kind: int, phone: int, out: np.ndarray
) -> None:
    """Fill `out` (measures, frames) with each measure from the frames to one phone's reference."""
    mean, whitener = references.means[kind, phone], references.whiteners[kind, phone]
    width = len(mean)
    gap, mean_sum, mean_square = np.empty(width), 0.0, 0.0
    for value in mean:
        mean_sum += value
        mean_square += value * value
    for frame in range(len(values)):
        total = square = product = euclidean = whitened = 0.0
        for i in range(width):
            value = np.float64(values[frame, i])
            gap[i] = value - mean[i]
            total += value
            square += value * value
            product += value * mean[i]
            euclidean += gap[i] * gap[i]
        for i in range(width):
            row = 0.0
            for j in range(i + 1):
                row += whitener[i, j] * gap[j]
            whitened += row * row
        spreads = (square - total**2 / width) * (mean_square - mean_sum**2 / width)
        out[EUCLIDEAN, frame] = np.sqrt(euclidean)
        out[CORRELATION, frame] = (product - total * mean_sum / width) / np.sqrt(spreads)
        out[DOT, frame] = product
        out[GAUSSIAN, frame] = np.sqrt(whitened + references.volumes[kind, phone])


@kernel(nogil=True, error_model="numpy")
def score_transitions(
    values: np.ndarray,
    ranges: np.ndarray,
    ids: np.ndarray,
    firsts: np.ndarray,
    boundaries: np.ndarray,
    references: References,
    choice: tuple[int, int, int],
    frames_a_step: float,
    scores: Scores,
) -> None:
    """`choice` is the frame set of the fitted references, then the measure and order to keep."""
    chosen_kind, measure, order = choice
    fits, errors = np.empty((8, TERMS, TERMS)), np.empty((8, TERMS))
    for row, left in enumerate(firsts):
        first, middle = ranges[0, left, 0], ranges[0, left + 1, 0]
        stop, pair = ranges[0, left + 1, 1], (ids[left], ids[left + 1])
        if not first < middle < stop:
            continue
        span, split = values[first:stop], middle - first
        scores.extras[row, SPECTRAL] = _spectral_distance(span, split)
        if pair[0] == pair[1]:
            continue
        series = np.empty((2, 4, len(span)))
        # The chosen references come last, so that their distances are left for the fits.
        for kind in (1 - chosen_kind, chosen_kind):
            for side in range(2):
                distances(span, references, kind, pair[side], series[side])
            _separate(series, ranges[kind, left : left + 2], first, scores.separable[row, kind])
        if np.isnan(series[0, EUCLIDEAN, 0] + series[1, EUCLIDEAN, 0]):
            continue
        gap = references.means[chosen_kind, pair[0]] - references.means[chosen_kind, pair[1]]
        boundary = boundaries[row] - first
        low, high = split // 2, split + (len(span) - split + 1) // 2
        x = np.arange(low, high) - boundary
        fit_polynomials(x, series.reshape(8, -1)[:, low:high], fits, errors)
        for m in range(4):
            for k in range(1, TERMS):
                scores.error[row, m, k - 1] = (errors[m, k] + errors[4 + m, k]) / 2
                scores.crossing[row, m, k - 1] = nearest_crossing(
                    fits[m, k], fits[4 + m, k], x[0] - 0.5, x[-1] + 0.5
                )
        for side in range(2):
            for k in range(TERMS):
                scores.fit[row, side, k] = fits[4 * side + measure, order, k]
            for step in range(2 * REACH + 1):
                place = boundary + (step - REACH) * frames_a_step
                at = int(np.floor(place))
                if 0 <= at < len(span) - 1:
                    before, after = series[side, measure, at], series[side, measure, at + 1]
                    scores.trajectory[row, side, step] = before + (place - at) * (after - before)
        scores.extras[row, REFERENCE_GAP] = np.sqrt(np.sum(gap * gap))
        scores.extras[row, POINTS] = high - low
        _misplacement(series, split, boundary, scores.extras[row])


@kernel(nogil=True)
def _separate(series: np.ndarray, ranges: np.ndarray, first: int, out: np.ndarray) -> None:
    """Separable: on each side, the frames are on average nearer that side's own reference."""
    for measure in range(4):
        sign = -1.0 if measure in (CORRELATION, DOT) else 1.0
        out[measure] = 1
        for side in range(2):
            margin = 0.0
            for frame in range(ranges[side, 0] - first, ranges[side, 1] - first):
                if 0 <= frame < series.shape[2]:
                    margin += series[1 - side, measure, frame] - series[side, measure, frame]
            out[measure] *= np.nan if np.isnan(margin) else sign * margin > 0


@kernel(nogil=True)
def _spectral_distance(span: np.ndarray, split: int) -> float:
    """Between the two tokens' own means, so it needs no reference."""
    total, before, after = 0.0, 1 / split, 1 / (len(span) - split)
    for i in range(span.shape[1]):
        gap = 0.0
        for frame in range(len(span)):
            gap += span[frame, i] * (after if frame >= split else -before)
        total += gap * gap
    return np.sqrt(total)


@kernel(nogil=True)
def _misplacement(series: np.ndarray, split: int, boundary: float, extras: np.ndarray) -> None:
    """How much likelier the frames are with the boundary in its best place, as a log ratio."""
    cost = np.cumsum(series[0, GAUSSIAN] ** 2 - series[1, GAUSSIAN] ** 2)[:-1] / 2
    best = np.argmin(cost)
    extras[MISPLACEMENT] = cost[split - 1] - cost[best]
    extras[BETTER_BOUNDARY] = 0.0 if best == split - 1 else best + 0.5 - boundary
