"""Do consonant and vowel start together? Lags, their means, and an equivalence test."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any

import pandas as pd

from coartic.core.contrast import SYLLABLE_TYPES
from coartic.onsets.describe.tables import interval_columns
from coartic.onsets.estimate.distribution import Estimate, mean_over_triplets
from coartic.onsets.infer.lags import Timing
from coartic.onsets.prepare.comparisons import ALL_TRIPLETS

SYNCHRONY_COLUMNS: dict[str, Any] = {
    "triplet": "str", "syllable_type": "str", "lag_s": float, "lag_low_s": float,
    "lag_high_s": float, "verdict": "str", "triplets": "Int64", "withheld_by": "str",
    "note": "str",
}  # fmt: skip
MEAN_COLUMNS: dict[str, Any] = {
    "syllable_type": "str", "contrast": "str", "onset_s": float, "onset_low_s": float,
    "onset_high_s": float, "triplets": "Int64",
}  # fmt: skip


class Verdict(StrEnum):
    SYNCHRONOUS = "synchronous"
    CONSONANT_LEADS = "consonant leads"
    VOWEL_LEADS = "vowel leads"
    INCONCLUSIVE = "inconclusive"


def verdict(low: float, high: float, margin: float) -> Verdict:
    """Synchrony has to be shown: the whole interval must lie within the margin."""
    if -margin < low and high < margin:
        return Verdict.SYNCHRONOUS
    if low > 0:
        return Verdict.CONSONANT_LEADS
    return Verdict.VOWEL_LEADS if high < 0 else Verdict.INCONCLUSIVE


def synchrony_table(timing: Timing, checks: pd.DataFrame, margin: float) -> pd.DataFrame:
    """A row for each triplet, for each syllable type (named after it), and for `all`."""
    types = {c.triplet: c.syllable_type for c in timing.onsets if c.triplet}
    failed: dict[str, list[str]] = {name: [] for name in timing.lags}
    for word_a, word_b, check in checks.loc[
        ~checks["passed"], ["word_a", "word_b", "check"]
    ].values:
        for c in timing.onsets:
            if c.triplet and c.sides.columns == {"word_a": word_a, "word_b": word_b}:
                failed[c.triplet].append(check)
    groups = [(name, types[name], [name]) for name in timing.lags]
    groups += [
        (kind, kind, [n for n in timing.lags if types[n] == kind]) for kind in SYLLABLE_TYPES
    ]
    rows = [
        {"triplet": name, "syllable_type": kind}
        | _lag_columns([(timing.lags[member], failed[member]) for member in members], margin)
        for name, kind, members in [*groups, (ALL_TRIPLETS, "", list(timing.lags))]
        if members
    ]
    return pd.DataFrame(rows, columns=list(SYNCHRONY_COLUMNS)).astype(SYNCHRONY_COLUMNS)


def means_table(timing: Timing) -> pd.DataFrame:
    """Mean onsets by syllable type and contrast: the numbers behind the paper's figure 3."""
    groups: dict[tuple[str, str], list[Estimate]] = {}
    for comparison, onset in timing.onsets.items():
        if comparison.triplet and isinstance(onset, Estimate):
            groups.setdefault((comparison.syllable_type, comparison.contrast), []).append(onset)
    rows = [
        {"syllable_type": kind, "contrast": contrast, "triplets": len(onsets)}
        | interval_columns("onset", mean_over_triplets(onsets))
        for (kind, contrast), onsets in groups.items()
    ]
    return pd.DataFrame(rows, columns=list(MEAN_COLUMNS)).astype(MEAN_COLUMNS)


def _lag_columns(lags: Sequence[tuple[Estimate | str, list[str]]], margin: float) -> dict[str, Any]:
    """`lags` has each triplet's lag, and the checks that it failed."""
    known = [(lag, failed) for lag, failed in lags if isinstance(lag, Estimate)]
    if not known:
        note = lags[0][0] if len(lags) == 1 else "No triplet has both onsets."
        return {
            "verdict": Verdict.INCONCLUSIVE.value,
            "triplets": 0,
            "withheld_by": "",
            "note": note,
        }
    mean = mean_over_triplets([lag for lag, _ in known])
    said, withheld_by, lacking = verdict(*mean[1:], margin), "", len(lags) - len(known)
    notes = [f"{lacking} of {len(lags)} triplets gave no lag."] if lacking else []
    # Dropping such triplets could bias a mean too, so a verdict must hold without them.
    sound = [lag for lag, failed in known if not failed]
    if said != Verdict.INCONCLUSIVE and (
        not sound or verdict(*mean_over_triplets(sound)[1:], margin) != said
    ):
        said = Verdict.INCONCLUSIVE
        withheld_by = ", ".join(dict.fromkeys(check for _, failed in known for check in failed))
        notes.append(f"The verdict is withheld, because a check failed: {withheld_by}.")
    row = {"verdict": said.value, "triplets": len(known), "withheld_by": withheld_by}
    return interval_columns("lag", mean) | row | {"note": " ".join(notes)}
