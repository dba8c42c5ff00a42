"""The names of a gesture's landmarks, and corrections to them: the `corrections` table."""

from pathlib import Path
from typing import NamedTuple

NAMES = (
    "onset", "peak_velocity", "nucleus_onset", "max_constriction", "nucleus_offset",
    "release_peak_velocity", "offset",
)  # fmt: skip
TIMES = [f"{name}_s" for name in NAMES]
TIER_ENDING = " landmarks"


class Correction(NamedTuple):
    """One landmark that a person placed. Times are on the recording's clock.

    `time_s` is NaN where the landmark was deleted, and `was_s` where it was added.
    """

    recording: str
    token: str
    word: str
    gesture: str
    occurrence: int
    articulator: str
    closes: str
    landmark: str
    time_s: float
    was_s: float


class Corrections(NamedTuple):
    """`folder` is the result that they were read from."""

    rows: tuple[Correction, ...] = ()
    folder: Path | None = None


def gesture_label(gesture: str, occurrence: int) -> str:
    """The second t of a word is "t (2)"."""
    return gesture if occurrence == 1 else f"{gesture} ({occurrence})"
