"""Onsets and lags with their intervals."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from coartic.core.contrast import SYLLABLE_TYPES
from coartic.core.result import Result
from coartic.figure_style import GREY, figure_style, in_milliseconds, new_axes, wrapped
from coartic.onsets.describe.plots.curves import COLOURS
from coartic.onsets.prepare.comparisons import ALL_TRIPLETS

ONSET_LABEL = "Onset from the token's start (ms)"
MARKERS = {"consonant": "s", "vowel": "o", "": "D"}


@figure_style()
def plot_lags(result: Result, *, ax: Axes | None = None) -> Axes:
    """A forest plot of vowel-minus-consonant lags, with the margin of synchrony shaded."""
    ax, rows = ax or new_axes(), result.synchrony
    margin = 1000 * result.settings["margin"]
    ax.axvspan(-margin, margin, color="0.92", linewidth=0)
    ax.axvline(0, color=GREY, linewidth=0.6)
    is_mean = rows["triplet"].isin([ALL_TRIPLETS, *SYLLABLE_TYPES]).to_numpy()
    places = np.arange(len(rows)) + 0.6 * is_mean
    for chosen, marker, size in ((~is_mean, "o", 4), (is_mean, "D", 6)):
        ax.errorbar(
            1000 * rows["lag_s"][chosen], places[chosen], xerr=1000 * _reach(rows[chosen], "lag"),
            fmt=marker, markersize=size, color="black", linewidth=1,
        )  # fmt: skip
    ax.set_yticks(places, triplet_labels(rows))
    verdicts = rows["verdict"].where(rows["lag_s"].notna(), "no lag")
    for place, verdict in zip(places, verdicts, strict=True):
        ax.text(1.02, place, verdict, color=GREY, va="center", transform=ax.get_yaxis_transform())
    ax.set(xlabel="Vowel onset minus consonant onset (ms)", ylim=(len(rows) + 0.3, -0.7))
    return ax


@figure_style()
def plot_means(result: Result, *, ax: Axes | None = None) -> Axes:
    """Mean onsets by contrast and syllable type, with 95% intervals: the paper's figure 3."""
    ax, means = ax or new_axes(), result.means
    kinds = list(dict.fromkeys(means["syllable_type"]))
    for contrast, offset in (("consonant", -0.12), ("vowel", 0.12)):
        rows = means[means["contrast"] == contrast]
        ax.errorbar(
            [kinds.index(kind) + offset for kind in rows["syllable_type"]], rows["onset_s"],
            yerr=_reach(rows, "onset"), fmt=MARKERS[contrast], color=COLOURS[contrast],
            capsize=4, label=contrast,
        )  # fmt: skip
    ax.set_xticks(range(len(kinds)), [kind or ("other" if any(kinds) else "") for kind in kinds])
    ax.set(xlabel="Syllable type" * any(kinds), ylabel=ONSET_LABEL, xlim=(-0.6, len(kinds) - 0.4))
    in_milliseconds(ax.yaxis)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return ax


@figure_style()
def plot_speakers(result: Result, *, ax: Axes | None = None) -> Axes:
    """Each speaker's onset in every pair."""
    ax, table = ax or new_axes(), result.speakers
    names = list(dict.fromkeys(table["speaker"]))
    for contrast, offset in (("consonant", -0.2), ("vowel", 0.2), ("", 0.0)):
        if len(rows := table[table["contrast"] == contrast]):
            ax.plot(
                rows["onset_s"], [names.index(name) + offset for name in rows["speaker"]],
                MARKERS[contrast], color=COLOURS[contrast], alpha=0.6, markersize=4,
                markeredgewidth=0, label=contrast or "pair",
            )  # fmt: skip
    ax.set_yticks(range(len(names)), names)
    in_milliseconds(ax.xaxis)
    ax.set(xlabel=ONSET_LABEL, ylabel="Speaker", ylim=(len(names) - 0.4, -0.6))
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def triplet_labels(rows: pd.DataFrame) -> list[str]:
    return [wrapped(name, 32) for name in rows["triplet"]]


def _reach(rows: pd.DataFrame, name: str) -> np.ndarray:
    value, low, high = (rows[f"{name}{part}_s"].to_numpy() for part in ("", "_low", "_high"))
    return np.array([value - low, high - value])
