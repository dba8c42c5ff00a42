"""How far an onset moves without each speaker, and between random halves of the tokens."""

import math
from typing import NamedTuple

import numpy as np

from coartic.onsets.detect.linear import chop_linear
from coartic.onsets.estimate.contrast import Contrast
from coartic.onsets.estimate.distribution import Estimate
from coartic.onsets.estimate.fit import ALIGNMENTS, Fit, fit_onset
from coartic.onsets.estimate.smoothing import Smoothing
from coartic.onsets.prepare.design import Design
from coartic.onsets.prepare.pair import PairData

SPLITS, FEWEST_IN_A_HALF = 3, 2
LEVEL, SHUFFLES = 0.05, 99
# Standard errors by which a speaker's own rise is beyond doubt.
PLAIN = 6.0


class Stability(NamedTuple):
    """Onsets of the pair alone: of the `whole`, `without` each speaker, and of pairs of `halves`.

    `sole_speaker` is the one without whom no difference is found.
    """

    whole: float = math.nan
    without: tuple[float, ...] = ()
    halves: tuple[tuple[float, ...], ...] = ()
    sole_speaker: str | None = None

    @property
    def speaker_move(self) -> float:
        return max((abs(onset - self.whole) for onset in self.without), default=math.nan)

    @property
    def halves_gap(self) -> float:
        return float(np.mean(np.abs(np.diff(self.halves)))) if self.halves else math.nan


def measure_stability(
    pair: PairData, fit: Fit, smoothing: Smoothing, rng: np.random.Generator
) -> Stability:
    """Speakers stay lined up as they were for all the tokens."""
    aligned = fit.window.contrast

    def onset_of(keep: np.ndarray) -> float:
        half = Contrast(aligned.frames[keep], aligned.frame_times, pair.design.subset(keep))
        return refit_onset(half, smoothing, fit.has_offset, alignments=0)

    halves = []
    for _ in range(SPLITS):
        first = _deal(pair.design, rng)
        if np.bincount(2 * first + pair.design.is_b, minlength=4).min() >= FEWEST_IN_A_HALF:
            halves.append((onset_of(first), onset_of(~first)))
    whole, speakers = max(0, Estimate.of(*fit.posterior).value), pair.design.speakers
    if speakers == 1:
        return Stability(whole, (), tuple(halves))
    without = tuple(max(0, fit.without(speaker)) for speaker in range(speakers))
    return Stability(whole, without, tuple(halves), _sole_speaker(pair, fit, rng))


def refit_onset(
    part: Contrast, smoothing: Smoothing, has_offset: bool, alignments: int = ALIGNMENTS
) -> float:
    """The onset of some of a pair's tokens."""
    units = range(part.design.speakers if part.design.speakers > 1 else len(part.frames))
    fit = fit_onset(part, smoothing, has_offset, units, alignments)
    return max(0, Estimate.of(*fit.posterior).value)


def _deal(design: Design, rng: np.random.Generator) -> np.ndarray:
    """Half of each word's tokens in each cell. Cells that have a lone token go whole, by turns."""
    first, whole_cells = np.zeros(len(design.cell), bool), 0
    for turn, cell in enumerate(rng.permutation(design.cell.max() + 1)):
        sides = [np.flatnonzero(design.word_cell == 2 * cell + side) for side in (0, 1)]
        if min(map(len, sides)) == 1:
            first[design.cell == cell] = (whole_cells := whole_cells + 1) % 2
        else:
            for members in sides:
                first[rng.permutation(members)[turn % 2 :: 2]] = True
    return first


def _sole_speaker(pair: PairData, fit: Fit, rng: np.random.Generator) -> str | None:
    design, window = pair.design, fit.window
    if np.sum(fit.timing.clarity > PLAIN) > 1:
        return None
    energy = np.sum(window.whiten(window.contrast.differences) ** 2, axis=(0, 2))
    strongest = np.bincount(
        design.speaker, (energy - np.median(energy)) @ design.cell_means
    ).argmax()
    rest = design.subset(keep := design.speaker != strongest)
    if rest.block.max() < 1:
        return None
    labels = rest.relabellings(SHUFFLES, rng)
    detection = chop_linear(pair.frames[keep], pair.heard_at, rest, labels, LEVEL)
    return pair.speakers[strongest] if detection.can_detect and detection.frame is None else None
