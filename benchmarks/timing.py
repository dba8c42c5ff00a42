"""Timing a piece of work beside its peer."""

import subprocess
import sys
import time
from typing import NamedTuple


class Row(NamedTuple):
    work: str
    peer: str
    ours_s: float
    peer_s: float
    remark: str = ""

    def __str__(self):
        peer, ratio = "", ""
        if self.peer:
            peer, ratio = f"{self.peer_s:.3g}", f"{self.peer_s / self.ours_s:.2f}"
        return (
            f"| {self.work} | {self.ours_s:.3g} | {self.peer} | {peer} | {ratio} | {self.remark} |"
        )


HEADER = "| Work | coartic (s) | Peer | Peer (s) | Ratio | |\n|---|---|---|---|---|---|"


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def side_by_side(*works, rounds=5):
    """The best time of each, taking turns so that a noisy moment hits all alike."""
    times = [[seconds(work) for work in works] for _ in range(rounds)]
    return [min(column) for column in zip(*times, strict=True)]


def ten_times(work):
    """Work that does `work` ten times over."""
    return lambda: [work() for _ in range(10)]


def command(*arguments, env=None):
    """Run `coartic` as a user would. Returns its largest process's peak memory in MB (Linux)."""
    # A small go-between keeps this process's own size out of the child's peak.
    measure = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)"
    )
    line = [sys.executable, "-S", "-c", measure, sys.executable, "-m", "coartic"]
    done = subprocess.run([*line, *map(str, arguments)], capture_output=True, text=True, env=env)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return float(done.stdout)
