"""Pronunciation lists: a word, then its ARPAbet phones."""

import re
from pathlib import Path

from coartic.errors import InputError
from coartic.io.text import read_text


def read_pronunciations(path: str | Path) -> dict[str, list[str]]:
    """Each word's pronunciations. Spaces, tabs, commas or semicolons may part the fields."""
    words: dict[str, list[str]] = {}
    for number, line in enumerate(read_text(Path(path)).split("\n"), start=1):
        fields = re.findall(r'[^\s,;"]+', line)
        is_header = number == 1 and [field.lower() for field in fields[:1]] == ["word"]
        if not fields or line.startswith((";;;", "#")) or (is_header and len(fields) == 2):
            continue
        # The Montreal Forced Aligner lists probabilities between a word and its phones.
        fields[1:] = [field for field in fields[1:] if not re.fullmatch(r"[\d.]+(e-\d+)?", field)]
        if len(fields) < 2:
            raise InputError(
                f"{path}, line {number}: give the word and its phones, as in dop D AA P."
            )
        words.setdefault(re.sub(r"\(\d+\)$", "", fields[0]), []).append(" ".join(fields[1:]))
    return words
