"""What an onset rests on: the mean signals, the contrast's strength and its distribution."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from coartic.core.result import Result
from coartic.errors import InputError, match_name
from coartic.figure_style import GREY, ORANGE, PURPLE, SKY, figure_style, in_milliseconds, wrapped
from coartic.onsets.describe.plots.curves import COLOURS, TIME_LABEL, of_pair, pair_label, panels

MOST_CHANNELS, RANGE_DB = 3, 50
CHANNEL_COLOURS = (PURPLE, ORANGE, SKY)


@figure_style()
def evidence_figure(result: Result, triplet: str | None = None) -> Figure:
    """The evidence for one triplet, or for one pair by its name "a-b"; by default the first."""
    if "signals" not in result.tables:
        raise InputError("This result was made before coartic 0.4.0. Run the analysis again.")
    groups = panels(result)
    name = next(iter(groups)) if triplet is None else match_name(triplet, groups, "triplet")
    pairs = groups[name].to_dict("records")
    signals = [of_pair(result.signals, pair["word_a"], pair["word_b"]) for pair in pairs]
    tracks = signals[0]["channel"][signals[0]["frequency_hz"].isna()].nunique()
    track_rows = min(tracks, MOST_CHANNELS) + 1 if tracks else 0
    rows = 3 * bool(signals[0]["frequency_hz"].notna().any()) + track_rows + 2
    # In inches, because laying the figure out would take longer than drawing it.
    titles = [pair_label(pair, 40) for pair in pairs]
    top = 0.35 + 0.17 * max(title.count("\n") for title in titles)
    width, height = 0.6 + 4.0 * len(pairs), top + 0.5 + 1.0 * rows
    figure = Figure(figsize=(width, height))
    figure.subplots_adjust(
        0.85 / width, 0.5 / height, 1 - 0.15 / width, 1 - top / height, 0.24, 0.14
    )
    columns = figure.subplots(rows, len(pairs), sharex=True, squeeze=False).T
    for axes, pair, means, title in zip(columns, pairs, signals, titles, strict=True):
        if len(spectra := means[means["frequency_hz"].notna()]):
            _draw_spectra(axes[:3], pair, spectra)
        if tracks:
            _draw_tracks(axes[-2 - track_rows : -2], pair, means[means["frequency_hz"].isna()])
        _draw_strength(axes[-2], result, pair)
        _draw_onset(axes[-1], result, pair)
        for ax in axes[:-1] if not math.isnan(pair["onset_s"]) else ():
            ax.axvline(pair["onset_s"], color=COLOURS[pair["contrast"]], linewidth=0.9)
        # Ticks, and placing labels beside them, are most of the cost of drawing.
        for ax in axes:
            ax.xaxis.set_visible(ax is axes[-1])
            ax.yaxis.set_label_coords(-0.125, 0.5)
        axes[0].set_title(title, y=1)
        in_milliseconds(axes[-1].xaxis)
        axes[-1].set(xlabel=TIME_LABEL, xlim=(0, max(table["time_s"].max() for table in signals)))
    return figure


def _draw_spectra(axes: Sequence[Axes], pair: Mapping[Any, Any], spectra: pd.DataFrame) -> None:
    hertz, times = spectra["frequency_hz"].unique(), spectra["time_s"].unique()
    half, top = (times[1] - times[0]) / 2, spectra[["mean_a", "mean_b"]].to_numpy().max()
    most = max(1, round(spectra["difference"].abs().max()))
    views = [(f"mean_{side}", pair[f"word_{side}"], "Greys", top - RANGE_DB, top) for side in "ab"]
    views.append(
        ("difference", f"second minus first: red +{most} dB, blue −{most}", "RdBu_r", -most, most)
    )
    ticks = [tick for tick in (0.5, 2, 5, 12) if 1000 * tick < hertz[-1]]
    for ax, (column, label, colours, low, high) in zip(axes, views, strict=True):
        ax.imshow(
            spectra[column].to_numpy().reshape(len(hertz), -1), colours, vmin=low, vmax=high,
            aspect="auto", origin="lower", interpolation="none",
            extent=(times[0] - half, times[-1] + half, -0.5, len(hertz) - 0.5),
        )  # fmt: skip
        ax.set_yticks(np.interp(ticks, hertz / 1000, range(len(hertz))), map(str, ticks))
        ax.set_ylabel("kHz")
        box = {"color": "white", "alpha": 0.8, "pad": 1, "linewidth": 0}
        ax.text(
            0.01, 0.96, wrapped(label, 48), transform=ax.transAxes, va="top", fontsize=8, bbox=box
        )


def _draw_tracks(axes: Sequence[Axes], pair: Mapping[Any, Any], tracks: pd.DataFrame) -> None:
    """A row for each of the clearest channels, and one for their differences."""
    clarity = (tracks["difference"] / (tracks["difference_se"] + 1e-9)).abs()
    clearest = clarity.groupby(tracks["channel"], sort=False).max().nlargest(MOST_CHANNELS)
    shown = [tracks[tracks["channel"] == name] for name in clearest.index]
    sizes = [channel_rows["difference"].abs().max() or 1 for channel_rows in shown]
    # Channels in other units would flatten each other.
    is_scaled = max(sizes) > 10 * min(sizes)
    for ax, channel_rows, size, colour in zip(
        axes[:-1], shown, sizes, CHANNEL_COLOURS, strict=False
    ):
        name, unit, times = (
            channel_rows["channel"].iloc[0],
            channel_rows["unit"].iloc[0],
            channel_rows["time_s"],
        )
        lines = [
            ax.plot(times, channel_rows[f"mean_{side}"], style, color="black", linewidth=1.1)[0]
            for side, style in (("a", "-"), ("b", "--"))
        ]
        ax.set_ylabel(wrapped(f"{name} ({unit})" if unit else name, 14), color=colour)
        if ax is axes[0]:
            words = [f" {pair['word_a']}", f" {pair['word_b']}"]
            ax.legend(lines, words, fontsize=7, frameon=True, edgecolor="none", borderpad=0.1)
        scale = size if is_scaled else 1
        difference, reach = (
            channel_rows["difference"] / scale,
            2 * channel_rows["difference_se"] / scale,
        )
        axes[-1].plot(times, difference, color=colour, linewidth=1.1)
        axes[-1].fill_between(
            times, difference - reach, difference + reach, color=colour, alpha=0.2, lw=0
        )
    axes[-1].axhline(0, color=GREY, linewidth=0.5)
    axes[-1].set_ylabel("Difference\n(of its peak)" if is_scaled else "Difference")


def _draw_strength(ax: Axes, result: Result, pair: Mapping[Any, Any]) -> None:
    words, colour = (pair["word_a"], pair["word_b"]), COLOURS[pair["contrast"]]
    curve = of_pair(result.strength, *words)
    for start, end in of_pair(result.stretches, *words)[["start_s", "end_s"]].to_numpy():
        ax.axvspan(start, end, color="0.92", zorder=0)
    times = curve["time_s"]
    ax.fill_between(
        times, curve["strength_low"], curve["strength_high"], color=colour, alpha=0.2, lw=0
    )
    ax.plot(times, curve["strength"], color=colour, linewidth=1.2)
    if not np.allclose(curve["shared"], curve["strength"]):
        ax.plot(times, curve["shared"], ":", color="black", linewidth=1, label="shared by all")
        ax.legend(loc="upper left", fontsize=7)
    ax.axhline(0, color=GREY, linewidth=0.5)
    ax.set_ylabel("Strength (d′)")


def _draw_onset(ax: Axes, result: Result, pair: Mapping[Any, Any]) -> None:
    ax.set(ylabel="Onset", yticks=[])
    if math.isnan(pair["onset_s"]):
        ax.text(0.5, 0.5, "no onset", transform=ax.transAxes, ha="center", color=GREY)
        return
    rows, colour = (
        of_pair(result.distributions, pair["word_a"], pair["word_b"]),
        COLOURS[pair["contrast"]],
    )
    rows = rows[rows["triplet"] == pair["triplet"]]
    ax.fill_between(rows["time_s"], rows["density"], color=colour, alpha=0.4, lw=0)
    below = -0.15 * rows["density"].max()
    ax.plot([pair["onset_low_s"], pair["onset_high_s"]], [below, below], color=colour)
    ax.plot(pair["onset_s"], below, "o", color=colour, markersize=4)
    ax.set_ylim(bottom=2 * below)
