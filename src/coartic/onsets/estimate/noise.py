"""How projected tokens vary around their word's mean, from frame to frame."""

from dataclasses import dataclass

import numpy as np

from coartic.onsets.estimate.projection import Projection

ORDER = 5
# White noise added to the model, so that very smooth tracks are not differentiated to death.
NUGGET = 0.01
# No family of curves is exactly right. The truth may stray by this share of the difference so
# far, smoothly, which makes the fit rest on the foot of the rise however clean the data are.
MISFIT, MISFIT_S = 0.04, 0.03


@dataclass(frozen=True, eq=False)
class Noise:
    """`correlation` between frames, the `spread` of tokens at each, and the `misfit` covariance."""

    correlation: np.ndarray
    spread: np.ndarray
    misfit: np.ndarray

    def whitener(self, contrast: np.ndarray) -> np.ndarray:
        """Makes the noise in `contrast @ tokens` white, and removes any constant offset from it."""
        covariance = self.correlation * np.outer(self.spread, self.spread) * (contrast @ contrast)
        offset = 100 * covariance[0, 0]
        return np.linalg.inv(np.linalg.cholesky(covariance + self.misfit + offset))


def model_noise(projection: Projection) -> Noise:
    variance = projection.smooth(np.mean(projection.residuals**2, axis=0))
    spread = np.sqrt(variance + 1e-6 * (variance.max() + np.max(projection.difference**2)) + 1e-30)
    smooth = projection.smooth(projection.difference)
    baseline = smooth[: max(1, projection.anchor - round(0.04 / projection.step))].mean()
    risen = np.where(np.arange(len(smooth)) >= projection.anchor, smooth - baseline, 0)
    size = MISFIT * projection.smooth(np.maximum.accumulate(risen.clip(min=0)))
    distance = np.sqrt(3) * np.abs(projection.times[:, None] - projection.times) / MISFIT_S
    misfit = np.outer(size, size) * (1 + distance) * np.exp(-distance)
    return Noise(_autoregression(projection.residuals / spread), spread, misfit)


def _autoregression(residuals: np.ndarray) -> np.ndarray:
    """The covariance over time of an autoregressive process fitted to all the tokens."""
    length = residuals.shape[1]
    order = min(ORDER, length - 2)
    lagged = np.stack([residuals[:, order - k : length - k].ravel() for k in range(order + 1)])
    moments = lagged @ lagged.T / lagged.shape[1] + NUGGET * np.eye(order + 1)
    weights = np.linalg.solve(moments[1:, 1:], moments[1:, 0])
    innovation = np.sqrt(moments[0, 0] - weights @ moments[1:, 0])
    whiten = np.eye(length) - sum(w * np.eye(length, k=-k) for k, w in enumerate(weights, start=1))
    whiten /= innovation
    whiten[:order] = 0
    whiten[:order, :order] = np.linalg.inv(np.linalg.cholesky(moments[:order, :order]))
    colour = np.linalg.inv(whiten)
    return colour @ colour.T
