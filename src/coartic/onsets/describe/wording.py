"""An onset result in plain words."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from coartic.core.result import Result
from coartic.onsets.infer.checks import Check
from coartic.onsets.infer.confounds import Nuisance
from coartic.onsets.infer.synchrony import Verdict
from coartic.onsets.prepare.comparisons import ALL_TRIPLETS
from coartic.spelling import some_of

MOST_SPELLED_OUT = 6
VERDICTS = {
    Verdict.SYNCHRONOUS: "Consonant and vowel start together, to within {margin}",
    Verdict.CONSONANT_LEADS: "The consonant starts before the vowel",
    Verdict.VOWEL_LEADS: "The vowel starts before the consonant",
    Verdict.INCONCLUSIVE: "The data show neither a lead nor synchrony to within {margin}",
}
FAILURES = {
    Check.EARLY: (
        "The words already differ at the start of their tokens in {pairs}. They may have been "
        "recorded in separate blocks or after different words, or the tokens start too late. "
        "Their detection times are not onsets, and an onset is only that of a further difference."
    ),
    Check.CONFOUND: (
        "{about} is confounded with the word in {pairs}, so the classifier may be hearing that "
        "instead. If it can affect the signal, balance it or name it in --strata. If not, give "
        "{remedy}."
    ),
    Check.DURATION: "The {about} predicts the word in {pairs}. {consequence}",
    Check.ONE_SPEAKER: (
        "One speaker, {about}, carries the effect in {pairs}. The others do not clearly show it, "
        "so it may not generalise."
    ),
    Check.SHIFTED: (
        "The carrier comes so much later in one word of {pairs} that it could not be lined up. "
        "Put every token's start at the same event in the carrier."
    ),
    Check.HIDDEN: (
        "The vowels in {pairs} start to differ only after the consonant has begun. Its closure or "
        "noise can hide them in audio, so they may start sooner, and the lag may be too long."
    ),
}
ALLOWANCES = {
    "start_shift_s": (
        "In {pairs}, one word's carrier came up to {ms:.0f} ms later, as when starts are labelled "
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
        is_column = about not in list(Nuisance)
        remedy = f"--harmless {about if is_column else 'file'}"
        if check == Check.CONFOUND:
            about = f"The column {about!r}" if is_column else str(about).capitalize()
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
    if len(rows) > MOST_SPELLED_OUT:
        times = result.onsets["onset_s"].dropna()
        span = f", from {times.min():.3f} to {times.max():.3f} s" if len(times) else ""
        lines.append(f"An onset was placed in {len(times)} of {len(rows)} pairs{span}.")
        rows = [row for row in rows if math.isnan(row["onset_s"])]
    return lines + [_pair_finding(row) for row in rows] + _allowances(result.onsets)


def _names(rows: pd.DataFrame) -> str:
    return some_of(list(dict.fromkeys(rows["word_a"] + "–" + rows["word_b"])), MOST_SPELLED_OUT)


def _allowances(onsets: pd.DataFrame) -> list[str]:
    lines = []
    for column, sentence in ALLOWANCES.items():
        if column in onsets and len(rows := onsets[onsets[column].astype(float).abs() > 0]):
            sizes = rows[column].astype(float).abs()
            lines.append(
                sentence.format(pairs=_names(rows), ms=1000 * sizes.max(), hz=sizes.median())
            )
    return lines


def _synchrony_finding(row: Mapping[Any, Any], margin: float) -> str:
    if math.isnan(row["lag_s"]):
        return f"Whether consonant and vowel start together is inconclusive. {row['note']}"
    lag, low, high = (round(1000 * row[f"lag{part}_s"]) for part in ("", "_low", "_high"))
    over = f", over {row['triplets']} triplets" if row["triplets"] > 1 else ""
    verdict = VERDICTS[Verdict(row["verdict"])].format(margin=f"{1000 * margin:g} ms")
    if row.get("withheld_by"):
        verdict = "No verdict can be given"
    numbers = f"vowel minus consonant is {lag} ms (95% interval {low} to {high} ms{over})"
    return f"{verdict}: {numbers}. {row['note']}".strip()


def _pair_finding(row: Mapping[Any, Any]) -> str:
    pair = f"{row['word_a']} and {row['word_b']}"
    if row["contrast"]:
        pair += f" ({row['contrast']} pair)"
    if math.isnan(row["p_value"]):
        return f"{pair} could not be tested. {row['note']}"
    p_value = f"p = {row['p_value']:.3g}"
    if math.isnan(row["detected_s"]):
        return f"{pair}: no onset was found in the first {row['last_s']:.3f} s ({p_value})."
    detected = f"can be told apart from {row['detected_s']:.3f} s ({p_value})"
    if not math.isnan(row["onset_s"]):
        interval = f"95% interval {row['onset_low_s']:.3f} to {row['onset_high_s']:.3f}"
        detected = f"start to differ at {row['onset_s']:.3f} s ({interval}), and {detected}"
    return f"{pair} {detected}. {row['note']}".strip()
