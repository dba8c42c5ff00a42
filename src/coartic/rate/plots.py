"""Figures of a rate evaluation."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from coartic.core.result import Result
from coartic.figure_style import BLUE, GREY, RED, figure_style, new_axes
from coartic.phonetics.sensors import find_sensors
from coartic.rate.choice import choose
from coartic.rate.scoring import RATIOS
from coartic.rate.tables import ALL, QUANTILES, SOURCE, TARGET

MOST_CHANNELS, OVERLAID_CHANNELS, EXTREME_PHONES = 40, 4, 15


def score_headings(result: Result) -> dict[str, str]:
    return {
        "shape_error": f"Shape error ({_unit(result)})",
        "duration_error": "Duration error (%)",
        "dtw": f"DTW distance ({_unit(result)})",
        "sdat_ratio": "Range (1 is true)",
        "peak_speed_ratio": "Peak speed (1 is true)",
        "jerk_ratio": "Jerk (1 is true)",
    }


@figure_style()
def scores_figure(result: Result) -> Figure:
    """DTW never stands alone, because long or shrunken outputs lower it."""
    rows = result.scores[result.scores["speaker"] == ALL]
    labels = {name: label for name, label in score_headings(result).items() if name in rows}
    lines = len(labels) // 3
    figure = Figure(figsize=(7.5, lines * (0.7 + 0.22 * len(rows))), layout="constrained")
    colours = np.where(rows["model"] == choose(result).model, RED, "black").tolist()
    axes = figure.subplots(lines, 3, sharey=True, squeeze=False).ravel()
    for ax, (name, label) in zip(axes, labels.items(), strict=True):
        low, middle, high = (
            rows[name + end] * (100 if label.endswith("(%)") else 1)
            for end in ("_low", "", "_high")
        )
        ax.hlines(rows["model"], low, high, colors=colours)
        ax.scatter(middle, rows["model"], 16, colours)
        ax.set(xlabel=label, ylim=(len(rows) - 0.5, -0.5))
        if name in RATIOS:
            ax.axvline(1, color=GREY, linewidth=0.6)
    return figure


@figure_style()
def plot_sdat(result: Result, model: str | None = None, *, ax: Axes | None = None) -> Axes:
    """The range of each articulator's movement: the paper's figure 3."""
    channels = result.settings["channels"][:MOST_CHANNELS]
    ax = _boxes(ax or new_axes(), result, result.sdat, "channel", channels, model, "")
    ax.set_ylabel(f"SD of the trajectory ({_unit(result)})")
    return ax


@figure_style()
def plot_phone_durations(
    result: Result, model: str | None = None, *, ax: Axes | None = None
) -> Axes:
    """The phones that change least and most with rate: the paper's figure 4."""
    medians = result.phone_durations.pivot_table(index="phone", columns="model", values="median_s")
    ranked = (medians[TARGET] - medians[SOURCE]).abs().sort_values(kind="stable").index.tolist()
    phones = list(dict.fromkeys(ranked[:EXTREME_PHONES] + ranked[-EXTREME_PHONES:]))
    ax = _boxes(ax or new_axes(), result, result.phone_durations, "phone", phones, model, "_s")
    ax.set_ylabel("Duration (ms)")
    return ax


@figure_style()
def overlay_figure(result: Result) -> Figure:
    """One held-out utterance, on the channels that move most."""
    table = result.example
    spreads = table[table["model"] == TARGET].groupby("channel")["value"].std()
    channels = spreads.nlargest(OVERLAID_CHANNELS).index
    figure = Figure(figsize=(7.5, 0.9 + 1.1 * len(channels)), layout="constrained")
    axes = figure.subplots(len(channels), sharex=True, squeeze=False)[:, 0]
    series = _series(result, None)
    for ax, channel in zip(axes, channels, strict=True):
        for name, (label, colour) in series.items():
            rows = table[(table["model"] == name) & (table["channel"] == channel)]
            ax.plot(1000 * rows["time_s"], rows["value"], color=colour, linewidth=1.1, label=label)
        ax.set_ylabel(f"{channel}\n({_unit(result)})")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    ax.set_xlabel("Time (ms)")
    return figure


def sagittal_sensors(result: Result) -> dict[str, dict[str, str]]:
    return {
        n: a for n, a in find_sensors(result.settings["channels"]).items() if {"x", "z"} <= set(a)
    }


@figure_style()
def plot_midsagittal(result: Result, *, ax: Axes | None = None) -> Axes:
    """The same utterance's paths in the x-z plane, each about its sensor's mean position."""
    ax, table, places = ax or new_axes(), result.example, result.settings["positions"]
    series = _series(result, None)
    for number, (sensor, axes) in enumerate(sagittal_sensors(result).items()):
        for name, (label, colour) in series.items():
            of_model = table[table["model"] == name]
            x, z = (
                of_model["value"][of_model["channel"] == axes[a]].to_numpy() + places[axes[a]]
                for a in "xz"
            )
            ax.plot(x, z, color=colour, linewidth=0.7, alpha=0.8, label=None if number else label)
        box = {"facecolor": "white", "edgecolor": "none", "alpha": 0.7, "pad": 1}
        ax.text(places[axes["x"]], places[axes["z"]], sensor, ha="center", va="center", bbox=box)
    ax.set(xlabel=f"x ({_unit(result)})", ylabel=f"z ({_unit(result)})", aspect="equal")
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return ax


@figure_style()
def plot_attention(result: Result, model: str, *, ax: Axes | None = None) -> Axes:
    """Which input an AstNet model attended to at each step of one utterance."""
    ax, of_model = ax or new_axes(), result.attention[result.attention["model"] == model]
    dots = ax.scatter(
        1000 * of_model["output_s"],
        1000 * of_model["input_s"],
        14,
        of_model["weight"],
        marker="s",
        cmap="Greys",
        vmin=0,
    )
    ax.figure.colorbar(dots, ax=ax, label="Attention weight")
    ax.set(xlabel="Output time (ms)", ylabel="Input time (ms)", title=model)
    return ax


def _unit(result: Result) -> str:
    return result.settings["unit"] or "file's unit"


def _series(result: Result, model: str | None) -> dict[str, tuple[str, str]]:
    settings, model = result.settings, model or choose(result).model
    return {
        SOURCE: (f"source: {settings['source']}", "0.65"),
        TARGET: (f"target: {settings['target']}", BLUE),
        model: (f"predicted: {model}", RED),
    }


def _boxes(
    ax: Axes,
    result: Result,
    table: pd.DataFrame,
    key: str,
    names: Sequence[str],
    model: str | None,
    suffix: str,
) -> Axes:
    """Boxes span the quartiles, and whiskers the 5th to the 95th percentile."""
    for offset, (series, (label, colour)) in enumerate(_series(result, model).items(), start=-1):
        of_series = table[table["model"] == series].set_index(key).loc[list(names)]
        low, first, median, third, high = (
            of_series[name + suffix].to_numpy() * (1000 if suffix else 1) for name in QUANTILES
        )
        places = np.arange(len(names)) + 0.27 * offset
        ax.vlines(places, low, high, color=colour, linewidth=0.7)
        ax.bar(places, third - first, 0.24, first, color=colour, label=label)
        ax.hlines(median, places - 0.12, places + 0.12, color="black", linewidth=0.8)
    ax.set_xticks(range(len(names)), names, rotation=90)
    ax.set(xlim=(-0.7, len(names) - 0.3), ylim=(0, None))
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
    return ax
