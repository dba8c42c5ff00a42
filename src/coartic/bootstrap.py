"""Intervals for means of observations that come in clusters, such as speakers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

DRAWS = 1000
FEWEST_SPEAKERS = 3


class ClusterBootstrap:
    """Resamples whole clusters. Intervals are t intervals on the bootstrap's standard error."""

    def __init__(self, clusters: Sequence[object] | pd.Series, rng: np.random.Generator) -> None:
        self.of_row, names = pd.factorize(pd.Series(clusters))
        self.count = max(1, len(names))
        equal = np.full(self.count, 1 / self.count)
        self.weights = rng.multinomial(self.count, equal, DRAWS).astype(np.float32)

    @classmethod
    def by_speaker(
        cls, speakers: pd.Series, otherwise: pd.Series, rng: np.random.Generator
    ) -> tuple["ClusterBootstrap", bool]:
        """Speakers if there are enough of them, and whether there were."""
        is_enough = speakers.nunique() >= FEWEST_SPEAKERS
        return cls(speakers if is_enough else otherwise, rng), is_enough

    def totals(self, values: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
        """Shape (clusters, groups): the sum of `values` in each."""
        sums = np.bincount(self.of_row * count + groups, values, self.count * count)
        return sums.reshape(self.count, count)

    def means(
        self, values: np.ndarray, groups: np.ndarray, count: int, is_share: bool = False
    ) -> pd.DataFrame:
        """For each of `count` groups: n, mean, low, high, and p_value against zero. Skips NaN."""
        known = np.isfinite(values)
        sizes = self.totals(known, groups, count)
        mean, error = self.ratio(self.totals(np.where(known, values, 0), groups, count), sizes)
        n, df = sizes.sum(axis=0), (sizes > 0).sum(axis=0) - 1.0
        with np.errstate(all="ignore"):
            if is_share:
                # A share of exactly 0 or 1 never varies in resamples, but is not certain.
                steadied = (mean * n + 2) / (n + 4)
                error = np.maximum(error, np.sqrt(steadied * (1 - steadied) / (n + 4)))
            low, high = mean + np.outer([-1, 1], stdtrit(df, 0.975) * error)
            p_value = 2 * stdtr(df, -np.abs(mean / error))
        if is_share:
            low, high = low.clip(0, 1), high.clip(0, 1)
        columns = {"n": n.astype(int), "mean": mean, "low": low, "high": high, "p_value": p_value}
        return pd.DataFrame(columns)

    def ratio(self, above: np.ndarray, below: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The ratio of the sums over clusters (the first axis), and its standard error."""
        with np.errstate(all="ignore"):
            ratio = above.sum(axis=0) / below.sum(axis=0)
            # Resampling the departures from the ratio keeps single precision exact enough.
            departures = np.nan_to_num(above - ratio * below).astype(np.float32)
            draws = (self.weights @ departures) / (self.weights @ below.astype(np.float32))
            present = (below != 0).sum(axis=0)
            variance = np.nansum(draws**2, axis=0) / np.isfinite(draws).sum(axis=0)
            return ratio, np.sqrt(variance * present / (present - 1))


def holm(p_values: np.ndarray) -> np.ndarray:
    """Corrected for making all of these tests. NaN is no test."""
    order = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    corrected = np.full(len(p_values), np.nan)
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return corrected.clip(max=1)
