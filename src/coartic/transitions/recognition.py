"""Phone recognition accuracy by part of the corpus: the paper's table I."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from coartic.bootstrap import ClusterBootstrap
from coartic.core.token import Token
from coartic.core.track import Track
from coartic.errors import InputError
from coartic.execution.parallel import Workers
from coartic.execution.per_token import Keeping, for_each_token
from coartic.features.recipe import audio_of
from coartic.phonetics.phones import ENGLISH_SETS
from coartic.transitions.labels import PAUSE, Inventory, Phones
from coartic.transitions.summaries import TOTAL

Recogniser = Callable[[Track], Sequence[str]]
# What the recogniser's 39 phones make of labels outside them.
_AS_CMU = {"dx": "t", "q": "", "ax": "ah", "axr": "er", "ix": "ih"}


def recognition_table(
    phones: Mapping[Token, Phones],
    inventory: Inventory,
    recognise: Recogniser,
    keys: Sequence[str],
    workers: Workers,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """Accuracy is one less the substitutions, deletions and insertions for each labelled phone."""
    if inventory.phone_set not in ENGLISH_SETS:
        raise InputError("The phone recogniser knows only English, with ARPAbet or TIMIT labels.")
    # Someone else's recogniser may have changed since the last run.
    is_ours = getattr(recognise, "__module__", "").startswith("coartic.")
    keeping: Keeping[Sequence[str]] = Keeping(
        ("recognised",), lambda heard: [np.array(heard, str)], lambda kept: kept[0].tolist()
    )
    heard, _ = for_each_token(
        lambda token: recognise(audio_of(token).read(token.start, token.end)),
        list(phones),
        replace(workers, needs_processes=True),
        stage="Recognising phones",
        batch=8,
        keeping=keeping if is_ours else None,
    )
    if not heard:
        raise InputError("Phone recognition needs audio, and there is none.")
    said = {t: [inventory.labels[i] for i in phones[t].ids if i != PAUSE] for t in heard}
    said = {t: [p for p in (_AS_CMU.get(x, x) for x in labels) if p] for t, labels in said.items()}
    sizes = np.array([len(labels) for labels in said.values()])
    errors = np.array([edit_distance(said[t], [p.lower() for p in heard[t]]) for t in heard])
    # Spreading an utterance's errors over its phones makes the accuracy a plain mean.
    utterance = np.repeat(np.arange(len(heard)), sizes)
    right = (1 - errors / sizes.clip(min=1))[utterance]
    speakers = pd.Series([token.speaker for token in heard])[utterance]
    units, _ = ClusterBootstrap.by_speaker(speakers, pd.Series(utterance), rng)
    parts = pd.Series([" ".join(t.labels.get(key, "") for key in keys) or TOTAL for t in heard])
    tables = []
    for names in [parts, parts.map(lambda _: TOTAL)][: 1 + bool(keys)]:
        index, labels = pd.factorize(names, sort=True)
        found = units.means(right, index[utterance], len(labels)).drop(columns="p_value")
        tables.append(pd.DataFrame({"part": labels}).join(found))
    columns = {"mean": "accuracy", "low": "accuracy_low", "high": "accuracy_high"}
    return pd.concat(tables, ignore_index=True).rename(columns=columns)


def edit_distance(first: Sequence[str], second: Sequence[str]) -> int:
    row = list(range(len(second) + 1))
    for i, a in enumerate(first, start=1):
        above, row = row, [i]
        for j, b in enumerate(second):
            row.append(min(above[j] + (a != b), above[j + 1] + 1, row[j] + 1))
    return row[-1]
