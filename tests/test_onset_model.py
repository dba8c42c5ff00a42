"""The parts of the onset model, against direct calculations."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from studies import planted_pair, values_of

from coartic.onsets.estimate import stages
from coartic.onsets.estimate.contrast import Contrast, inverse_root, narrowed, turning
from coartic.onsets.estimate.distribution import (
    Estimate,
    Posterior,
    mean_over_triplets,
    triplet_onsets,
)
from coartic.onsets.estimate.fit import fit_onset
from coartic.onsets.estimate.smoothing import Smoothing
from coartic.onsets.infer.synchrony import verdict
from coartic.onsets.prepare.design import Design

TIMES = np.arange(-400, 401) / 1000


def contrast_of(corpus):
    is_b = np.array([token.word == "b" for token in corpus.tokens])
    speaker = np.array([int(token.speaker[1:]) - 1 for token in corpus.tokens])
    frames = np.stack([values_of(token) for token in corpus.tokens])
    times = np.arange(frames.shape[1]) / 200
    return Contrast(frames, times, Design(is_b, speaker, speaker, 0 * speaker))


def normal(means, sd, errors=None):
    """A posterior with one equally likely shape for each of `means`."""
    chances = stats.norm.pdf(TIMES, np.reshape(means, (-1, 1)), sd)
    return Posterior(TIMES, chances / chances.sum(), errors or {})


def test_whitened_noise_is_white_and_uses_no_later_frame():
    contrast = contrast_of(planted_pair(strength=0, speakers=10, repetitions=20))
    white = contrast.whitening(contrast.centred)
    assert white.var() == pytest.approx(1, abs=0.1)
    assert abs(np.mean(white[1:] * white[:-1])) < 0.05
    assert np.corrcoef(contrast.centred[1:].ravel(), contrast.centred[:-1].ravel())[0, 1] > 0.7
    np.testing.assert_allclose(contrast.whitening(contrast.centred[:12]), white[:12])


@given(st.integers(0, 999), st.integers(1, 30))
def test_the_shortcuts_give_the_normal_likelihood(seed, columns):
    values = np.random.default_rng(seed).standard_normal((8, columns))
    signal = 3 * turning(np.arange(8) / 100, 0.06)
    root = inverse_root(signal)
    quick = columns * np.log(np.diag(root) / np.sqrt(2 * np.pi)).sum()
    quick -= np.sum((root @ narrowed(values)) ** 2) / 2
    direct = stats.multivariate_normal(cov=signal + np.eye(8)).logpdf(values.T)
    assert quick == pytest.approx(np.sum(direct))


@pytest.mark.parametrize("strength", [3, 10, 40])
def test_a_sample_of_the_rises_gives_what_many_more_do(monkeypatch, strength):
    contrast = contrast_of(planted_pair(strength=strength, speakers=6, token_jitter=0.004))
    quick = Estimate.of(*fit_onset(contrast, Smoothing(), False, range(6)).posterior)
    for name, value in {"RESAMPLED": 8000, "ANCHORS": 80, "HOPELESS": 14}.items():
        monkeypatch.setattr(stages, name, value)
    full = Estimate.of(*fit_onset(contrast, Smoothing(), False, range(6)).posterior)
    np.testing.assert_allclose(quick[:3], full[:3], atol=0.001 + (full.high - full.low) / 12)


@pytest.mark.parametrize("rate", [200, 250, 80, 60, 40])
def test_moving_the_clock_moves_the_onset_and_nothing_else(rate):
    contrast = contrast_of(planted_pair(strength=6, speakers=4))
    found = []
    for zero in (0, 3e-12, 0.1, 0.3, 0.7, 1.1):
        moved = replace(contrast, frame_times=zero + np.arange(len(contrast.frame_times)) / rate)
        onset = Estimate.of(*fit_onset(moved, Smoothing(), False, range(4)).posterior)
        found.append(np.subtract(onset[:3], zero))
    assert np.ptp(found, axis=0).max() < 1e-5


def test_speakers_alone_give_a_t_interval():
    onsets = np.array([-0.02, -0.01, 0.0, 0.005, 0.025])
    errors = dict(enumerate(onsets / np.sqrt(5 * 4))) | {None: 0}
    estimate = Estimate.of(*normal(0, 0.0003, errors))
    expected = stats.ttest_1samp(onsets, 0).confidence_interval()
    np.testing.assert_allclose(estimate[1:3], expected, atol=0.0005)


@given(st.floats(-0.1, 0.1), st.floats(-0.1, 0.1), st.floats(0.003, 0.03))
def test_the_lag_of_normal_onsets_is_normal(vowel, consonant, sd):
    lag = triplet_onsets(normal(vowel, sd), normal(consonant, sd), 0.9, 0)[2]
    expected = vowel - consonant + np.sqrt(2) * sd * np.array([0, -1.96, 1.96])
    np.testing.assert_allclose(lag[:3], expected, atol=0.0005)


def test_a_shape_that_both_pairs_share_cancels_in_the_lag():
    both = normal([0.1, 0.14], 0.002)
    shared, apart = (triplet_onsets(both, both, chance, 0)[2] for chance in (1, 0))
    assert shared.high < 0.007 < 0.04 < apart.high


def test_precise_triplets_give_a_t_interval():
    lags = np.array([-0.04, 0.04, -0.03, 0.05, 0.01, 0.03])
    mean = mean_over_triplets([Estimate.of(*normal(lag, 0.001)) for lag in lags])
    expected = stats.ttest_1samp(lags, 0).confidence_interval()
    np.testing.assert_allclose(mean, [lags.mean(), *expected], atol=0.001)


def test_doubt_about_the_shape_does_not_average_out_over_triplets():
    noisy, unsure = (Estimate.of(*normal(*own)) for own in ((0, 0.006), ([-0.005, 0.005], 0.003)))
    assert mean_over_triplets([noisy] * 50)[2] < 0.003
    assert mean_over_triplets([unsure] * 50)[2] > 1.96 * 0.005


@given(st.floats(-0.1, 0.1), st.floats(0.001, 0.1), st.floats(0.005, 0.05))
def test_verdicts_agree_with_their_intervals(centre, reach, margin):
    said = verdict(centre - reach, centre + reach, margin)
    assert (said == "synchronous") == (max(-(centre - reach), centre + reach) < margin)
    if "leads" in said:
        assert abs(centre) > reach
        assert (said == "consonant leads") == (centre > 0)
