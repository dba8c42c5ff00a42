"""The words that a study compares."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from coartic.errors import InputError

# One word, or several to pool: a list, or one text such as "bee+dee".
Side = str | Sequence[str]
SYLLABLE_TYPES = ("singleton", "cluster")


def side_name(side: Side) -> str:
    return side if isinstance(side, str) else "+".join(side)


def _as_text(contrast: object, *names: str) -> None:
    """Words may be given as numbers."""
    for name in names:
        if (side := getattr(contrast, name)) is not None and not isinstance(side, str):
            text = tuple(map(str, side)) if isinstance(side, Iterable) else str(side)
            object.__setattr__(contrast, name, text)


@dataclass(frozen=True)
class Pair:
    """Two words that differ in one sound."""

    word_a: Side
    word_b: Side

    def __post_init__(self) -> None:
        _as_text(self, "word_a", "word_b")

    @property
    def name(self) -> str:
        return f"{side_name(self.word_a)}-{side_name(self.word_b)}"


@dataclass(frozen=True)
class Triplet:
    """A minimal triplet: A-B is the vowel pair and B-C the consonant pair.

    With one word left out (None or ""), only one pair remains: B-C is then a consonant pair, and
    A-B or A-C a vowel pair.
    """

    word_a: Side | None
    word_b: Side | None
    word_c: Side | None = None
    name: str = ""
    syllable_type: str = ""

    def __post_init__(self) -> None:
        _as_text(self, "word_a", "word_b", "word_c")
        sides = [side for side in (self.word_a, self.word_b, self.word_c) if side]
        if len(sides) < 2:
            raise InputError("A triplet needs at least two words. Add the word to compare with.")
        if self.syllable_type not in ("", *SYLLABLE_TYPES):
            raise InputError(
                f"The syllable type {self.syllable_type!r} is unknown. "
                "Write singleton or cluster, or leave it empty."
            )
        if not self.name:
            object.__setattr__(self, "name", "-".join(side_name(side) for side in sides))

    @property
    def pairs(self) -> dict[str, Pair]:
        """The `vowel` pair and the `consonant` pair, where the triplet has them."""
        pairs = {}
        if self.word_a and (other := self.word_b or self.word_c):
            pairs["vowel"] = Pair(self.word_a, other)
        if self.word_b and self.word_c:
            pairs["consonant"] = Pair(self.word_b, self.word_c)
        return pairs


def words_in(contrasts: Iterable[Pair | Triplet]) -> list[str]:
    """Every word that the contrasts name: the targets to cut from a folder of recordings."""
    sides = (getattr(c, name, None) for c in contrasts for name in ("word_a", "word_b", "word_c"))
    return [word for side in sides if side for word in ([side] if isinstance(side, str) else side)]
