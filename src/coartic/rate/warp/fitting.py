"""Fitting a warp model."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coartic.execution.resuming import Arrays
from coartic.rate.baselines import fit_affine, predict_affine
from coartic.rate.pairs import Example
from coartic.rate.timing import map_by_dtw, sample
from coartic.rate.warp.context import fit_basis, fit_filter, inputs_of, regressors
from coartic.rate.warp.encoder import train_encoder
from coartic.rate.warp.phones import pack_inventory, phone_features
from coartic.rate.warp.predicting import LABELLED, PLAIN, predict_warp
from coartic.rate.warp.ridge import fit_adapted

INNER_FOLDS = 3
MOST_FRAMES, MOST_CALIBRATED, GUIDE_PAIRS = 300_000, 200, 30
# A speaker's own tempo and range count fully once they rest on many more pairs than this.
PRIOR_PAIRS = 1.0
# What is lost beyond this could not be predicted, and inflating the rest would only enlarge errors.
MOST_GAIN = 1.15


class _Lesson(NamedTuple):
    """An example, frame by frame. `wanted` is the change in each channel, then the stretch."""

    example: Example
    fold: int
    inputs: np.ndarray
    wanted: np.ndarray


def fit_warp(examples: Sequence[Example], speakers: int, rng: np.random.Generator) -> Arrays:
    arrays = fit_basis([example.source for example in examples])
    arrays["phones"] = pack_inventory(example.phones for example in examples)
    arrays["usual"] = _shrunk_means(_log_ratios(examples), examples, speakers)
    # A rough guess at each target aligns with it better than the source itself does.
    some = examples[:: 1 + len(examples) // (GUIDE_PAIRS * speakers)]
    guide = fit_affine(some, speakers, is_diagonal=False)
    guesses = (predict_affine(guide, e.source, e.speaker).values for e in examples)
    maps = list(map(map_by_dtw, guesses, (example.target for example in examples)))
    aligned = [
        sample(e.target, (m[:-1] + m[1:]) / 2 - 0.5) / arrays["scale"]
        for e, m in zip(examples, maps, strict=True)
    ]
    few = slice(None, None, 1 + len(examples) // MOST_CALIBRATED)
    arrays["taps"] = fit_filter([e.source / arrays["scale"] for e in examples[few]], aligned[few])
    sentences = {name: n for n, name in enumerate(dict.fromkeys(e.sentence for e in examples))}
    every, lessons = 1 + sum(len(example.source) for example in examples) // MOST_FRAMES, []
    for example, edges, target in zip(examples, maps, aligned, strict=True):
        inputs, filtered = inputs_of(arrays, example.source, every)
        stretches = np.diff(edges)[::every] / np.exp(arrays["usual"][example.speaker]) - 1
        wanted = np.column_stack([target[::every] - filtered, stretches]).astype(np.float32)
        lessons.append(_Lesson(example, sentences[example.sentence] % INNER_FOLDS, inputs, wanted))
    arrays["first"], arrays["second"] = train_encoder(
        np.vstack([lesson.inputs for lesson in lessons]),
        np.vstack([lesson.wanted for lesson in lessons]),
        np.concatenate([[lesson.example.speaker] * len(lesson.inputs) for lesson in lessons]),
        rng,
    )
    arrays |= _fit_head(PLAIN, arrays, lessons, [None] * len(lessons))
    labels = [phone_features(arrays["phones"], e.phones, len(e.source), every) for e in examples]
    labelled = [index for index, phones in enumerate(labels) if phones is not None]
    if 2 * len(labelled) > len(lessons):
        arrays |= _fit_head(
            LABELLED, arrays, [lessons[i] for i in labelled], [labels[i] for i in labelled]
        )
    return arrays


def _fit_head(
    head: str, arrays: Arrays, lessons: Sequence[_Lesson], labels: Sequence[np.ndarray | None]
) -> dict[str, np.ndarray]:
    examples, speakers = [lesson.example for lesson in lessons], len(arrays["usual"]) - 1
    width, outputs = (
        regressors(arrays, lessons[0].inputs, labels[0]).shape[1],
        lessons[0].wanted.shape[1],
    )
    grams = np.zeros((INNER_FOLDS, speakers, width, width))
    crosses, means = (
        np.zeros((INNER_FOLDS, speakers, width, outputs)),
        np.empty((len(lessons), width)),
    )
    folds, speaker = np.array([(lesson.fold, lesson.example.speaker) for lesson in lessons]).T
    for fold, index in np.ndindex(INNER_FOLDS, speakers):
        if cell := np.flatnonzero((folds == fold) & (speaker == index + 1)).tolist():
            parts = [regressors(arrays, lessons[i].inputs, labels[i]) for i in cell]
            features, means[cell] = np.vstack(parts), [part.mean(axis=0) for part in parts]
            grams[fold, index] = features.T @ features
            crosses[fold, index] = features.T @ np.vstack([lessons[i].wanted for i in cell])
    change, timing = fit_adapted(grams, crosses[..., :-1]), fit_adapted(grams, crosses[..., -1:])
    # How far held-out predictions of a sentence's tempo can be trusted.
    ratios, guesses = (
        _log_ratios(examples),
        np.einsum("ij,ij->i", means, timing.held_out[folds, speaker, :, 0]),
    )
    spread = guesses - _shrunk_means(guesses, examples, speakers)[speaker]
    trust = np.clip(
        spread @ (ratios - arrays["usual"][speaker]) / (spread @ spread + 1e-12), 0, 1.5
    )
    fitted = {
        f"{head} change": change.weights.astype(np.float32),
        f"{head} timing": timing.weights[..., 0].astype(np.float32),
        f"{head} trust": np.full(speakers + 1, trust),
        f"{head} tempo": _shrunk_means(ratios - trust * guesses, examples, speakers),
        f"{head} gain": np.ones((speakers + 1, outputs - 1)),
    }
    without = [
        {**arrays, **fitted, f"{head} change": held.astype(np.float32)} for held in change.held_out
    ]
    return fitted | {f"{head} gain": _restoring_gain(without, lessons, speakers)}


def _restoring_gain(
    without: Sequence[Arrays], lessons: Sequence[_Lesson], speakers: int
) -> np.ndarray:
    """Least squares shrinks movement. This gives held-out predictions their true range back."""
    lessons = lessons[:: 1 + len(lessons) // MOST_CALIBRATED]
    examples = [lesson.example for lesson in lessons]
    true = [example.target.std(axis=0) for example in examples]
    predicted = [
        predict_warp(without[fold], e.source, e.speaker, e.phones).values.std(axis=0)
        for e, fold, *_ in lessons
    ]
    wanted, got = (_shrunk_means(np.array(sds), examples, speakers) for sds in (true, predicted))
    return np.minimum(wanted / np.maximum(got, 1e-9), MOST_GAIN)


def _log_ratios(examples: Sequence[Example]) -> np.ndarray:
    return np.log([len(example.target) / len(example.source) for example in examples])


def _shrunk_means(values: np.ndarray, examples: Sequence[Example], speakers: int) -> np.ndarray:
    """The pooled mean, then each speaker's, drawn towards it."""
    is_speaker = np.arange(speakers + 1)[:, None] == [example.speaker for example in examples]
    counts = is_speaker.sum(axis=1).reshape(-1, *[1] * (values.ndim - 1))
    return (is_speaker @ values + PRIOR_PAIRS * values.mean(axis=0)) / (counts + PRIOR_PAIRS)
