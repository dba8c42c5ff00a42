"""Giving each utterance its word, or the reason why it has none."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from coartic.execution.parallel import Workers
from coartic.segment.likeness import MOST_STRANGE, Likeness
from coartic.segment.matching import Match, Matcher, Take
from coartic.segment.misfit import require_fit, require_same_count
from coartic.segment.recording import Recording, Utterance
from coartic.segment.utterances import UNUSUAL_LENGTH
from coartic.spelling import matching

# A speaker with fewer prompts of a word is compared with the others.
FEWEST_REPETITIONS = 4
# Recordings are compared in groups of about this many utterances, to keep the time in proportion.
MOST_COMPARED = 2_000
UNLIKELY = 0.05


def label(
    recordings: Sequence[Recording], prompts: Path, workers: Workers, *, in_order: bool
) -> None:
    """Fill in each utterance's prompt, word and note."""
    if in_order:
        for recording in recordings:
            said = [
                item
                for item in recording.utterances
                if item.typed or (item.is_voiced and item.typed is None)
            ]
            for item in recording.utterances:
                item.note = "It has no voice: perhaps a cough."
            require_same_count(recording, said, prompts)
            for number, (item, word) in enumerate(
                zip(said, recording.script.prompts["word"], strict=True)
            ):
                item.prompt, item.word, item.note = number, word, ""
    else:
        work = partial(_label_group, prompts=prompts)
        groups = _groups(recordings)
        done = workers.map(work, groups, stage="Matching prompts")
        # A cluster works on copies.
        for recording, labelled in zip(chain(*groups), chain(*done), strict=True):
            recording.utterances[:] = labelled.utterances
    _drop_false_starts(recordings)
    vocabulary = {word for recording in recordings for word in recording.script.prompts["word"]}
    for item in (item for recording in recordings for item in recording.utterances):
        if item.typed == "":
            item.word, item.note = "", "It has no label in the corrected TextGrid."
        elif item.typed:
            known = matching(item.typed, vocabulary)
            item.word = known[0] if len(known) == 1 else item.typed
            item.note = "" if len(known) == 1 else "This word is in no prompt. Check its spelling."


def _drop_false_starts(recordings: Sequence[Recording]) -> None:
    """A quick restart is found as one long utterance, whose start would be the false one's."""
    alike: dict[tuple[str, str], list[Utterance]] = {}
    for script, _, utterances, _ in recordings:
        for item in (item for item in utterances if item.word and item.typed is None):
            alike.setdefault((script.speaker, item.word), []).append(item)
    for items in alike.values():
        usual = np.median([item.sounding for item in items])
        for item in items:
            if not (last := item.after_pause) or item.sounding < UNUSUAL_LENGTH * usual:
                continue
            if min(last.sounding, item.sounding - last.sounding) > usual / UNUSUAL_LENGTH:
                item.word, item.note = "", "It seems to be two utterances with a short pause."
            elif last.sounding > max(usual / UNUSUAL_LENGTH, item.sounding - last.sounding):
                item.note = f"A false start or a noise at {item.start:.1f} s was cut off it."
                item.start, item.noise, item.level = last.start, last.noise, last.level


def _groups(recordings: Sequence[Recording]) -> list[list[Recording]]:
    by_speaker: dict[str, list[Recording]] = {}
    for recording in recordings:
        by_speaker.setdefault(recording.script.speaker, []).append(recording)
    groups: list[list[Recording]] = []
    pooled: list[Recording] = []
    for own in by_speaker.values():
        counts = Counter(word for recording in own for word in recording.script.prompts["word"])
        if np.median(list(counts.values())) >= FEWEST_REPETITIONS:
            groups.append(own)
        else:
            pooled += own
    parts = []
    for group in filter(None, [*groups, pooled]):
        count = sum(len(recording.utterances) for recording in group)
        size = -(-len(group) // max(1, round(count / MOST_COMPARED)))
        parts += [group[first : first + size] for first in range(0, len(group), size)]
    return parts


def _label_group(group: list[Recording], prompts: Path) -> list[Recording]:
    utterances = [item for recording in group for item in recording.utterances]
    vocabulary = sorted({word for recording in group for word in recording.script.prompts["word"]})
    takes, first = [], 0
    for recording in group:
        words = np.searchsorted(vocabulary, recording.script.prompts["word"].tolist())
        takes.append(Take(words, slice(first, first := first + len(recording.utterances))))
        if not recording.utterances:
            require_fit(recording, None, words, prompts)
    if not utterances:
        return group
    likeness = Likeness(
        np.stack([item.outline for item in utterances]),
        np.array([max(0.01, item.end - item.start) for item in utterances]),
        [recording.script.speaker for recording in group for _ in recording.utterances],
        np.array([item.is_voiced for item in utterances]),
    )
    known = (matching(item.typed, vocabulary) if item.typed else [] for item in utterances)
    typed = np.array([vocabulary.index(word[0]) if len(word) == 1 else -1 for word in known])
    for recording, take, found in zip(
        group, takes, Matcher(takes, likeness, typed).match(), strict=True
    ):
        require_fit(recording, found, take.words, prompts)
        for number, item in enumerate(recording.utterances):
            _describe(item, number, found, take.words, vocabulary)
    return group


def _describe(
    item: Utterance, number: int, found: Match, words: np.ndarray, vocabulary: list[str]
) -> None:
    item.prompt, chances = int(found.prompts[number]), found.sounds_like[number]
    likeliest = vocabulary[int(chances.argmax())]
    is_strange = found.strangeness[number] >= MOST_STRANGE
    if item.prompt < 0:
        is_prompt = found.strangeness[number] < 1 and chances.max() > 0.5
        item.note = (
            f"An extra reading, probably of “{likeliest}”."
            if is_prompt
            else "It matches no prompt: perhaps talk, a false start or an extra reading."
        )
        return
    word, item.certainty = vocabulary[words[item.prompt]], float(found.certainty[number])
    if found.is_doubtful[number]:
        item.note = f"Perhaps “{word}”, but the reading may have slipped here."
        return
    item.word = word
    if is_strange:
        item.note = "It is unlike the other utterances, in length or sound."
    elif chances[words[item.prompt]] < UNLIKELY and chances.max() > 0.5:
        item.note = f"It sounds more like “{likeliest}”."
