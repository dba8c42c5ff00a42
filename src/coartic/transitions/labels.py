"""Each utterance's phones, as compact arrays."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from coartic.core.corpus import Exclusion
from coartic.core.tier import TOUCHING_S, Interval, Tier, find_tier, is_silence
from coartic.core.token import Token
from coartic.errors import InputError
from coartic.execution.parallel import Workers
from coartic.execution.per_token import for_each_token
from coartic.phonetics.phones import fold_phones, guess_phone_set, phone_class

PAUSE, UNKNOWN = -1, "unknown"
UTTERANCES_SAMPLED = 200


@dataclass(frozen=True, eq=False)
class Phones:
    """`spans` and `centres` have shape (phones, 2), in seconds. `ids` index the inventory."""

    spans: np.ndarray
    centres: np.ndarray
    ids: np.ndarray

    @cached_property
    def firsts(self) -> np.ndarray:
        """The first phone of each transition. None spans a pause."""
        touch = np.abs(self.spans[1:, 0] - self.spans[:-1, 1]) <= TOUCHING_S
        return np.flatnonzero(touch & (self.ids[:-1] != PAUSE) & (self.ids[1:] != PAUSE))


@dataclass(frozen=True)
class Inventory:
    phone_set: str
    labels: list[str]
    classes: list[str]
    counts: list[int]

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame({"phone": self.labels, "class": self.classes, "n": self.counts})

    @property
    def form(self) -> pd.DataFrame:
        """For the user to fill in, and give as `classes`."""
        return self.table.replace({"class": {UNKNOWN: ""}})


def read_phones(
    tokens: Sequence[Token], tier: str | None, classes: Mapping[str, str], workers: Workers
) -> tuple[dict[Token, Phones], Inventory, list[Exclusion]]:
    # Parsing labels holds the GIL, so a second thread would only queue.
    workers = replace(workers, jobs=1)
    sample = tokens[:: 1 + len(tokens) // UTTERANCES_SAMPLED]
    seen, _ = for_each_token(lambda t: _tiers(t, tier)[0], sample, workers, stage="Reading labels")
    phone_set = guess_phone_set(
        {item.label for labelled in seen.values() for item in labelled.intervals}
    )
    read, excluded = for_each_token(
        lambda token: _phones(token, *_tiers(token, tier), phone_set),
        tokens,
        workers,
        stage="Reading labels",
    )
    counts: Counter[str] = Counter()
    for spoken, names, unusable in read.values():
        excluded += unusable
        counts.update(
            dict(zip(names, np.bincount(spoken.ids[spoken.ids != PAUSE]).tolist(), strict=True))
        )
    labels = sorted(counts)
    number = {label: index for index, label in enumerate(labels)}
    phones = {
        token: replace(spoken, ids=np.array([*map(number.get, names), PAUSE], np.int32)[spoken.ids])
        for token, (spoken, names, _) in read.items()
    }
    given = {fold_phones([Interval(0, 0, k)], phone_set)[0].label: v for k, v in classes.items()}
    kinds = [given.get(label) or phone_class(label, phone_set) or UNKNOWN for label in labels]
    return phones, Inventory(phone_set, labels, kinds, [counts[k] for k in labels]), excluded


def _tiers(token: Token, name: str | None) -> tuple[Tier, Sequence[Interval]]:
    """The phones within the token's span, and the HMM states if there are any."""
    tiers = token.read_tiers()
    tier = find_tier(tiers, name, token.annotation_name, kind="phones")
    start = -np.inf if token.start is None else token.start - TOUCHING_S
    end = np.inf if token.end is None else token.end + TOUCHING_S
    phones = [item for item in tier.intervals if start <= item.start and item.end <= end]
    if tier.is_points or all(is_silence(item.label) for item in phones):
        raise InputError(f"Its tier {tier.name!r} has no labelled intervals. Label or align it.")
    states = next((t.intervals for t in tiers if t.name.lower() == "states"), ())
    return replace(tier, intervals=tuple(phones)), states


def _phones(
    token: Token, tier: Tier, states: Sequence[Interval], phone_set: str
) -> tuple[Phones, list[str], list[Exclusion]]:
    """Numbered by the utterance's own list of labels. That is returned too, and what is lost."""
    folded, faults = fold_phones(tier.intervals, phone_set), tier.overlaps(token.annotation_name)
    if any(item.start == item.end for item in folded):
        # The phones on either side of a pause that has no length do touch.
        folded = [item for item in folded if item.start < item.end or item.label]
        empty = (item for item in folded if item.start == item.end)
        faults += [i._replace(label=f"The phone {i.label!r} has no length.") for i in empty]
        folded = [item if item.start < item.end else item._replace(label="") for item in folded]
    lost = [Exclusion(f"{token.name} at {f.start:g} s", token.speaker, "", f.label) for f in faults]
    number = {"": PAUSE}
    ids = np.array([number.setdefault(item.label, len(number) - 1) for item in folded], np.int32)
    spans = np.array([[item.start for item in folded], [item.end for item in folded]]).T.copy()
    centres = spans @ np.array([[2, 1], [1, 2]]) / 3
    if states:
        parts = np.array([state[:2] for state in states])
        first, stop = np.searchsorted(parts.mean(axis=1), spans).T
        has_states = stop - first >= 3
        centres[has_states] = parts[(first + stop)[has_states] // 2]
    return Phones(spans, centres, ids), list(number)[1:], lost
