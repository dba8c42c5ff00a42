"""Frames with their own time stamps, put on an even clock."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from coartic.core.track import FRAME_TOLERANCE, Track
from coartic.errors import InputError
from coartic.settings.layout import Layout

SLOWEST_STEP_S = 0.2
# How far, in frames, a rounded time may lie from its place on an even clock.
CLOCK_SLACK = 0.3
MOST_FRAMES_A_ROW = 20
CLOCK_NAME = re.compile(r"(?i).*(time|frame|sample|index|row|count|percent|prop).*|[tnx]|\.*\d+")
_HERTZ = re.compile(r"(?i)(f[0-6]|fm\d|bw\d|pitch)(\W*_?hz\W*)?")
# No measurement follows a straight line this closely in every token.
STRAIGHT = 0.999


def is_clock(name: str, values: np.ndarray, times: np.ndarray, owner: np.ndarray) -> bool:
    """Whether a column only counts rows or tells the time. `owner` numbers each row's token."""
    if not (known := np.isfinite(times + values)).any():
        return False
    counts = np.bincount(token := owner[known]).clip(min=1)
    x, y = (v - (np.bincount(token, v) / counts)[token] for v in (times[known], values[known]))
    xx, xy, yy = (np.bincount(token, product) for product in (x * x, x * y, y * y))
    if not (
        (np.diff(values[known]) == 1).all()
        or (counts.max() > 3 and (xy**2 >= STRAIGHT * xx * yy).all())
    ):
        return False
    in_seconds = np.isclose(xy.sum(), np.multiply([1, 1000], xx.sum()), rtol=1e-3).any()
    return bool(
        yy.any() and (CLOCK_NAME.fullmatch(name) or abs(values[known].min()) <= 1 or in_seconds)
    )


def without_zero_hertz(track: Track) -> Track:
    """Trackers write a pitch or a formant that they did not find as zero."""
    is_hertz = np.array([bool(_HERTZ.fullmatch(name)) for name in track.channels], bool)
    if not is_hertz.any():
        return track
    return replace(track, values=np.where(is_hertz & (track.values == 0), np.nan, track.values))


def stated_rate(path: Path, layout: Layout) -> float:
    if layout.sample_rate is None:
        raise InputError(
            f"{path} has no time column and states no rate. Give sample_rate (--sample-rate)."
        )
    return layout.sample_rate


def track_from_frames(times: np.ndarray, values: np.ndarray, channels: tuple[str, ...]) -> Track:
    """Put frames, sorted by time, on an even clock. Frames that are absent become NaN."""
    if not np.isfinite(times).all():
        raise InputError("a frame has no time. Fill in the time column.")
    if len(times) < 2:
        raise InputError("there are fewer than two frames. Give each frame its own row.")
    gaps = np.diff(times)
    if (gaps < 0).any():
        raise InputError(f"time runs backwards after {times[np.argmin(gaps)]:g}. Sort the rows.")
    if not gaps.all():
        raise InputError(
            f"two frames have the time {times[np.argmin(gaps)]:g}. Remove the repeated row, or "
            "give each token its own file name."
        )
    usual = np.median(gaps)
    if not gaps.max() < usual * MOST_FRAMES_A_ROW * len(times):
        raise InputError("a frame lies far from all the others. Correct its time.")
    if usual > SLOWEST_STEP_S:
        raise InputError(
            f"frames are {usual:g} apart, so time is not in seconds. Give --time-unit."
        )
    slots = np.concatenate([[0], np.cumsum(np.rint(gaps / usual))])
    # Fitting the step to all the frames undoes the rounding of printed times.
    centred = slots - slots.mean()
    step = centred @ (times - times[0]) / (centred @ centred)
    uneven = np.abs(times - times[0] - slots * step).max() > CLOCK_SLACK * step
    if uneven or not np.diff(slots).all() or slots[-1] > MOST_FRAMES_A_ROW * len(times):
        raise InputError("frames are not evenly spaced in time. Export them at a fixed step.")
    frames = np.full((int(slots[-1]) + 1, len(channels)), np.nan, np.result_type(values, "f4"))
    frames[slots.astype(int)] = np.where(np.isfinite(values), values, np.nan)
    return Track(frames, _tidy_rate(step, times[-1] - times[0]), channels, start=float(times[0]))


def track_from_file(
    path: Path, times: np.ndarray, values: np.ndarray, channels: Sequence[str], unit: str = ""
) -> Track:
    """`track_from_frames`, with errors that name the file and with repeated names numbered."""
    seen: Counter[str] = Counter()
    names = []
    for name in channels:
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name}_{seen[name]}")
    try:
        return replace(track_from_frames(times, values, tuple(names)), unit=unit)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _tidy_rate(step: float, span: float) -> float:
    """A whole number of frames a second, if that moves no frame noticeably."""
    whole = round(1 / step)
    return float(whole if abs(whole - 1 / step) * span < FRAME_TOLERANCE else 1 / step)
