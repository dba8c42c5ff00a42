"""One look for every figure."""

import textwrap
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache

import matplotlib
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, MaxNLocator

# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, RED, GREEN, PURPLE, ORANGE, SKY = (
    "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9",
)  # fmt: skip
GREY = "#666666"
# DejaVu Sans comes with matplotlib and has IPA. The rest add other scripts where installed.
FONT = "DejaVu Sans"
_FONTS = (
    FONT, "Noto Sans CJK SC", "Noto Sans CJK JP", "Microsoft YaHei", "PingFang SC",
    "Arial Unicode MS", "Noto Sans",
)  # fmt: skip


@cache
def _installed_fonts() -> list[str]:
    installed = set(font_manager.get_font_names())
    return [name for name in _FONTS if name in installed]


@contextmanager
def figure_style() -> Iterator[None]:
    """Also a decorator. Labels are drawn as typed, even those with dollar signs."""
    with matplotlib.rc_context(
        {
            "font.family": _installed_fonts(),
            "font.size": 9,
            "text.parse_math": False,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.titlesize": 10,
            # Finding a title's place measures every label of its axes.
            "axes.titley": 1.0,
            "legend.frameon": False,
            "legend.fontsize": 8,
            "pdf.fonttype": 42,
        }
    ):
        yield


def new_axes() -> Axes:
    """Axes that a notebook or `pyplot.show()` will display."""
    from matplotlib import pyplot

    return pyplot.subplots(layout="constrained")[1]


def in_milliseconds(axis: Axis, most_ticks: int = 6) -> None:
    """Number in milliseconds an axis whose data are seconds."""
    axis.set_major_locator(MaxNLocator(most_ticks, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(_milliseconds))


def wrapped(label: str, letters: int) -> str:
    """On lines about as wide as so many Latin letters, broken at spaces and hyphens if it can."""
    width = max(1, letters * len(label) // max(1, _width(label)))
    return textwrap.fill(label, width, drop_whitespace=False)


def inches_for(labels: Iterable[str], points: float = 9) -> float:
    """About the width of the longest line, to make room for users' words."""
    lines = (line for label in labels for line in label.splitlines())
    return 0.6 * points / 72 * max(map(_width, lines), default=0)


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)


def _milliseconds(seconds: float, _: int) -> str:
    return f"{round(1000 * seconds, 3):zg}".replace("-", "−")
