"""Real contrasts, each split into two sets of tokens whose onsets ought to agree."""

import tempfile
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

import coartic

# These pairs played no part in choosing the model or its constants.
LETTERS = "ah bc bt cd cg cv dp dv ep eg fx gp gv ia jh ka ln lf ms nx pz qu ry tv"
OPTIONS = {"strata": "context", "groups": {"x": "c0"}, "permutations": 199, "jobs": 1}


def contrasts(data):
    """The kind and the token table of each. Tokens start before the word ahead of the target."""
    grid = pd.read_csv(data / "grid-many/sentences.csv").assign(speaker="s1")
    grid["file"] = str(data.resolve() / "grid-many") + "/" + grid["file"]
    for target, ahead in (("letter", "prep"), ("colour", "command"), ("prep", "colour")):
        start = grid[f"{ahead}_s"] - 0.09
        table = grid.assign(word=grid[target], context=grid[ahead], start=start, end=start + 0.48)
        if target == "letter":
            yield from (
                ("GRID letters", table[table["word"].isin(list(own))]) for own in LETTERS.split()
            )
            continue
        for _, rows in table.groupby("context"):
            for words in combinations(np.unique(rows["word"]), 2):
                yield "GRID colours and prepositions", rows[rows["word"].isin(words)]
    table = pd.read_csv(data / "dsp-words/tokens.csv").assign(context="alone")
    table["file"] = str(data.resolve() / "dsp-words") + "/" + table["file"]
    table["end"] = table["start"] + 0.48
    group = pd.factorize(table["speaker"], sort=True)[0] % 3
    for words in (["print", "process"], ["speaker", "speech"], ["yuyan", "yuyin"]):
        for number in range(3):
            yield "Words of five speakers", table[table["word"].isin(words) & (group == number)]


def replicate(table, seed, with_lag=True):
    """A third of each cell against the rest, and one word's two sets as the ends of a triplet."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "tokens.csv")
        table[["file", "word", "speaker", "context", "start", "end"]].to_csv(path, index=False)
        tokens = coartic.read_corpus(path).tokens
    cells = {}
    for index in np.random.default_rng(seed).permutation(len(tokens)):
        token = tokens[index]
        cells.setdefault((token.word, token.speaker, token.labels["context"]), []).append(token)
    few = [token for own in cells.values() for token in own[::3]]
    many = [token for own in cells.values() for n, token in enumerate(own) if n % 3]
    first, second = np.unique(table["word"]).tolist()
    sets = pd.concat(
        coartic.find_onsets(coartic.Corpus(own), coartic.Pair(first, second), **OPTIONS).onsets
        for own in (few, many)
    )
    onset, low, high = sets[["onset_s", "onset_low_s", "onset_high_s"]].to_numpy().T
    # How far the difference's interval reaches down and up, from the ends that face each other.
    down, up = np.hypot(onset - low, (high - onset)[::-1])
    gap = onset[0] - onset[1]
    row = {"placed": np.isfinite(onset).mean(), "gap": gap, "width": high[1] - low[1]}
    row |= {"span": down + up, "miss": np.max([gap - down, -gap - up, 0])}
    if with_lag:
        renamed = [replace(token, word="few") if token.word == first else token for token in few]
        triplet = coartic.Triplet("few", second, first)
        result = coartic.find_onsets(coartic.Corpus(renamed + many), triplet, **OPTIONS)
        row["leads"] = result.synchrony["verdict"][0].endswith("leads")
    return row


def summarise(rows):
    rows = pd.DataFrame(rows)
    both = rows.dropna(subset="gap")
    return {
        "Splits": len(rows),
        "Placed": f"{rows['placed'].mean():.0%}",
        "Sets disagree": f"{(both['miss'] > 0).mean():.1%}",
        "Small − large (ms)": f"{1000 * both['gap'].mean():+.0f} ± {1000 * both['gap'].sem():.0f}",
        "Width (ms)": f"{1000 * rows['width'].median():.0f}",
        "Interval score (ms)": f"{1000 * (both['span'] + 2 / 0.05 * both['miss']).mean():.0f}",
        "False leads": f"{rows['leads'].mean():.1%}" if "leads" in rows else "",
    }
