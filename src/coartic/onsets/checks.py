"""Checks that a study's design has not faked an onset."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from coartic.onsets.estimate.placing import FROM_THE_START
from coartic.onsets.examine import Examination

# The chance that a sound study fails a kind of check anywhere.
LEVEL = 0.01
PREDICTIVE_ACCURACY = 0.75
# The other speakers carry an effect too if it is this many standard errors, and this share of the
# strongest speaker's.
CLEAR, SHARE = 2.0, 0.25
EARLY, CONFOUND, DURATION, ONE_SPEAKER = (
    "differs at the start", "confounded column", "duration predicts the word", "one speaker only",
)  # fmt: skip
HIDDEN = "vowel may be hidden"


def checks_table(
    examinations: Sequence[Examination], onsets: pd.DataFrame, *, from_audio: bool
) -> pd.DataFrame:
    """A row for each check of each pair. `about` names the column or speaker at fault."""
    tests = sum(len(examination.associations) for examination in examinations)
    level = LEVEL / tests
    outcomes = [
        (*examination.pair.sides.columns.values(), *outcome)
        for examination in examinations
        for outcome in _checks(examination, level)
    ]
    if from_audio:
        vowels = onsets[(onsets["contrast"] == "vowel") & onsets["lead_s"].notna()]
        leads = vowels.groupby(["word_a", "word_b"], sort=False)["lead_high_s"].min().reset_index()
        outcomes += [(a, b, HIDDEN, "", lead >= 0, np.nan) for a, b, lead in leads.to_numpy()]
    columns = ["word_a", "word_b", "check", "about", "passed", "p_value"]
    return pd.DataFrame(outcomes, columns=columns).astype({"passed": bool})


def _checks(examination: Examination, level: float) -> Iterator[tuple[str, str, bool, float]]:
    yield EARLY, "", examination.rise != FROM_THE_START, examination.detection.start_p
    for name, p_value, accuracy, is_duration in examination.associations:
        if is_duration:
            yield DURATION, name, p_value > level or accuracy < PREDICTIVE_ACCURACY, p_value
        else:
            yield CONFOUND, name, p_value > level, p_value
    if len(examination.speakers) > 1:
        size, error, *_ = np.array(examination.speakers).T
        strongest = int(np.argmax(size / error))
        weights = np.delete(error, strongest) ** -2
        rest = np.average(np.delete(size, strongest), weights=weights)
        passed = rest * np.sqrt(weights.sum()) > CLEAR and rest > SHARE * size[strongest]
        yield ONE_SPEAKER, "" if passed else examination.pair.speakers[strongest], passed, np.nan
