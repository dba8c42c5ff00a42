"""Checks that a study's design has not faked an onset. A failed one withholds the verdict."""

from collections.abc import Iterator, Mapping
from enum import StrEnum

import numpy as np
import pandas as pd

from coartic.onsets.detect.linear import START_S
from coartic.onsets.estimate.distribution import Z_95, Estimate
from coartic.onsets.infer.placing import Unplaced
from coartic.onsets.per_pair import Examination
from coartic.onsets.prepare.carrier import LARGEST_SHIFT_S, Shift
from coartic.onsets.prepare.comparisons import Sides

# The chance that a sound study fails a kind of check anywhere.
LEVEL = 0.01
PREDICTIVE_ACCURACY = 0.75


class Check(StrEnum):
    """Each value is the check's name in checks.csv."""

    EARLY = "differs at the start"
    SHIFTED = "starts far apart"
    CONFOUND = "confounded column"
    DURATION = "duration predicts the word"
    ONE_SPEAKER = "one speaker only"
    HIDDEN = "vowel may be hidden"


def checks_table(
    examinations: Mapping[Sides, Examination], onsets: pd.DataFrame, *, from_audio: bool
) -> pd.DataFrame:
    """A row for each check of each pair. `about` names the column or speaker at fault."""
    level = LEVEL / max(
        1, sum(len(examination.associations) for examination in examinations.values())
    )
    outcomes = [
        (*sides.columns.values(), *outcome)
        for sides, examination in examinations.items()
        for outcome in _checks(examination, level)
    ]
    if from_audio:
        vowels = onsets[(onsets["contrast"] == "vowel") & onsets["lead_s"].notna()]
        leads = vowels.groupby(["word_a", "word_b"], sort=False)["lead_s"].min().reset_index()
        outcomes += [(a, b, Check.HIDDEN, "", lead >= 0, np.nan) for a, b, lead in leads.to_numpy()]
    columns = ["word_a", "word_b", "check", "about", "passed", "p_value"]
    return (
        pd.DataFrame(outcomes, columns=columns)
        .astype({"passed": bool})
        .map(lambda cell: str(cell) if isinstance(cell, str) else cell)
    )


def _checks(examination: Examination, level: float) -> Iterator[tuple[str, str, bool, float]]:
    carrier, fit, pair = examination.carrier, examination.fit, examination.pair
    is_early = fit is Unplaced.FROM_THE_START or carrier.is_offset_shared
    if not isinstance(fit, str):
        is_early |= Estimate.of(*fit.posterior).value < pair.times[0] + START_S
    yield (
        Check.EARLY,
        "",
        not is_early,
        np.nan if carrier.has_offset else examination.detection.start_p,
    )
    if carrier.undone_s:
        yield Check.SHIFTED, "", abs(carrier.undone_s) < LARGEST_SHIFT_S, np.nan
    for name, p_value, accuracy, longer in examination.associations:
        if longer is None:
            yield Check.CONFOUND, name, p_value > level, p_value
        else:
            predicts = p_value <= level and accuracy >= PREDICTIVE_ACCURACY
            yield Check.DURATION, name, not predicts or _keeps_pace(carrier.shift, longer), p_value
    if examination.stability.without:
        speaker = examination.stability.sole_speaker
        yield Check.ONE_SPEAKER, speaker or "", speaker is None, np.nan


def _keeps_pace(shift: Shift, longer: float) -> bool:
    """Whether the carriers show that a word which is `longer` by this share was not said slower."""
    most = np.sign(longer) * shift.seconds + Z_95 * shift.error
    return not shift.is_clear and most < abs(longer) * shift.time
