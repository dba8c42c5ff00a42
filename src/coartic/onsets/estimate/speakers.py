"""Each speaker's onset, as a shift of the rise that all the speakers share."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from coartic.onsets.estimate.fit import Fit

SHIFTS_S = np.arange(-0.08, 0.0801, 0.001)
# Standard errors by which a speaker's difference must exceed zero to be placed.
CLEAR = 3.0
# The SDs of speakers' onsets that are weighed against each other.
SPREADS_S = np.array([0.0001, 0.003, 0.006, 0.01, 0.015, 0.022, 0.032])
# Speakers who agree this closely are left as they are: their shifts would be mostly noise.
AGREE_S = 0.004


class SpeakerFit(NamedTuple):
    """`size` is a multiple of the shared rise. The shift is NaN where it cannot be placed."""

    size: float
    size_error: float
    shift: float
    shift_error: float


def fit_speakers(fit: Fit) -> list[SpeakerFit]:
    unshifted, fits = len(SHIFTS_S) // 2, []
    for match, norms, moved in zip(*_match_shifts(fit), fit.projection.moved, strict=True):
        shift, error = np.nan, np.nan
        if match.max() > CLEAR and 0 < match.argmax() < len(SHIFTS_S) - 1:
            weights = _likelihood(match)
            shift = np.average(SHIFTS_S, weights=weights)
            error = np.sqrt(np.average((SHIFTS_S - shift) ** 2, weights=weights))
        size = match[unshifted] / norms[unshifted]
        fits.append(SpeakerFit(size, 1 / norms[unshifted], moved + shift, error))
    return fits


def likely_shifts(fit: Fit) -> np.ndarray:
    """Each speaker's shift, shrunk towards none by as much as it may be noise."""
    likelihood = _likelihood(_match_shifts(fit)[0])
    whole = SHIFTS_S + fit.projection.moved[:, None]
    priors = softmax(-0.5 * (whole[..., None] / SPREADS_S) ** 2, axis=1)
    evidence = np.einsum("ps,psd->pd", likelihood, priors) + 1e-300
    weights = softmax(np.log(evidence).sum(axis=0))
    by_spread = np.einsum("ps,psd->pd", likelihood * whole, priors) / evidence
    shifts = np.average(by_spread, axis=1, weights=weights)
    return shifts * (np.average(SPREADS_S, weights=weights) > AGREE_S)


def _match_shifts(fit: Fit) -> tuple[np.ndarray, np.ndarray]:
    """For each speaker and shift: the rise's size in standard errors, and its whitened length."""
    projection, design = fit.projection, fit.projection.design
    shifted = np.interp(projection.times - SHIFTS_S[:, None], projection.times, fit.curve)
    matches, lengths = [], []
    for speaker in range(design.speakers):
        own = design.speaker == speaker
        contrast = design.contrast[own] / design.weights[own].sum()
        whitener = fit.noise.whitener(contrast)
        rises = shifted @ whitener.T
        lengths.append(np.linalg.norm(rises, axis=1) + 1e-12)
        matches.append(rises @ (whitener @ (contrast @ projection.values[own])) / lengths[-1])
    return np.array(matches), np.array(lengths)


def _likelihood(match: np.ndarray) -> np.ndarray:
    return softmax(match.clip(min=0) ** 2 / 2, axis=-1)
