"""Phone labels and their classes, for ARPAbet, TIMIT and IPA."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from functools import lru_cache

from coartic.core.tier import Interval, is_silence
from coartic.spelling import tidy

# In the order in which the transition paper names its pairs of classes.
CLASSES = ("vowel", "nasal", "liquid", "fricative", "stop", "semivowel", "affricate", "aspirate")
_ARPABET = (
    "aa ae ah ao aw ay eh er ey ih iy ow oy uh uw ax axr ix ux ax-h",
    "m n ng em en eng nx",
    "l r el",
    "f v th dh s z sh zh",
    "p b t d k g dx q",
    "w y",
    "ch jh",
    "hh hv",
)
_IPA = (
    "iyɨʉɯuɪʏʊeøɘɵɤoəɛœɜɞʌɔæɐaɶɑɒɚɝᵻᵿ",
    "mɱnɳɲŋɴ",
    "lɭʎʟɫrɾɹɻɽɺʀ",
    "ɸβfvθðszʃʒʂʐçʝxɣχʁħʕɕʑɬɮ",
    "pbtdʈɖcɟkgɡqɢʔɓɗʄɠʛʘǀǃǂǁ",
    "wjɥɰʋʍ",
    "ʧʤʦʣʨʥ",
    "hɦ",
)
_ARPABET_CLASS = {p: c for c, row in zip(CLASSES, _ARPABET, strict=True) for p in row.split()}
_IPA_CLASS = {letter: c for c, row in zip(CLASSES, _IPA, strict=True) for letter in row}
# Each TIMIT closure, with the releases that complete it. The first names a closure left alone.
_CLOSURES = {"pcl": "p", "bcl": "b", "tcl": "t ch", "dcl": "d jh", "kcl": "k", "gcl": "g"}
_TO_CMU = {"ax": "ah", "ax-h": "ah", "axr": "er", "ix": "ih", "ux": "uw", "el": "l", "em": "m"}
_TO_CMU |= {"en": "n", "nx": "n", "eng": "ng", "hv": "hh"}
_NOISE = re.compile(r"spn|nsn|<.+>|\{\w.+\}|(voc)?noise|laugh|iver", re.IGNORECASE)
# Noise, laughter, breath, cough and lip smack in FAVE. In other sets they may be clusters.
_FAVE_NOISES = frozenset({"ns", "lg", "br", "cg", "ls"})
# Letters that mean the same in IPA as in any romanisation.
_EVERYONES = frozenset("aeioupbtdkgmnfvszlrwh")
ENGLISH_SETS, UNKNOWN_SET, SHARE_NEEDED = ("arpabet", "timit"), "unknown", 0.8


def guess_phone_set(labels: Collection[str]) -> str:
    """Letters such as y differ between sets, so a set needs labels that no other would have."""
    plain = {_plain(label, "arpabet") for label in labels} - {""}
    known = [_ARPABET_CLASS.get(label, "stop") for label in plain & {*_ARPABET_CLASS, *_CLOSURES}]
    if "vowel" in known and len(known) >= SHARE_NEEDED * len(plain) and not plain & set("aeiou"):
        return "timit" if plain & _CLOSURES.keys() else "arpabet"
    plain = {_plain(label, "ipa") for label in labels} - {""}
    # Romanisations borrow letters such as æ, ø and ç, but seldom those made for phonetics.
    has_ipa = any("\u0250" <= letter <= "\u02e4" for label in plain for letter in label)
    readable = sum(bool(phone_class(label, "ipa")) for label in plain)
    is_ipa = plain <= _EVERYONES or (has_ipa and readable >= SHARE_NEEDED * len(plain))
    return "ipa" if is_ipa else UNKNOWN_SET


def fold_phones(intervals: Sequence[Interval], phone_set: str) -> list[Interval]:
    """Pauses and noises become empty labels, and ARPAbet loses its stress digits.

    TIMIT is folded to the CMU set but for dx and q, with each closure joined to its release.
    """
    folded: list[Interval] = []
    releases: list[str] = []
    for start, end, label in intervals:
        label = _plain(label, phone_set)
        if label in releases:
            start = folded.pop().start
        releases = []
        if phone_set == "timit":
            releases = _CLOSURES.get(label, "").split()
            label = releases[0] if releases else _TO_CMU.get(label, label)
        folded.append(Interval(start, end, label))
    return folded


@lru_cache(maxsize=4096)
def _plain(label: str, phone_set: str) -> str:
    label, is_english = tidy(label), phone_set in ENGLISH_SETS
    if (
        is_silence(label)
        or _NOISE.fullmatch(label)
        or (is_english and label.lower() in _FAVE_NOISES)
    ):
        return ""
    return (label.lower().rstrip("012") or label) if is_english else label


def phone_class(label: str, phone_set: str) -> str | None:
    """The class of a folded label, or None if it is unknown."""
    if phone_set != "ipa":
        return _ARPABET_CLASS.get(label) if phone_set in ENGLISH_SETS else None
    # Diacritics, length, stress and tone marks leave the class alone.
    letters = [
        letter
        for composed in label
        for letter in (
            composed if composed in _IPA_CLASS else unicodedata.normalize("NFD", composed)
        )
        if unicodedata.category(letter) not in ("Mn", "Lm", "Sk", "Nd", "No") and letter != ":"
    ]
    kinds = [_IPA_CLASS.get(letter) for letter in letters]
    if not kinds or None in kinds:
        return None
    if kinds == ["stop", "fricative"]:
        return "affricate"
    if "vowel" in kinds:
        return "vowel" if kinds[0] in ("vowel", "semivowel") else None
    return kinds[0]
