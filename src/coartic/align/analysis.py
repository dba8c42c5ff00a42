"""Aligning a corpus of transcribed recordings."""

import re
from dataclasses import replace
from functools import partial

import pandas as pd

from coartic.align import sphinx
from coartic.core.corpus import Corpus, require_some
from coartic.core.result import Result
from coartic.core.tier import is_silence, usual_tier
from coartic.core.token import Token
from coartic.errors import InputError, require_extra
from coartic.execution.parallel import Workers
from coartic.execution.per_token import for_each_token
from coartic.execution.resuming import WorkStore, fingerprint
from coartic.features.damage import damaged_times, describe_damage
from coartic.features.reading import describe_reading
from coartic.features.recipe import audio_of
from coartic.settings.binding import record_of, takes
from coartic.settings.shared import AlignSettings
from coartic.spelling import tidy
from coartic.tables.marks import marks_table

# The state aligner's memory grows with the square of the length.
MAX_RECORDING_S = 120.0
# Right transcripts score above this and wrong ones below; docs/align.md has the measurements.
POOR_FIT = -65.0
POORLY_FITTED = "The transcript fits the audio poorly. Check it, and look at the TextGrid."


@takes(AlignSettings, "align")
def align_corpus(corpus: Corpus, settings: AlignSettings) -> Result:
    """Time the words, phones and HMM states of English recordings. Needs the `align` extra.

    A transcript comes from a `text` column, a .txt or .lab file, or an existing tier of words.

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
    aligned, excluded = for_each_token(
        partial(_align, extra=extra, store=workers.store),
        corpus.tokens,
        workers,
        stage="Aligning",
        batch=8,
    )
    require_some(aligned, excluded := [*corpus.excluded, *excluded])
    table = pd.DataFrame(
        {"token": token.name, "speaker": token.speaker, "fit": found.fit}
        | {"doubtful": bool(warning), "note": warning, "recording": token.recording or token.name}
        | {"file": str(path.absolute()) if (path := audio_of(token).path) else ""}
        for token, (found, warning) in aligned.items()
    )
    marks = (
        (token, tier.name, interval)
        for token, (found, _) in aligned.items()
        for tier in found.tiers
        for interval in tier.intervals
        if interval.end > interval.start
    )
    return Result.of(
        "alignment",
        {
            "alignment": table.sort_values("fit", ignore_index=True),
            "marks": marks_table(marks, copy=False),
        },
        record_of(corpus, settings),
        0,
        excluded=excluded,
        # Labels that played no part may be an earlier alignment, which this one replaces.
        inputs=corpus.files(replace(t, annotation=None) if _text(t) else t for t in aligned),
        reading=describe_reading(corpus, list(aligned)),
    )


def _align(
    token: Token, extra: sphinx.Pronunciations, store: WorkStore
) -> tuple[sphinx.Alignment, str]:
    """Also returns any warning about it."""
    text = _transcript(token)
    audio = audio_of(token).read(token.start, token.end, MAX_RECORDING_S)
    key = fingerprint(audio.values, audio.rate, audio.start, text, extra)
    found = sphinx.Alignment.unpack(
        store.once(key, lambda: sphinx.align(audio, text, extra).pack())
    )
    if len(damaged := damaged_times(audio)):
        return found, describe_damage(damaged)
    return found, POORLY_FITTED if found.fit < POOR_FIT else ""


def _text(token: Token) -> str:
    text = next((cell for name, cell in token.metadata.items() if name.lower() == "text"), "")
    return text or (token.transcript() if token.transcript else "")


def _transcript(token: Token) -> str:
    if text := _text(token):
        return text
    if token.annotation and (words := usual_tier(token.read_tiers(), "words")):
        return " ".join(word.label for word in words.intervals if not is_silence(word.label))
    raise InputError("It has no transcript. Put one in a .txt file with the same name.")
