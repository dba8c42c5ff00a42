"""A trained rate model, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from coartic.core.corpus import Exclusion
from coartic.core.tier import Tier
from coartic.core.track import Track


@dataclass(frozen=True, eq=False)
class RateModel:
    """Turns movement in the `source` condition into movement in the `target` condition.

    Attributes:
        kind: Such as "warp" or "affine".
        features: The kinds of signal that `channels` come from.
        speakers: Those that it has adapted to. Anyone else gets the pooled model.
        spread: Each channel's SD in the training data, which shows up input in another unit.
        excluded: The utterances that were not trained on.
    """

    kind: str
    source: str
    target: str
    features: list[str]
    channels: list[str]
    unit: str
    rate: float
    speakers: list[str]
    spread: list[float]
    settings: Mapping[str, Any]
    arrays: Mapping[str, np.ndarray] = field(repr=False)
    excluded: list[Exclusion] = field(default_factory=list, repr=False)


class Retimed(NamedTuple):
    """An utterance at its new rate. `note` is empty unless something should be looked at.

    `time_map` has rows of a time in the input and its new time, in seconds. The track, the tiers
    and the `audio`, if the input has any, all follow it.
    """

    name: str
    track: Track
    tiers: list[Tier]
    duration_ratio: float
    speaker_model: str
    note: str
    source: Path | None = None
    time_map: np.ndarray | None = None
    audio: Track | None = None
