"""What to measure in every token of a study, and what a kind of feature has to provide."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar

from coartic.core.token import Signal, Token
from coartic.core.track import Track
from coartic.errors import InputError
from coartic.settings.options import Settings
from coartic.settings.shared import MAX_GAP_S
from coartic.spelling import some_of

TOKENS_SAMPLED, LONGEST_SAMPLED_S = 12, 3600.0
# Onsets project tracks with more than WIDE channels onto fewer.
WIDE, PROJECTED, MOST_CHANNELS = 200, 64, 4_096


@dataclass(frozen=True)
class Kind:
    """A kind of feature. Those that a user can name are listed in `features.kinds.KINDS`."""

    title: ClassVar[str]
    from_audio: ClassVar[bool] = True
    # Slow enough to repay worker processes, and keeping for an interrupted run.
    is_slow: ClassVar[bool] = False
    # The options that mean nothing without it.
    options: ClassVar[Sequence[str]] = ()

    def offers(
        self, tokens: Sequence[Token], wish: "Recipe"
    ) -> tuple[Sequence[str], Sequence[str]]:
        """Every channel that can be had, and those that are used by default."""
        raise NotImplementedError

    def settle(self, recipe: "Recipe", tokens: Sequence[Token]) -> "Recipe":
        """Fills in whatever depends on the whole study."""
        return recipe

    def take(
        self, span: Track, channels: Sequence[str], token: Token, recipe: "Recipe"
    ) -> tuple[Track, int]:
        """From a token's audio or tracks. Also returns how many frames of dropout were filled."""
        raise NotImplementedError

    def describe(self, channels: Sequence[str], recipe: "Recipe") -> list[str]:
        """Sentences for a methods section."""
        return [f"We took {self.title}: {some_of(channels)}."]


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """`plan` fills in what is left empty.

    Attributes:
        causal: Whether filters, fills and velocities may use only the past.
        ceilings: The formant ceiling of each speaker. That of "" applies to all the others.
        pitches: Each speaker's median pitch, which stands in until a token's voicing starts.
        narrowest: If sampling rates differ, a sentence on what the lowest costs.
        sources: The channels that are needed of each kind of feature.
    """

    features: Any = ()
    channels: Sequence[str] = ()
    causal: bool = False
    lowpass: float | None = None
    max_gap: float = MAX_GAP_S
    ceilings: Mapping[str, float] = field(default_factory=dict)
    coefficients: int = 15
    time_step: float = 0.005
    reference_rate: float | None = None
    pitches: Mapping[str, float] = field(default_factory=dict)
    narrowest: str = ""
    sources: Mapping[Kind, Sequence[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.lowpass is not None and not 1 <= self.lowpass < 1e5:
            raise InputError(f"lowpass is {self.lowpass:g}. Give a frequency in Hz, such as 25.")
        if not 0 <= self.max_gap <= 1:
            raise InputError(f"max_gap is {self.max_gap:g}. Give seconds, such as 0.05.")
        for ceiling in self.ceilings.values():
            if not 2000 <= ceiling <= 12000:
                raise InputError(f"A formant ceiling is {ceiling:g}. Give Hz, such as 5500.")

    @classmethod
    def wished(cls, settings: Settings, **fixed: Any) -> "Recipe":
        """From the options that have the names of its fields."""
        names = {item.name for item in fields(cls)}
        return cls(**{k: v for k, v in vars(settings).items() if k in names} | fixed)

    @property
    def is_wide(self) -> bool:
        return self.causal and len(self.channels) > WIDE

    @property
    def record(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "sources"}

    def describe(self) -> list[str]:
        """Sentences for a methods section."""
        lines = [
            line for kind, names in self.sources.items() for line in kind.describe(names, self)
        ]
        wide = f"The {len(self.channels)} channels were projected on {PROJECTED} fixed random axes."
        return lines + [wide] * self.is_wide


def audio_of(token: Token) -> Signal:
    """A file of its own comes last, and is preferred to audio inside a MATLAB file."""
    if not (signals := [signal for signal in token.signals if signal.is_audio]):
        raise InputError("It has no audio.")
    return signals[-1]


def sample_of(tokens: Sequence[Token]) -> Sequence[Token]:
    return tokens[:: max(1, len(tokens) // TOKENS_SAMPLED)]
