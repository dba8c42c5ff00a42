"""Pairs of classes that pool both orders, and each order beside them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

POOLED, SINGLE = "pooled", "single"


def labelled(table: pd.DataFrame, rows: pd.DataFrame, is_ordered: bool) -> pd.DataFrame:
    """With `orders` after `classes`: whether a row's name stands for more than one order."""
    names = rows["classes"][is_ordered | (rows["class_1"] == rows["class_2"])]
    is_single = table["classes"].isin(names.unique())
    table.insert(list(table).index("classes") + 1, "orders", np.where(is_single, SINGLE, POOLED))
    return table


def beside(
    table: pd.DataFrame, of_orders: pd.DataFrame, by: Sequence[str], names: Sequence[str]
) -> pd.DataFrame:
    """Adds `forward_` columns for the order in which a pair is named, and `reverse_` ones.

    They are the count, and the columns of `of_orders` that start with one of `names`.
    """
    keys, of_orders = [*by, "classes"], of_orders.dropna(subset="class_1")
    wanted = ["n", *(c for c in of_orders if str(c).startswith(tuple(names)) and c not in by)]
    is_forward = of_orders["classes"] == of_orders["class_1"] + "-" + of_orders["class_2"]
    for prefix, own in (("forward_", is_forward), ("reverse_", ~is_forward)):
        added = of_orders[own].set_index(keys)[wanted].astype({"n": "Int64"}).add_prefix(prefix)
        table = table.join(added, on=keys)
    return table
