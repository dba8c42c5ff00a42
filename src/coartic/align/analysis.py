"""Aligning a corpus of transcribed recordings."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial

import pandas as pd

from coartic.align import sphinx
from coartic.align.utterances import LONGEST_S, cut_at_pauses, part_of, transcribed
from coartic.core.corpus import Corpus, require_some
from coartic.core.result import Result
from coartic.core.tier import Interval
from coartic.core.token import Token
from coartic.errors import InputError, require_extra
from coartic.execution.parallel import Workers
from coartic.execution.per_token import for_each_token
from coartic.execution.resuming import WorkStore, fingerprint
from coartic.features.damage import damaged_times, describe_damage
from coartic.features.reading import describe_reading
from coartic.features.recipe import audio_of
from coartic.io.audio import AudioFile
from coartic.io.corrections import UTTERANCES
from coartic.settings.binding import record_of, takes
from coartic.settings.shared import AlignSettings
from coartic.spelling import tidy
from coartic.tables.marks import marks_table

# The most that is aligned in one piece, and the most that is held in memory to be cut into pieces.
MAX_PIECE_S, MAX_TRANSCRIPT_S = 120.0, 3600.0
# Right transcripts score above this and wrong ones below; docs/align.md has the measurements.
POOR_FIT = -65.0
POORLY_FITTED = "The transcript fits the audio poorly. Check it, and look at the TextGrid."
Aligned = Mapping[Token, tuple[sphinx.Alignment, str]]


@takes(AlignSettings, "align")
def align_corpus(corpus: Corpus, settings: AlignSettings) -> Result:
    """Time the words, phones and HMM states of English recordings. Needs the `align` extra.

    What was said comes from a `text` column, a .txt or .lab file, a tier of utterances or of
    words, or a `word` column. Recordings may be long.

    Returns:
        The tables `alignment` and `marks`. `save_result` writes the marks as TextGrids.
    """
    require_extra("pocketsphinx", "align")
    extra = tuple(
        (tidy(word).lower(), re.sub(r"\d", "", phones.upper()))
        for word, variants in settings.dictionary.items()
        for phones in variants
    )
    sphinx.aligner(extra)
    workers = Workers(settings.jobs, settings.progress, needs_processes=True)
    tier = settings.tier or (corpus.origin.layout.tier if corpus.origin else None)
    said, untranscribed, sources = transcribed(corpus.tokens, tier)
    long = dict.fromkeys(token for token in said if _length(token) > LONGEST_S)
    cut, uncut = for_each_token(
        partial(_cut, extra=extra), list(long), workers, stage="Finding pauses", batch=1
    )
    utterances = [
        part
        for token in said
        for part in ([part_of(token, p) for p in cut.get(token, ())] if token in long else [token])
    ]
    aligned, unaligned = for_each_token(
        partial(_align, extra=extra, store=workers.store),
        utterances,
        workers,
        stage="Aligning",
        batch=1 if long else 8,
    )
    require_some(aligned, excluded := [*corpus.excluded, *untranscribed, *uncut, *unaligned])
    table = pd.DataFrame(
        {"token": token.name, "speaker": token.speaker, "fit": found.fit}
        | {"doubtful": bool(warning), "note": warning, "recording": token.recording or token.name}
        | {"file": str(path.absolute()) if (path := audio_of(token).path) else ""}
        for token, (found, warning) in aligned.items()
    )
    marks = (mark for mark in _marks(utterances, aligned) if mark[2].end > mark[2].start)
    origins = f"What was said is taken from {' and '.join(sources)}."
    return Result.of(
        "alignment",
        {
            "alignment": table.sort_values("fit", ignore_index=True),
            "marks": marks_table(marks, copy=False),
        },
        record_of(corpus, settings),
        0,
        excluded=excluded,
        inputs=corpus.files(aligned),
        reading=describe_reading(corpus, list(aligned), None, origins),
    )


def _file_length(token: Token) -> float:
    """Zero if it cannot be told. Audio that cannot be read is reported when it is aligned."""
    with suppress(InputError):
        audio = audio_of(token)
        if isinstance(audio, AudioFile):
            return audio.duration
        return (whole := audio.read(None, None)).start + len(whole) / whole.rate
    return 0.0


def _length(token: Token) -> float:
    return (token.end or _file_length(token)) - (token.start or 0.0)


def _cut(token: Token, extra: sphinx.Pronunciations) -> list[Interval]:
    audio, text = (
        audio_of(token).read(token.start, token.end, MAX_TRANSCRIPT_S),
        token.metadata["text"],
    )
    start, end = audio.start, token.end or audio.start + len(audio) / audio.rate
    if words := sphinx.rough_words(audio, text, extra):
        return [
            Interval(max(start, round(first, 4)), min(end, round(last, 4)), label)
            for first, last, label in cut_at_pauses(words)
        ]
    if end - start <= MAX_PIECE_S:
        return [Interval(start, end, text)]
    raise InputError(
        "Its transcript could not be followed to the end. Check that nothing is left out or added, "
        "or put each utterance's text on a tier named utterances."
    )


def _align(
    token: Token, extra: sphinx.Pronunciations, store: WorkStore
) -> tuple[sphinx.Alignment, str]:
    """Also returns any warning about it."""
    audio, text = audio_of(token).read(token.start, token.end, MAX_PIECE_S), token.metadata["text"]
    key = fingerprint(audio.values, audio.rate, audio.start, text, extra)
    found = sphinx.Alignment.unpack(
        store.once(key, lambda: sphinx.align(audio, text, extra).pack())
    )
    if len(damaged := damaged_times(audio)):
        return found, describe_damage(damaged)
    return found, POORLY_FITTED if found.fit < POOR_FIT else ""


def _marks(utterances: Sequence[Token], aligned: Aligned) -> Iterator[tuple[Token, str, Interval]]:
    """A recording in parts also gets a tier of them, which has those that could not be aligned."""
    recordings = defaultdict(list)
    for token in utterances:
        recordings[token.recording or token.name].append(token)
    for parts in filter(lambda parts: any(map(aligned.get, parts)), recordings.values()):
        is_dialogue, length = len({token.speaker for token in parts}) > 1, _file_length(parts[0])
        for token in parts:
            owner = f"{token.speaker} - " * is_dialogue
            start, end = token.start or 0.0, token.end or length
            for tier in aligned[token][0].tiers if token in aligned else ():
                for first, last, label in tier.intervals:
                    # Rounding must not push an interval into the next utterance.
                    within = Interval(max(start, first), min(end, last), label)
                    yield token, owner + tier.name, within
        spans = [
            (
                token,
                f"{token.speaker} - " * is_dialogue + UTTERANCES,
                Interval(token.start or 0.0, token.end or length, token.metadata["text"]),
            )
            for token in parts
            if token.start or token.end
        ]
        yield from spans
        if spans:
            # The TextGrid lasts as long as its recording.
            token, name, final = max(spans, key=lambda span: span[2].end)
            yield token, name, Interval(final.end, length, "")
