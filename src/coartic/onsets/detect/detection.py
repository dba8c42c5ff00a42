"""When a score first beats chance, allowing for having looked at every moment."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

# Scores this close are equal but for rounding, as those of a labelling and its mirror image are.
TIE = 1e-5
# A score this many times the threshold is no fluke.
SURE = 1.4
START_LEVEL = 0.001
# The accuracy that Liu and Xu take to be above chance.
PAPER_THRESHOLD = 0.6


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
        differs: Whether each frame and those just before it, not all so far, tell the words apart.
    """

    curves: Curves
    threshold: float
    p_value: float
    can_detect: bool
    chance_peaks: np.ndarray
    start_p: float = math.nan
    differs: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))

    def pack(self) -> list[np.ndarray]:
        facts = [self.threshold, self.p_value, self.can_detect, self.start_p]
        return [np.array(facts), self.chance_peaks, self.differs, *self.curves]

    @classmethod
    def unpack(cls, arrays: Sequence[np.ndarray]) -> "Detection":
        threshold, p_value, can_detect, start_p = arrays[0].tolist()
        peaks, differs, *curves = arrays[1:]
        return cls(Curves(*curves), threshold, p_value, bool(can_detect), peaks, start_p, differs)

    @property
    def differs_at_start(self) -> bool:
        """At once and clearly, or by a run from the first frame that is too high to be a fluke."""
        if self.start_p <= max(START_LEVEL, 1 / (len(self.chance_peaks) + 1)):
            return True
        score = self.curves.score
        sure = np.argmax(score >= min(SURE * self.threshold, score.max()))
        return bool(self.is_above[: sure + 1].all())

    @property
    def frame(self) -> int | None:
        return next((run.start for run in runs_of(self.is_above)), None)

    @property
    def held_s(self) -> float:
        """When the score first stays above the threshold for more than a single frame."""
        held = (run.start for run in runs_of(self.is_above) if run.stop - run.start > 1)
        return float(min((self.curves.time_s[frame] for frame in held), default=math.inf))

    @property
    def is_above(self) -> np.ndarray:
        return (self.curves.score > self.threshold + TIE) & self.can_detect

    @property
    def detected_s(self) -> float:
        return math.nan if self.frame is None else float(self.curves.time_s[self.frame])


def runs_of(is_true: np.ndarray) -> list[slice]:
    edges = np.flatnonzero(np.diff(is_true, prepend=False, append=False))
    return [slice(*run) for run in edges.reshape(-1, 2).tolist()]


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
