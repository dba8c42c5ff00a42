"""The tokens of a study, and those left out of it."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence, Sized
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from coartic.core.token import Token
from coartic.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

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


class Origin(NamedTuple):
    """How `tokens` were read, and the options that their study file gives each command."""

    path: Path
    layout: Any
    tokens: Sequence[Token]
    options_for: Callable[[str], dict[str, Any]]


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
    origin: Origin | None = None

    def __post_init__(self) -> None:
        is_listed = isinstance(self.tokens, Iterable) and not isinstance(self.tokens, str)
        if is_listed and not isinstance(self.tokens, Sequence):
            object.__setattr__(self, "tokens", tuple(self.tokens))
        if not is_listed or not all(isinstance(token, Token) for token in self.tokens):
            raise InputError("A Corpus holds Tokens. Use read_corpus, from_frame or from_arrays.")

    # Readers depend on this module, so these two find theirs only when they are called.
    @staticmethod
    def from_frame(table: "pd.DataFrame", **layout: Any) -> "Corpus":
        """From a token table or a track table in memory, with the options of `Layout`."""
        return import_module("coartic.io.in_memory").from_frame(table, layout)

    @staticmethod
    def from_arrays(
        values: Any,
        words: Any,
        *,
        rate: float,
        speakers: Any = None,
        repetitions: Any = None,
        channels: Sequence[str] | None = None,
    ) -> "Corpus":
        """From `values` of shape (tokens, frames, channels), or a list of tracks of any length.

        `rate` is frames a second. The labels have an entry for each token.
        """
        labels = {"words": words, "speakers": speakers, "repetitions": repetitions}
        return import_module("coartic.io.in_memory").from_arrays(values, rate, channels, **labels)

    @property
    def is_as_read(self) -> bool:
        return self.origin is not None and self.origin.tokens is self.tokens

    def with_sources(self, paths: Iterable[Path]) -> "Corpus":
        return replace(self, sources=(*self.sources, *paths))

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
