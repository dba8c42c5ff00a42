"""An onset result in plain words."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from coartic.core.result import Result
from coartic.onsets.infer.checks import Check
from coartic.onsets.infer.confounds import Nuisance
from coartic.onsets.infer.placing import Unplaced
from coartic.onsets.infer.synchrony import Verdict
from coartic.onsets.prepare.comparisons import ALL_TRIPLETS
from coartic.phrasing import counted, estimate_ms, ms, p_value
from coartic.spelling import some_of

MOST_SPELLED_OUT = 6
VERDICTS = {
    Verdict.SYNCHRONOUS: "Consonant and vowel start together, to within {margin}",
    Verdict.CONSONANT_LEADS: "The consonant starts before the vowel",
    Verdict.VOWEL_LEADS: "The vowel starts before the consonant",
    Verdict.INCONCLUSIVE: "The data show neither a lead nor synchrony to within {margin}",
}
NEEDS_MORE = "More triplets, speakers or repetitions would narrow the interval."
NOT_FOUND = (
    "Where no onset was found, check that the tokens last until the words differ, and that the "
    "channels can show that difference. If so, it is too weak for this many tokens: record more."
)
# What is true of a pair that passes each check.
PASSES = {
    Check.EARLY: "The words do not differ at the start",
    Check.SHIFTED: "The words' starts are close enough to line up",
    Check.CONFOUND: "The word is not confounded with {about}",
    Check.DURATION: "The {about} does not give the word away",
    Check.ONE_SPEAKER: "The effect does not rest on one speaker",
    Check.HIDDEN: "The vowels differ before the consonant can hide them",
}
FAILURES = {
    Check.EARLY: (
        "The words already differ at the start of their tokens in {pairs}. They may have been "
        "recorded in separate blocks or after different words, or the tokens start too late. "
        "Their detection times are not onsets, and an onset is only that of a further difference. "
        "Start the tokens earlier (in recordings, --offset -0.1 adds 100 ms), or name what comes "
        "before them in --strata."
    ),
    Check.CONFOUND: (
        "{about} is confounded with the word in {pairs}, so the classifier may be hearing that "
        "instead. If it can affect the signal, balance it or name it in --strata. If not, give "
        "{remedy}."
    ),
    Check.DURATION: "The {about} predicts the word in {pairs}. {consequence}",
    Check.ONE_SPEAKER: (
        "One speaker, {about}, carries the effect in {pairs}. The others do not clearly show it, "
        "so it may not generalise. Report it as that speaker's, or record more speakers."
    ),
    Check.SHIFTED: (
        "The carrier comes so much later in one word of {pairs} that it could not be lined up. "
        "Put every token's start at the same event in the carrier."
    ),
    Check.HIDDEN: (
        "The vowels in {pairs} start to differ only after the consonant has begun. Its closure or "
        "noise can hide them in audio, so they may start sooner, and the lag may be too long. "
        "Report the lag as an upper limit, or measure the articulators."
    ),
}
ALLOWANCES = {
    "start_shift_s": (
        "In {pairs}, one word's carrier came up to {shift} later, as when starts are labelled "
        "differently. The words were lined up, and lags are timed by a triplet's middle word."
    ),
    "has_offset": (
        "In {pairs}, the words differ by a constant from the start, as when they are recorded in "
        "blocks. It was taken away."
    ),
    "filter_hz": (
        "The tracks of {pairs} seem to have been low-pass filtered near {hz:.0f} Hz. Onsets allow "
        "for that, but detection times can be early."
    ),
}


def warnings(result: Result) -> list[str]:
    lines = []
    failed = result.checks[~result.checks["passed"].astype(bool)]
    for (check, about), rows in failed.groupby(["check", "about"], sort=False):
        consequence = (
            "The stretch before the target is timed differently, which can look like an onset. "
            "If only the target sounds differ in when they are heard, give --harmless landmark."
            if about == Nuisance.TIME_TO_LANDMARK
            else "The carriers do not rule out a difference in speaking rate or time "
            "normalisation, which can look like an onset. If only the target sounds differ in "
            "length, give --harmless duration."
        )
        remedy = f"--harmless {'file' if about in list(Nuisance) else _typed(str(about))}"
        if check == Check.CONFOUND:
            about = "T" + _nuisance(str(about))[1:]
        lines.append(
            FAILURES[Check(str(check))].format(
                pairs=_names(rows), about=about, consequence=consequence, remedy=remedy
            )
        )
    return lines


def findings(result: Result) -> list[str]:
    overall = result.synchrony[result.synchrony["triplet"] == ALL_TRIPLETS].to_dict("records")
    lines = [_synchrony_finding(row, result.settings["margin"]) for row in overall]
    rows = result.onsets.to_dict("records")
    is_unfound = result.onsets["note"] == Unplaced.NOT_FOUND
    if len(rows) > MOST_SPELLED_OUT:
        times = result.onsets["onset_s"].dropna()
        span = f", from {ms(times.min())} to {ms(times.max())}" if len(times) > 1 else ""
        lines.append(f"An onset was placed in {len(times)} of {len(rows)} pairs{span}.")
        lines += [f"None was found in {_names(result.onsets[is_unfound])}."] * int(is_unfound.any())
        rows = result.onsets[result.onsets["onset_s"].isna() & ~is_unfound].to_dict("records")
    lines += [_pair_finding(row) for row in rows] + [NOT_FOUND] * int(is_unfound.any())
    return lines + _allowances(result.onsets)


def checks_in_words(result: Result) -> pd.DataFrame:
    """A row for each `statement` that was checked, with how many pairs passed and which failed."""
    checks = result.checks
    statements = [
        PASSES[Check(check)].format(about=_nuisance(about) if check == Check.CONFOUND else about)
        for check, about in zip(checks["check"], checks["about"], strict=True)
    ]
    rows = [
        (statement, f"{own['passed'].sum()} of {len(own)}", _names(own[~own["passed"]]))
        for statement, own in checks.groupby(np.array(statements), sort=False)
    ]
    return pd.DataFrame(rows, columns=["statement", "passed", "failed"])


def _nuisance(about: str) -> str:
    return about if about in list(Nuisance) else f"the column {about!r}"


def _typed(name: str) -> str:
    return name if name.isidentifier() else f'"{name}"'


def _names(rows: pd.DataFrame) -> str:
    return some_of(list(dict.fromkeys(rows["word_a"] + "–" + rows["word_b"])), MOST_SPELLED_OUT)


def _allowances(onsets: pd.DataFrame) -> list[str]:
    lines = []
    for column, sentence in ALLOWANCES.items():
        if column in onsets and len(rows := onsets[onsets[column].astype(float).abs() > 0]):
            sizes = rows[column].astype(float).abs()
            lines.append(
                sentence.format(pairs=_names(rows), shift=ms(sizes.max()), hz=sizes.median())
            )
    return lines


def _synchrony_finding(row: Mapping[Any, Any], margin: float) -> str:
    if math.isnan(row["lag_s"]):
        return f"Whether consonant and vowel start together is inconclusive. {row['note']}"
    lag = estimate_ms(row["lag_s"], row["lag_low_s"], row["lag_high_s"], (-margin, margin))
    over = f", over {counted(row['triplets'], 'triplet')}" if row["triplets"] > 1 else ""
    verdict = VERDICTS[Verdict(row["verdict"])].format(margin=f"{1000 * margin:g} ms")
    advice = NEEDS_MORE if row["verdict"] == Verdict.INCONCLUSIVE else ""
    if row.get("withheld_by"):
        verdict, advice = "No verdict can be given", "The warning says what to do."
    parts = [f"{verdict}: vowel minus consonant is {lag}{over}.", row["note"], advice]
    return " ".join(filter(None, parts))


def _pair_finding(row: Mapping[Any, Any]) -> str:
    pair = f"{row['word_a']} and {row['word_b']}"
    if row["contrast"]:
        pair += f" ({row['contrast']} pair)"
    if math.isnan(row["p_value"]):
        return f"{pair} could not be tested. {row['note']}"
    test, note = p_value(row["p_value"]), row["note"]
    if math.isnan(row["detected_s"]):
        unfound = f"{pair}: no onset was found in the first {ms(row['last_s'])} ({test})."
        return unfound if note == Unplaced.NOT_FOUND else f"{unfound} {note}".strip()
    detected = f"can be told apart from {ms(row['detected_s'])} ({test})"
    if onset := estimate_ms(row["onset_s"], row["onset_low_s"], row["onset_high_s"]):
        detected = f"start to differ at {onset}, and {detected}"
    return f"{pair} {detected}. {note}".strip()
