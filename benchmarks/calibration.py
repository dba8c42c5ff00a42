"""How close onsets and lags come to planted ones, and how often their intervals cover them.

python benchmarks/calibration.py [--grid ../shared/data/grid/tokens.csv] [--runs 200] [--rule 4]

Every study is a triplet whose vowel contrast is a third as strong as its consonant contrast.
"""

import argparse
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.signal import iirpeak, lfilter

import coartic
from coartic.simulate.gestures import ONSET_S
from coartic.simulate.planted import SHAPES, Effect, planted_corpus
from coartic.simulate.sentence import SYLLABLE_ONSET_S

TRIPLET = coartic.Triplet("a", "b", "c")
DAMPED = "critically damped"
JITTER = {"token_jitter": 0.008, "speaker_jitter": 0.010}
# One channel's map is enough here, and keeps the run short.
QUICK = {"permutations": 199, "jobs": 1}
TRUE_LAG_S = 0.04


def tracks(rng, lag, shape=DAMPED, strength=9.0, rise=0.1, vowel=None, **study):
    onset = rng.uniform(0.13, 0.18)
    vowel = replace(Effect(onset + lag, strength / 3, shape, rise), **vowel or {})
    words = {"a": vowel, "b": None, "c": Effect(onset, strength, shape, rise)}
    return planted_corpus(words, rng, duration=0.34, **study), onset, {"groups": {"x": "x1"}}


def real_audio(path, rng, lag, shape=DAMPED):
    """Real tokens dealt at random to three words, two of which grow a resonance of 8 or 24 dB."""
    corpus, onset, tokens = coartic.read_corpus(path), rng.uniform(0.1, 0.14), []
    words = rng.permutation(np.resize(list("abc"), len(corpus))).tolist()
    for token, word in zip(corpus.tokens, words, strict=True):
        audio = token.signals[0].read(token.start, token.end)
        samples = audio.values[:, 0]
        if word != "b":
            decibels, hertz, start = (8, 2500, onset + lag) if word == "a" else (24, 1000, onset)
            share = Effect(start, shape=shape).share(audio.times - audio.start)
            band = lfilter(*iirpeak(hertz, hertz / 300, audio.rate), samples)
            samples = samples + (10 ** (decibels * share / 20) - 1) * band
        signal = coartic.LoadedSignal(replace(audio, values=samples[:, None]), is_audio=True)
        tokens.append(replace(token, word=word, signals=(signal,)))
    return coartic.Corpus(tokens), onset, {"strata": "context", "groups": {"x": "c0"}}


def conditions(grid):
    yield from ((f"Shape: {shape}", partial(tracks, shape=shape)) for shape in SHAPES)
    yield "Linear consonant, damped vowel", partial(tracks, shape="linear", vowel={"shape": DAMPED})
    yield "Damped consonant, linear vowel", partial(tracks, vowel={"shape": "linear"})
    yield "Damped consonant, cosine vowel", partial(tracks, vowel={"shape": "raised cosine"})
    yield "Damped consonant, minimum-jerk vowel", partial(tracks, vowel={"shape": "minimum jerk"})
    yield "Vowel's rise half as long again", partial(tracks, vowel={"rise": 0.15})
    yield "Rise twice as slow", partial(tracks, rise=0.2)
    yield "Twice the noise", partial(tracks, strength=4.5)
    yield "Half the noise", partial(tracks, strength=18.0)
    yield "A sixth of the noise", partial(tracks, strength=54.0)
    yield "Jitter: tokens 8 ms, speakers 10 ms", partial(tracks, **JITTER)
    yield "The same, linear rise", partial(tracks, shape="linear", **JITTER)
    yield "The same, step", partial(tracks, shape="step", **JITTER)
    yield "The same, a third of the noise", partial(tracks, strength=27.0, **JITTER)
    yield "Jitter: tokens 15 ms", partial(tracks, token_jitter=0.015)
    yield "Jitter: speakers 20 ms", partial(tracks, speaker_jitter=0.02)
    yield "Jitter: speakers 35 ms", partial(tracks, speaker_jitter=0.035)
    yield "4 speakers, with jitter", partial(tracks, speakers=4, **JITTER)
    yield "30 speakers, 2 repetitions", partial(tracks, speakers=30, repetitions=2, **JITTER)
    yield "1 speaker, 30 repetitions", partial(tracks, speakers=1, repetitions=30)
    if grid:
        yield "GRID audio, damped", partial(real_audio, grid)
        yield "GRID audio, linear", partial(real_audio, grid, shape="linear")


def one_run(build, seed, lag, with_rule):
    corpus, onset, options = build(np.random.default_rng([47, *seed]), lag)
    result = coartic.find_onsets(corpus, TRIPLET, seed=seed[1], **QUICK, **options)
    truth = np.array([onset + lag, onset])
    rule = []
    if with_rule:
        rule = rule_errors(corpus, TRIPLET, truth, options)
    return measure(result.onsets, result.synchrony.iloc[:1], truth, lag) | {"rule": rule}


def rule_errors(corpus, triplet, truth, options):
    """Two trials of the paper's procedure. A rule that fires at once gives the shortest signal."""
    result = coartic.find_onsets(corpus, triplet, method="lstm", trials=2, **QUICK, **options)
    trials = result.trials
    at_once = trials["note"].str.startswith("above")
    return (
        trials["onset_s"].mask(at_once, result.curves["time_s"].min()) - truth.repeat(2)
    ).tolist()


def measure(onsets, lags, truth, lag):
    placed, known = onsets["onset_s"].notna(), lags["lag_s"].notna()
    covered = (onsets["onset_low_s"] <= truth) & (truth <= onsets["onset_high_s"])
    return {
        "error": (onsets["onset_s"] - truth).tolist(),
        "covered": covered[placed].tolist(),
        "lag_error": (lags["lag_s"] - lag).tolist(),
        "lag_covered": ((lags["lag_low_s"] <= lag) & (lag <= lags["lag_high_s"]))[known].tolist(),
        "synchronous" if lag == 0 else "false": (lags["verdict"] == "synchronous").tolist(),
    }


def print_row(name, runs):
    def pooled(key):
        return pd.Series([value for run in runs for value in run.get(key, [])], dtype=float)

    def share(key, digits=0):
        return f"{pooled(key).mean():.{digits}%}" if len(pooled(key)) else ""

    error, rule, lag = (1000 * pooled(key) for key in ("error", "rule", "lag_error"))
    cells = [name, f"{error.notna().mean():.0%}", f"{error.abs().median():.1f}"]
    cells += [f"{rule.abs().median():.0f}" if len(rule) else "", share("covered", 1)]
    cells += [f"{lag.mean():+.1f} ± {lag.sem():.1f}", share("lag_covered", 1)]
    print("| " + " | ".join([*cells, share("synchronous"), share("false")]) + " |", flush=True)


def whole_study(run, lag, shapes=None, strength=9.0, **study):
    """The mean of 17 triplets. `shapes` are the consonant's and the vowel's; by default mixed."""
    rng, words = np.random.default_rng([53, run]), {}
    for number in range(17):
        onset, shape = rng.uniform(0.13, 0.18), rng.choice(list(SHAPES)[:5])
        consonant, vowel = shapes or (shape, shape)
        words |= {f"a{number}": Effect(onset + lag, strength / 3, vowel), f"b{number}": None}
        words |= {f"c{number}": Effect(onset, strength, consonant)}
    triplets = [coartic.Triplet(f"a{n}", f"b{n}", f"c{n}") for n in range(17)]
    corpus = planted_corpus(words, rng, duration=0.34, **study)
    result = coartic.find_onsets(corpus, triplets, groups={"x": "x1"}, **QUICK)
    truth = np.array([effect.onset for effect in words.values() if effect])
    return measure(result.onsets, result.synchrony.iloc[-1:], truth, lag)


def synthesised_studies(count, with_rule):
    """Whole paper-size studies from audio: rows for single triplets, and for their mean."""
    triplets, means = [], []
    for seed in range(count):
        lag = TRUE_LAG_S * (seed % 2)
        with tempfile.TemporaryDirectory() as name:
            folder = coartic.simulate_onsets(Path(name), size="paper", lag=lag, seed=200 + seed)
            corpus = coartic.read_corpus(folder / "tokens.csv")
            contrasts = coartic.read_contrasts(folder / "contrasts.csv")
            result = coartic.find_onsets(corpus, contrasts, groups={"x": "c0"}, permutations=199)
            # An interval is for speakers at large, not for the ten whose mean is in truth.csv.
            truth = SYLLABLE_ONSET_S + lag * (result.onsets["contrast"] == "vowel").to_numpy()
            lags = result.synchrony[result.synchrony["triplet"] != "C6"]
            triplets.append(measure(result.onsets, lags.iloc[:-3], truth, lag))
            means.append(measure(result.onsets, lags.iloc[-1:], truth, lag))
            if seed < with_rule:
                triplets[-1]["rule"] = rule_errors(corpus, contrasts[0], truth[:2], {})
    print_row("Synthesised speech, no lag, each triplet", triplets[::2])
    print_row("Synthesised speech, 40 ms lag, each triplet", triplets[1::2])
    print_row(f"Synthesised speech, mean of 17 triplets, {count} studies", means)


def simulated_ema(run):
    """The very clean study of `coartic simulate gestures`, which has no lag."""
    with tempfile.TemporaryDirectory() as name:
        folder = coartic.simulate_gestures(Path(name), seed=1000 + run)
        corpus = coartic.read_corpus(folder / "tokens.csv")
        result = coartic.find_onsets(corpus, coartic.Triplet("lak", "lik", "pik"), **QUICK)
    return measure(result.onsets, result.synchrony.iloc[:1], np.full(2, ONSET_S), 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--grid", help="the token table of the GRID letters")
    parser.add_argument("--runs", type=int, default=200, help="half have a lag of 40 ms")
    parser.add_argument("--rule", type=int, default=4, help="runs that also get the 0.6 rule")
    parser.add_argument("--studies", type=int, default=12, help="paper-size studies from audio")
    arguments = parser.parse_args()
    print(
        "| Condition | Placed | Onset error (ms) | 0.6 rule (ms) | Onset covered | Lag bias (ms) "
        "| Lag covered | Synchrony recognised | 40 ms called synchronous |\n" + "|---" * 9 + "|"
    )
    with Parallel(n_jobs=-1) as parallel:
        for number, (name, build) in enumerate(conditions(arguments.grid)):
            runs = parallel(
                delayed(one_run)(build, (number, run), TRUE_LAG_S * (run % 2), run < arguments.rule)
                for run in range(arguments.runs)
            )
            print_row(name, runs)
        runs = parallel(map(delayed(simulated_ema), range(arguments.runs // 2)))
        print_row(f"Simulated EMA, no lag, {len(runs)} studies", runs)
        for name, options in (
            ("weak, jittered triplets", {"strength": 6.0, **JITTER}),
            ("triplets with linear vowels", {"shapes": (DAMPED, "linear")}),
            ("triplets with cosine vowels", {"shapes": (DAMPED, "raised cosine")}),
            ("triplets with minimum-jerk vowels", {"shapes": (DAMPED, "minimum jerk")}),
        ):
            runs = parallel(
                delayed(whole_study)(run, TRUE_LAG_S * (run % 2), **options)
                for run in range(3 * arguments.studies)
            )
            print_row(f"Mean of 17 {name}, {len(runs)} studies", runs)
    if arguments.studies:
        synthesised_studies(arguments.studies, arguments.rule)


if __name__ == "__main__":
    main()
