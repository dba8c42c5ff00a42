"""Measures and items, in words."""

import pandas as pd

from coartic.levels.estimates import ALL

MEASURES = {
    "onset_s": "onset",
    "lag_s": "lag of the vowel",
    "strength": "strength of contrast (d′)",
    "transition_s": "transition duration",
    "separability": "separability",
    "spectral_distance": "spectral distance",
    "locus_slope": "locus slope",
    "cv_lag_s": "C-V lag",
    "left_edge_s": "left edge to anchor",
    "c_center_s": "c-center to anchor",
    "right_edge_s": "right edge to anchor",
    "duration_s": "gesture duration",
    "stiffness": "stiffness (1/s)",
}


def measure_label(measure: str) -> str:
    name = MEASURES[measure]
    return name[0].upper() + name[1:] + " (ms)" * measure.endswith("_s")


def item_names(table: pd.DataFrame) -> pd.Series:
    """For `levels` or `differences`, whose columns before `measure` say what a row is about."""
    labels = table.loc[:, :"measure"].iloc[:, :-1].to_numpy()
    names = [ALL if set(row) == {ALL} else "–".join(filter(None, row)) for row in labels]
    return pd.Series(names, table.index, dtype=str)
