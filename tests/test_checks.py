"""What is allowed for without being asked, and the checks that withhold a verdict."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.signal import butter, sosfiltfilt
from studies import (
    AB,
    ABC,
    QUICK,
    changed,
    planted_pair,
    tone_audio,
    triplet_study,
    values_of,
    with_values,
)

from coartic import (
    Corpus,
    LoadedSignal,
    Token,
    Track,
    Triplet,
    find_onsets,
    methods_paragraph,
    summarise,
)
from coartic.onsets.describe.wording import checks_in_words
from coartic.simulate.planted import Effect, planted_corpus

pytestmark = pytest.mark.usefixtures("no_halves")

TIMES = np.arange(64) / 200


def failed_checks(result):
    return set(result.checks.check[~result.checks.passed])


def covers(onsets, truth):
    return (onsets.onset_low_s <= truth) & (truth <= onsets.onset_high_s)


def spoken(clock, seed=0):
    """A triplet in a moving carrier. `clock(token, rng)` gives the time in it at each frame."""
    rng = np.random.default_rng(seed)

    def speak(token):
        times = clock(token, rng)
        values = 8 * np.sin(2 * np.pi * 4 * times[:, None] + np.arange(4))
        values[:, 0] += 6 * Effect(0.15).share(times) * (token.word == "a")
        values[:, 1] += 12 * Effect(0.15).share(times) * (token.word == "c")
        return with_values(token, values + rng.standard_normal(values.shape))

    return changed(triplet_study(seed), speak)


def audio_study(onsets, seed=0, landmark=None, count=10):
    rng, tokens = np.random.default_rng(seed), []
    for number in range(count):
        for word, onset in onsets.items():
            audio = Track(tone_audio("b", rng, onset=onset)[:, None], 16000, ("audio",))
            signals = (LoadedSignal(audio, is_audio=True),)
            tokens.append(Token(f"{word}{number}", word, signals, landmark=landmark))
    return Corpus(tokens)


def test_a_sound_study_passes_every_check():
    assert not failed_checks(find_onsets(triplet_study(0), ABC, **QUICK))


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
    said = checks_in_words(result).set_index("statement")
    assert said.passed["The words do not differ at the start"] == "1 of 1"
    assert said.failed["The word is not confounded with the column 'when'"] == "a–b"


def test_an_effect_of_one_speaker_is_flagged():
    loud, quiet = planted_pair(strength=25, speakers=4), planted_pair(strength=0, speakers=4)
    tokens = [t for t in loud.tokens if t.speaker == "s2"]
    tokens += [t for t in quiet.tokens if t.speaker != "s2"]
    result = find_onsets(Corpus(tokens), AB, **QUICK)
    assert "One speaker, s2, carries" in summarise(result)


def test_a_failed_check_withholds_the_verdict_unless_the_column_is_harmless():
    corpus = changed(triplet_study(0, 0.04), lambda t: replace(t, metadata={"vowel": t.word}))
    withheld = find_onsets(corpus, ABC, **QUICK).synchrony
    assert set(withheld.verdict) == {"inconclusive"}
    assert set(withheld.withheld_by) == {"confounded column"}
    assert withheld.lag_low_s.min() > 0
    given = find_onsets(corpus, ABC, harmless="Vowel", **QUICK).synchrony
    assert set(given.verdict) == {"consonant leads"}


@pytest.mark.parametrize("strength", [0, 8])
def test_an_offset_from_recording_in_blocks_is_no_onset(strength):
    offsets = np.random.default_rng(0).normal(0, 1.5, (6, 4))

    def record(token):
        offset = offsets[int(token.speaker[1:]) - 1] * (token.word == "b")
        return with_values(token, values_of(token) + offset)

    corpus = changed(planted_pair(strength=strength, speakers=6), record)
    result = find_onsets(corpus, AB, **QUICK)
    assert result.onsets.has_offset[0]
    assert result.onsets.onset_s[0] == pytest.approx(
        0.15 if strength else np.nan, abs=0.015, nan_ok=True
    )
    assert not failed_checks(result)


def test_an_offset_that_all_speakers_share_may_be_an_earlier_onset():
    corpus = changed(planted_pair(), lambda t: with_values(t, values_of(t) + (t.word == "b")))
    result = find_onsets(corpus, AB, **QUICK)
    assert failed_checks(result) == {"differs at the start"}
    assert summarise(result).startswith("Warning:")


def test_starts_labelled_apart_are_undone():
    result = find_onsets(spoken(lambda t, _: TIMES + 0.012 * (t.word == "a")), ABC, **QUICK)
    assert abs(result.onsets.start_shift_s[0]) == pytest.approx(0.012, abs=0.002)
    assert np.isnan(result.onsets.start_shift_s[1])
    assert result.synchrony.lag_s[0] == pytest.approx(0, abs=0.007)
    assert "a shift between the words' carriers in 1 of 2" in methods_paragraph(result)


def test_starts_too_far_apart_withhold_the_verdict():
    result = find_onsets(spoken(lambda t, _: TIMES + 0.06 * (t.word == "a")), ABC, **QUICK)
    assert failed_checks(result) & {"starts far apart", "differs at the start"}
    assert set(result.synchrony.verdict) == {"inconclusive"}


@pytest.mark.parametrize("pace", [1.0, 0.85])
def test_a_longer_word_is_flagged_only_if_it_may_have_been_said_slower(pace):
    corpus = spoken(lambda t, _: TIMES * (pace if t.word == "c" else 1))
    corpus = changed(corpus, lambda t: with_values(t, values_of(t)[: 54 + 10 * (t.word == "c")]))
    failed = failed_checks(find_onsets(corpus, ABC, **QUICK))
    assert ("duration predicts the word" in failed) == (pace < 1)


def test_speaking_rate_may_vary_by_a_fifth():
    results = [
        find_onsets(spoken(lambda _, rng: TIMES / rng.uniform(0.8, 1.2), seed), ABC, **QUICK)
        for seed in range(5)
    ]
    onsets = pd.concat(result.onsets for result in results)
    assert covers(onsets, 0.15).sum() >= 8
    assert not any("leads" in result.synchrony.verdict[0] for result in results)


def test_a_zero_phase_filter_is_found_and_allowed_for():
    lowpass, results = butter(4, 12, fs=200, output="sos"), []
    for seed in range(5):
        words = {"a": Effect(0.35, 8), "b": None, "c": Effect(0.35, 24)}
        corpus = planted_corpus(words, np.random.default_rng(seed), channels=4, duration=0.7)
        corpus = changed(
            corpus, lambda t: with_values(t, sosfiltfilt(lowpass, values_of(t), axis=0)[40:105])
        )
        results.append(find_onsets(corpus, ABC, **QUICK))
    onsets = pd.concat(result.onsets for result in results)
    assert onsets.filter_hz.between(8, 16).all()
    assert onsets.detected_s.median() < 0.15
    assert covers(onsets, 0.15).sum() >= 8
    assert not any("leads" in result.synchrony.verdict[0] for result in results)
    assert find_onsets(triplet_study(0), ABC, **QUICK).onsets.filter_hz.isna().all()


def test_an_abrupt_sound_is_placed_where_it_begins_and_not_where_a_window_reaches_it():
    truth = np.linspace(0.15, 0.16, 8)
    studies = [audio_study({"a": 1.0, "b": onset}, seed) for seed, onset in enumerate(truth)]
    quick = QUICK | {"groups": {"energy": "c0"}}
    onsets = pd.concat(find_onsets(corpus, AB, **quick).onsets for corpus in studies)
    assert (onsets.onset_s - truth).abs().median() < 0.006
    assert covers(onsets, truth).all()


@pytest.mark.parametrize(("landmark", "is_flagged"), [(0.1, True), (0.2, False)])
def test_a_vowel_heard_only_after_the_consonant_began_withholds_the_verdict(landmark, is_flagged):
    corpus = audio_study({"x": 0.15, "y": 1.0, "z": 0.08}, landmark=landmark, count=200)
    result = find_onsets(corpus, Triplet("x", "y", "z"), **QUICK | {"groups": {"energy": "c0"}})
    assert ("The vowels in x–y" in summarise(result)) == is_flagged
    assert result.synchrony.withheld_by[0] == "vowel may be hidden" * is_flagged
    assert result.synchrony.verdict[0] == ("inconclusive" if is_flagged else "consonant leads")


@pytest.mark.parametrize(
    ("size", "keep"),
    [
        ({"speakers": 20, "repetitions": 1}, lambda t: t),
        ({"speakers": 2}, lambda t: t),
        ({}, lambda t: None if t.word == "b" and int(t.repetition) > 3 else t),
        ({}, lambda t: replace(t, signals=(LoadedSignal(every_fifth(t.signals[0].track)),))),
    ],
    ids=["one token each", "two speakers", "unequal counts", "40 frames a second"],
)
def test_ordinary_designs(size, keep):
    studies = [changed(triplet_study(seed, **size), keep) for seed in range(4)]
    onsets = pd.concat(find_onsets(corpus, ABC, **QUICK).onsets for corpus in studies)
    assert covers(onsets, 0.15).sum() >= 7
    assert (onsets.onset_s - 0.15).abs().median() < 0.015
    assert onsets.strength.between(2, 20).all()


def every_fifth(track):
    return replace(track, values=track.values[::5], rate=track.rate / 5)


@pytest.mark.parametrize("shift", [0.015, 0.03])
def test_a_shift_is_no_onset_where_the_carrier_is_at_rest_at_first(shift):
    for seed in range(3):
        rng = np.random.default_rng(seed)

        def speak(token, rng=rng):
            times = TIMES + shift * (token.word == "b") + rng.normal(0, 0.005)
            values = rng.standard_normal((64, 4))
            values[:, 0] += 40 * Effect(0.07, shape="minimum jerk").share(times)
            values[:, 1] += 8 * Effect(0.22).share(times) * (token.word == "b")
            return with_values(token, values)

        row = find_onsets(changed(planted_pair(speakers=6), speak), AB, **QUICK).onsets.iloc[0]
        assert row.start_shift_s == pytest.approx(-shift, abs=0.003)
        assert row.onset_s == pytest.approx(0.22 - shift / 2, abs=0.015)
