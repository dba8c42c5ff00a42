"""Differences in transitions between levels of the TIMIT sample. Usage: FOLDER DEALS

Speakers, or one corpus's utterances, are dealt into levels at random, so none should differ. Then
every utterance is slowed by a known factor, and compared with itself.
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
from transition_durations import slowed

import coartic
from coartic.levels.grouping import Grouping
from coartic.transitions.per_level import compare_levels

FACTOR = 1.3


def dealt(rows, tokens, unit, share, rng):
    names = rng.permutation(sorted({getattr(token, unit) for token in tokens}))
    first = set(names[: round(share * len(names))])
    tokens = [replace(t, metadata={"group": str(getattr(t, unit) in first)}) for t in tokens]
    named = {token.name: token for token in tokens}
    table = compare_levels(rows, named, Grouping.of(tokens, ["group"]), 0.005)["differences"]
    return table.dropna(subset="p_value").assign(
        deal=f"{unit}s, {share:.0%}",
        rows=lambda t: np.select(
            [t["classes"] == "all", t["classes"] != ""], ["mean", "class"], "item"
        ),
        differs=lambda t: t["p_value"] < 0.05,
    )


def main(folder, deals):
    corpus, rng = coartic.read_utterances(folder), np.random.default_rng(0)
    rows = coartic.measure_transitions(corpus).transitions
    tokens = [token for token in corpus.tokens if token.name in set(rows["utterance"])]
    ways = ("speaker", 0.5), ("speaker", 4 / 15), ("name", 0.5)
    table = pd.concat(dealt(rows, tokens, *way, rng) for way in ways for _ in range(int(deals)))
    print(table.pivot_table("differs", ["measure", "rows"], "deal").round(3).to_string())
    both = [replace(token, metadata={"rate": "normal"}) for token in tokens] + [
        replace(slowed(token, FACTOR), name=f"{token.name} slow", metadata={"rate": "slow"})
        for token in tokens
    ]
    result = coartic.measure_transitions(coartic.Corpus(both), by="rate")
    mean = result.differences.iloc[0]
    print(coartic.summarise(result))
    print(f"Slowed {FACTOR} times: {mean['value_b'] / mean['value_a']:.2f} times as long")
    return result


if __name__ == "__main__":
    main(*sys.argv[1:])
