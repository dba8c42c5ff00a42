"""When a score first beats chance, allowing for having looked at every moment."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

# Scores this close are equal but for rounding, as those of a labelling and its mirror image are.
TIE = 1e-5
# A score this many times the threshold is no fluke.
SURE = 1.4
START_LEVEL = 0.001


class Curves(NamedTuple):
    """Held-out performance on the signal chopped at each of `time_s`.

    `score` is the correlation of the classifier's output with the word. It is what is tested,
    because it keeps the confidence that accuracy throws away.
    """

    time_s: np.ndarray
    accuracy: np.ndarray
    accuracy_se: np.ndarray
    score: np.ndarray


@dataclass(frozen=True, eq=False)
class Detection:
    """A test over all of time.

    Attributes:
        can_detect: False when even a perfect classifier could not have passed. `p_value` is NaN.
        chance_peaks: The highest score of each shuffle.
        start_p: The p-value of the opening stretch alone.
    """

    curves: Curves
    threshold: float
    p_value: float
    can_detect: bool
    chance_peaks: np.ndarray
    start_p: float = math.nan

    def pack(self) -> list[np.ndarray]:
        facts = [self.threshold, self.p_value, self.can_detect, self.start_p]
        return [np.array(facts), self.chance_peaks, *self.curves]

    @classmethod
    def unpack(cls, arrays: Sequence[np.ndarray]) -> "Detection":
        threshold, p_value, can_detect, start_p = arrays[0].tolist()
        return cls(Curves(*arrays[2:]), threshold, p_value, bool(can_detect), arrays[1], start_p)

    @property
    def differs_at_start(self) -> bool:
        return self.start_p <= max(START_LEVEL, 1 / (len(self.chance_peaks) + 1))

    @property
    def sustained_frame(self) -> int | None:
        """Where the first run above the threshold begins that climbs too high to be a fluke.

        One false detection in twenty is allowed, but it must not drag the fitted onset with it.
        """
        if self.frame is None:
            return None
        score = self.curves.score
        sure = int(np.argmax(score >= min(SURE * self.threshold, score.max())))
        below = np.flatnonzero(score[:sure] <= self.threshold + TIE)
        return int(below[-1]) + 1 if len(below) else 0

    @property
    def frame(self) -> int | None:
        above = np.flatnonzero(self.curves.score > self.threshold + TIE)
        return int(above[0]) if len(above) and self.can_detect else None

    @property
    def held_s(self) -> float:
        """When the score first stays above the threshold for more than a single frame."""
        above = self.curves.score > self.threshold + TIE
        twice = np.flatnonzero(above[:-1] & above[1:])
        return float(self.curves.time_s[twice[0]]) if len(twice) else math.nan

    @property
    def detected_s(self) -> float:
        return math.nan if self.frame is None else float(self.curves.time_s[self.frame])


def detect_by_permutation(
    curves: Curves, chance_peaks: np.ndarray, alpha: float, smallest_p: float
) -> Detection:
    """An exact test. `chance_peaks` holds each shuffle's highest score over all of time."""
    count = len(chance_peaks) + 1
    threshold = np.sort(chance_peaks)[::-1][max(0, math.floor(alpha * count + 1e-9) - 1)]
    p_value = (1 + np.sum(chance_peaks >= curves.score.max() - TIE)) / count
    can_detect = smallest_p <= alpha
    p_value = p_value if can_detect else math.nan
    return Detection(curves, float(threshold), float(p_value), can_detect, chance_peaks)


def detect_across_splits(
    curves: Curves, chance_peaks: np.ndarray, alpha: float, smallest_p: float
) -> Detection:
    """A test of the mean score of splits that share tokens. `chance_peaks` has a row for each.

    Each row is valid only for its own split, and how the splits depend on each other is unknown.
    But however they do, a mean of them exceeds the mean of their top `alpha` shares at most
    `alpha` of the time, because expected shortfall is subadditive.
    """
    if len(chance_peaks) == 1:
        return detect_by_permutation(curves, chance_peaks[0], alpha, smallest_p)
    ranked = np.sort(chance_peaks, axis=1)[:, ::-1].mean(axis=0)
    shortfall = np.cumsum(ranked) / np.arange(1, len(ranked) + 1)
    return detect_by_permutation(curves, shortfall, alpha, smallest_p)
