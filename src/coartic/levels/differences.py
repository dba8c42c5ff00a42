"""The tables `levels` and `differences`, for every analysis."""

from collections.abc import Sequence
from enum import StrEnum
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from coartic.bootstrap import holm
from coartic.levels.estimates import ALL, Estimates, add_mean
from coartic.levels.grouping import Grouping

LEVEL = 0.05
LONE_SPEAKER = "A level has one speaker, so the levels cannot be told from the speakers."
LONE_TOKEN = "A level has one token, so there is no interval."
NO_SPREAD = "The values do not vary, so there is no interval."
# With its degrees of freedom, for each item.
Variance = tuple[np.ndarray, np.ndarray]


class Verdict(StrEnum):
    """Of level b, against level a."""

    GREATER = "greater"
    SMALLER = "smaller"
    EQUIVALENT = "equivalent"
    INCONCLUSIVE = "inconclusive"


def level_tables(
    measures: Sequence[Estimates], grouping: Grouping, margin: float
) -> dict[str, pd.DataFrame]:
    differences = differences_table(measures, grouping, margin)
    return {"differences": differences, "levels": levels_table(measures, grouping)}


def levels_table(measures: Sequence[Estimates], grouping: Grouping) -> pd.DataFrame:
    parts = []
    for measure, items, values, errors, variance, counts, df, _ in map(add_mean, measures):
        for level, name in enumerate(grouping.names):
            units = np.isfinite(errors[level]).sum(axis=1)
            sampled = np.nansum(errors[level] ** 2, axis=1), units - 1
            reach = _reach(*_pooled([sampled, (variance[level], df)], units > 1))
            value, speakers = values[level], counts[level] if grouping.has_speakers else 1
            part = items.assign(measure=measure, level=name, value=value, value_low=value - reach)
            part = part.assign(value_high=value + reach, speakers=speakers)
            parts.append(part[np.isfinite(value)])
    return _joined(parts, measures)


def differences_table(
    measures: Sequence[Estimates], grouping: Grouping, margin: float
) -> pd.DataFrame:
    """Level b minus level a, for every two levels and each item that both have.

    Holm's correction is over the rows of one measure and kind of item, and over all the means.
    """
    names, parts = grouping.names, []
    lone = LONE_SPEAKER if grouping.has_speakers else LONE_TOKEN
    for family, estimates in enumerate(measures):
        for a, b in combinations(range(len(names)), 2):
            two = add_mean(estimates.of_levels([a, b]))
            part = two.items.assign(measure=two.measure, level_a=names[a], level_b=names[b])
            part = part.join(_subtract(two, lone)).assign(family=np.where(two.is_mean, -1, family))
            parts.append(part[part["difference"].notna()])
    table = _joined(parts, measures)
    corrected = table["p_value"].to_numpy(float, copy=True)
    for members in table.groupby(table.pop("family")).indices.values():
        corrected[members] = holm(corrected[members])
    low, high, is_time = table["difference_low"], table["difference_high"], table["measure"].str
    verdict = np.select(
        [
            is_time.endswith("_s") & (-margin < low) & (high < margin),
            (corrected < LEVEL) & (low > 0),
            corrected < LEVEL,
        ],
        [Verdict.EQUIVALENT.value, Verdict.GREATER.value, Verdict.SMALLER.value],
        Verdict.INCONCLUSIVE.value,
    )
    note = table.pop("note")
    return table.assign(p_corrected=corrected, verdict=verdict, note=note)


def _subtract(two: Estimates, lone: str) -> pd.DataFrame:
    """A paired t-test if the levels have the same units, and unpaired if they share none."""
    _, _, values, errors, variance, _, df, _ = two
    in_a, in_b = np.isfinite(errors[0]), np.isfinite(errors[1])
    squares = (np.nan_to_num(errors[1]) - np.nan_to_num(errors[0])) ** 2
    both, *alone = (
        (np.sum(squares * has, axis=1), has.sum(axis=1) - 1)
        for has in (in_a & in_b, in_a & ~in_b, in_b & ~in_a)
    )
    fewest = np.minimum(in_a.sum(axis=1), in_b.sum(axis=1))
    error, df = _pooled([both, *_guarded(alone), (variance.sum(axis=0), df)], fewest > 1)
    difference, reach = values[1] - values[0], _reach(error, df)
    return pd.DataFrame(
        {
            "difference": difference,
            "difference_low": difference - reach,
            "difference_high": difference + reach,
            "p_value": 2 * stdtr(df, -np.abs(difference) / error),
            "value_a": values[0],
            "value_b": values[1],
            "note": np.where(fewest < 2, lone, np.where(np.isnan(error), NO_SPREAD, "")),
        }
    )


def _guarded(groups: Sequence[Variance]) -> list[Variance]:
    """Student's variance where it is the larger.

    Welch's alone finds too much where the few units of a small group happen to agree.
    """
    variances, dfs = (np.array(part) for part in zip(*groups, strict=True))
    sizes, df = dfs.clip(min=0) + 1, dfs.sum(axis=0)
    student = np.sum(variances * sizes * dfs, axis=0) / df.clip(min=1) * np.sum(1 / sizes, axis=0)
    is_larger = (student > (1 + 1e-9) * variances.sum(axis=0)) & (dfs > 0).all(axis=0)
    return [(student * is_larger, df), *zip(variances * ~is_larger, dfs, strict=True)]


def _pooled(parts: Sequence[Variance], is_known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The standard error of a sum, and Satterthwaite's degrees of freedom."""
    total = np.sum([variance for variance, _ in parts], axis=0)
    total = np.where(is_known & (total > 1e-20), total, np.nan)
    unsure = np.sum([(variance / total) ** 2 / np.maximum(df, 1) for variance, df in parts], axis=0)
    return np.sqrt(total), 1 / np.maximum(unsure, 1e-6)


def _reach(error: np.ndarray, df: np.ndarray) -> np.ndarray:
    return stdtrit(df, 1 - LEVEL / 2) * error


def _joined(parts: Sequence[pd.DataFrame], measures: Sequence[Estimates]) -> pd.DataFrame:
    """The labels of all the measures come first, and the means before the items."""
    labels = list(dict.fromkeys(str(name) for estimates in measures for name in estimates.items))
    table = pd.concat(parts, ignore_index=True)
    is_mean = (table[labels].fillna(ALL) == ALL).all(axis=1)
    table[labels] = table[labels].fillna("").mask(is_mean, ALL, axis=0)
    table = table[[*labels, *table.columns.drop(labels)]]
    return pd.concat([table[is_mean], table[~is_mean]], ignore_index=True)
