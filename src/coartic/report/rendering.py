"""Figures as the bytes of their files. Each is laid out once, and drawn as PNG and as PDF."""

import io
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from coartic.execution.parallel import Workers
from coartic.execution.sharing import share
from coartic.figure_style import figure_style
from coartic.report.fonts import choose_fonts

DOTS_PER_INCH = 200
# A process takes as long to start as several figures do to draw.
FIGURES_A_PROCESS, MOST_PROCESSES = 4, 4


class Rendered(NamedTuple):
    """`preview` is the PNG in 256 colours, a third of its size. No font has `missing` letters."""

    png: bytes
    preview: bytes
    pdf: bytes
    width_inches: float
    missing: str


def render_figures(
    draws: Sequence[Callable[[], Figure]],
    workers: Workers,
    meanwhile: Callable[[], None] = lambda: None,
) -> list[Rendered]:
    jobs = min(workers.jobs or MOST_PROCESSES, max(1, len(draws) // FIGURES_A_PROCESS))
    # Another process would not have the caller's own style.
    style = {k: matplotlib.rcParams[k] for k in matplotlib.rcParams if not k.startswith("backend")}
    style |= {"figure.autolayout": False, "figure.constrained_layout.use": False}
    # Fitting letters to pixels is slow, and does not show at this resolution.
    style["text.hinting"] = "no_hinting"
    report = partial(workers.progress or (lambda stage, share: None), "Drawing figures")
    report(0.0)
    return share([partial(_render, draw, style) for draw in draws], jobs, report, meanwhile)


def _render(draw: Callable[[], Figure], style: dict[Any, Any]) -> Rendered:
    with matplotlib.rc_context(style), figure_style(), warnings.catch_warnings():
        # The figure's caption says so, in plain words.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        figure, pdf = draw(), io.BytesIO()
        missing = choose_fonts(figure)
        figure.set_dpi(DOTS_PER_INCH)
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        # While a figure has any layout engine, even "none", saving draws it twice.
        figure.set_layout_engine(None)
        _pin_labels(figure)
        figure.savefig(pdf, format="pdf", dpi=DOTS_PER_INCH, metadata={"CreationDate": None})
    preview = image.quantize(256, Image.Quantize.FASTOCTREE)
    return Rendered(
        _png(image, 2), _png(preview, 4), pdf.getvalue(), figure.get_figwidth(), missing
    )


def _pin_labels(figure: Figure) -> None:
    """Where they were just drawn, so that the ticks beside them are not measured again."""
    for ax in figure.axes:
        for axis in (ax.xaxis, ax.yaxis):
            dots = axis.label.get_transform().transform(axis.label.get_position())
            axis.set_label_coords(*ax.transAxes.inverted().transform(dots))


def _png(image: Image.Image, effort: int) -> bytes:
    image.save(file := io.BytesIO(), "png", compress_level=effort, dpi=(DOTS_PER_INCH,) * 2)
    return file.getvalue()
