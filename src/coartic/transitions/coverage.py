"""How well one part of a corpus covers the diphones and triphones of another."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

ALL = "all"


def coverage(rows: pd.DataFrame, part: str | None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Shares of a target's contexts that a source has, and the contexts that it lacks.

    Where source and target overlap, a context counts only if another speaker (or, with one
    speaker, another utterance) said it, as for a test set.
    """
    unit = "speaker" if rows["speaker"].nunique() > 1 else "utterance"
    names = rows["phone_1"].cat.categories.to_numpy(object)
    shares, missing = [], []
    for context, width, table in _contexts(rows, unit, part):
        parts = {str(name): of_part for name, of_part in table.groupby("part", observed=True)}
        parts = {**parts, ALL: table} if len(parts) > 1 else {ALL: table}
        for source, seen in parts.items():
            sayers = seen.groupby("code")["unit"].agg(["min", "max"])
            for target, wanted in parts.items():
                low, high = sayers.reindex(wanted["code"]).to_numpy(float).T
                covered = np.isfinite(low)
                if source == target or ALL in (source, target):
                    covered &= (low != high) | (low != wanted["unit"].to_numpy())
                kinds = pd.Series(covered).groupby(wanted["code"].to_numpy()).agg(["any", "size"])
                labels = {"context": context, "source": source, "target": target}
                shares.append(labels | {"types": len(kinds), "type_coverage": kinds["any"].mean()})
                shares[-1] |= {"tokens": len(covered), "token_coverage": covered.mean()}
                lacking = kinds[~kinds["any"]].sort_values("size", ascending=False, kind="stable")
                digits = np.unravel_index(lacking.index.to_numpy(int), (len(names),) * width)
                phones = [
                    " ".join(sequence) for sequence in zip(*(names[d] for d in digits), strict=True)
                ]
                missing.append(
                    pd.DataFrame(labels | {"phones": phones, "n": lacking["size"].to_numpy()})
                )
    return pd.DataFrame(shares), pd.concat(missing, ignore_index=True).astype({"phones": str})


def _contexts(
    rows: pd.DataFrame, unit: str, part: str | None
) -> Iterator[tuple[str, int, pd.DataFrame]]:
    size = len(rows["phone_1"].cat.categories)
    first, second, units, utterance = (
        rows[name].cat.codes.to_numpy(np.int64)
        for name in ("phone_1", "phone_2", unit, "utterance")
    )
    table = pd.DataFrame(
        {"code": first * size + second, "unit": units, "part": rows[part] if part else ALL}
    )
    yield "diphone", 2, table
    shares_a_phone = rows["end_s"].to_numpy()[:-1] > rows["start_s"].to_numpy()[1:]
    left = np.flatnonzero(shares_a_phone & (utterance[:-1] == utterance[1:]))
    if len(left):
        yield (
            "triphone",
            3,
            table.iloc[left].assign(code=lambda t: t["code"] * size + second[left + 1]),
        )
