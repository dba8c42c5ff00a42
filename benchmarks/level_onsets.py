"""Differences in onset between levels whose true difference is known. Usage: CASE DEALS

Speakers or tokens are dealt into two levels at random, alternately in halves and as 4 to 11. In
the "sooner" cases one level's tokens are cut 60 ms sooner, so its onsets must read 60 ms later.
"""

import itertools
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import coartic
from coartic.execution.parallel import Workers
from coartic.levels.grouping import Grouping
from coartic.onsets.per_level import compare_levels
from coartic.onsets.prepare.study import prepare_study
from coartic.planning.pilot import read_pilot
from coartic.settings.onsets import OnsetSettings
from coartic.simulate.planted import Effect, planted_corpus

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
SOONER_S = 0.06
NO_CHECKS = pd.DataFrame({"word_a": [], "word_b": [], "passed": np.zeros(0, bool)})


def grid(rng):
    """One speaker's six pairs of colours and four of prepositions."""
    rows = pd.read_csv(DATA / "grid-many/sentences.csv")
    parts, pairs = [], []
    for slot, before in (("colour", "command"), ("prep", "colour")):
        start = rows[f"{before}_s"] - 0.05
        columns = {"word": rows[slot], "start": start, "end": start + 0.5, "context": rows[before]}
        parts.append(pd.DataFrame({"file": str(DATA / "grid-many") + "/" + rows["file"]} | columns))
        pairs += itertools.combinations(sorted(set(rows[slot])), 2)
    corpus = coartic.Corpus.from_frame(pd.concat(parts, ignore_index=True))
    return corpus, [coartic.Pair(*pair) for pair in pairs[:10]], ["context"]


def dsp(rng):
    pairs = ("yuyin", "yuyan"), ("speech", "speaker"), ("print", "process")
    return coartic.read_corpus(DATA / "dsp-words/tokens.csv"), [coartic.Pair(*p) for p in pairs], []


def simulated(rng):
    words = {"b": None} | {word: Effect(0.15, 5) for word in "acde"}
    jitters = {"token_jitter": 0.01, "speaker_jitter": 0.01}
    corpus = planted_corpus(words, rng, speakers=15, repetitions=8, channels=6, **jitters)
    tokens = [replace(token, start=SOONER_S) for token in corpus.tokens]
    return coartic.Corpus(tokens), [coartic.Triplet(*"abc"), coartic.Triplet(*"dbe")], []


def dealt(tokens, share, rng):
    """Whether each token is among a random share of the speakers, or of one speaker's tokens."""
    is_alone = len({token.speaker for token in tokens}) == 1
    units = [token.name if is_alone else token.speaker for token in tokens]
    names = rng.permutation(sorted(set(units)))
    return np.isin(units, names[: round(share * len(names))])


def differences(make, deal, sooner):
    rng, workers = np.random.default_rng(deal), Workers(1)
    corpus, contrasts, strata = make(rng)
    first = dealt(corpus.tokens, 4 / 15 if deal % 2 else 0.5, rng)
    tokens = [
        replace(token, metadata={**token.metadata, "group": "a"})
        if is_first
        else replace(token, metadata={**token.metadata, "group": "b"}, start=token.start - sooner)
        for token, is_first in zip(corpus.tokens, first, strict=True)
    ]
    settings = OnsetSettings(contrasts, strata=strata, seed=deal, permutations=99)
    study = prepare_study(coartic.Corpus(tokens), settings, workers)
    grouping = Grouping.of([production.token for production in study.productions], ["group"])
    table = compare_levels(study, grouping, NO_CHECKS, workers)[0]["differences"]
    truth = sooner * (table["measure"] == "onset_s")
    return table.dropna(subset="p_value").assign(
        split="4 to 11" if deal % 2 else "halves",
        rows=lambda t: np.where(t["word_a"] == "all", "mean", "each"),
        error=lambda t: t["difference"] - truth,
        width=lambda t: t["difference_high"] - t["difference_low"],
        missed=lambda t: t["error"].abs() > t["width"] / 2,
        found=lambda t: t["p_value"] < 0.05,
    )


def forecast(make, seed, share):
    """The width of the mean difference between halves, as planned from a share of the corpus."""
    rng = np.random.default_rng(seed)
    corpus, contrasts, strata = make(rng)
    speakers = len({token.speaker for token in corpus.tokens})
    tokens = list(itertools.compress(corpus.tokens, dealt(corpus.tokens, share, rng)))
    result = coartic.find_onsets(coartic.Corpus(tokens), contrasts, strata=strata, permutations=99)
    repetitions = read_pilot(result, "onset").repetitions / (2 * share if speakers == 1 else 1)
    size = {"speakers": max(1, speakers // 2), "repetitions": round(repetitions)}
    plan = coartic.plan_study(
        result, difference=SOONER_S, measure="onset", triplets=len(result.onsets), **size
    )
    return plan.plan.width_s[0]


def main(case, deals):
    make = {"grid": grid, "dsp": dsp, "simulated": simulated}[case.removesuffix("-sooner")]
    sooner = SOONER_S * case.endswith("-sooner")
    table = pd.concat(differences(make, deal, sooner) for deal in range(int(deals)))
    summary = table.groupby(["measure", "rows", "split"]).agg(
        n=("error", "size"), bias=("error", "mean"), sd=("error", "std"),
        width=("width", "median"), missed=("missed", "mean"), found=("found", "mean"),
    )  # fmt: skip
    print(case, summary.round(3).to_string(), sep="\n")
    whole, quarters = forecast(make, 0, 1), [forecast(make, seed, 0.25) for seed in range(50, 56)]
    print(f"Planned width: {whole:.3f} from all, {np.median(quarters):.3f} from a quarter")


if __name__ == "__main__":
    main(*sys.argv[1:])
