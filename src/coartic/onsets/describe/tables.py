"""The outcomes for each pair, speaker, channel and trial, as tidy tables."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from coartic.core.tier import Interval
from coartic.onsets.detect.detection import Detection
from coartic.onsets.estimate.distribution import Z_95, Estimate, by_unit, combine
from coartic.onsets.estimate.timing import SHIFTS_S
from coartic.onsets.infer.lags import Timing
from coartic.onsets.infer.placing import Unplaced
from coartic.onsets.per_pair import Examination
from coartic.onsets.prepare.comparisons import Comparison, Sides
from coartic.onsets.prepare.pair import PairData
from coartic.onsets.prepare.study import Study
from coartic.tables.marks import marks_table

if TYPE_CHECKING:
    from coartic.onsets.detect.lstm.procedure import LstmOutcome

Examinations = Mapping[Sides, Examination]
COUNTS = ("n_a", "n_b", "speakers")
# Standard errors by which a speaker's difference must exceed zero to be placed.
CLEAR = 3.0


def onsets(
    timing: Timing, examinations: Examinations, detections: Mapping[Sides, Detection]
) -> pd.DataFrame:
    rows = []
    for comparison, onset in timing.onsets.items():
        row = comparison.columns | _onset_columns(detections.get(comparison.sides), onset)
        if examination := examinations.get(comparison.sides):
            row |= _pair_columns(examination, detections[comparison.sides], onset)
        rows.append(row)
    table = pd.DataFrame(rows).astype(dict.fromkeys(COUNTS, "Int64") | {"has_offset": "boolean"})
    table["note"] = table.pop("note")
    return table


def curves(detections: Mapping[Sides, Detection]) -> pd.DataFrame:
    parts = [pd.DataFrame(s.columns | d.curves._asdict()) for s, d in detections.items()]
    return pd.concat(parts, ignore_index=True)


def speakers(timing: Timing, examinations: Examinations) -> pd.DataFrame:
    """Each speaker's onset is the pair's, moved by how late that speaker makes the main rise."""
    rows = []
    for comparison, onset in timing.onsets.items():
        examination = examinations.get(comparison.sides)
        if isinstance(onset, str) or not examination or isinstance(fit := examination.fit, str):
            continue
        _, _, likelihood, sizes, clarity = fit.timing
        shifts = likelihood @ SHIFTS_S
        errors = np.sqrt((likelihood @ SHIFTS_S**2 - shifts**2).clip(min=0))
        times = np.where(clarity > CLEAR, onset.value + fit.moved + shifts, np.nan)
        below, above = (
            np.hypot(end - onset.value, Z_95 * errors) for end in (onset.low, onset.high)
        )
        for name, *numbers in zip(
            examination.pair.speakers, times, times - below, times + above, sizes, strict=True
        ):
            note = "No clear rise near the shared one." if np.isnan(numbers[0]) else ""
            rows.append((*comparison.columns.values(), name, *numbers, note))
    numbers = ["onset_s", "onset_low_s", "onset_high_s", "relative_size"]
    columns = [*next(iter(timing.onsets)).columns, "speaker", *numbers, "note"]
    return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(numbers, float))


def channels(examinations: Examinations) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each group's onset, and its curves."""
    rows, parts = [], []
    for sides, examination in examinations.items():
        for name, group in examination.groups.items():
            labels = sides.columns | {"channel": name}
            threshold = {"threshold": group.detection.threshold}
            rows.append(labels | _onset_columns(group.detection, group.onset) | threshold)
            parts.append(pd.DataFrame(labels | group.detection.curves._asdict()))
    return pd.DataFrame(rows), pd.concat(parts, ignore_index=True)


def carryover(examinations: Examinations) -> pd.DataFrame:
    rows = []
    for sides, examination in examinations.items():
        found = examination.reversed
        until, note = found.detected_s, ""
        if found.frame is None:
            note = "No difference was found." if found.can_detect else Unplaced.TOO_FEW_TO_TEST
        elif found.frame == 0:
            until, note = np.nan, "The words still differ at the last frame."
        row = {"until_s": until, "p_value": found.p_value, "threshold": found.threshold}
        rows.append(sides.columns | row | {"note": note})
    return pd.DataFrame(rows)


def trials(
    comparisons: Sequence[Comparison], outcomes: Mapping[Sides, "LstmOutcome"]
) -> pd.DataFrame:
    from coartic.onsets.detect.lstm.procedure import paper_rule

    rows = [
        comparison.columns | {"trial": number} | paper_rule(accuracy, found.detection.curves.time_s)
        for comparison in comparisons
        if (found := outcomes.get(comparison.sides))
        for number, accuracy in enumerate(found.accuracy, start=1)
    ]
    return pd.DataFrame(rows).astype({"trial": "Int64", "frames": "Int64"})


def marks(study: Study, table: pd.DataFrame) -> pd.DataFrame:
    """Each pair's onset in each of its tokens: the study's estimate, not the token's own."""
    return marks_table(
        (production.token, f"{comparison.contrast} onsets".strip(), Interval(time, time, label))
        for comparison, onset in zip(study.comparisons, table["onset_s"], strict=True)
        if not np.isnan(onset)
        for production in study.pairs[comparison.sides].productions
        if production.token.annotation
        for time, label in [(production.origin + onset, comparison.sides.name)]
    )


def interval_columns(name: str, interval: Sequence[Any] | None) -> dict[str, float]:
    names = [f"{name}_s", f"{name}_low_s", f"{name}_high_s"]
    return dict(zip(names, interval or [np.nan] * 3, strict=False))


def _onset_columns(detection: Detection | None, onset: Estimate | str) -> dict[str, Any]:
    return {
        **interval_columns("onset", None if isinstance(onset, str) else onset),
        "detected_s": detection.detected_s if detection else np.nan,
        "p_value": detection.p_value if detection else np.nan,
        "note": onset if isinstance(onset, str) else "",
    }


def _pair_columns(
    examination: Examination, detection: Detection, onset: Estimate | str
) -> dict[str, Any]:
    pair, carrier, is_placed = examination.pair, examination.carrier, isinstance(onset, Estimate)
    count_b = sum(token.word in pair.sides.b for token in pair.tokens)
    return {
        "strength": examination.strength["strength"].max() if is_placed else np.nan,
        **interval_columns("lead", _lead(pair, onset) if isinstance(onset, Estimate) else None),
        "speaker_move_s": examination.stability.speaker_move if is_placed else np.nan,
        "halves_gap_s": examination.stability.halves_gap if is_placed else np.nan,
        "start_shift_s": pair.sides.sign * carrier.undone_s or np.nan,
        "has_offset": carrier.has_offset,
        "filter_hz": examination.smoothing.cutoff_hz or np.nan,
        "landmark_s": pd.Series(pair.token_times("landmark")).mean(),
        "landmark_end_s": pd.Series(pair.token_times("landmark_end")).mean(),
        "threshold": detection.threshold,
        "peak_accuracy": detection.curves.accuracy.max(),
        "last_s": detection.curves.time_s[-1],
        "n_a": len(pair.tokens) - count_b,
        "n_b": count_b,
        "speakers": pair.design.speakers,
    }


def _lead(pair: PairData, onset: Estimate) -> tuple[float, float, float] | None:
    """The landmark minus the onset. Whatever moves both cancels."""
    times = pair.token_times("landmark")
    if not (known := np.isfinite(times)).any():
        return None
    mean = times[known].mean()
    errors = by_unit(np.where(known, times - mean, 0) / known.sum(), pair.design, pair.units)
    errors = combine([errors, onset.errors], [1, -1])
    lead = Estimate.of(mean - onset.times[::-1], onset.chances[None, ::-1], errors)
    return float(np.clip(mean - onset.value, lead.low, lead.high)), lead.low, lead.high
