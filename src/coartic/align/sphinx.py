"""pocketsphinx's English model, as an aligner and as a phone recogniser."""

import re
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from coartic.align.transcript import dictionary_words
from coartic.core.tier import Interval, Tier
from coartic.core.track import Track
from coartic.errors import InputError, require_extra

RATE, FRAME_RATE = 16_000, 100
# Frames are numbered by where their 25.6 ms window starts, but describe its middle.
FRAME_CENTRE_S = 0.0256 / 2 - 0.5 / FRAME_RATE
# Paths this much less likely than the best are dropped in a long recording.
ROUGH_BEAM = 1e-300
Pronunciations = tuple[tuple[str, str], ...]
_decoders = threading.local()


class Alignment(NamedTuple):
    """`fit` is the mean acoustic score of a frame, in the decoder's units: zero is perfect."""

    tiers: list[Tier]
    fit: float

    def pack(self) -> dict[str, np.ndarray]:
        layout = [("start", float), ("end", float), ("label", "U100")]
        arrays = {tier.name: np.array(list(tier.intervals), layout) for tier in self.tiers}
        return arrays | {"fit": np.array(self.fit)}

    @classmethod
    def unpack(cls, arrays: Mapping[str, np.ndarray]) -> "Alignment":
        tiers = [
            Tier(n, tuple(map(Interval._make, a.tolist()))) for n, a in arrays.items() if a.ndim
        ]
        return cls(tiers, float(arrays["fit"]))


def align(audio: Track, text: str, extra: Pronunciations) -> Alignment:
    """Words, phones and HMM states, with empty labels for silence."""
    decoder, samples = aligner(extra), _samples(audio)
    words = dictionary_words(text, lambda word: decoder.lookup_word(word) is not None)
    try:
        decoder.set_align_text(" ".join(words))
        _decode(decoder, samples)
        decoder.set_alignment()
        _decode(decoder, samples)
        found = decoder.get_alignment()
    except RuntimeError:
        found = None
    end = audio.start + len(audio) / audio.rate
    tiers: dict[str, list[Interval]] = {"words": [], "phones": [], "states": []}
    score = frames = 0

    def add(tier: str, entry: Any, label: str) -> None:
        times = [
            audio.start + FRAME_CENTRE_S + (entry.start + n) / FRAME_RATE
            for n in (0, entry.duration)
        ]
        start = round(times[0], 4) if entry.start else audio.start
        tiers[tier].append(Interval(start, round(min(times[1], end), 4), label))

    for word in found or ():
        is_speech = not word.name.startswith(("<", "["))
        add("words", word, re.sub(r"\(\d+\)$", "", word.name) * is_speech)
        for phone in word:
            add("phones", phone, phone.name * is_speech)
            if is_speech:
                score, frames = score + phone.score, frames + phone.duration
            for number, state in enumerate(phone, start=1):
                add("states", state, str(number) * is_speech)
    if [word.label for word in tiers["words"] if word.label] != words:
        raise InputError("Its transcript does not fit the audio at all. Check that they match.")
    return Alignment([Tier(name, tuple(items)) for name, items in tiers.items()], score / frames)


def rough_words(audio: Track, text: str, extra: Pronunciations) -> list[Interval]:
    """The words of a long recording, in time proportional to its length. None if it gets lost."""
    decoder = _decoder("rough", extra, beam=ROUGH_BEAM, wbeam=ROUGH_BEAM, pbeam=ROUGH_BEAM)
    words = dictionary_words(text, lambda word: decoder.lookup_word(word) is not None)
    decoder.set_align_text(" ".join(words))
    _decode(decoder, _samples(audio))
    heard = [part for part in decoder.seg() or () if not part.word.startswith(("<", "[", "("))]
    if len(heard) != len(words):
        return []
    first = audio.start + FRAME_CENTRE_S
    return [
        Interval(
            first + part.start_frame / FRAME_RATE, first + (part.end_frame + 1) / FRAME_RATE, word
        )
        for part, word in zip(heard, words, strict=True)
    ]


def recognise_phones(audio: Track) -> list[str]:
    """ARPAbet phones heard without a transcript, by the model's own phone recogniser."""
    require_extra("pocketsphinx", "align")
    import pocketsphinx

    if not hasattr(_decoders, "phones"):
        grammar = pocketsphinx.get_model_path("en-us/en-us-phone.lm.bin")
        _decoders.phones = pocketsphinx.Decoder(
            allphone=grammar, lm=None, dict=None, lw=2.0, beam=1e-20, pbeam=1e-20, loglevel="FATAL"
        )
    _decode(_decoders.phones, _samples(audio))
    heard = [segment.word for segment in _decoders.phones.seg() or ()]
    return [phone for phone in heard if phone != "SIL" and not phone.startswith("+")]


def aligner(extra: Pronunciations) -> Any:
    # Scores are relative to the best state scored, so all must be for `fit` to mean much.
    # Pruning saves nothing on one sentence, and loses the path in many.
    return _decoder("exact", extra, compallsen=True, beam=0, wbeam=0, pbeam=0)


def _decoder(kind: str, extra: Pronunciations, **options: float) -> Any:
    """This thread's decoder of a kind. The user's pronunciations replace the dictionary's."""
    import pocketsphinx

    made_with, decoder = getattr(_decoders, kind, (None, None))
    if made_with != extra:
        with _dictionary(extra) as path:
            decoder = pocketsphinx.Decoder(
                dict=path, lm=None, bestpath=False, loglevel="FATAL", **options
            )
        for word, phones in extra:
            variants = (word, *(f"{word}({n})" for n in range(2, len(extra) + 2)))
            name = next(name for name in variants if decoder.lookup_word(name) is None)
            try:
                decoder.add_word(name, phones, update=False)
            except RuntimeError:
                raise InputError(
                    f"The pronunciation of {word!r} ({phones}) has a phone that is not ARPAbet."
                ) from None
        setattr(_decoders, kind, (extra, decoder))
    return decoder


@contextmanager
def _dictionary(extra: Pronunciations) -> Iterator[str]:
    import pocketsphinx

    added = {word for word, _ in extra}
    lines = Path(pocketsphinx.get_model_path("en-us/cmudict-en-us.dict")).read_text("utf-8")
    with tempfile.TemporaryDirectory() as folder:
        kept = (
            line
            for line in lines.splitlines(True)
            if re.split("[ (]", line, maxsplit=1)[0] not in added
        )
        Path(folder, "words.dict").write_text("".join(kept) if added else lines, "utf-8")
        yield str(Path(folder, "words.dict"))


def _samples(audio: Track) -> bytes:
    import soxr

    samples = soxr.resample(audio.values[:, 0].astype(np.float32, copy=False), audio.rate, RATE)
    return (samples * (30_000 / (np.abs(samples).max(initial=0) or 1))).astype("<i2").tobytes()


def _decode(decoder: Any, samples: bytes) -> None:
    # The noise estimate would otherwise carry over from whichever recording came before.
    decoder.reinit_feat()
    decoder.start_utt()
    decoder.process_raw(samples, full_utt=True)
    decoder.end_utt()
