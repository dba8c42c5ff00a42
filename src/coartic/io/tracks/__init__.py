"""Articulator movement and other tracks, in every format that coartic reads."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from coartic.core.token import LoadedSignal
from coartic.core.track import Track
from coartic.errors import InputError
from coartic.io.text import require_file, version_of
from coartic.io.tracks import carstens, deeplabcut, est, matrix, ndi, ssff
from coartic.io.tracks.binary import read_head
from coartic.io.tracks.clock import without_zero_hertz
from coartic.phonetics.sensors import name_sensors
from coartic.settings.layout import Layout

Reader = Callable[[Path, Layout], Track]
# What a file starts with decides first, because SSFF and EST files go by any name.
BY_FIRST_BYTES: dict[bytes, Reader] = {
    carstens.MAGIC: carstens.read_pos,
    ssff.MAGIC: ssff.read_ssff,
    est.MAGIC: est.read_est,
    b"\x93NUMPY": matrix.read_npy,
    b"MATLAB": matrix.read_mat,
}
BY_SUFFIX: dict[str, Reader] = {
    ".pos": carstens.read_pos,
    ".amp": carstens.read_pos,
    ".npy": matrix.read_npy,
    ".mat": matrix.read_mat,
    ".csv": matrix.read_text_matrix,
    ".tsv": matrix.read_text_matrix,
    ".txt": matrix.read_text_matrix,
}
# Lines of nothing but numbers make a track, and not a transcript or a table of tokens.
_NUMBER_LINE = re.compile(rb"[-+\d.]([-+\d.,;\seEnaNA]|undefined)*")


def reader_for(path: Path) -> Reader | None:
    head = read_head(path, 8192)
    for magic, reader in BY_FIRST_BYTES.items():
        if head.startswith(magic):
            return reader
    if deeplabcut.SIGNATURE.match(head):
        return deeplabcut.read_deeplabcut
    if ndi.SIGNATURE.search(head.partition(b"\n")[0]):
        return ndi.read_ndi
    return BY_SUFFIX.get(path.suffix.lower())


def holds_track(path: Path) -> bool:
    """Whether a file that was found in a folder, and not named by the user, is a track."""
    reader = None if path.suffix.lower() == ".amp" else reader_for(path)
    if reader is not matrix.read_text_matrix:
        return reader is not None
    lines = read_head(path, 1 << 15).replace(b"\0", b"").split(b"\n")[:12]
    return sum(bool(_NUMBER_LINE.fullmatch(line)) for line in lines) >= 3


@dataclass(frozen=True)
class TrackFile:
    """A file's track, with its sensors named as `layout` says."""

    path: Path
    layout: Layout
    is_audio = False
    audio_rate = None

    def read(
        self, start: float | None = None, end: float | None = None, longest: float = math.inf
    ) -> Track:
        require_file(self.path)
        span = LoadedSignal(_open(self, version_of(self.path))).read(start, end, longest)
        with np.errstate(invalid="ignore"):
            values = np.array(span.values, np.result_type(span.values, "f4").newbyteorder("="))
        span = without_zero_hertz(replace(span, values=values))
        return name_sensors(span, self.layout.sensors, self.layout.axes)


@lru_cache(maxsize=16)
def _open(file: TrackFile, version: tuple[int, int]) -> Track:
    """Kept, because one recording may hold hundreds of tokens."""
    if (reader := reader_for(file.path)) is None:
        raise InputError(
            f"{file.path} is not in a format that coartic reads, or its header is damaged. "
            "docs/formats.md lists the formats."
        )
    return reader(file.path, file.layout)
