"""How tokens and speakers differ in when they make the main rise."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from coartic.onsets.estimate.contrast import Contrast, inverse_root
from coartic.onsets.estimate.rises import JITTERS_S
from coartic.onsets.estimate.stages import Stages

SHIFTS_S = np.arange(-0.1, 0.1001, 0.001)


class Timing(NamedTuple):
    """The log likelihood of `jitters`, and each token's part in the mean onset's error. For each
    speaker: the likelihood of SHIFTS_S, and their rise against the mean one and against noise."""

    jitters: np.ndarray
    errors: np.ndarray
    speakers: np.ndarray
    sizes: np.ndarray
    clarity: np.ndarray


def measure_timing(stages: Stages, curve: np.ndarray) -> Timing:
    """A token that is early departs from its word's mean along the slope of `curve`, the rise."""
    window, whiten, times = stages.window, stages.whiten, stages.times
    contrast = window.contrast
    design, direction = contrast.design, window.direction
    tokens = window.whiten(contrast.centred) @ direction

    basis = whiten @ np.column_stack([-np.gradient(curve, times), curve])
    size = basis[:, 1] @ tokens @ design.contrast / (basis[:, 1] @ basis[:, 1] + 1e-12)
    read = np.linalg.pinv(basis)[0] / max(size, 1e-9)
    late = read @ tokens
    late -= (design.contrast @ late) * (design.is_b - design.share_b)
    # A token moves by half the difference, and by whatever the two words have in common.
    common = np.gradient(contrast.carrier.mean(axis=1, keepdims=True), contrast.step, axis=0)
    gain = 0.25 + (read @ window.whiten(common)[:, 0] @ direction) ** 2
    # No jitter stands for any that is too small for the next one listed.
    variances = read @ read + gain * JITTERS_S.clip(min=JITTERS_S[1] / 2) ** 2
    # Tokens' timing is not quite normal, so many tokens say little more about it than some do.
    df = min(design.residual_df, contrast.model.jitter_df)
    jitters = -df / 2 * (late @ late / (design.df - 1) / variances + np.log(variances))

    by_speaker = (design.speaker == np.arange(design.speakers)[:, None]) * design.contrast
    spread = np.linalg.norm(by_speaker, axis=1)
    root = inverse_root(stages.allowances[0] / design.speakers)
    shifted = np.interp(times - SHIFTS_S[:, None], times, curve) @ (root @ whiten).T
    lengths = np.linalg.norm(shifted, axis=1) + 1e-12
    match = (by_speaker / spread[:, None]) @ (root @ tokens).T @ shifted.T / lengths
    sizes = match[:, len(SHIFTS_S) // 2] * spread / design.speaker_weights
    sizes /= design.speaker_weights @ sizes or 1
    likelihood = softmax(match.clip(min=0) ** 2 / 2, axis=1)
    return Timing(jitters, design.contrast * late, likelihood, sizes, match.max(axis=1))


def align_speakers(contrast: Contrast, likelihood: np.ndarray) -> tuple[Contrast, np.ndarray]:
    """Each speaker moved to their mean time, and how late each was.

    Shifts are shrunk by as much as they may be noise, and are whole frames, which leaves the noise
    as it was.
    """
    design, step, length = contrast.design, contrast.frame_step, len(contrast.frame_times)
    priors = softmax(-0.5 * (SHIFTS_S[:, None] / (JITTERS_S + 1e-9)) ** 2, axis=0)
    evidence = likelihood @ priors + 1e-300
    shifts = (likelihood * SHIFTS_S) @ priors / evidence @ softmax(np.log(evidence).sum(axis=0))
    frames = np.rint((shifts - design.speaker_weights @ shifts) / step).astype(np.intp)
    frames = frames.clip(-(length // 4), length // 4)
    if not frames.any():
        return contrast, np.zeros(len(frames))
    kept, mean = np.arange(length - max(0, frames.max())), design.speaker_weights @ frames
    taken = (kept + frames[design.speaker, None]).clip(min=0)
    moved = contrast.frames[np.arange(len(taken))[:, None], taken]
    times = contrast.frame_times[kept] + mean * step
    return replace(contrast, frames=moved, frame_times=times), (frames - mean) * step
