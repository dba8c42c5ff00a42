"""The options that choose and cut tokens, applied to those of a table."""

import re
from collections.abc import Sequence
from dataclasses import replace

from coartic.core.corpus import Corpus, Exclusion
from coartic.core.token import Token, describe_starts
from coartic.errors import InputError, offer_choices
from coartic.settings.layout import Layout
from coartic.spelling import fold


def folded_words(typed: Sequence[str]) -> set[str]:
    """Both a pool such as bee+dee, and the words in it."""
    return {fold(part) for word in typed for part in (word, *re.split("[+,]", word))}


def moved_by(offset: float, place: str) -> str:
    side = "before" if offset < 0 else "after"
    return f"a point {1000 * abs(offset):g} ms {side} {place}" if offset else place


def choose_and_cut(corpus: Corpus, layout: Layout) -> Corpus:
    tokens, excluded = list(corpus.tokens), list(corpus.excluded)
    if words := folded_words(layout.words):
        tokens = [token for token in tokens if fold(token.word) in words]
        excluded = [row for row in excluded if fold(row.word) in ("", *words)]
        if not tokens and not excluded:
            choices = offer_choices(layout.words[0], corpus.words, "words")
            raise InputError(f"The table has none of the words that were asked for. {choices}")
    if after := folded_words(layout.after):
        columns = {name for token in tokens for name in token.metadata if fold(name) == "previous"}
        if not columns:
            raise InputError("after needs a column named previous. Add it, or leave after out.")
        tokens = [token for token in tokens if fold(token.metadata[min(columns)]) in after]
    if not layout.offset and not layout.duration:
        return replace(corpus, tokens=tuple(tokens), excluded=tuple(excluded))
    cut = []
    for token in tokens:
        try:
            cut.append(_cut(token, layout))
        except InputError as error:
            excluded.append(Exclusion.of(token, str(error)))
    starts = moved_by(layout.offset, describe_starts(tokens))
    lasting = f", and last {layout.duration:g} s" if layout.duration else ""
    notes = [*corpus.notes, f"Tokens start at {starts}{lasting}."]
    return replace(corpus, tokens=tuple(cut), excluded=tuple(excluded), starts=starts, notes=notes)


def _cut(token: Token, layout: Layout) -> Token:
    if (start := token.start) is None:
        start = max(
            0.0 if signal.is_audio else signal.read(None, None).start for signal in token.signals
        )
    start = round(start + layout.offset, 9)
    end = round(start + layout.duration, 9) if layout.duration else token.end
    if end is not None and end <= start:
        raise InputError("It would end before it starts. Check the offset.")
    return replace(token, start=start, end=end)
