"""One recording's utterances: those that were found, and those that the user has marked."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from coartic.core.tier import Interval
from coartic.execution.resuming import WorkStore, fingerprint, identity_of
from coartic.io.corrections import UTTERANCES, Corrections
from coartic.io.prompts import Script
from coartic.segment.bands import STEP_S, Frames, read_frames
from coartic.segment.likeness import outline
from coartic.segment.utterances import (
    LONGEST_CLOSURE,
    Hearing,
    beginning_of_speech,
    choose_pause,
    find_phrases,
    join_phrases,
    voiceless_sounds,
)
from coartic.spelling import tidy


@dataclass
class Utterance:
    """From the beginning of speech to its end. Later steps fill in `prompt` and what follows.

    Attributes:
        noise: The power in each band just before it.
        level: Of its first syllable, in decibels.
        typed: The user's label. It is empty if they took the label away, and None if untouched.
        sounding: Its seconds without the pauses.
        after_pause: What follows the longest pause in it, if it has one.
        prompt: Its place among the recording's prompts, or -1.
        word: Empty if it is left out.
    """

    start: float
    end: float
    outline: np.ndarray
    noise: np.ndarray
    level: float
    is_voiced: bool
    typed: str | None = None
    sounding: float = np.nan
    after_pause: "Utterance | None" = None
    prompt: int = -1
    certainty: float = np.nan
    word: str = ""
    note: str = ""
    marks: dict[str, float] = field(default_factory=dict)


class Recording(NamedTuple):
    script: Script
    corrections: Corrections
    utterances: list[Utterance]
    pause: float


def listen(
    script: Script, corrections: Corrections, pause: float | None, store: WorkStore
) -> Recording:
    key = fingerprint("bands", *identity_of(script.audio))
    hearing = Hearing.of(Frames(**store.once(key, lambda: read_frames(script.audio)._asdict())))
    phrases, duration = find_phrases(hearing), script.audio.duration
    pause = pause or choose_pause(phrases, len(script.prompts))

    def utterance(start: float, end: float, typed: str | None) -> Utterance:
        first = min(max(0, round(start / STEP_S)), len(hearing.power) - 1)
        span = slice(first, max(first + 1, round(end / STEP_S)))
        shape = outline(hearing.power[span], hearing.floor[span])
        noise, level = hearing.floor[first].copy(), hearing.first_syllable(first, span.stop)[1]
        return Utterance(start, end, shape, noise, level, bool(hearing.is_vowel[span].any()), typed)

    def found(parts: np.ndarray) -> Utterance:
        start = beginning_of_speech(script.audio, hearing, parts[0, 0], parts[-1, 1])
        end = min(round(float(parts[-1, 1] * STEP_S), 4), duration)
        item = utterance(round(start, 4), end, None)
        item.sounding = float(np.diff(parts).sum() * STEP_S)
        return item

    marked = [item for item in corrections.items(UTTERANCES) if tidy(item.label)]
    utterances = [utterance(item.start, item.end, tidy(item.label)) for item in marked]
    cleared = [item for item in corrections.items(UTTERANCES) if not tidy(item.label)]
    spoken = join_phrases(phrases, pause)
    for parts in [*spoken, *voiceless_sounds(hearing, spoken)[:, None]]:
        whole = found(parts)
        if whole.start >= whole.end or _overlap(whole.start, whole.end, marked):
            continue
        whole.typed = "" if _overlap(whole.start, whole.end, cleared) else None
        if (gaps := parts[1:, 0] - parts[:-1, 1]).max(initial=0) > LONGEST_CLOSURE:
            whole.after_pause = found(parts[gaps.argmax() + 1 :])
        utterances.append(whole)
    utterances.sort(key=lambda item: item.start)
    for before, after in pairwise(utterances):
        before.end = min(before.end, after.start)
    return Recording(script, corrections, utterances, pause)


def _overlap(start: float, end: float, items: list[Interval]) -> bool:
    return any(item.start < end - 1e-5 and item.end > start + 1e-5 for item in items)
