"""Every rate model on simulated corpora, and on real paired speech.

python benchmarks/rate_models.py [--real ../shared/data] [--parts few,paper]
"""

import argparse
import tempfile
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import pandas as pd
from timing import seconds

import coartic

SIMPLE = ["stretch", "affine", "warp"]
FRAMEWISE = ["stretch", "diagonal", "affine", "dnn", "warp"]
COLUMNS = {
    "shape_error": ".2f", "duration_error": ".1%", "dtw": ".2f",
    "sdat_ratio": ".2f", "peak_speed_ratio": ".2f", "jerk_ratio": ".2f",
}  # fmt: skip
# Not those on whose corpora the models were developed.
FEW_SEEDS, PAPER_SEED = range(11, 16), 7


@dataclass
class OnlyEnds:
    """Labels that say where speech starts and ends, and nothing of its phones."""

    annotation: object
    paths = ()

    def read(self):
        return [replace(tier, name="words") for tier in self.annotation.read()]


def in_pieces(corpus):
    """The MVIEW sentence cut at its content words, so that each piece can be held out."""
    tokens = []
    for token in corpus.tokens:
        (words,) = (t.intervals for t in token.read_tiers() if t.name.lower().startswith("word"))
        spoken = [word for word in words if word.label != "sp"]
        cuts = [spoken[index].start for index in (0, 2, 3, 6, 7)] + [spoken[-1].end]
        for number, (start, end) in enumerate(pairwise(cuts)):
            facts = {**token.metadata, "sentence": str(number)}
            piece = replace(token, start=start, end=end, annotation=None, metadata=facts)
            tokens.append(replace(piece, name=f"{token.name} {number}"))
    return coartic.Corpus(tokens)


def show(name, *results):
    scores = pd.concat(result.scores.query("speaker == 'all'") for result in results)
    for model, row in scores.groupby("model", sort=False)[list(COLUMNS)].mean().iterrows():
        cells = [name, model, *(format(row[column], form) for column, form in COLUMNS.items())]
        print("| " + " | ".join(cells) + " |", flush=True)
    for model, rows in results[0].utterances.dropna(subset="stopped").groupby("model"):
        stopped, forward = rows["stopped"].mean(), (rows["monotonic"] == 1).mean()
        print(f"{model}: {stopped:.1%} stopped, {forward:.1%} monotonic")


def real(folder):
    emodb = coartic.read_utterances(folder / "emodb" / "utterances.csv")
    mview = in_pieces(coartic.read_utterances(folder / "ema" / "mview"))
    for name, corpus, other in (("EmoDB", emodb, "slow"), ("MVIEW", mview, "fast")):
        for source, target in (("neutral", other), (other, "neutral")):
            result = coartic.evaluate_rate(corpus, source, target, models=SIMPLE)
            show(f"{name}, {source} to {target}", result)


def few(folder):
    tables = [coartic.simulate_rate(folder / f"{n}", size="few", seed=n) for n in FEW_SEEDS]
    corpora = [coartic.read_utterances(table / "utterances.csv") for table in tables]
    for target in ("fast", "slow"):
        results = [coartic.evaluate_rate(c, "neutral", target, models=SIMPLE) for c in corpora]
        show(f"Few pairs, {target}", *results)
        overall = [r.scores.query("speaker == 'all'").set_index("model") for r in results]
        for column, rival in (("dtw", "affine"), ("duration_error", "stretch")):
            ratios = (f"{s[column]['warp'] / s[column][rival]:.3f}" for s in overall)
            print(f"{column} of warp over {rival}, by seed:", *ratios)


def paper(folder, astnet):
    table = coartic.simulate_rate(folder / "paper", size="paper", seed=PAPER_SEED)
    corpus = coartic.read_utterances(table / "utterances.csv")
    plain = coartic.Corpus([replace(t, annotation=OnlyEnds(t.annotation)) for t in corpus.tokens])
    for target in ("fast", "slow"):
        name = f"Paper size, {target}"
        show(name, coartic.evaluate_rate(plain, "neutral", target, models=FRAMEWISE + astnet))
        show(
            f"{name}, phone labels", coartic.evaluate_rate(corpus, "neutral", target, models="warp")
        )
    times = {
        name: seconds(lambda name=name: coartic.train_rate(corpus, model=name))
        for name in ("identity", "warp", "astnet")
    }
    reading = times.pop("identity")
    print(f"\nReading takes {reading:.1f} s. Training for fast speech then takes:")
    print(*(f"{name} {total - reading:.1f} s" for name, total in times.items()), sep=", ")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--real", type=Path, help="the folder that holds emodb and ema/mview")
    parser.add_argument("--parts", default="few,paper", help="the simulated corpora to use")
    parser.add_argument(
        "--skip-astnet", action="store_true", help="time AstNet, but do not score it"
    )
    arguments = parser.parse_args()
    print("| " + " | ".join(["data", "model", *COLUMNS]) + " |\n" + "|---" * 8 + "|")
    if arguments.real:
        real(arguments.real)
    with tempfile.TemporaryDirectory() as scratch:
        if "few" in arguments.parts:
            few(Path(scratch))
        if "paper" in arguments.parts:
            paper(Path(scratch), [] if arguments.skip_astnet else ["astnet-generic", "astnet"])
