"""What was said, and in which stretch of each recording."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from coartic.core.corpus import Exclusion
from coartic.core.tier import Interval, Tier, find_tier, is_silence, usual_tier
from coartic.core.token import Token
from coartic.errors import InputError
from coartic.io.corrections import UTTERANCES
from coartic.io.segmented import text_of
from coartic.spelling import fold

# An alignment's time grows with the square of its length, which hardly shows below this.
LONGEST_S = 30.0
# As much of a pause as is kept beside a stretch of speech.
MARGIN_S = 0.5


def transcribed(
    tokens: Sequence[Token], tier: str | None
) -> tuple[list[Token], list[Exclusion], Counter[str]]:
    """A token with a `text` for each utterance, those without one, and where the texts are from."""

    # A table's rows share their recording's labels.
    read: dict[int, Sequence[Tier]] = {}

    def tiers_of(token: Token) -> Sequence[Tier]:
        if id(token.annotation) not in read:
            read[id(token.annotation)] = token.read_tiers()
        return read[id(token.annotation)]

    utterances, excluded, sources = [], [], Counter[str]()
    for token in tokens:
        try:
            source, said = _said(token, tier, tiers_of)
        except InputError as error:
            excluded.append(Exclusion.of(token, str(error)))
            continue
        utterances += said
        sources[source] += 1
    return utterances, excluded, sources


def _said(
    token: Token, name: str | None, tiers_of: Callable[[Token], Sequence[Tier]]
) -> tuple[str, list[Token]]:
    # A tier of words is named to choose a speaker, and yields to a transcript.
    if not name or usual_tier([Tier(name, ())], "words"):
        if text := text_of(token):
            return "the column text", [_saying(token, text)]
        if token.transcript and (text := token.transcript()):
            return "text files", [_saying(token, text)]
    tiers = tiers_of(token) if token.annotation or name else ()
    if name or any(fold(tier.kind) == UTTERANCES for tier in tiers):
        tier = find_tier(tiers, name or UTTERANCES, token.annotation_name, kind=UTTERANCES)
    elif words := usual_tier(tiers, "words"):
        tier = words
    elif token.word:
        return "the column word", [_saying(token, token.word)]
    else:
        raise InputError(
            "It has no transcript. Put one in a .txt file with the same name, or name a tier of "
            "utterances with --tier."
        )
    if tier.is_points:
        raise InputError(f"The tier {tier.name!r} has points. Name a tier of intervals.")
    start, end = token.start or 0.0, token.end or float("inf")
    spoken = [
        item
        for item in tier.intervals
        if start <= (item.start + item.end) / 2 < end and not is_silence(item.label)
    ]
    if not spoken:
        raise InputError(f"Nothing of it is labelled on the tier {tier.name!r}. Add what was said.")
    if usual_tier([tier], "words"):
        said = [_saying(token, " ".join(item.label for item in spoken))]
    else:
        said = [part_of(token, item) for item in spoken]
    return f"the tier {tier.kind}", [replace(part, annotation=token.annotation) for part in said]


def _saying(token: Token, text: str) -> Token:
    """Labels that play no part may be an earlier alignment, which this one is free to replace."""
    return replace(token, metadata={"text": text}, annotation=None, transcript=None)


def part_of(token: Token, said: Interval) -> Token:
    recording = token.recording or token.name
    name = f"{recording if token.start else token.name} at {said.start:.3f} s"
    part = replace(token, name=name, recording=recording, start=said.start, end=said.end)
    return replace(part, metadata={"text": said.label})


def cut_at_pauses(words: Sequence[Interval]) -> list[Interval]:
    """Stretches of at most LONGEST_S of speech, parted at the longest pauses, with their words."""
    starts, ends = np.array([word[:2] for word in words]).T
    pauses = (starts[1:] - ends[:-1]).round(6)
    margins = np.minimum(np.r_[np.inf, pauses / 2, np.inf], MARGIN_S)

    def parted(first: int, stop: int) -> list[Interval]:
        if stop - first == 1 or ends[stop - 1] - starts[first] <= LONGEST_S:
            text = " ".join(word.label for word in words[first:stop])
            return [Interval(starts[first] - margins[first], ends[stop - 1] + margins[stop], text)]
        # Among equal pauses, the one nearest the middle.
        cut = max(range(first + 1, stop), key=lambda n: (pauses[n - 1], min(n - first, stop - n)))
        return parted(first, cut) + parted(cut, stop)

    return parted(0, len(words))
