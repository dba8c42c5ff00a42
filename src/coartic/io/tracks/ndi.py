"""NDI Wave tables, in both of their layouts."""

import io
import re
from pathlib import Path

import numpy as np
import pandas as pd

from coartic.core.track import Track
from coartic.errors import InputError
from coartic.io.text import read_text
from coartic.io.tracks.clock import track_from_file
from coartic.settings.layout import Layout

# Names repeat for every sensor, so a sensor is known by its status column.
SIGNATURE = re.compile(rb"(Status|State)\t.*Q0\tQx\tQy\tQz", re.IGNORECASE)
_VALUES = {"x": "X", "y": "Y", "z": "Z", "tx": "X", "ty": "Y", "tz": "Z"}
_VALUES |= {name.lower(): name for name in ("Q0", "Qx", "Qy", "Qz")}
# NDI's programming interface writes about -3.7e28 for a missing value.
MISSING_BELOW = -1e20


def read_ndi(path: Path, layout: Layout) -> Track:
    header, _, body = read_text(path).partition("\n")
    names = [re.sub(r"\[.*", "", name).strip().lower() for name in header.split("\t")]
    columns: dict[int, tuple[str, int]] = {}
    states, sensor = [], ""
    for index, name in enumerate(names):
        if name.endswith(("status", "state")):
            states.append(index)
            sensor = f"Sensor{''.join(filter(str.isdigit, name)) or len(states)}"
        elif name in _VALUES and states:
            columns[index] = f"{sensor}_{_VALUES[name]}", states[-1]
    rows = [row for row in body.split("\n") if row.strip()]
    for number, row in enumerate(rows, start=2):
        if row.count("\t") < max(columns, default=0) or row.rstrip("\t").count("\t") >= len(names):
            raise InputError(f"{path}, line {number} is cut off or too long. Export it again.")
    try:
        cells = pd.read_csv(
            io.StringIO("\n".join(rows)), sep="\t", header=None, usecols=[0, *states, *columns],
            dtype=dict.fromkeys([0, *columns], float) | dict.fromkeys(states, str), quoting=3,
            na_values=[" ", "-nan(ind)"],
        )  # fmt: skip
    except ValueError as error:
        raise InputError(
            f"{path} is not a readable NDI table ({error}). Export it again."
        ) from None
    # A numeric status says nothing reliable about a dropout, but a worded one does.
    is_lost = {i: ~cells[i].fillna("").str.fullmatch(r"(?i)\s*(ok|[\d.]+)\s*") for i in states}
    values = cells[list(columns)].to_numpy(float, copy=True)
    values[np.array([is_lost[state] for _, state in columns.values()], bool).T] = np.nan
    values[values < MISSING_BELOW] = np.nan
    channels = [name for name, _ in columns.values()]
    return track_from_file(path, cells[0].to_numpy(), values, channels, "mm")
