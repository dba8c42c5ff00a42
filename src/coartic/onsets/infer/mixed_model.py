"""Linear mixed models with one grouping factor, by maximum likelihood.

The deviance is profiled over the Cholesky factor of the random effects' covariance, as in lme4, so
a variance of zero is an ordinary point and not a boundary that stops the optimiser short.
"""

from typing import NamedTuple

import numpy as np

STARTING_SCALES = (0.1, 1.0, 5.0)


class MixedFit(NamedTuple):
    deviance: float
    coefficients: np.ndarray
    errors: np.ndarray


def fit_mixed(
    outcome: np.ndarray, fixed: np.ndarray, random: np.ndarray, groups: np.ndarray
) -> MixedFit:
    """`fixed` and `random` are design matrices. Each group has its own correlated effects."""
    from scipy.optimize import minimize

    scale = outcome.std() or 1.0
    data, count = np.column_stack([fixed, outcome / scale]), len(outcome)
    members = [groups == group for group in np.unique(groups)]
    zz = np.array([random[member].T @ random[member] for member in members])
    zd = np.array([random[member].T @ data[member] for member in members])
    identity = np.eye(random.shape[1])
    lower = np.tril_indices_from(identity)

    def solve(entries: np.ndarray) -> MixedFit:
        factor = np.zeros_like(identity)
        factor[lower] = entries
        inner, cross = factor.T @ zz @ factor + identity, factor.T @ zd
        moments = data.T @ data - np.einsum("gij,gik->jk", cross, np.linalg.solve(inner, cross))
        inverse = np.linalg.pinv(moments[:-1, :-1])
        coefficients = inverse @ moments[:-1, -1]
        variance = max(moments[-1, -1] - coefficients @ moments[:-1, -1], 1e-12) / count * scale**2
        deviance = np.linalg.slogdet(inner)[1].sum() + count * (1 + np.log(2 * np.pi * variance))
        return MixedFit(
            deviance, coefficients * scale, np.sqrt(variance * np.diag(inverse).clip(0))
        )

    fits = [
        solve(minimize(lambda entries: solve(entries).deviance, size * identity[lower]).x)
        for size in STARTING_SCALES
    ]
    return min(fits, key=lambda fit: fit.deviance)
