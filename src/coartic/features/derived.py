"""Channels that are worked out from sensor positions: LA, TTz_vel and TT_speed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from coartic.core.track import Track
from coartic.phonetics.sensors import find_sensors

LIP_APERTURE, VELOCITY, SPEED = "LA", "_vel", "_speed"


@lru_cache(maxsize=32)
def derivable(channels: tuple[str, ...]) -> Mapping[str, list[str]]:
    """Every channel that can be had from `channels`, with those that it is made from."""
    sensors = find_sensors(channels)
    made = {name: [name] for name in channels}
    if LIP_APERTURE not in made and {"UL", "LL"} <= set(sensors):
        shared = [axis for axis in sensors["UL"] if axis in sensors["LL"]]
        made[LIP_APERTURE] = [sensors[lip][axis] for lip in ("UL", "LL") for axis in shared]
    derived = {name + VELOCITY: parts for name, parts in made.items()}
    derived |= {name + SPEED: list(axes.values()) for name, axes in sensors.items()}
    return made | {name: parts for name, parts in derived.items() if name not in made}


def derive(track: Track, names: Sequence[str], *, causal: bool) -> Track:
    """The channels `names`. Velocities are per second; causal ones are backward differences."""
    if set(names) <= set(track.channels):
        return track.select(names)
    parts = derivable(track.channels)

    def velocity(values: np.ndarray) -> np.ndarray:
        if causal or len(values) < 2:
            return np.diff(values, axis=0, prepend=values[:1]) * track.rate
        return np.gradient(values, axis=0) * track.rate

    def channel(name: str) -> np.ndarray:
        values = track.select(parts[name]).values
        if name in track.channels:
            return values[:, 0]
        if name == LIP_APERTURE:
            return np.linalg.norm(np.subtract(*np.hsplit(values, 2)), axis=1)
        if name.endswith(SPEED):
            return np.linalg.norm(velocity(values), axis=1)
        return velocity(channel(name.removesuffix(VELOCITY)))

    return replace(track, values=np.column_stack(list(map(channel, names))), channels=tuple(names))
