"""Making the noise white, from each frame's past and without looking at the words."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from coartic.features.deltas import fading_sums
from coartic.onsets.estimate.model import Model


class Whitening(NamedTuple):
    """For each frame: the channels' scales, the taps of an autoregression, and a mixing matrix.

    `floor` is the variance, before the taps, of white noise that was assumed but is not there.
    """

    scales: np.ndarray
    taps: np.ndarray
    mixing: np.ndarray
    floor: np.ndarray

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """`values` has shape (time, anything, channels)."""
        scales, taps, mixing, _ = (part[: len(values)] for part in self)
        return _predict_away(values * scales[:, None], taps) @ mixing

    def held_from(self, frame: int) -> "Whitening":
        frames = np.arange(len(self.taps)).clip(max=max(frame, self.taps.shape[1] - 1))
        return Whitening(*(part[frames] for part in self))

    def with_floor(self, values: np.ndarray, df: int, frames: np.ndarray) -> np.ndarray:
        """More columns, which give `values` the products that they would have with that noise."""
        noise = self.over_time(frames) * np.sqrt(df * self.floor[frames % len(self.floor), None])
        return np.concatenate([values, noise], axis=-1)

    def over_time(self, frames: np.ndarray) -> np.ndarray:
        """The matrix that whitens a curve, in noise SDs, on a run of `frames` (the last axis)."""
        lag = frames[..., None] - frames[..., None, :]
        is_used = (lag >= 0) & (lag < self.taps.shape[1]) & (frames[..., None] < len(self.taps))
        return is_used * self.taps[frames[..., None] % len(self.taps), lag * is_used]


def fit_whitening(
    centred: np.ndarray, df: int, step: float, model: Model, least: np.ndarray | float = 0
) -> Whitening:
    """`centred` has shape (time, tokens, channels). A difference that is only noise is among the
    things whitened, so it stays at chance however few the tokens are. `least` is a variance."""
    length, _, channels = centred.shape
    memory = model.gesture_s / 2 / step
    order = round(memory) + 1
    variance = np.einsum("tnc,tnc->tc", centred, centred) / df
    variance += least + 1e-200
    faded = _fade(variance, memory)
    scales = 1 / np.sqrt(faded * np.mean(variance / faded, axis=1, keepdims=True))
    scaled = centred * scales[:, None]

    flat, moments = scaled.reshape(length, -1), np.zeros((length + order, order + 1, order + 1))
    for lag in range(min(order + 1, length)):
        products = np.einsum("ti,ti->t", flat[lag:], flat[: length - lag]) / (df * channels)
        for back in range(order + 1 - lag):
            moments[lag + back : length + back, back, back + lag] = products
            moments[lag + back : length + back, back + lag, back] = products
    moments = _fade(moments[:length], memory) + model.noise_floor * np.eye(order + 1)
    taps = np.linalg.inv(moments)[:, 0] * (np.arange(order + 1) <= np.arange(length)[:, None])

    left = _predict_away(scaled, taps)
    floor = model.noise_floor * np.sum(taps**2, axis=1)
    covariance, size = _covariance(left, df, floor)
    # Channels are mixed to whiten slow noise, because that is what can pass for an onset.
    slow, _ = _covariance(_fade(left, memory), df, floor / (2 * memory))
    mixing = decorrelate(_fade(slow, memory), df)
    mixing /= np.sqrt(np.sum(covariance @ mixing * mixing, axis=(1, 2)) / channels)[:, None, None]
    floor = model.noise_floor * np.sum(mixing**2, axis=(1, 2)) / channels
    return Whitening(scales, taps / np.sqrt(size)[:, None], mixing, floor)


def decorrelate(covariance: np.ndarray, df: int) -> np.ndarray:
    """Inverse square roots, with the correlations shrunk by as much as tokens are too few."""
    spread = np.sqrt(np.einsum("tcc->tc", covariance))[:, :, None]
    sizes, axes = np.linalg.eigh(covariance / spread / spread.swapaxes(1, 2))
    sizes = (df * sizes + sizes.shape[1]) / (df + sizes.shape[1])
    return (axes / np.sqrt(sizes)[:, None]) @ axes.swapaxes(1, 2) / spread


def _covariance(values: np.ndarray, df: int, floor: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """At each frame: the channels' covariance over its mean variance, and that variance."""
    covariance = values.mT @ values / df + floor[:, None, None] * np.eye(values.shape[2])
    size = np.einsum("tcc->t", covariance) / values.shape[2]
    return covariance / size[:, None, None], size


def _predict_away(values: np.ndarray, taps: np.ndarray) -> np.ndarray:
    order, flat = taps.shape[1], values.reshape(len(values), -1)
    recent = sliding_window_view(np.pad(flat, [(order - 1, 0), (0, 0)]), order, 0)
    return (taps[:, None, ::-1].copy() @ recent.mT).reshape(values.shape)


def _fade(values: np.ndarray, memory: float) -> np.ndarray:
    """The mean of each frame and those before it, whose weights fall by e in `memory` frames."""
    newest = np.expm1(-1 / memory) / np.expm1(-(np.arange(len(values)) + 1) / memory)
    return (fading_sums(values, 1 / memory).T * newest).T
