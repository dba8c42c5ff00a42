"""Curves of classifier performance over time: figures 1 and 2 of the onset paper."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from coartic.core.result import Result
from coartic.errors import InputError, match_name
from coartic.figure_style import (
    BLUE,
    GREEN,
    GREY,
    RED,
    figure_style,
    in_milliseconds,
    new_axes,
    wrapped,
)
from coartic.onsets.detect.detection import PAPER_THRESHOLD

# As in the paper: consonant pairs blue, vowel pairs red.
COLOURS = {"consonant": BLUE, "vowel": RED, "": GREEN}
TIME_LABEL = "Time from the token's start (ms)"
MEASURES = {"accuracy": "Accuracy", "score": "Score (correlation)"}


def panels(result: Result) -> dict[str, pd.DataFrame]:
    """The analysed rows of `onsets` that are drawn together: each triplet, and each lone pair."""
    rows = result.onsets.dropna(subset="threshold")
    names = rows["triplet"].where(rows["triplet"] != "", rows["word_a"] + "-" + rows["word_b"])
    return {str(name): group for name, group in rows.groupby(names, sort=False)}


def pair_label(row: Mapping[Any, Any], letters: int) -> str:
    kind = f" ({row['contrast']})" if row["contrast"] else ""
    # A label that starts with an underscore would be left out of a legend.
    space = " " * row["word_a"].startswith("_")
    return space + wrapped(f"{row['word_a']}-{row['word_b']}{kind}", letters)


def of_pair(table: pd.DataFrame, word_a: str, word_b: str) -> pd.DataFrame:
    return table[(table["word_a"] == word_a) & (table["word_b"] == word_b)]


@figure_style()
def plot_curves(
    result: Result, triplet: str | None = None, *, measure: str = "accuracy", ax: Axes | None = None
) -> Axes:
    """Draw one triplet, or one pair by its name "a-b"; by default the first.

    The time axis is numbered in milliseconds, and its data are seconds.

    Args:
        measure: "accuracy", with its standard error, or the "score" with its threshold.
    """
    if measure not in MEASURES:
        raise InputError(f"The measure cannot be {measure!r}. Give accuracy or score.")
    ax = ax or new_axes()
    groups = panels(result)
    name = next(iter(groups)) if triplet is None else match_name(triplet, groups, "triplet")
    _draw(ax, result, groups[name], measure)
    ax.set(xlabel=TIME_LABEL, ylabel=MEASURES[measure], title=wrapped(name, 60))
    ax.legend()
    return ax


@figure_style()
def triplet_figure(result: Result, name: str, rows: pd.DataFrame) -> Figure:
    """Accuracy above, and below it the score that is tested."""
    figure = Figure(figsize=(6.8, 4.6))
    axes = figure.subplots(2, sharex=True)
    widest = 0.0
    for ax, (measure, label) in zip(axes, MEASURES.items(), strict=True):
        _draw(ax, result, rows, measure)
        ax.set_ylabel(label)
        ax.yaxis.set_label_coords(-0.11, 0.5)
        legend = ax.legend(loc="upper left", bbox_to_anchor=(1.01, 1))
        widest = max(widest, legend.get_window_extent().width / figure.dpi)
    # In inches. Long words widen the figure, so that the legend is never cut off.
    left, right = 0.75, 4.9
    width = max(figure.get_figwidth(), right + widest + 0.25)
    figure.set_figwidth(width)
    title = axes[0].set_title(wrapped(name, 50), y=1).get_text()
    top = 0.93 - 0.037 * title.count("\n")
    figure.subplots_adjust(left / width, 0.1, right / width, top, hspace=0.12)
    axes[0].xaxis.set_visible(False)
    axes[1].set_xlabel(TIME_LABEL)
    return figure


@figure_style()
def overview_figure(result: Result, groups: dict[str, pd.DataFrame]) -> Figure:
    """Every triplet's accuracy, side by side."""
    columns = min(len(groups), 2 if len(groups) == 4 else 3)
    rows = math.ceil(len(groups) / columns)
    figure = Figure()
    titles = [wrapped(name, 30) for name in groups]
    # In inches, what long titles need besides their first line.
    more = 0.17 * max(title.count("\n") for title in titles)
    grid = figure.add_gridspec(rows, columns, hspace=0.4 + more / 1.3, wspace=0.16)
    for index, (title, group) in enumerate(zip(titles, groups.values(), strict=True)):
        ax = figure.add_subplot(grid[divmod(index, columns)])
        _draw(ax, result, group, "accuracy")
        ax.set_title(title, pad=3, y=1)
        ax.set_yticks([0.5, 0.75, 1])
        in_milliseconds(ax.xaxis, 4)
        handles, labels = ax.get_legend_handles_labels()
        # Long words would cover the curves, and the title has them.
        labels = [
            k if "\n" in own else own for k, own in zip(group["contrast"], labels, strict=False)
        ]
        ax.legend(
            handles[: len(group)], labels, fontsize=7, handlelength=1,
            loc="lower right", borderaxespad=0.1, labelspacing=0.1,
        )  # fmt: skip
    width, height = 3.0 * columns + 0.7, (1.9 + more) * rows + 0.8
    figure.set_size_inches(width, height)
    figure.subplots_adjust(0.7 / width, 0.55 / height, 1 - 0.1 / width, 1 - (0.3 + more) / height)
    figure.supxlabel(TIME_LABEL, fontsize=10, y=0.08 / height)
    figure.supylabel(MEASURES["accuracy"], fontsize=10, x=0.08 / width)
    return figure


def _draw(ax: Axes, result: Result, rows: pd.DataFrame, measure: str) -> None:
    for row in rows.to_dict("records"):
        curve = of_pair(result.curves, row["word_a"], row["word_b"])
        colour, times, values = COLOURS[row["contrast"]], curve["time_s"], curve[measure]
        ax.plot(times, values, color=colour, linewidth=1.4, label=pair_label(row, 30))
        if measure == "accuracy":
            error = curve["accuracy_se"]
            ax.fill_between(times, values - error, values + error, color=colour, alpha=0.2, lw=0)
        else:
            ax.axhline(row["threshold"], color=colour, linestyle="--", linewidth=0.9)
        if measure == "score" and not math.isnan(row["detected_s"]):
            ax.axvline(row["detected_s"], color=colour, linestyle=":", linewidth=1.2)
        if measure == "accuracy" and not math.isnan(row["onset_s"]):
            height = 0.96 if row["contrast"] == "consonant" else 0.9
            interval = [row["onset_low_s"], row["onset_high_s"]]
            ax.plot(interval, [height, height], color=colour, linewidth=1.2)
            ax.plot(row["onset_s"], height, "o", color=colour, markersize=3.5)
    _draw_guides(ax, result, rows, measure)


def _draw_guides(ax: Axes, result: Result, rows: pd.DataFrame, measure: str) -> None:
    ax.axhline(0.5 if measure == "accuracy" else 0, color=GREY, linewidth=0.5)
    if measure == "score":
        ax.plot([], [], color=GREY, linestyle="--", linewidth=0.9, label="threshold")
    elif result.settings["method"] == "lstm":
        ax.axhline(PAPER_THRESHOLD, color=GREY, linestyle="--", linewidth=0.9, label="0.6 rule")
    if measure == "accuracy" and rows["onset_s"].notna().any():
        ax.plot(
            [], [], "o-", color=GREY, markersize=3.5, linewidth=1.2, label="onset, 95% interval"
        )
    if measure == "score" and rows["detected_s"].notna().any():
        ax.plot([], [], color=GREY, linestyle=":", linewidth=1.2, label="detected")
    start, end = rows["landmark_s"].mean(), rows["landmark_end_s"].mean()
    if end > start:
        ax.axvspan(start, end, color="0.9", zorder=0, linewidth=0, label="consonant")
    elif not math.isnan(start):
        ax.axvline(start, color="0.85", zorder=0, linewidth=3, label="landmark")
    in_milliseconds(ax.xaxis)
    ax.locator_params(axis="y", nbins=4, steps=[1, 2, 5, 10])
    ax.set_xlim(0, rows["last_s"].max())
    ax.set_ylim(min(ax.get_ylim()[0], 0.3 if measure == "accuracy" else -0.3), 1.03)
