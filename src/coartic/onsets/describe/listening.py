"""Example tokens' audio, for a report in which readers can listen. Made only on request."""

import base64

import numpy as np
import pandas as pd

from coartic.errors import InputError
from coartic.features.recipe import audio_of
from coartic.onsets.prepare.study import Study

LONGEST_S, PEAK = 2.0, 30_000


def listening_table(study: Study) -> pd.DataFrame:
    """A token of middling length for each word, from one speaker where that can be."""
    rows = []
    words = dict.fromkeys(word for sides in study.pairs for word in (sides.a[0], sides.b[0]))
    for word in words:
        examples = [p for p in study.productions if p.token.word == word]
        if not (
            examples := [p for p in examples if any(signal.is_audio for signal in p.token.signals)]
        ):
            continue
        examples = sorted(
            (p for p in examples if p.token.speaker == examples[0].token.speaker),
            key=lambda p: len(p.frames),
        )
        token = examples[len(examples) // 2].token
        audio = audio_of(token).read(token.start, token.end)
        samples = audio.crop(None, audio.start + LONGEST_S).values[:, 0]
        pcm = (samples * (PEAK / (np.abs(samples).max() or 1))).astype("<i2")
        rows.append((word, token.name, float(audio.rate), base64.b64encode(pcm.tobytes()).decode()))
    if not rows:
        raise InputError("The study has no audio to put in the report. Leave out --audio.")
    return pd.DataFrame(rows, columns=["word", "token", "rate", "samples"])


def samples_of(text: str) -> np.ndarray:
    return np.frombuffer(base64.b64decode(text), "<i2")
