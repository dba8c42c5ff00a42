"""A simulated EMA corpus of sentences at three speaking rates."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d
from scipy.signal import lfilter

from coartic.core.result import current_versions
from coartic.core.tier import Interval, Tier
from coartic.core.track import Track
from coartic.errors import match_name
from coartic.execution.parallel import Progress, Workers
from coartic.execution.seeds import random_stream
from coartic.io.annotations.textgrid import write_textgrid
from coartic.io.output_folder import SIMULATION_RECORD, OutputFolder
from coartic.io.results import write_csv
from coartic.io.tracks.est import write_est
from coartic.phonetics.phones import phone_class


class _Study(NamedTuple):
    """`looseness` multiplies the variation between tokens. A raw study has no labels."""

    speakers: int
    sentences: int
    looseness: float = 1.0
    is_raw: bool = False


SIZES = {"small": _Study(3, 48), "paper": _Study(5, 460), "few": _Study(3, 16, 2.0, True)}
RATE, PAUSE_S = 250.0, 0.2
# Each sensor's resting place in mm (front, up), how far it moves, and how sluggishly in seconds.
SENSORS = {
    "UL": (10, 2, 0.5, 0.022), "LL": (8, -22, 1.2, 0.022), "RC": (2, -10, 0.6, 0.026),
    "LC": (3, -11, 0.6, 0.026), "JAW": (-2, -28, 0.8, 0.030), "TH": (-45, -60, 0.4, 0.034),
    "TT": (-14, -4, 1.6, 0.020), "TB": (-30, 2, 1.5, 0.028), "TD": (-45, 0, 1.4, 0.032),
}  # fmt: skip
CHANNELS = tuple(sensor + axis for sensor in SENSORS for axis in "xz")
VOWELS = ["aa", "ae", "ah", "ao", "aw", "ay", "eh", "er", "ey", "ih", "iy", "ow", "oy", "uh", "uw"]
CONSONANTS = ["p", "b", "t", "d", "k", "g", "f", "v", "th", "dh", "s", "z", "sh", "zh", "hh", "ch"]
CONSONANTS += ["jh", "m", "n", "ng", "l", "r", "w", "y"]
# A class's neutral duration, and how much of a change of tempo it takes on.
TIMING = {"vowel": (0.115, 1.35), "stop": (0.07, 0.5), "fricative": (0.09, 0.75)}
OTHER_TIMING = (0.07, 0.9)
# Log duration, and log size of targets, against the neutral rate.
CONDITIONS = {"neutral": (0.0, 0.0), "fast": (-0.55, -0.1), "slow": (0.55, 0.1)}
FACTORS = 8
# Set so that identity scores as in the paper. Everything else is a share of it.
TARGET_SD_MM = 4.2
TOKEN_SHARE, SPEAKER_SHARE, STYLE_SHARE, SENSOR_NOISE_MM = 0.2, 0.3, 0.2, 0.1
DURATION_SD, TEMPO_SD = 0.12, 0.03
# In a raw study: the silences' log SD, the chance of a pause, and the slow drift of posture.
SILENCE_SD, PAUSE_CHANCE, DRIFT_SHARE, DRIFT_S = 0.5, 0.3, 0.3, 0.2


class _Language(NamedTuple):
    phones: list[str]
    loadings: np.ndarray
    targets: np.ndarray
    durations: np.ndarray
    elasticities: np.ndarray
    sentences: list[np.ndarray]


def simulate_rate(
    folder: str | Path,
    *,
    size: str = "small",
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Path:
    """Write EST tracks of 18 channels, TextGrids and utterances.csv. Returns the folder.

    Articulators approach each phone's target at a fixed pace, so fast speech undershoots.

    Args:
        size: "small"; "paper" for 5 speakers and 460 sentences; or "few" for 16 sentences with
            no labels, more variation, uneven silences, pauses and drifting posture.
    """
    study = SIZES[match_name(size, SIZES, "size", place="The simulator")]
    language = _draw_language(study.sentences, random_stream(seed, "language"))
    sessions = [(f"s{n + 1}", condition) for n in range(study.speakers) for condition in CONDITIONS]
    record = {"size": size, "seed": seed, "versions": current_versions()}
    with OutputFolder(Path(folder), SIMULATION_RECORD, "simulated rate").writing(record) as staging:
        tables = Workers(jobs, progress).map(
            lambda session: _record(staging, study, language, *session, seed),
            sessions,
            stage="Simulating",
        )
        write_csv(pd.concat(tables), staging / "utterances.csv")
    return Path(folder)


def _draw_language(count: int, rng: np.random.Generator) -> _Language:
    phones = VOWELS + CONSONANTS
    loadings = rng.standard_normal((FACTORS, len(CHANNELS)))
    loadings *= TARGET_SD_MM * np.repeat([s[2] for s in SENSORS.values()], 2)
    timing = np.array([TIMING.get(str(phone_class(p, "arpabet")), OTHER_TIMING) for p in phones])
    timing *= rng.lognormal(0, 0.15, timing.shape)
    sentences = []
    for _ in range(count):
        shapes = rng.choice(
            ["CV", "CVC", "CCV", "VC"], rng.integers(7, 14), p=[0.4, 0.35, 0.1, 0.15]
        )
        kinds = (VOWELS if slot == "V" else CONSONANTS for slot in "".join(shapes))
        sentences.append(np.array([phones.index(rng.choice(kind)) for kind in kinds]))
    targets = rng.standard_normal((len(phones), FACTORS))
    return _Language(
        phones, loadings / np.sqrt(FACTORS), targets, timing[:, 0], timing[:, 1], sentences
    )


def _record(
    folder: Path, study: _Study, language: _Language, speaker: str, condition: str, seed: int
) -> pd.DataFrame:
    person, rng = random_stream(seed, "speaker", speaker), random_stream(seed, speaker, condition)
    targets = language.targets + person.normal(0, SPEAKER_SHARE, language.targets.shape)
    loadings = language.loadings * person.lognormal(0, 0.15, len(CHANNELS))
    sluggishness = person.lognormal(0, 0.1) * np.array([s[3] for s in SENSORS.values()])
    rest = np.ravel([s[:2] for s in SENSORS.values()]) + person.normal(0, 2, len(CHANNELS))
    pace, (stretch, effort) = person.lognormal(0, 0.08), CONDITIONS[condition]
    if condition != "neutral":
        # Each speaker has a way of their own of changing rate.
        stretch *= rng.lognormal(0, 0.12)
        targets = targets @ (np.eye(FACTORS) + rng.normal(0, STYLE_SHARE / 2, (FACTORS, FACTORS)))
        targets += rng.normal(0, STYLE_SHARE, targets.shape)
        loadings = loadings * np.exp(effort + rng.normal(0, 0.08, len(CHANNELS)))
    (folder / speaker / condition).mkdir(parents=True)
    rows, loose = [], study.looseness
    posture = rng.normal(0, 0.6, FACTORS) if study.is_raw else np.zeros(FACTORS)
    for number, phones in enumerate(language.sentences, start=1):
        durations = (
            pace * language.durations[phones] * np.exp(stretch * language.elasticities[phones])
        )
        durations *= rng.lognormal(0, loose * DURATION_SD, len(phones))
        durations *= rng.lognormal(0, loose * TEMPO_SD)
        aims = targets[phones] + rng.normal(0, loose * TOKEN_SHARE, (len(phones), FACTORS))
        lead, tail = PAUSE_S * (rng.lognormal(0.3, SILENCE_SD, 2) if study.is_raw else np.ones(2))
        if study.is_raw and rng.random() < PAUSE_CHANCE:
            at = rng.integers(1, len(phones))
            durations, aims = np.insert(durations, at, PAUSE_S), np.insert(aims, at, posture, 0)
        edges = np.cumsum([lead, *durations]).round(4)
        times = np.arange(round((edges[-1] + tail) * RATE)) / RATE
        aims = np.vstack([posture, aims, posture])[np.searchsorted(edges, times)]
        if study.is_raw:
            drift = gaussian_filter1d(rng.normal(size=aims.shape), DRIFT_S * RATE, axis=0)
            aims += DRIFT_SHARE * drift / drift.std()
        values = aims @ loadings
        for sensor, keep in enumerate(np.exp(-1 / (RATE * sluggishness))):
            position = values[:, 2 * sensor : 2 * sensor + 2]
            position[:] = lfilter([(1 - keep) ** 2], np.poly([keep, keep]), position, axis=0)
        values += rest + rng.normal(0, SENSOR_NOISE_MM, values.shape)
        file = f"{speaker}/{condition}/{number:03}.ema"
        write_est(folder / file, Track(values, RATE, CHANNELS))
        if not study.is_raw:
            labels = tuple(map(Interval, edges, edges[1:], (language.phones[p] for p in phones)))
            write_textgrid(
                (folder / file).with_suffix(".TextGrid"), [Tier("phones", labels)], end=times[-1]
            )
        rows.append((file, speaker, f"{number:03}", condition))
    return pd.DataFrame(rows, columns=["file", "speaker", "sentence", "condition"])
