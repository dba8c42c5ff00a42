"""The intervals that studies of other sizes would give, in many worlds that fit the pilot."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp, softmax, stdtrit

from coartic.onsets.describe.spreads import SHARES
from coartic.onsets.estimate.distribution import SCATTERS_S, Z_95, Estimate, mean_over_triplets
from coartic.onsets.estimate.rises import GRAIN_S
from coartic.planning.pilot import Pilot

WORLDS = 60
# Noise falls with the square root of the tokens. The start of a gentle rise, or of a weak stage,
# comes out of it more slowly.
RATES = (1 / 4, 1 / 2)
# Studies are simulated at this many precisions, and those between are interpolated.
PRECISIONS = 4
# So many true mean lags are weighed, up to this far beyond the pilot's lags.
MEANS, REACH_S = 200, 0.06


class Forecast(NamedTuple):
    """Half the width of the 95% interval, with shape (worlds, speakers, repetitions, items), and
    each world's true mean lag."""

    reach: np.ndarray
    lag: np.ndarray


class Sizes(NamedTuple):
    speakers: Sequence[int]
    repetitions: Sequence[int]
    items: Sequence[int]


class _Shrinking(NamedTuple):
    """Factors on an item's own error and on the variance of sampling, and the latter's degrees of
    freedom. They broadcast to (worlds, speakers, repetitions, items)."""

    own: np.ndarray
    sampling: np.ndarray
    df: np.ndarray


def forecast_lag(pilot: Pilot, sizes: Sizes, rng: np.random.Generator) -> Forecast:
    """Triplets like the pilot's, with their errors shrunk, go through the analysis's own mean."""
    shrinking, items = _shrinking(pilot, sizes, rng), pilot.items
    scatter, lag = _scatter_and_mean(pilot, rng)
    reach = np.empty((*shrinking.own.shape[:3], len(sizes.items)))
    for world, own in enumerate(np.log(shrinking.own[..., 0])):
        kinds = rng.choice(rng.integers(len(items), size=len(items)), max(sizes.items))
        true = rng.normal(0, scatter[world], len(kinds))
        errors = _about_truth(pilot.quantiles[kinds], lag[world], scatter[world], rng)
        tried, widths = np.unique(np.linspace(own.min(), own.max(), PRECISIONS)), []
        for factor in np.exp(tried):
            lags = [
                _estimate(centre + factor * error, factor * items["shape_sd_s"].iloc[kind])
                for kind, centre, error in zip(kinds, true, errors, strict=True)
            ]
            widths.append([np.diff(mean_over_triplets(lags[:n])[1:])[0] for n in sizes.items])
        for index, logs in enumerate(np.log(widths).T):
            reach[world, ..., index] = np.exp(np.interp(own, tried, logs)) / 2
    each = np.mean(items["sampling_sd_s"] ** 2)
    sampling = _of_mean(each, pilot.mean_sampling_sd**2, len(items), sizes) * shrinking.sampling
    lag = rng.normal(lag, pilot.mean_sampling_sd)
    return Forecast(_reach((reach / Z_95) ** 2, sampling, shrinking.df), lag)


def forecast_difference(pilot: Pilot, sizes: Sizes, rng: np.random.Generator) -> Forecast:
    """Between two groups, each of these sizes and with speakers of its own."""
    shrinking, count = _shrinking(pilot, sizes, rng), len(pilot.items)
    kinds = rng.integers(count, size=(WORLDS, count))
    parts = pilot.left_out
    stated = pilot.items["own_sd_s"] ** 2 + pilot.items["sampling_sd_s"] ** 2
    # Each sees doubt that the others can miss, and comparing levels meets with all three.
    doubts = [stated, np.sum(parts**2, axis=1), pilot.items["halves_variance"]]
    variances = np.max(doubts, axis=0) + GRAIN_S**2
    weights = 1 / (variances + np.median(variances))
    weights /= weights.sum()
    # Precise items count for more, so they are typical of what an item adds to the mean.
    each = count * (weights[kinds] ** 2 * variances[kinds]).sum(1) / weights[kinds].sum(1) ** 2
    alone = weights**2 @ np.sum(parts**2, axis=1)
    shared = max(0, np.sum((weights @ parts) ** 2) - alone) * count / max(1, count - 1)
    if count == 1 and pilot.speakers > 1:
        shared = variances[0] / 2
    own = (each - shared).clip(min=0)[:, None, None, None] * shrinking.own**2 / sizes.items
    sampling = shared * shrinking.sampling
    if pilot.speakers > 1:
        own, sampling = 0 * own, sampling + own
    return Forecast(_reach(2 * own, 2 * sampling, 2 * shrinking.df), np.zeros(WORLDS))


def _shrinking(pilot: Pilot, sizes: Sizes, rng: np.random.Generator) -> _Shrinking:
    speakers, repetitions = (
        np.array(sizes.speakers)[:, None, None],
        np.array(sizes.repetitions)[:, None],
    )
    fewer_speakers, fewer_repetitions = pilot.speakers / speakers, pilot.repetitions / repetitions
    shape, df = (WORLDS, 1, 1, 1), max(1, pilot.units - 1)
    # A pilot cannot tell well how much of its speakers' scatter is that of their tokens.
    lasting = rng.uniform(size=shape) * (pilot.speakers > 1)
    sampling = fewer_speakers * (lasting + (1 - lasting) * fewer_repetitions)
    return _Shrinking(
        (fewer_speakers * fewer_repetitions) ** rng.uniform(*RATES, shape),
        sampling * df / rng.chisquare(df, shape),
        np.maximum(1, np.where(speakers > 1, speakers, 2 * repetitions) - 1),
    )


def _scatter_and_mean(pilot: Pilot, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """For each world, the SD and the mean of triplets' true lags, drawn from their posterior."""
    lags = np.median(pilot.quantiles, axis=1)
    means = np.linspace(lags.min() - REACH_S, lags.max() + REACH_S, MEANS)
    scatters = SCATTERS_S[:, None]
    fit = np.zeros((len(SCATTERS_S), MEANS))
    for quantiles in pilot.quantiles:
        misses = (quantiles[:, None, None] - means) / scatters
        fit += logsumexp(-(misses**2) / 2, axis=0) - np.log(scatters)
    scatter, mean = np.divmod(rng.choice(fit.size, WORLDS, p=softmax(fit).ravel()), MEANS)
    return SCATTERS_S[scatter], means[mean]


def _about_truth(
    quantiles: np.ndarray, mean: float, scatter: float, rng: np.random.Generator
) -> np.ndarray:
    """Each lag's quantiles, less a true lag that fits both them and the other triplets."""
    fit = -(((quantiles - mean) / scatter) ** 2) / 2
    drawn = np.argmax(fit + rng.gumbel(size=fit.shape), axis=1, keepdims=True)
    return quantiles - np.take_along_axis(quantiles, drawn, axis=1)


def _estimate(quantiles: np.ndarray, shape_sd: float) -> Estimate:
    times = np.arange(quantiles[0] - GRAIN_S, quantiles[-1] + 2 * GRAIN_S, GRAIN_S)
    chances = np.diff(np.interp(times + GRAIN_S / 2, quantiles, SHARES, 0, 1), prepend=0)
    low, value, high = np.interp([0.025, 0.5, 0.975], SHARES, quantiles)
    return Estimate(value, low, high, times, chances, {}, quantiles.var(), shape_sd**2)


def _of_mean(each: float, of_mean: float, count: int, sizes: Sizes) -> np.ndarray:
    """The sampling variance of a mean of other numbers of items. What they share stays."""
    shared = np.clip((count * of_mean - each) / (count - 1), 0, each) if count > 1 else each / 2
    return shared + (each - shared) / np.array(sizes.items)


def _reach(own: np.ndarray, sampling: np.ndarray, df: np.ndarray) -> np.ndarray:
    total = own + sampling
    return stdtrit(df * (total / (sampling + 1e-15)) ** 2, 0.975) * np.sqrt(total)
