"""Velocity-threshold onsets beside minimal-pair onsets, composed from the two results."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from coartic.bootstrap import ClusterBootstrap
from coartic.core.result import Result
from coartic.errors import InputError
from coartic.execution.seeds import random_stream
from coartic.figure_style import figure_style, new_axes
from coartic.onsets.describe.plots.curves import COLOURS
from coartic.onsets.describe.plots.estimates import ONSET_LABEL

PAIR, THRESHOLD = "minimal pair", "velocity threshold"
BOUNDS = ["onset_s", "onset_low_s", "onset_high_s"]


def compare_onsets(onsets: Result, gestures: Result) -> Result:
    """A result whose table `comparison` has both methods' onsets for each pair."""
    if (onsets.analysis, gestures.analysis) != ("onsets", "gestures"):
        raise InputError(
            "Give the results of `coartic onsets` first, then those of `coartic gestures`."
        )
    rng, rows = random_stream(gestures.seed, "comparison"), []
    first = gestures.gestures.drop_duplicates(["token", "role", "articulator"])
    has_roles = (first["role"] != "").any()
    for pair in onsets.onsets.to_dict("records"):
        contrast, name = pair["contrast"], f"{pair['word_a']}–{pair['word_b']}"
        sides = {"vowel": ["word_b"], "consonant": ["word_a"], "": ["word_a", "word_b"]}[contrast]
        of_pair = first[
            first["word"].isin([w for s in sides for w in (pair[s], *pair[s].split("+"))])
        ]
        if contrast and has_roles:
            of_pair = of_pair[of_pair["role"] == contrast].drop_duplicates("token")
        labels = {"triplet": pair["triplet"], "contrast": contrast, "pair": name}
        rows.append(labels | {"method": PAIR, "gesture": ""} | {key: pair[key] for key in BOUNDS})
        for gesture, tokens in of_pair.groupby("gesture"):
            units, _ = ClusterBootstrap.by_speaker(tokens["speaker"], tokens["token"], rng)
            mean = units.means(tokens["onset_s"].to_numpy(), np.zeros(len(tokens), int), 1).iloc[0]
            bounds = dict(zip(BOUNDS, mean[["mean", "low", "high"]], strict=True))
            rows.append(labels | {"method": THRESHOLD, "gesture": gesture} | bounds)
    table = pd.DataFrame(rows)
    if (table["method"] == PAIR).all():
        raise InputError("The two results have no word in common. Run both on the same study.")
    settings = {
        result.analysis: {
            name: value for name, value in result.settings.items() if name != "repeat"
        }
        for result in (onsets, gestures)
    }
    return Result.of(
        "comparison",
        {"comparison": table},
        settings,
        gestures.seed,
        excluded=[],
        inputs=map(Path, {**onsets.inputs, **gestures.inputs}),
    )


@figure_style()
def plot_comparison(result: Result, *, ax: Axes | None = None) -> Axes:
    """Filled marks are minimal-pair onsets, and open ones velocity-threshold onsets."""
    ax, table = ax or new_axes(), result.comparison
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
    ax.set(xlabel=ONSET_LABEL, ylim=(places[-1] + 0.8, places[0] - 0.8))
    return ax
