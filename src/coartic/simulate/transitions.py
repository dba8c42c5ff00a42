"""A simulated corpus in which every phone glides into the next over a known time."""

from pathlib import Path

import numpy as np
import pandas as pd

from coartic.core.result import current_versions
from coartic.core.tier import Interval, Tier
from coartic.core.track import Track
from coartic.errors import InputError
from coartic.execution.seeds import random_stream
from coartic.io.annotations.textgrid import write_textgrid
from coartic.io.convert import track_to_csv
from coartic.io.output_folder import SIMULATION_RECORD, OutputFolder
from coartic.io.results import write_csv
from coartic.phonetics.phones import phone_class

RATE, CHANNELS = 100.0, 13
VOWELS = ("iy", "aa", "uw", "eh")
CONSONANTS = ("s", "f", "t", "k", "m", "n", "l", "w")
# How long the glide between a vowel and each class of consonant takes.
LENGTHS_S = {"stop": 0.02, "fricative": 0.04, "nasal": 0.06, "liquid": 0.08, "semivowel": 0.10}
SYLLABLES, PAUSE_S = 8, 0.15
NOISE_SD, SPEAKER_SD = 0.15, 0.15


def simulate_transitions(
    folder: str | Path, *, speakers: int = 6, utterances: int = 10, seed: int = 0
) -> Path:
    """Write tracks of 13 features, TextGrids and truth.csv. Returns the folder.

    Each glide is a straight line, centred on the labelled boundary.
    """
    if not (speakers > 0 < utterances and speakers * utterances <= 100_000):
        raise InputError("Give at least one speaker and utterance, and at most 100,000 in all.")
    rng = random_stream(seed, "transitions")
    targets = {phone: rng.standard_normal(CHANNELS) for phone in (*VOWELS, *CONSONANTS)}
    record = {"seed": seed, "versions": current_versions()}
    with OutputFolder(Path(folder), SIMULATION_RECORD, "simulated transitions").writing(
        record
    ) as staging:
        truth = []
        for speaker in range(1, speakers + 1):
            (staging / f"s{speaker:02}").mkdir()
            personal = {
                p: target + rng.normal(0, SPEAKER_SD, CHANNELS) for p, target in targets.items()
            }
            for number in range(1, utterances + 1):
                name = f"s{speaker:02}/u{number:03}"
                truth.append(_write_utterance(staging / name, personal, rng).assign(utterance=name))
        write_csv(pd.concat(truth), staging / "truth.csv")
    return Path(folder)


def _write_utterance(
    stem: Path, targets: dict[str, np.ndarray], rng: np.random.Generator
) -> pd.DataFrame:
    labels = [str(rng.choice(kind)) for _ in range(SYLLABLES) for kind in (CONSONANTS, VOWELS)]
    edges = np.cumsum([PAUSE_S, *rng.uniform(0.11, 0.2, len(labels))]).round(4)
    consonants = [labels[index + index % 2] for index in range(len(labels) - 1)]
    lengths = np.array([LENGTHS_S[str(phone_class(phone, "arpabet"))] for phone in consonants])
    corners = (edges[1:-1, None] + lengths[:, None] * [-0.5, 0.5]).ravel()
    levels = np.repeat([targets[label] for label in labels], 2, axis=0)[1:-1]
    times = np.arange(round((edges[-1] + PAUSE_S) * RATE)) / RATE
    values = np.column_stack([np.interp(times, corners, level) for level in levels.T])
    values = (values + rng.normal(0, NOISE_SD, values.shape)).round(4)
    names = tuple(f"feature{number}" for number in range(1, CHANNELS + 1))
    track_to_csv(stem.with_suffix(".csv"), Track(values, RATE, names))
    phones = Tier("phones", tuple(map(Interval, edges, edges[1:], labels)))
    write_textgrid(stem.with_suffix(".TextGrid"), [phones], end=times[-1])
    columns = {"phone_1": labels[:-1], "phone_2": labels[1:], "boundary_s": edges[1:-1]}
    return pd.DataFrame(columns | {"transition_s": lengths})
