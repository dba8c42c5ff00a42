"""Levels side by side, and the differences between them."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from coartic.core.result import Result
from coartic.figure_style import BLUE, GREY, figure_style, in_milliseconds, inches_for, wrapped
from coartic.levels.estimates import ALL
from coartic.levels.names import item_names, measure_label

MOST_ACROSS, MOST_ITEMS, MOST_ROWS = 3, 40, 24


@figure_style()
def levels_figure(result: Result) -> Figure:
    """A panel for each measure: the mean in each level, over a faint line for each item."""
    table, names = (
        result.levels.dropna(subset="value"),
        list(result.settings["grouping"]["speakers"]),
    )
    table = table.assign(item=item_names(table), place=table["level"].map(names.index))
    panels = list(table.groupby("measure", sort=False))
    across = min(len(panels), MOST_ACROSS if len(names) <= 4 else 1)
    down, labels = -(-len(panels) // across), [wrapped(name, 12) for name in names]
    figure = Figure(
        figsize=(max(3.5, 2.3 * across, min(7, len(names))), 2.4 * down), layout="constrained"
    )
    for number, (measure, rows) in enumerate(panels, start=1):
        ax, means = figure.add_subplot(down, across, number), rows[rows["item"] == ALL]
        lines = rows[rows["item"] != ALL].pivot_table("value", "place", "item")
        commonest = rows.groupby("item")["speakers"].sum()[lines.columns].nlargest(MOST_ITEMS)
        ax.plot(lines.index, lines[commonest.index], ".-", color="0.8", linewidth=0.7, markersize=3)
        ax.vlines(means["place"], means["value_low"], means["value_high"], color=BLUE, zorder=3)
        ax.plot(means["place"], means["value"], "D", color=BLUE, markersize=5, zorder=3)
        ax.set_xticks(range(len(names)), labels, rotation=90 * (len(names) > 7))
        ax.set(xlim=(-0.5, len(names) - 0.5), ylabel=wrapped(measure_label(str(measure)), 28))
        if str(measure).endswith("_s"):
            in_milliseconds(ax.yaxis)
    return figure


@figure_style()
def differences_figure(result: Result) -> Figure:
    """A forest plot for each measure: the means, then the items with the most speakers."""
    table = result.differences.assign(item=item_names(result.differences))
    speakers = result.levels["speakers"].groupby(item_names(result.levels)).mean()
    order = -table["item"].map(speakers).mask(table["item"] == ALL, np.inf)
    table = table.loc[order.sort_values(kind="stable").index]
    table["label"] = table["item"].replace(ALL, "mean")
    contrasts = table["level_b"] + " minus " + table["level_a"]
    if contrasts.nunique() > 1:
        table["label"] += ": " + contrasts
    most = MOST_ROWS if table["measure"].nunique() <= MOST_ACROSS else MOST_ROWS // 3
    panels = {str(name): rows.head(most) for name, rows in table.groupby("measure", sort=False)}
    heights = [0.8 + 0.17 * len(rows) for rows in panels.values()]
    width = 4.5 + max(inches_for(rows["label"]) for rows in panels.values())
    figure = Figure(figsize=(width, sum(heights)), layout="constrained")
    axes = figure.subplots(len(panels), squeeze=False, height_ratios=heights)[:, 0]
    for ax, (measure, rows) in zip(axes, panels.items(), strict=True):
        _forest(ax, rows, result.settings["margin"] if measure.endswith("_s") else 0)
        contrast = contrasts.iloc[0] if contrasts.nunique() == 1 else "difference"
        ax.set_xlabel(wrapped(f"{measure_label(measure)}, {contrast}", 60))
    return figure


def _forest(ax: Axes, rows: pd.DataFrame, margin: float) -> None:
    places, is_mean = np.arange(len(rows)), (rows["item"] == ALL).to_numpy()
    if margin:
        ax.axvspan(-margin, margin, color="0.92", linewidth=0)
        in_milliseconds(ax.xaxis)
    ax.axvline(0, color=GREY, linewidth=0.6)
    colours = np.where(is_mean, BLUE, "black").tolist()
    ax.hlines(places, rows["difference_low"], rows["difference_high"], colours, linewidth=1)
    ax.plot(rows["difference"][is_mean], places[is_mean], "D", color=BLUE, markersize=5)
    ax.plot(rows["difference"][~is_mean], places[~is_mean], "o", color="black", markersize=3)
    ax.set_yticks(places, rows["label"])
    ax.set_ylim(len(rows) - 0.4, -0.6)
