"""Writing a set of files all at once, without harming what is already in the folder."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from coartic.errors import InputError

WORK_FOLDER, SIMULATION_RECORD = ".coartic-work", "simulation.json"
# Copies of files that people edited. No manifest lists them, so no run removes them.
EDITS_FOLDER = "your-edits"


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def reserved(folder: Path, *, keeps_work: bool = False) -> Iterator[Path]:
    """Keep other runs out of `folder`, and yield a hidden folder in it for unfinished work.

    That work is cleared when the block succeeds, unless it `keeps_work`. The lock is the operating
    system's, so a killed run does not leave it held.
    """
    work = folder.resolve() / WORK_FOLDER
    made = [path for path in (work, *work.parents) if not path.exists()]
    work.mkdir(parents=True, exist_ok=True)
    lock = FileLock(work / "lock", is_singleton=True)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"Another run is using {folder}. Wait for it, or use another folder."
        ) from None
    try:
        yield work
        for path in [] if keeps_work else work.iterdir():
            if path.is_dir():
                shutil.rmtree(path)
            elif path.name != "lock":
                path.unlink()
    finally:
        lock.release()
        if not lock.is_locked and {path.name for path in work.iterdir()} <= {"lock"}:
            # Leave nothing behind, unless another run has just come in.
            with suppress(OSError):
                (work / "lock").unlink(missing_ok=True)
                for path in made or [work]:
                    path.rmdir()


@dataclass(frozen=True)
class OutputFolder:
    """A folder whose `manifest`, a JSON file, lists what coartic wrote there, with hashes.

    Only a listed file that is still unchanged is ever replaced or removed, and only by the same
    `analysis`; or an edited one, by a run that keeps a copy of it.
    """

    path: Path
    manifest: str = "run.json"
    analysis: str = ""

    @property
    def record(self) -> dict[str, Any]:
        """The manifest, or nothing if there is none that coartic wrote."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            record = json.loads((self.path / self.manifest).read_bytes())
            if "coartic" in record["versions"]:
                return dict(record, files=dict(record["files"]))
        return {}

    def edited_files(self) -> set[str]:
        """The listed files that are still there, but have been changed."""
        return {name for name, digest in self._listed_files() if not self._holds(name, digest)}

    def keep_copies(self, names: Iterable[str], staging: Path) -> None:
        """Let the run that is `writing` in `staging` replace these files, by copying them."""
        number = next(n for n in count(1) if not (self.path / EDITS_FOLDER / str(n)).exists())
        for name in names:
            copy = staging / EDITS_FOLDER / str(number) / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(self.path / name, copy)

    def copied_files(self) -> set[str]:
        """The files of which an earlier run kept a copy."""
        copies = (path.relative_to(self.path) for path in self.path.glob(f"{EDITS_FOLDER}/*/**/*"))
        return {"/".join(copy.parts[2:]) for copy in copies}

    def check(self, names: Iterable[str], copied: Mapping[str, str] | None = None) -> set[str]:
        """Refuse to go on if any of `names` is someone else's file. Returns coartic's own, with
        those that still have the hash with which they were `copied`."""
        ours, earlier = self._own_files(), self.record.get("analysis", self.analysis)
        ours |= {name for name, digest in (copied or {}).items() if self._holds(name, digest)}
        if earlier != self.analysis:
            raise InputError(
                f"{self.path} holds results of another kind ({earlier}), which would be lost. "
                "Choose another folder, or delete that one."
            )
        for name in (*names, self.manifest):
            target = self.path / name
            blocked = [p for p in target.parents if p.exists() and not p.is_dir()]
            if blocked:
                raise InputError(f"{blocked[0]} is a file, not a folder. Choose another folder.")
            if name not in ours and (target.exists() or target.is_symlink()):
                raise InputError(
                    f"{target} was not written by coartic, or has been edited since, so it will "
                    "not be replaced. Move it away, or choose another folder."
                )
        return ours

    @contextmanager
    def writing(self, record: Mapping[str, Any], *, adds: bool = False) -> Iterator[Path]:
        """Yield an empty folder, whose files take the place of the last run's if all goes well.

        `record` goes into the manifest. Earlier files stay if they are among its `inputs`, or if
        this run `adds` to them.
        """
        self.check(())
        with (
            reserved(self.path, keeps_work=True) as work,
            tempfile.TemporaryDirectory(dir=work) as scratch,
        ):
            new, old = Path(scratch, "new"), Path(scratch, "old")
            new.mkdir()
            yield new
            written = sorted(path for path in new.rglob("*") if path.is_file())
            files = {path.relative_to(new).as_posix(): file_hash(path) for path in written}
            copies = [name for name in files if name.startswith(f"{EDITS_FOLDER}/")]
            copied = {name.split("/", 2)[-1]: files.pop(name) for name in copies}
            ours, listed = self.check([*files, *copies], copied), self.record.get("files", {})
            inputs = {
                (Path(name).name, digest) for name, digest in record.get("inputs", {}).items()
            }
            was_read = {name for name in ours if (Path(name).name, listed.get(name)) in inputs}
            for name in was_read & files.keys():
                if files[name] != listed[name]:
                    raise InputError(
                        f"{self.path / name} is an input of this run, and its results would "
                        "replace it. Choose another folder."
                    )
            kept = {n: listed[n] for n in listed if n not in files and (adds or n in was_read)}
            named = {"analysis": self.analysis} if self.analysis else {}
            manifest = json.dumps(
                {**record, **named, "files": files | kept}, indent=2, allow_nan=False
            )
            (new / self.manifest).write_text(manifest + "\n", encoding="utf-8")
            _move_all_or_none(
                [(new / name, self.path / name) for name in copies]
                + [(self.path / name, old / name) for name in sorted(ours - kept.keys())]
                + [(new / name, self.path / name) for name in (self.manifest, *files)]
            )

    def _own_files(self) -> set[str]:
        unchanged = {name for name, digest in self._listed_files() if self._holds(name, digest)}
        return unchanged | ({self.manifest} if self.record else set())

    def _listed_files(self) -> list[tuple[str, str]]:
        folder = self.path.resolve()
        return [
            (name, digest)
            for name, digest in self.record.get("files", {}).items()
            if (path := self.path / name).is_file()
            and not path.is_symlink()
            and path.resolve().is_relative_to(folder)
        ]

    def _holds(self, name: str, digest: str) -> bool:
        return file_hash(self.path / name) == digest


def _move_all_or_none(moves: list[tuple[Path, Path]]) -> None:
    done = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            source.replace(target)
            done.append((source, target))
    except BaseException:
        for source, target in reversed(done):
            target.replace(source)
        raise
