"""Whole recordings as tokens: from a folder, or from an utterance table."""

from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from coartic.core.corpus import Corpus, Exclusion
from coartic.core.token import Token
from coartic.errors import InputError
from coartic.io.annotations import COLLECTION_READERS, ending_of
from coartic.io.descriptions import Descriptions
from coartic.io.paths import without_kinds
from coartic.io.recordings import Recording, add_labels, find_recordings, walk
from coartic.io.text import read_text
from coartic.settings.layout import Layout
from coartic.spelling import tidy


def utterances_in_folder(folder: Path, layout: Layout) -> Corpus:
    descriptions, tokens = Descriptions(layout), []
    recordings, stray, unused = find_recordings(folder, layout)
    excluded = [Exclusion(name, "", "", reason) for name, reason in stray]
    for recording in recordings:
        try:
            tokens.append(_token(recording, descriptions, layout))
        except InputError as error:
            excluded.append(Exclusion(recording.name, "", "", str(error)))
    sources = (Path(layout.metadata),) if layout.metadata else ()
    speaker_from = descriptions.speaker_from or "given by folder or file names"
    notes = [f"The speaker is {speaker_from}."] * any(token.speaker for token in tokens)
    if counts := Counter(Path(name).suffix or "other" for name, _ in unused):
        notes.append(f"Files not used: {', '.join(f'{n} {end}' for end, n in counts.items())}.")
    return Corpus(tuple(tokens), tuple(excluded), sources, notes=notes, unused=unused)


def with_descriptions(corpus: Corpus, layout: Layout) -> Corpus:
    """Add what a pattern or metadata say to a table's tokens. The table's own cells win."""
    if not layout.pattern and not layout.metadata:
        return corpus
    descriptions, tokens, excluded = Descriptions(layout), [], list(corpus.excluded)
    for token in corpus.tokens:
        place = tuple((token.recording or token.name).split("/"))
        try:
            facts = descriptions.of(without_kinds(place), place, token.speaker)
        except InputError as error:
            excluded.append(Exclusion.of(token, str(error)))
            continue
        standard: dict[str, Any] = {
            name: getattr(token, name) or facts.get(name, "")
            for name in ("word", "speaker", "repetition")
        }
        others = {name: fact for name, fact in facts.items() if name not in standard}
        tokens.append(replace(token, **standard, metadata={**others, **token.metadata}))
    sources = (*corpus.sources, *([Path(layout.metadata)] if layout.metadata else []))
    return replace(corpus, tokens=tuple(tokens), excluded=tuple(excluded), sources=sources)


def with_neighbouring_files(corpus: Corpus, layout: Layout) -> Corpus:
    """Give a table's tokens the labels and transcripts that have their recordings' names."""
    found: dict[Path, Recording] = {}
    by_folder: dict[Path, dict[str, Recording]] = {}
    for token in corpus.tokens:
        if token.signals and (path := token.signals[0].path) and path not in found:
            folders = path.absolute().parent.parts if layout.annotations else ()
            key = without_kinds(tuple(map(tidy, (*folders, path.stem))))
            recording = by_folder.setdefault(path.parent, {}).setdefault(key[-1], Recording(key))
            recording.audio += [path] * token.signals[0].is_audio
            found[path] = recording
    for folder, named in by_folder.items():
        files = sorted(folder.glob("[!.]*"))
        for path in files:
            if path.suffix.lower() in (".txt", ".lab") and tidy(path.stem) in named:
                named[tidy(path.stem)].transcripts.append(path)
        if not layout.annotations:
            labels = [path for path in files if ending_of(path) not in COLLECTION_READERS]
            add_labels(list(named.values()), labels, folder)
    if layout.annotations:
        apart = Path(layout.annotations)
        recordings = [recording for named in by_folder.values() for recording in named.values()]
        add_labels(recordings, list(walk(apart, [])), apart)
        if not any(recording.annotation for recording in recordings):
            raise InputError(f"No label file in {apart} has the name of a recording in the table.")
    annotations = {path: recording.annotation for path, recording in found.items()}

    def labelled(token: Token) -> Token:
        if not token.signals or (path := token.signals[0].path) is None:
            return token
        # A file's transcript is not that of a part of it.
        is_whole = token.start is None and token.end is None
        transcript = _transcript(found[path]) if is_whole else None
        return replace(token, annotation=annotations[path], transcript=transcript)

    return replace(corpus, tokens=tuple(map(labelled, corpus.tokens)))


def _transcript(recording: Recording) -> "partial[str] | None":
    return partial(read_text, recording.transcripts[-1]) if recording.transcripts else None


def _token(recording: Recording, descriptions: Descriptions, layout: Layout) -> Token:
    facts = descriptions.of(recording.key, recording.place)
    return Token(
        recording.name,
        facts.pop("word", ""),
        recording.signals(layout),
        facts.pop("speaker"),
        facts.pop("repetition"),
        metadata=facts,
        annotation=recording.annotation,
        recording=recording.name,
        transcript=_transcript(recording),
    )
