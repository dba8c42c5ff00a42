"""Straight lines that a formant tracker's errors do not tilt."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

# Each token is compared with this many of its speaker's others, so work grows only with tokens.
PARTNERS = 12
# Tukey's bisquare ignores a residual beyond this many times the median one.
CUTOFF, ROUNDS = 3.0, 10
FEWEST_GROUPS, MOST_GROUPS = 3, 20


def robust_slope(x: np.ndarray, y: np.ndarray, speakers: np.ndarray) -> float:
    """Of y on x within speakers: least median of squares, refined by Tukey's bisquare.

    Unequal vocal tracts would steepen a slope across speakers. NaN if no speaker has two tokens.
    """
    return _slope(*_differences(x, y, speakers)[:2])


def slope_interval(
    x: np.ndarray, y: np.ndarray, speakers: np.ndarray, units: np.ndarray
) -> tuple[float, float]:
    """The 95% interval of `robust_slope`, by leaving out each of `units` in turn.

    Many units are left out a group at a time.
    """
    dx, dy, pairs = _differences(x, y, speakers)
    codes, names = pd.factorize(units[pairs].ravel(), sort=True)
    groups, count = codes.reshape(pairs.shape) % MOST_GROUPS, min(len(names), MOST_GROUPS)
    if count < FEWEST_GROUPS:
        return np.nan, np.nan
    kept = ((groups != group).all(axis=0) for group in range(count))
    slopes = [_slope(dx[keep], dy[keep]) for keep in kept]
    slope, reach = _slope(dx, dy), stdtrit(count - 1, 0.975) * np.sqrt((count - 1) * np.var(slopes))
    return slope - reach, slope + reach


def robust_r_squared(x: np.ndarray, y: np.ndarray, speakers: np.ndarray, slope: float) -> float:
    """Within speakers, with median squares in place of mean ones."""
    dx, dy, _ = _differences(x, y, speakers)
    spread = np.median(dy**2)
    return max(0.0, 1 - np.median((dy - slope * dx) ** 2) / spread) if spread else np.nan


def _differences(
    x: np.ndarray, y: np.ndarray, speakers: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """In x and y, between pairs of one speaker's tokens, and those pairs: shape (2, pairs)."""
    codes = pd.factorize(speakers)[0]
    order = np.lexsort((y, x, codes))
    first, size = np.searchsorted(codes[order], codes[order]), np.bincount(codes)[codes[order]]
    steps = 1 + np.arange(PARTNERS)[:, None] * (size - 1) // PARTNERS
    partners = order[first + (np.arange(len(x)) - first + steps) % size]
    pairs = np.array([np.tile(order, PARTNERS), partners.ravel()])
    pairs = pairs[:, x[pairs[0]] != x[pairs[1]]]
    return x[pairs[1]] - x[pairs[0]], y[pairs[1]] - y[pairs[0]], pairs


def _slope(dx: np.ndarray, dy: np.ndarray) -> float:
    if not len(dx):
        return np.nan
    middle = len(dx) // 2
    tried = np.sort(dy / dx)[np.arange(1, 20) * len(dx) // 20]
    slope = tried[np.partition(np.abs(dy - np.outer(tried, dx)), middle)[:, middle].argmin()]
    for _ in range(ROUNDS):
        misses = (dy - slope * dx) ** 2
        if not (typical := np.partition(misses, middle)[middle]):
            break
        weighted = dx * np.maximum(1 - misses / (CUTOFF**2 * typical), 0) ** 2
        slope = weighted @ dy / (weighted @ dx)
    return float(slope)
