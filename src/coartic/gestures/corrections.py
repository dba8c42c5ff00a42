"""Putting people's own landmarks in place of those that were found."""

import math
from collections.abc import Collection, Iterable, Sequence

import numpy as np
import pandas as pd

from coartic.core.token import Token
from coartic.gestures import landmarks as mark
from coartic.gestures.targets import Target
from coartic.tables.landmarks import NAMES, Correction


def with_present_names(
    corrections: Sequence[Correction], tokens: Iterable[Token]
) -> list[Correction]:
    """A token's name can change with its start. It is then known by its word and its time."""
    by_recording: dict[str, dict[str, Token]] = {row.recording: {} for row in corrections}
    for token in tokens:
        by_recording.get(token.recording or token.name, {})[token.name] = token

    def name_of(row: Correction) -> str:
        time, near = (
            row.was_s if math.isnan(row.time_s) else row.time_s,
            by_recording[row.recording],
        )
        around = (
            [] if row.token in near else [t for t in near.values() if _holds(t, row.word, time)]
        )
        return around[0].name if len(around) == 1 else row.token

    return [row._replace(token=name_of(row)) for row in corrections]


def _holds(token: Token, word: str, time: float) -> bool:
    is_before = token.start is not None and time < token.start
    return token.word == word and not is_before and (token.end is None or time <= token.end)


def corrections_of(target: Target, of_token: Iterable[Correction]) -> list[Correction]:
    """Results from before directions were recorded leave `closes` empty."""
    key = target.gesture, target.occurrence, target.articulator.name
    return [
        row
        for row in of_token
        if (row.gesture, row.occurrence, row.articulator) == key
        and row.closes in ("", target.articulator.closes)
    ]


def corrected(
    values: np.ndarray, corrections: Sequence[Correction], path: np.ndarray, times: np.ndarray
) -> np.ndarray:
    """`values` with the corrected times, and the size and speed of the movement that they mark."""
    values, changed = values.copy(), [NAMES.index(row.landmark) for row in corrections]
    values[changed] = [row.time_s for row in corrections]

    def at(time: float, curve: np.ndarray) -> float:
        return float(np.interp(time, times, curve, left=np.nan, right=np.nan))

    if mark.PEAK in changed:
        values[mark.TOP_SPEED] = at(values[mark.PEAK], mark.speed_of(path)) / (times[1] - times[0])
    if {mark.ONSET, mark.MAXIMUM} & set(changed):
        # As for any movement, displacement counts from the turning point before the onset.
        foot = min(int(np.searchsorted(times, values[mark.ONSET])), len(times) - 1)
        while foot > 0 and path[0, foot - 1] < path[0, foot]:
            foot -= 1
        end = values[mark.MAXIMUM]
        end = values[mark.TURN] if np.isnan(end) and mark.MAXIMUM not in changed else end
        size = math.hypot(*(at(end, axis) - axis[foot] for axis in path))
        values[mark.DISPLACEMENT] = size if times[0] <= values[mark.ONSET] < end else np.nan
    return values


def corrections_table(rows: Sequence[Correction], applied: Collection[Correction]) -> pd.DataFrame:
    """One that fits no gesture of this run is kept, for a later run that it may fit."""
    # Without the times, because NaN does not equal itself.
    keys = {row[:-2] for row in applied}
    return pd.DataFrame(rows).assign(applied=[row[:-2] in keys for row in rows])
