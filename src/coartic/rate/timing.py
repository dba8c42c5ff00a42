"""Maps from one timing to another.

A map holds the new time of each edge between the old frames, so it is one longer than they are. It
starts at 0 and ends at the new number of frames.
"""

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d

from coartic.rate.dtw import dtw

SMOOTHING_FRAMES = 2.0


def sample(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """`values` at fractional frame numbers, holding the ends."""
    places = places.clip(0, len(values) - 1)
    before = places.astype(np.intp)
    share = (places - before)[:, None].astype(values.dtype)
    return values[before] * (1 - share) + values[np.minimum(before + 1, len(values) - 1)] * share


def map_from_stretches(stretches: np.ndarray) -> np.ndarray:
    """From how long each old frame lasts, rounded to a whole number of new frames in all."""
    edges = np.concatenate([[0], np.cumsum(stretches, dtype=float)])
    return edges * (max(2, round(edges[-1])) / edges[-1])


def retime(values: np.ndarray, edges: np.ndarray, *, is_smooth: bool = False) -> np.ndarray:
    """Straight lines between frames add jerk at each corner. If `is_smooth`, a spline is used."""
    places = np.interp(np.arange(round(edges[-1])) + 0.5, edges, np.arange(len(edges))) - 0.5
    if is_smooth:
        return CubicSpline(np.arange(len(values)), values, bc_type="natural")(places)
    return sample(values, places)


def map_by_dtw(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Smoothed, because a raw path jumps and stalls by chance."""
    # At equal lengths, DTW's liking for the diagonal is a liking for a uniform stretch.
    even = np.linspace(0, len(target), len(source) + 1)
    path = dtw(retime(source, even), target)[1]
    middles = np.bincount(path[:, 0], path[:, 1]) / np.bincount(path[:, 0]) + 0.5
    edges = np.interp(
        even, np.r_[0, np.arange(len(target)) + 0.5, len(target)], np.r_[0, middles, len(target)]
    )
    return map_from_stretches(gaussian_filter1d(np.diff(edges), SMOOTHING_FRAMES) + 1e-6)
