"""Onsets and lags, as averages over the forms of a rise by how well each fits."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from coartic.onsets.estimate import shapes
from coartic.onsets.estimate.bootstrap import Estimate
from coartic.onsets.estimate.rise import Rise

# Likelihoods count twice. That pulls a weak rise less towards the prior, and such a pull would not
# average out over triplets.
SHARPNESS = 2
# The weights are then too sure, so the variance between forms is multiplied.
ONSET_DOUBT, LAG_DOUBT = 4.5, 8.5
# In a mean of many triplets, wavering between forms averages out, but a wrong form does not. Nor
# does all of the doubt within a form that resampling fails to show.
ONSET_LASTING, LAG_LASTING, UNSEEN_LASTING = 1.25, 0.35, 0.15
# However clean the data, an untried shape could move the onset by this share of the half time.
UNTRIED_SHAPE = 0.045
# A rise that is cut off this soon after detection, by a closure say, fits no shape well.
BRIEF_S, BRIEF_DOUBT = 0.05, 0.7
# In learning which shapes a study has, the prior counts for this many triplets.
PRIOR_TRIPLETS, ROUNDS = 12, 20


class _Onset(NamedTuple):
    """An estimate, and the variances that a lag takes from it."""

    estimate: Estimate
    unseen: float
    in_lag: float


def lone_onset(rise: Rise) -> Estimate:
    weights = rise.likelihood**SHARPNESS * shapes.FORM_PRIOR
    return _onset(rise, weights, weights).estimate


def triplet_onsets(
    triplets: Sequence[tuple[Rise, Rise]],
) -> list[tuple[Estimate, Estimate, Estimate]]:
    """For each vowel and consonant rise: their onsets, and the lag.

    A weak contrast says little about its own shape. Letting it borrow from the triplet's other
    contrast, and from other triplets, keeps a difference in strength from becoming one in time.
    """
    likelihoods = [np.outer(vowel.likelihood, other.likelihood) for vowel, other in triplets]
    estimates = []
    for (vowel, consonant), likelihood, learnt in zip(
        triplets, likelihoods, _learn_shapes(likelihoods), strict=True
    ):
        joint, alone = (
            likelihood**SHARPNESS * np.kron(prior, shapes.JITTER_PAIR_PRIOR)
            for prior in (learnt, shapes.SHAPE_PAIR_PRIOR)
        )
        first = _onset(vowel, joint.sum(axis=1), alone.sum(axis=1))
        second = _onset(consonant, joint.sum(axis=0), alone.sum(axis=0))
        # A shape that both rises have, even a wrong one, cancels in the lag.
        lags = vowel.onsets[0][:, None] - consonant.onsets[0]
        lag = _lag(first, second, _variance(lags, joint), _variance(lags, alone))
        estimates.append((first.estimate, second.estimate, lag))
    return estimates


def _learn_shapes(likelihoods: Sequence[np.ndarray]) -> np.ndarray:
    """For each triplet, a prior over pairs of shapes that leans to those of the other triplets."""
    shape, jitter = len(shapes.SHAPE_PAIR_PRIOR), len(shapes.JITTER_PAIR_PRIOR)
    by_form = np.reshape(likelihoods, (-1, shape, jitter, shape, jitter))
    by_shape = np.einsum("tajbk,jk->tab", by_form, shapes.JITTER_PAIR_PRIOR)
    priors = shapes.SHAPE_PAIR_PRIOR[None]
    for _ in range(ROUNDS):
        shares = by_shape * priors
        shares /= shares.sum(axis=(1, 2), keepdims=True)
        # Any rise that a closure cuts short looks like a step, so steps are not learnt.
        shares[:, -1], shares[:, :, -1] = shapes.SHAPE_PAIR_PRIOR[-1], shapes.SHAPE_PAIR_PRIOR[-1]
        priors = PRIOR_TRIPLETS * shapes.SHAPE_PAIR_PRIOR + (shares.sum(axis=0) - shares)
    return priors


def _onset(rise: Rise, weights: np.ndarray, alone: np.ndarray) -> _Onset:
    """Other triplets shape `weights`. They may move an onset, but never lessen its doubt."""
    projection = rise.fit.projection
    draws = np.average(rise.onsets, axis=1, weights=weights)
    resampled = Estimate(draws, projection.design.speakers)
    between = max(_variance(rise.onsets[0], own) for own in (weights, alone))
    within = np.average(rise.fit.forms.spread, weights=weights)
    unseen = max(0, within - resampled.token_variance)
    # Where in a frame a step came cannot be known. The cap's interval spans 96% of a frame.
    in_frame = min(unseen, projection.step**2 / 16.5)
    brevity = BRIEF_DOUBT * within * (projection.times[-1] - projection.detected < BRIEF_S)
    halfway = np.interp(rise.fit.curve[-1] / 2, rise.fit.curve, projection.times) - resampled.value
    least = in_frame + (UNTRIED_SHAPE * halfway) ** 2
    beyond = max(0, ONSET_DOUBT * between + least - resampled.token_variance)
    estimate = replace(
        resampled,
        shape_variance=brevity + beyond,
        lasting_variance=least + ONSET_LASTING * between + UNSEEN_LASTING * unseen,
    )
    return _Onset(estimate, unseen, in_frame + brevity)


def _lag(vowel: _Onset, consonant: _Onset, between: float, between_alone: float) -> Estimate:
    first, second = vowel.estimate, consonant.estimate
    resampled = Estimate(first.draws - second.draws, min(first.speakers, second.speakers))
    beyond = max(0, LAG_DOUBT * max(between, between_alone) - resampled.token_variance)
    # However clean the data, each onset is rounded to one of those tried.
    least = 2 * shapes.ONSET_GAP_S**2 / 12 - resampled.token_variance
    return replace(
        resampled,
        shape_variance=max(vowel.in_lag + consonant.in_lag + beyond, least),
        lasting_variance=LAG_LASTING * between + UNSEEN_LASTING * (vowel.unseen + consonant.unseen),
    )


def _variance(values: np.ndarray, weights: np.ndarray) -> float:
    return float(np.average((values - np.average(values, weights=weights)) ** 2, weights=weights))
