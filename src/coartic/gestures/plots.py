"""Figures of a gesture result."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from coartic.core.result import Result
from coartic.figure_style import BLUE, GREEN, ORANGE, RED, figure_style, new_axes
from coartic.gestures.coordination import ALL, BOTH, MEASURES
from coartic.gestures.summary import summary
from coartic.gestures.targets import VOWEL
from coartic.tables.landmarks import TIMES

MOST_ROWS = 60
TYPE_STYLES = {"singleton": (GREEN, "o"), "cluster": (ORANGE, "s"), BOTH: ("black", "D")}


@figure_style()
def plot_gestures(result: Result, *, ax: Axes | None = None) -> Axes:
    """Each word's mean gestures: thin lines for closing and release, thick over the nucleus.

    A part is drawn only if most of the gestures that were found have both of its ends.
    """
    ax, means = ax or new_axes(), summary(result.gestures).head(MOST_ROWS)
    edges = 1000 * means[TIMES[::2]].to_numpy()
    colours = [RED if role == VOWEL else BLUE for role in means["role"]]
    for start, end, width in zip(edges.T, edges.T[1:], (1, 6, 1), strict=False):
        ax.hlines(means.index, start, end, colors=colours, linewidth=width)
    ax.plot(edges[:, [0, -1]], means.index, "k|")
    names = (means["word"] + ": " + means["gesture"]).str.removeprefix(": ")
    ax.set_yticks(means.index, names)
    counts = [
        f"{found} of {sought}" + f" ({found - whole} in part)" * (whole < found)
        for found, sought, whole in means[["found", "sought", "whole"]].to_numpy().tolist()
    ]
    ax.secondary_yaxis("right").set(yticks=means.index, yticklabels=counts, ylabel="Found")
    ax.set(xlabel="Time from the token's start (ms)", ylim=(len(means) - 0.4, -0.6))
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
    left.set_yticks(range(len(names)), [MEASURES[name] for name in names])
    left.set(xlabel="Mean (ms)", ylim=(len(names) - 0.5, -0.5))
    right.set(xlabel="SD within speakers (ms)", xlim=(0, None))
    right.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure
