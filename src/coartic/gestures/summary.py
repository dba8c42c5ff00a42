"""Which gestures count, and each word's means."""

import pandas as pd

from coartic.gestures.doubt import GESTURE
from coartic.tables.landmarks import TIMES, gesture_label

MEASURES = [*TIMES, "closing_s", "duration_s", "displacement", "peak_velocity", "stiffness"]


def in_means(gestures: pd.DataFrame) -> pd.DataFrame:
    """The same rows, with no measurements in those that stay out of the means."""
    return gestures.assign(**gestures[MEASURES].where(gestures["in_means"], axis=0))


def with_all_columns(gestures: pd.DataFrame) -> pd.DataFrame:
    """Fills in what results from before corrections were read do not have."""
    if "in_means" in gestures:
        return gestures
    return gestures.assign(
        occurrence=gestures.groupby(["token", "gesture"]).cumcount() + 1,
        closing_s=gestures["nucleus_onset_s"] - gestures["onset_s"],
        duration_s=gestures["offset_s"] - gestures["onset_s"],
        corrected="",
        in_means=gestures[TIMES].notna().any(axis=1),
    )


def summary(gestures: pd.DataFrame) -> pd.DataFrame:
    """A row for each word's gesture: how many were `sought`, `found`, and found `whole`.

    A mean is empty unless most of those that were found have the measure.
    """
    table = in_means(with_all_columns(gestures))
    groups = table.assign(whole=table[TIMES].notna().all(axis=1)).groupby(GESTURE, sort=False)
    counts = groups.agg(
        role=("role", "first"),
        sought=("token", "size"),
        found=("in_means", "sum"),
        whole=("whole", "sum"),
    )
    is_usual = groups[MEASURES].count().gt(counts["found"] / 2, axis=0)
    means = counts.join(groups[MEASURES].mean().where(is_usual)).reset_index()
    means["gesture"] = list(map(gesture_label, means["gesture"], means["occurrence"]))
    return means.sort_values("word", kind="stable", ignore_index=True)
