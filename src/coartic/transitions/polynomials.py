"""Least-squares polynomials of every order at once, and where two of them cross."""

import numpy as np

from coartic.compiling import kernel

TERMS = 5
# Crossings closer together than this share of a frame are a touch, and may be missed.
SCAN = 0.05
# The most steps of that scan that are taken at once, and the halvings of the last one.
LEAP, HALVINGS = 20, 7
Quartic = tuple[float, float, float, float, float]


@kernel(nogil=True, error_model="numpy")
def fit_polynomials(
    x: np.ndarray, series: np.ndarray, fits: np.ndarray, errors: np.ndarray
) -> None:
    """Fit each row of `series` at orders 0 to 4, through polynomials orthogonal over `x`.

    Fills `fits` (rows, orders, TERMS), lowest power first, and the mean squared `errors` (rows,
    orders). An order with more coefficients than points gets NaN.
    """
    fits[:] = np.nan
    errors[:] = np.nan
    points, rows = len(x), len(series)
    basis, powers = np.zeros((TERMS, points)), np.zeros((TERMS, TERMS))
    basis[0], powers[0, 0] = 1.0, 1.0
    left = series.copy()
    for order in range(min(TERMS, points)):
        if order:
            for i in range(points):
                basis[order, i] = basis[order - 1, i] * x[i]
            for k in range(order):
                powers[order, k + 1] = powers[order - 1, k]
        for lower in range(order):
            share = _dot(basis, order, basis, lower)
            for i in range(points):
                basis[order, i] -= share * basis[lower, i]
            for k in range(order):
                powers[order, k] -= share * powers[lower, k]
        scale = 1 / np.sqrt(_dot(basis, order, basis, order))
        for i in range(points):
            basis[order, i] *= scale
        for k in range(TERMS):
            powers[order, k] *= scale
        for row in range(rows):
            weight = _dot(left, row, basis, order)
            for i in range(points):
                left[row, i] -= weight * basis[order, i]
            for k in range(TERMS):
                fits[row, order, k] = weight * powers[order, k]
                if order:
                    fits[row, order, k] += fits[row, order - 1, k]
            errors[row, order] = _dot(left, row, left, row) / points


@kernel(nogil=True)
def nearest_crossing(first: np.ndarray, second: np.ndarray, low: float, high: float) -> float:
    """Where two polynomials cross nearest to zero, between `low` and `high`; NaN if nowhere."""
    gap = (
        first[0] - second[0], first[1] - second[1], first[2] - second[2],
        first[3] - second[3], first[4] - second[4],
    )  # fmt: skip
    if np.isnan(gap[0]):
        return np.nan
    step = SCAN * max(1.0, (high - low) / 20)
    steepest = (abs(gap[1]), 2 * abs(gap[2]), 3 * abs(gap[3]), 4 * abs(gap[4]), 0.0)
    inner, left, right = 0.0, gap[0], gap[0]
    while inner < max(high, -low):
        # Nothing can cross sooner than it would at the steepest slope within the next leap.
        clear = min(abs(left), abs(right)) / (_value(steepest, inner + LEAP * step) + 1e-300)
        outer = inner + min(max(clear, step), LEAP * step)
        start, end = max(-outer, low), min(outer, high)
        left, right, best = _value(gap, start), _value(gap, end), np.nan
        if end > inner and (right > 0) != (gap[0] > 0):
            best = _root(gap, inner, end)
        if start < -inner and (left > 0) != (gap[0] > 0):
            root = _root(gap, -inner, start)
            best = best if abs(best) < abs(root) else root
        if not np.isnan(best):
            return best
        inner = outer
    return np.nan


@kernel(nogil=True)
def _root(gap: Quartic, inner: float, outer: float) -> float:
    """The sign changes between the two. Halving leaves a stretch that is as good as straight."""
    is_above = _value(gap, inner) > 0
    for _ in range(HALVINGS):
        middle = (inner + outer) / 2
        is_same = (_value(gap, middle) > 0) == is_above
        inner, outer = (middle if is_same else inner), (outer if is_same else middle)
    near, far = _value(gap, inner), _value(gap, outer)
    return inner + (outer - inner) * near / (near - far) if near != far else inner


@kernel(nogil=True)
def _dot(first: np.ndarray, row: int, second: np.ndarray, other: int) -> float:
    total = 0.0
    for i in range(first.shape[1]):
        total += first[row, i] * second[other, i]
    return total


@kernel(nogil=True)
def _value(c: Quartic, x: float) -> float:
    return (((c[4] * x + c[3]) * x + c[2]) * x + c[1]) * x + c[0]
