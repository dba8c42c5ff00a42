"""Simple Signal File Format, as EMU keeps it."""

from pathlib import Path

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from coartic.core.track import Track
from coartic.errors import InputError
from coartic.io.tracks.binary import MAX_CHANNELS, header_number, map_frames, read_head
from coartic.settings.layout import Layout

MAGIC = b"SSFF"
HEADER_END = b"-" * 17
BYTE_ORDERS = {"IBM-PC": "<", "SPARC": ">"}
TYPES = {"CHAR": "i1", "BYTE": "u1", "SHORT": "i2", "LONG": "i4", "FLOAT": "f4", "DOUBLE": "f8"}


def read_ssff(path: Path, layout: Layout) -> Track:
    header, end, rest = read_head(path).partition(HEADER_END)
    lines = [line.split() for line in header.decode("latin-1").splitlines() if line.strip()]
    fields = {line[0]: line[-1] for line in lines}
    columns = [line[1:] for line in lines if line[0] == "Column"]
    order = BYTE_ORDERS.get(fields.get("Machine", ""))
    if not (end and order and columns) or any(len(c) != 3 or c[1] not in TYPES for c in columns):
        raise InputError(f"{path} has a cut-off or damaged SSFF header. Export it again.")
    names: list[str] = []
    parts: list[tuple[str, str, tuple[int]]] = []
    for name, kind, size in columns:
        count = int(header_number(path, {name: size}, name, 1, MAX_CHANNELS))
        names += [name] if count == 1 else [f"{name}{n}" for n in range(1, count + 1)]
        parts.append((f"part{len(parts)}", order + TYPES[kind], (count,)))
    frames = map_frames(path, len(header) + len(end) + rest.find(b"\n") + 1, np.dtype(parts))
    # With one type throughout this is a view, and nothing is read yet.
    values = structured_to_unstructured(frames, frames.dtype[0].base if _uniform(parts) else float)
    rate = header_number(path, fields, "Record_Freq", 1, 1e6)
    return Track(values, rate, tuple(names), header_number(path, fields, "Start_Time", -1e6, 1e6))


def _uniform(parts: list[tuple[str, str, tuple[int]]]) -> bool:
    return len({kind for _, kind, _ in parts}) == 1
