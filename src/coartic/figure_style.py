"""One look for every figure."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import matplotlib
from matplotlib import font_manager
from matplotlib.axes import Axes

# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, RED, GREEN, PURPLE, ORANGE, SKY = (
    "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9",
)  # fmt: skip
GREY = "#666666"
# DejaVu Sans comes with matplotlib and has IPA. The rest add other scripts where installed.
_FONTS = (
    "DejaVu Sans", "Noto Sans CJK SC", "Noto Sans CJK JP", "Microsoft YaHei", "PingFang SC",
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
