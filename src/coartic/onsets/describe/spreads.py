"""What each onset's and lag's uncertainty is made of, from which a study can be planned."""

import numpy as np
import pandas as pd

from coartic.onsets.estimate.distribution import Errors, Estimate, combine
from coartic.onsets.infer.lags import Timing
from coartic.onsets.prepare.comparisons import ALL_TRIPLETS

SHARES = np.linspace(0.0025, 0.9975, 200)
LABELS = ["measure", "word_a", "word_b", "triplet"]
SIZES = ["own_sd_s", "shape_sd_s", "sampling_sd_s"]


def spreads_tables(timing: Timing) -> dict[str, pd.DataFrame]:
    """`spreads` has a row `all` for the mean lag. `lag_quantiles` is for the tokens at hand."""
    lags = {name: lag for name, lag in timing.lags.items() if isinstance(lag, Estimate)}
    estimates = {("lag_s", "", "", name): lag for name, lag in lags.items()} | {
        ("onset_s", *comparison.sides.columns.values(), ""): onset
        for comparison, onset in timing.onsets.items()
        if isinstance(onset, Estimate)
    }
    rows = [
        (*labels, *np.sqrt([e.variance, e.shape_variance]), _sampling_sd(e.errors))
        for labels, e in estimates.items()
    ]
    if lags:
        errors = combine([lag.errors for lag in lags.values()], [1 / len(lags)] * len(lags))
        rows.append(("lag_s", "", "", ALL_TRIPLETS, np.nan, np.nan, _sampling_sd(errors)))
    quantiles = [np.interp(SHARES, np.cumsum(lag.chances), lag.times) for lag in lags.values()]
    names = pd.Series(np.repeat(list(lags), len(SHARES)), dtype="str")
    columns = {"triplet": names, "share": np.tile(SHARES, len(lags)), "lag_s": np.ravel(quantiles)}
    kinds = dict.fromkeys(LABELS, "str") | dict.fromkeys(SIZES, "float")
    spreads = pd.DataFrame(rows, columns=list(kinds)).astype(kinds)
    return {"spreads": spreads, "lag_quantiles": pd.DataFrame(columns)}


def _sampling_sd(errors: Errors) -> float:
    return float(np.linalg.norm([error for unit, error in errors.items() if unit is not None]))
