"""Contrast tables: one row for each triplet."""

from pathlib import Path

from coartic.core.contrast import Triplet
from coartic.errors import InputError
from coartic.io.table import read_table
from coartic.spelling import fold

COLUMNS = {
    "word_a": ("a", "worda", "word_1", "word1"),
    "word_b": ("b", "wordb", "word_2", "word2"),
    "word_c": ("c", "wordc", "word_3", "word3"),
    "triplet": ("name",),
    "syllable_type": (),
}


def read_contrasts(path: str | Path) -> list[Triplet]:
    """Read `word_a`, `word_b`, `word_c`, and the optional `triplet` and `syllable_type`."""
    table = read_table(Path(path), columns=COLUMNS, required=("word_a", "word_b", "word_c"))
    triplets = []
    for line, *row in zip(table.cells.index, *map(table.text, COLUMNS), strict=True):
        word_a, word_b, word_c, name, syllable_type = row
        if not any(row):
            continue
        try:
            triplets.append(Triplet(word_a, word_b, word_c, name, fold(syllable_type)))
        except InputError as error:
            raise InputError(f"{table.place(line)}: {error}") from None
    return triplets
