"""Carrying the example's marks to every token, by dynamic time warping."""

from collections.abc import Sequence
from functools import partial
from itertools import chain

import numpy as np
from scipy import ndimage

from coartic.execution.parallel import Workers
from coartic.io.audio import AudioFile
from coartic.segment.bands import cepstra, decibels, power_at
from coartic.segment.example import Example
from coartic.segment.recording import Recording, Utterance
from coartic.segment.warping import along, warp

START_STEP_S, STEP_S, WINDOW_S = 0.005, 0.01, 0.016
LEAD_S = 0.06
# A boundary is known by both its sides, so this much after the start must still be carrier.
AHEAD_S, LATER_AHEAD_S = 0.03, 0.1
SLOWEST, SPARE_S = 1.6, 0.15
COEFFICIENTS, RANGE_DB, CHANGE_WEIGHT = 6, 45.0, 3.0
STIFFNESS, SLACK = 15.0, 1.0
NEIGHBOURS = 2
POOR_FIT_DEVIATIONS = 5.0

Spoken = tuple[AudioFile, Utterance]


def carry_marks(example: Example, recordings: Sequence[Recording], workers: Workers) -> None:
    """Fill in the marks of every token."""
    by_speaker: dict[str, list[Spoken]] = {}
    for script, _, utterances, _ in recordings:
        for item in (item for item in utterances if item.word):
            by_speaker.setdefault(script.speaker, []).append((script.audio, item))
    groups = list(by_speaker.values())
    carried = workers.map(partial(_speakers_marks, example), groups, stage="Carrying marks")
    for (_, item), (marks, fits) in zip(chain(*groups), chain(*carried), strict=True):
        item.marks = marks
        if not fits and not item.note:
            item.note = "Its carrier is unlike the others', so check its start."


def _speakers_marks(
    example: Example, tokens: Sequence[Spoken]
) -> list[tuple[dict[str, float], bool]]:
    """Each token's marks, and whether its carrier fits. The start comes from the carrier alone."""
    start = example.marks["start"]
    others = {name: time for name, time in example.marks.items() if name != "start"}
    target = example.marks.get("landmark", np.inf) - WINDOW_S / 2
    until = max(start, min(start + AHEAD_S, target))
    times, costs = _carry(example, tokens, [start], until, START_STEP_S)
    if others:
        until = max(others.values()) + LATER_AHEAD_S
        times = np.hstack([times, _carry(example, tokens, [*others.values()], until, STEP_S)[0]])
    usual = np.median(costs)
    spread = max(1.48 * np.median(np.abs(costs - usual)), 0.15 * usual)
    times = times.clip(0, [[audio.duration] for audio, _ in tokens]).round(4).tolist()
    fits = costs <= usual + POOR_FIT_DEVIATIONS * spread
    marks = [dict(zip(["start", *others], row, strict=True)) for row in times]
    return list(zip(marks, fits.tolist(), strict=True))


def _carry(
    example: Example, tokens: Sequence[Spoken], marks: list[float], until: float, step: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each token's times for `marks`, from the example's sound up to `until`; and its misfit."""
    lead = LEAD_S + max(0, example.utterance.start - min(marks))
    origin = example.utterance.start - lead
    length = max(until, example.utterance.start + AHEAD_S) - origin
    model = _frames((example.audio, example.utterance), lead, length, step)
    frames = np.stack([_frames(token, lead, SLOWEST * length + SPARE_S, step) for token in tokens])
    paths, _ = warp(model, frames, STIFFNESS, SLACK)
    # Another voice or microphone colours all that is said.
    colour = np.mean(along(frames, paths) - model, axis=(0, 1))
    paths, _ = warp(model + colour, frames, STIFFNESS, SLACK)
    # The speaker's own mean, laid out like the example, fits better still.
    paths, costs = warp(along(frames, paths).mean(axis=0), frames, STIFFNESS, SLACK)
    delays = ndimage.uniform_filter1d(
        (paths - np.arange(len(model))) * step, 2 * NEIGHBOURS + 1, mode="nearest"
    )
    at = np.round((np.array(marks) - origin) / step).astype(int).clip(0, len(model) - 1)
    begins = np.array([item.start for _, item in tokens])[:, None]
    return begins + np.array(marks) - example.utterance.start + delays[:, at], costs


def _frames(token: Spoken, lead: float, length: float, step: float) -> np.ndarray:
    """Spectra, and how they have just changed, against the level of the first syllable."""
    audio, item = token
    power = power_at(audio, item.start - lead + np.arange(0, length + step / 2, step), WINDOW_S)
    power = (power - 2 * item.noise).clip(min=0) / 10 ** (item.level / 10)
    shapes = cepstra(decibels(power + 10 ** (-RANGE_DB / 10)), COEFFICIENTS)
    back = round(0.01 / step)
    changes = shapes - np.vstack([shapes[:1].repeat(back, axis=0), shapes[:-back]])
    return np.hstack([shapes, CHANGE_WEIGHT * changes]).astype(np.float32)
