"""The atlas of diphones: compact numbers, from which the browser draws the ones asked for."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from coartic.core.result import Result
from coartic.phrasing import counted, estimate_ms, percent
from coartic.report.page import Insert
from coartic.transitions.plots import MEASURE_LABELS, TIME_LABEL

# Trajectories travel as whole hundredths.
SCALE = 100


def atlas(result: Result) -> Insert:
    diphones, curves = result.tables["diphones"], result.tables["diphone_trajectories"]
    keys, times = ["phone_1", "phone_2"], sorted(set(curves["time_s"]))
    wide = (
        curves.assign(reach=curves["value_high"] - curves["value"])
        .pivot(index=keys, columns=["reference", "time_s"], values=["value", "reach"])
        .reindex(
            index=pd.MultiIndex.from_frame(diphones[keys]),
            columns=pd.MultiIndex.from_product([["value", "reach"], [1, 2], times]),
        )
    )
    whole = (SCALE * wide.to_numpy(float)).round().reshape(len(diphones), 4, len(times))
    numbers = np.where(np.isnan(whole), "", np.nan_to_num(whole).astype(int).astype(str)).tolist()
    data = {
        "classes": dict(zip(result.phones["phone"], result.phones["class"], strict=True)),
        "times": [round(1000 * time) for time in times],
        "scale": SCALE,
        "axes": [TIME_LABEL, MEASURE_LABELS[result.settings["measure"]]],
        # The lines are the means for both references, and then how far their bands reach.
        "diphones": [
            [row["phone_1"], row["phone_2"], *_caption(row), ";".join(map(",".join, lines))]
            for row, lines in zip(diphones.to_dict("records"), numbers, strict=True)
        ],
    }
    return Insert("atlas.html", {"data": data}, "atlas.js")


def _caption(row: Mapping[Any, Any]) -> tuple[str, str]:
    count, share = counted(row["n"], "token"), percent(row["accuracy"], 0)
    time = estimate_ms(row["transition_s"], row["transition_low_s"], row["transition_high_s"])
    return (
        f"{count}, {share} separable" if share else count,
        f"{time}, from {row['n_timed']:,} timed" if time else "",
    )
