"""Finished work, kept on disk under a hash of everything that it depends on."""

import hashlib
import json
import math
import uuid
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path

import numpy as np

from coartic.core.result import current_versions
from coartic.core.token import Signal

Arrays = Mapping[str, np.ndarray]
ALIGNMENT = 8


def fingerprint(*parts: object) -> str:
    """Arrays count by their contents, dataclasses by their fields, and the rest by `repr`."""
    digest = hashlib.sha256()
    for part in parts:
        if is_dataclass(part):
            values = (getattr(part, field.name) for field in fields(part))
            digest.update(fingerprint(type(part).__name__, *values).encode())
        elif isinstance(part, np.ndarray):
            digest.update(f"{part.dtype.str}{part.shape}".encode())
            digest.update(part.tobytes())
        else:
            digest.update(repr(part).encode() + b"\0")
    return digest.hexdigest()


def identity_of(signal: Signal) -> Iterator[object]:
    """Changes with the signal. Any edit of a file moves its ctime, whatever its mtime."""
    # What another kind of object holds cannot be seen, so its work is never reused.
    yield signal if is_dataclass(signal) else uuid.uuid4()
    with suppress(OSError):
        if status := signal.path and signal.path.stat():
            yield status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def bundle(groups: Sequence[Sequence[np.ndarray]]) -> Arrays:
    """Many small arrays as two, because a file is slow to hold each apart."""
    layout = json.dumps([[(array.dtype.str, array.shape) for array in group] for group in groups])
    data = b"".join(
        array.tobytes() + bytes(-array.nbytes % ALIGNMENT) for group in groups for array in group
    )
    return {"layout": np.array(layout), "data": np.frombuffer(data, np.uint8)}


def unbundle(arrays: Arrays) -> list[list[np.ndarray]]:
    groups: list[list[np.ndarray]] = []
    at = 0
    for layout in json.loads(arrays["layout"].item()):
        groups.append([])
        for kind, shape in layout:
            array = np.frombuffer(arrays["data"], kind, math.prod(shape), at)
            groups[-1].append(array.reshape(shape))
            at += array.nbytes + -array.nbytes % ALIGNMENT
    return groups


@dataclass(frozen=True)
class WorkStore:
    """Plain arrays only, so that opening someone else's folder runs no code. None keeps nothing."""

    folder: Path | None = None
    versions: str = ""
    is_temporary: bool = False

    @classmethod
    def at(cls, folder: Path) -> "WorkStore":
        return cls(folder.absolute(), repr(current_versions()))

    def load(self, key: str) -> dict[str, np.ndarray] | None:
        if self.folder is None:
            return None
        try:
            with self._path(key).open("rb") as file:
                return dict(np.load(file, allow_pickle=False))
        # What a power cut left half written is simply done again.
        except (OSError, ValueError, EOFError, zipfile.BadZipFile):
            return None

    def save(self, key: str, arrays: Arrays) -> None:
        if self.folder is not None:
            self.folder.mkdir(parents=True, exist_ok=True)
            partial = self.folder / f"{uuid.uuid4().hex}.partial"
            try:
                with partial.open("wb") as file:
                    np.savez(file, allow_pickle=False, **arrays)
                partial.replace(self._path(key))
            finally:
                partial.unlink(missing_ok=True)

    def once(self, key: str, work: Callable[[], Arrays]) -> Arrays:
        """The stored outcome, or else that of `work`, which is then stored."""
        if (outcome := self.load(key)) is not None:
            return outcome
        self.save(key, done := work())
        return done

    def _path(self, key: str) -> Path:
        return Path(self.folder or "", f"{fingerprint(self.versions, key)[:32]}.npz")
