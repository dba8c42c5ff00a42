"""The fonts of a figure: a small one that is quick to embed, or more for such as Chinese."""

import atexit
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import matplotlib
from fontTools import subset  # type: ignore[import-untyped]
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

from coartic.figure_style import FONT

# Latin and IPA letters and some signs, none of which needs a font's tables of placement.
PLAIN = frozenset([*map(chr, [*range(0x20, 0x180), *range(0x250, 0x300)]), *"\n–−′→…βθχ"])


def choose_fonts(figure: Figure) -> str:
    """Give the figure's text fonts that have its letters. Returns the letters that none has."""
    texts = list(_texts(figure))
    letters = set("".join(text.get_text() for text in texts))
    if letters <= PLAIN:
        for font in (text.get_fontproperties() for text in texts):
            if font.get_family()[0] == FONT and font.get_weight() == font.get_style() == "normal":
                font.set_file(_plain_font())
        return ""
    usual = font_manager.get_font(font_manager.findfont(FONT))
    lacking = sorted(c for c in letters if c.isprintable() and not usual.get_char_index(ord(c)))
    if families := list(dict.fromkeys(filter(None, map(_family_with, lacking)))):
        for text in texts:
            text.set_fontfamily([*text.get_fontfamily(), *families])
        # Many such fonts are not TrueType, which is all that type 42 can hold.
        matplotlib.rcParams["pdf.fonttype"] = 3
    return "".join(letter for letter in lacking if not _family_with(letter))


def _texts(artist: Artist) -> Iterator[Text]:
    if isinstance(artist, Text):
        yield artist
    elif artist.get_visible():
        if isinstance(artist, Axis):
            # Ticks get their text only when asked.
            artist.get_majorticklabels()
        for child in artist.get_children():
            yield from _texts(child)


@cache
def _plain_font() -> Path:
    """Every PDF cuts its letters out of a font, and from the whole one that is half of its time."""
    options = subset.Options(
        layout_features=[], legacy_kern=True, notdef_outline=True, hinting=False
    )
    options.drop_tables += ["FFTM", "GDEF", "GPOS", "GSUB", "MATH"]
    path, cutter = Path(tempfile.mkdtemp(), "plain.ttf"), subset.Subsetter(options)
    atexit.register(shutil.rmtree, path.parent, ignore_errors=True)
    with subset.load_font(font_manager.findfont(FONT), options) as font:
        cutter.populate(unicodes=map(ord, PLAIN))
        cutter.subset(font)
        subset.save_font(font, path, options)
    return path


@cache
def _family_with(letter: str) -> str:
    """Files are searched, because matplotlib's list never learns of a newly installed font."""
    for path in _font_files():
        # Some files are damaged, or hold pictures and no outlines.
        with suppress(OSError, RuntimeError, NotImplementedError):
            if (font := FT2Font(path)).get_char_index(ord(letter)):
                return _registered(path, font.family_name)
    return ""


@cache
def _registered(path: str, family: str) -> str:
    font_manager.fontManager.addfont(path)
    return family


@cache
def _font_files() -> list[str]:
    """Plain faces first. Last Resort has a box for every letter."""
    names = {path: Path(path).name.lower() for path in font_manager.findSystemFonts()}
    paths = [path for path, name in names.items() if "lastresort" not in name]
    return sorted(paths, key=lambda p: ("sans" not in names[p], "bold" in names[p], p))
