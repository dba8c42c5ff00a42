"""Where and when the information is: scores as rows of colour over time."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes

from coartic.core.result import Result
from coartic.figure_style import figure_style, in_milliseconds, new_axes
from coartic.onsets.describe.plots.curves import MEASURES, TIME_LABEL

LABEL_POINTS = 7


@figure_style()
def plot_channel_map(
    result: Result, rows: pd.DataFrame | None = None, *, ax: Axes | None = None
) -> Axes:
    """A row for each pair and channel, with its onset. `rows` is a part of `result.channels`."""
    rows = result.channels if rows is None else rows
    keys = ["word_a", "word_b", "channel"]
    return _draw_map(ax or new_axes(), rows, result.channel_curves, keys, "onset_s")


@figure_style()
def plot_carryover(result: Result, rows: pd.DataFrame, *, ax: Axes) -> Axes:
    return _draw_map(ax, rows, result.carryover_curves, ["word_a", "word_b"], "until_s")


def row_labels(rows: pd.DataFrame) -> pd.Series:
    pairs = rows["word_a"] + "-" + rows["word_b"]
    return pairs + ": " + rows["channel"] if "channel" in rows else pairs


def _draw_map(
    ax: Axes, rows: pd.DataFrame, curves: pd.DataFrame, keys: list[str], mark: str
) -> Axes:
    """Scores under their threshold are left grey."""
    scores = curves.pivot_table(index=keys, columns="time_s", values="score", dropna=True)
    scores = scores.reindex(pd.MultiIndex.from_frame(rows[keys])).dropna(axis=1, how="all")
    times, values, places = scores.columns.to_numpy(float), scores.to_numpy(), np.arange(len(rows))
    edges = np.append(times, 2 * times[-1] - times[-2]) - (times[1] - times[0]) / 2
    bands = np.arange(len(rows) + 1) - 0.5
    shown = np.where(values <= rows["threshold"].to_numpy()[:, None], -1, values.clip(0))
    colours = colormaps["viridis_r"].with_extremes(under="0.92")
    mesh = ax.pcolormesh(edges, bands, shown, cmap=colours, vmin=0, vmax=1, rasterized=True)
    ax.plot(rows[mark], places, "o", color="white", markeredgecolor="black", markersize=4)
    pairs = (rows["word_a"] + "-" + rows["word_b"]).to_numpy()
    for edge in np.flatnonzero(pairs[1:] != pairs[:-1]):
        ax.axhline(float(edge) + 0.5, color="white", linewidth=1.5)
    ax.set_yticks(places, row_labels(rows), fontsize=LABEL_POINTS)
    in_milliseconds(ax.xaxis)
    ax.set(xlabel=TIME_LABEL, ylim=(len(rows) - 0.5, -0.5))
    ax.figure.colorbar(
        mesh,
        ax=ax,
        label=MEASURES["score"],
        shrink=min(1, 14 / len(rows)),
        aspect=12,
        ticks=[0, 0.5, 1],
    )
    return ax
