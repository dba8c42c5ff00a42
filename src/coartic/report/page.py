"""What every report is made of, and its rendering as one self-contained HTML file.

Text is always shown as typed, except that the name of a table's file, such as onsets.csv, or of
one of `Page.others` becomes a link. `coartic.phrasing` writes the numbers in sentences.
"""

import base64
import gzip
import hashlib
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup
from matplotlib.figure import Figure

from coartic import phrasing
from coartic.core.result import Result
from coartic.execution.parallel import Workers
from coartic.io.output_folder import SIMULATION_RECORD
from coartic.report.rendering import render_figures
from coartic.report.table import Table, shown_columns

# Of tables, before they are compressed to about a third. The smallest are taken first.
MOST_BYTES_CARRIED = 3_000_000
VOICES = "This report holds recorded voices: share it only as far as their owners agreed."


@dataclass(frozen=True)
class Player:
    """Sounds to hear chopped, with a slider on the time axis of the picture above.

    Attributes:
        sounds: Each has a word, a rate and base-64 samples.
        at: Where the slider starts, in seconds.
        length: Where the picture's time axis ends, in seconds.
        margins: Above, right of, below and left of the axes, as shares of the picture's width.
    """

    sounds: Sequence[Mapping[Any, Any]]
    at: float
    length: float
    margins: Sequence[float]


@dataclass(frozen=True)
class Insert:
    """A section's own HTML and behaviour.

    Attributes:
        template: A file in templates/, which sees `values` and may have a <style> element. Pass
            data to the script as `<script type="application/json">{{ data | tojson }}</script>`
            or in attributes. Images and <audio> may have data: or blob: addresses. The class
            "screen-only" keeps an element out of print.
        values: The template's variables. It also has `phrasing`.
        script: A JavaScript file in templates/, run once as a module when the page has loaded.
            The page's policy allows no other script, no onclick attribute and no network.
    """

    template: str
    values: Mapping[str, Any] = field(default_factory=dict)
    script: str = ""


@dataclass(frozen=True)
class Picture:
    """A figure that is drawn only when it is saved, so that one at a time is in memory.

    Attributes:
        name: Of its files in figures/, without a suffix. See `file_safe`.
        draw: Makes the figure, perhaps in another process. Fixed margins are much quicker than
            a layout engine, and each axes and tick costs time.
    """

    name: str
    caption: str
    draw: Callable[[], Figure]
    player: Player | None = None


@dataclass(frozen=True)
class Section:
    """A heading in the contents list, then its paragraphs, insert, pictures and tables.

    Attributes:
        paragraphs: What the section shows, and the meaning of its terms. Never folded.
        tables: Each a `Table`, or a name in the result to show every column of a small one.
        is_folded: Whether pictures, tables and insert wait for a click. Print unfolds them.
        insert: The section's own HTML and script, which come straight after the paragraphs.
        pictures_shown: How many pictures are seen at first. The others wait for a click.
    """

    title: str
    paragraphs: Sequence[str] = ()
    pictures: Sequence[Picture] = ()
    tables: Sequence[Table | str] = ()
    is_folded: bool = False
    insert: Insert | None = None
    pictures_shown: int | None = None


@dataclass(frozen=True)
class Page:
    """A report. The warnings and findings lead it, and are also the terminal's summary.

    Attributes:
        warnings: Reasons to doubt the findings, each with what to do.
        findings: The answer, in sentences.
        sections: The evidence for the answer first.
        others: Further pages by their file names, each made with `render` when it is saved.
        methods: A paragraph fit for a paper. It becomes the last section, "Methods".
    """

    title: str
    warnings: Sequence[str]
    findings: Sequence[str]
    sections: Sequence[Section]
    others: Mapping[str, Callable[[], str]] = field(default_factory=dict)
    methods: str = ""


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


def is_simulated(result: Result) -> bool:
    return any(name.endswith(SIMULATION_RECORD) for name in result.inputs)


def write_page(
    page: Page,
    result: Result,
    folder: Path,
    workers: Workers,
    write_rest: Callable[[], None] = lambda: None,
) -> None:
    """Write report.html, and each figure as PDF and PNG.

    `write_rest` puts the tables in `folder`, while other processes begin to draw.
    """
    (folder / "figures").mkdir()
    sections = [*page.sections, *[Section("Methods", [page.methods])] * bool(page.methods)]
    pictures = [picture for section in sections for picture in section.pictures]
    drawn = render_figures([picture.draw for picture in pictures], workers, meanwhile=write_rest)
    images = dict(zip((picture.name for picture in pictures), drawn, strict=True))
    for name, image in images.items():
        (folder / "figures" / f"{name}.png").write_bytes(image.png)
        (folder / "figures" / f"{name}.pdf").write_bytes(image.pdf)
    scripts = ["page.js", *["player.js"] * any(picture.player for picture in pictures)]
    scripts += [s.insert.script for s in sections if s.insert and s.insert.script]
    links = _Links([*(f"{name}.csv" for name in result.tables), *page.others])
    html = render(
        "report.html",
        scripts,
        page=page,
        sections=sections,
        result=result,
        images=images,
        linked=links.within,
        tables_of=lambda section: _tables(section, result),
        inserted=lambda insert: Markup(render(insert.template, **insert.values)),
        carried=lambda: _carried(folder, links.used, images),
    )
    (folder / "report.html").write_text(html, encoding="utf-8")
    for name, other in page.others.items():
        (folder / name).write_text(other(), encoding="utf-8")


def render(template: str, scripts: Iterable[str] = (), /, **values: Any) -> str:
    """Fill a template. One that extends base.html may run `scripts`, which are in templates/."""
    folder = files("coartic.report") / "templates"
    sources = [(folder / name).read_text("utf-8") for name in dict.fromkeys(scripts)]
    by_digest = {_base64(hashlib.sha256(source.encode()).digest()): source for source in sources}
    return _environment().get_template(template).render(scripts=by_digest, **values)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("coartic.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = _base64
    environment.globals["phrasing"] = phrasing
    return environment


class _Links:
    """Turns the names of files into links, and remembers which were used."""

    def __init__(self, names: Collection[str]) -> None:
        self.pattern = re.compile(rf"(?<![\w/\\.-])({'|'.join(map(re.escape, names))})\b")
        self.used: dict[str, None] = {}

    def within(self, text: str) -> Markup:
        parts = self.pattern.split(text)
        self.used |= dict.fromkeys(parts[1::2])
        parts[1::2] = [Markup('<a href="{0}">{0}</a>').format(name) for name in parts[1::2]]
        return Markup().join(parts)


def _tables(section: Section, result: Result) -> Iterable[tuple[Table, int, list[Any]]]:
    """Each table that has rows, with their number and its columns."""
    for given in section.tables:
        table = Table(given) if isinstance(given, str) else given
        rows = result.tables.get(table.name) if table.rows is None else table.rows
        if rows is not None and len(rows):
            yield table, len(rows), shown_columns(table, rows)


def _carried(folder: Path, linked: Iterable[str], figures: Iterable[str]) -> dict[str, bytes]:
    """The files that travel inside the page, so that their links work when it is sent alone."""
    names, room = [f"figures/{name}.pdf" for name in figures], MOST_BYTES_CARRIED
    tables = [name for name in linked if name.endswith(".csv")]
    for size, name in sorted(((folder / name).stat().st_size, name) for name in tables):
        names += [name] * ((room := room - size) >= 0)
    return {name: gzip.compress((folder / name).read_bytes(), 3, mtime=0) for name in names}


def _base64(data: bytes) -> Markup:
    return Markup(base64.b64encode(data).decode())
