"""Which level each token is in, and whether the levels have the same speakers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from coartic.core.corpus import Exclusion
from coartic.core.token import Token
from coartic.errors import InputError, match_name
from coartic.spelling import first_spellings

BETWEEN, WITHIN, PARTLY_WITHIN, ONE_SPEAKER = "between", "within", "partly within", "one speaker"
# Every two levels are compared, so the table grows with the square of this.
MOST_LEVELS = 24
# One speaker's tokens are dealt into this many lots, which stand in for speakers.
TOKEN_LOTS = 100


@dataclass(frozen=True)
class Grouping:
    """`level` and `unit` number each token that has a level. Units are speakers, or lots of one
    speaker's tokens."""

    columns: tuple[str, ...]
    names: list[str]
    level: dict[Token, int]
    unit: dict[Token, int]
    design: str
    excluded: list[Exclusion]

    @classmethod
    def of(cls, tokens: Sequence[Token], by: Sequence[str]) -> "Grouping":
        columns = find_columns(tokens, by)
        cells = {token: [token.labels.get(name, "") for name in columns] for token in tokens}
        typed = {token: ", ".join(own) for token, own in cells.items() if all(own)}
        spelling = first_spellings(typed.values())
        names = sorted(set(spelling.values()), key=_in_counting_order)
        if not 2 <= len(names) <= MOST_LEVELS:
            found = f"only {names[0]!r}" if len(names) == 1 else f"{len(names)} levels"
            raise InputError(
                f"The column {', '.join(columns)} holds {found} for the tokens that can be used. "
                f"Give --by a column with from 2 to {MOST_LEVELS} levels."
            )
        numbers = {name: number for number, name in enumerate(names)}
        level = {token: numbers[spelling[name]] for token, name in typed.items()}
        units = pd.factorize(np.array([token.speaker for token in level], object), sort=True)[0]
        spans = pd.Series(list(level.values())).groupby(units).nunique()
        design = WITHIN if spans.min() > 1 else BETWEEN if spans.max() == 1 else PARTLY_WITHIN
        if len(spans) == 1:
            design, units = ONE_SPEAKER, np.arange(len(level))
        reason = f"Its {', '.join(columns)} is empty, so it is in no level. It counts elsewhere."
        excluded = [Exclusion.of(t, reason, "levels") for t in tokens if t not in level]
        unit = dict(zip(level, units.tolist(), strict=True))
        grouping = cls(columns, names, level, unit, design, excluded)
        return grouping.in_lots(TOKEN_LOTS) if design == ONE_SPEAKER else grouping

    def in_lots(self, most: int) -> "Grouping":
        """Units that have the same levels are dealt into `most` lots, if there are more of them."""
        units = np.array(list(self.unit.values()))
        kind = pd.factorize(pd.Series(list(self.level.values())).groupby(units).agg(frozenset))[0]
        turn = pd.Series(kind).groupby(kind).cumcount().to_numpy()
        lots = pd.factorize(kind * most + turn % most)[0][units]
        return replace(self, unit=dict(zip(self.unit, lots.tolist(), strict=True)))

    def numbers(self, tokens: Sequence[Token]) -> tuple[np.ndarray, np.ndarray, int]:
        """Each token's level and unit, or -1 if it has none, and the number of levels."""
        level, unit = ([known.get(t, -1) for t in tokens] for known in (self.level, self.unit))
        return np.array(level, np.intp), np.array(unit, np.intp), len(self.names)

    @property
    def has_speakers(self) -> bool:
        return self.design != ONE_SPEAKER

    @property
    def units(self) -> int:
        return max(self.unit.values()) + 1

    @property
    def record(self) -> dict[str, Any]:
        """For run.json, and so for the report."""
        speakers: list[set[str]] = [set() for _ in self.names]
        for token, level in self.level.items():
            speakers[level].add(token.speaker)
        counts = dict(zip(self.names, map(len, speakers), strict=True))
        return {"grouping": {"by": self.columns, "design": self.design, "speakers": counts}}


def find_columns(tokens: Sequence[Token], by: Sequence[str]) -> tuple[str, ...]:
    """The columns as the tokens spell them. Raises InputError for one that they lack."""
    known = list(dict.fromkeys(name for token in tokens for name in token.labels))
    return tuple(dict.fromkeys(match_name(name, known, "column") for name in by if known))


def _in_counting_order(name: str) -> list[str | int]:
    """So that "6 years" comes before "10 years"."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]
