"""Times to be written back into TextGrids: the `marks` table of a result."""

from collections.abc import Iterable, Mapping

import pandas as pd

from coartic.core.tier import Interval
from coartic.core.token import Token

SOURCE_SEPARATOR = " | "


def marks_table(marks: Iterable[tuple[Token, str, Interval]], *, copy: bool = True) -> pd.DataFrame:
    """From tokens, tier names and items. With `copy`, they join the token's own annotation."""
    places: dict[Token, tuple[str, str]] = {}
    rows = []
    for token, tier, item in marks:
        if token not in places:
            paths = token.annotation.paths if token.annotation and copy else ()
            source = SOURCE_SEPARATOR.join(str(path.absolute()) for path in paths)
            places[token] = token.recording or token.name, source
        rows.append((*places[token], tier, *item))
    table = pd.DataFrame(rows, columns=["recording", "annotation", "tier", "start", "end", "label"])
    return table.astype({"start": float, "end": float})


def point_marks(
    tokens: Mapping[str, Token],
    names: pd.Series,
    tier: str | pd.Series,
    times: pd.Series,
    labels: pd.Series,
) -> pd.DataFrame:
    """The same table for very many points. `names` are categorical keys of `tokens`."""
    each = marks_table((tokens[name], "", Interval(0, 0, "")) for name in names.cat.categories)
    table = each.astype({"recording": "category", "annotation": "category"})
    table = table.take(names.cat.codes.to_numpy()).reset_index(drop=True)
    tiers = pd.Series(tier, index=names.index, dtype="category") if isinstance(tier, str) else tier
    return table.assign(
        tier=tiers.array, start=times.to_numpy(), end=times.to_numpy(), label=labels.array
    )
