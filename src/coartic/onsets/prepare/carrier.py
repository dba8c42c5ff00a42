"""Differences in the carrier that are no onset: a constant offset, and starts labelled apart."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from coartic.onsets.estimate.contrast import Contrast, split, support_of
from coartic.onsets.estimate.noise import fit_whitening

LARGEST_SHIFT_S = 0.04
# A noisy velocity understates a shift, so what is left of it is measured again.
ROUNDS = 3
# For the same reason a large shift can pass for an onset, unless one near it is tried.
TRIAL_SHIFTS_S = (-0.025, -0.012, 0.012, 0.025)


class Shift(NamedTuple):
    """How much later the second side's carrier is, as measured around `time`."""

    seconds: float
    error: float
    time: float
    is_clear: bool


class Carrier(NamedTuple):
    """`is_offset_shared` says that cells agree on the offset, as they would on an earlier onset."""

    shift: Shift
    has_offset: bool = False
    is_offset_shared: bool = False

    @property
    def undone_s(self) -> float:
        return self.shift.seconds if self.shift.is_clear else 0.0


def match_carriers(contrast: Contrast) -> tuple[Contrast, Carrier]:
    """The contrast, freed of a shift and of an offset if there is evidence of them."""
    quiet = _quiet_frames(contrast)
    contrast, shift = _undo_shift(contrast, quiet)
    design, enough = contrast.design, contrast.model.some_evidence
    white = contrast.whitening(contrast.centred[:quiet])
    levels = np.tensordot(contrast.whitening.taps[: len(white)].sum(axis=1), white, 1)[None]
    levels = fit_whitening(levels, design.df, contrast.step, contrast.model)(levels)
    parts = split(design.cell_contrasts @ levels, design.cell_precision)
    shared, *by_cell = ((np.sum(part.values**2), part.df) for part in parts)
    if sum(support_of(*part) for part in (shared, *by_cell)) <= enough:
        return contrast, Carrier(shift)
    is_shared = all(
        support_of(shared[0] / max(1, energy / df), shared[1]) > enough for energy, df in by_cell
    )
    # Each token loses its own baseline, which keeps shuffles of the words valid.
    baseline = contrast.frames[:, : quiet * contrast.merged].mean(axis=1, keepdims=True)
    contrast = replace(contrast, frames=contrast.frames - baseline)
    if not shift.is_clear:
        # A large offset can have hidden it.
        contrast, shift = _undo_shift(contrast, _quiet_frames(contrast))
    return contrast, Carrier(shift, True, is_shared)


def _undo_shift(contrast: Contrast, quiet: int) -> tuple[Contrast, Shift]:
    shifts, precision, time, support = _measure_shifts(contrast, quiet)
    moved, is_clear = contrast, support > contrast.model.some_evidence
    for turn in range(ROUNDS * is_clear):
        shifts = shifts + (_measure_shifts(moved, quiet)[0] if turn else 0)
        moved = _shift(contrast, shifts.clip(-LARGEST_SHIFT_S, LARGEST_SHIFT_S))
    mean = float(np.average(shifts, weights=contrast.design.cell_precision))
    return moved, Shift(mean, precision**-0.5, time, is_clear)


def _quiet_frames(contrast: Contrast) -> int:
    """How many frames come well before any difference that no offset or shift explains."""
    quiet, gesture = _quiet_near(contrast), contrast.model.gesture_s / contrast.step
    if quiet == len(contrast.times):
        return quiet
    cells = np.ones(len(contrast.design.cell_precision))
    longest = max(_quiet_near(_shift(contrast, shift * cells)) for shift in TRIAL_SHIFTS_S)
    return longest if longest > quiet + gesture / 2 else quiet


def _quiet_near(contrast: Contrast) -> int:
    white, velocity = _without_offset(contrast, contrast.differences)
    velocity *= np.sqrt(contrast.design.cell_precision)[:, None]
    products, squares = (np.einsum("tkc,tkc->tk", velocity, x).cumsum(0) for x in (white, velocity))
    shifts = products / (squares + LARGEST_SHIFT_S**-2)
    begins, _, most = contrast.find_evidence(white - shifts[..., None] * velocity)
    if most < contrast.model.some_evidence:
        return len(white)
    return max(2, begins - round(contrast.model.gesture_s / contrast.step))


def _without_offset(contrast: Contrast, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`values` whitened, and what being one second late adds to a token of each cell.

    Each frame loses the offset that those before it predict, and its noise stays white.
    """
    length, count, _ = values.shape
    velocity = -np.gradient(contrast.carrier, contrast.step, axis=0)[:length]
    both = contrast.whitening(np.hstack([values, velocity]))
    level = contrast.whitening.taps[:length].sum(axis=1)[:, None, None]
    sums, squares = np.cumsum(level * both, axis=0), np.cumsum(level**2, axis=0)
    both[1:] = (both[1:] - level[1:] * sums[:-1] / squares[:-1]) * np.sqrt(
        squares[:-1] / squares[1:]
    )
    both[0] = 0
    return both[:, :count], both[:, count:]


def _measure_shifts(contrast: Contrast, quiet: int) -> tuple[np.ndarray, float, float, float]:
    """Each cell's shift; their mean's precision and time; and the evidence for any."""
    design = contrast.design
    white, velocity = _without_offset(contrast, contrast.centred[:quiet])
    weights = np.sum(velocity**2, axis=2) + 1e-9
    speed = np.sqrt(weights.sum(axis=0))
    late = np.einsum("tnc,tnc->n", velocity[:, design.cell], white) / speed[design.cell]
    shifts = design.cell_contrasts @ late / speed / np.sqrt(design.cell_precision)
    # Tokens vary in timing too, which noise that is white from frame to frame would not show.
    precision = design.cell_precision * speed**2 / (late @ late / design.df + 1e-12)
    mean, df = np.average(shifts, weights=precision), max(1, len(shifts) - 1)
    scatter = precision @ (shifts - mean) ** 2
    return (
        mean + (shifts - mean) * (1 - df / max(scatter, df)),
        float(precision.sum()),
        float(np.average(contrast.times[: len(white)], weights=weights.sum(axis=1))),
        float(support_of(precision.sum() * mean**2, 1) + support_of(scatter, df)),
    )


def _shift(contrast: Contrast, shifts: np.ndarray) -> Contrast:
    """Each side moves halfway, so that interpolation smooths both alike."""
    design, length = contrast.design, len(contrast.frame_times)
    by = shifts[design.cell] * (design.is_b - 0.5) / contrast.frame_step
    edge = min(int(np.ceil(np.abs(by).max())), length // 8)
    position = (np.arange(edge, length - edge) + by[:, None]).clip(0, length - 1)
    before = position.astype(np.intp).clip(max=length - 2)
    first, second = (contrast.frames[np.arange(len(by))[:, None], before + n] for n in (0, 1))
    frames = first + (position - before)[..., None] * (second - first)
    return replace(contrast, frames=frames, frame_times=contrast.frame_times[edge : length - edge])
