"""How far, how fast and how smoothly an utterance moves. Time counts in frames."""

import numpy as np

# The very fastest frame is too often a glitch of one sensor.
PEAK_PERCENTILE = 95


def movement_range(values: np.ndarray) -> float:
    """The paper's SDAT, summed over channels."""
    return float(values.std(axis=0, dtype=float).sum())


def peak_speed(values: np.ndarray) -> float:
    return float(np.percentile(np.linalg.norm(np.diff(values, axis=0), axis=1), PEAK_PERCENTILE))


def acceleration(values: np.ndarray) -> float:
    return _root_mean_square(np.diff(values, 2, axis=0))


def jerk(values: np.ndarray) -> float:
    return _root_mean_square(np.diff(values, 3, axis=0))


def _root_mean_square(values: np.ndarray) -> float:
    return float(np.linalg.norm(values) / np.sqrt(max(1, len(values))))
