"""Options that several analyses share, and the settings of those that have no others."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any

from coartic.settings.options import (
    IN_PYTHON,
    NAMES,
    NUMBER,
    TEXT,
    WHOLE,
    Form,
    Settings,
    listed,
    named,
    option,
)

if TYPE_CHECKING:
    from coartic.core.track import Track

MAX_GAP_S = 0.05
# A kind's name, or a function from audio to a track.
Feature = str | Callable[["Track"], "Track"]
FEATURES = NAMES._replace(
    wanted="names of features, or functions from audio to a Track",
    read=lambda value: tuple(
        item if callable(item) else NAMES.read(item)[0] for item in listed(value)
    ),
)


def from_file(form: Form) -> Form:
    """A command or a study file names the file, which `io.study_file` turns into the value."""
    return form._replace(typed=PathLike, from_text=lambda value: value)


@dataclass(frozen=True, kw_only=True, eq=False)
class Running(Settings):
    jobs: int | None = option(
        None, WHOLE, "Cores to use. The tables do not depend on it.  [default: all]"
    )
    progress: Callable[[str, float], None] | None = option(
        None, IN_PYTHON, "Called with the name of a stage and the share of it that is done."
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class Seeded(Running):
    seed: int = option(0, WHOLE, "The same seed gives the same tables.")


@dataclass(frozen=True, kw_only=True, eq=False)
class Features(Settings):
    features: Feature | Sequence[Feature] = option(
        (),
        FEATURES,
        "What to measure.  [default: ema if any, else mfcc]",
        metavar="mfcc,formants,ema",
    )
    channels: Sequence[str] = option(
        (), NAMES, "The channels to use, derived ones included.  [default: all]", metavar="F2,LA"
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class Dropouts(Settings):
    max_gap: float = option(MAX_GAP_S, NUMBER, "The longest dropout that is filled, in seconds.")


@dataclass(frozen=True, kw_only=True, eq=False)
class Formants(Settings):
    ceilings: Mapping[str, float] = option(
        {}, named("Hz, as in 5500 or s1=5000", float),
        'Formant ceilings by speaker, or with no name ("") for all.  [default: from pitch]',
        flag="ceiling", metavar="[SPEAKER=]HZ",
    )  # fmt: skip


@dataclass(frozen=True, kw_only=True, eq=False)
class Grouped(Settings):
    by: Sequence[str] = option(
        (), NAMES, "Compare its levels, such as groups or conditions.", metavar="COLUMN"
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class MeasureSettings(Running, Formants, Dropouts, Features):
    pass


@dataclass(frozen=True, kw_only=True, eq=False)
class CheckSettings(Running, Dropouts, Features):
    are_targets: bool = option(
        True, IN_PYTHON, "If not, it is no problem for a word to be rare or short."
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class AlignSettings(Running):
    dictionary: Mapping[str, Any] = option(
        {}, from_file(named("words with their phones", NAMES.read)),
        "ARPAbet phones for words that the CMU dictionary lacks or has otherwise.", metavar="FILE",
    )  # fmt: skip
    tier: str | None = option(
        None, TEXT, "The tier that says what was said.  [default: utterances, or else words]"
    )
