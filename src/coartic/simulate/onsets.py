"""A simulated triplet study, laid out as a lab would have it."""

from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from coartic.core.result import current_versions
from coartic.core.tier import Interval, Tier
from coartic.core.track import Track
from coartic.errors import InputError, offer_choices
from coartic.execution.parallel import Progress, Workers
from coartic.execution.seeds import random_stream
from coartic.io.annotations.textgrid import write_textgrid
from coartic.io.audio import write_audio
from coartic.io.output_folder import SIMULATION_RECORD, OutputFolder
from coartic.io.results import write_csv
from coartic.simulate.phones import TRIPLETS
from coartic.simulate.sentence import Speaker, say
from coartic.simulate.sessions import record_sessions
from coartic.simulate.voice import RATE

LONGEST_LAG_S = 0.1


class Size(NamedTuple):
    speakers: int
    repetitions: int
    triplets: list[str]


SIZES = {
    "small": Size(4, 10, ["S1", "S2", "C1", "C2"]),
    "paper": Size(10, 10, [triplet.name for triplet in TRIPLETS]),
}


def simulate_onsets(
    folder: str | Path,
    *,
    size: str = "small",
    lag: float = 0.0,
    unlabelled: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Path:
    """Write audio, TextGrids, tokens.csv, contrasts.csv and truth.csv. Returns the folder.

    Args:
        size: "small", or "paper" for 10 speakers, 52 words and 10 repetitions.
        lag: Seconds by which each vowel starts after its consonant.
        unlabelled: Write what a lab has after recording: a long file for each speaker, with
            slips, and prompts.csv and an example TextGrid. tokens.csv has the true times.
    """
    if size not in SIZES:
        raise InputError(f"There is no size {size!r}. " + offer_choices(size, SIZES, "sizes"))
    if not abs(lag) <= LONGEST_LAG_S:
        raise InputError(f"The lag is {lag:g}. Give seconds, at most {LONGEST_LAG_S} either way.")
    speakers, repetitions, names = SIZES[size]
    triplets = [triplet for triplet in TRIPLETS if triplet.name in names]
    words = sorted({str(w) for t in triplets for w in (t.word_a, t.word_b, t.word_c) if w})
    blocks = [(s + 1, r + 1) for s in range(speakers) for r in range(repetitions)]
    record = {"size": size, "lag_s": lag, "seed": seed, "versions": current_versions()}
    record |= {"unlabelled": True} if unlabelled else {}
    output = OutputFolder(Path(folder), SIMULATION_RECORD, "simulated onsets")
    output.check(["tokens.csv", "contrasts.csv", "truth.csv"])
    with output.writing(record) as staging:
        (staging / "audio").mkdir()
        if unlabelled:
            tokens = record_sessions(
                staging, speakers, repetitions, words, lag, seed, Workers(jobs, progress)
            )
        else:
            tokens = pd.concat(
                Workers(jobs, progress).map(
                    lambda block: _record_block(staging, *block, words, lag, seed),
                    blocks,
                    stage="Synthesising speech",
                )
            )
        contrasts = pd.DataFrame(map(asdict, triplets)).rename(columns={"name": "triplet"})
        truth = []
        for triplet in triplets:
            for kind, pair in triplet.pairs.items():
                onsets = tokens["planted"][tokens["word"].isin([pair.word_a, pair.word_b])]
                onsets = onsets + (lag if kind == "vowel" else 0.0)
                truth.append(
                    {"triplet": triplet.name, "contrast": kind, **asdict(pair)}
                    | {"onset_s": onsets.mean(), "onset_sd_s": onsets.std()}
                    | {"earliest_s": onsets.min(), "lag_s": lag}
                )
        write_csv(tokens.drop(columns="planted"), staging / "tokens.csv")
        write_csv(contrasts, staging / "contrasts.csv")
        write_csv(pd.DataFrame(truth).round(5), staging / "truth.csv")
    return Path(folder)


def _record_block(
    folder: Path, number: int, repetition: int, words: list[str], lag: float, seed: int
) -> pd.DataFrame:
    """One speaker reads every word once, in random order, into one recording."""
    speaker = Speaker.draw(random_stream(seed, "speaker", number), female=number % 2 == 1)
    rng = random_stream(seed, "block", number, repetition)
    file = f"audio/s{number:02}_r{repetition:02}.wav"
    pieces, rows, offset = [], [], 0.0
    tiers: dict[str, list[Interval]] = {"words": [], "phones": []}
    for word in rng.permutation(words).tolist():
        sentence = say(word, speaker, lag, rng)
        for name, intervals in tiers.items():
            intervals += [
                Interval(round(offset + start, 4), round(offset + end, 4), label)
                for start, end, label in getattr(sentence, name)
            ]
        times = ("start", "end", "landmark", "landmark_end")
        rows.append(
            {"file": file, "speaker": f"s{number:02}", "word": word, "repetition": repetition}
            | {name: round(offset + getattr(sentence, name), 4) for name in times}
            | {"planted": sentence.syllable_onset}
        )
        pieces.append(sentence.audio)
        offset += len(sentence.audio) / RATE
    write_audio(folder / file, Track(np.concatenate(pieces)[:, None], RATE, ("audio",)))
    labels = [Tier(name, tuple(intervals)) for name, intervals in tiers.items()]
    write_textgrid((folder / file).with_suffix(".TextGrid"), labels, start=0, end=round(offset, 4))
    return pd.DataFrame(rows)
