"""How often each method finds an onset between words that do not differ.

python benchmarks/false_onsets.py [--grid ../shared/data/grid/tokens.csv]
"""

import argparse
from dataclasses import replace
from functools import partial

import numpy as np
from calibration import in_parallel

import coartic
from coartic.simulate.planted import planted_corpus


def simulated(rng, **size):
    return planted_corpus({"a": None, "b": None}, rng, **size)


def word_against_itself(corpus, seconds, rng):
    word = rng.choice(corpus.words)
    own = [token for token in corpus.tokens if token.word == word]
    halves = rng.permutation(np.resize(["a", "b"], len(own))).tolist()
    return coartic.Corpus(
        [replace(t, word=half, end=t.start + seconds) for t, half in zip(own, halves, strict=True)]
    )


def is_found(build, seed, options):
    corpus = build(np.random.default_rng([17, seed]))
    result = coartic.find_onsets(corpus, coartic.Pair("a", "b"), seed=seed, jobs=1, **options)
    return result.onsets["detected_s"].notna().sum()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--grid", help="the token table of the GRID letters")
    parser.add_argument("--pairs", type=int, default=400)
    arguments = parser.parse_args()
    short = partial(simulated, speakers=3, duration=0.06)
    # One group of channels is enough here, and keeps the run short.
    quick = {"groups": {"x": "x1"}, "permutations": 199}
    studies = [
        ("simulated, 10 speakers", simulated, quick),
        (
            "simulated, 20 speakers, once each",
            partial(simulated, speakers=20, repetitions=1),
            quick,
        ),
        ("simulated, 1 speaker", partial(simulated, speakers=1), quick),
        (
            "simulated, 3 speakers, 12 frames, 1 trial",
            short,
            quick | {"method": "lstm", "trials": 1},
        ),
    ]
    if arguments.grid:
        real = partial(word_against_itself, coartic.read_corpus(arguments.grid), 0.3)
        options = quick | {"strata": "context", "groups": {"x": "c0"}}
        studies.append(("a GRID letter split at random", real, options))
    print("| Method | Pairs | False onsets |\n|---|---|---|")
    for name, build, options in studies:
        found = sum(in_parallel(is_found, [(build, n, options) for n in range(arguments.pairs)]))
        method = options.get("method", "linear")
        print(f"| {method} | {name} | {found} of {arguments.pairs} |", flush=True)


if __name__ == "__main__":
    main()
