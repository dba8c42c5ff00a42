"""From the words that a user typed to the words of the corpus."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from coartic.core.contrast import SYLLABLE_TYPES, Pair, Side, Triplet, side_name
from coartic.errors import InputError, match_name

ALL_TRIPLETS = "all"


@dataclass(frozen=True)
class Sides:
    """A pair, as the corpus spells its words."""

    a: tuple[str, ...]
    b: tuple[str, ...]

    @property
    def name(self) -> str:
        return Pair(self.a, self.b).name

    @property
    def ordered(self) -> "Sides":
        """What is analysed, so that the order in which words were typed changes no number."""
        return Sides(*sorted([tuple(sorted(self.a)), tuple(sorted(self.b))]))

    @property
    def sign(self) -> int:
        """Turns a difference between the ordered sides into b minus a."""
        return 1 if self.a[0] in self.ordered.a else -1

    @property
    def columns(self) -> dict[str, str]:
        return {"word_a": side_name(self.a), "word_b": side_name(self.b)}


@dataclass(frozen=True)
class Comparison:
    """A row of onsets.csv. A pair outside any triplet has only its `sides`."""

    sides: Sides
    triplet: str = ""
    contrast: str = ""
    syllable_type: str = ""

    @property
    def columns(self) -> dict[str, str]:
        return {
            "triplet": self.triplet,
            "syllable_type": self.syllable_type,
            "contrast": self.contrast,
            **self.sides.columns,
        }


def list_comparisons(contrasts: Iterable[Pair | Triplet], words: Sequence[str]) -> list[Comparison]:
    """The pairs in `contrasts`, each checked against the `words` of the corpus."""
    comparisons = []
    for contrast in contrasts:
        if isinstance(contrast, Pair):
            comparisons.append(Comparison(_sides(contrast, words)))
        elif isinstance(contrast, Triplet):
            comparisons += [
                Comparison(_sides(pair, words), contrast.name, kind, contrast.syllable_type)
                for kind, pair in contrast.pairs.items()
            ]
        else:
            raise InputError(
                f"{contrast!r} is not a contrast. Give Pair(a, b) or Triplet(a, b, c)."
            )
    if not comparisons:
        raise InputError("There is nothing to compare. Give a pair, a triplet or a contrasts file.")
    comparisons = list(dict.fromkeys(comparisons))
    named = [(c.triplet, c.contrast) for c in comparisons if c.triplet]
    for triplet, kind in named:
        if triplet in (ALL_TRIPLETS, *SYLLABLE_TYPES):
            raise InputError(f"{triplet!r} names a mean in synchrony.csv. Rename the triplet.")
        if named.count((triplet, kind)) > 1:
            raise InputError(f"Two triplets are named {triplet!r}. Give each its own name.")
    return comparisons


def _sides(pair: Pair, words: Sequence[str]) -> Sides:
    sides = Sides(_pooled(pair.word_a, words), _pooled(pair.word_b, words))
    if shared := set(sides.a) & set(sides.b):
        raise InputError(
            f"{min(shared)!r} is on both sides of {pair.name}. Compare different words."
        )
    return sides


def _pooled(side: Side, words: Sequence[str]) -> tuple[str, ...]:
    if isinstance(side, str):
        side = [side] if side in words else re.split("[+,]", side)
    if not side:
        raise InputError("One side of a contrast is empty. Give it at least one word.")
    return tuple(dict.fromkeys(match_name(word, words, "word") for word in side))
