"""Which files in a folder belong together as one recording."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from coartic.core.token import Signal
from coartic.errors import InputError
from coartic.io.annotations import (
    COLLECTION_READERS,
    AnnotationFiles,
    ending_of,
    entry_key,
    read_collection,
)
from coartic.io.audio import AUDIO_SUFFIXES, OTHER_AUDIO_SUFFIXES
from coartic.io.output_folder import SIMULATION_RECORD, OutputFolder
from coartic.io.paths import KIND_FOLDERS, Key, pair_by_name, without_kinds
from coartic.io.signals import signals_in
from coartic.io.tracks import holds_track
from coartic.settings.layout import Layout
from coartic.spelling import fold, tidy

MAX_FILES = 1_000_000
MARKED_FOLDER = "marked-textgrids"
NO_RECORDING = "{} has no recording with the same name, or fits several. Add or rename it."


@dataclass
class Recording:
    """`place` is `key` with the folders that only sort files by kind."""

    key: Key
    place: Key = ()
    audio: list[Path] = field(default_factory=list)
    tracks: list[Path] = field(default_factory=list)
    labels: list[Path] = field(default_factory=list)
    transcripts: list[Path] = field(default_factory=list)
    collections: list[Path] = field(default_factory=list)

    @property
    def name(self) -> str:
        return "/".join(self.key)

    @property
    def used(self) -> list[Path]:
        """Tracks, then audio. Text beside its .pos, or a video beside its WAV, is a copy."""
        has_pos = any(path.suffix.lower() == ".pos" for path in self.tracks)
        tracks = [path for path in self.tracks if not (has_pos and path.suffix.lower() == ".txt")]
        audio = [path for path in self.audio if path.suffix.lower() in AUDIO_SUFFIXES]
        return [*tracks, *(audio or ([] if tracks else self.audio[:1]))]

    def signals(self, layout: Layout) -> tuple[Signal, ...]:
        if len(audio := [path for path in self.used if path in self.audio]) > 1:
            raise InputError(f"It has two audio files, {audio[0]} and {audio[1]}. Keep one.")
        return tuple(signal for path in self.used for signal in signals_in(path, layout))

    @property
    def annotation(self) -> AnnotationFiles | None:
        """TextGrids come first, because those are what people correct."""
        grids = [path for path in self.labels if ending_of(path) == ".textgrid"]
        label_files = [path for path in self.labels if ending_of(path) != ".mat"]
        if paths := grids or label_files or self.labels:
            # Labels that count samples need their audio.
            audio = [] if grids else [path for path in self.used if path in self.audio]
            return AnnotationFiles((*paths, *audio))
        return AnnotationFiles(tuple(self.collections), self.name) if self.collections else None


class Found(NamedTuple):
    """Every file is in a recording, or among the labels that fit none (`stray`), or `unused`."""

    recordings: list[Recording]
    stray: list[tuple[str, str]]
    unused: list[tuple[str, str]]


def find_recordings(folder: Path, layout: Layout) -> Found:
    """Files with one name go together, also from sibling folders such as wav/ and pos/."""
    unused: list[tuple[str, str]] = []
    apart = Path(layout.annotations) if layout.annotations else None
    files = list(walk(folder, unused, skipping=apart))
    kinds = {path: _kind_of(path) for path in files}
    speakers = _named_like_kinds(path for path in files if kinds[path] in ("audio", "tracks"))
    found: dict[Key, Recording] = {}
    for path, kind in kinds.items():
        if kind in ("audio", "tracks"):
            place = _place(path, folder)
            key = without_kinds(place, speakers)
            getattr(found.setdefault(key, Recording(key, place)), kind).append(path)
    if not found:
        raise InputError(f"{folder} holds no audio and no tracks. Give the folder of recordings.")
    recordings = [found[key] for key in sorted(found)]
    labels = list(walk(apart, unused)) if apart else files
    stray = add_labels(recordings, labels, apart or folder, speakers)
    for path in files:
        if kinds[path] == "transcripts" and (
            recording := found.get(without_kinds(_place(path, folder), speakers))
        ):
            recording.transcripts.append(path)
    taken = {
        path
        for recording in recordings
        for path in (*recording.used, *recording.transcripts, *recording.collections)
    }
    taken |= {
        path
        for recording in recordings
        if (annotation := recording.annotation)
        for path in annotation.paths
    }
    for path in dict.fromkeys([*files, *labels]):
        if path not in taken and str(path) not in stray:
            is_known = ending_of(path) or kinds.get(path) in ("audio", "tracks")
            reason = "Another file is used in its place." if is_known else "It is no recording."
            unused.append((str(path), reason))

    def short(name: str) -> str:
        return name.replace(f"{apart or folder}{os.sep}", "").replace(f"{folder}{os.sep}", "")

    unplaced = [(short(name), NO_RECORDING.format(short(name))) for name in stray]
    return Found(recordings, unplaced, [(short(name), reason) for name, reason in unused])


def add_labels(
    recordings: list[Recording], files: list[Path], root: Path, speakers: Iterable[str] = ()
) -> dict[str, None]:
    """Give each recording its labels among `files`. Returns the names of those that fit none."""
    by_key: dict[Key, list[Path]] = {}
    collections = []
    for path in files:
        if ending_of(path) in COLLECTION_READERS:
            collections.append(path)
        elif ending_of(path):
            by_key.setdefault(without_kinds(_place(path, root), speakers), []).append(path)
    for recording in recordings:
        recording.labels += by_key.pop(recording.key, [])
    # Labels may be sorted into folders in another way than the recordings are.
    rivals = list({name for recording in recordings for name in recording.key[:-1]})
    keys = {number: recording.key for number, recording in enumerate(recordings)}
    for number, key in pair_by_name(keys, {key: key for key in by_key}, rivals).items():
        if not recordings[number].labels:
            recordings[number].labels += by_key.pop(key)
    stray = [str(path) for paths in by_key.values() for path in paths]
    for path in collections:
        # Among recordings, a collection is about those of its own folder.
        home = without_kinds(_place(path, root), speakers)[:-1]
        near = {number: key for number, key in keys.items() if key[: len(home)] == home} or keys
        entries = {name: entry_key(name) for name in read_collection(path)}
        for number, name in pair_by_name(near, entries, rivals).items():
            recordings[number].collections.append(path)
            del entries[name]
        stray += [f"{name} in {path}" for name in entries]
    return dict.fromkeys(stray)


def walk(root: Path, unused: list[tuple[str, str]], skipping: Path | None = None) -> Iterator[Path]:
    """Every file but hidden ones and coartic's own results. Folders not entered go in `unused`."""
    if not root.is_dir():
        raise InputError(f"{root} is not a folder. Check its name.")

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename} cannot be opened ({error.strerror}). Allow reading it.")

    count, seen = 0, {skipping.resolve()} if skipping else set()
    ours: set[Path] = set()
    for parent, folders, files in os.walk(root, followlinks=True, onerror=refuse):
        here = Path(parent)
        if here.resolve() in seen and here != root:
            if not skipping or here.resolve() != skipping.resolve():
                unused.append((parent, "It is a link to a folder that was read already."))
            folders.clear()
            continue
        seen.add(here.resolve())
        folders[:] = sorted(
            n for n in folders if not n.startswith((".", "__MACOSX", MARKED_FOLDER))
        )
        if (count := count + len(files)) > MAX_FILES:
            raise InputError(f"{root} holds over {MAX_FILES:,} files. Give a smaller folder.")
        if "run.json" in files and (written := OutputFolder(here).record.get("files")):
            # An alignment is the study's labels if it lies beside the audio, or was asked for.
            is_wanted = here == root or any(n.lower().endswith(AUDIO_SUFFIXES) for n in files)
            names = [n for n in written if not (is_wanted and n.endswith(".TextGrid"))]
            ours |= {here / name for name in ("run.json", *names)}
        paths = (
            here / name for name in sorted(files) if name[0] != "." and name != SIMULATION_RECORD
        )
        yield from (
            path for path in paths if path not in ours and (path.is_file() or path.is_symlink())
        )


def _kind_of(path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix in (*AUDIO_SUFFIXES, *OTHER_AUDIO_SUFFIXES):
        return "audio"
    if ending_of(path) in (None, ".mat") and path.is_file() and holds_track(path):
        return "tracks"
    return "transcripts" if suffix in (".txt", ".lab") else ""


def _named_like_kinds(signals: Iterable[Path]) -> set[str]:
    """Ema or TG is a speaker if a folder beside it has recordings of the same kind."""
    holders: dict[tuple[Path, str], set[str]] = {}
    for folder, suffix in {(path.parent, path.suffix.lower()) for path in signals}:
        for holder in (folder, folder.parent) if fold(folder.name) in KIND_FOLDERS else (folder,):
            holders.setdefault((holder.parent, suffix), set()).add(fold(holder.name))
    return {name for names in holders.values() if len(names) > 1 for name in names} & KIND_FOLDERS


def _place(path: Path, root: Path) -> Key:
    name = path.name[: -len(ending)] if (ending := ending_of(path)) else path.stem
    return tuple(map(tidy, (*path.parts[len(root.parts) : -1], name)))
