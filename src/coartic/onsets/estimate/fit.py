"""Fitting every rise of the family to a pair's difference."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from coartic.onsets.estimate import shapes
from coartic.onsets.estimate.noise import Noise, model_noise
from coartic.onsets.estimate.projection import Projection

# Every so many forms, variants and onsets are tried first, to find where to look. Every shape
# must be among them with both a small and a large jitter, or its best rises may be missed.
THINNED = slice(None, None, 3), slice(None, None, 2), slice(None, None, 2)
# Rises are hopeless if they fit this much worse than the best of those, in log likelihood, after
# allowing a share of that best for the thinning.
HOPELESS, THINNING = 8.0, 0.02
# A difference that has peaked should be within about this share of its final level.
SHORT_OF_PEAK = 0.15
# Only this much after detection is kept, if the rest worsens the fit there by this chi-square.
FOOT_S, DISTORTED = 0.06, 12.0


class Forms(NamedTuple):
    """One entry for each form, averaged over its variants and onsets.

    Attributes:
        support: The log likelihood.
        spread: The variance of the onset.
        slopes: How the onset moves with each frame of the difference.
    """

    support: np.ndarray
    onsets: np.ndarray
    spread: np.ndarray
    slopes: np.ndarray
    curves: np.ndarray


@dataclass(frozen=True, eq=False)
class Fit:
    """`curve` is the fitted rise, averaged over the forms."""

    projection: Projection
    noise: Noise
    forms: Forms
    curve: np.ndarray


class _Candidates:
    """Rises at their best sizes. The arrays have the axes of `rises.values`."""

    def __init__(self, rises: shapes.Rises, projection: Projection, whitener: np.ndarray) -> None:
        self.rises, self.detected, self.whitener = rises, projection.detected, whitener
        # Scaled so that single precision is enough whatever the signal's unit.
        self.scale = np.abs(whitener).max()
        flat = rises.values.reshape(-1, len(whitener))
        self.white = flat @ (whitener.T / self.scale).astype(np.float32)
        norms = np.sqrt(np.einsum("ij,ij->i", self.white, self.white)) + np.float32(1e-9)
        difference = (whitener @ projection.difference).astype(np.float32)
        match = (self.white @ difference).clip(min=0) / norms
        self.sizes = (match / norms).reshape(rises.values.shape[:3])
        self.score = match.astype(float).reshape(self.sizes.shape) ** 2 / 2
        self.score += rises.log_prior[:, None]
        if projection.has_peaked:
            self.score -= 0.5 * ((1 - rises.values[..., -1]) / SHORT_OF_PEAK) ** 2

    def by_form(self) -> Forms:
        best = self.score.max(axis=(1, 2), keepdims=True)
        weights = np.exp(np.maximum(self.score - best, -30))
        total = weights.sum(axis=(1, 2), keepdims=True)
        weights /= total
        onsets = weights.sum(axis=1) @ self.rises.onsets
        offsets = self.rises.onsets - onsets[:, None, None]
        return Forms(
            (best + np.log(total)).ravel(),
            self.detected + onsets,
            np.sum(weights * offsets**2, axis=(1, 2)),
            self._sum(weights * offsets, self.white) @ self.whitener,
            self._sum(weights, self.rises.values) / self.scale,
        )

    def _sum(self, weights: np.ndarray, rises: np.ndarray) -> np.ndarray:
        sized = (weights * self.sizes).reshape(len(weights), 1, -1).astype(np.float32)
        return (sized @ rises.reshape(len(weights), -1, len(self.whitener)))[:, 0]


def fit_family(projection: Projection) -> Fit:
    noise, times = model_noise(projection), projection.times - projection.detected
    whitener = noise.whitener(projection.design.contrast)
    thinned = _Candidates(shapes.gradual_rises(times, *THINNED), projection, whitener)
    gradual = shapes.gradual_rises(times, slice(None), *_promising(thinned.score))
    parts = [
        _Candidates(own, projection, whitener).by_form() for own in (gradual, shapes.steps(times))
    ]
    forms = Forms(*map(np.concatenate, zip(*parts, strict=True)))
    curve = softmax(forms.support) @ forms.curves
    foot = projection.anchor + round(FOOT_S / projection.step)
    if foot < len(curve) - 2:
        # Whitening uses only earlier frames, so its first rows give a fit of the foot alone.
        seen, fitted = whitener[:foot] @ projection.difference, whitener[:foot] @ curve
        if _distorts(seen, fitted, thinned.white[:, :foot]):
            return fit_family(projection.until(foot))
    return Fit(projection, noise, forms, curve)


def _promising(score: np.ndarray) -> list[slice]:
    """The variants and the onsets at which the thinned family has hope, and their neighbours."""
    _, *hopeful = np.nonzero(score >= score.max() - HOPELESS - THINNING * abs(score.max()))
    return [
        slice(max(0, (found.min() - 1) * part.step), (found.max() + 1) * part.step + 1)
        for found, part in zip(hopeful, THINNED[1:], strict=True)
    ]


def _distorts(difference: np.ndarray, fitted: np.ndarray, rises: np.ndarray) -> bool:
    """Whether some rise fits the first frames far better than `fitted`, as before a second rise."""
    match = rises @ difference.astype(np.float32)
    explained = match**2 / (np.einsum("ij,ij->i", rises, rises) + 1e-9)
    least = difference @ difference - explained.max()
    return bool(np.sum((difference - fitted) ** 2) - least > DISTORTED)
