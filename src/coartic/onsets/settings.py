"""The choices that an onset analysis makes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from coartic.errors import InputError, offer_choices

METHODS = ("linear", "lstm")
FOLDS = ("repetition", "speaker")
MAX_PERMUTATIONS = 20_000
MAX_TRIALS = 1_000
# The accuracy that Liu and Xu take to be above chance.
PAPER_THRESHOLD = 0.6


@dataclass(frozen=True)
class OnsetSettings:
    """See `find_onsets` for what each one means."""

    method: str = "linear"
    strata: tuple[str, ...] = ()
    folds: str = "repetition"
    permutations: int = 999
    alpha: float = 0.05
    trials: int = 10
    margin: float = 0.02
    groups: Mapping[str, Sequence[str]] = field(default_factory=dict)
    harmless: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name, choices in (("method", METHODS), ("folds", FOLDS)):
            if (value := getattr(self, name)) not in choices:
                raise InputError(
                    f"{name} cannot be {value!r}. " + offer_choices(value, choices, "choices")
                )
        if not 0 < self.alpha <= 0.5:
            raise InputError(f"alpha is {self.alpha:g}. Give a share such as 0.05, up to 0.5.")
        fewest = round(1 / self.alpha) - 1
        if not fewest <= self.permutations <= MAX_PERMUTATIONS:
            raise InputError(
                f"permutations is {self.permutations}. A test at {self.alpha:g} takes from "
                f"{fewest} to {MAX_PERMUTATIONS:,}."
            )
        if not 0 < self.margin < 1:
            raise InputError(f"margin is {self.margin:g}. Give seconds, such as 0.02 for 20 ms.")
        if not 1 <= self.trials <= MAX_TRIALS:
            raise InputError(f"trials is {self.trials}. Give from 1 to {MAX_TRIALS:,}.")
