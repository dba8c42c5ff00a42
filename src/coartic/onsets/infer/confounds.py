"""Things other than the signal that go with the word."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import gammaincc, ndtr

from coartic.onsets.prepare.design import centre_within, number_labels
from coartic.onsets.prepare.pair import PairData

SHUFFLES = 499
# A column with more distinct numbers than this is a measurement, not a set of categories.
MOST_NUMERIC_LEVELS = 12
# The names by which a `Nuisance` is declared harmless.
UNLISTED = ("file", "duration", "landmark")


class Nuisance(StrEnum):
    """What is tested besides the columns. Each value is its name in checks.csv."""

    DURATION = "token duration"
    TIME_TO_LANDMARK = "time to the landmark"
    SAMPLING_RATE = "the sampling rate"
    FILE = "the recording (file)"
    PLACE_IN_FILE = "the place in the recording"


class Association(NamedTuple):
    """`accuracy` is how well a measurement alone tells the words apart; NaN for categories.

    `longer` is, for a duration, the share by which it is longer on the second side.
    """

    name: str
    p_value: float
    accuracy: float
    longer: float | None


def find_associations(
    pair: PairData, ignored: Sequence[str], rng: np.random.Generator
) -> list[Association]:
    """A permutation test of each nuisance against the word, within speakers and strata."""
    design = replace(pair.design, block=np.zeros_like(pair.design.block))
    targets = design.relabellings(SHUFFLES, rng) - design.share_b[:, None]
    associations = []
    for name, values, is_duration in _nuisances(pair, ignored):
        accuracy, longer = np.nan, None
        if values.dtype.kind == "f":
            values = np.where(np.isfinite(values), values, np.nanmean(values)).round(6)
            centred = centre_within(values, design.cell)
            statistic = (centred @ targets) ** 2
            noise = np.sqrt(
                np.sum(centre_within(values, design.word_cell) ** 2) / design.residual_df
            )
            accuracy = ndtr(abs(design.contrast @ centred) / (2 * noise + 1e-12))
            longer = design.contrast @ values / (abs(values.mean()) or 1) if is_duration else None
        else:
            sums = pd.DataFrame(targets).groupby(values).sum().to_numpy()
            statistic = (1 / np.bincount(values)) @ sums**2
        associations.append(Association(name, _tail(statistic), float(accuracy), longer))
    return associations


def _tail(statistic: np.ndarray) -> float:
    """The first value's p-value under a gamma fitted to the rest, finer than counting them."""
    mean, variance = statistic[1:].mean(), statistic[1:].var()
    if variance <= (1e-6 * mean) ** 2 or mean < 1e-18:
        return 1.0
    return float(gammaincc(mean**2 / variance, statistic[0] * mean / variance))


def _nuisances(pair: PairData, ignored: Sequence[str]) -> Iterator[tuple[str, np.ndarray, bool]]:
    tokens = pair.tokens
    if "duration" not in ignored:
        yield (
            Nuisance.DURATION,
            np.array([len(p.frames) for p in pair.productions]) * pair.step,
            True,
        )
    if np.isfinite(landmarks := pair.token_times("landmark")).any() and "landmark" not in ignored:
        yield Nuisance.TIME_TO_LANDMARK, landmarks, True
    names = [n for n in tokens[0].labels if n not in ("speaker", *ignored)]
    columns = {name: [token.labels.get(name, "") for token in tokens] for name in names}
    for name, cells in columns.items():
        numbers = pd.to_numeric(pd.Series(cells).str.replace(",", "."), errors="coerce")
        if numbers.nunique() > MOST_NUMERIC_LEVELS:
            yield name, numbers.to_numpy(float), False
        elif 1 < len(set(cells)) < len(cells):
            yield name, number_labels(cells), False
    rates = number_labels(tuple(s.audio_rate for s in token.signals) for token in tokens)
    if rates.max() and "file" not in ignored:
        yield Nuisance.SAMPLING_RATE, rates, False
    files = number_labels(token.signals[0].path or token for token in tokens)
    if files.max() + 1 <= len(files) / 2 and "file" not in ignored:
        yield Nuisance.FILE, files, False
        origins = np.array([production.origin for production in pair.productions])
        yield Nuisance.PLACE_IN_FILE, centre_within(origins, files), False
