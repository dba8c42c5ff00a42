"""Onsets, lags and strengths in each level of a column, and the differences between levels."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from coartic.core.corpus import Exclusion
from coartic.execution.parallel import Workers
from coartic.levels.differences import Verdict, differences_table, levels_table
from coartic.levels.estimates import ALL, Estimates, Found, from_found
from coartic.levels.grouping import Grouping
from coartic.onsets.estimate.distribution import Estimate
from coartic.onsets.infer.jackknife import greatest_strength, onset_errors
from coartic.onsets.infer.lags import time_comparisons
from coartic.onsets.per_pair import for_pairs, place_alone
from coartic.onsets.prepare.samples import Sample, sample_levels
from coartic.onsets.prepare.study import Study

# Each costs a fit, so beyond this many, units are left out several at a time.
MOST_LEFT_OUT = 12
MEASURES = ("onset_s", "lag_s", "strength")
WITHHELD = "The verdict is withheld, because a check failed."


class Item(NamedTuple):
    word_a: str
    word_b: str
    triplet: str
    measure: str


# Text says why nothing was found.
Findings = dict[Item, Found | str]


def compare_levels(
    study: Study, grouping: Grouping, checks: pd.DataFrame, workers: Workers
) -> tuple[dict[str, pd.DataFrame], list[Exclusion]]:
    """The tables `levels` and `differences`, and the tokens that play no part in them."""
    grouping = grouping.in_lots(MOST_LEFT_OUT)
    levels, dropped = sample_levels(study, grouping)
    samples = [*(level.whole for level in levels), *(lot for one in levels for lot in one.lots)]
    findings = iter(_measure(samples, study, grouping, workers))
    wholes = [next(findings) for _ in levels]
    matched = [
        _mean_of_lots([next(findings) for _ in level.lots], level.share) if level.lots else whole
        for level, whole in zip(levels, wholes, strict=True)
    ]
    lacking = [
        item._asdict() | {"level": name, "note": found}
        for name, whole in zip(grouping.names, wholes, strict=True)
        for item, found in whole.items()
        if isinstance(found, str)
    ]
    own = levels_table(_estimates(wholes, grouping), grouping).assign(note="")
    own = pd.concat([own, pd.DataFrame(lacking)], ignore_index=True).astype({"speakers": "Int64"})
    differences = _differences(matched, study, grouping, checks)
    return {"differences": differences, "levels": own}, [*grouping.excluded, *dropped]


def _measure(
    samples: Sequence[Sample], study: Study, grouping: Grouping, workers: Workers
) -> list[Findings]:
    settings, recipe, store = study.settings, study.recipe, workers.store
    pairs = [pair for sample in samples for pair in sample.pairs.values()]
    worked = for_pairs(workers, len(pairs)).map(
        lambda task: (
            placement := place_alone(task[0], settings, recipe, settings.seed, store),
            onset_errors(placement, task[1]),
            Found(*greatest_strength(placement.pair, task[1]), 0, placement.pair.design.speakers),
        ),
        [(pair, np.array([grouping.unit[token] for token in pair.tokens])) for pair in pairs],
        stage="Comparing levels",
    )
    outcomes, findings = iter(worked), []
    for sample in samples:
        placements, errors, strengths, found = {}, {}, {}, Findings()
        for sides in sample.pairs:
            placements[sides], errors[sides], strengths[sides] = next(outcomes)
        timing = time_comparisons(study.comparisons, placements, sample.failed)
        for comparison, onset in timing.onsets.items():
            sides, (a, b) = comparison.sides, comparison.sides.columns.values()
            found[Item(a, b, "", "strength")] = strengths.get(sides) or sample.failed[sides]
            found[Item(a, b, "", "onset_s")] = (
                str(onset)
                if isinstance(onset, str)
                else _found(onset, errors[sides], strengths[sides].speakers)
            )
        for name, lag in timing.lags.items():
            if isinstance(lag, str):
                found[Item("", "", name, "lag_s")] = lag
                continue
            both = {c.contrast: c.sides for c in study.comparisons if c.triplet == name}
            parts = errors[both["vowel"]].sub(errors[both["consonant"]], fill_value=0)
            speakers = max(strengths[sides].speakers for sides in both.values())
            found[Item("", "", name, "lag_s")] = _found(lag, parts, speakers)
        findings.append(found)
    return findings


def _found(time: Estimate, errors: pd.Series, speakers: int) -> Found:
    if speakers == 1:
        return Found(time.value, errors, time.variance, speakers)
    # A long tail is mostly doubt that the levels share, and noise that leaving speakers out has
    # shown must not count twice.
    low, high = np.interp([0.16, 0.84], np.cumsum(time.chances), time.times)
    return Found(time.value, errors, max(0, ((high - low) / 2) ** 2 - errors @ errors), speakers)


def _mean_of_lots(lots: Sequence[Findings], share: float) -> Findings:
    means = Findings()
    for item in lots[0]:
        if known := [found for lot in lots if isinstance(found := lot[item], Found)]:
            values, errors, variances, speakers = zip(*known, strict=True)
            means[item] = Found(
                float(np.mean(values)),
                pd.concat(errors).groupby(level=0).sum().div(len(known)),
                float(np.mean(variances)) * max(share, 1 / len(known)),
                max(speakers),
            )
    return means


def _estimates(
    levels: Sequence[Findings], grouping: Grouping, without: Collection[Item] = ()
) -> list[Estimates]:
    def known(level: Findings, measure: str) -> dict[tuple[str, ...], Found]:
        return {
            item[:-1]: found
            for item, found in level.items()
            if item.measure == measure and item not in without and isinstance(found, Found)
        }

    return [
        from_found(name, Item._fields[:-1], [known(one, name) for one in levels], grouping.units)
        for name in MEASURES
    ]


def _differences(
    levels: Sequence[Findings], study: Study, grouping: Grouping, checks: pd.DataFrame
) -> pd.DataFrame:
    """As for the lag, a verdict must hold without the pairs that failed a check."""
    failed = set(map(tuple, checks.loc[~checks["passed"], ["word_a", "word_b"]].to_numpy()))
    triplets = {c.triplet for c in study.comparisons if tuple(c.sides.columns.values()) in failed}
    doubted = {
        item
        for level in levels
        for item in level
        if item[:2] in failed or (item.triplet and item.triplet in triplets)
    }
    table = differences_table(_estimates(levels, grouping), grouping, study.settings.margin)
    if doubted:
        sound = differences_table(
            _estimates(levels, grouping, doubted), grouping, study.settings.margin
        )
        keys = [*Item._fields, "level_a", "level_b"]
        again = table[keys].merge(sound, how="left")["verdict"]
        is_changed = again.isna() | ((again != table["verdict"]) & (table["word_a"] == ALL))
        withheld = is_changed & (table["verdict"] != Verdict.INCONCLUSIVE)
        table.loc[withheld, ["verdict", "note"]] = [Verdict.INCONCLUSIVE.value, WITHHELD]
    return table
