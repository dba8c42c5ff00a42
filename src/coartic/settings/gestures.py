"""The choices that a gesture analysis makes."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from importlib import import_module
from os import PathLike
from typing import Any

from coartic.errors import InputError
from coartic.settings.options import NAMED_TEXTS, NAMES, NUMBER, TEXT, Form, listed, option
from coartic.settings.shared import FEATURES, Dropouts, Feature, Formants, Grouped, Seeded


def _corrections(folders: Any) -> Any:
    """Readers depend on this layer, so this finds its reader only when it is called."""
    reader = import_module("coartic.io.corrected_landmarks")
    is_read = isinstance(folders, reader.Corrections)
    return folders if is_read else reader.read_corrections(*listed(folders))


@dataclass(frozen=True, eq=False)
class GestureSettings(Seeded, Grouped, Formants, Dropouts):
    channels: Sequence[str] = option(
        (),
        NAMES,
        "Channels, or sensors for tangential speed, with a direction if it is not up.",
        metavar="TTz,TB:down",
    )
    _: KW_ONLY
    features: Feature | Sequence[Feature] = option(
        (),
        FEATURES,
        "Where channels come from.  [default: ema, and formants for F1 to F3]",
        metavar="ema,formants",
    )
    segments: Mapping[str, str] = option(
        {},
        NAMED_TEXTS,
        "Each segment's articulator. These give C-V lags and c-centers.",
        flag="segment",
        metavar="t=TTz:up",
    )
    label: str | None = option(
        None, TEXT, "Search channels there, not in the whole token.", metavar="TIER:LABEL"
    )
    phone_tier: str | None = option(None, TEXT, "The tier of segments.  [default: phones]")
    vowels: Sequence[str] = option((), NAMES, "The vowels, if not ARPAbet or IPA.", metavar="A,B")
    anchor: str = option("coda", TEXT, "What intervals run to.", choices=("coda", "vowel"))
    threshold: float = option(0.2, NUMBER, "The share of speed that marks onsets and offsets.")
    threshold_of: str = option(
        "range",
        TEXT,
        "range counts from the speed minimum, as MVIEW does.",
        choices=("range", "peak"),
    )
    lowpass: float = option(20.0, NUMBER, "A zero-phase filter, in Hz.")
    margin: float = option(0.01, NUMBER, "Seconds, either way, that count as no difference.")
    corrections: Any = option(
        None,
        Form(PathLike, "the folder of an earlier result", _corrections),
        "An earlier result whose TextGrids you corrected. Those in --out are always used.",
        metavar="DIR",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("threshold", 0 < self.threshold < 1, "a share, such as 0.2 for 20%")
        self.require("margin", 0 < self.margin < 1, "seconds, such as 0.01 for 10 ms")
        if not self.channels and not self.segments:
            raise InputError(
                "There is nothing to look for. Give --channels, or [segments] in a study file."
            )
        if self.label and not self.channels:
            raise InputError("label is for channels. Give --channels, or leave it out.")
        if (self.phone_tier or self.vowels) and not self.segments:
            raise InputError(
                "phone_tier and vowels are for segments. Give those, or leave them out."
            )
