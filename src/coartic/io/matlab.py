"""MATLAB files: MVIEW's struct of named signals, or one plain matrix."""

import warnings
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from coartic.core.tier import Interval, Tier
from coartic.core.track import LOWEST_AUDIO_RATE, Track, side_by_side
from coartic.errors import InputError, require_extra
from coartic.io.text import MAX_TEXT_BYTES, require_file, version_of


@dataclass(frozen=True)
class MatlabFile:
    """`matrix` is set for a plain matrix, and the rest for MVIEW."""

    matrix: np.ndarray | None = None
    sensors: Track | None = None
    audio: Track | None = None
    tiers: list[Tier] = field(default_factory=list)


def read_matlab(path: Path) -> MatlabFile:
    require_file(path, max_bytes=MAX_TEXT_BYTES)
    return _read(path, version_of(path))


@lru_cache(maxsize=8)
def _read(path: Path, version: tuple[int, int]) -> MatlabFile:
    require_extra("pymatreader", "matlab")
    from pymatreader import read_mat

    try:
        with warnings.catch_warnings(action="ignore"):
            variables = [value for name, value in read_mat(path).items() if name[:2] != "__"]
        structs = [v for v in variables if isinstance(v, dict) and {"NAME", "SIGNAL"} <= set(v)]
        if len(structs) == 1:
            return _mview(_elements(structs[0], "NAME"))
    # The library passes on whatever its decoders raise.
    except Exception as error:
        raise InputError(
            f"{path} cannot be read as a MATLAB file ({error}). It may be cut off: save it again."
        ) from None
    matrices = [v for v in variables if isinstance(v, np.ndarray) and v.size > 1]
    if len(matrices) != 1:
        raise InputError(
            f"{path} holds {len(matrices)} matrices and no MVIEW struct. Save the one matrix of "
            "frames by channels in a file of its own."
        )
    return MatlabFile(matrix=matrices[0])


def _elements(struct: Any, key: str) -> list[dict[str, Any]]:
    """A struct array arrives as a dict of lists, but one of a single element as a plain dict."""
    if not isinstance(struct, dict) or key not in struct:
        return []
    if not isinstance(struct[key], list):
        return [struct]
    return [dict(zip(struct, values, strict=True)) for values in zip(*struct.values(), strict=True)]


def _mview(elements: list[dict[str, Any]]) -> MatlabFile:
    audio, sensors, tiers = None, [], []
    for element in elements:
        name, rate = str(element["NAME"]), float(element["SRATE"])
        values = np.asarray(element["SIGNAL"])
        values = values.reshape(len(values), -1)
        # MVIEW takes the first element as the audio, whatever its name.
        is_first = element is elements[0] and values.shape[1] == 1 and rate >= LOWEST_AUDIO_RATE
        if is_first or name.upper() == "AUDIO":
            audio = Track(values[:, :1], rate, ("audio",))
            tiers = _tiers(element)
        else:
            suffixes = [*"xyz", *(f"_{n}" for n in range(4, values.shape[1] + 1))]
            names = [name + suffix for suffix in suffixes[: values.shape[1]]]
            sensors.append(Track(values, rate, (name,) if len(names) == 1 else tuple(names)))
    joined = side_by_side(sensors, 0.0, min(track.rate for track in sensors)) if sensors else None
    return MatlabFile(sensors=joined, audio=audio, tiers=tiers)


def _tiers(element: dict[str, Any]) -> list[Tier]:
    def label(value: Any) -> str:
        return value if isinstance(value, str) else ""

    tiers = []
    for key in ("WORDS", "PHONES"):
        if items := _elements(element.get(key), "LABEL"):
            spans = [
                Interval(float(i["OFFS"][0]), float(i["OFFS"][1]), label(i["LABEL"])) for i in items
            ]
            tiers.append(Tier(key.lower(), tuple(spans)))
    if items := _elements(element.get("LABELS"), "NAME"):
        points = sorted((float(item["OFFSET"]) / 1000, label(item["NAME"])) for item in items)
        tiers.append(Tier("labels", tuple(Interval(t, t, name) for t, name in points), True))
    return tiers
