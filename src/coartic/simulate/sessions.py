"""The simulated study as it leaves the studio: a long recording for each speaker, and prompts."""

from pathlib import Path

import numpy as np
import pandas as pd

from coartic.core.tier import Interval, Tier
from coartic.core.track import Track
from coartic.execution.parallel import Workers
from coartic.execution.seeds import random_stream
from coartic.io.annotations.textgrid import write_textgrid
from coartic.io.audio import write_audio
from coartic.io.results import write_csv
from coartic.simulate.sentence import ROOM_NOISE, Speaker, say
from coartic.simulate.voice import RATE
from coartic.tables.tokens import TIMES

SLIPS, SLIP_SHARE = ("skip", "repeat", "restart"), 0.05
PAUSE_S = (0.3, 0.7)


def record_sessions(
    folder: Path,
    speakers: int,
    repetitions: int,
    words: list[str],
    lag: float,
    seed: int,
    workers: Workers,
) -> pd.DataFrame:
    """Also writes prompts.csv, and s01.TextGrid with one token marked. Returns the true tokens."""
    prompts = pd.concat(
        workers.map(
            lambda number: _record(folder, number, repetitions, words, lag, seed),
            range(1, speakers + 1),
            stage="Synthesising speech",
        )
    )
    write_csv(prompts[["file", "word"]], folder / "prompts.csv")
    tokens = prompts.dropna()
    first = tokens.iloc[0]
    tiers = [
        Tier("token", (Interval(first["start"], first["end"], first["word"]),)),
        Tier("landmark", (Interval(first["landmark"], first["landmark_end"], "consonant"),)),
    ]
    write_textgrid(folder / "s01.TextGrid", tiers)
    return tokens


def _record(
    folder: Path, number: int, repetitions: int, words: list[str], lag: float, seed: int
) -> pd.DataFrame:
    speaker = Speaker.draw(random_stream(seed, "speaker", number), female=number % 2 == 1)
    rng, name = random_stream(seed, "session", number), f"s{number:02}"
    pieces, rows, samples = [], [], 0
    for repetition in range(1, repetitions + 1):
        for word in rng.permutation(words).tolist():
            row = {"file": f"audio/{name}.wav", "speaker": name, "word": word}
            rows.append(row := row | {"repetition": repetition})
            slip = rng.choice(SLIPS) if rng.random() < SLIP_SHARE else ""
            for is_last in {"skip": [], "": [True]}.get(slip, [False, True]):
                sentence = say(word, speaker, lag, rng)
                stop = (
                    round(sentence.landmark * RATE) if slip == "restart" and not is_last else None
                )
                times = {key: round(samples / RATE + getattr(sentence, key), 4) for key in TIMES}
                row |= times | {"planted": sentence.syllable_onset}
                pause = ROOM_NOISE * rng.standard_normal(round(rng.uniform(*PAUSE_S) * RATE))
                pieces.append(np.concatenate([sentence.audio[:stop], pause], dtype=np.float32))
                samples += len(pieces[-1])
    audio = Track(np.concatenate(pieces)[:, None], RATE, ("audio",))
    write_audio(folder / "audio" / f"{name}.wav", audio)
    return pd.DataFrame(rows)
