"""Using a fitted warp model."""

from collections.abc import Sequence

import numpy as np

from coartic.core.tier import Interval
from coartic.execution.resuming import Arrays
from coartic.rate.prediction import Prediction
from coartic.rate.timing import map_from_stretches, retime
from coartic.rate.warp.balance import balanced
from coartic.rate.warp.context import blurred, filtered, inputs_of, regressors
from coartic.rate.warp.phones import phone_features
from coartic.rate.warp.tempo import cues_of

# The model has a set of regressions for sources without phone labels, and one for those with them.
PLAIN, LABELLED = "plain", "labelled"
# No frame lasts less or more than this many times the utterance's mean.
LOCAL_LIMITS = (0.3, 3.0)
# How far a rate factor may carry the learnt change, as a multiple of it.
STRENGTH_LIMITS = (-1.0, 2.0)


def predict_warp(
    arrays: Arrays,
    source: np.ndarray,
    speaker: int,
    phones: Sequence[Interval],
    factor: float | None = None,
) -> Prediction:
    """`factor` is the speaking rate against the source's. By default it is what was learnt."""
    labels = (
        phone_features(arrays["phones"], phones, len(source))
        if f"{LABELLED} change" in arrays
        else None
    )
    head = PLAIN if labels is None else LABELLED
    change, gain, timing, tempo, balance = (
        arrays[f"{head} {name}"][speaker]
        for name in ("change", "gain", "timing", "tempo", "balance")
    )
    features, blur = regressors(arrays, inputs_of(arrays, source), labels), float(arrays["blur"][0])
    learnt = blurred(features @ change, blur) * arrays["scale"]
    moved, local = (filtered(source, arrays["taps"][speaker]) + learnt) * gain, features @ timing
    cues = np.clip(cues_of(source, local), *arrays[f"{head} limits"])
    ratio, strength = np.exp(tempo + cues @ arrays[f"{head} cues"]), 1.0
    if factor:
        ratio = 1 / factor
        strength = np.clip(np.log(ratio) / (arrays["usual"][speaker] or 1e-9), *STRENGTH_LIMITS)
    shares = blurred(np.clip(1 + local - local.mean(), *LOCAL_LIMITS), blur) ** strength
    edges = map_from_stretches(shares * ratio / shares.mean())
    values = retime(source + strength * (moved - source), edges, is_smooth=blur > 0)
    return Prediction(balanced(values, strength * balance), edges)
