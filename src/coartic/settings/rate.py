"""The choices that are made in training and scoring rate models."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from coartic.settings.options import NAMED_TEXTS, NAMES, TEXT, option
from coartic.settings.shared import Features, Seeded


@dataclass(frozen=True, eq=False)
class RateSettings(Seeded, Features):
    source: str = option("neutral", TEXT, "The condition to start from.")
    target: str = option("fast", TEXT, "The condition to predict.")
    _: KW_ONLY
    size: str = option("small", TEXT, "AstNet's size.", choices=("small", "paper"))
    astnet: Mapping[str, Any] = option(
        {}, NAMED_TEXTS, "Changes to that size, such as epochs=40.", metavar="NAME=VALUE"
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class EvaluationSettings(RateSettings):
    models: Sequence[str] = option(
        (), NAMES,
        "With the neural extra also dnn, astnet, astnet-generic and astnet-subject.  "
        "[default: stretch,diagonal,affine,warp]",
        metavar="A,B",
    )  # fmt: skip


@dataclass(frozen=True, kw_only=True, eq=False)
class TrainingSettings(RateSettings):
    model: str = option("warp", TEXT, "Any model that can be evaluated.")
