"""A pair's rise, fitted with its speakers lined up, and how it changes under the bootstrap."""

from dataclasses import dataclass

import numpy as np

from coartic.onsets.estimate.alignment import align_speakers
from coartic.onsets.estimate.bootstrap import Multipliers
from coartic.onsets.estimate.fit import Fit, fit_family
from coartic.onsets.estimate.jitter import jitter_likelihood
from coartic.onsets.estimate.projection import Projection, rising_part
from coartic.onsets.estimate.speakers import likely_shifts

# Speakers this far apart were matched to a much blurred rise, so they are matched again.
FAR_APART_S, MOST_PASSES = 0.012, 2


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
    for _ in range(MOST_PASSES if design.speakers > 1 else 0):
        if not (aligned := align_speakers(whole, likely_shifts(fit))):
            break
        fit = fit_family(rising_part(aligned))
        if aligned.moved.std() < FAR_APART_S:
            break
    projection, forms = fit.projection, fit.forms
    by_token = design.contrast[:, None] * projection.residuals
    by_speaker = design.by_speaker(projection.values)
    # The time by which a speaker was moved is that speaker's part in the mean onset too.
    moved = (design.speaker_weights * projection.moved)[:, None]
    onsets = multipliers.redraw(
        forms.onsets, by_token @ forms.slopes.T, by_speaker @ forms.slopes.T + moved
    )
    likelihood = np.exp(np.maximum(forms.support - forms.support.max(), -100))
    likelihood *= jitter_likelihood(projection, fit.noise, fit.curve)
    return Rise(fit, likelihood / likelihood.max(), onsets)
