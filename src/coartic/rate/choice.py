"""Which model to use, from paired intervals between the models."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from coartic.bootstrap import ClusterBootstrap
from coartic.core.result import Result
from coartic.execution.seeds import random_stream
from coartic.rate.models import MODELS
from coartic.rate.scoring import SCORES

ESTIMATE = ["difference", "difference_low", "difference_high"]


def model_differences(utterances: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Each score of `model_b` minus that of `model_a`, on the same utterances."""
    measures = [name for name in SCORES if name in utterances]
    of_model = dict(list(utterances.groupby("model", sort=False)))
    sentences = next(iter(of_model.values()))["sentence"]
    units, rows = ClusterBootstrap(sentences, random_stream(seed, "rate differences")), []
    for a, b in combinations(of_model, 2):
        for name in measures:
            gaps = of_model[b][name].to_numpy() - of_model[a][name].to_numpy()
            found = units.means(gaps, np.zeros(len(gaps), int), 1)
            rows.append((a, b, name, *found.loc[0, ["mean", "low", "high"]]))
    return pd.DataFrame(rows, columns=["model_a", "model_b", "measure", *ESTIMATE])


class Choice(NamedTuple):
    """A model is beaten if another is clearly better on one measure, and not worse on the other.

    Attributes:
        model: The one to use: the simplest if the unbeaten tie, or else the best compromise.
        unbeaten: With `model` first.
        measures: That of shape, and that of duration.
        gaps: By model, rival and measure: the model's score minus the rival's, with its interval.
    """

    model: str
    unbeaten: list[str]
    is_tie: bool
    measures: tuple[str, str]
    gaps: dict[tuple[str, str, str], tuple[float, float, float]]


def choose(result: Result) -> Choice:
    utterances, names = result.utterances, sorted(result.settings["models"], key=MODELS.index)
    # Results that were saved before there was a shape error have only the paper's score.
    measures = ("shape_error" if "shape_error" in utterances else "dtw", "duration_error")
    if (table := result.tables.get("model_differences")) is None:
        table = model_differences(utterances, result.seed or 0)
    gaps = {}
    for a, b, measure, middle, low, high in table.itertuples(index=False):
        gaps[b, a, measure], gaps[a, b, measure] = (middle, low, high), (-middle, -high, -low)

    def wins(model: str, rival: str) -> bool:
        return model != rival and any(gaps[model, rival, name][2] < 0 for name in measures)

    unbeaten = [m for m in names if not any(wins(r, m) and not wins(m, r) for r in names)] or names
    is_traded = any(wins(model, rival) for model in unbeaten for rival in unbeaten)
    if is_traded:
        errors = utterances.groupby("model")[list(measures)].mean().prod(axis=1)
        unbeaten.sort(key=lambda name: errors[name])
    return Choice(unbeaten[0], unbeaten, len(unbeaten) > 1 and not is_traded, measures, gaps)
