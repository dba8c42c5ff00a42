"""The curves that a main rise can follow, as the recording would show them."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import fft
from scipy.special import betainc, betaincinv, log_softmax

from coartic.onsets.estimate.model import Model
from coartic.onsets.estimate.smoothing import Smoothing

# Beta distribution functions. The first exponent is the movement's order. With an equal second
# one it is symmetric, as minimum jerk (3, 3) is; with a far larger one it is a damped system.
# The last shape, which is not listed, is a step.
SHAPES = ((1, 1), (2, 2), (3, 3), (5, 5), (1, 30), (2, 60), (3, 90), (5, 150), (8, 240))
HALF_TIMES_S = np.geomspace(0.012, 0.18, 14)
JITTERS_S = np.array([0, 0.005, 0.009, 0.013, 0.018, 0.025, 0.035])
GRAIN_S, BEFORE, LENGTH = 0.001, 400, 1024
# Times often fall exactly on a limit, and rounding error must not decide the side.
TIE_S = 1e-6


class Rises(NamedTuple):
    """A column of `curves` for each rise. It is a fifth complete at its anchor, row BEFORE, which
    is `lead` after its onset. `shape` and `jitter` are indices."""

    curves: np.ndarray
    lead: np.ndarray
    log_prior: np.ndarray
    shape: np.ndarray
    jitter: np.ndarray

    def sample(self, rows: np.ndarray, anchors: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Shape (time, anchors x rows)."""
        index = np.rint((times[:, None] - anchors + TIE_S) / GRAIN_S).astype(np.intp) + BEFORE
        return self.curves.take(rows, 1).take(index, axis=0, mode="clip").reshape(len(times), -1)


@lru_cache(maxsize=8)
def tabulate(smoothing: Smoothing, merged: int, frame_step: float, model: Model) -> Rises:
    elapsed, hertz = GRAIN_S * (np.arange(LENGTH) - BEFORE), fft.rfftfreq(LENGTH, GRAIN_S)
    halves = elapsed.clip(min=0) / HALF_TIMES_S[:, None]
    sharp = [betainc(*pair, (betaincinv(*pair, 0.5) * halves).clip(max=1)) for pair in SHAPES]
    speeds = log_softmax(-0.5 * (np.log(HALF_TIMES_S / model.gesture_s) / model.speed_spread) ** 2)
    sharp.append(np.tile(np.heaviside(elapsed, 0.5), (len(speeds), 1)))

    offsets = (np.arange(merged) - (merged - 1) / 2) * frame_step
    filters = smoothing.responses(hertz) * np.cos(2 * np.pi * np.outer(hertz, offsets)).mean(axis=1)
    jitters = np.exp(-2 * (np.pi * np.outer(np.hypot(JITTERS_S, GRAIN_S / 2), hertz)) ** 2)
    blurs = (filters[:, None] * jitters).astype(np.complex64)
    velocities = fft.rfft(np.diff(sharp, prepend=0).astype(np.float32))[:, :, None, None] * blurs
    curves = np.cumsum(fft.irfft(velocities), axis=-1).reshape(-1, LENGTH)
    shape, speed, _, jitter = np.indices(velocities.shape[:-1]).reshape(4, -1)
    anchor = np.argmax(curves > 0.2, axis=1)
    moved = (np.arange(LENGTH)[:, None] + anchor - BEFORE).clip(0, LENGTH - 1)
    # Rounding removes denormal numbers, which slow some processors a hundredfold.
    curves = curves[np.arange(len(curves)), moved].round(5)
    # A new sound shows as soon as it enters a window.
    return Rises(curves, elapsed[anchor] - smoothing.window_s / 3, speeds[speed], shape, jitter)
