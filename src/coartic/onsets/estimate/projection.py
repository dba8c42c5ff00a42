"""Each token as one number a frame: how far it lies along the direction of the contrast."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.ndimage import gaussian_filter1d

from coartic.onsets.design import MOST_FOLDS, Design, centre_within

# The stretch that is fitted, and the part of it that sets the direction, around detection.
BEFORE_S, AFTER_S, DIRECTION_S = 0.16, 0.16, 0.04
# Speakers are moved by up to this much to line them up, so that much more is projected.
LARGEST_SHIFT_S = 0.06
# Faster signals are averaged down to about this step, which is far shorter than any rise.
STEP_S = 0.005
SMOOTHING_S = 0.0075
# Once the difference falls below this share of its peak, the rise is over.
FALL = 0.7


@dataclass(frozen=True, eq=False)
class Projection:
    """`values` has shape (tokens, time), and `anchor` is the frame of detection.

    `common` is the movement that the two words share. `moved` is how much earlier each speaker has
    been put. With `has_peaked`, the difference falls again after the last frame.
    """

    values: np.ndarray
    common: np.ndarray
    times: np.ndarray
    anchor: int
    design: Design
    moved: np.ndarray
    has_peaked: bool = False

    def until(self, end: int, *, has_peaked: bool = False) -> "Projection":
        values, common, times = self.values[:, :end], self.common[:end], self.times[:end]
        return replace(self, values=values, common=common, times=times, has_peaked=has_peaked)

    @property
    def detected(self) -> float:
        return float(self.times[self.anchor])

    @property
    def step(self) -> float:
        return float(self.times[1] - self.times[0])

    @cached_property
    def difference(self) -> np.ndarray:
        return self.design.contrast @ self.values

    @cached_property
    def residuals(self) -> np.ndarray:
        """Tokens less the mean of their word and cell, scaled up for the means that were fitted."""
        scale = np.sqrt(len(self.values) / self.design.residual_df)
        return scale * centre_within(self.values, self.design.word_cell)

    def smooth(self, curve: np.ndarray) -> np.ndarray:
        return gaussian_filter1d(curve, SMOOTHING_S / self.step, mode="nearest")


def project(frames: np.ndarray, times: np.ndarray, design: Design, anchor: int) -> Projection:
    """Project each fold on a direction found from the others, so noise cannot pose as contrast."""
    merge = max(1, round(STEP_S / (times[1] - times[0])))
    step = merge * (times[1] - times[0])
    before = min(anchor // merge, round(BEFORE_S / step))
    first = anchor - before * merge
    later = round((AFTER_S + LARGEST_SHIFT_S) / step)
    length = min(before + later + 1, (len(times) - first) // merge)
    window = slice(first, first + length * merge)
    frames = frames[:, window].reshape(len(frames), length, merge, -1).mean(axis=2, dtype=float)
    times = times[window].reshape(length, merge).mean(axis=1)
    anchor = min(before, length - 1)
    stop = anchor + max(1, round(DIRECTION_S / step))
    centred = centre_within(frames, design.cell)
    precision = _noise_precision(centred[:, max(0, 2 * anchor - stop) : stop], design)
    after = centred[:, anchor:stop].mean(axis=1)
    fold = design.block % MOST_FOLDS
    values, raw = np.empty(frames.shape[:2]), np.empty(frames.shape[:2])
    for held in (fold == number for number in np.unique(fold)):
        gap = design.contrast[~held] @ after[~held]
        direction = precision @ gap
        direction /= np.sqrt(gap @ direction) or 1
        values[held], raw[held] = centred[held] @ direction, frames[held] @ direction
    return Projection(
        values, design.weights @ raw, times, anchor, design, np.zeros(design.speakers)
    )


def rising_part(whole: Projection) -> Projection:
    """The stretch to fit: it ends at the peak if the difference falls again."""
    part = whole.until(whole.anchor + round(AFTER_S / whole.step) + 1)
    end = _end_of_rise(part)
    return part if end is None else part.until(end, has_peaked=True)


def _noise_precision(centred: np.ndarray, design: Design) -> np.ndarray:
    """The inverse covariance of the channels, shrunk to its diagonal when tokens are few."""
    channels = centred.shape[2]
    noise = centre_within(centred, design.word_cell).reshape(-1, channels)
    covariance = noise.T @ noise / len(noise)
    whole = np.mean(centred**2, axis=(0, 1))
    shrinkage = 0.02 + channels / design.residual_df / 4
    floor = np.where(whole > 0, 1e-6 * whole, 1.0)
    return np.linalg.inv(covariance + np.diag(shrinkage * np.diag(covariance) + floor))


def _end_of_rise(projection: Projection) -> int | None:
    smooth = projection.smooth(projection.difference)
    first = min(projection.anchor + round(0.02 / projection.step), len(smooth) - 1)
    later = smooth[first:]
    fallen = np.flatnonzero(later < FALL * np.maximum.accumulate(later))
    return first + int(later[: max(1, fallen[0])].argmax()) + 2 if len(fallen) else None
