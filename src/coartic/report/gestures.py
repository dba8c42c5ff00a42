"""The layout and wording of the gesture report."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from coartic.core.result import Result
from coartic.gestures import doubt, plots
from coartic.gestures.coordination import ALL, BOTH, MEASURES
from coartic.gestures.summary import summary, with_all_columns
from coartic.gestures.targets import UNMAPPED
from coartic.phrasing import counted, estimate_ms, listed
from coartic.report.gesture_tokens import tokens_page
from coartic.report.page import Page, Picture, Section, picture_of
from coartic.report.table import Table
from coartic.spelling import some_of
from coartic.tables.landmarks import TIMES

TERMS = (
    "A gesture is one closing movement and its release. Its onset is where speed rises through "
    "{threshold:.0%} of the way to its peak, and its offset where the release slows to that share. "
    "The nucleus is the plateau between the two movements. Stiffness is peak velocity over "
    "displacement. A mean is shown only if most of the gestures that were found have it."
)
SCORE = (
    "Mean gestures, with vowels in orange. The thick line is the nucleus. Thin ones run from the "
    "onset to it, and from it to the offset; a part that most tokens lack is not drawn."
)
INTERVALS = (
    "The C-V lag runs from the first consonant's onset to the vowel's. A slow movement crosses the "
    "threshold later than a quick one that starts with it, so this need not be a lag in onset; "
    "coartic compare sets it beside the lag from minimal pairs.",
    "A gesture's nucleus is the plateau between its closing and its release. The other intervals "
    "end at the anchor, which is {anchor}. The left edge is where the first consonant's nucleus "
    "begins, the right edge where the last one's ends, and the c-center the mean of their "
    "midpoints. The interval that varies least over both singleton and cluster onsets "
    "is the one that the syllable keeps fixed.",
)
ANCHORS = {"coda": "the start of the coda's nucleus", "vowel": "the end of the vowel's nucleus"}
TOKENS_PAGE = (
    "tokens.html draws each gesture with its landmarks. It is a separate file in this report's "
    "folder, so send it along if you send the report."
)
BY_HAND = (
    "To correct a landmark, move, add or delete its point in the marked-textgrids folder with "
    "Praat, and run the same command again."
)
ADVICE = {
    doubt.ABSENT: "Check the channel and its direction, and that the token starts before it moves.",
    doubt.UNPLACED: "Two segments may share one movement. Try another sensor for one of them.",
    doubt.TIED: "Give the token a start and an end near the word, or a tier of words or phones.",
    doubt.DISORDERED: "Put them in order in the TextGrid.",
}
WHICH = {"token": "Token", "word": "Word", "gesture": "Gesture"}


def compose(result: Result) -> Page:
    table, means = with_all_columns(result.gestures), summary(result.gestures)
    height = 1 + 0.2 * min(len(means), plots.MOST_ROWS)
    caption = SCORE + f" Only the first {plots.MOST_ROWS} are drawn." * (
        len(means) > plots.MOST_ROWS
    )
    score = picture_of("gestures", caption, partial(plots.plot_gestures, result), 6.5, height)
    columns = {
        "word": "Word", "gesture": "Gesture", "sought": "Tokens", "found": "Found",
        "whole": "With all seven landmarks", "onset_s": "Onset", "closing_s": "Closing time",
        "duration_s": "Onset to offset", "stiffness": "Stiffness (1/s)",
    }  # fmt: skip
    more = {
        "displacement": "Displacement (the signal's unit)",
        "peak_velocity": "Peak velocity (that unit a second)",
    }
    shown = Table("gestures", columns, more, means, "Means for each word.")
    gestures = Section("Gestures", [TERMS.format_map(result.settings)], [score], [shown])
    return Page(
        "Gestures and their landmarks",
        list(_warnings(result, table)),
        [*_lags(result, table), *_counts(table)],
        [*_coordination(result), gestures, *_to_check(result, table)],
        {"tokens.html": partial(tokens_page, result)},
        _methods(result, table),
    )


def _counts(table: pd.DataFrame) -> Iterator[str]:
    found = table[table["in_means"]]
    whole, tokens = found[TIMES].notna().all(axis=1).sum(), table["token"].nunique()
    line = (
        f"Of {counted(len(table), 'gesture')} sought in {counted(tokens, 'token')}, "
        f"{counted(whole, 'was', 'were')} found with all seven landmarks"
    )
    line += f", and {len(found) - whole:,} in part" * bool(len(found) > whole)
    yield f"{line}. The separate page tokens.html draws them, the doubtful ones first."
    for column, end, remedy in (
        ("onset_s", "onset", "start earlier (their start column, or --offset -0.1)"),
        ("offset_s", "offset", "end later (their end column, or --end next)"),
    ):
        if count := (found[column].isna() & (found["corrected"] == "")).sum():
            yield (
                f"{counted(count, 'gesture has', 'gestures have')} no {end} within the token. "
                f"If you need it, let the tokens {remedy}."
            )
    if count := (table["corrected"] != "").sum():
        yield (
            f"{counted(count, 'gesture was', 'gestures were')} corrected by hand; corrections.csv "
            "lists the landmarks."
        )


def _lags(result: Result, table: pd.DataFrame) -> Iterator[str]:
    rows = result.coordination
    rows = rows[(rows["speaker"] == ALL) & (rows["measure"] == "cv_lag")]
    for row in rows.to_dict("records"):
        if (kind := row["syllable_type"]) != BOTH:
            tokens = (result.intervals["syllable_type"] == kind).sum()
            yield (
                f"With a {kind} onset, the vowel crosses the {result.settings['threshold']:.0%} "
                "velocity threshold after the first consonant by "
                f"{estimate_ms(row['mean_s'], row['mean_low_s'], row['mean_high_s'])}, in "
                f"{row['n']:,} of {counted(tokens, 'token')}."
            )
    if rows.empty and (table["role"] != "").any():
        yield (
            "There is no C-V lag, because no token has the onsets of both its first consonant and "
            "its vowel. Give both an articulator in [segments], and name any vowel that is not "
            "ARPAbet or IPA with --vowels."
        )


def _warnings(result: Result, table: pd.DataFrame) -> Iterator[str]:
    for note, advice in ADVICE.items():
        if count := (table["note"] == note).sum():
            yield (
                f"{count:,} of {counted(len(table), 'gesture')} {'is' if count == 1 else 'are'} "
                f"left out of the means: {note[0].lower()}{note[1:]} {advice}"
            )
    if count := table["note"].str.startswith(doubt.UNUSUAL).sum():
        yield (
            f"{counted(count, 'gesture is', 'gestures are')} far from the same word's other "
            "tokens, and still in the means. Look in tokens.html."
        )
    if (unused := result.tables.get("unused")) is not None and (
        items := unused["item"][unused["reason"] == UNMAPPED].tolist()
    ):
        yield f"No articulator was given for {some_of(items, 4)}. Add one to [segments]."
    if (rows := result.tables.get("corrections")) is not None and (
        count := (~rows["applied"]).sum()
    ):
        yield (
            f"{counted(count, 'hand correction fits', 'hand corrections fit')} no gesture of this "
            "run. corrections.csv keeps them for a run with their token, articulator and direction."
        )


def _coordination(result: Result) -> Iterator[Section]:
    rows = result.coordination[result.coordination["speaker"] == ALL]
    if rows.empty:
        return
    columns = {
        "measure": "Interval", "syllable_type": "Onset", "n": "Tokens", "mean_s": "Mean",
        "sd_s": "SD within speakers", "relative_sd": "SD over the mean (%)",
    }  # fmt: skip
    anchor = ANCHORS[result.settings["anchor"]]
    paragraphs = [text.format(anchor=anchor) for text in INTERVALS]
    if (rows["measure"] == "cv_lag").all():
        paragraphs[1] = (
            f"There are no c-center intervals, because no token has their anchor, {anchor}. Check "
            "that segment's articulator, or choose the other --anchor."
        )
    draw = partial(plots.coordination_figure, result)
    yield Section(
        "Lags and c-centers",
        paragraphs,
        [Picture("coordination", "Lines are 95% intervals.", draw)],
        [Table("coordination", columns, rows=rows.assign(measure=rows["measure"].map(MEASURES)))],
    )


def _to_check(result: Result, table: pd.DataFrame) -> Iterator[Section]:
    columns = WHICH | {"articulator": "Articulator", "note": "Why"}
    left_out = table[~table["in_means"]]
    unusual = table[table["note"].str.startswith(doubt.UNUSUAL)].sort_values(
        "doubt", ascending=False
    )
    corrections = WHICH | {
        "landmark": "Landmark", "was_s": "Was at (s)", "time_s": "Now at (s)", "applied": "Used"
    }  # fmt: skip
    tables = [
        Table("gestures", columns, rows=left_out, caption="Left out of the means."),
        Table("gestures", columns, rows=unusual, caption="In the means, but unusual."),
        Table("corrections", corrections, caption="Corrections, on the recording's clock."),
    ]
    paragraphs = [TOKENS_PAGE, BY_HAND]
    yield Section("Gestures to check", paragraphs, tables=tables, is_folded=len(left_out) > 10)


def _methods(result: Result, table: pd.DataFrame) -> str:
    settings = result.settings
    is_present = "corrections" in settings
    share = {
        "range": "of the way from the neighbouring speed minimum to the peak, as in MVIEW",
        "peak": "of its peak",
    }[settings["threshold_of"]]
    lines = [
        f"We measured {listed(table['articulator'].unique())} in "
        f"{counted(table['token'].nunique(), 'token')} with coartic {result.versions['coartic']}.",
        *settings["signals"],
        # Older results have this sentence among their signals.
        f"Signals were smoothed with a zero-phase {settings['lowpass']:g} Hz Butterworth filter."
        * is_present,
        "Gesture onset, nucleus onset, nucleus offset and gesture offset were placed where speed "
        f"crossed {settings['threshold']:.0%} {share}.",
    ]
    if (table["role"] == "").any():
        lines.append("A channel's gesture was its largest closing movement in the search window.")
    if (table["role"] != "").any():
        lines += [
            "A word's segments were assigned to movements together, one movement each, so that "
            "constrictions followed the order of the segments." * is_present,
            "Intervals of 95% came from resampling speakers, or tokens with fewer than three "
            "speakers.",
        ]
    left_out, by_hand = (~table["in_means"]).sum(), (table["corrected"] != "").sum()
    lines.append(
        f"Of {counted(len(table), 'gesture')}, we left out {left_out or 'none'} and corrected "
        f"{by_hand or 'none'} by hand."
    )
    return " ".join(filter(None, lines))
