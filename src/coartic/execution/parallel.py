"""The one way that work is spread over cores, or over a cluster."""

import os
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config
from threadpoolctl import threadpool_limits

from coartic.errors import InputError, require_extra
from coartic.execution.memory import old_objects_frozen
from coartic.execution.resuming import WorkStore

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

# Called with the name of a stage and the share of it that is done, from 0 to 1.
Progress = Callable[[str, float], None]
CONNECT_TIMEOUT_S = 10

_store: ContextVar[WorkStore] = ContextVar("store", default=WorkStore())  # noqa: B039
_on_cluster: ContextVar[bool] = ContextVar("on_cluster", default=False)


@contextmanager
def running(*, scheduler: str | None = None, work: str | Path | None = None) -> Iterator[None]:
    """Within this block, analyses run on a Dask cluster, or keep finished work, or both.

    Args:
        scheduler: The address of a Dask scheduler whose workers have coartic and see the same
            files. Needs the `cluster` extra.
        work: A folder for finished work. An interrupted analysis that is called again goes on
            from there, with identical results.
    """
    with ExitStack() as stack:
        if work is not None:
            stack.callback(_store.reset, _store.set(WorkStore.at(Path(work))))
        if scheduler is not None:
            require_extra("distributed", "cluster")
            from distributed import Client

            try:
                stack.enter_context(Client(scheduler, timeout=CONNECT_TIMEOUT_S))
            except (OSError, ValueError) as error:
                raise InputError(
                    f"No Dask scheduler answers at {scheduler} ({error}). Check that it is running."
                ) from None
            stack.enter_context(parallel_config(backend="dask"))
            stack.callback(_on_cluster.reset, _on_cluster.set(True))
        yield


@dataclass(frozen=True)
class Workers:
    """How many cores to use (None is all that this process may use), and who hears of progress.

    A task may be copied to another machine, so it must hold all that its work needs.
    """

    jobs: int | None = None
    progress: Progress | None = None
    # For work that holds the GIL. Processes take a second to start, and copy their tasks.
    needs_processes: bool = False
    store: WorkStore = field(default_factory=_store.get)

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"jobs is {self.jobs}. Give 1 or more, or leave it out for all cores.")

    @contextmanager
    def with_store(self) -> Iterator["Workers"]:
        """With a temporary store if there is none. A cluster could not share it, and gets none."""
        if self.store.folder or _on_cluster.get():
            yield self
            return
        with tempfile.TemporaryDirectory(prefix="coartic-", ignore_cleanup_errors=True) as folder:
            yield replace(self, store=WorkStore(Path(folder), is_temporary=True))

    def map(
        self,
        work: Callable[[Task], Outcome],
        tasks: Sequence[Task],
        *,
        stage: str,
        costs: Sequence[float] | None = None,
    ) -> list[Outcome]:
        """`work` on each task, in order. `costs` are relative, and make the time left accurate."""
        with self.stream(work, tasks, stage=stage, costs=costs) as outcomes:
            return list(outcomes)

    @contextmanager
    def stream(
        self,
        work: Callable[[Task], Outcome],
        tasks: Sequence[Task],
        *,
        stage: str,
        costs: Sequence[float] | None = None,
    ) -> Iterator[Iterator[Outcome]]:
        """As `map`, but each outcome comes as it is ready, so that they need not all be held."""
        costs = costs or [1.0] * len(tasks)
        report = self.progress or (lambda stage, share: None)
        report(stage, 0.0)
        cores = max(1, min(self.jobs or cpu_count(), cpu_count(), len(tasks)))
        on_cluster = _on_cluster.get()
        is_remote = on_cluster or (self.needs_processes and cores > 1)
        # joblib reuses its processes only while these stay the same, so relative paths stay right.
        origin = (os.getpid(), Path.cwd() if is_remote else None)
        # Threads start at once and share the data; the kernels release the GIL.
        run = Parallel(
            n_jobs=-1 if on_cluster else cores,
            prefer="processes" if is_remote else "threads",
            return_as="generator",
            **({} if on_cluster else {"initializer": _end_with, "initargs": origin}),
        )
        calls = (delayed(_run)(work, task, is_remote) for task in tasks)

        def counted() -> Generator[Outcome, None, None]:
            total = sum(costs)
            for outcome, done in zip(run(calls), accumulate(costs), strict=True):
                report(stage, min(1.0, done / total))
                yield outcome

        # One BLAS thread a task keeps sums in the same order for any number of jobs.
        with threadpool_limits(1), old_objects_frozen(), warnings.catch_warnings():
            # joblib restarts a process whose memory has grown, and loses nothing by it.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs")
            # Stopping early, as on Ctrl-C, is meant to leave tasks unused.
            warnings.filterwarnings("ignore", ".*adjusting the input task iterator")
            with closing(counted()) as outcomes:
                yield outcomes


def _end_with(parent: int, _folder: Path | None) -> None:
    """A process that is killed cannot stop its workers, so each watches for that itself."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def _run(work: Callable[[Task], Outcome], task: Task, is_remote: bool) -> Outcome:
    if is_remote:
        _one_blas_thread(len(sys.modules))
    return work(task)


@lru_cache(maxsize=1)
def _one_blas_thread(modules_loaded: int) -> None:
    """Finding the libraries is slow, so it is done again only after something is imported."""
    threadpool_limits(1)
