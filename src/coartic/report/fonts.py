"""Fonts for the letters that matplotlib's own font lacks, such as Chinese."""

from contextlib import suppress
from functools import cache
from pathlib import Path

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

from coartic.figure_style import FONT


def further_fonts(letters: frozenset[str]) -> tuple[list[str], str]:
    """The families that these letters need besides the usual one, and the letters none has."""
    usual = font_manager.get_font(font_manager.findfont(FONT))
    lacking = sorted(c for c in letters if c.isprintable() and not usual.get_char_index(ord(c)))
    families = {letter: _family_with(letter) for letter in lacking}
    missing = "".join(letter for letter, family in families.items() if not family)
    return list(dict.fromkeys(filter(None, families.values()))), missing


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
