"""Tokens as a table that can be read again as input."""

from collections.abc import Sequence

import pandas as pd

from coartic.core.token import Token
from coartic.tables.marks import SOURCE_SEPARATOR

TIMES = ("start", "end", "landmark", "landmark_end")


def token_table(tokens: Sequence[Token]) -> pd.DataFrame:
    """`file` is the audio if there is any, and `ema` then names the tracks."""
    rows = []
    for token in tokens:
        signals = sorted(token.signals, key=lambda signal: not signal.is_audio)
        file, *others = dict.fromkeys(str(s.path.absolute()) if s.path else "" for s in signals)
        rows.append(
            {"file": file, "ema": SOURCE_SEPARATOR.join(others), "word": token.word}
            | {"channel": getattr(signals[0], "channel", None)}
            | {name: getattr(token, name) for name in TIMES}
            | {name: label for name, label in token.labels.items() if name not in TIMES}
        )
    table = pd.DataFrame(rows).astype(dict.fromkeys(TIMES, float) | {"channel": "Int64"})
    # Read back, a landmark outside its token would be taken for a slip.
    is_inside = table["landmark"].between(table["start"], table["end"])
    table.loc[~is_inside, ["landmark", "landmark_end"]] = float("nan")
    return table.drop(columns=[name for name in ("ema", "channel") if not table[name].any()])
