"""C-V lags, and the intervals from an onset's edges and c-center to an anchor."""

import numpy as np
import pandas as pd

from coartic.bootstrap import ClusterBootstrap
from coartic.gestures.targets import CODA, ONSET, VOWEL

ALL, BOTH = "all", "both"
MEASURES = {
    "cv_lag": "C-V lag",
    "left_edge": "Left edge to anchor",
    "c_center": "C-center to anchor",
    "right_edge": "Right edge to anchor",
}
ANCHORS = {"coda": (CODA, "nucleus_onset_s"), "vowel": (VOWEL, "nucleus_offset_s")}


def intervals_table(gestures: pd.DataFrame, anchor: str) -> pd.DataFrame:
    """A row for each token with an onset. An interval is empty if a landmark it needs is."""

    def of(role: str, keep: str) -> pd.DataFrame:
        in_role = gestures[gestures["role"] == role]
        return in_role.drop_duplicates(
            "token", keep="first" if keep == "first" else "last"
        ).set_index("token")

    consonants, first, last = (
        gestures[gestures["role"] == ONSET],
        of(ONSET, "first"),
        of(ONSET, "last"),
    )
    middles = ((consonants["nucleus_onset_s"] + consonants["nucleus_offset_s"]) / 2).groupby(
        consonants["token"]
    )
    role, landmark = ANCHORS[anchor]
    target = of(role, "first")[landmark]
    table = first[["speaker", "word"]].assign(
        syllable_type=(middles.size() > 1).map({False: "singleton", True: "cluster"}),
        cv_lag_s=of(VOWEL, "first")["onset_s"] - first["onset_s"],
        left_edge_s=target - first["nucleus_onset_s"],
        c_center_s=target - middles.mean().where(middles.count() == middles.size()),
        right_edge_s=target - last["nucleus_offset_s"],
    )
    return table.reset_index()


def coordination_table(intervals: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Means and variability, for each speaker and for `all`, by syllable type and for `both`.

    The interval that is most stable over `both` types shows how the onset is organised. For `all`,
    SDs are within speakers.
    """
    if intervals.empty:
        return pd.DataFrame({"speaker": [], "measure": []}, dtype=str)
    if intervals["syllable_type"].nunique() > 1:
        intervals = pd.concat([intervals, intervals.assign(syllable_type=BOTH)], ignore_index=True)
    # One speaker's interval can come only from tokens, which are dealt into lots to resample.
    lots = pd.Series(pd.factorize(intervals["token"])[0] % 200)
    by_token = ClusterBootstrap(lots, rng)
    by_speaker, _ = ClusterBootstrap.by_speaker(intervals["speaker"], lots, rng)
    within = intervals.groupby(["speaker", "syllable_type"])
    parts = []
    for rows, units in ((intervals, by_token), (intervals.assign(speaker=ALL), by_speaker)):
        groups = rows.groupby(["speaker", "syllable_type"])
        index, labels = groups.ngroup().to_numpy(), groups.size().index.to_frame(index=False)
        for name in MEASURES:
            values = within[f"{name}_s"]
            found = units.means(rows[f"{name}_s"].to_numpy(), index, len(labels))
            counts = values.transform("count")
            squares = (rows[f"{name}_s"] - values.transform("mean")) ** 2 * counts / (counts - 1)
            spread = np.sqrt(squares.groupby(index).mean())
            parts.append(
                labels.assign(
                    measure=name, n=found["n"], mean_s=found["mean"], mean_low_s=found["low"],
                    mean_high_s=found["high"], sd_s=spread,
                    relative_sd=spread / found["mean"].abs() if name != "cv_lag" else np.nan,
                )
            )  # fmt: skip
    return pd.concat(parts, ignore_index=True).query("n > 0")
