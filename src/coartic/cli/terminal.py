"""What the commands show while they run and when they finish."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from coartic.core.result import Result
    from coartic.execution.parallel import Progress

SECONDS_BETWEEN_LOG_LINES = 5.0
WITHOUT_FIGURES = ("alignment", "tracks")


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, because the progress bar stands in for stderr.
        print(record.getMessage(), file=sys.stderr, flush=True)


_NOTICES = _Notices()


@contextmanager
def showing_progress() -> Iterator["Progress"]:
    """A bar with the time left on a terminal, and an occasional line in a log."""
    compiling = logging.getLogger("coartic.compiling")
    compiling.setLevel(logging.INFO)
    compiling.addHandler(_NOTICES)
    if not sys.stderr.isatty():
        yield _LogLines()
        return
    from rich.console import Console
    from rich.progress import Progress as Bars

    with Bars(console=Console(stderr=True), transient=True) as bars:
        bar = bars.add_task("Starting", total=None)

        def show(stage: str, share: float) -> None:
            if share == 0:
                bars.reset(bar, description=stage, total=1.0)
            bars.update(bar, completed=share)

        yield show


class _LogLines:
    def __init__(self) -> None:
        self._began = self._printed = time.monotonic()

    def __call__(self, stage: str, share: float) -> None:
        now = time.monotonic()
        if share == 0:
            self._began = self._printed = now
        elif now - self._printed > max(SECONDS_BETWEEN_LOG_LINES, (now - self._began) / 10):
            self._printed = now
            left = timedelta(seconds=round((now - self._began) * (1 - share) / share))
            print(f"{stage}: {share:.0%}, {left} left", file=sys.stderr, flush=True)


@dataclass
class Run:
    progress: "Progress"
    result: "Result | None" = None


@contextmanager
def working(out: Path, scheduler: str | None = None) -> Iterator["Progress"]:
    """Hold `out` against other runs, and keep finished work in it until this one succeeds."""
    from coartic.execution.parallel import running
    from coartic.io.output_folder import reserved

    with (
        reserved(out) as work,
        running(scheduler=scheduler, work=work),
        showing_progress() as progress,
    ):
        yield progress


@contextmanager
def analysing(
    out: Path, analysis: str, jobs: int | None = None, scheduler: str | None = None
) -> Iterator[Run]:
    """Check that `analysis` can go in `out` before the work, then save and sum up `run.result`."""
    from coartic.execution.sharing import spares_started

    with ExitStack() as stack:
        # The other cores are idle while this process imports, so they get ready to draw.
        if "coartic.report.write" not in sys.modules and analysis not in WITHOUT_FIGURES:
            modules = ["coartic.report.write", f"coartic.report.{analysis}"]
            stack.enter_context(spares_started(jobs, modules))
        from coartic.io.output_folder import OutputFolder
        from coartic.report.write import save_result, summarise

        table = "scores" if analysis == "rate" else analysis
        earlier = OutputFolder(out, analysis=analysis).check(
            [f"{table}.csv", "excluded.csv", "report.html"]
        )
        yield (run := Run(stack.enter_context(working(out, scheduler))))
        if run.result is None:
            return
        report = save_result(run.result, out, jobs=jobs, progress=run.progress)
    print(summarise(run.result))
    if earlier and analysis == "alignment":
        print(f"They were added to {out}, in place of any earlier ones of the same recordings.")
    elif earlier:
        print(f"This replaced the earlier results in {out}.")
    print(f"The report is {report}")
