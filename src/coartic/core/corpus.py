"""The tokens of a study, and those left out of it."""

from collections import Counter
from collections.abc import Iterable, Sequence, Sized
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from coartic.core.token import Token
from coartic.errors import InputError

REASONS_QUOTED = 3


class Exclusion(NamedTuple):
    """A row of excluded.csv. `pair` is empty when the token is out of the whole study."""

    token: str
    speaker: str
    word: str
    reason: str
    pair: str = ""

    @classmethod
    def of(cls, token: Token, reason: str, pair: str = "") -> "Exclusion":
        return cls(token.name, token.speaker, token.word, reason, pair)


@dataclass(frozen=True, repr=False)
class Corpus:
    """Tokens, the exclusions with their reasons, and the files that described them."""

    tokens: Sequence[Token]
    excluded: Sequence[Exclusion] = ()
    sources: Sequence[Path] = ()
    # Only for tokens cut from annotations: every label on the word tier, target or not.
    vocabulary: Sequence[str] = ()
    # Where those tokens start, in words for a methods section.
    starts: str = ""
    # What was taken as the speaker, the word and the times, and what was ignored.
    notes: Sequence[str] = ()
    # Files and labels that are not at fault but play no part, each with the reason.
    unused: Sequence[tuple[str, str]] = ()

    def __len__(self) -> int:
        return len(self.tokens)

    def __repr__(self) -> str:
        return (
            f"<Corpus: {len(self)} tokens of {len(self.words)} words, "
            f"{len(self.excluded)} excluded>"
        )

    @property
    def words(self) -> list[str]:
        return sorted({token.word for token in self.tokens})

    def files(self, used: Iterable[Token]) -> list[Path]:
        """The corpus's sources, and the recordings and labels of the tokens that were `used`."""
        paths = list(self.sources)
        for token in used:
            paths += [signal.path for signal in token.signals if signal.path]
            paths += token.annotation.paths if token.annotation else ()
        return list(dict.fromkeys(paths))

    def exclude(self, tokens: Iterable[Token], *, reason: str) -> "Corpus":
        """A corpus without `tokens`, which are listed with `reason` in every result."""
        leaving = dict.fromkeys(tokens)
        return replace(
            self,
            tokens=tuple(token for token in self.tokens if token not in leaving),
            excluded=(*self.excluded, *(Exclusion.of(token, reason) for token in leaving)),
        )


class Reading(NamedTuple):
    """What an analysis took its input to be, in `lines`, and what it left `unused`."""

    lines: Sequence[str] = ()
    unused: Sequence[tuple[str, str]] = ()


def require_some(usable: Sized, excluded: Sequence[Exclusion]) -> None:
    """Raise InputError if nothing is left to analyse."""
    if not len(usable):
        raise InputError(f"Nothing could be used. {quote_exclusions(excluded)}".strip())


def quote_exclusions(excluded: Sequence[Exclusion]) -> str:
    """The commonest reasons, each with a token that it applies to."""
    commonest = Counter(row.reason for row in excluded).most_common(REASONS_QUOTED)
    example = {row.reason: row.token for row in reversed(excluded)}
    quoted = "".join(f"\n  {example[reason]}: {reason}" for reason, _ in commonest)
    return f"Tokens excluded: {len(excluded)}, such as{quoted}" if excluded else ""
