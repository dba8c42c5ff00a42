"""The token that the user has marked, and what each of its marks means."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from coartic.core.tier import Tier, is_silence
from coartic.errors import InputError
from coartic.execution.resuming import WorkStore
from coartic.io.annotations import read_tiers
from coartic.io.audio import AUDIO_SUFFIXES, AudioFile
from coartic.io.corrections import MARKS, OWN_TIERS, UTTERANCES, Corrections, read_corrections
from coartic.io.prompts import Script
from coartic.io.table import column_key
from coartic.segment.recording import Recording, Utterance, listen
from coartic.spelling import fold
from coartic.tables.tokens import TIMES

# How far outside an utterance its marks may lie.
REACH_S = 0.25
_LANDMARK = re.compile("landmarks?|consonant|closure")
HOW_TO_MARK = (
    "Mark one token only: an interval from its start to its end on a tier called token, and "
    "perhaps its consonant on a tier called landmark."
)


class Example(NamedTuple):
    audio: AudioFile
    utterance: Utterance
    marks: dict[str, float]


def read_example(path: Path, recordings: Sequence[Recording]) -> Example:
    marks = _named_marks(_marked_tiers(path), path)
    recording = _recording_of(path, recordings)
    first, last = min(marks.values()), max(marks.values())
    around = [u for u in recording.utterances if u.start - REACH_S <= first < u.end]
    if not around or last > around[-1].end + REACH_S:
        raise InputError(
            f"The marks in {path}, from {first:g} to {last:g} s, do not lie in one utterance of "
            f"{recording.script.audio.path}. {HOW_TO_MARK}"
        )
    if marks.get("end", last + 1) <= marks["start"]:
        raise InputError(f"In {path}, the token does not end after it starts. Move the marks.")
    return Example(recording.script.audio, around[-1], marks)


def _marked_tiers(path: Path) -> list[Tier]:
    """Tiers of the user's own making come first, as this may be a TextGrid that coartic wrote."""
    tiers = [
        Tier(t.name, items, t.is_points)
        for t in read_tiers(path)
        if (items := tuple(i for i in t.intervals if t.is_points or not is_silence(i.label)))
    ]
    if not tiers:
        raise InputError(f"{path} has no labelled interval and no point. {HOW_TO_MARK}")
    if len(tiers) == 1 or not any(tier.name == UTTERANCES for tier in tiers):
        return tiers
    theirs = [tier for tier in tiers if tier.name not in OWN_TIERS]
    return theirs or [Tier(MARKS, read_corrections(path).items(MARKS), True)]


def _named_marks(tiers: Sequence[Tier], path: Path) -> dict[str, float]:
    marks: dict[str, float] = {}
    others: list[tuple[str, float, float]] = []
    for tier in tiers:
        for start, end, label in tier.intervals:
            names = [column_key(label), column_key(tier.name)]
            named: dict[str, float] = {}
            if start == end and (name := next((n for n in names if n in TIMES), "")):
                named = {name: start}
            elif any(map(_LANDMARK.fullmatch, names)):
                named = {"landmark": start} | ({"landmark_end": end} if end > start else {})
            elif start < end and {"token", "tokens"} & set(names):
                named = {"start": start, "end": end}
            else:
                others.append((names[0] or names[1], start, end))
            if twice := named.keys() & marks.keys():
                raise InputError(f"{path} marks the {min(twice)} twice. {HOW_TO_MARK}")
            marks |= named
    if "start" not in marks:
        if not others:
            raise InputError(f"{path} does not mark where the token starts. {HOW_TO_MARK}")
        marks["start"] = min(start for _, start, _ in others)
        if (last := max(end for _, _, end in others)) > marks["start"]:
            marks.setdefault("end", last)
    for name, start, end in others:
        for suffix, time in (("", start), ("_end", end)):
            if time not in marks.values():
                key = f"mark_{name}{suffix}"
                marks[key if key not in marks else f"{key}_{len(marks)}"] = time
    return marks


def _recording_of(path: Path, recordings: Sequence[Recording]) -> Recording:
    """The one of the same name, or else audio beside the TextGrid, or else the only one."""
    by_path = {recording.script.audio.path.resolve(): recording for recording in recordings}
    suffixes = (form for suffix in AUDIO_SUFFIXES for form in (suffix, suffix.upper()))
    beside = next(filter(Path.is_file, map(path.with_suffix, suffixes)), None)
    if beside and beside.resolve() in by_path:
        return by_path[beside.resolve()]
    if beside:
        script = recordings[0].script
        channel = script.audio.channel
        return listen(
            Script(path.stem, AudioFile(beside, channel), script.prompts),
            Corrections(),
            recordings[0].pause,
            WorkStore(),
        )
    place = fold(path.with_suffix("").as_posix())
    named = [r for r in recordings if f"/{place}".endswith(f"/{fold(r.script.name)}")]
    if len(found := named or recordings) != 1:
        raise InputError(
            f"It is not clear which recording {path} marks. Give it that recording's name, as in "
            f"{Path(recordings[0].script.name).name}.TextGrid."
        )
    return found[0]
