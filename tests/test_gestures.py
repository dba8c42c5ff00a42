from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import coartic
from coartic import Corpus, InputError, LoadedSignal, Token, Track, find_gestures
from coartic.core.corpus import Exclusion
from coartic.core.tier import Interval, Tier
from coartic.core.token import LoadedTiers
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


@settings(max_examples=25)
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
    assert table.stiffness.notna().tolist() == [False, False, True, True]
    both = find_gestures(corpus_of([twice], word="tat"), segments={"t": "TTz"}).gestures
    np.testing.assert_allclose(both.max_constriction_s, [0.2, 0.7], atol=0.005)


SPALA = {"s": "TTz", "l": "TTz", "p": "LA", "a": "TBz down"}


def spoken(*movements, word="spala"):
    """Each movement is a channel, when it is tightest, and its size towards closure."""
    times, signs = np.arange(400) / 200, {"TTz": 1, "LA": -1, "TBz": -1}
    values = {channel: np.zeros(len(times)) for channel in signs}
    for channel, time, size in movements:
        values[channel] += signs[channel] * size * cosine(times, time - 0.1, 0.1, 0.1)
    return corpus_of([np.column_stack(list(values.values()))], channels=tuple(signs), word=word)


WORD = [("TTz", 0.7, 5), ("LA", 0.8, 7), ("TBz", 0.92, 6), ("TTz", 1.05, 8), ("TBz", 1.2, 6)]
CARRIER = [("LA", 0.2, 12), ("TTz", 0.4, 12), ("LA", 1.4, 12), ("TBz", 1.55, 9), ("TTz", 1.8, 11)]


def test_a_carriers_larger_movements_are_not_the_words():
    table = find_gestures(spoken(*WORD, *CARRIER), segments=SPALA).gestures
    np.testing.assert_allclose(table.max_constriction_s, [0.7, 0.8, 0.92, 1.05], atol=0.005)


def test_a_gesture_that_is_not_there_is_listed_and_stays_out_of_the_means():
    result = find_gestures(spoken(WORD[0], *WORD[2:], ("LA", 1.4, 12)), segments=SPALA)
    assert result.gestures.in_means.tolist() == [True, False, True, True]
    assert result.intervals.c_center_s.isna().all()
    assert "1 of 4 gestures is left out of the means: no movement fits" in coartic.summarise(result)
    assert "nan" not in coartic.summarise(result).replace("consonant", "")


def test_a_word_that_is_there_twice_is_not_guessed_unless_a_tier_of_words_says_which():
    twice = [(channel, time + shift, size) for channel, time, size in WORD for shift in (-0.5, 0.5)]
    corpus = spoken(*twice)
    assert find_gestures(corpus, segments=SPALA).gestures.note.str.startswith("Two readings").all()
    words = LoadedTiers([Tier("words", (Interval(1.15, 1.8, "spala"),))])
    table = find_gestures(Corpus([replace(corpus.tokens[0], annotation=words)]), segments=SPALA)
    assert table.gestures.max_constriction_s[0] == pytest.approx(1.2, abs=0.005)


@settings(max_examples=20)
@given(st.integers(0, 10_000))
def test_whatever_the_signal_constrictions_are_in_order_and_none_serves_twice(seed):
    wander = np.random.default_rng(seed).normal(size=(10, 200, 4)).cumsum(axis=1).cumsum(axis=1)
    corpus = corpus_of(np.sin(wander / 30), channels=("TTx", "TTz", "LA", "TBz"), word="spalt")
    table = find_gestures(corpus, segments=SPALA | {"l": "TT", "t": "TTz"}).gestures
    steps = table.dropna(subset="max_constriction_s").groupby("token").max_constriction_s.diff()
    assert steps.min() > 0


def test_a_moved_gesture_and_a_jumping_sensor_come_first():
    rng, times = np.random.default_rng(1), np.arange(240) / 200
    onsets = 0.2 + rng.normal(0, 0.01, 12) + 0.48 * (np.arange(12) == 3)
    tracks = [rng.normal(10, 1) * cosine(times, onset, 0.12, 0.12) for onset in onsets]
    tracks[7] -= 40 * (times > 0.9)
    table = find_gestures(corpus_of(tracks), "TTz").gestures
    assert (table.doubt[[3, 7]] > 0.9).all()
    assert (table.doubt.drop([3, 7]) < 0.5).all()


def test_counts_and_figures_leave_out_a_release_that_was_not_found():
    result = find_gestures(corpus_of([cosine(np.arange(100) / 200, 0.2, 0.15, 9)] * 3), "TTz")
    assert "0 were found with all seven landmarks, and 3 in part" in coartic.summarise(result)
    lines = [line for c in coartic.plot_gestures(result).collections for line in c.get_segments()]
    (closing,) = [line[:, 0] for line in lines if len(line) == 2 and np.isfinite(line).all()]
    assert closing == pytest.approx([210, 340], abs=5)


def test_the_threshold_on_a_formant():
    from scipy.signal import lfilter

    times, blocks = np.arange(120) / 200, []
    pulses, states = (np.arange(9600) % 160 == 0).reshape(120, 80), np.zeros((5, 2))
    for block, f2 in zip(pulses, 1100 + 900 * cosine(times, 0.2, 0.15, 0.15), strict=True):
        for n, hertz in enumerate([500, f2, 2600, 3500, 4500]):
            poles = [1, -2 * 0.98 * np.cos(2 * np.pi * hertz / 16000), 0.98**2]
            block, states[n] = lfilter([sum(poles)], poles, block, zi=states[n])
        blocks.append(block)
    sound = LoadedSignal(Track(0.1 * np.concatenate(blocks)[:, None], 16000, ("audio",)), True)
    corpus = Corpus([Token("one", "aia", (sound,))])
    for options in ({}, {"features": "formants"}):
        row = find_gestures(corpus, "F2", **options).gestures.iloc[0]
        assert row.onset_s == pytest.approx(analytic(0.2, 0.15, 0.15)[0], abs=0.015)
        assert row.displacement == pytest.approx(900, rel=0.1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "nothing to look for"),
        ({"channels": "TZ"}, "Did you mean 'TTz'"),
        ({"channels": "TTz", "threshold": 20}, "0.2"),
        ({"channels": "F2", "features": "formants"}, "needs audio"),
        ({"channels": "TTz", "corrections": "nowhere"}, "holds no results"),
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
    page = (tmp_path / "gestures" / "tokens.html").read_text("utf-8")
    assert page.count("ema/s") == len(gestures.gestures)
    status, printed = coartic_command(
        "compare", tmp_path / "onsets", tmp_path / "gestures", "--out", tmp_path / "both"
    )
    assert status == 0, printed
    both = coartic.load_result(tmp_path / "both")
    assert len(both.comparison) == 4
    by_pairs, by_threshold = both.tables["lags"].query("triplet == 'all'").itertuples()
    assert by_pairs.lag_low_s < 0 < by_pairs.lag_high_s
    assert 0.02 < by_threshold.lag_low_s < by_threshold.lag_s < by_threshold.lag_high_s < 0.03
    few = coartic.read_corpus(study / "tokens.csv").tokens[:10]
    with pytest.raises(InputError, match="found by --channels"):
        coartic.compare_onsets(onsets, find_gestures(Corpus(few), "TTz"))
    corpus = Corpus(few, [Exclusion("x", "s1", "lik", "A cough.")])
    again = coartic.compare_onsets(
        onsets, find_gestures(corpus, segments=gestures.settings["segments"])
    )
    assert again.excluded.reason.tolist() == ["In gestures: A cough."]


def test_fast_speech_gives_one_movement_to_one_segment(real_data):
    corpus = coartic.read_corpus(
        real_data / "ema" / "mview", words=["SLID"], end="next", offset=-0.1
    )
    segments = dict.fromkeys("SLD", "TTz") | {"IH": "TBz up"}
    table = find_gestures(corpus, segments=segments, vowels=["IH"]).gestures
    assert table.role.tolist() == ["consonant", "consonant", "vowel", "coda"] * 2
    assert table.gesture[~table.in_means].tolist() == ["L", "L"]
    # The /n/ before the fast /s/ is tightest at 0.62 s.
    assert table.start_s[0] + table.max_constriction_s[0] == pytest.approx(0.79, abs=0.02)
    codas = table[table.gesture == "D"]
    # The labels of /d/ are 0.94 to 0.98 s, and 1.30 to 1.34 s.
    np.testing.assert_allclose(codas.start_s + codas.max_constriction_s, [0.96, 1.32], atol=0.02)


def test_agreement_with_labelled_tongue_gestures(real_data):
    folder = real_data / "ema" / "ssff"
    corpus = coartic.read_utterances(folder, sensors={"TT": "tt_pos", "TB": "tb_pos"})
    tiers = {tier.name: tier.intervals for tier in corpus.tokens[0].read_tiers()}
    for sensor in ("TT", "TB"):
        row = find_gestures(corpus, f"{sensor}z", label=f"{sensor}:raise").gestures.iloc[0]
        rise, fall = tiers[sensor]
        found = [row.onset_s, row.max_constriction_s, row.offset_s]
        np.testing.assert_allclose(found, [rise.start, rise.end, fall.end], atol=0.045)
