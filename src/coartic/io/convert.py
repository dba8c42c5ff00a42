"""Tracks and annotations as the tables and files that other programs open."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from coartic.core.tier import Tier
from coartic.core.track import Track
from coartic.errors import InputError
from coartic.io.annotations import ending_of, read_tiers
from coartic.io.annotations.textgrid import write_textgrid
from coartic.io.audio import write_audio
from coartic.io.results import write_csv
from coartic.io.signals import signals_in
from coartic.io.text import require_file
from coartic.settings.layout import Layout
from coartic.spelling import some_of


def convert_file(
    source: str | Path, target: str | Path, *, tiers: bool = False, **layout: Any
) -> str:
    """Write a track or an annotation in the format that `target`'s ending names.

    An MVIEW file gives its sensors as CSV, its audio as WAV, and its labels as a TextGrid or, with
    `tiers`, as CSV. Takes the options of `Layout`, and returns a few words on what it wrote.
    """
    source, ending = Path(source), Path(target).suffix.lower()
    require_file(source)
    if tiers or ending == ".textgrid" or ending_of(source) not in (None, ".mat"):
        write_tiers(target, read := read_tiers(source))
        return f"the tiers {some_of([f'{tier.name} ({len(tier.intervals)})' for tier in read])}"
    signals = signals_in(source, Layout(**layout))
    if ending == ".wav" and not (signals := tuple(s for s in signals if s.is_audio)):
        raise InputError(f"{source} holds no audio. Convert it to .csv.")
    if not (track := signals[0].read(None, None)).channels:
        raise InputError(f"{source} has none of the sensors that were named.")
    write_track(target, track)
    return f"{len(track)} frames at {track.rate:.6g} Hz of {some_of(track.channels)}"


def write_track(path: str | Path, track: Track) -> None:
    """Save a track as CSV (`time`, then channels), or audio as WAV. The file must be new."""
    _write_new(Path(path), track, {".csv": track_to_csv, ".wav": write_audio})


def write_tiers(path: str | Path, tiers: Sequence[Tier]) -> None:
    """Save tiers in a new TextGrid, or a new CSV of `tier`, `start`, `end` and `label`."""
    _write_new(Path(path), tiers, {".csv": _tiers_to_csv, ".textgrid": write_textgrid})


def track_to_csv(path: Path, track: Track) -> None:
    table = pd.DataFrame(track.values, columns=list(track.channels))
    table.insert(0, "time", track.times.round(9), allow_duplicates=True)
    write_csv(table, path)


def _tiers_to_csv(path: Path, tiers: Sequence[Tier]) -> None:
    rows = [(tier.name, *interval) for tier in tiers for interval in tier.intervals]
    write_csv(pd.DataFrame(rows, columns=["tier", "start", "end", "label"]), path)


def _write_new(path: Path, content: object, writers: dict) -> None:
    if (write := writers.get(path.suffix.lower())) is None:
        raise InputError(f"{path} must end in {' or '.join(writers)}, for what it is to hold.")
    if path.exists() or path.is_symlink():
        raise InputError(f"{path} already exists, and is not replaced. Choose another name.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".coartic-", dir=path.parent) as scratch:
        write(Path(scratch, path.name), content)
        Path(scratch, path.name).replace(path)
