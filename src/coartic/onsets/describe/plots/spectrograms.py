"""Example tokens' spectrograms, with the study's onsets marked."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.lib.stride_tricks import sliding_window_view

from coartic.figure_style import figure_style, in_milliseconds
from coartic.onsets.describe.listening import longest_s, samples_of
from coartic.onsets.describe.plots.curves import COLOURS, TIME_LABEL

# Praat's broad-band view.
WINDOW_S, STEP_S, TOP_HZ, RANGE_DB = 0.007, 0.002, 5000, 55
# In inches. The page lays its slider along the axes, so their place is fixed.
WIDTH, TOP, RIGHT, BOTTOM, LEFT = 6.8, 0.3, 0.2, 0.5, 0.55
MARGINS = [margin / WIDTH for margin in (TOP, RIGHT, BOTTOM, LEFT)]


@figure_style()
def spectrogram_figure(examples: pd.DataFrame, onsets: pd.DataFrame) -> Figure:
    """`examples` are rows of the table `listening`, and `onsets` those of one triplet."""
    figure = Figure(figsize=(WIDTH, height := TOP + BOTTOM + 1.1 * len(examples)))
    figure.subplots_adjust(
        LEFT / WIDTH, BOTTOM / height, 1 - RIGHT / WIDTH, 1 - TOP / height, hspace=0.1
    )
    axes = figure.subplots(len(examples), sharex=True, squeeze=False)[:, 0]
    for ax, example in zip(axes, examples.to_dict("records"), strict=True):
        samples, rate = samples_of(example["samples"]).astype(float), example["rate"]
        width, step = round(WINDOW_S * rate), round(STEP_S * rate)
        frames = sliding_window_view(np.diff(samples), width)[::step] * np.hanning(width)
        spectra = np.abs(np.fft.rfft(frames, 3 * width))[:, : round(3 * width * TOP_HZ / rate)]
        level, first = 20 * np.log10(spectra.T + 1e-3), (width - step) / 2 / rate
        ax.imshow(
            level, "Greys", aspect="auto", origin="lower", interpolation="none",
            extent=(first, first + len(frames) * step / rate, 0, len(level) * rate / width / 3000),
            vmin=level.max() - RANGE_DB,
        )  # fmt: skip
        ax.set(ylabel="kHz", yticks=range(0, int(ax.get_ylim()[1]) + 1, 2))
        ax.xaxis.set_visible(ax is axes[-1])
        box = {"color": "white", "alpha": 0.8, "pad": 1, "linewidth": 0}
        ax.text(0.01, 0.96, example["word"], transform=ax.transAxes, va="top", bbox=box)
        for row in onsets.dropna(subset="onset_s").to_dict("records"):
            ax.axvline(
                row["onset_s"], color=COLOURS[row["contrast"]], label=f"{row['contrast']} onset",
                linestyle="--" if row["contrast"] == "consonant" else "-",
            )  # fmt: skip
    if onsets["onset_s"].notna().any():
        figure.legend(*ax.get_legend_handles_labels(), loc="upper center", ncols=2, borderpad=0)
    ax.set(xlabel=TIME_LABEL, xlim=(0, longest_s(examples)))
    in_milliseconds(ax.xaxis)
    return figure
