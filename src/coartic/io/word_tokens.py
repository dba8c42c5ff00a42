"""Tokens of target words, cut from annotated recordings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from coartic.core.corpus import Corpus, Exclusion
from coartic.core.tier import Interval, Tier, find_tier, is_silence, usual_tier
from coartic.core.token import Token
from coartic.errors import InputError
from coartic.io.layout import Layout
from coartic.io.table import tidy_text

# After a longer pause, the word before is no carrier.
LONGEST_PAUSE_S = 0.3
# Boundaries on two tiers that lie this close are the same boundary.
TOUCHING_S = 0.001


def cut_words(utterances: Corpus, layout: Layout) -> Corpus:
    """A token for each target word, with its neighbours as the columns `previous` and `next`."""
    typed = [*layout.words, *(part for word in layout.words for part in re.split("[+,]", word))]
    targets = {tidy_text(word).casefold() for word in typed}
    tokens: list[Token] = []
    excluded, labels, unread = list(utterances.excluded), set(), []
    for utterance in utterances.tokens:
        try:
            tiers = utterance.read_tiers()
            for own, tier in _word_tiers(utterance, tiers, layout):
                words = [i._replace(label=tidy_text(i.label)) for i in tier.intervals]
                words = [word for word in words if not is_silence(word.label)]
                labels |= {word.label for word in words}
                for outcome in _cut(own, words, tiers, targets, layout):
                    tokens.append(outcome) if isinstance(outcome, Token) else excluded.append(
                        outcome
                    )
        except InputError as error:
            unread.append(Exclusion.of(utterance, str(error)))
    if len(unread) == len(utterances):
        first = [*unread, *excluded][0]
        raise InputError(f"No recording has usable labels. {first.token}: {first.reason}")
    vocabulary, starts = tuple(sorted(labels)), _describe_start(layout)
    return Corpus(tuple(tokens), (*excluded, *unread), utterances.sources, vocabulary, starts)


def _describe_start(layout: Layout) -> str:
    places = {"word": "the target word", "previous": "the word before the target"}
    tier, _, label = layout.start.partition(":")
    place = "the start of " + places.get(layout.start, f"the label {label!r} on the tier {tier!r}")
    side = "before" if layout.offset < 0 else "after"
    return f"a point {1000 * abs(layout.offset):g} ms {side} {place}" if layout.offset else place


def _word_tiers(
    utterance: Token, tiers: Sequence[Tier], layout: Layout
) -> Iterator[tuple[Token, Tier]]:
    """An aligner names the tiers of a dialogue "speaker - words"."""
    ending = f" - {layout.tier or 'words'}".casefold()
    by_speaker = [tier for tier in tiers if tier.name.casefold().endswith(ending)]
    for tier in by_speaker:
        yield replace(utterance, speaker=tier.name[: -len(ending)]), tier
    if not by_speaker:
        yield utterance, find_tier(tiers, layout.tier, utterance.annotation_name, kind="words")


def _cut(
    utterance: Token,
    words: Sequence[Interval],
    tiers: Sequence[Tier],
    targets: set[str],
    layout: Layout,
) -> Iterator[Token | Exclusion]:
    after = {tidy_text(word).casefold() for word in layout.after}
    marks = {rule: _marks(rule, tiers, utterance) for rule in (layout.start, layout.end)}
    phones = usual_tier(tiers, "phones")
    first_phone_end = {round(p.start, 3): p.end for p in phones.intervals} if phones else {}
    last_target_end = float("-inf")
    for before, word, following in zip([None, *words], words, [*words[1:], None], strict=False):
        previous = before.label if before else ""
        if (targets and word.label.casefold() not in targets) or (
            after and previous.casefold() not in after
        ):
            continue
        token = replace(
            utterance,
            name=f"{utterance.name} at {word.start:.10g} s",
            word=word.label,
            landmark=word.start,
            landmark_end=first_phone_end.get(round(word.start, 3)),
            metadata={
                **utterance.metadata,
                "previous": previous,
                "next": following.label if following else "",
            },
        )
        try:
            start = _start(word, before, marks[layout.start], last_target_end, layout)
            end = (
                start + layout.duration if layout.duration else _end(word, following, marks, layout)
            )
            if end <= start:
                raise InputError("It would end before it starts. Check start, end and offset.")
            yield replace(token, start=round(start, 9), end=round(end, 9))
        except InputError as error:
            yield Exclusion.of(token, str(error))
        last_target_end = word.end


def _marks(rule: str, tiers: Sequence[Tier], utterance: Token) -> list[Interval]:
    """The intervals or points that TIER:LABEL names. An empty LABEL means any that has one."""
    if ":" not in rule:
        return []
    name, _, label = rule.partition(":")
    tier = find_tier(tiers, name, utterance.annotation_name, kind="words")
    labels = (tidy_text(item.label) for item in tier.intervals)
    found = zip(tier.intervals, labels, strict=True)
    return [item for item, text in found if text and tidy_text(label) in ("", text)]


def _start(
    word: Interval, before: Interval | None, marks: list[Interval], earliest: float, layout: Layout
) -> float:
    if layout.start == "word":
        return word.start + layout.offset
    if layout.start == "previous":
        if before is None:
            raise InputError("No word comes before it. Start at the word, with a negative offset.")
        if (pause := word.start - before.end) > LONGEST_PAUSE_S:
            raise InputError(f"A pause of {pause:.2f} s parts it from the word before.")
        return before.start + layout.offset
    # A mark that belongs to an earlier target must not be borrowed.
    own = [m for m in marks if earliest - TOUCHING_S <= m.start <= word.start + TOUCHING_S]
    if not own:
        raise InputError(f"No {layout.start} comes before it. Add that label.")
    return own[-1].start + layout.offset


def _end(
    word: Interval, following: Interval | None, marks: dict[str, list[Interval]], layout: Layout
) -> float:
    if layout.end == "word":
        return word.end
    later = [following] if layout.end == "next" else marks[layout.end]
    for mark in later:
        if mark and mark.end > word.start + TOUCHING_S:
            return mark.end
    raise InputError(f"No {'word' if layout.end == 'next' else layout.end} comes after it.")
