"""Plain matrices of frames by channels: text, .npy and .mat."""

import re
from pathlib import Path

import numpy as np

from coartic.core.track import Track
from coartic.errors import InputError
from coartic.io.matlab import read_matlab
from coartic.io.numbers import looks_numeric
from coartic.io.table import read_table
from coartic.io.tracks import carstens
from coartic.io.tracks.clock import CLOCK_NAME, is_clock, stated_rate, track_from_file
from coartic.settings.layout import Layout

FEWEST_IN_AN_EMBEDDING = 200


def read_text_matrix(path: Path, layout: Layout) -> Track:
    """`time` and then channels, or channels alone at a stated rate. The header may be absent."""
    table = read_table(
        path,
        columns={"time": ("t", "time_ms", "t_ms")},
        required=(),
        renamed=layout.columns,
        is_numeric=True,
    )
    names = [
        str(name)
        for name, cells in table.cells.drop(columns="time", errors="ignore").items()
        if cells.dtype.kind in "fi" or looks_numeric(map(str, cells.dropna().head(200)), True)
    ]
    rows = np.arange(len(table.cells))
    # One token is too few to tell a clock from a steady movement, unless its name says so.
    names = [
        name
        for name in names
        if not (CLOCK_NAME.fullmatch(name) and is_clock(name, table.numbers(name), rows, 0 * rows))
    ]
    if not names:
        raise InputError(f"{path} has no column of numbers, so it is not a track.")
    values = np.column_stack([table.numbers(name) for name in names])
    if "time" in table:
        return track_from_file(path, table.seconds("time", layout), values, names)
    is_export = names[0] == "Ch1_X" or (path.suffix.lower() == ".txt" and _is_unnamed(names))
    if is_export and len(names) / len(carstens.VALUES) in carstens.SENSOR_COUNTS:
        if np.isnan(values[-1, -1]) and not np.isnan(values[0, -1]):
            raise InputError(f"{path} is cut off in its last line. Export it again.")
        return carstens.carstens_track(path, values, layout.sample_rate)
    return Track(values, stated_rate(path, layout), tuple(names))


def read_npy(path: Path, layout: Layout) -> Track:
    try:
        matrix = np.load(path, mmap_mode="r", allow_pickle=False)
    # NumPy passes on whatever parsing a damaged header raises.
    except Exception as error:
        raise InputError(f"{path} is not a whole .npy matrix ({error}). Save it again.") from None
    return _numbered(path, np.asarray(matrix), layout)


def read_mat(path: Path, layout: Layout) -> Track:
    file = read_matlab(path)
    if file.matrix is not None:
        return _numbered(path, file.matrix, layout)
    if file.sensors is None:
        raise InputError(f"{path} holds audio but no sensors.")
    return file.sensors


def _numbered(path: Path, matrix: np.ndarray, layout: Layout) -> Track:
    matrix = matrix[:, None] if matrix.ndim == 1 else matrix
    if (
        matrix.ndim != 2
        or matrix.dtype.kind not in "fiu"
        or len(matrix) < 2
        or _is_on_its_side(matrix)
    ):
        raise InputError(
            f"{path} holds {matrix.dtype} values of shape {matrix.shape}. Save numbers with a row "
            "for each frame and a column for each channel."
        )
    names = tuple(f"column{number}" for number in range(1, matrix.shape[1] + 1))
    return Track(matrix, stated_rate(path, layout), names)


def _is_on_its_side(matrix: np.ndarray) -> bool:
    """Embeddings have more channels than frames too, but unlike time they do not run smoothly."""
    if matrix.shape[1] <= max(len(matrix), FEWEST_IN_AN_EMBEDDING):
        return len(matrix) < matrix.shape[1]
    down, across = (np.nanmean(np.abs(np.diff(matrix.astype(float), axis=n))) for n in (0, 1))
    return bool(3 * across < down)


def _is_unnamed(names: list[str]) -> bool:
    return all(re.fullmatch(r"column\d+", name) for name in names)
