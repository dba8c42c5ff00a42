"""The paper's tables II to V, diphones and mean trajectories, with intervals over speakers."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from coartic.bootstrap import FEWEST_SPEAKERS, ClusterBootstrap, holm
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

    def jackknifed(self, values: np.ndarray | pd.Series) -> pd.DataFrame:
        """Columns `n`, `value`, `value_low` and `value_high`, by leaving out each unit in turn.

        Unlike the bootstrap, its cost does not grow with groups times units.
        """
        (cell, group), count = self._cells, len(self.labels)
        known = np.isfinite(values := np.asarray(values, float))
        sizes, sums = (np.bincount(cell, part) for part in (known, np.where(known, values, 0)))
        n, total, units = (np.bincount(group, part, count) for part in (sizes, sums, sizes > 0))
        with np.errstate(all="ignore"):
            mean = total / n
            shifts = (sums - mean[group] * sizes) / (n[group] - sizes)
            error = np.sqrt(np.bincount(group, shifts**2, count) * (units - 1) / units)
        freedom = np.where(units >= FEWEST_SPEAKERS, units - 1, np.nan)
        low, high = mean + np.outer([-1, 1], stdtrit(freedom, 0.975) * error)
        columns = {"n": n.astype(int), "value": mean, "value_low": low, "value_high": high}
        return pd.DataFrame(columns)

    def duration(self, seconds: pd.Series) -> pd.DataFrame:
        """`n_timed` counts the transitions that have a duration."""
        names = ["n_timed", "transition_s", "transition_low_s", "transition_high_s"]
        return self.jackknifed(seconds).clip(lower=0).set_axis(names, axis=1)

    @cached_property
    def _cells(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's cell, which is one unit's part of a group, and each cell's group."""
        cell, codes = pd.factorize(self.index * self._units.count + self._units.of_row)
        return cell, codes // self._units.count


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
    others = rows[["reference_distance", "spectral_distance"]]
    table = groups.labels.join(
        [
            groups.mean(rows["separable"], "accuracy", is_share=True).iloc[:, :4],
            *(groups.mean(rows[name], name).iloc[:, 1:4] for name in ("slope_1", "slope_2")),
            slopes,
            others.groupby(groups.index).mean(),
            groups.duration(rows["transition_s"]),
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


def diphones(by_phones: Groups, rows: pd.DataFrame) -> pd.DataFrame:
    """`n` counts every token of the diphone, the commonest first."""
    of_each = rows[["class_1", "class_2", "separable", "spectral_distance"]].groupby(
        by_phones.index
    )
    table = by_phones.labels.assign(n=of_each.size()).join(
        [
            by_phones.duration(rows["transition_s"]),
            of_each[["separable", "spectral_distance"]].mean(),
            of_each[["class_1", "class_2"]].first().astype(str),
        ]
    )
    table = table.rename(columns={"separable": "accuracy"})
    return table.sort_values("n", ascending=False, kind="stable", ignore_index=True)


def trajectories(groups: Groups, scores: Scores) -> pd.DataFrame:
    parts = [
        groups.labels.assign(reference=side + 1, time_s=(step - REACH) * FRAME_S).join(
            groups.jackknifed(scores.trajectory[:, side, step])
        )
        for side in range(2)
        for step in range(2 * REACH + 1)
    ]
    return pd.concat(parts).query("n > 0").reset_index(drop=True)
