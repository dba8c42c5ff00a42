"""Simulated EMA in which consonant and vowel start together, but the vowel moves more slowly."""

from pathlib import Path

import numpy as np
import pandas as pd

from coartic.core.result import current_versions
from coartic.core.tier import Interval, Tier
from coartic.core.track import Track
from coartic.execution.seeds import random_stream
from coartic.io.annotations.textgrid import write_textgrid
from coartic.io.output_folder import SIMULATION_RECORD, OutputFolder
from coartic.io.results import write_csv
from coartic.io.tracks.est import write_est
from coartic.simulate.planted import Effect

RATE, LENGTH_S, SPEAKERS, REPETITIONS = 250.0, 1.0, 6, 10
WORDS = ("lak", "lik", "pik", "plak", "plik")
REST = {"LA": 24.0, "TTz": -8.0, "TBz": -2.0, "TDz": -3.0}
# Each segment's channel, its displacement in mm, and how long its movement takes.
SEGMENTS = {
    "p": ("LA", -10, 0.09), "l": ("TTz", 10, 0.09), "k": ("TDz", 8, 0.1),
    "a": ("TBz", -8, 0.28), "i": ("TBz", 8, 0.28),
}  # fmt: skip
ONSET_S, CLUSTER_STEP_S, CODA_AFTER_S, HOLD_S = 0.2, 0.07, 0.32, 0.03
NOISE_MM, TIMING_SD_S = 0.05, 0.005
STUDY = """triplets = [["lak", "lik", "pik"]]

[segments]
p = "LA down"
l = "TTz up"
k = "TDz up"
a = "TBz down"
i = "TBz up"
"""


def simulate_gestures(folder: str | Path, *, seed: int = 0) -> Path:
    """Write tracks, TextGrids, tokens.csv and study.toml. Returns the folder.

    The first consonant and the vowel both start at 0.2 s on average, with minimum-jerk movements.
    """
    rng, times, rows = random_stream(seed, "gestures"), np.arange(LENGTH_S * RATE) / RATE, []
    record = {"seed": seed, "onset_s": ONSET_S, "versions": current_versions()}
    with OutputFolder(Path(folder), SIMULATION_RECORD, "simulated gestures").writing(
        record
    ) as staging:
        (staging / "ema").mkdir()
        for speaker, repetition, word in (
            (s + 1, r + 1, w) for s in range(SPEAKERS) for r in range(REPETITIONS) for w in WORDS
        ):
            values = {
                name: rest + rng.normal(0, 0.5) + rng.normal(0, NOISE_MM, len(times))
                for name, rest in REST.items()
            }
            onset = ONSET_S + rng.normal(0, TIMING_SD_S)
            starts = [onset + CLUSTER_STEP_S * n for n in range(len(word) - 2)]
            starts += [onset, onset + CODA_AFTER_S + rng.normal(0, TIMING_SD_S)]
            for segment, start in zip(word, starts, strict=True):
                channel, size, rise = SEGMENTS[segment]
                there, back = (
                    Effect(t, 1, "minimum jerk", rise) for t in (start, start + rise + HOLD_S)
                )
                values[channel] += (
                    size * rng.lognormal(0, 0.1) * (there.share(times) - back.share(times))
                )
            file = staging / "ema" / f"s{speaker}_{repetition:02}_{word}.ema"
            write_est(file, Track(np.column_stack(list(values.values())), RATE, tuple(values)))
            edges = (
                np.array([*starts[:-2], starts[-3] + CLUSTER_STEP_S, starts[-1], starts[-1] + 0.08])
                + 0.07
            ).round(4)
            phones = Tier("phones", tuple(map(Interval, edges, edges[1:], word)))
            write_textgrid(file.with_suffix(".TextGrid"), [phones], end=LENGTH_S)
            rows.append((f"ema/{file.name}", f"s{speaker}", word, repetition))
        write_csv(
            pd.DataFrame(rows, columns=["file", "speaker", "word", "repetition"]),
            staging / "tokens.csv",
        )
        (staging / "study.toml").write_text(STUDY, encoding="utf-8")
    return Path(folder)
