"""Aligning a corpus of transcribed recordings."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from coartic.align import sphinx
from coartic.core.corpus import Corpus, require_some
from coartic.core.marks import marks_table
from coartic.core.result import Result
from coartic.core.tier import is_silence, usual_tier
from coartic.core.token import Token
from coartic.errors import InputError, require_extra
from coartic.execution.parallel import Progress, Workers
from coartic.execution.per_token import for_each_token
from coartic.execution.resuming import WorkStore, fingerprint
from coartic.features.damage import damaged_times, describe_damage
from coartic.features.reading import describe_reading
from coartic.features.recipe import audio_of
from coartic.spelling import tidy

# The state aligner's memory grows with the square of the length.
MAX_RECORDING_S = 120.0
# Right transcripts score above this and wrong ones below; docs/align.md has the measurements.
POOR_FIT = -65.0
DOUBTFUL = "The transcript fits the audio poorly. Check it, and look at the TextGrid."


def align_corpus(
    corpus: Corpus,
    *,
    dictionary: Mapping[str, str | Sequence[str]] | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Result:
    """Time the words, phones and HMM states of English recordings. Needs the `align` extra.

    A transcript comes from a `text` column, a .txt or .lab file, or an existing tier of words.

    Args:
        dictionary: ARPAbet pronunciations, such as {"dop": "D AA P"}, for words that the CMU
            dictionary lacks or gives differently.

    Returns:
        The tables `alignment` and `marks`. `save_result` writes the marks as TextGrids.
    """
    require_extra("pocketsphinx", "align")
    extra = tuple(
        (tidy(word).lower(), re.sub(r"\d", "", phones.upper()))
        for word, variants in (dictionary or {}).items()
        for phones in ([variants] if isinstance(variants, str) else variants)
    )
    sphinx.aligner(extra)
    workers = Workers(jobs, progress, needs_processes=True)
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
        | {"doubtful": bool(doubt), "note": doubt, "recording": token.recording or token.name}
        | {"file": str(path.absolute()) if (path := audio_of(token).path) else ""}
        for token, (found, doubt) in aligned.items()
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
        {"dictionary": extra},
        0,
        excluded=excluded,
        # Labels that played no part may be an earlier alignment, which this one replaces.
        inputs=corpus.files(replace(t, annotation=None) if _text(t) else t for t in aligned),
        reading=describe_reading(corpus, list(aligned)),
    )


def _align(
    token: Token, extra: sphinx.Pronunciations, store: WorkStore
) -> tuple[sphinx.Alignment, str]:
    """Also returns any reason to doubt the alignment."""
    text = _transcript(token)
    audio = audio_of(token).read(token.start, token.end, MAX_RECORDING_S)
    key = fingerprint(audio.values, audio.rate, audio.start, text, extra)
    found = sphinx.Alignment.unpack(
        store.once(key, lambda: sphinx.align(audio, text, extra).pack())
    )
    if len(damaged := damaged_times(audio)):
        return found, describe_damage(damaged)
    return found, DOUBTFUL if found.fit < POOR_FIT else ""


def _text(token: Token) -> str:
    text = next((own for name, own in token.metadata.items() if name.lower() == "text"), "")
    return text or (token.transcript() if token.transcript else "")


def _transcript(token: Token) -> str:
    if text := _text(token):
        return text
    if token.annotation and (words := usual_tier(token.read_tiers(), "words")):
        return " ".join(word.label for word in words.intervals if not is_silence(word.label))
    raise InputError("It has no transcript. Put one in a .txt file with the same name.")
