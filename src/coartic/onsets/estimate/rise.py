"""A pair's rise, fitted with its speakers lined up, and how it changes under the bootstrap."""

from dataclasses import dataclass

import numpy as np

from coartic.onsets.estimate.alignment import align_speakers
from coartic.onsets.estimate.bootstrap import Multipliers
from coartic.onsets.estimate.fit import Fit, fit_family
from coartic.onsets.estimate.jitter import jitter_likelihood
from coartic.onsets.estimate.projection import Projection, rising_part
from coartic.onsets.estimate.speakers import likely_shifts


@dataclass(frozen=True, eq=False)
class Rise:
    """`likelihood` has one value for each form, and `onsets` the shape (draws, forms)."""

    fit: Fit
    likelihood: np.ndarray
    onsets: np.ndarray

    @property
    def strength(self) -> float:
        """The largest difference in the fitted stretch, in SDs of the tokens (d prime)."""
        projection = self.fit.projection
        return float(np.max(projection.smooth(projection.difference) / self.fit.noise.spread))


def fit_rise(whole: Projection, multipliers: Multipliers) -> Rise:
    design = whole.design
    fit = fit_family(rising_part(whole))
    if design.speakers > 1 and (aligned := align_speakers(whole, likely_shifts(fit))):
        fit = fit_family(rising_part(aligned))
    projection = fit.projection
    by_token = design.contrast[:, None] * projection.residuals
    by_speaker = design.by_speaker(projection.values)
    # The time by which a speaker was moved is that speaker's part in the mean onset too.
    moved = (design.speaker_weights * projection.moved)[:, None]
    onsets = multipliers.redraw(
        fit.onsets, by_token @ fit.onset_slopes.T, by_speaker @ fit.onset_slopes.T + moved
    )
    likelihood = fit.likelihood * jitter_likelihood(projection, fit.noise, fit.curve)
    return Rise(fit, likelihood / likelihood.max(), onsets)
