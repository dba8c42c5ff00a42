import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import coartic
from coartic import Corpus, InputError, LoadedSignal, Token, Track, find_gestures
from coartic.tables.landmarks import TIMES


def cosine(times, onset, closing, opening):
    """Up and straight down again. Speed is a half sine, so it crosses a share s at asin(s) / pi."""
    return np.sin(np.pi / 2 * np.clip((times - onset) / closing, 0, 1)) ** 2 - (
        np.sin(np.pi / 2 * np.clip((times - onset - closing) / opening, 0, 1)) ** 2
    )


def analytic(onset, closing, opening, threshold=0.2):
    edge = np.arcsin(threshold) / np.pi
    shares = np.array([edge, 0.5, 1 - edge])
    return [*(onset + closing * shares), onset + closing, *(onset + closing + opening * shares)]


def corpus_of(tracks, rate=200, channels=("TTz",), word="ta"):
    signals = (LoadedSignal(Track(np.reshape(v, (len(v), -1)), rate, channels)) for v in tracks)
    return Corpus([Token(str(n), word, (signal,)) for n, signal in enumerate(signals)])


@given(
    st.floats(0.15, 0.25),
    st.floats(0.1, 0.2),
    st.floats(0.8, 1.25),
    st.sampled_from([100, 200]),
    st.sampled_from([0.2, 0.4]),
)
def test_landmarks_are_within_a_sample_of_the_analytic_ones(onset, closing, ratio, rate, threshold):
    values = 10 * cosine(np.arange(rate) / rate, onset, closing, closing * ratio)
    row = find_gestures(corpus_of([values], rate), "TTz", threshold=threshold).gestures.iloc[0]
    expected = analytic(onset, closing, closing * ratio, threshold)
    np.testing.assert_allclose(row[TIMES].astype(float), expected, atol=1 / rate)
    assert (row.displacement, row.stiffness) == pytest.approx((10, np.pi / 2 / closing), rel=0.04)
    assert row.note == ""


def test_tangential_speed_and_downward_gestures():
    shape = cosine(np.arange(200) / 200, 0.2, 0.15, 0.15)
    corpus = corpus_of([np.outer(shape, [3, -4])], channels=("TTx", "TTz"))
    table = find_gestures(corpus, ["TT:down", "TTz down", "TTx front"]).gestures
    np.testing.assert_allclose(table[TIMES], [analytic(0.2, 0.15, 0.15)] * 3, atol=0.005)
    np.testing.assert_allclose(table.displacement, [5, 4, 3], rtol=0.02)


def test_mviews_threshold_counts_from_the_speed_minimum():
    times = np.arange(30, 150) / 200
    swing = np.column_stack([60 * times, 10 * np.cos(2 * np.pi * (times - 0.5) / 0.4)])
    corpus = corpus_of([swing], channels=("TTx", "TTz"))
    fine = np.linspace(0.3, 0.4, 2001)
    speed = np.hypot(60, 50 * np.pi * np.sin(2 * np.pi * (fine - 0.5) / 0.4))
    for base, floor in (("range", 60), ("peak", 0)):
        onset = find_gestures(corpus, "TT", threshold=0.5, threshold_of=base).gestures.onset_s[0]
        assert onset + 0.15 == pytest.approx(
            fine[np.argmax(speed > (floor + speed.max()) / 2)], abs=0.005
        )


def test_landmarks_are_stable_under_sensor_noise():
    noise = np.random.default_rng(0).normal(0, 0.1, (200, 200))
    table = find_gestures(
        corpus_of(10 * cosine(np.arange(200) / 200, 0.2, 0.12, 0.12) + noise), "TTz"
    ).gestures
    errors = np.abs(table[TIMES].to_numpy() - analytic(0.2, 0.12, 0.12))
    assert (np.percentile(errors, 95, axis=0) < 0.01).all()
    assert find_gestures(corpus_of(noise), "TTz").gestures.note.eq("No clear gesture.").all()


def test_doubtful_tokens_say_why():
    times = np.arange(200) / 200
    twice = cosine(times, 0.1, 0.1, 0.1) + 0.9 * cosine(times, 0.6, 0.1, 0.1)
    tracks = [0 * times, cosine(times, -0.05, 0.2, 0.2), twice, cosine(times, 0.7, 0.15, 9)]
    table = find_gestures(corpus_of(tracks), "TTz").gestures
    causes = ["No clear", "under way", "nearly as large", "release"]
    assert all(cause in note for cause, note in zip(causes, table.note, strict=True))
    assert table.onset_s.notna().tolist() == [False, False, True, True]
    both = find_gestures(corpus_of([twice], word="tat"), segments={"t": "TTz"}).gestures
    np.testing.assert_allclose(both.max_constriction_s, [0.2, 0.7], atol=0.005)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "nothing to look for"),
        ({"channels": "TZ"}, "Did you mean 'TTz'"),
        ({"channels": "TTz", "threshold": 20}, "0.2"),
    ],
)
def test_bad_requests(options, message):
    with pytest.raises(InputError, match=message):
        find_gestures(corpus_of([np.arange(50.0)]), **options)


def test_the_threshold_shows_a_lag_that_minimal_pairs_do_not(tmp_path, coartic_command):
    coartic_command("simulate", "gestures", study := tmp_path / "study")
    for command in ("onsets", "gestures"):
        options = ["--study", study / "study.toml", "--out", tmp_path / command]
        status, printed = coartic_command(command, study / "tokens.csv", *options)
        assert status == 0, printed
    onsets, gestures = (coartic.load_result(tmp_path / name) for name in ("onsets", "gestures"))
    assert onsets.synchrony.verdict[0] == "synchronous"
    overall = gestures.coordination.query("speaker == 'all'").set_index(
        ["syllable_type", "measure"]
    )
    # Minimum-jerk speed reaches a fifth of its peak after 12.8% of the movement.
    assert overall.mean_s["singleton", "cv_lag"] == pytest.approx(0.128 * (0.28 - 0.09), abs=0.004)
    shift = overall.mean_s["singleton"] - overall.mean_s["cluster"]
    np.testing.assert_allclose(
        shift[["left_edge", "c_center", "right_edge"]], [0, 0.035, 0.07], atol=0.004
    )
    assert overall.sd_s["both"].drop("cv_lag").idxmin() == "left_edge"
    tiers = coartic.read_tiers(
        tmp_path / "gestures" / "marked-textgrids" / "ema" / "s1_01_lik.TextGrid"
    )
    assert [len(tier.intervals) for tier in tiers if tier.is_points] == [7, 7, 7]
    assert (tmp_path / "gestures" / "tokens.html").read_text("utf-8").count("<svg") == len(
        gestures.gestures
    )
    status, printed = coartic_command(
        "compare", tmp_path / "onsets", tmp_path / "gestures", "--out", tmp_path / "both"
    )
    assert status == 0, printed
    assert len(coartic.load_result(tmp_path / "both").comparison) == 4


def test_agreement_with_labelled_tongue_gestures(real_data):
    folder = real_data / "ema" / "ssff"
    corpus = coartic.read_utterances(folder, sensors={"TT": "tt_pos", "TB": "tb_pos"})
    tiers = {tier.name: tier.intervals for tier in corpus.tokens[0].read_tiers()}
    for sensor in ("TT", "TB"):
        row = find_gestures(corpus, f"{sensor}z", label=f"{sensor}:raise").gestures.iloc[0]
        rise, fall = tiers[sensor]
        found = [row.onset_s, row.max_constriction_s, row.offset_s]
        np.testing.assert_allclose(found, [rise.start, rise.end, fall.end], atol=0.045)
