"""Differences between groups and conditions."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import coartic
from coartic.levels.differences import differences_table, levels_table
from coartic.levels.estimates import from_observations
from coartic.levels.grouping import Grouping
from coartic.simulate.planted import Effect, planted_corpus


def compare(speakers, groups, values, items="x", margin=0.02):
    tokens = [
        coartic.Token(str(n), "w", (), str(speaker), metadata={"Group": group})
        for n, (speaker, group) in enumerate(zip(speakers, groups, strict=True))
    ]
    grouping = Grouping.of(tokens, ["group"])
    labels = pd.DataFrame({"item": items}, range(len(tokens)))
    found = [from_observations("lag_s", np.array(values, float), labels, *grouping.numbers(tokens))]
    return differences_table(found, grouping, margin), levels_table(found, grouping), grouping


@given(st.integers(0, 999), st.integers(3, 12), st.integers(3, 12))
@settings(max_examples=10, deadline=None, derandomize=True)
def test_separate_speakers_are_compared_by_the_more_cautious_t_test(seed, first, second):
    rng = np.random.default_rng(seed)
    speakers = np.repeat(np.arange(first + second), rng.integers(1, 5, first + second))
    values = rng.normal(size=len(speakers))
    table, _, grouping = compare(speakers, np.where(speakers < first, "a", "b"), values)
    means = pd.Series(values).groupby(speakers).mean()
    tests = [stats.ttest_ind(means[first:], means[:first], equal_var=e) for e in (False, True)]
    expected = min(tests, key=lambda test: round(abs(test.statistic), 9))
    assert grouping.design == "between"
    for row in table.itertuples():
        assert row.p_value == pytest.approx(expected.pvalue)
        assert (row.difference_low, row.difference_high) == pytest.approx(
            tuple(expected.confidence_interval())
        )


def test_speakers_in_both_levels_are_paired():
    rng = np.random.default_rng(0)
    slow = rng.normal(0, 1, 8)
    fast = slow + rng.normal(0.05, 0.01, 8)
    table, levels, grouping = compare([*range(8)] * 2, ["1"] * 8 + ["2"] * 8, [*slow, *fast])
    assert grouping.design == "within"
    assert table["p_value"][0] == pytest.approx(stats.ttest_rel(fast, slow).pvalue)
    assert table["verdict"][0] == "greater"
    own = levels.iloc[0][["value_low", "value_high"]]
    assert tuple(own) == pytest.approx(tuple(stats.ttest_1samp(slow, 0).confidence_interval()))
    wide, _, _ = compare([*range(8)] * 2, ["1"] * 8 + ["2"] * 8, [*slow, *fast], margin=0.1)
    assert wide["verdict"][0] == "equivalent"


def test_one_speaker_a_level_gets_no_interval():
    table, _, _ = compare([0] * 20 + [1] * 20, ["a"] * 20 + ["b"] * 20, np.arange(40))
    assert table["difference"][0] == pytest.approx(20)
    assert table[["difference_low", "p_value"]].isna().all(axis=None)
    assert "cannot be told from the speakers" in table["note"][0]


def test_a_level_gains_nothing_by_having_more_of_a_long_item():
    rng = np.random.default_rng(1)
    speakers = np.repeat(np.arange(12), 40)
    is_long = rng.random(480) < np.where(speakers < 6, 0.2, 0.8)
    values = is_long + rng.normal(0, 0.01, 480)
    table, _, _ = compare(speakers, np.where(speakers < 6, "a", "b"), values, is_long.astype(str))
    assert table["item"][0] == "all"
    assert abs(table["difference"][0]) < 0.005


def test_many_items_without_an_effect_are_corrected_for():
    rng, groups = np.random.default_rng(2), ["a"] * 4 + ["b"] * 11
    _, _, grouping = compare(range(15), groups, range(15))
    speakers, items = np.divmod(np.arange(15 * 300), 300)
    design = pd.DataFrame({"item": items}), (speakers >= 4).astype(int), speakers, 2
    studies = [from_observations(str(n), rng.normal(size=4500), *design) for n in range(60)]
    table = differences_table(studies, grouping, 0.02)
    assert 0.02 < (table["p_value"] < 0.05).mean() < 0.05
    assert table["measure"][table["verdict"] != "inconclusive"].nunique() <= 6


def test_levels_are_spelled_once_and_in_counting_order():
    groups = ["10 years", "6 Years", "6 years", "", "10 YEARS"]
    _, _, grouping = compare(range(5), groups, range(5))
    assert grouping.names == ["6 Years", "10 years"]
    assert [row.token for row in grouping.excluded] == ["3"]
    with pytest.raises(coartic.InputError, match="holds only 'a'"):
        compare(range(3), "aaA", range(3))


@pytest.fixture(scope="module")
def children():
    """Their vowel starts 50 ms later than the adults', and their consonant is weaker."""
    rng, tokens = np.random.default_rng(0), []
    for group, speakers, vowel, strength in (("adult", 4, 0.1, 14), ("child", 6, 0.15, 4)):
        words = {"a": Effect(vowel, 14), "b": None, "c": Effect(0.1, strength)}
        corpus = planted_corpus(words, rng, speakers=speakers, channels=3, duration=0.26)
        tokens += [
            replace(t, name=group + t.name, speaker=group + t.speaker, metadata={"age": group})
            for t in corpus.tokens
        ]
    triplet = coartic.Triplet("a", "b", "c")
    return coartic.find_onsets(coartic.Corpus(tokens), triplet, by="age", permutations=99)


def test_planted_differences_in_onsets_are_found_and_others_are_not(children):
    rows = children.differences.set_index(["measure", "word_a"])
    for key, truth in ((("onset_s", "a"), 0.05), (("onset_s", "b"), 0), (("lag_s", "all"), 0.05)):
        row = rows.loc[key]
        assert row["difference_low"] < truth < row["difference_high"]
        assert (row["verdict"] == "greater") == (truth > 0)
    assert rows.loc[("strength", "b"), "verdict"] == "smaller"
    # The mean of unlike pairs lies between them, however much more precise one is.
    assert 0.015 < rows.loc[("onset_s", "all"), "difference"] < 0.04
    assert children.checks["passed"].all()


def test_the_report_leads_with_the_difference(children, tmp_path):
    page = coartic.save_result(children, tmp_path).read_text()
    summary = coartic.summarise(coartic.load_result(tmp_path))
    assert summary.startswith("The mean lag of the vowel is greater in child than in adult")
    assert "leave open any difference in onset" in summary and "--measure onset" in summary
    assert "Taken one by one, levels differ in onset for " in summary
    assert "start to differ at" not in summary and "All levels of age together" in page
    assert page.index("Differences by age") < page.index("Welch")


@pytest.mark.parametrize("speakers", [1, 5])
def test_gestures_of_a_slow_condition_are_longer_and_less_stiff(
    speakers, tmp_path, coartic_command
):
    rng, times, rows = np.random.default_rng(0), np.arange(160) / 200, []
    for number in range(60):
        rate, length = (("fast", 0.2), ("Slow", 0.3))[number % 2]
        share = np.clip((times - 0.2) / rng.normal(length, 0.005), 0, 1)
        labels = {"file": number, "word": "all", "speaker": number % speakers, "rate": rate}
        rows.append(pd.DataFrame(labels | {"time": times, "TTz": 10 * np.sin(np.pi * share) ** 2}))
    pd.concat(rows).to_csv(table := tmp_path / "tracks.csv", index=False)
    coartic_command("gestures", table, "--channels", "TTz", "--by", "rate", "--out", tmp_path / "o")
    means = pd.read_csv(tmp_path / "o/differences.csv").query("word == 'all'").set_index("measure")
    assert dict(means["verdict"]) == {"duration_s": "greater", "stiffness": "smaller"}
    assert means["difference"]["duration_s"] == pytest.approx(0.09, abs=0.008)
