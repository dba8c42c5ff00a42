"""transitions.csv: one row for each transition."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.polynomial.polynomial import polyder, polyval
from pandas.api.extensions import ExtensionArray

from coartic.core.token import Token
from coartic.phonetics.phones import CLASSES
from coartic.settings.transitions import FRAME_S, FRAME_SETS, MEASURES, TransitionSettings
from coartic.transitions import scoring
from coartic.transitions.labels import Inventory, Phones
from coartic.transitions.scoring import Scores

NOTES = (
    "",
    "same phone twice",
    "too short to hold a frame",
    "no reference",
    "too short to fit",
    "no crossing",
)


def transition_rows(
    phones: Mapping[Token, Phones],
    scores: Scores,
    rates: np.ndarray,
    inventory: Inventory,
    settings: TransitionSettings,
) -> pd.DataFrame:
    """`phones` holds the scored utterances, in the order of `scores`. Text is categorical."""
    firsts = [spoken.firsts for spoken in phones.values()]
    utterance = np.repeat(np.arange(len(firsts)), [len(starts) for starts in firsts])
    pairs = [np.column_stack([starts, starts + 1]) for starts in firsts]
    ids = np.concatenate([spoken.ids[p] for spoken, p in zip(phones.values(), pairs, strict=True)])
    spans = np.concatenate(
        [spoken.spans[p] for spoken, p in zip(phones.values(), pairs, strict=True)]
    )
    labels = [
        {"utterance": token.name, "speaker": token.speaker, **token.metadata} for token in phones
    ]
    measure, extras = MEASURES.index(settings.measure), scores.extras.T
    boundary, crossing = spans[:, 1, 0], scores.crossing[:, measure, settings.order - 1] / rates
    error, size = scores.error[:, measure, settings.order - 1], len(inventory.labels)
    names = [
        class_pair(a, b, settings.ordered) for a in inventory.classes for b in inventory.classes
    ]
    faults = [
        ids[:, 0] == ids[:, 1],
        *np.isnan([extras[scoring.SPECTRAL], extras[scoring.POINTS], error, crossing]),
    ]
    measured = {
        "phone_1": _categories(inventory.labels, ids[:, 0]),
        "phone_2": _categories(inventory.labels, ids[:, 1]),
        "class_1": _categories(inventory.classes, ids[:, 0]),
        "class_2": _categories(inventory.classes, ids[:, 1]),
        "classes": _categories(names, ids[:, 0] * size + ids[:, 1]),
        "start_s": spans[:, 0, 0],
        "boundary_s": boundary,
        "end_s": spans[:, 1, 1],
        "separable": scores.separable[:, FRAME_SETS.index(settings.frames), measure],
        "crossing_s": boundary + crossing,
        "offset_s": crossing,
        "fit_error": error,
        "slope_1": scores.fit[:, 0, 1] * rates * FRAME_S,
        "slope_2": scores.fit[:, 1, 1] * rates * FRAME_S,
        "crossing_slope_sum": polyval(crossing * rates, polyder(scores.fit.sum(axis=1).T), False)
        * rates
        * FRAME_S,
        "reference_distance": extras[scoring.REFERENCE_GAP],
        "spectral_distance": extras[scoring.SPECTRAL],
        "transition_s": extras[scoring.LENGTH] / rates,
        "doubt": extras[scoring.MISPLACEMENT],
        "suggested_s": boundary + extras[scoring.BETTER_BOUNDARY] / rates,
        "note": _categories(list(NOTES), np.select(faults, range(1, len(NOTES)), 0)),
    }
    columns = [
        name for name in dict.fromkeys(k for row in labels for k in row) if name not in measured
    ]
    described = {n: _categories([row.get(n, "") for row in labels], utterance) for n in columns}
    table = pd.DataFrame(described | measured, copy=False)
    return table.astype(dict.fromkeys(table.select_dtypes("float32"), float))


def class_pair(first: str, second: str, ordered: bool) -> str:
    """Pooled pairs are named as in the paper's table IV."""
    pair = [first, second]
    if not ordered:
        pair.sort(key=lambda name: (CLASSES.index(name) if name in CLASSES else len(CLASSES), name))
    return "-".join(pair)


def _categories(labels: list[str], index: np.ndarray) -> ExtensionArray:
    return pd.Categorical(labels).take(index)
