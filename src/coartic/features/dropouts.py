"""Filling short gaps in a track, and leaving long ones to be seen."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from coartic.core.track import FRAME_TOLERANCE, Track
from coartic.phonetics.sensors import find_sensors


def mark_unused_sensors(track: Track, channels: Sequence[str]) -> Track:
    """The `channels`, with NaN where a sensor is off: Carstens writes zero on all three axes."""
    chosen = track.select(channels)
    values = np.where(np.isfinite(chosen.values), chosen.values, np.nan)
    if not values.all():
        for axes in find_sensors(track.channels).values():
            columns = [index for index, name in enumerate(channels) if name in axes.values()]
            if len(axes) == 3 and columns:
                is_off = ~track.select(list(axes.values())).values.any(axis=1)
                values[np.flatnonzero(is_off)[:, None], columns] = np.nan
    return replace(chosen, values=values)


def fill_dropouts(track: Track, longest: float, *, causal: bool) -> tuple[Track, int]:
    """Fill gaps of up to `longest` seconds. Also returns how many frames were filled.

    A causal fill holds the last value, so a gap at the very start stays. Otherwise the gap is
    bridged by a line, or at an edge by the nearest value.
    """
    missing = np.isnan(track.values)
    if not missing.any():
        return track, 0
    values, frames = track.values.copy(), np.arange(len(track))
    filled = np.zeros(len(track), dtype=bool)
    for column in np.flatnonzero(missing.any(axis=0) & ~missing.all(axis=0)):
        known = np.flatnonzero(~missing[:, column])
        place = np.searchsorted(known, frames)
        before, after = np.append(-1, known)[place], np.append(known, len(track))[place]
        is_short = after - before - 1 <= longest * track.rate + FRAME_TOLERANCE
        gaps = missing[:, column] & is_short & ((before >= 0) | (not causal))
        bridge = np.interp(frames[gaps], known, values[known, column])
        values[gaps, column] = values[before[gaps], column] if causal else bridge
        filled |= gaps
    return replace(track, values=values), int(filled.sum())


def describe_dropout(track: Track, frames: int | None = None) -> str:
    """Why a track that still has gaps in its first `frames` cannot be used; empty if it can."""
    missing = np.argwhere(np.isnan(track.values[:frames]))
    if not len(missing):
        return ""
    frame, channel = missing[0]
    return (
        f"{track.channels[channel]} has missing values (NaN) from {track.times[frame]:.3f} s, in a "
        "gap that is too long to fill or has nothing before it. If you do not need it, choose "
        "other --channels."
    )
