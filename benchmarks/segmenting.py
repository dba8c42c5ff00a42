"""coartic segment on recordings with known answers: labels, marks, onsets, and an hour of audio.

python benchmarks/segmenting.py ../shared/data [labels] [marks] [simulated] [hour]
"""

import resource
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
from scipy.signal import resample_poly

import coartic
from coartic.simulate.phones import PRONUNCIATIONS

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import readings

DATA = Path(sys.argv[1])
TALK = sorted((DATA / "emodb").glob("1*.flac"))
# The method was developed on other seeds, and mostly on the other speakers and first words.
SPEAKERS = [f"s{number}" for number in range(17, 32, 2)]
COMMANDS = ("place", "set")
# A child's resource usage would count this process's own peak.
WITH_PEAK_MEMORY = """
import atexit, coartic.cli
atexit.register(lambda: print(*(line for line in open("/proc/self/status") if "VmHWM" in line)))
coartic.cli.main()
"""


def segment(folder, clips, rng, marked=None):
    """Each token beside the truth, and the number of prompts that were read."""
    audio, prompts = folder / "long.wav", folder / "prompts.csv"
    truth = readings.record(audio, clips, rng, talk=TALK, noise_db=rng.uniform(20, 35))
    pd.DataFrame({"word": [clip.word for clip in clips]}).to_csv(prompts, index=False)
    example = marked and readings.mark(folder / "long.TextGrid", truth.query("is_due").iloc[marked])
    try:
        tokens = coartic.segment_recordings(audio, prompts, example=example).tokens
    except coartic.InputError as error:
        print(error)
        tokens = pd.DataFrame({"word": [], "start": [], "end": []})
    return readings.judge(tokens, truth), truth["is_due"].sum()


def labels(folder):
    rng, words = np.random.default_rng(2032), sorted(PRONUNCIATIONS)
    sources = {
        "6 isolated words": [readings.isolated_words(DATA, name) for name in SPEAKERS],
        "4 GRID colours": [readings.grid_phrases(DATA, ["colour"], command=c) for c in COMMANDS],
        "16 GRID phrases": [
            readings.grid_phrases(DATA, ["colour", "prep"], command=c) for c in COMMANDS
        ],
        "60 GRID sentences": [readings.grid_sentences(DATA)],
        "52 simulated words": [readings.simulated_sentences(words, 10, rng)],
    }
    print("| Prompts | Order | Read | Right | Mislabelled |")
    for (name, sets), order in product(sources.items(), ("shuffled", "fixed")):
        runs = [segment(folder, readings.in_order(clips, order, rng), rng) for clips in sets]
        is_right, read = pd.concat(j["is_right"] for j, _ in runs), sum(n for _, n in runs)
        right, wrong = is_right.sum() / read, (~is_right).sum() / read
        print(f"| {name} | {order} | {read} | {right:.1%} | {wrong:.2%} |", flush=True)


def describe_errors(name, tokens):
    for mark in ("start", "landmark", "end"):
        if f"true_{mark}" in tokens and mark in tokens:
            errors = 1000 * (tokens[mark] - tokens[f"true_{mark}"])
            by_word = errors.groupby(tokens["word"]).mean().to_numpy()
            apart = np.abs(by_word[:, None] - by_word)[np.triu_indices(len(by_word), 1)].mean()
            print(f"{name}, {mark}: median error {errors.abs().median():.1f} ms", end="; ")
            print(f"words' mean errors differ by {apart:.1f} ms on average")


def marks(folder):
    """The colour is the carrier's second word, and the preposition after it the target."""
    rng, found = np.random.default_rng(2028), []
    for command, colour in product(COMMANDS, ("blue", "green", "red", "white")):
        clips = readings.grid_phrases(DATA, ["prep"], command=command, colour=colour)
        tokens, _ = segment(folder, readings.in_order(clips, "shuffled", rng), rng, marked=1)
        found.append(tokens[tokens["is_right"]])
    describe_errors("GRID, against its own alignments", pd.concat(found))


def simulated(folder):
    study = coartic.simulate_onsets(folder / "study", unlabelled=True, seed=2029)
    truth, contrasts = (
        pd.read_csv(study / "tokens.csv", dtype={"repetition": str}),
        coartic.read_contrasts(study / "contrasts.csv"),
    )
    result = coartic.segment_recordings([], study / "prompts.csv", example=study / "s01.TextGrid")
    keys = ["speaker", "word", "repetition"]
    both = result.tokens.merge(truth.set_index(keys).add_prefix("true_"), on=keys)
    is_right = (both["start"] - both["true_start"]).abs() < 0.2
    print(f"Simulated: {is_right.sum()} right of {len(truth)} read, {len(result.tokens)} kept")
    describe_errors("Simulated", both[is_right])
    # What a millisecond of noise in the true starts does shows the onset estimate's own play.
    truth["file"] = [str(study / file) for file in truth["file"]]
    noise = np.random.default_rng(0).normal(0, 0.001, len(truth))
    true, *others = (
        coartic.find_onsets(coartic.Corpus.from_frame(tokens), contrasts).onsets["onset_s"]
        for tokens in (truth, result.tokens, truth.assign(start=truth["start"] + noise))
    )
    for name, onsets in zip(("segment's", "jittered true"), others, strict=True):
        print(
            f"Onsets from {name} times minus true, ms:", (1000 * (onsets - true)).round().tolist()
        )


def hour(folder):
    rng = np.random.default_rng(2030)
    clips = readings.in_order(readings.grid_phrases(DATA, ["colour", "prep"]), "shuffled", rng)
    clips, prompts, long = clips[:256], [], folder / "hour.wav"
    with soundfile.SoundFile(long, "w", 48_000, 1, "PCM_16") as file:
        while file.frames < 3600 * 48_000:
            clips = readings.in_order(clips, "shuffled", rng)
            truth = readings.record(folder / "part.wav", clips, rng, talk=TALK)
            if not prompts:
                example = readings.mark(folder / "hour.TextGrid", truth.query("is_due").iloc[1])
            file.write(resample_poly(soundfile.read(folder / "part.wav", dtype="float32")[0], 3, 1))
            prompts += [clip.word for clip in clips]
        minutes = file.frames / 48_000 / 60
    pd.DataFrame({"word": prompts}).to_csv(folder / "hour.csv", index=False)
    command = [
        sys.executable,
        "-c",
        WITH_PEAK_MEMORY,
        "segment",
        long,
        "--prompts",
        folder / "hour.csv",
    ]
    began = time.perf_counter()
    subprocess.run([*command, "--example", example, "--out", folder / "hour"], check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{minutes:.0f} minutes at 48 kHz: {time.perf_counter() - began:.1f} s", end=", ")
    print(f"{used.ru_utime + used.ru_stime:.1f} s of CPU")


for part in (labels, marks, simulated, hour):
    if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
        with tempfile.TemporaryDirectory() as scratch:
            part(Path(scratch))
