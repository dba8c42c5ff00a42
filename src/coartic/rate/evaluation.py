"""Comparing rate models on sentences that they were not trained on."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from coartic.core.corpus import Corpus
from coartic.core.result import Result
from coartic.errors import InputError
from coartic.execution.parallel import Workers
from coartic.execution.resuming import Arrays
from coartic.execution.seeds import random_stream
from coartic.features.measure import dropouts_table
from coartic.features.reading import describe_reading
from coartic.rate import tables
from coartic.rate.astnet.settings import astnet_settings
from coartic.rate.choice import model_differences
from coartic.rate.folds import Fold, run_fold
from coartic.rate.models import ASTNET_SCHEMES, NEURAL, Training, model_name
from coartic.rate.pairs import RATE, Example, Paired, pair_up
from coartic.rate.scoring import SCORES
from coartic.settings.binding import record_of, takes
from coartic.settings.rate import EvaluationSettings

FOLDS = 4
DEFAULT_MODELS = ("stretch", "diagonal", "affine", "warp")
# Rough training times, for the estimate of time left.
COSTS = {"dnn": 10, **dict.fromkeys(ASTNET_SCHEMES, 100)}


@takes(EvaluationSettings, "rate")
def evaluate_rate(corpus: Corpus, options: EvaluationSettings) -> Result:
    """Score models in four folds by sentence. `identity` is always among them.

    The corpus comes from `read_utterances`, with the columns `sentence` and `condition`.

    Example:
        >>> corpus = coartic.read_utterances("utterances.csv")
        >>> coartic.evaluate_rate(corpus, "neutral", "fast").scores
    """
    asked, seed = list(map(model_name, options.models)), options.seed
    settings = astnet_settings(options.size, dict(options.astnet))
    workers, rng = Workers(options.jobs, options.progress), random_stream(seed, "rate")
    paired = pair_up(corpus, options, workers)
    examples = paired.examples
    sentences = rng.permutation(sorted({example.sentence for example in examples})).tolist()
    names = list(dict.fromkeys(["identity", *(asked or DEFAULT_MODELS * (len(sentences) > 1))]))
    if len(sentences) < 2 and len(names) > 1:
        raise InputError(
            "With one sentence, none is left to train on. Only identity can be scored."
        )
    fold_of = {sentence: number % FOLDS for number, sentence in enumerate(sentences)}
    folds = np.array([fold_of[example.sentence] for example in examples])
    training = Training(len(paired.speakers), settings, seed, workers.store)
    outcomes = _run_folds(names, examples, folds, training, workers)
    found = _tables(names, paired, folds, outcomes, rng)
    found["model_differences"] = model_differences(found["utterances"], seed)
    attention = {
        name: outcomes[0][key] for name in names if (key := f"{name} attention") in outcomes[0]
    }
    found["attention"] = tables.attention(
        attention, settings.frames_per_step / RATE, settings.encoder_stride / RATE
    )
    found["dropouts"] = dropouts_table(
        {t: utterance.filled for t, utterance in paired.utterances.items()}
    )
    facts: dict[str, Any] = {
        "models": names,
        "unit": paired.unit,
        "astnet": asdict(settings),
    }
    shown = paired.tokens[int(np.argmax(folds == 0))][0]
    positions = dict(
        zip(paired.recipe.channels, paired.utterances[shown].mean.tolist(), strict=True)
    )
    facts |= {"example": shown.name, "positions": positions, "signals": paired.recipe.describe()}
    inputs = corpus.files(token for pair in paired.tokens for token in pair)
    return Result.of(
        "rate",
        found,
        record_of(corpus, options) | facts | paired.recipe.record,
        seed,
        excluded=paired.excluded,
        inputs=inputs,
        reading=describe_reading(corpus, list(paired.utterances), paired.recipe),
    )


def _run_folds(
    names: Sequence[str],
    examples: Sequence[Example],
    folds: np.ndarray,
    training: Training,
    workers: Workers,
) -> list[dict[str, np.ndarray]]:
    """For each fold, the outcomes of all the models."""
    groups: list[tuple[str, ...]] = [(name,) for name in names]
    if {"astnet", "astnet-generic"} <= set(names):
        # Fine-tuning starts from the generic network, so one training serves both.
        groups = [g for g in groups if g[0] not in ("astnet", "astnet-generic")]
        groups.append(("astnet", "astnet-generic"))
    merged: list[dict[str, np.ndarray]] = [{} for _ in range(folds.max() + 1)]
    for is_neural in (False, True):
        tasks = [
            (
                number,
                Fold(
                    group,
                    _where(examples, folds != number),
                    _where(examples, folds == number),
                    training,
                ),
            )
            for group in groups
            if (group[0] in NEURAL) == is_neural
            for number in range(len(merged))
        ]
        outcomes: list[Arrays] = replace(workers, needs_processes=is_neural).map(
            run_fold,
            [fold for _, fold in tasks],
            stage="Training networks" if is_neural else "Training models",
            costs=[COSTS.get(fold.names[0], 1) for _, fold in tasks],
        )
        for (number, _), outcome in zip(tasks, outcomes, strict=True):
            merged[number] |= outcome
    return merged


def _where(examples: Sequence[Example], keep: np.ndarray) -> list[Example]:
    return [examples[index] for index in np.flatnonzero(keep).tolist()]


def _tables(
    names: Sequence[str],
    paired: Paired,
    folds: np.ndarray,
    outcomes: Sequence[Arrays],
    rng: np.random.Generator,
) -> dict[str, pd.DataFrame]:
    examples, channels = paired.examples, list(paired.recipe.channels)
    by_fold = np.argsort(folds, kind="stable")
    restore = np.argsort(by_fold)

    def gathered(name: str, what: str) -> np.ndarray:
        return np.concatenate([outcome[f"{name} {what}"] for outcome in outcomes])

    spreads = {
        side: np.array([getattr(e, side).std(axis=0) for e in examples])
        for side in (tables.SOURCE, tables.TARGET)
    }
    rows, edges = [], {}
    about = pd.DataFrame(
        {"utterance": t.name, "speaker": t.speaker, "sentence": t.metadata["sentence"]}
        for t, _ in paired.tokens
    ).assign(fold=folds + 1)
    for name in names:
        *scores, hit_cap, forward = gathered(name, "scores")[restore].T
        spreads[name] = gathered(name, "sdat")[restore]
        maps = np.split(
            gathered(name, "edges"), np.cumsum([len(examples[i].source) + 1 for i in by_fold])
        )
        edges[name] = [maps[index] for index in restore]
        rows.append(
            about.assign(
                model=name,
                **dict(zip(SCORES, scores, strict=True)),
                stopped=1 - hit_cap if name in ASTNET_SCHEMES else np.nan,
                monotonic=forward,
            )
        )
    utterances, first = pd.concat(rows, ignore_index=True), examples[by_fold[0]]
    tracks = {tables.SOURCE: first.source, tables.TARGET: first.target}
    return {
        "scores": tables.scores(utterances, rng),
        "utterances": utterances,
        "sdat": tables.sdat(spreads, channels),
        "phone_durations": tables.phone_durations(paired, edges, rng),
        "example": tables.example(
            tracks | {n: outcomes[0][f"{n} example"] for n in names}, channels
        ),
    }
