"""Onsets and lags, as averages over the forms of a rise by how well each fits."""

from dataclasses import replace

import numpy as np

from coartic.onsets.estimate import shapes
from coartic.onsets.estimate.bootstrap import Estimate
from coartic.onsets.estimate.rise import Rise

# How much of the fit's own doubt, beyond the bootstrap's, goes into an interval. All of it would
# count the allowance for misfit in full, and cover the truth far more often than 95%.
SHAPE_DOUBT = 0.6
# Rises that level off differently may start differently too, which a weak one cannot show. This
# much more doubt is added if the data double the probability that they do.
UNLIKE_DOUBT, MOST_UNLIKE_DOUBT = 2.0, 3.0
# Of all the doubt, no more than this share remains in a mean of many triplets.
MOST_LASTING = 1.5
# A rise that is cut off this soon after detection, by a closure say, fits no shape well.
# It gets all of the doubt.
BRIEF_S = 0.05


def lone_onset(rise: Rise) -> Estimate:
    return _average(rise.likelihood * shapes.FORM_PRIOR, rise)


def triplet_onsets(vowel: Rise, consonant: Rise) -> tuple[Estimate, Estimate, Estimate]:
    """The vowel's onset, the consonant's, and the lag.

    A weak contrast says little about its own shape. Letting it borrow from the other keeps a
    difference in strength from becoming a difference in time.
    """
    prior = shapes.TRIPLET_FORM_PRIOR
    joint = np.outer(vowel.likelihood[0], consonant.likelihood[0]) * prior
    after, before = (np.average(shapes.TAILS_DIFFER, weights=own) for own in (joint, prior))
    unlike = np.clip(UNLIKE_DOUBT * (after / before - 1), 0, MOST_UNLIKE_DOUBT)
    first = _average(vowel.likelihood * (consonant.likelihood @ prior), vowel, unlike)
    second = _average(consonant.likelihood * (vowel.likelihood @ prior), consonant, unlike)
    draws = first.draws - second.draws
    misses = vowel.onsets[0][:, None] - consonant.onsets[0] - draws[0]
    between = np.average(misses**2, weights=joint)
    within = np.average(vowel.spread[:, None] + consonant.spread, weights=joint)
    # A shape that both rises have, even a wrong one, cancels in the lag.
    return first, second, _with_doubt(draws, between, within, unlike, vowel, consonant)


def _average(weights: np.ndarray, rise: Rise, unlike: float = 0.0) -> Estimate:
    draws = np.average(rise.onsets, axis=1, weights=weights)
    between = np.average((rise.onsets[0] - draws[0]) ** 2, weights=weights[0])
    within = np.average(rise.spread, weights=weights[0])
    return _with_doubt(draws, between, within, SHAPE_DOUBT + unlike, rise)


def _with_doubt(
    draws: np.ndarray, between: float, within: float, share: float, *rises: Rise
) -> Estimate:
    """Adds `share` of what the draws lack of the fit's variance `between` and `within` forms."""
    projections = [rise.projection for rise in rises]
    estimate = Estimate(draws, min(own.design.speakers for own in projections))
    # Where in a frame a rise began cannot be known.
    within_frame = sum(own.step**2 / 20 for own in projections)
    if any(own.times[-1] - own.times[own.anchor] < BRIEF_S for own in projections):
        share = max(share, 1.0)
    excess = max(0, between + within - estimate.token_variance - within_frame)
    return replace(
        estimate,
        shape_variance=within_frame + share * excess,
        lasting_variance=max(
            within_frame + min(share, MOST_LASTING) * excess, SHAPE_DOUBT * between
        ),
    )
