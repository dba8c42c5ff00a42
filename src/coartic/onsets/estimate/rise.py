"""Fitting every rise of the family to a pair's difference, and to its bootstrap draws."""

from dataclasses import dataclass

import numpy as np

from coartic.onsets.estimate import shapes
from coartic.onsets.estimate.bootstrap import Multipliers
from coartic.onsets.estimate.jitter import jitter_likelihood
from coartic.onsets.estimate.noise import Noise, model_noise
from coartic.onsets.estimate.projection import Projection

# Rises that fit this much worse than the best, in log likelihood, are not refitted to the draws.
HOPELESS = 12.0
# A difference that has peaked should be within about this share of its final level.
SHORT_OF_PEAK = 0.15
# Only this much after detection is kept, if the rest worsens the fit there by this chi-square.
FOOT_S, DISTORTED = 0.06, 12.0


@dataclass(frozen=True, eq=False)
class Rise:
    """`likelihood` and `onsets` have shape (draws, forms); `spread` is a variance for each form."""

    projection: Projection
    noise: Noise
    curve: np.ndarray
    likelihood: np.ndarray
    onsets: np.ndarray
    spread: np.ndarray

    @property
    def strength(self) -> float:
        """The largest difference in the fitted stretch, in SDs of the tokens (d prime)."""
        return float(np.max(self.projection.smooth(self.projection.difference) / self.noise.spread))


def fit_rise(projection: Projection, multipliers: Multipliers) -> Rise:
    design, detected = projection.design, projection.times[projection.anchor]
    noise = model_noise(projection)
    whitener = noise.whitener(design.contrast)
    # Scaled so that single precision is enough whatever the signal's unit.
    scale = np.abs(whitener).max()
    draws = multipliers.redraw(
        projection.difference,
        design.contrast[:, None] * projection.residuals,
        design.by_speaker(projection.values),
    )
    draws = (draws @ whitener.T).astype(np.float32)
    rises = shapes.rises(projection.times - detected)
    flat = rises.reshape(-1, rises.shape[-1])
    white = flat @ (whitener.T / scale).astype(np.float32)
    sizes = np.sqrt(np.einsum("ij,ij->i", white, white)) + np.float32(1e-9)
    prior = np.broadcast_to(shapes.LOG_HALF_TIME_PRIOR[:, None], rises.shape[:3]).ravel()
    if projection.has_peaked:
        prior = prior - 0.5 * ((1 - flat[:, -1]) / SHORT_OF_PEAK) ** 2
    match = (white @ draws[0] / sizes).clip(min=0)
    fit = match.astype(float) ** 2 / 2 + prior
    kept = np.flatnonzero(fit > fit.max() - HOPELESS)
    weights = np.exp(fit[kept] - fit.max())
    curve = (weights * match[kept] / sizes[kept] / scale) @ flat[kept] / weights.sum()
    foot = projection.anchor + round(FOOT_S / projection.step)
    # Whitening uses only earlier frames, so the first columns are a fit of the foot alone.
    if foot < len(curve) - 2 and _distorts((whitener @ curve)[:foot], draws[0], white):
        return fit_rise(projection.until(foot), multipliers)
    form, _, onset = np.unravel_index(kept, rises.shape[:3])
    likelihood, mean, square = _moments(
        draws, white[kept] / sizes[kept, None], prior[kept], form, shapes.ONSETS_S[onset]
    )
    likelihood *= jitter_likelihood(projection, noise, curve)
    return Rise(projection, noise, curve, likelihood, detected + mean, square[0] - mean[0] ** 2)


def _distorts(fitted: np.ndarray, difference: np.ndarray, rises: np.ndarray) -> bool:
    """Whether some rise fits the first frames far better than `fitted`, as before a second rise."""
    difference, rises = difference[: len(fitted)], rises[:, : len(fitted)]
    explained = (rises @ difference) ** 2 / (np.einsum("ij,ij->i", rises, rises) + 1e-9)
    least = difference @ difference - explained.max()
    return bool(np.sum((difference - fitted) ** 2) - least > DISTORTED)


def _moments(
    draws: np.ndarray, rises: np.ndarray, prior: np.ndarray, form: np.ndarray, onsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each draw and form: the likelihood, and the mean and mean square of the onset."""
    weights = draws @ rises.T
    np.maximum(weights, 0, out=weights)
    np.square(weights, out=weights)
    weights += (2 * prior).astype(np.float32)
    weights -= weights.max(axis=1, keepdims=True)
    weights *= 0.5
    np.exp(np.maximum(weights, -50, out=weights), out=weights)
    powers = np.column_stack([np.ones(len(onsets)), onsets, onsets**2]).astype(np.float32)
    edges = np.searchsorted(form, np.arange(len(shapes.FORM_PRIOR) + 1))
    parts = [weights[:, own] @ powers[own] for own in map(slice, edges, edges[1:])]
    total, first, second = np.array(parts, dtype=float).T
    total += 1e-30
    return total, first / total, second / total
