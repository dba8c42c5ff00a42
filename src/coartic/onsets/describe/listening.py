"""Example tokens' audio, for a report in which readers can listen. Made only on request."""

import base64
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from coartic.core.contrast import side_name
from coartic.errors import InputError
from coartic.features.recipe import audio_of
from coartic.onsets.prepare.frames import Production
from coartic.onsets.prepare.study import Study

LONGEST_S, PEAK = 2.0, 30_000
COLUMNS = ["triplet", "word", "token", "cell", "rate", "samples"]


def listening_table(study: Study) -> pd.DataFrame:
    """For each triplet or lone pair, a typical token of each word, from one speaker and stratum."""
    groups: dict[str, dict[str, list[Production]]] = {}
    for comparison in study.comparisons:
        if pair := study.pairs.get(sides := comparison.sides):
            heard = [p for p in pair.productions if any(s.is_audio for s in p.token.signals)]
            words = groups.setdefault(comparison.triplet or "-".join(sides.columns.values()), {})
            for side in (sides.a, sides.b):
                words[side_name(side)] = [p for p in heard if p.token.word in side]
    rows = [
        (name, word, production.token.name, cell, *_sound(production))
        for name, words in groups.items()
        for word, cell, production in _examples(words, ["speaker", *study.settings.strata])
    ]
    if not rows:
        raise InputError("The study has no audio to put in the report. Leave out --audio.")
    return pd.DataFrame(rows, columns=COLUMNS)


def samples_of(text: str) -> np.ndarray:
    return np.frombuffer(base64.b64decode(text), "<i2")


def longest_s(examples: pd.DataFrame) -> float:
    lengths = [len(samples_of(text)) for text in examples["samples"]]
    return float((lengths / examples["rate"]).max())


def _examples(
    words: dict[str, list[Production]], columns: Sequence[str]
) -> Iterator[tuple[str, str, Production]]:
    """Each word comes from the cell with the most words, and then the most of its rarest."""
    cells: dict[str, dict[str, list[Production]]] = {}
    for word, productions in words.items():
        for production in productions:
            labels = production.token.labels
            cell = ", ".join(f"{c} {labels[c]}" for c in dict.fromkeys(columns) if labels.get(c))
            cells.setdefault(cell, {}).setdefault(word, []).append(production)
    for word in words:
        if having := [cell for cell in cells if word in cells[cell]]:
            best = max(having, key=lambda c: (len(cells[c]), min(map(len, cells[c].values()))))
            yield word, best, _most_typical(cells[best][word])


def _most_typical(productions: Sequence[Production]) -> Production:
    """The one nearest their mean, with every channel counting alike."""
    length = min(len(production.frames) for production in productions)
    frames = np.stack([production.frames.values[:length] for production in productions])
    squares = (frames - frames.mean(axis=0)) ** 2
    distances = np.nansum(squares / (squares.mean(axis=(0, 1)) + 1e-30), axis=(1, 2))
    return productions[int(distances.argmin())]


def _sound(production: Production) -> tuple[float, str]:
    token = production.token
    audio = audio_of(token).read(token.start, token.end)
    samples = audio.crop(None, audio.start + LONGEST_S).values[:, 0]
    pcm = (samples * (PEAK / (np.abs(samples).max() or 1))).astype("<i2")
    return float(audio.rate), base64.b64encode(pcm.tobytes()).decode()
