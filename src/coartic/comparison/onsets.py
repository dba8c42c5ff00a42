"""Velocity-threshold onsets beside minimal-pair onsets, composed from the two results."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from coartic.bootstrap import ClusterBootstrap
from coartic.core.corpus import Exclusion
from coartic.core.result import Result
from coartic.errors import InputError
from coartic.execution.seeds import random_stream
from coartic.figure_style import figure_style, new_axes
from coartic.gestures.summary import in_means, with_all_columns
from coartic.onsets.describe.plots.curves import COLOURS
from coartic.onsets.prepare.comparisons import ALL_TRIPLETS
from coartic.spelling import fold

PAIR, THRESHOLD = "minimal pair", "velocity threshold"
BOUNDS = ["onset_s", "onset_low_s", "onset_high_s"]
LAG_BOUNDS = ["lag_s", "lag_low_s", "lag_high_s"]
LAG_COLUMNS: dict[str, Any] = {
    "triplet": "str", "method": "str", **dict.fromkeys(LAG_BOUNDS, float), "tokens": "Int64",
    "verdict": "str", "note": "str",
}  # fmt: skip


def compare_onsets(onsets: Result, gestures: Result) -> Result:
    """Both methods' onsets for each pair (`comparison`), and their C-V lags (`lags`)."""
    if (onsets.analysis, gestures.analysis) != ("onsets", "gestures"):
        raise InputError(
            "Give the results of `coartic onsets` first, then those of `coartic gestures`."
        )
    measured = in_means(with_all_columns(gestures.gestures))
    if (measured["role"] == "").all():
        raise InputError(
            "These gestures were found by --channels, which does not say which is the consonant's "
            "and which the vowel's. Run coartic gestures with an articulator for each segment, as "
            "in --segment l=TTz:up --segment i=TBz:up."
        )
    rng = random_stream(gestures.seed, "comparison")
    measured = measured[measured["role"] != ""]
    table = pd.DataFrame(_onsets(onsets.onsets, measured, rng))
    if (table["method"] == PAIR).all():
        raise InputError("The two results have no word in common. Run both on the same study.")
    results, table = (onsets, gestures), table.astype({"tokens": "Int64"})
    return Result.of(
        "comparison",
        {"comparison": table, "lags": _lags(onsets, gestures.intervals, rng)},
        {r.analysis: {k: v for k, v in r.settings.items() if k != "repeat"} for r in results},
        gestures.seed,
        excluded=list(_exclusions(results, measured)),
        inputs=map(Path, {**onsets.inputs, **gestures.inputs}),
    )


def _exclusions(results: Sequence[Result], gestures: pd.DataFrame) -> Iterator[Exclusion]:
    for result in results:
        for row in map(Exclusion._make, result.excluded[list(Exclusion._fields)].to_numpy()):
            yield row._replace(reason=f"In {result.analysis}: {row.reason}")
    left_out = gestures.loc[~gestures["in_means"], ["token", "speaker", "word", "gesture", "note"]]
    for token, speaker, word, gesture, note in left_out.to_numpy():
        yield Exclusion(token, speaker, word, f"In gestures, only its {gesture}: {note}")


def _onsets(
    pairs: pd.DataFrame, gestures: pd.DataFrame, rng: np.random.Generator
) -> Iterator[dict[str, Any]]:
    for pair in pairs.to_dict("records"):
        contrast, name = pair["contrast"], f"{pair['word_a']}–{pair['word_b']}"
        sides = {"vowel": ["word_b"], "consonant": ["word_a"], "": ["word_a", "word_b"]}[contrast]
        of_pair = _of_words(gestures, [pair[side] for side in sides])
        if contrast:
            of_pair = of_pair[of_pair["role"] == contrast].drop_duplicates("token")
        labels: dict[str, Any] = {"triplet": pair["triplet"], "contrast": contrast, "pair": name}
        yield labels | {"method": PAIR, "gesture": ""} | {key: pair[key] for key in BOUNDS}
        for gesture, tokens in of_pair[of_pair["occurrence"] == 1].groupby("gesture"):
            mean = _mean(tokens, "onset_s", BOUNDS, rng)
            yield {**labels, "method": THRESHOLD, "gesture": gesture, **mean}


def _lags(onsets: Result, intervals: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """For each triplet that has both pairs, and for `all`.

    The threshold's lag is taken within each token of the word that the pairs share. Its `all`
    covers the triplets that the minimal pairs' does.
    """
    pairs = onsets.onsets
    rows: list[dict[Any, Any]] = []
    by_pairs = onsets.tables.get("synchrony", pd.DataFrame({"triplet": []})).set_index("triplet")
    with_vowel = pairs["triplet"].isin(pairs["triplet"][pairs["contrast"] == "vowel"])
    shared = pairs[with_vowel & (pairs["contrast"] == "consonant")].set_index("triplet")["word_a"]
    groups = {name: [word] for name, word in shared.items()}
    if groups:
        has_lag = by_pairs["lag_s"].reindex(shared.index).notna()
        groups[ALL_TRIPLETS] = list(shared[has_lag] if has_lag.any() else shared)
    for name, words in groups.items():
        tokens, about = _of_words(intervals, words), {"triplet": name}
        rows.append(about | {"method": PAIR} | by_pairs.reindex([name]).iloc[0].to_dict())
        rows.append({**about, "method": THRESHOLD, **_mean(tokens, "cv_lag_s", LAG_BOUNDS, rng)})
    table = pd.DataFrame(rows, columns=list(LAG_COLUMNS))
    return table.fillna({"verdict": "", "note": ""}).astype(LAG_COLUMNS)


def _of_words(table: pd.DataFrame, sides: Sequence[str]) -> pd.DataFrame:
    words = {fold(word) for side in sides for word in (side, *side.split("+"))}
    return table[table["word"].map(fold).isin(words)]


def _mean(
    tokens: pd.DataFrame, column: str, names: Sequence[str], rng: np.random.Generator
) -> dict[str, Any]:
    """The mean and its interval under `names`, and the number of `tokens` that have the value."""
    if (tokens := tokens.dropna(subset=column)).empty:
        return {"tokens": 0}
    units, _ = ClusterBootstrap.by_speaker(tokens["speaker"], tokens["token"], rng)
    mean = units.means(tokens[column].to_numpy(), np.zeros(len(tokens), int), 1).iloc[0]
    return dict(zip(names, mean[["mean", "low", "high"]], strict=True)) | {"tokens": len(tokens)}


@figure_style()
def plot_comparison(result: Result, *, ax: Axes | None = None) -> Axes:
    """Filled marks are minimal-pair onsets, and open ones velocity-threshold onsets."""
    ax, table = ax or new_axes(), result.comparison.assign(**1000 * result.comparison[BOUNDS])
    places = np.arange(len(table)) + 0.6 * (table["method"] == PAIR).cumsum().to_numpy()
    for place, row in zip(places, table.to_dict("records"), strict=True):
        colour, is_pair = COLOURS[row["contrast"]], row["method"] == PAIR
        ax.hlines(place, row["onset_low_s"], row["onset_high_s"], color=colour, linewidth=1)
        ax.plot(
            row["onset_s"],
            place,
            "o" if is_pair else "s",
            color=colour,
            mfc=colour if is_pair else "white",
        )
    pairs = (table["contrast"] + " " + table["pair"] + ": " + PAIR).str.strip()
    ax.set_yticks(places, pairs.where(table["method"] == PAIR, table["gesture"] + ": " + THRESHOLD))
    ax.set(xlabel="Onset, from the token's start (ms)", ylim=(places[-1] + 0.8, places[0] - 0.8))
    return ax
