from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from coartic.onsets.infer.effects import models_table

DATA = Path(__file__).parent / "data"


def study(number):
    return pd.read_csv(DATA / "lme4_onsets.csv").query("study == @number")


@pytest.mark.parametrize("number", range(1, 9))
def test_models_equal_lme4(number):
    onsets, expected = study(number), pd.read_csv(DATA / "lme4_tests.csv").query("study == @number")
    by_trial = onsets.trial.nunique() > 1
    found = models_table(onsets.iloc[:0], onsets) if by_trial else models_table(onsets, None)
    assert found.effect.tolist() == expected.effect.tolist()
    np.testing.assert_allclose(found.chi_square, expected.chi_square, atol=2e-3)
    np.testing.assert_allclose(found.estimate_s, expected.estimate_s, atol=1e-6)
    np.testing.assert_allclose(found.se_s, expected.se_s, rtol=2e-3)


def test_a_balanced_studys_p_values_are_those_of_t_tests():
    wide = study(5).pivot(index=["syllable_type", "triplet"], columns="contrast", values="onset_s")
    lags, means = wide.vowel - wide.consonant, wide.mean(axis=1)
    expected = [
        stats.ttest_1samp(lags, 0).pvalue,
        stats.ttest_ind(means["cluster"], means["singleton"]).pvalue,
        stats.ttest_ind(lags["cluster"], lags["singleton"]).pvalue,
    ]
    np.testing.assert_allclose(models_table(study(5), None).p_value, expected, rtol=1e-3)


def test_only_what_can_be_estimated_is_tested():
    assert models_table(study(2).query("triplet < 3"), None).empty
    untyped = study(2).assign(syllable_type="")
    assert models_table(untyped, None).effect.tolist() == ["onset type"]
