"""Figures as the bytes of their files."""

import io
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import matplotlib
from matplotlib.figure import Figure

from coartic.execution.parallel import Workers
from coartic.figure_style import figure_style

DOTS_PER_INCH = 200
# Drawing holds the GIL, and a process takes as long to start as several figures do to draw.
FIGURES_A_PROCESS, MOST_PROCESSES = 8, 4
# Each task takes a copy of the whole result with it.
MOST_TASKS = 32


class Rendered(NamedTuple):
    png: bytes
    pdf: bytes
    width_inches: float


def render_figures(draws: Sequence[Callable[[], Figure]], workers: Workers) -> list[Rendered]:
    jobs = min(workers.jobs or MOST_PROCESSES, max(1, len(draws) // FIGURES_A_PROCESS))
    # Another process would not have the caller's own style.
    style = {k: matplotlib.rcParams[k] for k in matplotlib.rcParams if not k.startswith("backend")}
    size = 1 + len(draws) // MOST_TASKS
    parts = replace(workers, jobs=jobs, needs_processes=True, is_local=True).map(
        lambda part: [_render(draw, style) for draw in part],
        [draws[first : first + size] for first in range(0, len(draws), size)],
        stage="Drawing figures",
    )
    return [figure for part in parts for figure in part]


def _render(draw: Callable[[], Figure], style: dict[Any, Any]) -> Rendered:
    png, pdf = io.BytesIO(), io.BytesIO()
    with matplotlib.rc_context(style), figure_style():
        figure = draw()
        figure.savefig(png, format="png", dpi=DOTS_PER_INCH, pil_kwargs={"compress_level": 2})
        figure.set_layout_engine("none")
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return Rendered(png.getvalue(), pdf.getvalue(), figure.get_figwidth())
