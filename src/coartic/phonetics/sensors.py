"""Which channels of a track are the positions of which sensor."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from coartic.core.track import Track
from coartic.spelling import fold

# A sensor's number in the file, the start of its channels' names, or its x, y and z channels.
SensorSource = int | str | Sequence[str]
AXES = {"front": "x", "side": "y", "up": "z"}
# Orientations and velocities also end in x, y and z.
_POSITION = re.compile(r"(?P<sensor>.+?)(?<!_q)(?<!_ori)(?<!_vel)(?P<axis>[xyz])", re.IGNORECASE)


def find_sensors(channels: Iterable[str]) -> Mapping[str, dict[str, str]]:
    """For each sensor with at least two axes, the channel of each axis: {"TT": {"x": "TTx"}}."""
    return _find_sensors(tuple(channels))


@lru_cache(maxsize=32)
def _find_sensors(channels: tuple[str, ...]) -> Mapping[str, dict[str, str]]:
    sensors: dict[str, dict[str, str]] = {}
    for name in channels:
        if found := _POSITION.fullmatch(name):
            sensors.setdefault(found["sensor"].rstrip("_"), {})[found["axis"].lower()] = name
    return {sensor: axes for sensor, axes in sensors.items() if len(axes) > 1}


def name_sensors(
    track: Track, sensors: Mapping[str, SensorSource], axes: Mapping[str, str]
) -> Track:
    """Only the named sensors that `track` has, as TTx, TTy and TTz; all of them if none are named.

    With `axes`, x then points to the front and z up.
    """
    if not sensors and not axes:
        return track
    present = find_sensors(track.channels)
    chosen = {name: _axes_of(source, present, track) for name, source in sensors.items()}
    sources = {AXES[direction]: axis.lower().lstrip("+") for direction, axis in axes.items()}
    spare = iter(sorted(set("xyz") - {axis[-1] for axis in sources.values()}))
    sources = {axis: sources.get(axis) or next(spare) for axis in "xyz"}
    picks = [
        (name + axis, track.channels.index(by_axis[source[-1]]), -1 if "-" in source else 1)
        for name, by_axis in (chosen or present).items()
        for axis, source in sources.items()
        if source[-1] in by_axis
    ]
    signs = np.array([sign for _, _, sign in picks], dtype=np.float32)
    values = track.values[:, [column for _, column, _ in picks]] * signs
    return replace(track, values=values, channels=tuple(name for name, _, _ in picks))


def _axes_of(
    source: SensorSource, present: Mapping[str, dict[str, str]], track: Track
) -> dict[str, str]:
    parts = [str(source)] if isinstance(source, int | str) else list(source)
    if len(parts) > 1:
        listed = zip("xz" if len(parts) == 2 else "xyz", parts, strict=False)
        return {axis: name for axis, name in listed if name in track.channels}
    name = fold(parts[0]).rstrip("_")
    spellings = (name, f"ch{name}", f"sensor{name}", f"{name}_pos")
    return next((by_axis for sensor, by_axis in present.items() if fold(sensor) in spellings), {})
