"""Figures of a gesture result."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from coartic.core.result import Result
from coartic.figure_style import BLUE, GREEN, ORANGE, RED, figure_style, new_axes
from coartic.gestures.coordination import ALL, BOTH
from coartic.gestures.tables import TIMES

MOST_ROWS = 60
TYPE_STYLES = {"singleton": (GREEN, "o"), "cluster": (ORANGE, "s"), BOTH: ("black", "D")}


def score_rows(result: Result) -> int:
    return min(MOST_ROWS, len(result.gestures.groupby(["word", "gesture", "role"])))


@figure_style()
def plot_gestures(result: Result, *, ax: Axes | None = None) -> Axes:
    """Each word's mean gestures: a line from onset to offset, thick over the nucleus."""
    ax = ax or new_axes()
    means = result.gestures.groupby(["word", "gesture", "role"], sort=False)[TIMES].mean()
    means = means.reset_index().sort_values("word", kind="stable").head(MOST_ROWS)
    places, colours = (
        np.arange(len(means)),
        [RED if role == "vowel" else BLUE for role in means["role"]],
    )
    ax.hlines(places, means["onset_s"], means[TIMES].max(axis=1), colors=colours, linewidth=1)
    ax.hlines(
        places, means["nucleus_onset_s"], means["nucleus_offset_s"], colors=colours, linewidth=6
    )
    ax.plot(means["onset_s"], places, "k|")
    ax.set_yticks(places, (means["word"] + ": " + means["gesture"]).str.removeprefix(": "))
    ax.set(xlabel="Time from the token's start (s)", ylim=(len(means) - 0.4, -0.6))
    return ax


@figure_style()
def coordination_figure(result: Result) -> Figure:
    """Mean intervals by syllable type, and beside them their variability."""
    table = result.coordination[result.coordination["speaker"] == ALL]
    names = list(dict.fromkeys(table["measure"]))
    figure = Figure(figsize=(7.5, 2.6), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True)
    for offset, (kind, (colour, marker)) in enumerate(TYPE_STYLES.items(), start=-1):
        if len(of_type := table[table["syllable_type"] == kind]):
            places = np.array([names.index(name) for name in of_type["measure"]]) + 0.2 * offset
            right.plot(
                1000 * of_type["sd_s"], places, marker, color=colour, markersize=4, label=kind
            )
            if kind != BOTH:
                left.hlines(
                    places,
                    1000 * of_type["mean_low_s"],
                    1000 * of_type["mean_high_s"],
                    color=colour,
                )
                left.plot(1000 * of_type["mean_s"], places, marker, color=colour, markersize=4)
    labels = [
        "C-V lag" if name == "cv_lag" else name.replace("_", "-") + " to anchor" for name in names
    ]
    left.set_yticks(range(len(names)), labels)
    left.set(xlabel="Mean (ms)", ylim=(len(names) - 0.5, -0.5))
    right.set(xlabel="SD within speakers (ms)", xlim=(0, None))
    right.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure
