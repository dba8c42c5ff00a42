"""The paper's frame-by-frame baselines, and a uniform stretch. Each is fitted for each speaker."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from coartic.execution.resuming import Arrays
from coartic.rate.dtw import dtw
from coartic.rate.pairs import Example
from coartic.rate.prediction import Prediction
from coartic.rate.timing import map_from_stretches, retime

Fit = TypeVar("Fit")
MOST_ROUNDS = 20
# Alternation stops when a round lowers the mean DTW distance by less than this share.
CONVERGED = 0.002
POOLED_EXAMPLES = 400


def for_each_speaker(
    fit: Callable[[Sequence[Example]], Fit], examples: Sequence[Example], speakers: int
) -> list[Fit]:
    """The pooled fit, then each speaker's own, or the pooled one for a speaker with no examples."""
    pooled = fit(examples[:: 1 + len(examples) // POOLED_EXAMPLES])
    by_speaker = (
        [e for e in examples if e.speaker == speaker] for speaker in range(1, speakers + 1)
    )
    return [pooled, *(fit(part) if part else pooled for part in by_speaker)]


def alternate(
    examples: Sequence[Example],
    fit: Callable[[np.ndarray, np.ndarray], Fit],
    transform: Callable[[Fit, np.ndarray], np.ndarray],
) -> Fit:
    """Align by DTW, fit to the aligned frames, and repeat with the new outputs until converged."""
    outputs, last = [example.source for example in examples], np.inf
    for _ in range(MOST_ROUNDS):
        distances, paths = zip(*map(dtw, outputs, (e.target for e in examples)), strict=True)
        aligned = [
            (e.source[p[:, 0]], e.target[p[:, 1]]) for e, p in zip(examples, paths, strict=True)
        ]
        fitted = fit(*map(np.concatenate, zip(*aligned, strict=True)))
        if np.mean(distances) > (1 - CONVERGED) * last:
            break
        outputs, last = (
            [transform(fitted, example.source) for example in examples],
            float(np.mean(distances)),
        )
    return fitted


def fit_affine(examples: Sequence[Example], speakers: int, *, is_diagonal: bool) -> Arrays:
    """`maps` has shape (1 + speakers, channels + 1, channels), with the offset last."""

    def least_squares(source: np.ndarray, target: np.ndarray) -> np.ndarray:
        x, y = (v.astype(float) - v.mean(axis=0) for v in (source, target))
        gram, cross = x.T @ x, x.T @ y
        if is_diagonal:
            gram, cross = np.diag(np.diag(gram)), np.diag(np.diag(cross))
        matrix = np.linalg.pinv(gram, 1e-12, hermitian=True) @ cross
        return np.vstack([matrix, target.mean(axis=0) - source.mean(axis=0) @ matrix])

    maps = for_each_speaker(
        lambda spoken: alternate(spoken, least_squares, _affine), examples, speakers
    )
    return {"maps": np.array(maps)}


def predict_affine(arrays: Arrays, source: np.ndarray, speaker: int) -> Prediction:
    return Prediction.frame_by_frame(_affine(arrays["maps"][speaker], source))


def fit_stretch(examples: Sequence[Example], speakers: int) -> Arrays:
    def ratio(spoken: Sequence[Example]) -> float:
        return float(np.exp(np.mean([np.log(len(e.target) / len(e.source)) for e in spoken])))

    return {"ratios": np.array(for_each_speaker(ratio, examples, speakers))}


def predict_stretch(
    arrays: Arrays, source: np.ndarray, speaker: int, factor: float | None
) -> Prediction:
    edges = map_from_stretches(
        np.full(len(source), 1 / factor if factor else arrays["ratios"][speaker])
    )
    return Prediction(retime(source, edges), edges)


def _affine(matrix: np.ndarray, source: np.ndarray) -> np.ndarray:
    return source @ matrix[:-1] + matrix[-1]
