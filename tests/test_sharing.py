"""Tasks shared with spare processes, and what the terminal says of compiling."""

import os
import subprocess
import sys
import time
from functools import partial

import pytest
from joblib import cpu_count

from coartic.execution.sharing import share, spares_started

needs_two_cores = pytest.mark.skipif(cpu_count() < 2, reason="There is no core to spare.")


def met_by_a_spare(flag, in_spare):
    """Tasks of which this process can finish none until a spare has begun one."""
    home = os.getpid()

    def task(number):
        if os.getpid() != home:
            flag.touch()
            in_spare()
        deadline = time.monotonic() + 60
        while not flag.exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        return number, os.getpid()

    return [partial(task, number) for number in range(4)]


@needs_two_cores
def test_waiting_spares_take_tasks_and_leave_nothing_behind(tmp_path):
    with spares_started(2) as spares:
        outcomes = share(met_by_a_spare(tmp_path / "flag", lambda: None), 1, lambda _: None)
    assert [number for number, _ in outcomes] == [0, 1, 2, 3]
    assert {pid for _, pid in outcomes} - {os.getpid()}
    assert not spares.folder.exists()
    assert all(process.poll() is not None for process in spares.processes)


@needs_two_cores
def test_what_a_dead_spare_had_claimed_is_done_here(tmp_path):
    outcomes = share(met_by_a_spare(tmp_path / "flag", lambda: os._exit(1)), 2, lambda _: None)
    assert (tmp_path / "flag").exists()
    assert outcomes == [(number, os.getpid()) for number in range(4)]


def test_the_terminal_says_once_that_it_is_compiling_and_only_on_the_first_run(tmp_path):
    (script := tmp_path / "kernels.py").write_text(
        "from coartic.cli.terminal import showing_progress\n"
        "from coartic.compiling import kernel\n"
        "@kernel()\n"
        "def twice(x): return 2 * x\n"
        "with showing_progress(): twice(1), twice(1.0)\n"
    )
    runs = [subprocess.run([sys.executable, script], capture_output=True, text=True) for _ in "12"]
    assert [(run.returncode, run.stderr.count("Compiling")) for run in runs] == [(0, 1), (0, 0)]
