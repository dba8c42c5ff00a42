"""The fit of a rise: its shortcuts, lining speakers up, and what triplets learn from each other."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from studies import changed, planted_pair, tone_audio, values_of, with_values

from coartic import Corpus, LoadedSignal, Pair, Token, Track, Triplet, find_onsets, summarise
from coartic.onsets.design import Design
from coartic.onsets.estimate import fit
from coartic.onsets.estimate.alignment import align_speakers
from coartic.onsets.estimate.projection import project, rising_part
from coartic.simulate.planted import Effect, planted_corpus

QUICK = {"permutations": 199, "groups": {"first": "x1"}, "jobs": 1}
TIMES = np.arange(80) / 200


def projection_of(corpus, anchor=34):
    is_b = np.array([token.word == "b" for token in corpus.tokens])
    speaker = np.array([int(token.speaker[1:]) - 1 for token in corpus.tokens])
    block = np.array([int(token.repetition) - 1 for token in corpus.tokens])
    frames = np.stack([values_of(token) for token in corpus.tokens])
    return project(frames, TIMES[: frames.shape[1]], Design(is_b, speaker, speaker, block), anchor)


def shifted_speakers(shifts, seed=0, strength=10):
    """Word "b" starts to differ at 0.18 s plus each speaker's shift, 50 ms before a landmark."""

    def plant(token):
        onset = 0.18 + shifts[int(token.speaker[1:]) - 1]
        effect = strength * Effect(onset).share(TIMES)[:, None] * [1, 0, 0, 0] * (token.word == "b")
        return replace(with_values(token, values_of(token) + effect), landmark=onset + 0.05)

    return changed(planted_pair(seed, strength=0, speakers=len(shifts), duration=0.4), plant)


@pytest.mark.parametrize("shape", ["exponential", "linear", "raised cosine", "minimum jerk"])
@pytest.mark.parametrize("strength", [3, 10, 40, 200])
def test_searching_a_part_of_the_family_finds_what_all_of_it_does(monkeypatch, strength, shape):
    words = {"a": None, "b": Effect(0.15, strength, shape)}
    corpus = planted_corpus(words, np.random.default_rng(0), channels=4, token_jitter=0.004)
    part = rising_part(projection_of(corpus))
    quick = fit.fit_family(part).forms
    monkeypatch.setattr(fit, "HOPELESS", 1e12)
    full = fit.fit_family(part).forms
    likely = full.support > full.support.max() - 3
    np.testing.assert_allclose(quick.support[likely], full.support[likely], atol=0.05)
    np.testing.assert_allclose(quick.onsets[likely], full.onsets[likely], atol=0.0003)


def test_the_slopes_that_the_bootstrap_uses_are_those_of_a_refit(monkeypatch):
    part = rising_part(projection_of(planted_pair(strength=4, speakers=6)))
    before = fit.fit_family(part)
    monkeypatch.setattr(fit, "model_noise", lambda _: before.noise)
    change = 0.003 * np.random.default_rng(0).standard_normal(len(part.times))
    after = fit.fit_family(replace(part, values=part.values + np.outer(part.design.is_b, change)))
    best = before.forms.support.argmax()
    moved = after.forms.onsets[best] - before.forms.onsets[best]
    assert moved == pytest.approx(before.forms.slopes[best] @ change, rel=0.05)


@settings(max_examples=30)
@given(st.lists(st.floats(-0.1, 0.1), min_size=3, max_size=3), st.integers(2, 78))
def test_lining_up_keeps_the_mean_time_of_every_frame(shifts, anchor):
    whole = projection_of(planted_pair(duration=0.4), anchor)
    clock = replace(whole, values=np.tile(whole.times, (len(whole.values), 1)))
    if aligned := align_speakers(clock, np.array(shifts)):
        taken_from = aligned.times + aligned.moved[whole.design.speaker, None]
        np.testing.assert_allclose(aligned.values, taken_from)
        np.testing.assert_allclose(whole.design.weights @ aligned.values, aligned.times)
        assert min(2, anchor) <= aligned.anchor < len(aligned.times)


def test_speakers_far_apart_give_their_mean_onset_and_each_their_own():
    shifts = np.linspace(-0.05, 0.05, 8)
    result = find_onsets(shifted_speakers(shifts), Pair("a", "b"), **QUICK)
    row = result.onsets.iloc[0]
    assert row.onset_s == pytest.approx(0.18, abs=0.005)
    np.testing.assert_allclose(result.speakers.onset_s, 0.18 + shifts, atol=0.007)
    # The speakers' own scatter sets the interval: that of a t-test on their true onsets.
    reach = 2.365 * shifts.std(ddof=1) / np.sqrt(len(shifts))
    assert row.onset_high_s - row.onset_s == pytest.approx(reach, rel=0.2)
    # Their landmarks move with them, so none of that scatter is left in the lead.
    assert row.lead_high_s - row.lead_s < reach / 2


def test_a_jittered_step_is_not_taken_for_an_earlier_rise():
    words = {"a": Effect(0.15, 3, "step"), "b": None, "c": Effect(0.15, 9, "step")}
    for seed in range(3):
        rng = np.random.default_rng(seed)
        corpus = planted_corpus(words, rng, channels=4, duration=0.3, token_jitter=0.008)
        onsets = find_onsets(corpus, Triplet("a", "b", "c"), **QUICK).onsets.onset_s
        np.testing.assert_allclose(onsets, 0.15, atol=0.005)


def test_a_weak_rise_that_ends_in_contact_is_not_placed_late():
    shape, lags = "speeding into contact", []
    words = {"a": Effect(0.15, 3, shape), "b": None, "c": Effect(0.15, 9, shape)}
    for seed in range(12):
        corpus = planted_corpus(words, np.random.default_rng(seed), channels=4, duration=0.34)
        lags.append(find_onsets(corpus, Triplet("a", "b", "c"), **QUICK).synchrony.lag_s[0])
    assert abs(np.nanmean(lags)) < 0.006


def test_triplets_together_learn_a_shape_that_each_alone_mistakes():
    triplets, words = [Triplet(f"a{n}", f"b{n}", f"c{n}") for n in range(12)], {}
    for n in range(12):
        words |= {f"a{n}": Effect(0.15, 3, "linear"), f"b{n}": None, f"c{n}": Effect(0.15, 9)}
    corpus = planted_corpus(words, np.random.default_rng(0), channels=4, duration=0.32)
    together = find_onsets(corpus, triplets, **QUICK).synchrony.iloc[:12]
    alone = pd.concat(find_onsets(corpus, own, **QUICK).synchrony.iloc[:1] for own in triplets)
    assert abs(together.lag_s.mean()) < min(0.004, abs(alone.lag_s.mean()))


@pytest.mark.parametrize(("landmark", "is_flagged"), [(0.1, True), (0.2, False)])
def test_a_vowel_heard_only_after_the_consonant_began_is_flagged(landmark, is_flagged):
    rng, tokens = np.random.default_rng(0), []
    for number in range(10):
        for word, onset in (("x", 0.15), ("y", 1.0), ("z", 0.08)):
            audio = Track(tone_audio("b", rng, onset=onset)[:, None], 16000, ("audio",))
            signals = (LoadedSignal(audio, is_audio=True),)
            tokens.append(Token(f"{word}{number}", word, signals, landmark=landmark))
    result = find_onsets(Corpus(tokens), Triplet("x", "y", "z"), permutations=199, jobs=1)
    assert result.checks.query("check == 'vowel may be hidden'").passed.tolist() == [not is_flagged]
    assert ("The vowels in x–y" in summarise(result)) == is_flagged
