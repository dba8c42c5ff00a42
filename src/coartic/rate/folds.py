"""Training a model on some sentences, and scoring it on the rest."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coartic.execution.resuming import Arrays, fingerprint
from coartic.rate import models
from coartic.rate.pairs import Example
from coartic.rate.scoring import SCORES, score

# Attention may waver by this many encoder frames without having gone back.
WAVER_FRAMES = 3.0


class Fold(NamedTuple):
    """The first of `names` is trained, and the others are ways of using it."""

    names: tuple[str, ...]
    train: Sequence[Example]
    test: Sequence[Example]
    training: models.Training

    @property
    def key(self) -> str:
        parts = (part for e in (*self.train, *self.test) for part in vars(e).values())
        return fingerprint(self.names, SCORES, len(self.train), self.training[:3], *parts)


def run_fold(fold: Fold) -> Arrays:
    """Arrays named "MODEL what". Only the first test example's prediction is kept whole."""
    return fold.training.store.once(fold.key, lambda: _run(fold))


def _run(fold: Fold) -> Arrays:
    _, settings, seed, _ = fold.training
    arrays = models.fit(fold.names[0], fold.train, fold.training)
    outcome: dict[str, np.ndarray] = {}
    for name in fold.names:
        predict = models.predictor(name, arrays, fold.test[0].source.shape[1], settings, seed)
        rows, spreads, edges = [], [], []
        for example in fold.test:
            made = predict(example.source, example.speaker, example.phones)
            forward = np.nan
            if made.attention is not None:
                places = (
                    made.attention @ np.arange(made.attention.shape[1]) * settings.encoder_stride
                )
                forward = np.mean(np.diff(places, prepend=0) > -WAVER_FRAMES)
                outcome.setdefault(f"{name} attention", made.attention)
            outcome.setdefault(f"{name} example", made.values)
            rows.append((*score(made.values, example.target), made.hit_cap, forward))
            spreads.append(made.values.std(axis=0))
            edges.append(made.edges)
        outcome |= {f"{name} scores": np.array(rows), f"{name} sdat": np.array(spreads)}
        outcome[f"{name} edges"] = np.concatenate(edges).astype(np.float32)
    return outcome
