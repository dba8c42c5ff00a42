"""The paper's tables II to V and the mean trajectories, with intervals by speaker bootstrap."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from coartic.bootstrap import ClusterBootstrap, holm
from coartic.settings.transitions import FRAME_S, FRAME_SETS, MEASURES, ORDERS
from coartic.transitions.scoring import REACH, Scores

TOTAL = "total"


class Groups:
    """Transitions grouped by some of their columns."""

    def __init__(self, rows: pd.DataFrame, keys: Sequence[str], units: ClusterBootstrap) -> None:
        self.index: np.ndarray = np.zeros(len(rows), np.intp)
        self.labels = pd.DataFrame(index=range(1))
        if keys:
            grouped = rows.groupby(list(keys), observed=True)
            self.index = grouped.ngroup().to_numpy()
            self.labels = grouped.size().index.to_frame(index=False).astype(str)
        self._units = units

    def mean(
        self, values: np.ndarray | pd.Series, name: str, *, is_share: bool = False
    ) -> pd.DataFrame:
        """Columns `n`, then `name` with its `_low` and `_high`, then `p_value` against zero."""
        found = self._units.means(np.asarray(values, float), self.index, len(self.labels), is_share)
        return found.rename(columns={"mean": name, "low": f"{name}_low", "high": f"{name}_high"})


def separability(groups: Groups, scores: Scores) -> pd.DataFrame:
    parts = [
        groups.labels.assign(measure=measure, frames=frames).join(
            groups.mean(scores.separable[:, kind, index], "accuracy", is_share=True).iloc[:, :4]
        )
        for kind, frames in enumerate(FRAME_SETS)
        for index, measure in enumerate(MEASURES)
    ]
    return pd.concat(parts, ignore_index=True)


def boundaries(groups: Groups, scores: Scores, rates: np.ndarray) -> pd.DataFrame:
    """`n` counts the transitions that could be fitted, and `usable` those whose fits cross."""
    parts = []
    for index, measure in enumerate(MEASURES):
        for order in ORDERS:
            crossing, error = (
                scores.crossing[:, index, order - 1],
                scores.error[:, index, order - 1],
            )
            usable = np.where(np.isnan(error), np.nan, np.isfinite(crossing))
            columns = [
                groups.mean(usable, "usable", is_share=True).iloc[:, :4],
                groups.mean(error, "fit_error").iloc[:, 1:2],
                groups.mean(np.abs(crossing) / rates / FRAME_S, "offset_frames").iloc[:, 1:4],
            ]
            parts.append(groups.labels.assign(measure=measure, order=order).join([*columns]))
    return pd.concat(parts, ignore_index=True)


def classes(groups: Groups, rows: pd.DataFrame) -> pd.DataFrame:
    slopes = rows[["slope_1", "slope_2"]].groupby(groups.index).std().add_suffix("_sd")
    others = rows[["reference_distance", "spectral_distance", "transition_s"]]
    table = groups.labels.join(
        [
            groups.mean(rows["separable"], "accuracy", is_share=True).iloc[:, :4],
            *(groups.mean(rows[name], name).iloc[:, 1:4] for name in ("slope_1", "slope_2")),
            slopes,
            others.groupby(groups.index).mean(),
        ]
    )
    return table[table["n"] > 0].sort_values("n", ascending=False, kind="stable", ignore_index=True)


def asymmetry(overall: Groups, by_class: Groups, rows: pd.DataFrame, sign: int) -> pd.DataFrame:
    """How much faster the first phone is left than the second is approached.

    Boundaries that are labelled early or late fake an asymmetry, so it is also given at the
    crossing. `sign` is -1 for measures that grow with nearness.
    """

    def tests(groups: Groups) -> pd.DataFrame:
        labelled = groups.mean(sign * (rows["slope_1"] + rows["slope_2"]), "asymmetry")
        crossing = groups.mean(sign * rows["crossing_slope_sum"], "at_crossing").iloc[:, 1:]
        return groups.labels.join([labelled, crossing.rename(columns={"p_value": "p_at_crossing"})])

    total, pairs = tests(overall), tests(by_class).query("n > 0")
    total.insert(overall.labels.shape[1], "classes", TOTAL)
    pairs = pairs.assign(**{p: holm(pairs[p].to_numpy()) for p in ("p_value", "p_at_crossing")})
    return pd.concat(
        [total, pairs.sort_values("n", ascending=False, kind="stable")], ignore_index=True
    )


def trajectories(by_class: Groups, scores: Scores) -> pd.DataFrame:
    parts = [
        by_class.labels.assign(reference=side + 1, time_s=(step - REACH) * FRAME_S).join(
            by_class.mean(scores.trajectory[:, side, step], "value").iloc[:, :4]
        )
        for side in range(2)
        for step in range(2 * REACH + 1)
    ]
    return pd.concat(parts).query("n > 0").reset_index(drop=True)
