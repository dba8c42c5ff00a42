"""The landmarks that were found, as tidy tables."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from coartic.core.token import Token
from coartic.gestures import landmarks
from coartic.gestures.targets import Target
from coartic.tables.marks import point_marks

TRACE_POINTS = 64
# Each height of a trace is one of these characters.
TRACE_LEVELS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
# A second movement at least this large, against the chosen one, might be the gesture.
RIVAL = 0.6
TIMES = [f"{name}_s" for name in landmarks.NAMES]
NOTES = (
    "No clear gesture.",
    "The movement is under way when the token starts.",
    "Another movement is nearly as large.",
    "The release is not wholly within the token.",
)


class Found(NamedTuple):
    """One token's gestures. `lead` is the first frame's time, counted from `origin`."""

    targets: list[Target]
    results: np.ndarray
    traces: np.ndarray
    origin: float
    lead: float
    rate: float
    frames: int
    filled: int
    left: list[tuple[str, str]]


def gestures(found: Mapping[Token, Found]) -> pd.DataFrame:
    """`doubt` runs from 0 to 1, and is 1 where there is no clear gesture."""
    owner = _owners(found)
    results = np.concatenate([token_gestures.results for token_gestures in found.values()])
    origin, lead, rate = np.array(
        [
            (token_gestures.origin, token_gestures.lead, token_gestures.rate)
            for token_gestures in found.values()
        ]
    )[owner].T
    targets = [target for token_gestures in found.values() for target in token_gestures.targets]
    about = pd.DataFrame(
        {
            "token": t.name,
            "speaker": t.speaker,
            "word": t.word,
            "repetition": t.repetition,
            **t.metadata,
        }
        for t in found
    )
    displacement, speed, rival = results[:, landmarks.DISPLACEMENT : landmarks.RESULTS].T
    faults = [
        np.isnan(speed),
        np.isnan(results[:, landmarks.ONSET]),
        rival > RIVAL,
        np.isnan(results[:, landmarks.OFFSET]),
    ]
    return (
        about.take(owner)
        .reset_index(drop=True)
        .assign(
            gesture=[target.gesture for target in targets],
            role=[target.role for target in targets],
            articulator=[target.articulator.name for target in targets],
            start_s=origin,
            **{name: lead + results[:, index] / rate for index, name in enumerate(TIMES)},
            displacement=displacement,
            peak_velocity=speed * rate,
            stiffness=speed * rate / displacement,
            doubt=np.fmax(rival.clip(max=0.95), np.select(faults, [1, 0.9, 0, 0.3], 0)),
            note=np.select(faults, NOTES, ""),
        )
    )


def traces(found: Mapping[Token, Found]) -> pd.DataFrame:
    """A sketch of each gesture's movement, in the order of `gestures`, for the page of tokens."""
    values = np.concatenate([token_gestures.traces for token_gestures in found.values()])
    low, high = values.min(axis=1, keepdims=True), values.max(axis=1, keepdims=True)
    levels = np.rint((values - low) / np.maximum(high - low, 1e-12) * (len(TRACE_LEVELS) - 1))
    letters = np.array(list(TRACE_LEVELS))[levels.astype(int)].view(f"U{TRACE_POINTS}")[:, 0]
    spans = np.array(
        [
            (
                token_gestures.lead,
                token_gestures.lead + (token_gestures.frames - 1) / token_gestures.rate,
            )
            for token_gestures in found.values()
        ]
    )
    first, last = spans[_owners(found)].T
    return pd.DataFrame(
        {"first_s": first, "last_s": last, "low": low[:, 0], "high": high[:, 0], "trace": letters}
    )


def marks(table: pd.DataFrame, tokens: Sequence[Token]) -> pd.DataFrame:
    """A point tier for each articulator."""
    times = table[TIMES].to_numpy() + table[["start_s"]].to_numpy()
    row, landmark = np.nonzero(np.isfinite(times))
    gesture, names = pd.factorize(table["gesture"])
    labels = pd.Categorical([f"{name} {mark}" for name in names for mark in landmarks.NAMES])
    return point_marks(
        {token.name: token for token in tokens},
        table["token"].astype("category").take(row),
        (table["articulator"] + " landmarks").astype("category").take(row),
        pd.Series(times[row, landmark]),
        pd.Series(labels.take(gesture[row] * len(TIMES) + landmark)),
    )


def _owners(found: Mapping[Token, Found]) -> np.ndarray:
    return np.repeat(
        np.arange(len(found)), [len(token_gestures.targets) for token_gestures in found.values()]
    )
