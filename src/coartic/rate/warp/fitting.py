"""Fitting a warp model."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from coartic.execution.resuming import Arrays
from coartic.rate.baselines import fit_affine, predict_affine
from coartic.rate.pairs import Example
from coartic.rate.timing import map_by_dtw, sample
from coartic.rate.warp import context
from coartic.rate.warp.balance import MEASURES, fit_restoring
from coartic.rate.warp.encoder import train_encoder
from coartic.rate.warp.phones import pack_inventory, phone_features
from coartic.rate.warp.predicting import LABELLED, PLAIN, predict_warp
from coartic.rate.warp.ridge import fit_adapted, shrunk_means
from coartic.rate.warp.tempo import cues_of, fit_tempo

INNER_FOLDS = 3
MOST_FRAMES = 300_000
# The small parts of the model need no more than this many pairs a speaker.
ENOUGH_PAIRS = 30
# The network's features and the labels have corners, which are smoothed over this many frames.
BLUR_FRAMES = 1.5


class _Lesson(NamedTuple):
    """An example, frame by frame. `wanted` is the change in each channel, then the stretch."""

    example: Example
    fold: int
    guess: np.ndarray
    inputs: np.ndarray
    wanted: np.ndarray


def fit_warp(examples: Sequence[Example], speakers: int, rng: np.random.Generator) -> Arrays:
    arrays = context.fit_basis([example.source for example in examples])
    arrays["blur"] = np.array([BLUR_FRAMES])
    arrays["phones"] = pack_inventory(example.phones for example in examples)
    arrays["usual"] = shrunk_means(_log_ratios(examples), _speaker_of(examples), speakers)
    # A rough guess at each target aligns with it better than the source itself does.
    few = _enough(len(examples), speakers)
    guide = fit_affine(examples[few], speakers, is_diagonal=False)
    guesses = [predict_affine(guide, e.source, e.speaker).values for e in examples]
    maps = list(map(map_by_dtw, guesses, (example.target for example in examples)))
    aligned = [
        sample(e.target, (m[:-1] + m[1:]) / 2 - 0.5) for e, m in zip(examples, maps, strict=True)
    ]
    arrays["taps"] = _fit_filter(arrays, examples[few], aligned[few])
    every, lessons = 1 + sum(len(example.source) for example in examples) // MOST_FRAMES, []
    for example, fold, guess, edges, target in zip(
        examples, _folds_of(examples), guesses, maps, aligned, strict=True
    ):
        left = target - context.filtered(example.source, arrays["taps"][example.speaker])
        stretches = np.diff(edges) / np.exp(arrays["usual"][example.speaker]) - 1
        wanted = np.column_stack([left / arrays["scale"], stretches])[::every].astype(np.float32)
        inputs = context.inputs_of(arrays, example.source, every)
        lessons.append(_Lesson(example, fold, guess, inputs, wanted))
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


def _fit_filter(
    arrays: Arrays, examples: Sequence[Example], aligned: Sequence[np.ndarray]
) -> np.ndarray:
    """One filter for all of a speaker's channels. It holds most of undershoot from few pairs."""
    size = arrays["scale"][0] * np.sqrt(len(arrays["scale"]))

    def rows(index: int) -> tuple[np.ndarray, np.ndarray]:
        source = examples[index].source
        x = context.through_bank(source).reshape(source.size, -1)
        return x / size, (aligned[index] - source).reshape(-1, 1) / size

    grams, crosses, _ = _products(
        rows, _folds_of(examples), _speaker_of(examples), len(arrays["usual"]) - 1
    )
    return context.taps_of(fit_adapted(grams, crosses).weights[..., 0])


def _fit_head(
    head: str, arrays: Arrays, lessons: Sequence[_Lesson], labels: Sequence[np.ndarray | None]
) -> Arrays:
    examples, folds = [lesson.example for lesson in lessons], [lesson.fold for lesson in lessons]
    speaker, speakers = _speaker_of(examples), len(arrays["usual"]) - 1

    def rows(index: int) -> tuple[np.ndarray, np.ndarray]:
        lesson = lessons[index]
        return context.regressors(arrays, lesson.inputs, labels[index]), lesson.wanted

    grams, crosses, means = _products(rows, folds, speaker, speakers)
    change = fit_adapted(grams, crosses[..., :-1], context.stages_of(arrays))
    timing = fit_adapted(grams, crosses[..., -1:])
    guesses = np.einsum("ij,ij->i", means, timing.held_out[folds, speaker, :, 0])
    cues = np.array(list(map(cues_of, (example.source for example in examples), guesses)))
    fitted = fit_tempo(cues, _log_ratios(examples), speaker, speakers)
    fitted |= {
        "change": change.weights.astype(np.float32),
        "timing": timing.weights[..., 0].astype(np.float32),
        "gain": np.ones((speakers + 1, len(arrays["scale"]))),
        "balance": np.zeros((speakers + 1, len(MEASURES))),
    }

    def named(parts: Arrays) -> Arrays:
        return {f"{head} {name}": part for name, part in parts.items()}

    without = [
        {**arrays, **named(fitted | {"change": moves, "timing": stretches[..., 0]})}
        for moves, stretches in zip(change.held_out, timing.held_out, strict=True)
    ]
    return named(fitted | _restore(without, lessons, speakers))


def _products(
    rows: Callable[[int], tuple[np.ndarray, np.ndarray]],
    folds: Sequence[int],
    speaker: np.ndarray,
    speakers: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """X'X and X'Y for each fold and speaker, and each example's mean X. `rows` gives X and Y."""
    width, outputs = (part.shape[1] for part in rows(0))
    grams, crosses = (np.zeros((INNER_FOLDS, speakers, width, n)) for n in (width, outputs))
    means = np.empty((len(speaker), width))
    for fold, index in np.ndindex(INNER_FOLDS, speakers):
        if cell := np.flatnonzero(np.equal(folds, fold) & (speaker == index + 1)).tolist():
            xs, ys = zip(*map(rows, cell), strict=True)
            x, means[cell] = np.vstack(xs), [part.mean(axis=0) for part in xs]
            grams[fold, index], crosses[fold, index] = x.T @ x, x.T @ np.vstack(ys)
    return grams, crosses, means


def _restore(
    without: Sequence[Arrays], lessons: Sequence[_Lesson], speakers: int
) -> dict[str, np.ndarray]:
    lessons = lessons[_enough(len(lessons), speakers)]
    examples = [lesson.example for lesson in lessons]
    made = [predict_warp(without[f], e.source, e.speaker, e.phones).values for e, f, *_ in lessons]
    true, guesses = [e.target for e in examples], [lesson.guess for lesson in lessons]
    return fit_restoring(made, true, guesses, _speaker_of(examples), speakers)


def _enough(pairs: int, speakers: int) -> slice:
    return slice(None, None, 1 + pairs // (ENOUGH_PAIRS * speakers))


def _log_ratios(examples: Sequence[Example]) -> np.ndarray:
    return np.log([len(example.target) / len(example.source) for example in examples])


def _folds_of(examples: Sequence[Example]) -> list[int]:
    sentences = {name: n for n, name in enumerate(dict.fromkeys(e.sentence for e in examples))}
    return [sentences[example.sentence] % INNER_FOLDS for example in examples]


def _speaker_of(examples: Sequence[Example]) -> np.ndarray:
    return np.array([example.speaker for example in examples])
