"""Single transitions in full, for the paper's figures 1 to 4."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from coartic.core.token import Token
from coartic.errors import InputError, match_name
from coartic.settings.transitions import FRAME_SETS, MEASURES
from coartic.transitions.corpus_pass import Scorer
from coartic.transitions.scoring import Scores, distances

PAPERS_EXAMPLES = ("vowel-vowel", "vowel-fricative", "vowel-stop", "nasal-nasal")


def examples_table(
    rows: pd.DataFrame, scores: Scores, tokens: Mapping[str, Token], scorer: Scorer
) -> pd.DataFrame:
    """A row for each frame: both distances, both fits where they were made, and the features."""
    fitted = rows["fit_error"].notna()
    wishes = scorer.settings.show or [n for n in PAPERS_EXAMPLES if _named(rows, fitted, n).any()]
    chosen = dict.fromkeys(_choose(rows, fitted, wish) for wish in wishes)
    parts = [_frames(rows.loc[[i]], scores.fit[i], tokens, scorer) for i in chosen]
    return (
        pd.concat(parts, ignore_index=True) if parts else pd.DataFrame({"example": []}, dtype=str)
    )


def _named(rows: pd.DataFrame, fitted: pd.Series, wish: str) -> pd.Series:
    first, _, second = wish.partition("-")
    for kind in ("phone", "class"):
        for a, b in ((first, second), (first.lower(), second.lower())):
            if (found := fitted & (rows[f"{kind}_1"] == a) & (rows[f"{kind}_2"] == b)).any():
                return found
    return found


def _choose(rows: pd.DataFrame, fitted: pd.Series, wish: str) -> int:
    """`wish` is UTTERANCE@SECONDS, or a pair of phones or classes, whose typical token is taken."""
    name, _, time = wish.rpartition("@")
    if name and time.replace(".", "", 1).isdecimal():
        matches = rows[
            rows["utterance"] == match_name(name, set(rows["utterance"].unique()), "utterance")
        ]
        index = matches.index[int((matches["boundary_s"] - float(time)).abs().argmin())]
        if pd.isna(rows["reference_distance"][index]):
            raise InputError(f"{wish} cannot be drawn: {rows['note'][index]}. Choose another.")
        return index
    if (found := rows[_named(rows, fitted, wish)]).empty:
        raise InputError(
            f"No fitted transition is {wish!r}. Give two phones (iy-s), two classes (vowel-stop), "
            "or an utterance and a time (sa1@0.59)."
        )
    traits = found[["slope_1", "slope_2", "fit_error", "offset_s"]].assign(
        n=found["end_s"] - found["start_s"]
    )
    ranks = (traits.rank(pct=True) - [0.5, 0.5, 0.5, 0.5, 0.75]).abs().fillna(1)
    return found.index[int(ranks.sum(axis=1).argmin())]


def _frames(
    row: pd.DataFrame, fit: np.ndarray, tokens: Mapping[str, Token], scorer: Scorer
) -> pd.DataFrame:
    (facts,) = row.to_dict("records")
    token, settings = tokens[facts["utterance"]], scorer.settings
    frames, phones = scorer.frames(token), scorer.phones[token]
    right = next(i + 1 for i in phones.firsts if phones.spans[i + 1, 0] == facts["boundary_s"])
    first, (middle, stop) = frames.ranges[0, right - 1, 0], frames.ranges[0, right]
    index = np.arange(first, stop)
    times = frames.start + index / frames.rate
    is_fitted = (index >= (first + middle) // 2) & (index < (middle + stop + 1) // 2)
    name = f"{facts['utterance']}@{facts['boundary_s']:.3f}"
    table = {
        "example": name,
        **{k: facts[k] for k in ("phone_1", "phone_2", "boundary_s")},
        "time_s": times,
    }
    series = np.empty((len(MEASURES), len(index)))
    for side in range(2):
        kind, phone = FRAME_SETS.index(settings.frames), phones.ids[right - 1 + side]
        distances(frames.values[first:stop], scorer.references(token), kind, phone, series)
        curve = np.polyval(fit[side, ::-1], (times - facts["boundary_s"]) * frames.rate)
        table[f"value_{side + 1}"] = series[MEASURES.index(settings.measure)].copy()
        table[f"fit_{side + 1}"] = np.where(is_fitted, curve, np.nan)
    features = frames.values[first:stop].T.astype(float)
    return pd.DataFrame(
        table | {f"feature_{c}": v for c, v in zip(scorer.recipe.channels, features, strict=False)}
    )
