"""Ten times the work at once, beside the small size really run ten times."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from onsets_speed import TRIPLET, paper_study
from timing import Row, command, side_by_side, ten_times

import coartic
from coartic.simulate.planted import Effect, planted_corpus


def tenfold(name, large, small):
    """Work that is typed returns its peak memory."""
    small()
    outcomes = []
    big, ten = side_by_side(lambda: outcomes.append(large()), ten_times(small), rounds=1)
    memory = f", {outcomes[0]:.0f} MB" if isinstance(outcomes[0], float) else ""
    return Row(name, "ten runs of a tenth", big, ten, f"{10 * big / ten:.1f} times one run{memory}")


def copies(source):
    """Shifting each copy by a few samples keeps it from being taken for a repeated row."""
    tokens = pd.read_csv(source / "tokens.csv", keep_default_na=False)
    return [(n, tokens.assign(start=tokens["start"] + n / 4000)) for n in range(10)]


def speakers(folder):
    """Each copy of a recording is named as another speaker's."""
    source = paper_study(folder)
    tables = source / "speakers.csv", source / "tokens.csv"
    named = [own.assign(speaker=own["speaker"] + f"-{n}") for n, own in copies(source)]
    pd.concat(named).to_csv(tables[0], index=False)
    line = ["--pair", "bar", "bee", "--out", folder / "speakers-out"]
    typed = [partial(command, "onsets", table, *line) for table in tables]
    yield tenfold("100 speakers, 2,000 tokens in one pair, command line", *typed)
    pair = coartic.Pair("bar", "bee")
    called = [partial(coartic.find_onsets, coartic.read_corpus(table), pair) for table in tables]
    yield tenfold("The same, Python, no report", *called)


def pairs(folder):
    """Each copy of a recording is named as another word's."""
    source = paper_study(folder)
    named = [own.assign(word=own["word"] + str(n)) for n, own in copies(source)]
    pd.concat(named).to_csv(source / "words.csv", index=False)
    contrasts = pd.read_csv(source / "contrasts.csv", keep_default_na=False)
    names = contrasts[["word_a", "word_b", "word_c", "triplet"]]
    renamed = [contrasts.assign(**names.map(lambda w, n=n: w and f"{w}{n}")) for n in range(10)]
    pd.concat(renamed).to_csv(source / "more.csv", index=False)
    out = ["--out", folder / "pairs-out"]
    typed = [
        partial(command, "onsets", source / tokens, "--contrasts", source / listed, *out)
        for tokens, listed in (("words.csv", "more.csv"), ("tokens.csv", "contrasts.csv"))
    ]
    yield tenfold("52,000 tokens in 350 pairs, command line", *typed)


def triplet(groups=0, **size):
    """The analysis of one planted triplet, with each of `groups` made of other speakers."""
    words = {"a": Effect(0.15), "b": None, "c": Effect(0.15)}
    tokens = planted_corpus(words, np.random.default_rng(41), **size).tokens
    if groups:
        tokens = [replace(t, metadata={"group": f"g{int(t.speaker[1:]) % groups}"}) for t in tokens]
    by = ["group"] * bool(groups)
    return partial(coartic.find_onsets, coartic.Corpus(tokens), TRIPLET, by=by)


def sizes(_folder):
    for name, large, small in (
        ("100 repetitions", {"repetitions": 100}, {"repetitions": 10}),
        ("600 frames", {"duration": 3.0}, {"duration": 0.3}),
        ("150 channels", {"channels": 150}, {"channels": 15}),
        ("20 groups of 5 speakers", {"groups": 20, "speakers": 100}, {"groups": 2, "speakers": 10}),
    ):
        yield tenfold(f"One triplet, {name}, Python", triplet(**large), triplet(**small))
