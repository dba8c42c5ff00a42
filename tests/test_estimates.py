from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from studies import changed, planted_pair, values_of, with_values

from coartic import Corpus, LoadedSignal, Pair, Triplet, find_onsets, methods_paragraph, summarise
from coartic.onsets.estimate.bootstrap import DRAWS, Estimate, mean_over_triplets
from coartic.onsets.synchrony import verdict
from coartic.simulate.planted import Effect, planted_corpus

AB, ABC = Pair("a", "b"), Triplet("a", "b", "c")
QUICK = {"permutations": 199, "groups": {"first": "x1"}, "jobs": 1}


def triplet_study(seed, lag=0.0, shape="critically damped", strength=12.0, **options):
    """The vowel contrast is a third as strong as the consonant's, which starts at 0.15 s."""
    words = {
        "a": Effect(0.15 + lag, strength / 3, shape),
        "b": None,
        "c": Effect(0.15, strength, shape),
    }
    return planted_corpus(words, np.random.default_rng(seed), channels=4, duration=0.32, **options)


def failed_checks(result):
    return set(result.checks.check[~result.checks.passed])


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
    assert (lags.verdict == "synchronous").sum() >= 8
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
    onsets = [
        find_onsets(triplet_study(seed, token_jitter=0.015), ABC, **QUICK).onsets.onset_s[1]
        for seed in range(6)
    ]
    assert np.mean(onsets) == pytest.approx(0.15, abs=0.006)


def test_a_step_is_placed_midway_between_its_frames():
    for onset in (0.1505, 0.1545):
        words = {"a": Effect(onset, 12, "step"), "b": None}
        corpus = planted_corpus(words, np.random.default_rng(0), channels=4, duration=0.3)
        row = find_onsets(corpus, AB, **QUICK).onsets.iloc[0]
        assert row.onset_s == pytest.approx(0.1525, abs=0.0005)
        assert row.onset_low_s < onset < row.onset_high_s


def test_a_second_larger_rise_does_not_drag_the_onset():
    times = np.arange(64) / 200
    first, second = Effect(0.12, rise=0.04).share(times), Effect(0.2, rise=0.06).share(times)
    effect = (1.5 * first + 12 * second)[:, None] * [1, 0, 0, 0]
    for seed in range(4):
        quiet = planted_corpus(
            {"a": None, "b": None}, np.random.default_rng(seed), channels=4, duration=0.32
        )
        corpus = changed(quiet, lambda t: with_values(t, values_of(t) + effect * (t.word == "b")))
        assert find_onsets(corpus, AB, **QUICK).onsets.onset_s[0] == pytest.approx(0.12, abs=0.02)


def test_rises_of_unlike_shapes_widen_the_lag():
    def width(seed, consonant):
        words = {"a": Effect(0.15, 4, "minimum jerk"), "b": None, "c": Effect(0.15, 12, consonant)}
        corpus = planted_corpus(words, np.random.default_rng(seed), channels=4, duration=0.32)
        lag = find_onsets(corpus, ABC, **QUICK).synchrony.iloc[0]
        return lag.lag_high_s - lag.lag_low_s

    ratios = [width(seed, "critically damped") / width(seed, "minimum jerk") for seed in range(5)]
    assert np.median(ratios) > 1.4


def test_doubt_about_the_shape_does_not_average_out_over_triplets():
    noise = np.random.default_rng(0).normal(0, 0.004, (50, 1 + 2 * DRAWS))
    noise[:, 0] = 0
    lags = [Estimate(own, 10, 0.001**2, 0.003**2) for own in noise]
    assert mean_over_triplets(lags[:1]).interval == pytest.approx(lags[0].interval)
    assert mean_over_triplets(lags).interval[1] == pytest.approx(1.96 * 0.003, rel=0.05)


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


@given(st.floats(-0.1, 0.1), st.floats(0.001, 0.1), st.floats(0.005, 0.05))
def test_verdicts_agree_with_their_intervals(centre, reach, margin):
    said = verdict(centre - reach, centre + reach, margin)
    assert (said == "synchronous") == (max(-(centre - reach), centre + reach) < margin)
    if "leads" in said:
        assert abs(centre) > reach
        assert (said == "consonant leads") == (centre > 0)


def test_triplets_that_disagree_widen_their_mean():
    def lags(*values):
        noise = np.random.default_rng(0).normal(0, 0.002, (len(values), 1 + 2 * DRAWS))
        noise[:, 0] = 0
        return [Estimate(value + own, 10) for value, own in zip(values, noise, strict=True)]

    assert verdict(*mean_over_triplets(lags(0, 0, 0, 0)).interval, 0.02) == "synchronous"
    disagreeing = mean_over_triplets(lags(-0.04, 0.04, -0.04, 0.04))
    assert verdict(*disagreeing.interval, 0.02) == "inconclusive"


def test_each_speaker_and_channel_gets_its_own_onset():
    rng, times = np.random.default_rng(0), np.arange(80) / 200

    def plant(token):
        onset = {"s1": 0.12, "s2": 0.15, "s3": 0.18}[token.speaker]
        first, second = Effect(onset).share(times), Effect(0.28).share(times)
        effect = 15 * np.column_stack([first, second, 0 * times, 0 * times])
        return with_values(token, rng.standard_normal((80, 4)) + effect * (token.word == "b"))

    result = find_onsets(changed(planted_pair(), plant), AB)
    np.testing.assert_allclose(result.speakers.onset_s, [0.12, 0.15, 0.18], atol=0.015)
    np.testing.assert_allclose(result.channels.onset_s, [0.15, 0.28, np.nan, np.nan], atol=0.015)


def test_carryover_ends_where_the_difference_does():
    bump = 10 * Effect(0.05, shape="rise and fall", rise=0.08).share(np.arange(60) / 200)[:, None]
    corpus = changed(
        planted_pair(strength=0), lambda t: with_values(t, values_of(t) + bump * (t.word == "b"))
    )
    assert 0.18 < find_onsets(corpus, AB, **QUICK).carryover.until_s[0] <= 0.21
    assert "still differ" in find_onsets(planted_pair(), AB, **QUICK).carryover.note[0]


def test_a_sound_study_passes_every_check():
    assert not failed_checks(find_onsets(triplet_study(0), ABC, **QUICK))


def test_words_recorded_apart_get_a_warning_and_no_onset():
    corpus = changed(planted_pair(), lambda t: with_values(t, values_of(t) + (t.word == "b")))
    result = find_onsets(corpus, AB)
    assert failed_checks(result) == {"differs at the start"}
    assert np.isnan(result.onsets.onset_s[0])
    assert summarise(result).startswith("Warning: The words already differ")


@pytest.mark.parametrize(
    "nuisance",
    [
        lambda t: "morning" if (t.word == "a") != (t.repetition == "1") else "evening",
        lambda t: str(int(t.repetition) + 10 * (t.word == "b")),
    ],
    ids=["category", "trial order"],
)
def test_a_confounded_column_is_named(nuisance):
    corpus = changed(planted_pair(), lambda t: replace(t, metadata={"when": nuisance(t)}))
    result = find_onsets(corpus, AB, **QUICK)
    assert failed_checks(result) == {"confounded column"}
    assert "'when' is confounded" in summarise(result)


def test_durations_that_predict_the_word_are_flagged():
    def shorten(token):
        return with_values(token, values_of(token)[: 48 + 8 * (token.word == "b")])

    result = find_onsets(changed(planted_pair(), shorten), AB, **QUICK)
    assert failed_checks(result) == {"duration predicts the word"}


def test_an_effect_of_one_speaker_is_flagged():
    loud, quiet = planted_pair(strength=25, speakers=4), planted_pair(strength=0, speakers=4)
    tokens = [t for t in loud.tokens if t.speaker == "s2"]
    tokens += [t for t in quiet.tokens if t.speaker != "s2"]
    result = find_onsets(Corpus(tokens), AB, **QUICK)
    assert "One speaker, s2, carries" in summarise(result)


def test_the_methods_paragraph_follows_the_settings():
    result = find_onsets(triplet_study(0, speakers=3), ABC, folds="speaker", margin=0.03, **QUICK)
    text = methods_paragraph(result)
    facts = ["90 tokens from 3 speakers", "199 permutations", "speakers held out", "±30 ms"]
    facts += ["aligned before", "between triplets"]
    assert [fact for fact in facts if fact not in text] == []
    assert "LSTM" not in text
