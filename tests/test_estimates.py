from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from studies import AB, ABC, QUICK, changed, planted_pair, triplet_study, values_of, with_values

from coartic import LoadedSignal, Pair, find_onsets, methods_paragraph
from coartic.onsets.estimate.model import MODEL
from coartic.simulate.planted import Effect, planted_corpus

pytestmark = pytest.mark.usefixtures("no_halves")


@pytest.mark.parametrize("shape", ["critically damped", "linear", "minimum jerk"])
def test_a_weak_contrast_is_detected_later_but_not_placed_later(shape):
    results = [find_onsets(triplet_study(seed, shape=shape), ABC, **QUICK) for seed in range(10)]
    onsets = pd.concat(result.onsets for result in results)
    lags = pd.concat(result.synchrony.iloc[:1] for result in results)
    detected = onsets.groupby("contrast").detected_s.median()
    assert detected.vowel > detected.consonant
    assert abs(lags.lag_s.mean()) < 0.005
    assert (onsets.onset_s - 0.15).abs().median() < 0.006
    assert ((onsets.onset_low_s < 0.15) & (onsets.onset_high_s > 0.15)).sum() >= 17
    assert (lags.verdict == "synchronous").sum() >= 3
    assert set(lags.verdict) <= {"synchronous", "inconclusive"}


@pytest.mark.parametrize(("lag", "expected"), [(0.04, "consonant leads"), (-0.04, "vowel leads")])
def test_a_true_lag_is_recovered(lag, expected):
    result = find_onsets(triplet_study(0, lag), ABC, **QUICK)
    overall = result.synchrony.set_index("triplet").loc["all"]
    assert overall.verdict == expected
    assert overall.lag_s == pytest.approx(lag, abs=0.01)
    assert overall.lag_s == pytest.approx(-result.onsets.onset_s.diff()[1], abs=2e-6)
    assert find_onsets(triplet_study(0, lag), ABC, margin=0.1, **QUICK).synchrony.verdict[0] == (
        "synchronous"
    )


def test_with_jitter_the_onset_is_the_average_tokens():
    studies = [triplet_study(seed, token_jitter=0.015) for seed in range(6)]
    onsets = pd.concat(find_onsets(own, Pair("b", "c"), **QUICK).onsets for own in studies)
    assert onsets.onset_s.mean() == pytest.approx(0.15, abs=0.01)
    assert ((onsets.onset_low_s < 0.15) & (onsets.onset_high_s > 0.15)).sum() >= 5


def test_a_step_is_placed_midway_between_its_frames():
    for onset in (0.1505, 0.1545):
        words = {"a": Effect(onset, 12, "step"), "b": None}
        corpus = planted_corpus(words, np.random.default_rng(0), channels=4, duration=0.3)
        row = find_onsets(corpus, AB, **QUICK).onsets.iloc[0]
        assert row.onset_s == pytest.approx(0.1525, abs=0.0005)
        assert row.onset_low_s < onset < row.onset_high_s


def test_the_onset_is_that_of_a_weak_first_stage():
    times = np.arange(64) / 200
    first, second = Effect(0.12, rise=0.04).share(times), Effect(0.2, rise=0.06).share(times)
    effect = (1.5 * first + 12 * second)[:, None] * [1, 0, 0, 0]
    for seed in range(4):
        quiet = planted_corpus(
            {"a": None, "b": None}, np.random.default_rng(seed), channels=4, duration=0.32
        )
        corpus = changed(quiet, lambda t: with_values(t, values_of(t) + effect * (t.word == "b")))
        row = find_onsets(corpus, AB, **QUICK).onsets.iloc[0]
        assert row.onset_low_s < 0.12 < row.onset_high_s < 0.14


def test_speakers_differences_widen_onsets_but_cancel_in_the_lag():
    result = find_onsets(triplet_study(1, strength=30, speaker_jitter=0.02), ABC, **QUICK)
    onset, lag = result.onsets.iloc[1], result.synchrony.iloc[0]
    assert lag.lag_high_s - lag.lag_low_s < onset.onset_high_s - onset.onset_low_s


@pytest.mark.parametrize(("scale", "rate"), [(1e-6, 200), (1e5, 200), (1, 1000), (1, 100)])
def test_units_and_frame_rates_do_not_move_the_onset(scale, rate):
    def convert(token):
        track = token.signals[0].track.on_clock(0, rate)
        track = replace(track, values=track.values * scale, look_ahead=0.0)
        return replace(token, signals=(LoadedSignal(track),))

    corpus = changed(planted_pair(strength=12, speakers=6), convert)
    assert find_onsets(corpus, AB, **QUICK).onsets.onset_s[0] == pytest.approx(0.15, abs=0.01)


def test_noise_free_tracks_still_get_their_onset():
    rise = Effect(0.15).share(np.arange(60) / 200)[:, None] * np.ones(4)
    corpus = changed(planted_pair(), lambda t: with_values(t, rise * (t.word == "b")))
    assert find_onsets(corpus, AB, **QUICK).onsets.onset_s[0] == pytest.approx(0.15, abs=0.005)


def test_no_number_is_given_where_no_onset_can_be_placed():
    result = find_onsets(triplet_study(0, strength=1e-9), ABC, **QUICK)
    assert result.onsets.onset_s.isna().all()
    assert set(result.synchrony.verdict) == {"inconclusive"}
    assert result.synchrony.lag_s.isna().all()


def test_the_lead_over_the_landmark():
    corpus = changed(planted_pair(strength=12), lambda token: replace(token, landmark=0.22))
    row = find_onsets(corpus, AB, **QUICK).onsets.iloc[0]
    assert row.lead_s == pytest.approx(0.22 - row.onset_s, abs=1e-5)
    assert row.lead_low_s < 0.07 < row.lead_high_s


def test_each_speaker_and_channel_gets_its_own_onset():
    rng, times = np.random.default_rng(0), np.arange(80) / 200

    def plant(token):
        onset = {"s1": 0.12, "s2": 0.15, "s3": 0.18}[token.speaker]
        first, second = Effect(onset).share(times), Effect(0.28).share(times)
        effect = 15 * np.column_stack([first, second, 0 * times, 0 * times])
        return with_values(token, rng.standard_normal((80, 4)) + effect * (token.word == "b"))

    result = find_onsets(changed(planted_pair(), plant), AB)
    np.testing.assert_allclose(result.speakers.onset_s, [0.12, 0.15, 0.18], atol=0.015)
    np.testing.assert_allclose(result.channels.onset_s, [0.15, 0.28, np.nan, np.nan], atol=0.02)


def test_carryover_ends_where_the_difference_does():
    bump = 10 * Effect(0.05, shape="rise and fall", rise=0.08).share(np.arange(60) / 200)[:, None]
    corpus = changed(
        planted_pair(strength=0), lambda t: with_values(t, values_of(t) + bump * (t.word == "b"))
    )
    assert 0.18 < find_onsets(corpus, AB, **QUICK).carryover.until_s[0] <= 0.21
    assert "still differ" in find_onsets(planted_pair(), AB, **QUICK).carryover.note[0]


def test_the_methods_paragraph_follows_the_settings():
    result = find_onsets(triplet_study(0, speakers=3), ABC, folds="speaker", margin=0.03, **QUICK)
    text = methods_paragraph(result)
    facts = ["90 tokens from 3 speakers", "199 permutations", "speakers held out", "±30 ms"]
    facts += ["weak stage", "Speakers were lined up", "aligned at"]
    assert [fact for fact in facts if fact not in text] == []
    assert "LSTM" not in text
    assert result.settings["model"] == MODEL._asdict()


def test_speakers_far_apart_give_their_mean_onset_and_each_their_own():
    shifts, times = np.linspace(-0.05, 0.05, 8), np.arange(80) / 200

    def plant(token):
        onset = 0.18 + shifts[int(token.speaker[1:]) - 1]
        effect = 10 * Effect(onset).share(times)[:, None] * [1, 0, 0, 0] * (token.word == "b")
        return replace(with_values(token, values_of(token) + effect), landmark=onset + 0.05)

    corpus = changed(planted_pair(strength=0, speakers=8, duration=0.4), plant)
    result = find_onsets(corpus, AB, **QUICK)
    row = result.onsets.iloc[0]
    assert row.onset_s == pytest.approx(0.18, abs=0.008)
    np.testing.assert_allclose(result.speakers.onset_s, 0.18 + shifts, atol=0.012)
    # The speakers' own scatter sets the interval: that of a t-test on their true onsets.
    reach = 2.365 * shifts.std(ddof=1) / np.sqrt(len(shifts))
    assert row.onset_high_s - row.onset_s == pytest.approx(reach, rel=0.25)
    # Their landmarks move with them, so none of that scatter is left in the lead.
    assert row.lead_s - row.lead_low_s < reach / 2


def test_a_jittered_step_is_not_taken_for_an_earlier_rise():
    for seed in range(3):
        corpus = triplet_study(seed, shape="step", strength=9, token_jitter=0.008)
        np.testing.assert_allclose(
            find_onsets(corpus, ABC, **QUICK).onsets.onset_s, 0.15, atol=0.008
        )


@settings(max_examples=12)
@given(st.integers(0, 999), st.floats(1, 12), st.integers(1, 4), st.floats(0, 0.02))
def test_word_order_changes_nothing_and_no_interval_follows_a_lasting_detection(
    seed, strength, speakers, jitter
):
    corpus = planted_pair(seed, strength=strength, speakers=speakers, token_jitter=jitter)
    forth, back = (find_onsets(corpus, pair, **QUICK) for pair in (AB, Pair("b", "a")))
    numbers = forth.onsets.select_dtypes("number").columns
    pd.testing.assert_frame_equal(forth.onsets[numbers], back.onsets[numbers], check_exact=True)
    np.testing.assert_allclose(forth.signals.difference, -back.signals.difference)
    row, stretches = forth.onsets.iloc[0], forth.stretches
    assert np.isnan(row.onset_s) == np.isnan(row.detected_s)
    assert not (row.onset_low_s > stretches.start_s[stretches.end_s > 0.29]).any()
    assert np.isnan(row.onset_s) or row.onset_low_s <= row.onset_s <= row.onset_high_s


def test_speakers_who_each_differ_in_their_own_way_are_detected_and_placed():
    rise = 3 * Effect(0.15).share(np.arange(60) / 200)[:, None]

    def plant(token):
        sign = (token.word == "b") * (-1) ** int(token.speaker[1:])
        return with_values(token, values_of(token) + sign * rise)

    corpus = changed(planted_pair(strength=0, speakers=6), plant)
    row = find_onsets(corpus, AB, **QUICK).onsets.iloc[0]
    assert row.detected_s < 0.2
    assert row.onset_low_s < 0.15 < row.onset_high_s < 0.22
