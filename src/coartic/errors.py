"""The errors that coartic raises on purpose."""

import sys
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from importlib.util import find_spec

from coartic.spelling import fold, matching, some_of, tidy

MOST_CHOICES_LISTED = 30


class CoarticError(Exception):
    """Something that the user can put right. The message gives place, problem and remedy."""


class InputError(CoarticError):
    """A file, table or setting that cannot be used as it is."""


def offer_choices(wanted: str, choices: Iterable[str], plural: str) -> str:
    """The end of an error message: the nearest valid choice, then all of them."""
    names = list(dict.fromkeys(choices))
    folded = {fold(name): name for name in names}
    nearest = get_close_matches(fold(wanted), folded, n=1, cutoff=0.5)
    hint = f"Did you mean {folded[nearest[0]]!r}? " if nearest else ""
    listed = some_of(names, MOST_CHOICES_LISTED) or "(none)"
    return f"{hint}The {plural} are: {listed}."


def match_name(typed: str, names: Collection[str], noun: str, *, place: str = "The study") -> str:
    """The one of `names` that a user means, or an InputError that offers the nearest."""
    typed = tidy(typed)
    matches = [typed] if typed in names else matching(typed, names)
    if len(matches) != 1:
        raise InputError(
            f"{place} has no {noun} {typed!r}. " + offer_choices(typed, names, f"{noun}s")
        )
    return matches[0]


def require_extra(module: str, extra: str) -> None:
    """Raise CoarticError, with the command that installs it, unless `module` can be imported."""
    if find_spec(module) is None:
        raise CoarticError(
            f"This needs the {extra} extra. In coartic's folder, install it with: "
            f'{sys.executable} -m pip install ".[{extra}]"'
        )
