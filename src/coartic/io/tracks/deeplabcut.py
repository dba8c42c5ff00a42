"""DeepLabCut's table of points tracked in a video."""

import re
from pathlib import Path

import numpy as np

from coartic.core.track import Track
from coartic.errors import InputError
from coartic.io.table import read_table
from coartic.io.text import read_text
from coartic.io.tracks.clock import stated_rate, track_from_file
from coartic.settings.layout import Layout

SIGNATURE = re.compile(rb"(?i)\W*scorer\W")
_HEADER = re.compile(r"(?is)\W*scorer[\" ]*([,;\t]).*?\n(.*?coords.*?)\n")
# DeepLabCut's own default for trusting a point, pcutoff.
LIKELY = 0.6


def read_deeplabcut(path: Path, layout: Layout) -> Track:
    if not (found := _HEADER.match(text := read_text(path))):
        raise InputError(f"{path} lacks DeepLabCut's row of coords. Export it again.")
    # Its rows of individuals, body parts and coordinates become one header.
    separator = found[1]
    rows = [row.split(separator)[1:] for row in found[2].split("\n") if re.search(r"\w", row)]
    names = ["_".join(part.strip('" ') for part in parts) for parts in zip(*rows, strict=False)]
    header = "\n" * (found[0].count("\n") - 1) + separator.join(["frame", *names])
    table = read_table(
        path, columns={"frame": ()}, required=["frame"], text=f"{header}\n{text[found.end() :]}"
    )
    points = {name: table.numbers(name) for name in names if name.endswith(("_x", "_y", "_z"))}
    if not points:
        raise InputError(f"{path} has no x and y columns. Export it again from DeepLabCut.")
    values = np.column_stack(list(points.values()))
    values[np.column_stack([table.numbers(f"{n[:-2]}_likelihood") for n in points]) < LIKELY] = (
        np.nan
    )
    times = table.numbers("frame") / stated_rate(path, layout)
    return track_from_file(path, times, values, list(points), "px")
