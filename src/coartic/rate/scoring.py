"""One prediction against the true utterance."""

import numpy as np

from coartic.rate.dtw import dtw
from coartic.rate.kinematics import jerk, movement_range, peak_speed
from coartic.rate.timing import retime

RATIOS = {"sdat_ratio": movement_range, "peak_speed_ratio": peak_speed, "jerk_ratio": jerk}
SCORES = ("dtw", "duration_error", "sdat_ratio", "shape_error", "peak_speed_ratio", "jerk_ratio")


def score(made: np.ndarray, true: np.ndarray) -> list[float]:
    """In the order of `SCORES`."""
    found = {
        "dtw": dtw(made, true)[0],
        "duration_error": abs(len(made) - len(true)) / len(true),
        "shape_error": shape_error(made, true),
    }
    found |= {name: of(made) / (of(true) or np.nan) for name, of in RATIOS.items()}
    return [found[name] for name in SCORES]


def shape_error(made: np.ndarray, true: np.ndarray) -> float:
    """DTW once `made` has the true length and range, so that neither can lower it.

    The path's cost is shared among the true frames, not its own steps, so detours cannot either.
    """
    even = retime(made, np.linspace(0, len(true), len(made) + 1), is_smooth=True)
    even = (even - even.mean(axis=0)) * movement_range(true) / (movement_range(even) or 1)
    distance, path = dtw(even + true.mean(axis=0), true)
    return distance * len(path) / len(true)
