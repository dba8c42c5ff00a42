"""Locus equations: F2 at a vowel's onset against F2 at its middle, for each consonant before it."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from coartic.core.token import Token
from coartic.execution.parallel import Workers
from coartic.execution.per_token import Keeping, for_each_token
from coartic.features.formants import WINDOW_S
from coartic.features.kinds.formants import FormantsAtEnds
from coartic.features.measure import measure
from coartic.features.planning import plan
from coartic.features.recipe import Recipe
from coartic.transitions.labels import UNKNOWN
from coartic.transitions.locus_fit import robust_r_squared, robust_slope, slope_interval

FEWEST_TOKENS, RUN = 10, 5
SHORTEST_VOWEL_S, LONGEST_VOWEL_S = 0.05, 2.0
F2 = ["f2_onset_hz", "f2_middle_hz"]
COLUMNS = {"consonant": "str", "n": "int64"} | dict.fromkeys(
    ["slope", "slope_low", "slope_high", "intercept_hz", "r_squared",
     "resistance", "resistance_low", "resistance_high"], "float64"
)  # fmt: skip


def measure_f2(
    rows: pd.DataFrame,
    tokens: Mapping[str, Token],
    most: int,
    ceilings: Mapping[str, float],
    workers: Workers,
) -> pd.DataFrame:
    """`f2_onset_hz` and `f2_middle_hz`, for at most `most` consonant-vowel rows."""
    length = rows["end_s"] - rows["boundary_s"]
    with_audio = [name for name, token in tokens.items() if any(s.is_audio for s in token.signals)]
    is_cv = (rows["class_2"] == "vowel") & ~rows["class_1"].isin(["vowel", UNKNOWN])
    chosen = rows[["utterance", "boundary_s", "end_s", "phone_1", "speaker"]][
        is_cv
        & length.between(SHORTEST_VOWEL_S, LONGEST_VOWEL_S)
        & rows["utterance"].isin(with_audio)
    ]
    # Each span ends where its last frame is centred on the middle of the vowel.
    vowels = {
        replace(tokens[name], start=start, end=(start + end) / 2 + WINDOW_S + 0.0025): index
        for index, name, start, end, *_ in _in_runs(chosen, most).itertuples()
    }
    found: dict[Token, np.ndarray] = {}
    if vowels:
        speakers = {"", *(vowel.speaker for vowel in vowels)}
        given = {speaker: hertz for speaker, hertz in ceilings.items() if speaker in speakers}
        recipe = plan(list(vowels), Recipe(features=["formants"], channels=["F2"], ceilings=given))
        recipe = replace(recipe, sources={FormantsAtEnds(): ("F2",)})
        found, _ = for_each_token(
            lambda vowel: (
                measure(vowel, recipe, longest=LONGEST_VOWEL_S).tracks[0].values[[0, -1], 0]
            ),
            list(vowels),
            workers,
            stage="Measuring F2",
            keeping=Keeping(("F2", recipe), lambda f2: [f2], lambda kept: kept[0]),
        )
    values = np.array(list(found.values())).reshape(-1, 2)
    table = pd.DataFrame(values, [vowels[v] for v in found], F2)
    return table.reindex(rows.index)


def _in_runs(vowels: pd.DataFrame, most: int) -> pd.DataFrame:
    """Evenly spread runs of one speaker and consonant, because a slope compares such tokens."""
    if len(vowels) <= most:
        return vowels
    ordered = vowels.sort_values(["phone_1", "speaker"], kind="stable")
    taken, runs = np.arange(most), math.ceil(most / RUN)
    skipped = np.linspace(0, len(vowels) - most, runs).astype(int)
    return ordered.iloc[taken + skipped[taken // RUN]].sort_index()


def locus_points(rows: pd.DataFrame) -> pd.DataFrame:
    points = rows.loc[rows[F2].notna().all(axis=1), ["phone_1", "speaker", "utterance", *F2]]
    # A speaker's only token of a consonant has nothing to be compared with.
    return points[points.duplicated(["phone_1", "speaker"], keep=False)]


def locus_table(rows: pd.DataFrame, unit: str) -> pd.DataFrame:
    """Intervals are over the column `unit`. A consonant that keeps its own F2 resists the vowel."""
    fits = []
    for consonant, own in locus_points(rows).groupby("phone_1", observed=True):
        (y, x), speakers = own[F2].to_numpy().T, own["speaker"].to_numpy()
        if len(own) < FEWEST_TOKENS or np.isnan(slope := robust_slope(x, y, speakers)):
            continue
        low, high = slope_interval(x, y, speakers, own[unit].to_numpy())
        line = np.median(y - slope * x), robust_r_squared(x, y, speakers, slope)
        fits.append([consonant, len(own), slope, low, high, *line, 1 - slope, 1 - high, 1 - low])
    return pd.DataFrame(fits, columns=list(COLUMNS)).astype(COLUMNS)
