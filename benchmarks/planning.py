"""Widths that `plan_study` predicts from a quarter of a study, over those that the rest gives.

Usage: CASE SPLITS, where CASE is speakers, repetitions or triplets (planted tracks), speech
(synthesised, 3 speakers against 7) or grid (real).
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import coartic
from coartic.simulate.planted import Effect, planted_corpus

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
FOLDER = tempfile.TemporaryDirectory()


def simulated(by, rng):
    count = 12 if by == "triplets" else 4
    speakers, repetitions = (12, 8) if by == "repetitions" else (16 if by == "speakers" else 8, 6)
    words, triplets = {}, [coartic.Triplet(*(f"{w}{n}" for w in "abc")) for n in range(count)]
    for n in range(count):
        vowel, consonant = (Effect(rng.normal(0.15, 0.006), rng.uniform(4, 8)) for _ in "ac")
        words |= {f"a{n}": vowel, f"b{n}": None, f"c{n}": consonant}
    size = {"speakers": speakers, "repetitions": repetitions, "channels": 4, "duration": 0.32}
    tokens = planted_corpus(words, rng, **size, token_jitter=0.01, speaker_jitter=0.01).tokens
    if by == "triplets":
        return [(tokens, triplets[:3]), (tokens, triplets[3:])]
    numbers = [int(getattr(t, by.removesuffix("s")).lstrip("s")) for t in tokens]
    return _quarter(tokens, [n % 4 == 0 for n in numbers], triplets)


def grid(by, rng):
    """One speaker's colours after each of four commands, taken three at a time."""
    rows = pd.read_csv(DATA / "grid-many/sentences.csv")
    start, words = rows["command_s"] - 0.05, rows["command"] + "_" + rows["colour"]
    columns = {"word": words, "start": start, "end": start + 0.5}
    table = pd.DataFrame({"file": str(DATA / "grid-many") + "/" + rows["file"]} | columns)
    triplets = [
        coartic.Triplet(*(f"{command}_{c}" for c in rng.permutation(rows["colour"].unique())[:3]))
        for command in rows["command"].unique()
    ]
    is_pilot = pd.Series(rng.random(len(rows))).groupby(words).rank(pct=True) <= 0.25
    return _quarter(coartic.Corpus.from_frame(table).tokens, is_pilot, triplets)


def speech(by, rng):
    folder = coartic.simulate_onsets(
        Path(FOLDER.name, "study"), size="paper", seed=int(rng.integers(999))
    )
    tokens = coartic.read_corpus(folder / "tokens.csv").tokens
    first = sorted({token.speaker for token in tokens})[:3]
    triplets = coartic.read_contrasts(folder / "contrasts.csv")
    return _quarter(tokens, [token.speaker in first for token in tokens], triplets)


def _quarter(tokens, is_pilot, triplets):
    chosen = dict(zip(tokens, is_pilot, strict=True))
    return [([t for t in tokens if chosen[t] == side], triplets) for side in (True, False)]


def ratio(case, split):
    parts = {"grid": grid, "speech": speech}.get(case, simulated)(
        case, np.random.default_rng(split)
    )
    pilot, rest = (
        coartic.find_onsets(coartic.Corpus(tokens), triplets, permutations=99, jobs=1)
        for tokens, triplets in parts
    )
    mean, pairs = rest.synchrony.iloc[-1], rest.onsets
    speakers = int(pairs["speakers"].max())
    size = {"speakers": speakers, "repetitions": round(pairs["n_a"].median() / speakers)}
    plan = coartic.plan_study(pilot, **size, triplets=int(mean["triplets"])).plan.iloc[0]
    width = mean["lag_high_s"] - mean["lag_low_s"]
    print(
        f"{case}: predicted {1000 * plan['width_s']:.0f} ms, found {1000 * width:.0f}", flush=True
    )
    return plan["width_s"] / width


if __name__ == "__main__":
    ratios = np.array([ratio(sys.argv[1], split) for split in range(int(sys.argv[2]))])
    print(f"Median ratio {np.median(ratios):.2f}, median miss {np.median(abs(ratios - 1)):.0%}")
