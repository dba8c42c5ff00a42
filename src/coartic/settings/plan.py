"""The choices that planning a study makes."""

from collections.abc import Sequence
from dataclasses import dataclass

from coartic.settings.options import NAMES, NUMBER, TEXT, WHOLE, Settings, listed, option

MOST_SIZES = 12
LARGEST = {"speakers": 1000, "repetitions": 1000, "triplets": 100}
SIZES = NAMES._replace(
    wanted="whole numbers", read=lambda value: tuple(sorted({int(str(n)) for n in listed(value)}))
)


@dataclass(frozen=True, kw_only=True, eq=False)
class PlanSettings(Settings):
    lag: float | None = option(
        None, NUMBER, "The true mean lag to plan for, in seconds.  [default: as in the pilot]"
    )
    difference: float | None = option(
        None, NUMBER, "Plan to find this difference between two groups, in seconds."
    )
    measure: str | None = option(
        None,
        TEXT,
        "In what the groups differ.  [default: lag, or onset without triplets]",
        choices=("lag", "onset"),
    )
    margin: float | None = option(
        None, NUMBER, "Seconds of lag that count as synchronous.  [default: the pilot's]"
    )
    chance: float = option(0.8, NUMBER, "The chance of success that the study must have.")
    speakers: Sequence[int] = option((), SIZES, "Numbers to try, for each group.", metavar="8,12")
    repetitions: Sequence[int] = option((), SIZES, "Numbers to try.", metavar="5,10")
    triplets: Sequence[int] = option(
        (), SIZES, "Numbers to try; of pairs, for a difference in onset.", metavar="6,18"
    )
    seed: int = option(0, WHOLE, "The same seed gives the same tables.")

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("lag", "difference", "margin"):
            self.require(name, abs(getattr(self, name) or 0) < 1, "seconds, such as 0.02 for 20 ms")
        self.require("difference", self.difference != 0, "the smallest one that matters to you")
        self.require("margin", self.margin is None or self.margin > 0, "a positive time")
        self.require("chance", 0.5 <= self.chance < 1, "a share such as 0.8, from 0.5 to below 1")
        is_for_groups = self.difference is not None
        self.require("measure", is_for_groups or not self.measure, "--difference with it")
        for name in ("lag", "margin"):
            is_unused = is_for_groups and getattr(self, name) is not None
            self.require(name, not is_unused, "either it or --difference")
        for name, largest in LARGEST.items():
            sizes = getattr(self, name)
            is_fit = len(sizes) <= MOST_SIZES and all(1 <= size <= largest for size in sizes)
            self.require(name, is_fit, f"up to {MOST_SIZES} numbers from 1 to {largest:,}")
