"""How far apart the words are at each frame, in SDs of their tokens (d prime)."""

import numpy as np
import pandas as pd

from coartic.onsets.estimate.distribution import Z_95
from coartic.onsets.estimate.noise import decorrelate
from coartic.onsets.prepare.design import Design


def measure_strength(frames: np.ndarray, times: np.ndarray, design: Design) -> pd.DataFrame:
    """The Mahalanobis distance within cells, with a 95% band, and that which the cells share.

    Its square is unbiased where the words do not differ, and so is negative half the time there.
    The root keeps that sign. Half of the residuals whiten the channels, and the others measure the
    noise that is left.
    """
    tokens = frames.swapaxes(0, 1).astype(float)
    tokens -= tokens[:, design.first_of_cell]
    cells, precision = design.cell_contrasts @ tokens, design.cell_precision
    shared = np.sqrt(precision / precision.sum())[None] @ cells
    residuals = _independent(tokens, design.word_cell)
    if residuals.shape[1] < max(4, len(precision)):
        # With about one token a word in each cell, only what cells share can be told from noise.
        between = _independent(cells / np.sqrt(precision)[:, None], np.zeros(len(precision), int))
        residuals, cells = np.hstack([residuals, between / np.sqrt(np.mean(1 / precision))]), shared
    floor = 1e-6 * np.mean(tokens**2, axis=(0, 1))
    floor = np.diag(np.where(floor > 0, floor, 1))
    energies, noise, dimensions = np.zeros((2, len(times))), 0.0, 0.0
    for turn in (0, 1):
        fitted, held = residuals[:, turn::2], residuals[:, 1 - turn :: 2]
        whiten = decorrelate(fitted.mT @ fitted / fitted.shape[1] + floor, fitted.shape[1])
        energies += [np.sum((part @ whiten) ** 2, axis=(1, 2)) for part in (cells, shared)]
        count, held = held.shape[1], held @ whiten
        lengths = np.sum(held**2, axis=2)
        squares = np.sum((held.mT @ held) ** 2, axis=(1, 2)) - np.sum(lengths**2, axis=1)
        noise += lengths.mean(axis=1) + 1e-6
        dimensions += lengths.mean(axis=1) ** 2 * count * (count - 1) / (squares + 1e-12) / 2
    # Correlated channels count as fewer, and an uncertain noise inflates a ratio to it.
    channels = np.sum(tokens.any(axis=(0, 1))) or 1
    dimensions, chance = np.clip(dimensions, 1, channels), cells.shape[1]
    ratio = energies / noise * (1 - 2 / (dimensions * residuals.shape[1]))
    within, common = (ratio - [[chance], [1]]) * channels / precision.sum()
    # On the scale of its root, such a ratio of mean squares has a nearly constant variance.
    root = np.sqrt(ratio[0] + 0.5 / dimensions)
    # The difference itself lies in one direction, whose noise is known less well than all of it.
    excess = (ratio[0] - chance).clip(min=0)
    unsure = (chance / dimensions + excess) / (2 * residuals.shape[1])
    reach = Z_95 * np.sqrt((1 - chance / (2 * (chance + excess))) / dimensions + unsure)
    low, high = (
        (np.maximum(root + side * reach, 0) ** 2 - chance) * channels / precision.sum()
        for side in (-1, 1)
    )
    columns = {"strength": within, "strength_low": low, "strength_high": high, "shared": common}
    signed = {name: np.sign(square) * np.sqrt(np.abs(square)) for name, square in columns.items()}
    return pd.DataFrame({"time_s": times} | signed)


def _independent(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Helmert's contrasts within each group: independent, and each with the noise of one member."""
    order = np.argsort(groups, kind="stable")
    first = np.searchsorted(groups[order], groups[order])
    before, values = np.arange(len(order)) - first, values[:, order]
    sums = np.cumsum(values, axis=1) - values
    contrasts = before[:, None] * values - (sums - sums[:, first])
    return contrasts[:, before > 0] / np.sqrt(before * (before + 1))[before > 0, None]
