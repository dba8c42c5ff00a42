"""The likelihood of a main rise, with or without a weak stage before it."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.special import softmax

from coartic.onsets.estimate.contrast import (
    WEAK_GAP_S,
    Contrast,
    Part,
    inverse_root,
    narrowed,
    split,
    support_of,
    turning,
    weak_stage,
)
from coartic.onsets.estimate.noise import Whitening
from coartic.onsets.estimate.rises import GRAIN_S, SHAPES, TIE_S, Rises

# How finely and how far the sums over rises are taken. None of these is part of the model.
ROUGH_GAP_S, ANCHORS, RESAMPLED, HOPELESS, REACH_S = 0.005, 20, 512, 8.0, 0.5


class Window(NamedTuple):
    """The `frames` that are fitted, and the noise as it was before the words began to differ.
    Evidence `begins` and is `sure` at these times, and the difference sets off in `direction`."""

    contrast: Contrast
    whitening: Whitening
    frames: np.ndarray
    begins: float
    sure: float
    direction: np.ndarray

    @classmethod
    def of(cls, contrast: Contrast) -> "Window":
        model, times = contrast.model, contrast.times
        gesture, reach = round(model.gesture_s / contrast.step), round(REACH_S / contrast.step)
        begins, sure, most = contrast.find_evidence(contrast.whitening(contrast.differences))
        whitening = contrast.whitening.held_from(begins - gesture // 2)
        is_sure = most >= model.sure_evidence
        later = slice(begins, min(begins + reach, sure + (2 * gesture if is_sure else reach)) + 1)
        shared = np.sqrt(contrast.design.cell_precision) @ contrast.differences * whitening.scales
        shared = np.einsum("tc,tcd->td", shared[later], whitening.mixing[later]) + 1e-30
        direction = shared[: sure - begins + gesture // 2 + 1].sum(axis=0)
        direction /= np.linalg.norm(direction)
        peak = max(gesture, begins + int(np.argmax(shared @ direction)), 2)
        frames = np.arange(len(times))[max(0, begins - reach) : peak + 1]
        sure_s = times[sure] if is_sure else np.inf
        return cls(contrast, whitening, frames, times[begins], sure_s, direction)

    def whiten(self, values: np.ndarray) -> np.ndarray:
        return self.whitening(values[: self.frames[-1] + 1])[self.frames]


class Candidates(NamedTuple):
    """Rises, as the columns of `curves`. Each stands for the onsets within `gap` of its own."""

    curves: np.ndarray
    onsets: np.ndarray
    shape: np.ndarray
    log_prior: np.ndarray
    gap: float


class Stages:
    """The fit to some of the `cells`. With `has_offset`, any constant is allowed for."""

    def __init__(self, window: Window, has_offset: bool, cells: np.ndarray | slice) -> None:
        contrast, whitening, frames, _, sure, direction = self.window = window
        self.model, self.times = model, times = contrast.model, contrast.times[frames]
        self.whiten = whiten = whitening.over_time(frames)
        white = window.whiten(contrast.differences[:, cells])
        shared, *by_cell = split(white, contrast.design.cell_precision[cells])
        along = Part(shared.values @ direction[:, None], 1, shared.weak_variance)
        across = shared._replace(values=shared.values - along.values * direction, df=shared.df - 1)
        colour, level = np.linalg.inv(whiten), whitening.taps[frames].sum(axis=1)
        self.parts, self.allowances = [], []
        for part in (along, across, *by_cell):
            excess = np.sum((colour @ part.values) ** 2, 1) / max(1, part.df) - np.sum(colour**2, 1)
            # No curve is exactly right, and once a difference is sure it may spread in any way.
            share = model.misfit if part is along else times + TIE_S > sure - model.gesture_s / 2
            size = np.sqrt(np.maximum.accumulate(share**2 * excess.clip(min=0)))
            turns = turning(times, model.gesture_s / (1 if part is along else 3))
            offset = 100 * has_offset * np.outer(level, level)
            self.allowances.append(whiten @ (np.outer(size, size) * turns) @ whiten.T + offset)
            values = narrowed(whitening.with_floor(part.values, part.df, frames))
            self.parts.append(part._replace(values=values))
        gap = max(WEAK_GAP_S, contrast.step)
        self.starts = np.arange(times[0] - contrast.step / 2, times[-1] - TIE_S, gap)
        # The first is no weak stage at all. Each comes at its full size, and at half of that.
        weak = whiten @ weak_stage(times, np.append(np.inf, self.starts), model) @ whiten.T
        self.weak = np.multiply.outer([0.25, 1], weak)

    def support(self, curves: np.ndarray, weak: slice) -> np.ndarray:
        """Shape (weak stages, curves): the log likelihood, with each curve at its best size."""
        # Whitening uses only the past, so frames before every curve begins add nothing to a match.
        total, on = np.zeros(()), slice(int(np.argmax(curves.any(axis=1))), None)
        # Each stage has one size in the two shared parts, and another in the cells' own.
        for group in (slice(2), slice(2, 3))[: len(self.parts) - 1]:
            noise, energy = np.zeros(()), np.zeros((), np.float32)
            for part, allowance in zip(self.parts[group], self.allowances[group], strict=True):
                root = inverse_root(allowance + part.weak_variance * self.weak[:, weak])
                values = root @ part.values
                white = (root[..., on, on] @ self.whiten[on, on]).astype(np.float32) @ curves[on]
                match = (values[..., on, :] @ values[..., on, :].mT).astype(np.float32) @ white
                matched, norms = (np.einsum("vwtc,vwtc->vwc", x, white) for x in (match, white))
                energy = energy + matched / (norms + 1e-9)
                determinant = part.df * np.log(np.einsum("vwtt->vwt", root))
                noise = noise + np.sum(determinant - np.sum(values**2, 3) / 2, 2, keepdims=True)
            df = sum(part.df for part in self.parts[group])
            total = total + np.logaddexp(*(noise + support_of(energy, df)))
        return total

    def rough_rise(self, rises: Rises) -> tuple[np.ndarray, np.ndarray]:
        """The mean curve of a part of the family, and the anchors that deserve a closer look."""
        first = max(self.times[0], self.window.begins - self.model.gesture_s)
        anchors = np.arange(first, self.times[-1] + 2 * ROUGH_GAP_S - TIE_S, ROUGH_GAP_S)
        rows = np.flatnonzero(rises.jitter == 0)[::5]
        curves = rises.sample(rows, anchors, self.times)
        support = self.support(curves, slice(2)) + np.tile(rises.log_prior[rows], len(anchors))
        best = support.reshape(2, len(anchors), -1).max(axis=2)
        hopeful = anchors[np.any(best > best.max(axis=1, keepdims=True) - HOPELESS, axis=0)]
        closer = np.linspace(hopeful[0] - ROUGH_GAP_S, hopeful[-1] + ROUGH_GAP_S, ANCHORS)
        return curves / (np.abs(curves[-1]) + 0.05) @ softmax(support[0]), closer

    def draw(self, rises: Rises, anchors: np.ndarray, jitters: np.ndarray) -> Candidates:
        """A sample of the rises that fit with no weak stage or with the longest, weighted to stand
        for them all. `jitters` is the log likelihood of each jitter."""
        rows = np.flatnonzero(jitters[rises.jitter] > jitters.max() - HOPELESS / 2)
        curves = rises.sample(rows, anchors, self.times)
        prior = np.tile(rises.log_prior[rows] + jitters[rises.jitter[rows]], len(anchors))
        chances = softmax(self.support(curves, slice(2)) + prior, axis=1).mean(axis=0)
        drawn = np.searchsorted(np.cumsum(chances), (np.arange(RESAMPLED) + 0.5) / RESAMPLED)
        drawn, counts = np.unique(drawn, return_counts=True)
        anchor, row = anchors[drawn // len(rows)], rows[drawn % len(rows)]
        weight, gap = prior[drawn] - np.log(chances[drawn] / counts), anchors[1] - anchors[0]
        return Candidates(curves[:, drawn], anchor - rises.lead[row], rises.shape[row], weight, gap)

    def posterior(self, rises: Candidates) -> tuple[np.ndarray, np.ndarray]:
        """Times, and the chance of each shape (rows) with an onset at each."""
        model, gap = self.model, self.starts[1] - self.starts[0]
        # A weak stage leads by a gamma-distributed time, of shape four.
        lead = 4 * (rises.onsets - self.starts[:, None]).clip(min=0) / model.weak_lead_s
        staged = model.weak_chance * lead**3 * np.exp(-lead) / 6 * 4 * gap / model.weak_lead_s
        prior = np.vstack([np.full(len(rises.onsets), 1 - model.weak_chance), staged])
        # A weak stage has begun by the time that the evidence is sure.
        prior[1:][self.starts > self.window.sure + TIE_S] = 0
        with np.errstate(divide="ignore"):
            log_prior = rises.log_prior + np.log(prior)
        weights = softmax(self.support(rises.curves, slice(None)) + log_prior)
        times = np.arange(self.starts[0], self.times[-1] + model.gesture_s, GRAIN_S)
        chances = np.zeros((len(SHAPES) + 1, len(times)))
        main, weak = (rises.onsets, weights[0], rises.gap), (self.starts[:, None], weights[1:], gap)
        for onsets, mass, width in (main, weak):
            place = np.rint((onsets - times[0] + TIE_S) / GRAIN_S).astype(np.intp)
            tally = np.zeros_like(chances)
            np.add.at(tally, (rises.shape, place.clip(0, len(times) - 1)), mass)
            chances += uniform_filter1d(tally, max(3, round(width / GRAIN_S) | 1)).clip(min=0)
        return times, chances / chances.sum()
