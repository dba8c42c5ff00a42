"""Each speaker's part in the error of an onset or a strength, found by leaving them out."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from coartic.levels.estimates import jackknife
from coartic.onsets.describe.strength import measure_strength
from coartic.onsets.estimate.contrast import Contrast
from coartic.onsets.estimate.fit import Fit
from coartic.onsets.infer.stability import refit_onset
from coartic.onsets.per_pair import Placement
from coartic.onsets.prepare.design import Design
from coartic.onsets.prepare.pair import PairData

FEWEST_LEFT = 4


def onset_errors(placement: Placement, units: np.ndarray) -> pd.Series:
    """`units` numbers each token's speaker, or lot of speakers or of one speaker's tokens.

    Whether an early stage shows can hang on one speaker, which the fit's own errors do not see.
    """
    pair, fit = placement.pair, placement.fit
    if not isinstance(fit, Fit):
        return pd.Series(dtype=float)
    if pair.design.speakers == 1:
        return pd.Series(list(map(fit.posterior.errors.get, pair.units))).groupby(units).sum()

    def onset(keep: np.ndarray, design: Design) -> float:
        rest = Contrast(pair.frames[keep], pair.times, design)
        return refit_onset(rest, placement.smoothing, fit.has_offset)

    return _jackknife(onset, pair.design, units)


def greatest_strength(pair: PairData, units: np.ndarray) -> tuple[float, pd.Series]:
    """The greatest d prime, and each unit's part in its error."""
    curve = measure_strength(pair.frames, pair.times, pair.design)["strength"]
    peak = [int(curve.argmax())]

    def strength(keep: np.ndarray, design: Design) -> float:
        frames = pair.frames[:, peak][keep]
        return float(measure_strength(frames, pair.times[peak], design)["strength"].iloc[0])

    return float(curve.max()), _jackknife(strength, pair.design, units)


def _jackknife(
    statistic: Callable[[np.ndarray, Design], float], design: Design, units: np.ndarray
) -> pd.Series:
    without = dict.fromkeys(np.unique(units), np.nan)
    for unit in without:
        if np.bincount(design.is_b[keep := units != unit], minlength=2).min() >= FEWEST_LEFT:
            without[unit] = statistic(keep, design.subset(keep))
    return jackknife(pd.Series(without))
