"""Annotations, in every format that coartic reads."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from coartic.core.tier import Tier
from coartic.errors import InputError, offer_choices
from coartic.io.annotations import ctm, emu, lab, textgrid, timit
from coartic.io.audio import AUDIO_SUFFIXES, AudioFile
from coartic.io.matlab import read_matlab
from coartic.io.paths import Key, nearest, without_kinds
from coartic.io.text import require_file, version_of
from coartic.spelling import fold

# A minute of samples at 48 kHz, in HTK's units.
LONGEST_IN_SAMPLES_S = 0.3


def _audio_for(path: Path, audio: Path | None) -> AudioFile | None:
    beside = (path.with_suffix(s) for suffix in AUDIO_SUFFIXES for s in (suffix, suffix.upper()))
    return (
        AudioFile(found) if (found := audio or next(filter(Path.is_file, beside), None)) else None
    )


def _read_timit(path: Path, audio: Path | None = None) -> list[Tier]:
    """Samples are those of the recording, if there is one."""
    sound = _audio_for(path, audio)
    return timit.read_timit(path, sound.audio_rate if sound else timit.TIMIT_RATE)


def _read_lab(path: Path, audio: Path | None = None) -> list[Tier]:
    tiers = lab.read_lab(path)
    last = max((item.end for tier in tiers for item in tier.intervals), default=math.inf)
    # Read as HTK's units, samples would end within the first hundredth of the recording.
    if (
        last < LONGEST_IN_SAMPLES_S
        and (sound := _audio_for(path, audio))
        and last < sound.duration / 100
    ):
        raise InputError(
            f"{path} ends at {last:g} s of a recording of {sound.duration:g} s, so its times seem "
            "to count samples. Name it .phn for phones, or .wrd for words."
        )
    return tiers


# By how the file's name ends, in any letter case.
READERS: dict[str, Callable[..., list[Tier]]] = {
    ".textgrid": textgrid.read_textgrid,
    ".wrd": _read_timit,
    ".phn": _read_timit,
    ".lab": _read_lab,
    ".rec": _read_lab,
    ".phones": lab.read_lab,
    ".words": lab.read_lab,
    "_annot.json": emu.read_emu,
    ".mat": lambda path: read_matlab(path).tiers,
}
# These hold many utterances in one file.
COLLECTION_READERS: dict[str, Callable[[Path], dict[str, list[Tier]]]] = {
    ".mlf": lab.read_mlf,
    ".ctm": ctm.read_ctm,
}


def ending_of(path: Path) -> str | None:
    """The ending that makes `path` an annotation, if it has one."""
    return next(filter(path.name.lower().endswith, (*READERS, *COLLECTION_READERS)), None)


def read_tiers(path: str | Path) -> list[Tier]:
    """Every tier of an annotation file. Those of many utterances are named "utterance - tier"."""
    path = Path(path)
    if (ending := ending_of(path)) is None:
        raise InputError(
            f"{path} is not an annotation that coartic reads. "
            + offer_choices(path.suffix, (*READERS, *COLLECTION_READERS), "endings")
        )
    if ending in READERS:
        return READERS[ending](path)
    utterances = read_collection(path)
    return [
        replace(tier, name=f"{name} - {tier.name}") if len(utterances) > 1 else tier
        for name, tiers in utterances.items()
        for tier in tiers
    ]


def read_collection(path: Path) -> dict[str, list[Tier]]:
    require_file(path)
    return _read_collection(path, version_of(path))


@lru_cache(maxsize=4)
def _read_collection(path: Path, version: tuple[int, int]) -> dict[str, list[Tier]]:
    return COLLECTION_READERS[path.suffix.lower()](path)


def entry_key(name: str) -> Key:
    return without_kinds(tuple(name.split("/")))


@lru_cache(maxsize=4)
def _entries(path: Path, version: tuple[int, int]) -> dict[str, dict[str, Key]]:
    by_name: dict[str, dict[str, Key]] = {}
    for name in read_collection(path):
        by_name.setdefault(fold(entry_key(name)[-1]), {})[name] = entry_key(name)
    return by_name


@dataclass(frozen=True)
class AnnotationFiles:
    """The files that label one recording, and then its audio if they may count its samples.

    `recording` picks its part of a collection.
    """

    paths: tuple[Path, ...]
    recording: str = ""

    def read(self) -> list[Tier]:
        audio = next((path for path in self.paths if not ending_of(path)), None)
        by_file = {path: self._tiers(path, audio) for path in self.paths if path != audio}
        names = [tier.name for tiers in by_file.values() for tier in tiers]
        # words.ctm and phones.ctm would both give a tier called labels.
        return [
            replace(tier, name=tier.name.removesuffix(tier.kind) + path.stem)
            if ending_of(path) in COLLECTION_READERS and names.count(tier.name) > 1
            else tier
            for path, tiers in by_file.items()
            for tier in tiers
        ]

    def _tiers(self, path: Path, audio: Path | None) -> list[Tier]:
        if ending_of(path) in COLLECTION_READERS:
            utterances, key = read_collection(path), tuple(self.recording.split("/"))
            entries = _entries(path, version_of(path)).get(fold(key[-1]), {})
            if len(found := nearest(key, entries)) != 1:
                raise InputError(f"{path} has no single entry for {self.recording}. Add one.")
            return utterances[found[0]]
        reader = READERS.get(ending_of(path) or "")
        return reader(path, audio) if reader in (_read_timit, _read_lab) else read_tiers(path)
