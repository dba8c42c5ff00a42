"""Triplet studies whose onsets are known, and how an analysis of them is scored."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.signal import butter, iirpeak, lfilter, sosfiltfilt

import coartic
from coartic.simulate.planted import Effect, planted_corpus

TRIPLET = coartic.Triplet("a", "b", "c")
JITTER = {"token_jitter": 0.008, "speaker_jitter": 0.010}


class Study(NamedTuple):
    """`truth` has the onsets of the vowel pair and of the consonant pair."""

    corpus: coartic.Corpus
    truth: np.ndarray
    options: dict


def planted(rng, is_lagged, shape="critically damped", strength=9.0, vowel=None, **study):
    truth = rng.uniform(0.13, 0.18) + np.array([0.04 * is_lagged, 0])
    words = {"a": Effect(truth[0], strength / 3, vowel or shape), "b": None}
    words["c"] = Effect(truth[1], strength, shape)
    return Study(planted_corpus(words, rng, duration=0.34, **study), truth, {"groups": {"x": "x1"}})


def resonance(data, rng, is_lagged, shape="critically damped"):
    """Real tokens dealt at random to three words, two of which grow a resonance of 8 or 24 dB."""
    corpus, tokens = coartic.read_corpus(data / "grid/tokens.csv"), []
    truth = rng.uniform(0.1, 0.14) + np.array([0.04 * is_lagged, 0])
    words = rng.permutation(np.resize(list("abc"), len(corpus))).tolist()
    for token, word in zip(corpus.tokens, words, strict=True):
        audio = token.signals[0].read(token.start, token.end)
        samples = audio.values[:, 0]
        if word != "b":
            decibels, hertz, start = (8, 2500, truth[0]) if word == "a" else (24, 1000, truth[1])
            share = Effect(start, shape=shape).share(audio.times - audio.start)
            band = lfilter(*iirpeak(hertz, hertz / 300, audio.rate), samples)
            samples = samples + (10 ** (decibels * share / 20) - 1) * band
        signal = coartic.LoadedSignal(replace(audio, values=samples[:, None]), is_audio=True)
        tokens.append(replace(token, word=word, signals=(signal,)))
    return Study(coartic.Corpus(tokens), truth, {"strata": "context", "groups": {"x": "c0"}})


def vocal_tract(data, rng, is_lagged, speakers=6, repetitions=8, hertz=0, slip=0, rate=200):
    """VocalTractLab's gestures with 0.4 mm of noise. The vowel's word starts `slip` frames late."""
    pool = np.load(data / "synthesiser/ba-bi-di.npz")["tracks"][:, int(is_lagged)]
    names, tokens, spare = tuple(f"x{n + 1}" for n in range(pool.shape[-1])), [], 50
    for speaker in rng.permutation(len(pool))[:speakers]:
        for (word, repetition), _ in np.ndenumerate(np.empty((3, repetitions))):
            movement = pool[speaker, word, repetition]
            frames = np.arange(-spare, len(movement) + spare) + slip * (word == 0)
            white, wander = rng.normal(0, 0.4 / np.sqrt(2), (2, len(frames), len(names)))
            wander = lfilter([np.sqrt(0.19)], [1, -0.9], wander, axis=0)
            values = movement.take(frames, axis=0, mode="clip") + white + wander
            if hertz:
                values = sosfiltfilt(butter(5, hertz, fs=200, output="sos"), values, axis=0)
            track = coartic.Track(values[spare : -spare : 200 // rate], rate, names)
            labels = f"s{speaker}", str(repetition)
            signals = (coartic.LoadedSignal(track),)
            tokens.append(coartic.Token(str(len(tokens)), "abc"[word], signals, *labels))
    truth = np.array([0.15 + 0.05 * is_lagged, 0.15])
    return Study(coartic.Corpus(tokens), truth, {"groups": {"x": "x1"}})


def conditions(data):
    """Builders by name. Each takes a generator, and whether the vowel lags."""
    tract = partial(vocal_tract, data)
    return {
        "VocalTractLab": tract,
        "VocalTractLab, 2 speakers": partial(tract, speakers=2),
        "VocalTractLab, 20 speakers, once each": partial(tract, speakers=20, repetitions=1),
        "VocalTractLab, filtered both ways at 12 Hz": partial(tract, hertz=12),
        "VocalTractLab, one word's starts 15 ms late": partial(tract, slip=3),
        "VocalTractLab, one word's starts 30 ms late": partial(tract, slip=6),
        "VocalTractLab, 40 frames a second": partial(tract, rate=40),
        "Planted, critically damped": planted,
        "Planted, with jitter": partial(planted, **JITTER),
        "Planted, speakers 35 ms apart": partial(planted, speaker_jitter=0.035),
        "Planted, unlike shapes": partial(planted, vowel="minimum jerk"),
        "Planted, cut short by contact": partial(planted, shape="speeding into contact"),
        "Planted in GRID audio": partial(resonance, data),
    }


def analyse(build, seed):
    study = build(np.random.default_rng([14, seed]), seed % 2)
    result = coartic.find_onsets(study.corpus, TRIPLET, permutations=199, jobs=1, **study.options)
    return score(result.onsets, result.synchrony.verdict[:1], study.truth, seed % 2)


def score(onsets, verdicts, truth, is_lagged):
    placed = onsets["onset_s"].notna()
    covered = (onsets["onset_low_s"] <= truth) & (truth <= onsets["onset_high_s"])
    right = verdicts == ("consonant leads" if is_lagged else "synchronous")
    return {
        "placed": placed,
        "error": (onsets["onset_s"] - truth).abs(),
        "width": onsets["onset_high_s"] - onsets["onset_low_s"],
        "covered": covered[placed],
        "right": right,
        "wrong": ~right & (verdicts != "inconclusive"),
    }


def summarise(scores):
    pooled = {key: pd.concat(own[key] for own in scores) for key in scores[0]}
    return {
        "Placed": f"{pooled['placed'].mean():.0%}",
        "Error (ms)": f"{1000 * pooled['error'].median():.1f}",
        "Width (ms)": f"{1000 * pooled['width'].median():.0f}",
        "Covered": f"{pooled['covered'].mean():.0%}",
        "Right": f"{pooled['right'].mean():.0%}",
        "Wrong": f"{pooled['wrong'].mean():.0%}",
    }
