"""Figures of a transition result."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from coartic.core.result import Result
from coartic.errors import match_name
from coartic.figure_style import BLUE, GREY, RED, figure_style, new_axes
from coartic.phonetics.phones import CLASSES
from coartic.transitions.orders import POOLED

MEASURE_LABELS = {
    "euclidean": "Euclidean distance (SD)",
    "correlation": "Correlation",
    "dot": "Dot product",
    "gaussian": "Gaussian distance",
}
TIME_LABEL = "Time from the boundary (ms)"
FEWEST_IN_A_CELL = 5
MOST_PANELS = 12


@figure_style()
def plot_class_map(result: Result, *, ax: Axes | None = None) -> Axes:
    """Separability for each class followed by each class. Cells with under five are left empty."""
    ax, rows = ax or new_axes(), result.transitions
    cells = rows.groupby(["class_1", "class_2"], observed=True)["separable"].agg(["mean", "count"])
    present = {*rows["class_1"].unique(), *rows["class_2"].unique()}
    names = [name for name in CLASSES if name in present] + sorted(present - set(CLASSES))
    shares = np.full((len(names), len(names)), np.nan)
    for (first, second), share, count in cells[cells["count"] >= FEWEST_IN_A_CELL].itertuples():
        row, column = names.index(first), names.index(second)
        shares[row, column] = share
        colour = "white" if share < 0.65 else "black"
        ax.text(
            column, row, f"{share:.0%}\n({count})", ha="center", va="center", size=7, color=colour
        )
    image = ax.imshow(shares, cmap="viridis", vmin=0, vmax=1)
    ax.set_xticks(range(len(names)), names, rotation=40, ha="right")
    ax.set_yticks(range(len(names)), names)
    ax.set(xlabel="Second phone", ylabel="First phone")
    ax.figure.colorbar(image, ax=ax, label="Share separable", shrink=0.7)
    return ax


@figure_style()
def plot_trajectories(result: Result, classes: str, *, ax: Axes | None = None) -> Axes:
    """Mean distances to both references around the boundary, with 95% bands, for a class pair."""
    ax, table = ax or new_axes(), result.trajectories
    table = table[table["classes"] == match_name(classes, set(table["classes"]), "class pair")]
    for reference, colour, label in ((1, BLUE, "to the first phone"), (2, RED, "to the second")):
        curve = table[table["reference"] == reference].sort_values("time_s")
        times = 1000 * curve["time_s"]
        ax.plot(times, curve["value"], color=colour, label=label)
        ax.fill_between(
            times, curve["value_low"], curve["value_high"], color=colour, alpha=0.2, lw=0
        )
    ax.axvline(0, color=GREY, linewidth=0.6)
    is_pooled = "orders" in table and (table["orders"] == POOLED).any()
    title = f"{classes}\n(both orders pooled)" if is_pooled else classes
    ax.set(title=title, xlabel=TIME_LABEL, ylabel=MEASURE_LABELS[result.settings["measure"]])
    return ax


@figure_style()
def trajectories_figure(result: Result) -> Figure:
    """The commonest class pairs, side by side."""
    counts = (
        result.classes.groupby("classes")["n"].sum().sort_values(ascending=False, kind="stable")
    )
    names = [name for name in counts.index if name in set(result.trajectories["classes"])][
        :MOST_PANELS
    ]
    columns = min(4, max(1, len(names)))
    rows = max(1, math.ceil(len(names) / columns))
    # In inches, because laying the figure out would take longer than drawing it.
    width, height = 2.1 * columns + 0.8, 2.0 * rows + 0.8
    figure = Figure(figsize=(width, height))
    figure.subplots_adjust(
        0.8 / width, 0.55 / height, 1 - 0.1 / width, 1 - 0.75 / height, 0.08, 0.34
    )
    axes = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).ravel()
    for ax, name in zip(axes, names, strict=False):
        plot_trajectories(result, name, ax=ax).set(xlabel="", ylabel="")
    for ax in axes[len(names) :]:
        ax.remove()
    figure.legend(*axes[0].get_legend_handles_labels(), loc="upper center", ncols=2)
    figure.supxlabel(TIME_LABEL, fontsize=10, y=0.08 / height)
    figure.supylabel(MEASURE_LABELS[result.settings["measure"]], fontsize=10, x=0.08 / width)
    return figure


@figure_style()
def example_figure(result: Result, example: str) -> Figure:
    """The features above, and below them both distances with their fits: figures 1 to 4."""
    table = result.examples
    of_example = table[table["example"] == match_name(example, set(table["example"]), "example")]
    times, first = 1000 * (of_example["time_s"] - of_example["boundary_s"]), of_example.iloc[0]
    figure = Figure(figsize=(5.2, 4.6), layout="constrained")
    above, below = figure.subplots(2, sharex=True)
    features = of_example.filter(regex="^feature_")
    places = 3 * np.arange(features.shape[1])
    above.plot(times, features.to_numpy() + places, color="0.25", linewidth=0.8)
    every = 1 + len(places) // 14
    above.set_yticks(places[::every], [name[8:] for name in features.columns[::every]], size=7)
    above.set(ylabel="Features (3 SD apart)", title=f"/{first['phone_1']}/ to /{first['phone_2']}/")
    for side, colour, marker in ((1, BLUE, "o"), (2, RED, "x")):
        label = f"to /{first[f'phone_{side}']}/"
        below.plot(
            times, of_example[f"value_{side}"], marker, color=colour, markersize=4, label=label
        )
        below.plot(times, of_example[f"fit_{side}"], color=colour)
    for ax in (above, below):
        ax.axvline(0, color=GREY, linewidth=0.8)
    below.set(xlabel=TIME_LABEL, ylabel=MEASURE_LABELS[result.settings["measure"]])
    below.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure
