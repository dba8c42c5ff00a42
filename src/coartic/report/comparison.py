"""The layout and wording of the report that compares two ways to find an onset."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from coartic.comparison.onsets import LAG_BOUNDS, PAIR, THRESHOLD, plot_comparison
from coartic.core.result import Result
from coartic.onsets.prepare.comparisons import ALL_TRIPLETS
from coartic.phrasing import estimate_ms
from coartic.report.page import Page, Section, picture_of
from coartic.report.table import Table

TERMS = (
    "A minimal-pair onset is where two words that differ in one sound begin to differ. A "
    "velocity-threshold onset is where a gesture reaches {threshold:.0%} of its speed. A slow "
    "movement gets there later than a quick one that starts with it, so the threshold can show a "
    "lag between consonant and vowel where the minimal pairs show none."
)
LAGS = "A lag is the vowel's onset minus the first consonant's. Each has its 95% interval."
CAPTION = (
    "Onsets with 95% intervals. In a triplet, the threshold is applied to the word that both pairs "
    "share. Both analyses must have started their tokens at the same place."
)
METHODS = (
    "With coartic {version}, we set onsets from minimal pairs beside onsets at a {threshold:.0%} "
    "velocity threshold. The threshold's lag was the vowel's onset minus the first consonant's, "
    "within each token of the word that a triplet's two pairs share. Its 95% interval came from "
    "resampling speakers, or tokens with fewer than three speakers. The minimal pairs' lag and its "
    "interval were those of the onset analysis."
)
NO_LAG = {
    PAIR: "The report of coartic onsets says why, and what to do.",
    THRESHOLD: "Give coartic gestures an articulator for the first consonant and the vowel of each "
    "triplet's middle word, and check them in its page of tokens.",
}


def compose(result: Result) -> Page:
    settings, height = result.settings["gestures"], 1 + 0.25 * len(result.comparison)
    picture = picture_of("comparison", CAPTION, partial(plot_comparison, result), 6.5, height)
    onsets = {
        "pair": "Pair", "contrast": "Contrast", "method": "Method", "gesture": "Gesture",
        "onset_s": "Onset", "tokens": "Tokens",
    }  # fmt: skip
    sections = [Section("Onsets", [], [picture], [Table("comparison", onsets)])]
    if len(lags := result.tables.get("lags", pd.DataFrame())):
        columns = {
            "triplet": "Triplet", "method": "Method", "lag_s": "Lag", "tokens": "Tokens",
            "verdict": "Verdict", "note": "Note",
        }  # fmt: skip
        # With one triplet, `all` would repeat it.
        rows = lags.head(2) if lags["triplet"].nunique() == 2 else lags
        sections.insert(0, Section("Lags", [LAGS], tables=[Table("lags", columns, rows=rows)]))
    terms = Section("The two methods", [TERMS.format_map(settings)])
    findings = list(_findings(result))
    methods = METHODS.format(version=result.versions["coartic"], threshold=settings["threshold"])
    return Page("Two ways to find an onset", [], findings, [terms, *sections], methods=methods)


def _findings(result: Result) -> Iterator[str]:
    if (lags := result.tables.get("lags")) is None:
        yield "This result has onsets only. Run coartic compare again for lags with intervals."
        return
    if lags.empty:
        yield "A lag needs a vowel pair and a consonant pair. Give coartic onsets a --triplet."
    for row in lags[lags["triplet"] == ALL_TRIPLETS].to_dict("records"):
        method, verdict = row["method"], f": {row['verdict']}" * bool(row["verdict"])
        if lag := estimate_ms(*(row[name] for name in LAG_BOUNDS)):
            yield f"By {method}, vowel minus consonant is {lag}{verdict}. {row['note']}".strip()
        else:
            yield f"By {method}, there is no lag. {NO_LAG[method]}"
