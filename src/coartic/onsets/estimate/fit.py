"""Fitting every rise of the family to a pair's difference."""

from dataclasses import dataclass

import numpy as np

from coartic.onsets.estimate import shapes
from coartic.onsets.estimate.noise import Noise, model_noise
from coartic.onsets.estimate.projection import Projection
from coartic.onsets.estimate.shapes import Part

# A thinned family finds where to look. Its rises are hopeless if they fit this much worse than its
# best, in log likelihood, after allowing a share of that best for the thinning.
THINNED = Part(slice(None, None, 7), slice(None, None, 2), slice(None, None, 2))
HOPELESS, THINNING = 8.0, 0.02
# A difference that has peaked should be within about this share of its final level.
SHORT_OF_PEAK = 0.15
# Only this much after detection is kept, if the rest worsens the fit there by this chi-square.
FOOT_S, DISTORTED = 0.06, 12.0


@dataclass(frozen=True, eq=False)
class Fit:
    """`curve` is the average fitted rise.

    Attributes:
        likelihood: One for each form, with the mean `onsets` and their variance, `spread`.
        onset_slopes: Shape (forms, time): how the onsets move with each frame of the difference.
    """

    projection: Projection
    noise: Noise
    curve: np.ndarray
    likelihood: np.ndarray
    onsets: np.ndarray
    spread: np.ndarray
    onset_slopes: np.ndarray


class _Candidates:
    """A part of the family, each rise at its best size. Arrays begin with `shapes.rises`'s axes."""

    def __init__(self, projection: Projection, whitener: np.ndarray, part: Part) -> None:
        self.rises = shapes.rises(projection.times - projection.detected, part)
        # Scaled so that single precision is enough whatever the signal's unit.
        self.scale = np.abs(whitener).max()
        flat = self.rises.reshape(-1, len(whitener))
        self.white = (flat @ (whitener.T / self.scale).astype(np.float32)).reshape(self.rises.shape)
        self.norms = np.sqrt(np.einsum("...t,...t->...", self.white, self.white)) + np.float32(1e-9)
        difference = (whitener @ projection.difference).astype(np.float32)
        self.match = (self.white.reshape(flat.shape) @ difference).reshape(self.norms.shape)
        self.match = self.match.clip(min=0) / self.norms
        self.score = self.match.astype(float) ** 2 / 2
        self.score += shapes.LOG_HALF_TIME_PRIOR[part.half_times, None]
        if projection.has_peaked:
            self.score -= 0.5 * ((1 - self.rises[..., -1]) / SHORT_OF_PEAK) ** 2


def fit_family(projection: Projection) -> Fit:
    noise = model_noise(projection)
    whitener = noise.whitener(projection.design.contrast)
    thinned = _Candidates(projection, whitener, THINNED)
    part = _promising(thinned.score)
    own = _Candidates(projection, whitener, part)
    weights = np.exp(np.maximum(own.score - own.score.max(), -30))
    likelihood = weights.sum(axis=(1, 2))
    weights /= likelihood[:, None, None]
    times = projection.detected + shapes.ONSETS_S[part.onsets]
    onsets = weights.sum(axis=1) @ times
    offsets = times - onsets[:, None, None]
    sized = weights * own.match / own.norms
    curve = likelihood @ _sum_by_form(sized, own.rises) / (own.scale * likelihood.sum())
    foot = projection.anchor + round(FOOT_S / projection.step)
    if foot < len(curve) - 2:
        # Whitening uses only earlier frames, so its first rows give a fit of the foot alone.
        seen, fitted = whitener[:foot] @ projection.difference, whitener[:foot] @ curve
        if _distorts(seen, fitted, thinned.white[..., :foot].reshape(-1, foot)):
            return fit_family(projection.until(foot))
    return Fit(
        projection,
        noise,
        curve,
        likelihood,
        onsets,
        np.sum(weights * offsets**2, axis=(1, 2)),
        _sum_by_form(sized * offsets, own.white) @ whitener,
    )


def _promising(score: np.ndarray) -> Part:
    """Every form, over the half times and onsets at which the thinned family has any hope."""
    _, half_times, onsets = np.nonzero(
        score >= score.max() - HOPELESS - THINNING * abs(score.max())
    )

    def around(found: np.ndarray, stride: int, margin: int) -> slice:
        return slice(max(0, stride * found.min() - margin), stride * found.max() + margin + 1)

    return Part(
        slice(None),
        around(half_times, THINNED.half_times.step, 1),
        around(onsets, THINNED.onsets.step, 2),
    )


def _sum_by_form(weights: np.ndarray, rises: np.ndarray) -> np.ndarray:
    forms, *_, length = rises.shape
    return (weights.reshape(forms, 1, -1).astype(np.float32) @ rises.reshape(forms, -1, length))[
        :, 0
    ]


def _distorts(difference: np.ndarray, fitted: np.ndarray, rises: np.ndarray) -> bool:
    """Whether some rise fits the first frames far better than `fitted`, as before a second rise."""
    match = rises @ difference.astype(np.float32)
    explained = match**2 / (np.einsum("ij,ij->i", rises, rises) + 1e-9)
    least = difference @ difference - explained.max()
    return bool(np.sum((difference - fitted) ** 2) - least > DISTORTED)
