"""How much each gesture needs a look, and why."""

import numpy as np
import pandas as pd

from coartic.gestures.search import MEDIAN_TO_SD, TIE
from coartic.tables.landmarks import TIMES

GESTURE = ["word", "gesture", "occurrence"]
FEWEST_OF_WORD, FEWEST_OF_SPEAKER = 3, 5
# Tokens are not expected to agree more closely than this, in seconds and in log size.
LEAST_SPREAD_S, LEAST_LOG_SPREAD = 0.01, 0.1
# In robust SDs. Doubt is a half at this distance from the word's other tokens.
UNLIKE = 5.0
# A second movement at least this good, against the chosen one, might be the gesture.
RIVAL = 0.6
EARLY_S = 0.05

ABSENT = "No clear gesture."
UNPLACED = "No movement fits its place in the word."
TIED = "Two readings of the word fit equally well."
DELETED = "Its landmarks were deleted by hand."
DISORDERED = "Its corrected landmarks are out of order."
UNUSUAL = "It is unlike the word's other tokens."
UNDER_WAY = "The movement is under way when the token starts."
EARLY = "It closes well before its search window, and may be an earlier sound's."
RIVALLED = "Another movement is nearly as large, or fits nearly as well."
UNRELEASED = "The release is not wholly within the token."


def with_doubts(table: pd.DataFrame, facts: pd.DataFrame) -> pd.DataFrame:
    """Adds `in_means`, `unlikeness`, `doubt` and `note`.

    `facts` has for each row the `candidates`, whether one `was_chosen`, its `rival`, its
    `window_start_s`, and the `range` of the whole signal.
    """
    is_empty, by_hand = table[TIMES].isna().all(axis=1), table["corrected"] != ""
    edges = table[TIMES[::2]]
    is_disordered = by_hand & (edges < edges.cummax(axis=1)).any(axis=1)
    in_means = ~is_empty & ~is_disordered
    distance = unlikeness(table, facts["range"], in_means)
    unlike = (distance**2 / (distance**2 + UNLIKE**2)).fillna(0)
    # Somebody has looked at a corrected gesture, so its lesser faults need no second look.
    rival = facts["rival"].where(~by_hand, 0)
    faults = {
        DELETED: (is_empty & by_hand, 0),
        DISORDERED: (is_disordered, 1),
        UNPLACED: (is_empty & (facts["candidates"] > 0) & ~facts["was_chosen"], 1),
        TIED: (is_empty & (rival > TIE), 1),
        ABSENT: (is_empty, 1),
        UNDER_WAY: (table["onset_s"].isna() & ~by_hand, 0.5),
        EARLY: ((facts["window_start_s"] - table["nucleus_onset_s"] > EARLY_S) & ~by_hand, 0.5),
        RIVALLED: (rival > RIVAL, 0),
        UNRELEASED: (table["offset_s"].isna() & ~by_hand, 0.3),
    }
    holds, levels = map(list, zip(*faults.values(), strict=True))
    note = pd.Series(np.select(holds, list(faults), ""))
    return table.assign(
        in_means=in_means,
        unlikeness=distance,
        doubt=np.max([np.select(holds, levels, 0), unlike, rival / 2], axis=0),
        note=note.mask(distance > UNLIKE, (f"{UNUSUAL} " + note).str.strip()),
    )


def unlikeness(table: pd.DataFrame, ranges: pd.Series, in_means: pd.Series) -> pd.Series:
    """The largest distance, in robust SDs, of a landmark or a size from that in the same word.

    A token is set against its own speaker's, if there are enough. The range of the whole signal
    shows a sensor that jumps away from the gesture.
    """
    sizes = table[["displacement", "peak_velocity"]].assign(range=ranges)
    values = table[TIMES].join(sizes.where(sizes > 0).apply(np.log)).where(in_means, axis=0)
    word = table.groupby(GESTURE, sort=False).ngroup()

    def centre(fewest: int, *keys: pd.Series) -> pd.DataFrame:
        groups = values.groupby(list(keys))
        return groups.transform("median").where(groups.transform("count") >= fewest)

    usual = centre(FEWEST_OF_SPEAKER, word, table["speaker"]).fillna(centre(FEWEST_OF_WORD, word))
    away = (values - usual).abs()
    spread = MEDIAN_TO_SD * away.groupby(word).transform("median")
    least = [LEAST_SPREAD_S] * len(TIMES) + [LEAST_LOG_SPREAD] * sizes.shape[1]
    return (away / np.fmax(spread.to_numpy(), least)).max(axis=1)
