"""One measure in every level, with each speaker's part in its sampling error."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.linalg import lsqr

ALL = "all"
# What the estimates' own variances count for, beside the scatter that the items show.
PRIOR_DF = 3


class Found(NamedTuple):
    """One item in one level. `errors` has each unit's part, by its number."""

    value: float
    errors: pd.Series
    variance: float
    speakers: int


class Estimates(NamedTuple):
    """`items` has a row of labels for each thing that was measured. Their mean is labelled ALL.

    Attributes:
        values: Shape (levels, items).
        errors: Shape (levels, items, units), and NaN where a unit has no part. Their squares add up
            to the variance that comes of sampling the units.
        variance: What is unknown even of the units at hand, with the shape of `values`.
        speakers: How many there are, with the same shape.
        df: The degrees of freedom of `variance`, for each item.
        needs_mean: Whether the mean is left to `add_mean`.
    """

    measure: str
    items: pd.DataFrame
    values: np.ndarray
    errors: np.ndarray
    variance: np.ndarray
    speakers: np.ndarray
    df: np.ndarray
    needs_mean: bool = False

    @property
    def is_mean(self) -> pd.Series:
        return (self.items == ALL).all(axis=1)

    def of_levels(self, levels: list[int]) -> "Estimates":
        return self._replace(**{name: getattr(self, name)[levels] for name in self._fields[2:-2]})


def from_observations(
    measure: str,
    values: np.ndarray,
    items: pd.DataFrame,
    level: np.ndarray,
    unit: np.ndarray,
    levels: int,
    *,
    with_mean: bool = True,
) -> Estimates:
    """Means of the units' own means. Each argument has a row for each observation.

    The mean over items is adjusted for them, so that a level gains nothing by having more tokens
    of an item that is long for everybody. NaN and a level of -1 are skipped.
    """
    known = np.isfinite(values) & (level >= 0)
    values, level, unit = values[known], level[known], pd.factorize(unit[known])[0]
    grouped = items[known].groupby(list(items), observed=True)
    item, labels = grouped.ngroup().to_numpy(), grouped.size().index.to_frame(index=False)
    # The English word must not pass for the mean.
    labels = labels.astype(str).replace(ALL, f"“{ALL}”")
    if with_mean and len(values):
        # Which items a level has must be told from what it does with them.
        shared = pd.Series(level).groupby(item).transform("nunique").to_numpy() > 1
        adjusted = _without_items(values[shared], item[shared], level[shared])
        # A rare item takes in some of its speakers' own effects, which would make them seem alike.
        centre = pd.Series(adjusted).groupby(level[shared]).transform("mean").to_numpy()
        cells = (levels * unit + level)[shared]
        adjusted = centre + _without_items(adjusted - centre, item[shared], cells)
        values, item = np.append(values, adjusted), np.append(item, [len(labels)] * len(adjusted))
        level, unit = np.append(level, level[shared]), np.append(unit, unit[shared])
        labels.loc[len(labels)] = ALL
    shape = levels, len(labels), unit.max(initial=0) + 1
    cell = np.ravel_multi_index((level, item.astype(np.intp), unit), shape)
    sums, counts = (np.bincount(cell, w, np.prod(shape)).reshape(shape) for w in (values, None))
    with np.errstate(invalid="ignore", divide="ignore"):
        own, units = sums / counts, (counts > 0).sum(axis=2, keepdims=True)
        mean = np.nansum(own, axis=2, keepdims=True) / units
        errors = (own - mean) / np.sqrt(units * (units - 1).clip(min=1))
    nothing, df = np.zeros(shape[:2]), np.ones(len(labels))
    return Estimates(measure, labels, mean[..., 0], errors, nothing, units[..., 0], df)


def from_found(
    measure: str, columns: Sequence[str], levels: Sequence[Mapping[Any, Found]], units: int
) -> Estimates:
    """Each level has its items by their labels, which are those of `columns`."""
    items = list(dict.fromkeys(item for level in levels for item in level))
    values, variance = np.full((2, len(levels), len(items)), np.nan)
    errors, speakers = np.full((*values.shape, units), np.nan), np.zeros(values.shape, int)
    for at in np.ndindex(values.shape):
        if found := levels[at[0]].get(items[at[1]]):
            values[at], parts, variance[at], speakers[at] = found
            errors[at][parts.index.to_numpy(int)] = parts
    labels, df = pd.DataFrame(items, columns=list(columns), dtype=str), np.full(len(items), np.inf)
    return Estimates(measure, labels, values, errors, variance, speakers, df, needs_mean=True)


def jackknife(without: pd.Series) -> pd.Series:
    """Each unit's part in an error, from the estimate `without` it.

    If one cannot be done without, it is the only one listed, and there will be no interval.
    """
    if without.isna().any():
        return pd.Series(0.0, without.index[without.isna()][:1])
    return (without.mean() - without) * np.sqrt(1 - 1 / len(without))


def add_mean(estimates: Estimates) -> Estimates:
    """Adds the mean of the items that every level has, if one is needed.

    As in a random-effects meta-analysis, precise items count for more unless the items disagree,
    and their scatter adds to the mean's variance.
    """
    measure, items, *arrays, df, needs_mean = estimates
    used = np.isfinite(estimates.values).all(axis=0)
    if not (needs_mean and used.any()):
        return estimates
    values, errors, variance, speakers = (array[:, used] for array in arrays)
    parts, levels = np.nan_to_num(errors), len(values)
    apart = values - values.mean(axis=0)
    noise = variance.mean(axis=0) + np.sum((parts - parts.mean(axis=0)) ** 2, (0, 2)) / (levels - 1)
    precision, left = 1 / (noise + 1e-20), (levels - 1) * (used.sum() - 1)
    shares = precision / precision.sum()
    misfit = np.sum((apart - (apart @ shares)[:, None]) ** 2 @ precision)
    spread = precision @ (1 - shares) * (levels - 1)
    scatter = max(0, misfit - left) / spread if left and spread > 0 else 0
    # The median keeps an item whose error came out small by luck from ruling the mean.
    weights = 1 / (1 / precision + np.median(noise) + scatter)
    weights /= weights.sum()
    summed = np.where(np.isfinite(errors).any(axis=1), weights @ parts, np.nan)
    means = values @ weights, summed, (variance + scatter) @ weights**2, speakers.max(axis=1)
    values, errors, variance, speakers = (
        np.concatenate([array, mean[:, None]], axis=1)
        for array, mean in zip(arrays, means, strict=True)
    )
    items = pd.concat([items, pd.DataFrame(ALL, [0], items.columns)], ignore_index=True)
    df = np.append(df, PRIOR_DF + left if left else np.inf)
    return Estimates(measure, items, values, errors, variance, speakers, df)


def _without_items(values: np.ndarray, item: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Less each item's effect in a least-squares fit of items and groups. The mean is kept."""
    if not len(values):
        return values
    rows, columns = np.tile(np.arange(len(values)), 2), np.append(item, item.max() + 1 + group)
    # Columns of one length make the solver converge in a few steps.
    scales = np.bincount(columns).clip(min=1) ** -0.5
    design = csr_array((scales[columns], (rows, columns)))
    effects = (lsqr(design, values, atol=1e-12, btol=1e-12)[0] * scales)[item]
    return values - (effects - effects.mean())
