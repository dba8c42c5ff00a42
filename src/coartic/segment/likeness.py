"""Which utterances sound alike, with no model of the language."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize, special, stats

from coartic.segment.bands import cepstra, decibels
from coartic.segment.warping import along, warp

FRAMES, COEFFICIENTS, RANGE_DB = 48, 12, 40.0
# Finer detail of a spectrum varies less in decibels, but tells words apart as well.
LIFTER = np.sqrt(1 / 4 + np.arange(COEFFICIENTS, dtype=np.float32) / 6)
STIFFNESS, ROUNDS = 8.0, 3
MOST_COMPONENTS, RIDGE = 200, 0.01
MOST_NEIGHBOURS = 3
# However odd it sounds, a prompt in its place in the sequence stays one, unless it has no voice
# or is over twice as long or short as the others of its word.
MOST_STRANGE, NO_PROMPT, WRONG_LENGTH = 30.0, 1e5, np.log(2.2)
LEAST_LENGTH_SPREAD, OTHER_LENGTH_SPREAD = 0.08, 0.7


class Evidence(NamedTuple):
    """How many times likelier than by chance each utterance is to be each word, and to be none."""

    odds: np.ndarray
    strangeness: np.ndarray


def outline(power: np.ndarray, floor: np.ndarray) -> np.ndarray:
    """An utterance in a fixed number of frames, whatever its length and level."""
    power = (power - floor).clip(min=0)
    loudest = np.percentile(power.sum(axis=1), 90)
    levels = decibels(power / (loudest + floor.min()) + 10 ** (-RANGE_DB / 10))
    sums = np.cumsum(np.vstack([np.zeros(COEFFICIENTS), cepstra(levels, COEFFICIENTS)]), axis=0)
    edges = np.linspace(0, len(power), FRAMES + 1)
    at_edges = np.column_stack([np.interp(edges, np.arange(len(sums)), sum_) for sum_ in sums.T])
    return (np.diff(at_edges, axis=0) / edges[1]).astype(np.float32)


class Likeness:
    """Utterances warped onto their own mean, so that like parts of a carrier are compared."""

    def __init__(
        self,
        outlines: np.ndarray,
        durations: np.ndarray,
        speakers: Sequence[str],
        is_voiced: np.ndarray,
    ) -> None:
        outlines, lengths, names = outlines * LIFTER, np.log(durations), np.array(speakers)
        for name in set(speakers):
            if (own := names == name).sum() > 1:
                outlines[own] -= outlines[own].mean(axis=(0, 1))
                lengths[own] -= np.median(lengths[own])
        warped = outlines
        for _ in range(ROUNDS):
            warped = along(outlines, warp(warped.mean(axis=0), outlines, STIFFNESS)[0])
        vectors = np.hstack([warped, 0.5 * outlines]).reshape(len(warped), -1).astype(float)
        for name in set(speakers):
            if (own := names == name).sum() > 2 * MOST_NEIGHBOURS:
                vectors[own] -= vectors[own].mean(axis=0)
        vectors -= vectors.mean(axis=0)
        wide = len(vectors) < vectors.shape[1]
        variances, axes = np.linalg.eigh(vectors @ vectors.T if wide else vectors.T @ vectors)
        variances = variances[-MOST_COMPONENTS:].clip(min=1e-9)
        axes = axes[:, -MOST_COMPONENTS:]
        scores = axes * np.sqrt(variances) if wide else vectors @ axes
        self._lengths, self._is_voiced, self._isolation = lengths, is_voiced, _isolation(scores)
        self._basis = scores / np.sqrt(variances + RIDGE * variances.sum())
        self._leverage = np.sum(self._basis**2, axis=1, keepdims=True)

    def judge(self, labels: np.ndarray, least_sharpness: float = 0.0) -> Evidence:
        """`labels` has each utterance's present chance of being each word.

        The odds are as sharp as the labels bear out, unless a search needs them bolder.
        """
        usual = (labels.sum(axis=0) + 1e-3) / (labels.sum() + 1e-3 * labels.shape[1])
        lengths = self._lengths[:, None]
        # Each word's length is that of its other utterances, drawn a little to the median.
        sums = (labels * lengths).sum(axis=0) - labels * lengths + np.median(lengths) / 2
        misfits = lengths - sums / (labels.sum(axis=0) - labels + 1 / 2)
        spread = 1.25 * np.sum(labels * np.abs(misfits)) / (labels.sum() + 1e-9)
        fits = stats.t.pdf(misfits, 6, scale=max(spread, LEAST_LENGTH_SPREAD))
        unfit = stats.t.pdf(lengths - np.median(lengths), 6, scale=OTHER_LENGTH_SPREAD)[:, 0]
        strangeness = np.minimum(self._isolation * unfit / (fits @ usual), MOST_STRANGE)
        is_no_prompt = ~self._is_voiced | (np.abs(misfits).min(axis=1) > WRONG_LENGTH)
        return Evidence(
            self._word_odds(labels, usual, least_sharpness),
            np.where(is_no_prompt, NO_PROMPT, strangeness),
        )

    def _word_odds(self, labels: np.ndarray, usual: np.ndarray, least: float) -> np.ndarray:
        """By ridge regression, in which no utterance has a say in its own score."""
        weights = labels.sum(axis=1, keepdims=True)
        targets = labels - weights * usual
        fitted = self._basis @ (self._basis.T @ targets)
        scores = (fitted - self._leverage * targets) / (1 - self._leverage)
        scores /= scores.std() + 1e-12

        def log_shares(sharpness: float) -> np.ndarray:
            return special.log_softmax(sharpness * scores + np.log(usual), axis=1)

        sharpness = optimize.minimize_scalar(
            lambda x: x**2 / 10 - np.sum(labels * log_shares(x)),
            bounds=(least, 20),
            options={"xatol": 0.02},
        ).x
        return np.exp(log_shares(sharpness)) / usual


def _isolation(scores: np.ndarray) -> np.ndarray:
    """The odds of being talk or a fragment, from how far off the likest utterances are."""
    if len(scores) <= 2 * MOST_NEIGHBOURS:
        return np.ones(len(scores))
    squares = np.sum(scores**2, axis=1)
    nearest = [
        np.partition(squares - 2 * part @ scores.T, MOST_NEIGHBOURS)[:, MOST_NEIGHBOURS].copy()
        for part in np.array_split(scores, 1 + len(scores) // 500)
    ]
    distances = np.log((np.concatenate(nearest) + squares).clip(min=1e-6)) / 2
    spread = max(stats.median_abs_deviation(distances, scale="normal"), 0.1)
    far = ((distances - np.median(distances)) / spread).clip(min=0)
    return stats.t.pdf(far, 4, 4, 3) / stats.t.pdf(far, 8)
