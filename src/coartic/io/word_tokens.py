"""Tokens of target words, cut from annotated recordings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from coartic.core.corpus import Corpus, Exclusion
from coartic.core.tier import TOUCHING_S, Interval, Tier, find_tier, is_silence, usual_tier
from coartic.core.token import Token
from coartic.errors import InputError
from coartic.io.spans import folded_words, moved_by
from coartic.settings.layout import Layout
from coartic.spelling import fold, tidy

# After a longer pause, the word before is no carrier.
LONGEST_PAUSE_S = 0.3


def cut_words(utterances: Corpus, layout: Layout) -> Corpus:
    """A token for each target word, with its neighbours as the columns `previous` and `next`."""
    tokens: list[Token] = []
    excluded, unused, labels, unread = list(utterances.excluded), list(utterances.unused), set(), []
    for utterance in utterances.tokens:
        try:
            tiers = utterance.read_tiers()
            tier = find_tier(tiers, layout.tier, utterance.annotation_name, kind="words")
            words = [
                i._replace(label=tidy(i.label)) for i in tier.intervals if not is_silence(i.label)
            ]
            outcomes = list(_cut(utterance, words, tier, tiers, layout))
        except InputError as error:
            unread.append(Exclusion.of(utterance, str(error)))
            continue
        labels |= {word.label for word in words}
        tokens += [outcome for outcome in outcomes if isinstance(outcome, Token)]
        excluded += [outcome for outcome in outcomes if isinstance(outcome, Exclusion)]
        unused += [] if outcomes else [(utterance.name, "It has none of the target words.")]
    if len(unread) == len(utterances):
        first = [*unread, *excluded][0]
        raise InputError(f"No recording has usable labels. {first.token}: {first.reason}")
    starts, idle = _describe_start(layout), len(unused) - len(utterances.unused)
    ends = {"word": "with the word", "next": "with the next word"}.get(
        layout.end, f"at {layout.end}"
    )
    ends = f"last {layout.duration:g} s" if layout.duration else f"end {ends}"
    notes = [
        *utterances.notes,
        f"Words are on the tier {tier.kind!r}. Tokens start at {starts}, and {ends}.",
    ]
    notes += [f"Recordings with no target word: {idle}."] * bool(idle)
    return Corpus(
        tuple(tokens),
        (*excluded, *unread),
        utterances.sources,
        sorted(labels),
        starts,
        notes,
        unused,
    )


def _describe_start(layout: Layout) -> str:
    places = {"word": "the target word", "previous": "the word before the target"}
    tier, _, label = layout.start.partition(":")
    place = places.get(layout.start, f"the label {label!r} on the tier {tier!r}")
    return moved_by(layout.offset, f"the start of {place}")


def _cut(
    utterance: Token,
    words: Sequence[Interval],
    tier: Tier,
    tiers: Sequence[Tier],
    layout: Layout,
) -> Iterator[Token | Exclusion]:
    targets, after = folded_words(layout.words), folded_words(layout.after)
    marks = {rule: _marks(rule, tiers, utterance) for rule in (layout.start, layout.end)}
    phones = usual_tier(tiers, "phones")
    first_phone_end = {round(p.start, 3): p.end for p in phones.intervals} if phones else {}
    # TIMIT's words overlap by design, where they share a phone.
    is_timit = utterance.annotation_name.lower().endswith((".phn", ".wrd"))
    checked = filter(None, [None if is_timit else tier, phones])
    overlaps = [
        item
        for checked_tier in checked
        for item in checked_tier.overlaps(utterance.annotation_name)
    ]
    last_target_end = float("-inf")
    for before, word, following in zip([None, *words], words, [*words[1:], None], strict=False):
        previous = before.label if before else ""
        if (targets and fold(word.label) not in targets) or (after and fold(previous) not in after):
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
            if faults := [item.label for item in overlaps if item.start < end and item.end > start]:
                raise InputError(" ".join(dict.fromkeys(faults)))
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
    labels = (tidy(item.label) for item in tier.intervals)
    found = zip(tier.intervals, labels, strict=True)
    return [item for item, text in found if text and tidy(label) in ("", text)]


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
    eligible = [m for m in marks if earliest - TOUCHING_S <= m.start <= word.start + TOUCHING_S]
    if not eligible:
        raise InputError(f"No {layout.start} comes before it. Add that label.")
    return eligible[-1].start + layout.offset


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
