"""Settling a recipe, once, from a sample of a study's tokens."""

from collections.abc import Sequence
from dataclasses import replace

from coartic.core.token import Token
from coartic.errors import InputError, match_name
from coartic.features.kinds import KINDS
from coartic.features.kinds.custom import Custom
from coartic.features.recipe import MOST_CHANNELS, Kind, Recipe


def plan(tokens: Sequence[Token], wish: Recipe) -> Recipe:
    """By default a study's tracks are used if most tokens have them, and otherwise MFCCs."""
    asked = [
        Custom(item)
        if callable(item)
        else KINDS[match_name(item, KINDS, "feature", place="coartic")]
        for item in wish.features
    ]
    having = {
        is_audio: sum(any(s.is_audio == is_audio for s in token.signals) for token in tokens)
        for is_audio in (False, True)
    }
    for kind in asked:
        if tokens and not having[kind.from_audio]:
            needed = "audio" if kind.from_audio else "tracks"
            raise InputError(f"{_name(kind)} needs {needed}. There is none.")
    # A stray export among many recordings does not make it a study of tracks.
    usual = next(k for k in KINDS.values() if k.from_audio or 2 * having[False] > len(tokens))
    possible = [kind for kind in KINDS.values() if having[kind.from_audio]]
    offered = {
        kind: kind.offers(tokens, wish)
        for kind in asked or (possible if wish.channels else []) or [usual]
    }
    sources: dict[Kind, list[str]] = {}
    if unread := [
        kind for kind, (every, _) in offered.items() if not every and kind in (asked or [usual])
    ]:
        # Nothing could be read. Measuring each token then lists its own reason.
        sources[unread[0]] = list(wish.channels)
    elif wish.channels:
        kind_of = {name: kind for kind in reversed(offered) for name in offered[kind][0]}
        for name in dict.fromkeys(match_name(c, kind_of, "channel") for c in wish.channels):
            sources.setdefault(kind_of[name], []).append(name)
    else:
        sources = {kind: list(default) for kind, (_, default) in offered.items()}
    channels = [name for names in sources.values() for name in names]
    if len(set(channels)) < len(channels):
        raise InputError("The tracks and the audio features share channel names. Choose channels.")
    if len(channels) > MOST_CHANNELS:
        raise InputError(
            f"There are {len(channels):,} channels, and the limit is {MOST_CHANNELS:,}. Keep fewer."
        )
    recipe = replace(wish, features=list(map(_name, sources)), channels=channels, sources=sources)
    for kind in sources:
        recipe = kind.settle(recipe, tokens)
    return recipe


def require_use(wish: Recipe, recipe: Recipe) -> None:
    """Raises InputError for an option that is meant for a kind of feature that is not used."""
    for name, kind in KINDS.items():
        for option in kind.options if kind not in recipe.sources else ():
            if getattr(wish, option):
                raise InputError(
                    f"The option {option} is for {kind.title}. Give --features {name}, or "
                    "leave it out."
                )


def _name(kind: Kind) -> str:
    if isinstance(kind, Custom):
        return getattr(kind.function, "__name__", "function")
    return next(name for name, known in KINDS.items() if known == kind)
