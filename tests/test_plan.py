"""Planning a study from a pilot."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from studies import QUICK, changed

import coartic
from coartic.onsets.describe.spreads import SHARES
from coartic.onsets.infer.synchrony import verdict
from coartic.planning.analysis import _decisive
from coartic.planning.forecast import Sizes, forecast_lag
from coartic.planning.pilot import Pilot
from coartic.simulate.planted import Effect, planted_corpus

TRIPLETS = [coartic.Triplet(*"abc"), coartic.Triplet(*"def"), coartic.Triplet(*"ghi")]
WORDS = {word: None if word in "beh" else Effect(0.12, 7) for word in "abcdefghi"}
SIZE = {"speakers": 4, "repetitions": 6, "channels": 3, "duration": 0.26}


@pytest.fixture(scope="module")
def pilot():
    corpus = planted_corpus(WORDS, np.random.default_rng(0), token_jitter=0.01, **SIZE)
    return coartic.find_onsets(corpus, TRIPLETS, permutations=99)


def test_a_study_of_the_pilots_size_is_like_it_and_a_larger_one_is_better(pilot):
    plan = coartic.plan_study(pilot, speakers=[4, 16], repetitions=6, triplets=[3, 12]).plan
    plan, mean = plan.set_index(["speakers", "triplets"]), pilot.synchrony.iloc[-1]
    same = plan.loc[4, 3]
    assert same["width_low_s"] < mean["lag_high_s"] - mean["lag_low_s"] < same["width_high_s"]
    for column, sign in (("width_s", -1), ("chance", 1)):
        grid = sign * plan[column].unstack().to_numpy()
        assert (np.diff(grid, axis=0) > 0).all() and (np.diff(grid, axis=1) > 0).all()


def test_lags_whose_sharp_peaks_agree_are_not_scattered_by_their_tails():
    """As in audio, where a weak stage is possible but the main rise is well placed."""
    rng = np.random.default_rng(0)
    peaks = np.interp(SHARES, [0, 0.6, 1], [-0.15, -0.003, 0.003]) * rng.choice([-1, 1], (12, 1))
    items = pd.DataFrame({"shape_sd_s": [0.0] * 12, "sampling_sd_s": 0.0})
    pilot = Pilot(items, np.sort(peaks), 0.0, np.zeros((12, 4)), speakers=4, repetitions=5)
    assert np.median(forecast_lag(pilot, Sizes([4], [5], [12]), rng).reach) < 0.006


@pytest.mark.parametrize(("lag", "reach"), [(0, 0.008), (0, 0.015), (0.02, 0.015), (-0.03, 0.04)])
def test_the_chance_of_a_verdict_is_that_of_the_rule_itself(lag, reach):
    estimates = norm.ppf(np.linspace(0.0005, 0.9995, 1000), lag, reach / 1.96)
    verdicts = [verdict(value - reach, value + reach, 0.02) for value in estimates]
    share = np.mean(np.array(verdicts) != "inconclusive")
    assert _decisive(np.array(lag), np.array(reach), 0.02) == pytest.approx(share, abs=0.005)


def test_a_planned_difference_is_as_wide_as_comparing_the_pilots_halves_gives():
    rng, size = np.random.default_rng(1), SIZE | {"speakers": 12}
    study = changed(
        planted_corpus(WORDS, rng, token_jitter=0.01, **size),
        lambda token: replace(token, metadata={"group": str(int(token.speaker[1:]) % 2)}),
    )
    pilot = coartic.find_onsets(study, TRIPLETS, by="group", **QUICK)
    mean = pilot.differences.iloc[0]
    plan = coartic.plan_study(
        pilot, difference=0.03, measure="onset", speakers=6, repetitions=6, triplets=6
    ).plan
    assert plan.width_s[0] == pytest.approx(mean.difference_high - mean.difference_low, rel=0.4)


def test_a_plan_names_the_smallest_study_or_says_that_none_will_do(pilot, tmp_path):
    plan = coartic.plan_study(pilot, difference=0.03)
    coartic.save_result(plan, tmp_path)
    smallest = plan.plan.query("chance >= 0.8").nsmallest(1, "tokens").iloc[0]
    summary = coartic.summarise(coartic.load_result(tmp_path))
    assert f"We will record {smallest['speakers']:.0f} speakers in each of two groups" in summary
    assert "So few speakers" in summary
    hopeless = coartic.summarise(coartic.plan_study(pilot, difference=0.0005))
    assert "No size that was tried reaches 80%" in hopeless
    assert "preregistration" not in hopeless


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"difference": 30}, "seconds"),
        ({"speakers": [1]}, "2 or more"),
        ({"triplets": ["many"]}, "whole numbers"),
        ({"measure": "onset"}, "--difference"),
        ({"speaker": 4}, "speakers"),
    ],
)
def test_unusable_options_are_refused(pilot, options, message):
    with pytest.raises(coartic.InputError, match=message):
        coartic.plan_study(pilot, **options)
