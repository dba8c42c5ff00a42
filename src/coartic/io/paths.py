"""Finding the file that a name means, and the names that belong together."""

import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from coartic.spelling import fold, matching, tidy

Wanted = TypeVar("Wanted", bound=Hashable)
Offered = TypeVar("Offered", bound=Hashable)
# Folders, and then a file's name without its ending.
Key = tuple[str, ...]
# Labs sort files by kind into folders with these names. They say nothing about the speaker.
KIND_FOLDERS = frozenset(
    {"wav", "wavs", "audio", "flac", "sound", "pos", "ema", "mat", "data", "txt", "text"}
    | {"textgrid", "textgrids", "tg", "lab", "labs", "labels", "annotations", "alignments"}
)


def without_kinds(place: Key, speakers: Iterable[str] = ()) -> Key:
    """EMU, too, wraps each recording in a folder of its own."""
    kinds = KIND_FOLDERS.difference(speakers)
    return *(n for n in place[:-1] if n.lower() not in kinds and n[-5:] != "_bndl"), place[-1]


def locate(folder: Path, typed: str) -> Path:
    """The file by its own name, which on disk may have decomposed accents or another case."""
    path = folder / typed.replace("\\", "/")
    return path if path.exists() else _respelled(path)


def _respelled(path: Path) -> Path:
    if path.exists() or path.parent == path or not (parent := _respelled(path.parent)).is_dir():
        return path
    found = matching(
        path.name, _listing(parent, parent.stat().st_mtime_ns).get(fold(path.name), ())
    )
    return parent / found[0] if len(found) == 1 else path


@lru_cache(maxsize=64)
def _listing(folder: Path, version: int) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for path in folder.iterdir():
        names.setdefault(fold(path.name), []).append(path.name)
    return names


def seen_from(folder: Path, path: str) -> str:
    """A path that names nobody's home folder, and still holds when both are moved together."""
    try:
        real = Path(path).parent.resolve() / Path(path).name
        return Path(os.path.relpath(real, folder.resolve())).as_posix()
    except ValueError:
        # Windows has no way from one drive to another.
        return path


def likeness(first: Key, second: Key) -> tuple[int, bool]:
    """How many parts agree, counting from the name, and whether the names agree in case too."""
    agree = [fold(a) == fold(b) for a, b in zip(first[::-1], second[::-1], strict=False)]
    return [*agree, False].index(False), tidy(first[-1]) == tidy(second[-1])


def pair_by_name(
    wanted: Mapping[Wanted, Key], offered: Mapping[Offered, Key], rivals: Sequence[str] = ()
) -> dict[Wanted, Offered]:
    """Those that are each other's one nearest. Nothing is taken from another of `rivals`."""
    others, pairs = set(map(fold, rivals)), {}
    by_name: dict[str, tuple[dict[Wanted, Key], dict[Offered, Key]]] = {}
    for item, key in offered.items():
        by_name.setdefault(fold(key[-1]), ({}, {}))[1][item] = key
    for seeker, key in wanted.items():
        by_name.get(fold(key[-1]), ({}, {}))[0][seeker] = key
    for seekers, items in by_name.values():
        for seeker, key in seekers.items():
            best = nearest(key, items)
            if len(best) == 1 and nearest(offered[best[0]], seekers) == [seeker]:
                theirs = set(map(fold, offered[best[0]][:-1])) & others
                if theirs <= set(map(fold, key)):
                    pairs[seeker] = best[0]
    return pairs


def nearest(key: Key, choices: Mapping[Wanted, Key]) -> list[Wanted]:
    scores = {item: likeness(key, choice) for item, choice in choices.items()}
    best = max(scores.values(), default=None)
    return [item for item, score in scores.items() if score == best]
