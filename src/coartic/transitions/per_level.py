"""Durations, separability, spectral distances and locus slopes in each level of a column."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from coartic.core.token import Token
from coartic.levels.differences import level_tables
from coartic.levels.estimates import Estimates, Found, from_found, from_observations, jackknife
from coartic.levels.grouping import Grouping
from coartic.transitions.locus import F2, FEWEST_TOKENS, locus_points
from coartic.transitions.locus_fit import MOST_GROUPS, robust_slope

COLUMNS = {
    "transition_s": "transition_s",
    "separability": "separable",
    "spectral_distance": "spectral_distance",
}


def compare_levels(
    rows: pd.DataFrame, tokens: Mapping[str, Token], grouping: Grouping, margin: float
) -> dict[str, pd.DataFrame]:
    utterance, names = pd.factorize(rows["utterance"])
    spoken = [tokens[name] for name in names]
    level, unit, count = grouping.numbers(spoken)
    measures = [
        from_observations(
            measure, rows[column].to_numpy(), rows[items], level[utterance], unit[utterance], count,
            with_mean=items != ["classes"],
        )
        for measure, column in COLUMNS.items()
        for items in (["classes"], ["phone_1", "phone_2"])
    ]  # fmt: skip
    grouping = grouping.in_lots(MOST_GROUPS)
    numbers = pd.DataFrame({"level": level, "lot": grouping.numbers(spoken)[1]}).iloc[utterance]
    points = locus_points(rows).join(numbers.set_axis(rows.index))
    return level_tables([*measures, _locus_slopes(points, grouping)], grouping, margin)


def _locus_slopes(points: pd.DataFrame, grouping: Grouping) -> Estimates:
    levels: list[dict[tuple[str, ...], Found]] = [{} for _ in grouping.names]
    for number, found in enumerate(levels):
        for consonant, own in points[points["level"] == number].groupby("phone_1", observed=True):
            (y, x), speakers, lots = own[F2].to_numpy().T, own["speaker"].to_numpy(), own["lot"]
            if len(own) < FEWEST_TOKENS or np.isnan(slope := robust_slope(x, y, speakers)):
                continue
            keeps = {lot: lots.to_numpy() != lot for lot in lots.unique()}
            left = pd.Series(
                {lot: robust_slope(x[k], y[k], speakers[k]) for lot, k in keeps.items()}
            )
            found[(str(consonant),)] = Found(slope, jackknife(left), 0, len(set(speakers)))
    return from_found("locus_slope", ["consonant"], levels, grouping.units)
