"""Likelihood-ratio tests of onset type, syllable type and their interaction."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc, fdtrc

from coartic.onsets.infer.mixed_model import MixedFit, fit_mixed

FEWEST_UNITS = 3
BY_TRIPLET, REPLICATION = "by triplet", "replication"
COLUMNS: dict[str, Any] = {
    "model": "str", "effect": "str", "estimate_s": float, "se_s": float, "chi_square": float,
    "p_value": float, "p_chi_square": float, "onsets": "Int64", "units": "Int64",
}  # fmt: skip


def models_table(onsets: pd.DataFrame, trials: pd.DataFrame | None) -> pd.DataFrame:
    """The triplet is the random unit. The paper's model, with the trial, is only a replication."""
    rows = _tests(BY_TRIPLET, onsets, "triplet")
    if trials is not None:
        rows += _tests(REPLICATION, trials, "trial")
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)


def _tests(model: str, table: pd.DataFrame, unit: str) -> list[dict[str, Any]]:
    data = table[(table["contrast"] != "") & table["onset_s"].notna()]
    complete = int((data.groupby(unit)["contrast"].nunique() == 2).sum())
    if complete < FEWEST_UNITS:
        return []
    terms: dict[str, np.ndarray] = {"": np.ones(len(data))}
    terms["onset type"] = (data["contrast"] == "vowel").to_numpy(float)
    if (data["syllable_type"] != "").all() and data["syllable_type"].nunique() == 2:
        terms["syllable type"] = (data["syllable_type"] == "cluster").to_numpy(float)
    main = list(terms)
    if len(main) == 3 and len(data.groupby(["contrast", "syllable_type"])) == 4:
        terms["interaction"] = terms["onset type"] * terms["syllable type"]
    random = np.column_stack([terms[name] for name in (main if model == REPLICATION else [""])])
    outcome, groups = data["onset_s"].to_numpy(float), pd.factorize(data[unit])[0]

    def fit(names: list[str]) -> MixedFit:
        return fit_mixed(outcome, np.column_stack([terms[n] for n in names]), random, groups)

    additive, rows = fit(main), []
    for effect in list(terms)[1:]:
        if effect in main:
            larger, smaller = additive, fit([name for name in main if name != effect])
        else:
            larger, smaller = fit(list(terms)), additive
        ratio, index = max(0.0, smaller.deviance - larger.deviance), list(terms).index(effect)
        units = groups.max() + 1 if effect == "syllable type" else complete
        row = {"model": model, "effect": effect, "onsets": len(data), "units": units}
        row |= {"estimate_s": larger.coefficients[index], "se_s": larger.errors[index]}
        row |= {"chi_square": ratio, "p_chi_square": chdtrc(1, ratio), "p_value": chdtrc(1, ratio)}
        if model == BY_TRIPLET:
            # With few triplets chi-square rejects too often. In a balanced study this F is exact.
            left = units - (1 if effect == "onset type" else 2)
            row["p_value"] = fdtrc(1, left, np.expm1(min(ratio / units, 50)) * left)
        rows.append(row)
    return rows
