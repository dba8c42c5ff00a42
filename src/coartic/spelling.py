"""The one way in which names are compared and listed."""

import unicodedata
from collections.abc import Iterable, Sequence


def tidy(text: str) -> str:
    """One spelling for text that looks the same: composed accents, and no stray spaces."""
    return unicodedata.normalize("NFC", text.replace("\u00a0", " ").strip(" \t\n\u200b\ufeff"))


def fold(text: str) -> str:
    """The same, without letter case."""
    return tidy(text).casefold()


def matching(typed: str, names: Iterable[str]) -> list[str]:
    """The names that `typed` may mean. Case matters only where it tells them apart, as in SAMPA."""
    alike = [name for name in names if fold(name) == fold(typed)]
    return [name for name in alike if tidy(name) == tidy(typed)] or alike


def first_spellings(names: Iterable[str]) -> dict[str, str]:
    """Each name, and the first one that differs from it at most in case: S1 and s1 are one."""
    firsts: dict[str, str] = {}
    return {name: firsts.setdefault(fold(name), tidy(name)) for name in dict.fromkeys(names)}


def some_of(names: Sequence[str], most: int = 12) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most} more" * (len(names) > most)
