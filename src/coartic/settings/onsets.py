"""The choices that an onset analysis makes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass

from coartic.core.contrast import Pair, Triplet
from coartic.errors import InputError
from coartic.settings.options import (
    NAMED_LISTS,
    NAMES,
    NUMBER,
    SWITCH,
    TEXT,
    WHOLE,
    Form,
    listed,
    option,
)
from coartic.settings.shared import Grouped, MeasureSettings, Seeded, from_file

MAX_PERMUTATIONS = 20_000
MAX_TRIALS = 1_000
CONTRASTS = Form(None, "Pair(a, b) or Triplet(a, b, c)", lambda value: tuple(listed(value)))


@dataclass(frozen=True, eq=False)
class OnsetSettings(Seeded, Grouped, MeasureSettings):
    contrasts: Pair | Triplet | Iterable[Pair | Triplet] = option(
        (), from_file(CONTRASTS), "The triplets and pairs to compare.", metavar="FILE"
    )
    _: KW_ONLY
    method: str = option(
        "linear", TEXT, "lstm is the network of Liu and Xu.", choices=("linear", "lstm")
    )
    strata: Sequence[str] = option(
        (), NAMES, "Compare words only within its values.", metavar="COLUMN"
    )
    harmless: Sequence[str] = option(
        (), NAMES, "It may go with the word, as it cannot affect the signal.", metavar="COLUMN"
    )
    folds: str = option(
        "repetition", TEXT, "What cross-validation holds out.", choices=("repetition", "speaker")
    )
    permutations: int = option(999, WHOLE, "Shuffles of the labels behind the threshold.")
    alpha: float = option(0.05, NUMBER, "The accepted chance of a false onset in a pair.")
    trials: int = option(10, WHOLE, "Random splits for each pair, with the LSTM.")
    margin: float = option(0.02, NUMBER, "Seconds, either way, that count as no lag or difference.")
    groups: Mapping[str, Sequence[str]] = option(
        {},
        NAMED_LISTS,
        "Channels that get their own onset.  [default: each]",
        flag="group",
        metavar="NAME=A,B",
    )
    lowpass: float | None = option(None, NUMBER, "A causal filter for tracks, in Hz.")
    audio: bool = option(
        False, SWITCH, "Put example tokens, and so people's voices, in the report."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("alpha", 0 < self.alpha <= 0.5, "a share such as 0.05, up to 0.5")
        fewest = round(1 / self.alpha) - 1
        remedy = f"from {fewest} to {MAX_PERMUTATIONS:,} for a test at {self.alpha:g}"
        self.require("permutations", fewest <= self.permutations <= MAX_PERMUTATIONS, remedy)
        self.require("margin", 0 < self.margin < 1, "seconds, such as 0.02 for 20 ms")
        self.require("trials", 1 <= self.trials <= MAX_TRIALS, f"from 1 to {MAX_TRIALS:,}")
        if self.method != "lstm" and "trials" in self.changed:
            raise InputError("trials are for the LSTM. Give --method lstm, or leave them out.")
