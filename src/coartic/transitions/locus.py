"""Locus equations: F2 at a vowel's onset against F2 at its middle, for each consonant before it."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from coartic.bootstrap import ClusterBootstrap
from coartic.core.token import Token
from coartic.execution.parallel import Workers
from coartic.execution.per_token import Keeping, for_each_token
from coartic.features.formants import WINDOW_S
from coartic.features.measure import measure
from coartic.features.planning import plan
from coartic.features.recipe import Recipe
from coartic.transitions.labels import UNKNOWN

FEWEST_TOKENS = 10
SHORTEST_VOWEL_S, LONGEST_VOWEL_S = 0.05, 2.0
COLUMNS = ["consonant", "n", "slope", "slope_low", "slope_high", "intercept_hz", "r_squared"]


def measure_f2(
    rows: pd.DataFrame,
    tokens: Mapping[str, Token],
    most: int,
    ceilings: Mapping[str, float],
    workers: Workers,
) -> pd.DataFrame:
    """`f2_onset_hz` and `f2_middle_hz`, for at most `most` evenly spread consonant-vowel rows."""
    length = rows["end_s"] - rows["boundary_s"]
    with_audio = [name for name, token in tokens.items() if any(s.is_audio for s in token.signals)]
    is_cv = (rows["class_2"] == "vowel") & ~rows["class_1"].isin(["vowel", UNKNOWN])
    chosen = rows[["utterance", "boundary_s", "end_s"]][
        is_cv
        & length.between(SHORTEST_VOWEL_S, LONGEST_VOWEL_S)
        & rows["utterance"].isin(with_audio)
    ]
    chosen = chosen.iloc[
        np.linspace(0, len(chosen) - 1, min(most, len(chosen))).round().astype(int)
    ]
    # Each span ends where its last frame is centred on the middle of the vowel.
    vowels = {
        replace(tokens[name], start=start, end=(start + end) / 2 + WINDOW_S + 0.0025): index
        for index, name, start, end in chosen.itertuples()
    }
    found: dict[Token, np.ndarray] = {}
    if vowels:
        speakers = {"", *(vowel.speaker for vowel in vowels)}
        given = {speaker: hertz for speaker, hertz in ceilings.items() if speaker in speakers}
        recipe = plan(list(vowels), Recipe(features=["formants"], channels=["F2"], ceilings=given))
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
    table = pd.DataFrame(values, [vowels[v] for v in found], ["f2_onset_hz", "f2_middle_hz"])
    return table.reindex(rows.index)


def locus_table(rows: pd.DataFrame, units: ClusterBootstrap) -> pd.DataFrame:
    """Slopes are fitted within speakers, or unequal vocal tracts would steepen them."""
    f2 = rows[["f2_middle_hz", "f2_onset_hz"]]
    by_speaker = f2.groupby([rows["phone_1"], rows["speaker"]], observed=True)
    x, y = (f2 - by_speaker.transform("mean")).fillna(0).to_numpy().T
    consonant, names = rows["phone_1"].cat.codes.to_numpy(np.intp), rows["phone_1"].cat.categories
    xy, xx, yy = (units.totals(values, consonant, len(names)) for values in (x * y, x * x, y * y))
    slope, error = units.ratio(xy, xx)
    means = f2.groupby(rows["phone_1"], observed=False).agg(["mean", "count"]).to_numpy(float).T
    with np.errstate(all="ignore"):
        reach = stdtrit((xx > 0).sum(axis=0) - 1, 0.975) * error
        explained = slope * xy.sum(axis=0) / yy.sum(axis=0)
    columns = names, means[1].astype(int), slope, slope - reach, slope + reach
    table = pd.DataFrame(
        dict(zip(COLUMNS, [*columns, means[2] - slope * means[0], explained], strict=True))
    )
    return table[table["n"] >= FEWEST_TOKENS].reset_index(drop=True)
