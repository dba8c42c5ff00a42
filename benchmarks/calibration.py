"""The tables of docs/calibration.md.

python benchmarks/calibration.py DATA [real known speech peers mandarin]

DATA holds the recordings. `peers` needs Rscript with mgcv.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import known_onsets as known
import numpy as np
import pandas as pd
import real_onsets
from joblib import Parallel, delayed

import coartic
from coartic.simulate.sentence import SYLLABLE_ONSET_S

SPLITS, STUDIES, PEER_STUDIES, RULE_STUDIES, PAPER_STUDIES = 3, 60, 20, 4, 14


def in_parallel(work, tasks):
    return Parallel(n_jobs=-1)(delayed(work)(*task) for task in tasks)


def print_table(rows):
    """`rows` yields a name and its cells by heading."""
    for number, (name, cells) in enumerate(rows):
        if not number:
            print("\n| |", " | ".join(cells), "|\n" + "|---" * (len(cells) + 1) + "|")
        print(f"| {name} |", " | ".join(map(str, cells.values())), "|", flush=True)


def real(data):
    kinds, tables = zip(*list(real_onsets.contrasts(data)) * SPLITS, strict=True)
    tasks = [(table, seed) for seed, table in enumerate(tables)]
    rows = pd.DataFrame(in_parallel(real_onsets.replicate, tasks), kinds)
    for kind, own in [*rows.groupby(level=0), ("All", rows)]:
        yield kind, real_onsets.summarise(own)


def known_onsets(data):
    for name, build in known.conditions(data).items():
        yield (
            name,
            known.summarise(in_parallel(known.analyse, [(build, n) for n in range(STUDIES)])),
        )


def synthesised(seed, lag):
    with tempfile.TemporaryDirectory() as name:
        folder = coartic.simulate_onsets(Path(name), size="paper", lag=lag, seed=seed, jobs=1)
        corpus = coartic.read_corpus(folder / "tokens.csv")
        contrasts = coartic.read_contrasts(folder / "contrasts.csv")
        result = coartic.find_onsets(
            corpus, contrasts, groups={"x": "c0"}, permutations=199, jobs=1
        )
    truth = SYLLABLE_ONSET_S + lag * (result.onsets["contrast"] == "vowel")
    return known.score(result.onsets, result.synchrony["verdict"][-1:], truth, lag > 0)


def speech(_data):
    """Verdicts are on the mean of a study's triplets."""
    for lag, count in ((0, PAPER_STUDIES), (0.04, PAPER_STUDIES // 2 - 1)):
        scores = in_parallel(synthesised, [(400 + seed, lag) for seed in range(count)])
        yield f"{count} studies, lag {1000 * lag:g} ms", known.summarise(scores)


def bam_onsets(corpus):
    """On the channel in which the two words' means are furthest apart."""
    frames = np.stack([token.signals[0].track.values for token in corpus.tokens])
    words, speakers = np.array([(token.word, token.speaker) for token in corpus.tokens]).T
    times, tables = corpus.tokens[0].signals[0].track.times, []
    for pair, other in enumerate("ac"):
        apart = frames[words == other].mean(axis=0) - frames[words == "b"].mean(axis=0)
        channel = np.abs(apart).max(axis=0).argmax()
        for token in np.flatnonzero(np.isin(words, [other, "b"])):
            labels = {"pair": pair, "side": int(words[token] == "b"), "speaker": speakers[token]}
            tables.append(
                pd.DataFrame(labels | {"time": times, "value": frames[token, :, channel]})
            )
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        pd.concat(tables).to_csv(file.name, index=False)
        script = Path(__file__).with_name("bam_onsets.R")
        return np.array(subprocess.check_output(["Rscript", script, file.name]).split(), float)


def rule_onsets(corpus):
    """Two trials a pair, at 5 ms a frame. A rule that fires at once gives the shortest signal."""
    result = coartic.find_onsets(corpus, known.TRIPLET, method="lstm", trials=2, jobs=1)
    frames = result.trials["frames"].mask(result.trials["note"].str.startswith("above"), 5)
    return 0.005 * frames.to_numpy(float, na_value=np.nan)


def peer_errors(build, seed):
    corpus, truth, _ = build(np.random.default_rng([14, seed]), seed % 2)
    rule = rule_onsets(corpus) - truth.repeat(2) if seed < RULE_STUDIES else []
    return known.analyse(build, seed)["error"], bam_onsets(corpus) - truth, rule


def peers(data):
    for name, build in known.conditions(data).items():
        if name.endswith(("Lab", "Hz", "damped", "jitter")):
            errors = in_parallel(peer_errors, [(build, seed) for seed in range(PEER_STUDIES)])
            medians = [
                np.nanmedian(np.abs(np.concatenate(own))) for own in zip(*errors, strict=True)
            ]
            methods = "coartic", "`mgcv::bam`", "The 0.6 rule"
            yield (
                name,
                {key: f"{1000 * own:.0f}" for key, own in zip(methods, medians, strict=True)},
            )


def mandarin(data):
    corpus = coartic.read_corpus(data / "mandarin-triplet/tracks.csv")
    triplet = coartic.Triplet("lailuwei", "lailiwei", "laiyiwei")
    ema = [name for name in corpus.tokens[0].signals[0].track.channels if name[-1] in "xyz"]
    midline = [name for name in ema if name[-1] != "y" and name[0] != "J"]
    sets = {"F2": "F2", "All (default)": (), "EMA": ema, "EMA, no jaw or lateral axes": midline}
    for name, channels in sets.items():
        result, cells = coartic.find_onsets(corpus, triplet, channels=channels), {}
        for row in result.onsets.to_dict("records"):
            cells[f"{row['contrast'].title()} detected"] = f"{1000 * row['detected_s']:.0f}"
            cells[f"{row['contrast'].title()} onset"] = with_interval(row, "onset")
        yield name, cells | {"Lag": with_interval(result.synchrony.iloc[0], "lag")}


def with_interval(row, name):
    ends = (1000 * row[f"{name}{end}_s"] for end in ("", "_low", "_high"))
    return "{:.0f} ({:.0f} to {:.0f})".format(*ends)


if __name__ == "__main__":
    parts = {"real": real, "known": known_onsets, "speech": speech, "peers": peers}
    parts["mandarin"] = mandarin
    for part in sys.argv[2:] or parts:
        print_table(parts[part](Path(sys.argv[1])))
