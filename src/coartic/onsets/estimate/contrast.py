"""The words' difference in each cell, and the evidence that it is more than noise."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dtrtri

from coartic.onsets.estimate.model import MODEL, Model
from coartic.onsets.estimate.noise import Whitening, fit_whitening
from coartic.onsets.prepare.design import Design

# Faster signals are averaged down to about this step, which is far shorter than any gesture.
STEP_S = 0.01
# Weak stages are tried this far apart, and followed for this long when looking for evidence.
WEAK_GAP_S, SCAN_S = 0.02, 0.3


class Part(NamedTuple):
    """Part of the whitened difference. `values` has shape (time, columns), of which `df` are
    independent, and a weak stage of one noise SD adds `weak_variance` to each of those."""

    values: np.ndarray
    df: int
    weak_variance: float


@dataclass(frozen=True, eq=False)
class Contrast:
    """`frames` has shape (tokens, time, channels), with the frames' centres in `frame_times`."""

    frames: np.ndarray
    frame_times: np.ndarray
    design: Design
    model: Model = MODEL

    def __getstate__(self) -> dict[str, object]:
        """A worker sends it back without what is cached, which is twice its size."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def frame_step(self) -> float:
        return round(float(self.frame_times[1] - self.frame_times[0]), 7)

    @property
    def merged(self) -> int:
        return max(1, min(round(STEP_S / self.frame_step), len(self.frame_times) // 4))

    @property
    def step(self) -> float:
        return self.merged * self.frame_step

    @cached_property
    def times(self) -> np.ndarray:
        return self._merge(self.frame_times)

    @cached_property
    def tokens(self) -> np.ndarray:
        """Shape (time, tokens, channels), without the channels that tell nothing apart."""
        values = self._merge(self.frames.swapaxes(0, 1))
        varies = np.any(values != values.take(self.design.first_of_cell, axis=1), axis=(0, 1))
        return values.compress(varies | ~varies.any(), axis=2)

    @cached_property
    def carrier(self) -> np.ndarray:
        """Shape (time, cells, channels): what the two words have in common."""
        return self.design.cell_means @ self.tokens

    @cached_property
    def centred(self) -> np.ndarray:
        return self.tokens - self.carrier.take(self.design.cell, axis=1)

    @cached_property
    def whitening(self) -> Whitening:
        """Fitted without the part of the words' difference that is plainly not noise."""
        design, df = self.design, self.design.df
        difference, sides = design.contrast @ self.centred, design.is_b - design.share_b
        explained = difference**2 * (sides @ sides)
        noise = (np.einsum("tnc,tnc->tc", self.centred, self.centred) - explained) / (df - 1)
        plain = (1 - 2 * self.model.some_evidence * noise / (explained + 1e-200)).clip(0, 1)
        rest = self.centred - sides[:, None] * (plain * difference)[:, None]
        # Tracks without noise would outrun single precision.
        return fit_whitening(rest, df, self.step, self.model, explained.max(axis=0) / df / 1000)

    @cached_property
    def differences(self) -> np.ndarray:
        """Shape (time, cells, channels), scaled to have the noise of one token."""
        return self.design.cell_contrasts @ self.centred

    def find_evidence(self, white: np.ndarray) -> tuple[int, int, float]:
        """The frames at which evidence begins and is sure, and its highest log Bayes factor.

        The evidence at a frame is that of the best weak stage, given the frames up to there.
        """
        model, length, step = self.model, len(white), self.step
        starts = np.arange(0, length, max(1, round(WEAK_GAP_S / step)))
        runs = starts[:, None] + np.arange(min(length, round(SCAN_S / step) + 1))
        whiten, support = self.whitening.over_time(runs), np.zeros(runs.shape)
        weak = whiten @ weak_stage((runs[0] + 0.5) * step, np.zeros(1), model) @ whiten.mT
        for part in split(white, self.design.cell_precision):
            values = self.whitening.with_floor(part.values[runs % length], part.df, runs)
            root = inverse_root(part.weak_variance * weak)
            gained = np.sum(values**2 - (root @ values) ** 2, axis=2) / 2
            support += np.cumsum(gained + part.df * np.log(np.einsum("rtt->rt", root)), axis=1)
        evidence = np.full(length, -np.inf)
        np.maximum.at(evidence, runs[runs < length], support[runs < length])
        most = float(evidence.max())
        sure = int(np.argmax(evidence >= min(model.sure_evidence, most)))
        slight = np.flatnonzero(evidence[:sure] < model.some_evidence)
        return int(slight.max(initial=-1)) + 1, sure, most

    def _merge(self, values: np.ndarray) -> np.ndarray:
        whole = np.ascontiguousarray(values[: len(values) - len(values) % self.merged], float)
        return whole.reshape(-1, self.merged, *values.shape[1:]).mean(axis=1)


def split(white: np.ndarray, precision: np.ndarray) -> list[Part]:
    """The cells' whitened differences, as a shared part and, if there are several, their own."""
    length, cells, channels = white.shape
    shares = np.sqrt(precision / precision.sum())
    shared = shares @ white
    parts = [Part(shared, channels, precision.sum() / channels)]
    if cells > 1:
        departures = (white - shares[:, None] * shared[:, None]).reshape(length, -1)
        # Cells depart from a weak stage by half its size.
        parts.append(
            Part(narrowed(departures), (cells - 1) * channels, precision.mean() / channels / 4)
        )
    return parts


def narrowed(values: np.ndarray) -> np.ndarray:
    """No more columns than rows, with the same products of rows, which are all that matters."""
    return np.asarray(np.linalg.qr(values.T, mode="r")).T


def turning(times: np.ndarray, length: float) -> np.ndarray:
    """The correlation over time of a smooth random curve (Matérn, 3/2)."""
    distance = np.sqrt(3) * np.abs(times[:, None] - times) / length
    return (1 + distance) * np.exp(-distance)


def weak_stage(times: np.ndarray, onsets: np.ndarray, model: Model) -> np.ndarray:
    """Shape (onsets, time, time): the covariance of a difference that begins and then wanders."""
    size = -model.weak_size * np.expm1(-3 * (times - onsets[:, None]).clip(min=0) / model.gesture_s)
    return size[:, :, None] * size[:, None] * turning(times, model.gesture_s)


def inverse_root(signal: np.ndarray) -> np.ndarray:
    """Whitens white noise plus `signal`. Each row uses only the frames up to its own."""
    roots = np.linalg.cholesky(signal + np.eye(signal.shape[-1]))
    each = [dtrtri(root.T)[0].T for root in roots.reshape(-1, *roots.shape[-2:])]
    return np.reshape(each, roots.shape)


def support_of(energy: np.ndarray | float, df: int) -> np.ndarray:
    """The log likelihood ratio for `df` normal deviates having more than unit variance."""
    ratio = np.maximum(energy / df, 1.0)
    return df / 2 * (ratio - 1 - np.log(ratio))
