"""The whole fit of one contrast."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from coartic.onsets.estimate.contrast import Contrast
from coartic.onsets.estimate.distribution import Estimate, Posterior, by_unit
from coartic.onsets.estimate.rises import tabulate
from coartic.onsets.estimate.smoothing import Smoothing
from coartic.onsets.estimate.stages import Candidates, Stages, Window
from coartic.onsets.estimate.timing import Timing, align_speakers, measure_timing

# Speakers who are far apart were first matched to a blurred rise, so they are matched again.
ALIGNMENTS = 2


@dataclass(frozen=True, eq=False)
class Fit:
    """`moved` is how late each speaker was before they were lined up."""

    posterior: Posterior
    timing: Timing
    moved: np.ndarray
    window: Window
    rises: Candidates
    has_offset: bool

    def without(self, speaker: int) -> float:
        """The onset of the other speakers, with the noise and the window as they were."""
        design = self.window.contrast.design
        cells = np.unique(design.cell[design.speaker != speaker])
        times, chances = Stages(self.window, self.has_offset, cells).posterior(self.rises)
        weights = np.delete(design.speaker_weights, speaker)
        later = np.average(np.delete(self.moved, speaker), weights=weights)
        return Estimate.of(times + later, chances, self.posterior.errors).value


def fit_onset(
    contrast: Contrast,
    smoothing: Smoothing,
    has_offset: bool,
    units: Sequence[Hashable],
    alignments: int = ALIGNMENTS,
) -> Fit:
    """`units` names the speakers or, if there is only one, the tokens."""
    design, moved = contrast.design, np.zeros(contrast.design.speakers)
    rises = tabulate(smoothing, contrast.merged, contrast.frame_step, contrast.model)
    for turn in range(alignments + 1):
        stages = Stages(Window.of(contrast), has_offset, slice(None))
        curve, anchors = stages.rough_rise(rises)
        timing = measure_timing(stages, curve)
        contrast, further = align_speakers(contrast, timing.speakers)
        if turn == alignments or not further.any():
            break
        moved += further
    candidates = stages.draw(rises, anchors, timing.jitters)
    errors = by_unit(timing.errors + design.weights * moved[design.speaker], design, units)
    # Where in a window a change registers is unknown, but it is alike in every pair.
    posterior = Posterior(*stages.posterior(candidates), {None: smoothing.window_s / 2, **errors})
    return Fit(posterior, timing, moved, stages.window, candidates, has_offset)
