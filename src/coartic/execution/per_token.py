"""Work on every token, in batches, excluding those on which it fails."""

import uuid
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from coartic.core.corpus import Exclusion
from coartic.core.token import Token
from coartic.errors import InputError
from coartic.execution.parallel import Workers
from coartic.execution.resuming import WorkStore, bundle, fingerprint, identity_of, unbundle

Outcome = TypeVar("Outcome")
# A token, and the further arguments that travel with it to its worker.
Task = tuple[Token, tuple[object, ...]]


@dataclass(frozen=True)
class Keeping(Generic[Outcome]):
    """How outcomes are stored, for work that reads a token's signals but not its labels.

    `settings` is everything that the work depends on, besides the token and its arguments.
    """

    settings: tuple[object, ...]
    pack: Callable[[Outcome], Sequence[np.ndarray]]
    unpack: Callable[[Sequence[np.ndarray]], Outcome]


class Batch(Generic[Outcome]):
    """Calling it gives each token's outcome, or its exclusion if `work` raises InputError."""

    def __init__(
        self,
        work: Callable[..., Outcome],
        tasks: Sequence[Task],
        store: WorkStore,
        keeping: Keeping[Outcome] | None,
    ) -> None:
        self.tasks, self._work, self._store = tasks, work, store
        self._keeping, self._key = keeping if store.folder else None, uuid.uuid4().hex
        if self._keeping and not store.is_temporary:
            inputs = (part for token, given in tasks for part in (*_identity(token), *given))
            self._key = fingerprint(*self._keeping.settings, *inputs)

    def __call__(self) -> list[Outcome | Exclusion]:
        if (keeping := self._keeping) is None:
            return list(map(self._attempt, self.tasks))
        if stored := self._store.load(self._key):
            # A failure is tried again, because its cause may have been a passing one.
            return [
                keeping.unpack(arrays) if arrays else self._attempt(task)
                for task, arrays in zip(self.tasks, unbundle(stored), strict=True)
            ]
        outcomes = list(map(self._attempt, self.tasks))
        packed = [
            () if isinstance(outcome, Exclusion) else keeping.pack(outcome) for outcome in outcomes
        ]
        self._store.save(self._key, bundle(packed))
        return outcomes

    def _attempt(self, task: Task) -> Outcome | Exclusion:
        token, given = task
        try:
            return self._work(token, *given)
        except InputError as error:
            return Exclusion.of(token, str(error))


def for_each_token(
    work: Callable[..., Outcome],
    tokens: Sequence[Token],
    workers: Workers,
    *,
    stage: str,
    batch: int = 50,
    keeping: Keeping[Outcome] | None = None,
) -> tuple[dict[Token, Outcome], list[Exclusion]]:
    """`work` on every token. One for which it raises InputError is excluded, with that reason."""
    batches = [
        Batch(work, [(token, ()) for token in tokens[at : at + batch]], workers.store, keeping)
        for at in range(0, len(tokens), batch)
    ]
    outcomes = (
        outcome for part in workers.map(Batch.__call__, batches, stage=stage) for outcome in part
    )
    done, excluded = {}, []
    for token, outcome in zip(tokens, outcomes, strict=True):
        if isinstance(outcome, Exclusion):
            excluded.append(outcome)
        else:
            done[token] = outcome
    return done, excluded


def _identity(token: Token) -> Iterable[object]:
    yield token.speaker, token.start, token.end
    for signal in token.signals:
        yield from identity_of(signal)
