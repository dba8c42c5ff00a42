"""Lags, c-center intervals, durations and stiffness in each level of a column."""

from collections.abc import Sequence

import pandas as pd

from coartic.core.token import Token
from coartic.gestures.coordination import MEASURES
from coartic.levels.differences import level_tables
from coartic.levels.estimates import Estimates, from_observations
from coartic.levels.grouping import Grouping


def compare_levels(
    gestures: pd.DataFrame,
    intervals: pd.DataFrame,
    tokens: Sequence[Token],
    grouping: Grouping,
    margin: float,
) -> dict[str, pd.DataFrame]:
    """`gestures` has measurements only where they count in the means."""
    named = {token.name: token for token in tokens}

    def estimates(rows: pd.DataFrame, names: Sequence[str], items: list[str]) -> list[Estimates]:
        numbers = grouping.numbers([named[name] for name in rows["token"]])
        return [from_observations(n, rows[n].to_numpy(float), rows[items], *numbers) for n in names]

    again = (" " + gestures["occurrence"].astype(str)).where(gestures["occurrence"] > 1, "")
    gestures = gestures.assign(gesture=gestures["gesture"].astype(str) + again)
    measures = estimates(intervals, [f"{name}_s" for name in MEASURES], ["word"])
    measures += estimates(gestures, ["duration_s", "stiffness"], ["word", "gesture"])
    return level_tables(measures, grouping, margin)
