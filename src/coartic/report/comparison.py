"""The layout of the report that compares two ways to find an onset."""

from functools import partial

import numpy as np

from coartic.comparison.onsets import plot_comparison
from coartic.core.result import Result
from coartic.report.page import Page, Section, picture_of

CAPTION = (
    "Onsets with 95% intervals. In a triplet, the threshold is applied to the word that both pairs "
    "share. Both analyses must have started their tokens at the same place."
)


def compose(result: Result) -> Page:
    table, findings = result.comparison, []
    picture = picture_of(
        "comparison", CAPTION, partial(plot_comparison, result), 6.5, 1 + 0.25 * len(table)
    )
    for method, rows in table[table["contrast"] != ""].groupby("method"):
        means = rows.groupby(["triplet", "contrast"])["onset_s"].mean().unstack()
        if means.shape[1] == 2 and np.isfinite(lag := (means["vowel"] - means["consonant"]).mean()):
            findings.append(f"By {method}, vowel minus consonant averages {1000 * lag:z.0f} ms.")
    return Page(
        "Two ways to find an onset",
        [],
        findings,
        [Section("Onsets", [], [picture], ["comparison"])],
    )
