"""From a posterior to what is printed: onsets, lags, and their means over triplets."""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax, stdtrit

from coartic.onsets.estimate.rises import GRAIN_S
from coartic.onsets.prepare.design import Design

# Each speaker's or token's part in an estimate's sampling error. Pairs that share them share it.
# The part under None is known, and not estimated from a sample.
Errors = Mapping[Hashable, float]
Z_95, WIDEST_S = 1.96, 0.2
SCATTERS_S = np.geomspace(0.002, WIDEST_S, 24)


class Posterior(NamedTuple):
    """The chance of each shape (rows) with an onset at each of `times`, for the tokens at hand."""

    times: np.ndarray
    chances: np.ndarray
    errors: Errors


class Estimate(NamedTuple):
    """A median and 95% interval for speakers at large. The rest is for the tokens at hand: the
    `chances` of `times`, their `variance`, and the part of that which lies between shapes."""

    value: float
    low: float
    high: float
    times: np.ndarray
    chances: np.ndarray
    errors: Errors
    variance: float
    shape_variance: float

    @classmethod
    def of(cls, times: np.ndarray, chances: np.ndarray, errors: Errors) -> "Estimate":
        by_shape, whole = chances.sum(axis=1), chances.sum(axis=0)
        centred = times - whole @ times
        between = np.sum((chances @ centred) ** 2 / (by_shape + 1e-30))
        estimate = cls(0, 0, 0, times, whole, errors, whole @ centred**2, between)
        times, whole = estimate.at_large()
        value, low, high = np.interp([0.5, 0.025, 0.975], np.cumsum(whole), times + GRAIN_S / 2)
        return estimate._replace(value=value, low=low, high=high)

    def at_large(self) -> tuple[np.ndarray, np.ndarray]:
        """Times and their chances, blurred by the sampling of speakers or tokens."""
        sampled = sum(error**2 for unit, error in self.errors.items() if unit is not None) + 1e-30
        added = sampled + self.errors.get(None, 0) ** 2
        # Few speakers widen the interval as they would a t-test's, by Satterthwaite's rule.
        df = max(1, len(self.errors) - 2) * ((self.variance + added) / sampled) ** 2
        spread = min(WIDEST_S, np.sqrt(added) * stdtrit(df, 0.975) / Z_95) / GRAIN_S
        steps = np.arange(-int(4 * spread), int(4 * spread) + 1)
        chances = np.convolve(self.chances, np.exp(-0.5 * (steps / (spread + 1e-9)) ** 2))
        times = self.times[0] + GRAIN_S * (np.arange(len(chances)) + steps[0])
        return times, chances / chances.sum()


def by_unit(errors: np.ndarray, design: Design, units: Sequence[Hashable]) -> Errors:
    """Tokens' parts in an error, summed by speaker if there are several."""
    errors = np.bincount(design.speaker, errors) if design.speakers > 1 else errors
    return dict(zip(units, errors * np.sqrt(len(errors) / (len(errors) - 1)), strict=True))


def combine(parts: Sequence[Errors], weights: Sequence[float]) -> Errors:
    total: dict[Hashable, float] = {}
    for errors, weight in zip(parts, weights, strict=True):
        for unit, error in errors.items():
            total[unit] = total.get(unit, 0) + weight * error
    return total


def triplet_onsets(
    vowel: Posterior, consonant: Posterior, same_shape: float, later: float
) -> tuple[Estimate, Estimate, Estimate]:
    """Both onsets, and the lag made `later`.

    A weak rise says little about its shape. Borrowing the other's keeps a difference in strength
    from becoming one in time, and a shape that both have, even a wrong one, cancels in the lag.
    """
    shapes = len(vowel.chances)
    prior = same_shape * np.eye(shapes) + (1 - same_shape) / shapes
    prior /= vowel.chances.sum(axis=1) @ prior @ consonant.chances.sum(axis=1)
    first, second = (
        Estimate.of(one.times, one.chances * (prior @ other.chances).sum(1)[:, None], one.errors)
        for one, other in ((vowel, consonant), (consonant, vowel))
    )
    size = len(vowel.times) + len(consonant.times) - 1
    backwards = np.fft.rfft(consonant.chances[:, ::-1], size)
    spectra = np.fft.rfft(vowel.chances, size)[:, None] * backwards
    chances = np.fft.irfft(prior[..., None] * spectra, size).clip(min=0).reshape(-1, size)
    lags = vowel.times[0] - consonant.times[-1] + later + GRAIN_S * np.arange(size)
    lag = Estimate.of(lags, chances, combine([vowel.errors, consonant.errors], [1, -1]))
    value = np.clip(first.value - second.value + later, lag.low, lag.high)
    return first, second, lag._replace(value=float(value))


def mean_over_triplets(estimates: Sequence[Estimate]) -> tuple[float, float, float]:
    """The mean of triplets that scatter normally by one of SCATTERS_S, and its interval.

    A wrong shape misleads every triplet, and does not average out.
    """
    if (count := len(estimates)) == 1:
        return estimates[0][:3]
    low = min(estimate.times[0] for estimate in estimates)
    high = max(estimate.times[-1] for estimate in estimates)
    times = np.arange(low - WIDEST_S, high + WIDEST_S, GRAIN_S)
    chances = [np.interp(times, estimate.times, estimate.chances, 0, 0) for estimate in estimates]
    blurs = np.exp(-2 * (np.pi * np.outer(SCATTERS_S, np.fft.rfftfreq(len(times), GRAIN_S))) ** 2)
    blurred = np.fft.irfft(np.fft.rfft(chances)[:, None] * blurs, len(times))
    joint = softmax(np.log(blurred.clip(min=1e-15)).sum(axis=0)).sum(axis=0, keepdims=True)
    errors = combine([estimate.errors for estimate in estimates], [1 / count] * count)
    shape = np.mean([np.sqrt(estimate.shape_variance) for estimate in estimates])
    return Estimate.of(times, joint, {**errors, None: np.hypot(errors.get(None, 0), shape)})[:3]
