"""The choices that a transition analysis makes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from coartic.settings.options import (
    IN_PYTHON,
    NAMED_TEXTS,
    NAMES,
    NUMBER,
    SWITCH,
    TEXT,
    WHOLE,
    listed,
    option,
)
from coartic.settings.shared import Features, Formants, Grouped, Seeded, from_file

if TYPE_CHECKING:
    from coartic.core.corpus import Corpus
    from coartic.core.track import Track

MEASURES = ("euclidean", "correlation", "dot", "gaussian")
FRAME_SETS = ("all", "centre")
ORDERS = (1, 2, 3, 4)
# Slopes and distances from the boundary are given in the paper's frames, whatever the track's rate.
FRAME_S = 0.01


@dataclass(frozen=True, kw_only=True, eq=False)
class TransitionSettings(Seeded, Grouped, Formants, Features):
    tier: str | None = option(None, TEXT, "The tier of phones.  [default: phones]")
    deltas: bool = option(False, SWITCH, "Add first and second derivatives to the features.")
    measure: str = option("euclidean", TEXT, "The distance to a reference.", choices=MEASURES)
    frames: str = option("all", TEXT, "Which frames of a phone count.", choices=FRAME_SETS)
    order: int = option(3, WHOLE, "The order of the polynomials.", choices=ORDERS)
    references: str = option(
        "pooled", TEXT, "Whose phones make the references.", choices=("pooled", "speaker")
    )
    train: "Corpus | None" = option(
        None, from_file(IN_PYTHON), "Another corpus to make the references from.", metavar="SOURCE"
    )
    classes: Mapping[str, str] = option(
        {},
        from_file(NAMED_TEXTS),
        "A class for any phone, in place of the built-in one.",
        metavar="FILE",
    )
    margin: float = option(0.005, NUMBER, "Seconds, either way, that count as no difference.")
    ordered: bool = option(False, SWITCH, "Keep vowel-stop apart from stop-vowel.")
    show: Sequence[str] = option(
        (),
        NAMES._replace(from_text=listed),
        "Draw iy-s, vowel-stop or UTTERANCE@SECONDS. Repeatable.",
    )
    locus_tokens: int = option(
        1500, WHOLE, "The most vowels whose F2 is measured for locus equations."
    )
    recogniser: "Callable[[Track], Sequence[str]] | None" = option(
        None, IN_PYTHON, "Pass `coartic.recognise_phones` for the paper's table I."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("locus_tokens", self.locus_tokens >= 0, "0 or more")
        self.require("margin", 0 < self.margin < 1, "seconds, such as 0.005 for 5 ms")
