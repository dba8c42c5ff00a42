"""Short work that holds the GIL, shared between this process and spare ones.

A pool would leave this process idle while its workers start. Here nobody waits: each process
claims the next task by making a file, and one that starts late finds fewer left.
"""

import gc
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from joblib import cpu_count, wrap_non_picklable_objects

Outcome = TypeVar("Outcome")
MOST_SPARES, POLL_S = 3, 0.005


class _Spares(NamedTuple):
    folder: Path
    processes: list["subprocess.Popen[bytes]"]


_waiting: ContextVar[_Spares | None] = ContextVar("spares", default=None)


@contextmanager
def spares_started(jobs: int | None, modules: Sequence[str] = ()) -> Iterator[_Spares]:
    """Start processes on the other cores, which import `modules` and wait for the next `share`."""
    with ExitStack() as stack:
        folder = tempfile.TemporaryDirectory(prefix="coartic-", ignore_cleanup_errors=True)
        spares = _Spares(Path(stack.enter_context(folder)), [])
        for _ in range(min((jobs or cpu_count()) - 1, cpu_count() - 1, MOST_SPARES)):
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, folder.name, *modules],
                stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            )  # fmt: skip
            stack.enter_context(process)
            stack.callback(process.kill)
            spares.processes.append(process)
        stack.callback(_waiting.reset, _waiting.set(spares))
        yield spares


def share(
    tasks: Sequence[Callable[[], Outcome]],
    jobs: int | None,
    report: Callable[[float], None],
    meanwhile: Callable[[], None] = lambda: None,
) -> list[Outcome]:
    """Each task's outcome. Spares that are already waiting are used, or else `jobs` are started.

    This process joins them after `meanwhile`. What a spare fails to do is done here, so that any
    error is raised here.
    """
    with ExitStack() as stack:
        folder, processes = _waiting.get() or stack.enter_context(spares_started(jobs))
        _waiting.set(None)
        if processes:
            _publish(wrap_non_picklable_objects(tasks, keep_wrapper=False), folder / "tasks")
        meanwhile()
        outcomes = {}
        for number in _claimed(folder, len(tasks)):
            report(number / len(tasks))
            outcomes[number] = tasks[number]()
        for number in sorted(set(range(len(tasks))) - outcomes.keys()):
            path = folder / f"{number}.done"
            while not path.exists() and any(process.poll() is None for process in processes):
                time.sleep(POLL_S)
            outcomes[number] = pickle.loads(path.read_bytes()) if path.exists() else tasks[number]()
    report(1.0)
    return [outcomes[number] for number in range(len(tasks))]


def _claimed(folder: Path, count: int) -> Iterator[int]:
    for number in range(count):
        try:
            (folder / f"{number}.claimed").touch(exist_ok=False)
        except FileExistsError:
            continue
        yield number


def _publish(value: Any, path: Path) -> None:
    partial = path.with_suffix(".partial")
    partial.write_bytes(pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
    partial.replace(path)


def _serve(folder: Path, modules: Sequence[str]) -> None:
    # This process is ended without warning, so what it leaves must be where it gets cleared.
    tempfile.tempdir = str(folder)
    gc.disable()
    for module in modules:
        import_module(module)
    # On Windows, libraries can hang in loading while standard input itself is being read.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=_end_with, args=(pipe, folder), daemon=True).start()
    while not (folder / "tasks").exists():
        time.sleep(4 * POLL_S)
    tasks = pickle.loads((folder / "tasks").read_bytes())
    gc.freeze()
    gc.enable()
    for number in _claimed(folder, len(tasks)):
        _publish(tasks[number](), folder / f"{number}.done")
    os._exit(0)


def _end_with(pipe: int, folder: Path) -> None:
    """The pipe closes when the first process ends, even if it is killed."""
    os.read(pipe, 1)
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)


if __name__ == "__main__":
    _serve(Path(sys.argv[1]), sys.argv[2:])
