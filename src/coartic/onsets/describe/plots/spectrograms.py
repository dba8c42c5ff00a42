"""Example tokens' spectrograms, with the study's onsets marked."""

import math

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.lib.stride_tricks import sliding_window_view

from coartic.figure_style import figure_style
from coartic.onsets.describe.listening import samples_of
from coartic.onsets.describe.plots.curves import COLOURS, TIME_LABEL

# Praat's broad-band view.
WINDOW_S, STEP_S, TOP_HZ, RANGE_DB = 0.007, 0.001, 5000, 55


@figure_style()
def spectrogram_figure(examples: pd.DataFrame, onsets: pd.DataFrame) -> Figure:
    """`examples` are rows of the table `listening`, and `onsets` those of one triplet."""
    figure = Figure(figsize=(6.8, 0.9 + 1.1 * len(examples)), layout="constrained")
    axes = figure.subplots(len(examples), sharex=True, squeeze=False)[:, 0]
    for ax, example in zip(axes, examples.to_dict("records"), strict=True):
        samples, rate = samples_of(example["samples"]).astype(float), example["rate"]
        width, step = round(WINDOW_S * rate), round(STEP_S * rate)
        frames = sliding_window_view(np.diff(samples), width)[::step] * np.hanning(width)
        level = 20 * np.log10(np.abs(np.fft.rfft(frames, 4 * width)).T + 1e-3)
        extent = (WINDOW_S / 2, WINDOW_S / 2 + len(frames) * step / rate, 0, rate / 2000)
        ax.imshow(
            level,
            "Greys",
            aspect="auto",
            origin="lower",
            extent=extent,
            vmin=level.max() - RANGE_DB,
        )
        ax.set(ylim=(0, min(TOP_HZ, rate / 2) / 1000), ylabel=f"{example['word']}\n(kHz)")
        ax.use_sticky_edges = False
        for row in onsets.to_dict("records"):
            if not math.isnan(row["onset_s"]):
                label = f"{row['contrast']} onset".strip()
                style = "--" if row["contrast"] == "consonant" else "-"
                ax.axvline(
                    row["onset_s"], color=COLOURS[row["contrast"]], linestyle=style, label=label
                )
    if onsets["onset_s"].notna().any():
        figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=2)
    ax.set(xlabel=TIME_LABEL, xlim=(0, onsets["last_s"].max()))
    return figure
