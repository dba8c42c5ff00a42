"""Two passes over a corpus: one to make the references, and one to score against them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from coartic.core.corpus import Exclusion, require_some
from coartic.core.token import Token
from coartic.execution.parallel import Workers
from coartic.execution.per_token import Batch, Keeping, Task
from coartic.features.recipe import Recipe
from coartic.settings.transitions import FRAME_S, FRAME_SETS, MEASURES, TransitionSettings
from coartic.transitions.duration import time_transitions
from coartic.transitions.frames import Frames, load_frames
from coartic.transitions.labels import Phones
from coartic.transitions.references import (
    References,
    assign_folds,
    means_from,
    moments_of,
    references_from,
)
from coartic.transitions.scoring import LENGTH, Scores, empty_scores, score_transitions

# A batch holds this many utterances, or fewer if they are long.
BATCH_UTTERANCES, BATCH_S = 50, 300.0
# The fold of a training set, which is never held out.
TRAINING = -1


class Reading(NamedTuple):
    """The rate of an utterance's track, and its count of filled frames."""

    rate: float
    filled: int


@dataclass
class Scorer:
    """Holds the references, and scores any utterance against those that it had no part in.

    Frames wait in the workers' store between the passes, so only a few batches are in memory.
    """

    phones: Mapping[Token, Phones]
    recipe: Recipe
    settings: TransitionSettings
    inventory_size: int
    folds: dict[Token, int] = field(default_factory=dict)
    _scored: list[Batch[Frames]] = field(default_factory=list)
    _pooled: dict[int, References] = field(default_factory=dict)
    _own: dict[tuple[str, int], References] = field(default_factory=dict)
    _speaker_sums: dict[str, dict[int, np.ndarray]] = field(default_factory=dict)

    def learn(
        self, scored: Sequence[Token], training: Sequence[Token], workers: Workers
    ) -> list[Exclusion]:
        """Returns the exclusions from the training set."""
        by_speaker = self.settings.references == "speaker"
        if training:
            self.folds = dict.fromkeys(scored, 0) | dict.fromkeys(training, TRAINING)
        else:
            self.folds = assign_folds(scored, by_speaker)
        self._scored, excluded = self._batches(scored, workers), []
        batches = self._batches(training, workers) or self._scored
        width = len(self.recipe.channels) * (3 if self.settings.deltas else 1) + 1
        shape = (2, self.inventory_size, width, width)
        moments = {fold: np.zeros(shape) for fold in sorted(set(self.folds.values()))}
        with workers.stream(Batch.__call__, batches, stage="Averaging phones") as loaded:
            for token, frames in zip(training or scored, chain.from_iterable(loaded), strict=True):
                if isinstance(frames, Exclusion):
                    excluded.append(frames)
                    continue
                total = moments[fold := self.folds[token]]
                before = total[..., 0, :].copy()
                moments_of(frames.values, frames.ranges, self.phones[token].ids, total)
                if by_speaker:
                    sums = self._speaker_sums.setdefault(token.speaker, {})
                    sums[fold] = sums.get(fold, 0) + total[..., 0, :] - before
        require_some(range(len(training or scored) - len(excluded)), excluded)
        everything = np.sum(list(moments.values()), axis=0)
        self._pooled = {fold: references_from(everything - sums) for fold, sums in moments.items()}
        return excluded if training else []

    def frames(self, token: Token) -> Frames:
        return load_frames(token, self.phones[token], self.recipe, self.settings.deltas)

    def references(self, token: Token) -> References:
        """For a speaker with no other recording, every mean is missing."""
        pooled = self._pooled[fold := self.folds[token]]
        if self.settings.references == "pooled":
            return pooled
        if (token.speaker, fold) not in self._own:
            sums = [s for f, s in self._speaker_sums.get(token.speaker, {}).items() if f != fold]
            means = means_from(np.sum(sums, axis=0)) if sums else np.nan * pooled.means
            self._own[token.speaker, fold] = pooled._replace(means=means)
        return self._own[token.speaker, fold]

    def score(self, workers: Workers) -> tuple[Scores, dict[Token, Reading], list[Exclusion]]:
        """The scores have the transitions of each token that could be read, in order."""
        tokens = [token for batch in self._scored for token, _ in batch.tasks]
        scores = empty_scores(sum(len(self.phones[token].firsts) for token in tokens))
        tasks = [
            (batch, [(self.phones[t], self.references(t)) for t, _ in batch.tasks])
            for batch in self._scored
        ]
        work = partial(_score_batch, settings=self.settings)
        readings, at = [], 0
        with workers.stream(work, tasks, stage="Fitting transitions") as parts:
            for part, outcomes in parts:
                for whole, piece in zip(scores, part, strict=True):
                    whole[at : at + len(piece)] = piece
                at += len(part.fit)
                readings += outcomes
        excluded = [reading for reading in readings if isinstance(reading, Exclusion)]
        read = {
            t: reading
            for t, reading in zip(tokens, readings, strict=True)
            if isinstance(reading, Reading)
        }
        return scores.rows(0, at), read, excluded

    def _batches(self, tokens: Sequence[Token], workers: Workers) -> list[Batch[Frames]]:
        parts: list[list[Task]] = []
        seconds = np.inf
        for token in tokens:
            if seconds > BATCH_S or len(parts[-1]) == BATCH_UTTERANCES:
                parts.append([])
                seconds = 0.0
            phones = self.phones[token]
            parts[-1].append((token, (phones,)))
            seconds += phones.spans[-1, 1] - (token.start or 0.0)
        work = partial(load_frames, recipe=self.recipe, deltas=self.settings.deltas)
        keeping = Keeping(
            ("weighted frames", self.recipe, self.settings.deltas), Frames.pack, Frames.unpack
        )
        return [Batch(work, part, workers.store, keeping) for part in parts]


def _score_batch(
    task: tuple[Batch[Frames], Sequence[tuple[Phones, References]]], settings: TransitionSettings
) -> tuple[Scores, list[Reading | Exclusion]]:
    batch, given = task
    scores, at = empty_scores(sum(len(phones.firsts) for phones, _ in given)), 0
    outcomes: list[Reading | Exclusion] = []
    for frames, (phones, references) in zip(batch(), given, strict=True):
        if isinstance(frames, Exclusion):
            outcomes.append(frames)
            continue
        firsts = phones.firsts
        own = scores.rows(at, at := at + len(firsts))
        score_transitions(
            frames.values,
            frames.ranges,
            phones.ids,
            firsts,
            (phones.spans[firsts + 1, 0] - frames.start) * frames.rate,
            references,
            (FRAME_SETS.index(settings.frames), MEASURES.index(settings.measure), settings.order),
            frames.rate * FRAME_S,
            own,
        )
        lengths = own.extras[:, LENGTH]
        time_transitions(frames.values, frames.weights, frames.ranges[0], firsts, lengths)
        lengths[phones.ids[firsts] == phones.ids[firsts + 1]] = np.nan
        outcomes.append(Reading(frames.rate, frames.filled))
    return scores.rows(0, at), outcomes
