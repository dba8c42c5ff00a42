from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from coartic import Corpus, Pair, Triplet, find_onsets, measure_tracks, read_corpus

pytestmark = pytest.mark.usefixtures("no_halves")


def test_mandarin_detections_are_near_the_authors(real_data):
    corpus = read_corpus(real_data / "mandarin-triplet" / "tracks.csv")
    result = find_onsets(corpus, Triplet("lailuwei", "lailiwei", "laiyiwei"), channels="F2")
    np.testing.assert_allclose(result.onsets.detected_s, [0.232, 0.218], atol=0.04)


def test_both_grid_contrasts_are_found(real_data):
    corpus = read_corpus(real_data / "grid" / "tokens.csv")
    onsets = find_onsets(corpus, Triplet("g", "j", "k"), strata="context").onsets
    assert (onsets.p_value < 0.01).all()
    assert onsets.detected_s.between(0.04, 0.22).all()


def test_a_real_word_does_not_differ_from_itself(real_data):
    corpus, found = read_corpus(real_data / "grid" / "tokens.csv"), 0
    for seed in range(60):
        own = [token for token in corpus.tokens if token.word == "bdgjk"[seed % 5]]
        halves = np.random.default_rng(seed).permutation(list("xy" * 20)).tolist()
        split = Corpus([replace(t, word=half) for t, half in zip(own, halves, strict=True)])
        result = find_onsets(split, Pair("x", "y"), strata="context", permutations=199, jobs=1)
        found += result.onsets.detected_s.notna().sum()
    assert found <= 7


def test_the_mandarin_lag_does_not_hang_on_the_choice_of_channels(real_data):
    corpus = read_corpus(real_data / "mandarin-triplet" / "tracks.csv")
    triplet = Triplet("lailuwei", "lailiwei", "laiyiwei")
    everything = find_onsets(corpus, triplet, permutations=199)
    ema = [name for name in everything.channels.channel.unique() if name[-1] in "xyz"]
    fewer = [name for name in ema if name[-1] != "y" and name[0] != "J"]
    results = [find_onsets(corpus, triplet, channels=own, permutations=199) for own in (ema, fewer)]
    lags = pd.concat(result.synchrony.iloc[:1] for result in (everything, *results))
    assert (len(ema), lags.lag_s.count()) == (18, 3)
    assert lags.lag_low_s.max() < lags.lag_s.mean() < lags.lag_high_s.min()


def test_halves_of_a_real_contrast_agree(real_data):
    tokens = read_corpus(real_data / "grid" / "tokens.csv").tokens
    pairs = [Pair(*words) for words in ("bd", "bg", "dg", "gj", "dj", "bj")]
    first, second = (
        find_onsets(Corpus(tokens[half::2]), pairs, strata="context", permutations=199).onsets
        for half in (0, 1)
    )
    overlap = (first.onset_low_s < second.onset_high_s) & (second.onset_low_s < first.onset_high_s)
    assert overlap.sum() >= 5


def test_measured_recordings_give_the_onsets_of_their_audio(real_data):
    corpus = read_corpus(real_data / "dsp-words" / "tokens.csv", words=["yuyin", "yuyan"])
    direct, again = (
        find_onsets(source, Pair("yuyin", "yuyan"), groups={"level": "c0"}, permutations=99).onsets
        for source in (corpus, Corpus.from_frame(measure_tracks(corpus).tracks))
    )
    pd.testing.assert_frame_equal(direct, again, atol=1e-5)
