"""What neighbouring frames add to a frame: its rate of change, and its past."""

import math
from itertools import pairwise

import numpy as np

# A centred delta uses this many frames on each side; a backward one, twice as many behind.
DELTA_REACH = 2


def backward_deltas(frames: np.ndarray) -> np.ndarray:
    """Slopes that use no later frame. `frames` has shape (..., time, channels).

    The first frame stands in for those before it.
    """
    index = np.arange(frames.shape[-2]) - DELTA_REACH
    lags = range(1, DELTA_REACH + 1)
    slopes = np.zeros_like(frames)
    for lag in lags:
        later, earlier = (index + lag).clip(min=0), (index - lag).clip(min=0)
        slopes += lag * (frames[..., later, :] - frames[..., earlier, :])
    return slopes / (2 * sum(lag**2 for lag in lags))


def centred_deltas(frames: np.ndarray) -> np.ndarray:
    """Slopes around each frame but the last DELTA_REACH, which lack the frames after them."""
    return backward_deltas(frames)[..., DELTA_REACH:, :]


def fading_sums(frames: np.ndarray, rate: float) -> np.ndarray:
    """Each frame plus those before it, which fade by `rate` a frame. Time is the first axis."""
    sums, keep = frames.copy(), math.exp(-rate)
    for earlier, later in pairwise(sums):
        later += keep * earlier
    return sums
