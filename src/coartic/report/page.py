"""What every report is made of, and its rendering as one self-contained HTML file."""

import base64
import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from coartic.core.result import Result
from coartic.execution.parallel import Workers
from coartic.report.rendering import render_figures

MOST_ROWS_SHOWN = 200


@dataclass(frozen=True)
class Player:
    """Sounds to hear chopped, from `at` seconds. Each has a word, a rate and base-64 samples."""

    sounds: Sequence[Mapping[Any, Any]]
    at: float
    length: float


@dataclass(frozen=True)
class Picture:
    """A figure that is drawn only when it is saved, so that one at a time is in memory."""

    name: str
    caption: str
    draw: Callable[[], Figure]
    player: Player | None = None


@dataclass(frozen=True)
class Section:
    """`tables` names tables of the result, whose `hidden` columns are left to the CSV files."""

    title: str
    paragraphs: Sequence[str] = ()
    pictures: Sequence[Picture] = ()
    tables: Sequence[str] = ()
    is_folded: bool = False
    hidden: Sequence[str] = ()


@dataclass(frozen=True)
class Page:
    title: str
    warnings: Sequence[str]
    findings: Sequence[str]
    sections: Sequence[Section]
    # Further pages by their file names, each rendered only when it is saved.
    others: Mapping[str, Callable[[], str]] = field(default_factory=dict)


def picture_of(
    name: str, caption: str, plot: Callable[..., object], width: float, height: float
) -> Picture:
    """From a plot that takes `ax`, and a width and height in inches."""

    def draw() -> Figure:
        figure = Figure(figsize=(width, height), layout="constrained")
        plot(ax=figure.subplots())
        return figure

    return Picture(name, caption, draw)


def file_safe(label: str) -> str:
    """A short name that is harmless on any file system."""
    return re.sub(r"[^a-z0-9]+", "-", label.lower())[:40].strip("-")


def write_page(page: Page, result: Result, folder: Path, workers: Workers) -> None:
    """Write report.html, and each figure as PDF and PNG."""
    (folder / "figures").mkdir()
    pictures = [picture for section in page.sections for picture in section.pictures]
    images = {}
    drawn = render_figures([picture.draw for picture in pictures], workers)
    for picture, (png, pdf, width) in zip(pictures, drawn, strict=True):
        (folder / "figures" / f"{picture.name}.png").write_bytes(png)
        (folder / "figures" / f"{picture.name}.pdf").write_bytes(pdf)
        images[picture.name] = base64.b64encode(png).decode(), width
    script = ""
    if any(picture.player for picture in pictures):
        script = render("player.js")
    # The page's policy lets this one script run, and no other.
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    values = {"page": page, "result": result, "images": images, "script": script, "digest": digest}
    html = render("report.html", show_table=_show_table, **values)
    (folder / "report.html").write_text(html, encoding="utf-8")
    for name, other in page.others.items():
        (folder / name).write_text(other(), encoding="utf-8")


def render(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("coartic.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template).render(**values)


def _show_table(table: pd.DataFrame, hidden: Sequence[str]) -> dict[str, Any]:
    """Cells as text, without the columns that are wholly empty."""
    shown = table.head(MOST_ROWS_SHOWN)
    columns = {name: [_cell(str(name), value) for value in shown[name]] for name in shown}
    columns = {name: cells for name, cells in columns.items() if any(cells) and name not in hidden}
    return {
        "header": [(name, table[name].dtype.kind in "fi") for name in columns],
        "rows": list(zip(*columns.values(), strict=True)),
        "hidden": len(table) - len(shown),
    }


def _cell(column: str, value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if not isinstance(value, float):
        return str(value)
    if column == "chi_square" or column.startswith(("strength", "relative")):
        return f"{value:.2f}"
    return "<0.001" if column.startswith("p_") and value < 0.001 else f"{value:.3f}"
