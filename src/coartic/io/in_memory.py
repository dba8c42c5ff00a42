"""Studies from a data frame or from arrays."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from coartic.core.corpus import Corpus
from coartic.core.token import LoadedSignal, Token
from coartic.core.track import Track
from coartic.errors import InputError
from coartic.io.corpus import corpus_from_table


def from_frame(table: pd.DataFrame, layout: dict[str, Any]) -> Corpus:
    if not isinstance(table, pd.DataFrame) or table.empty:
        raise InputError("from_frame takes a pandas DataFrame with a row for each token or frame.")
    # As text, it is understood by the very rules that a saved table is.
    text = table.to_csv(index=any(table.index.names), lineterminator="\n")
    return corpus_from_table(Path("The table"), layout, text)


def from_arrays(values: Any, rate: float, channels: Sequence[str] | None, **labels: Any) -> Corpus:
    try:
        arrays = [np.array(token, float) for token in values]
    except (TypeError, ValueError):
        arrays = []
    arrays = [array[:, None] if array.ndim == 1 else array for array in arrays]
    if not arrays or any(a.ndim != 2 or a.shape[1] != arrays[0].shape[-1] for a in arrays):
        raise InputError(
            "values must be numbers of shape (tokens, frames, channels), or a list with one "
            "(frames, channels) for each token. Give every token the same channels."
        )
    for name, column in labels.items():
        labels[name] = (
            list(column) if np.ndim(column) else ["" if column is None else column] * len(arrays)
        )
        if len(labels[name]) != len(arrays) or pd.isna(labels[name]).any():
            raise InputError(f"Give one of the {name} for each of the {len(arrays)} tokens.")
    names = (
        tuple(map(str, channels))
        if channels is not None
        else tuple(f"x{n + 1}" for n in range(arrays[0].shape[1]))
    )
    width = len(str(len(arrays)))
    return Corpus(
        [
            Token(
                f"token {number:0{width}}",
                word,
                (LoadedSignal(Track(array, rate, names)),),
                speaker,
                repetition,
            )
            for number, (array, word, speaker, repetition) in enumerate(
                zip(arrays, *labels.values(), strict=True), start=1
            )
        ]
    )
