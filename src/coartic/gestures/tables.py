"""The landmarks that were found, as tidy tables."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from coartic.core.token import Token
from coartic.gestures import landmarks as mark
from coartic.gestures.doubt import with_doubts
from coartic.gestures.search import Found
from coartic.gestures.traces import CLOCK
from coartic.tables.landmarks import NAMES, TIER_ENDING, TIMES, gesture_label
from coartic.tables.marks import point_marks


def gestures_and_traces(found: Mapping[Token, Found]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Both have a row for each gesture that was looked for, and times from the token's start."""
    rows = [gesture for of_token in found.values() for gesture in of_token.gestures]
    owner = np.repeat(np.arange(len(found)), [len(each.gestures) for each in found.values()])
    origin = np.array([of_token.origin for of_token in found.values()])[owner]
    values = np.array([row.values for row in rows])
    times = dict(zip(TIMES, values[:, mark.LANDMARKS].T - origin, strict=True))
    displacement, speed = values[:, mark.DISPLACEMENT], values[:, mark.TOP_SPEED]
    about = pd.DataFrame(
        [(t.name, t.speaker, t.word, t.repetition) for t in found],
        columns=["token", "speaker", "word", "repetition"],
    )
    table = (
        about.take(owner)
        .reset_index(drop=True)
        .assign(
            gesture=[row.target.gesture for row in rows],
            occurrence=[row.target.occurrence for row in rows],
            role=[row.target.role for row in rows],
            articulator=[row.target.articulator.name for row in rows],
            closes=[row.target.articulator.closes for row in rows],
            start_s=origin,
            **times,
            closing_s=times["nucleus_onset_s"] - times["onset_s"],
            duration_s=times["offset_s"] - times["onset_s"],
            displacement=displacement,
            peak_velocity=speed,
            stiffness=speed / np.where(displacement > 0, displacement, np.nan),
            corrected=[
                " ".join(dict.fromkeys(c.landmark for c in row.corrections)) for row in rows
            ],
        )
    )
    traces = pd.DataFrame([row.trace for row in rows])
    traces[CLOCK] = traces[CLOCK].sub(origin, axis=0)
    traces["recording"] = np.array([t.recording or t.name for t in found], object)[owner]
    facts = pd.DataFrame([row.choice for row in rows]).assign(
        was_chosen=[row.choice.movement is not None for row in rows],
        window_start_s=traces["window_start_s"],
        range=traces["high"] - traces["low"],
    )
    table = with_doubts(table, facts)
    metadata = pd.DataFrame([dict(t.metadata) for t in found]).take(owner).reset_index(drop=True)
    metadata = metadata.rename(columns={name: f"token_{name}" for name in table})
    return pd.concat(
        [table[about.columns], metadata, table.drop(columns=about.columns)], axis=1
    ), traces


def marks(table: pd.DataFrame, traces: pd.DataFrame, tokens: Sequence[Token]) -> pd.DataFrame:
    """A point tier for each articulator.

    Each tier also has a row with an end and no start. That leaves room in the TextGrid for
    landmarks that were not found.
    """
    times = table[TIMES].to_numpy() + table[["start_s"]].to_numpy()
    row, landmark = np.nonzero(np.isfinite(times))
    gesture, names = pd.factorize(
        pd.Series(map(gesture_label, table["gesture"], table["occurrence"]))
    )
    labels = pd.Categorical([*(f"{name} {point}" for name in names for point in NAMES), ""])
    ends = table["start_s"] + traces["last_s"]
    last = ends.groupby([traces["recording"], table["articulator"]], sort=False).idxmax().to_numpy()
    rows = np.append(row, last)
    points = point_marks(
        {token.name: token for token in tokens},
        table["token"].astype("category").take(rows),
        (table["articulator"] + TIER_ENDING).astype("category").take(rows),
        pd.Series(np.append(times[row, landmark], ends[last])),
        pd.Series(labels.take(np.append(gesture[row] * len(NAMES) + landmark, [-1] * len(last)))),
    )
    points.loc[len(row) :, "start"] = np.nan
    return points
