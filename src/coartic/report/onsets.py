"""The layout of the onset report."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

from coartic.core.result import Result
from coartic.onsets.describe import wording
from coartic.onsets.describe.methods_text import methods_paragraph
from coartic.onsets.describe.plots import curves, estimates, evidence, maps
from coartic.onsets.describe.plots.spectrograms import spectrogram_figure
from coartic.onsets.infer.effects import REPLICATION
from coartic.report.page import Page, Picture, Player, Section, file_safe, picture_of

TRIPLETS_AN_OVERVIEW = 18
ROWS_A_MAP = 60
DETAILS = (
    "syllable_type", "lead_low_s", "lead_high_s", "landmark_s", "landmark_end_s", "threshold",
    "peak_accuracy", "last_s", "speakers", "start_shift_s", "has_offset", "filter_hz",
)  # fmt: skip
READING_ONSETS = (
    "Times are seconds from each token's start. onset_s is when the average token starts to differ."
    " detected_s is when the difference became certain, which is later for a weaker contrast, so "
    "detection times do not give a lag. strength is the difference in standard deviations, and "
    "lead_s is how long the onset comes before the acoustic landmark."
)
READING_EVIDENCE = (
    "Real contrasts often come in stages, and few tokens can miss a weak first one. An onset's "
    "interval allows for that, so it is often wide and reaches further back than forward."
)
EVIDENCE = (
    "From the top: each word's mean signal and their difference (signals.csv; of many channels, "
    "those that differ most clearly); the contrast's strength in standard deviations with its 95% "
    "band, shaded where the words differ (strength.csv); and the onset's distribution, with its "
    "median and 95% interval (distributions.csv)."
)
READING_STRETCHES = (
    "Every stretch in which the latest frames alone tell the words apart, with its highest "
    "strength. A contrast that only shows when many frames are added up has none."
)
READING_STABILITY = (
    "Each pair was fitted again without each speaker, and in random halves of its tokens. In the "
    "table of onsets, speaker_move_s is the furthest that leaving out a speaker moves the onset, "
    "and halves_gap_s is the mean distance between two halves."
)
READING_MODELS = (
    "Onset type is vowel minus consonant, and syllable type is cluster minus singleton. p_value "
    "allows for the number of triplets; p_chi_square is what lme4 prints, and is too small when "
    "they are few. A large p-value does not show synchrony: the intervals above test that."
)
READING_REPLICATION = (
    "The replication rows are the paper's model of the 0.6 rule's onsets. Its random splits share "
    "their tokens, so its p-values are too small: use them only to compare with the paper."
)
READING_TRIALS = (
    "The paper's onset for each random split: the longest signal up to which accuracy never "
    "exceeds 0.6. One lucky frame sets it off, so it is often too early."
)
LISTENING = (
    "Choose where to chop, and hear whether you can tell the words apart. This report holds "
    "recorded voices: share it only as far as their owners agreed."
)
MAP_COLOURS = "Colour is the linear classifier's score where it passes its threshold."


def compose(result: Result) -> Page:
    overview, details = _curve_pictures(result)
    sections = _synchrony_sections(result)
    sections.append(Section("Onsets", [READING_ONSETS], tables=["onsets"], hidden=DETAILS))
    if "signals" in result.tables:
        sections += _evidence_sections(result)
    sections.append(Section("Accuracy over time", pictures=overview or details))
    if overview:
        sections.append(Section("Each triplet", pictures=details, is_folded=len(details) > 4))
    if "listening" in result.tables:
        pictures = _listening_pictures(result)
        sections.append(Section("Listen", [LISTENING], pictures, is_folded=len(pictures) > 4))
    sections += _information_sections(result)
    if "trials" in result.tables:
        sections.append(Section("The 0.6 rule", [READING_TRIALS], [], ["trials"], is_folded=True))
    passed = f"{result.checks['passed'].sum()} of {len(result.checks)} checks passed."
    sections += [
        Section("Checks", [passed], tables=["checks"], is_folded=True),
        Section("Methods", [methods_paragraph(result)]),
    ]
    title = "When the words start to differ"
    return Page(title, wording.warnings(result), wording.findings(result), sections)


def _evidence_sections(result: Result) -> list[Section]:
    pictures = [
        Picture(
            f"evidence-{number:02}-{file_safe(name)}".rstrip("-"),
            f"{name}. {EVIDENCE}",
            partial(evidence.evidence_figure, result, name),
        )
        for number, name in enumerate(curves.panels(result), start=1)
    ]
    return [
        Section("The evidence", [READING_EVIDENCE], pictures, is_folded=len(pictures) > 4),
        Section(
            "When the words differ",
            [READING_STRETCHES],
            [],
            ["stretches"],
            len(result.stretches) > 20,
        ),
        Section("Would the onsets replicate?", [READING_STABILITY], [], ["stability"], True),
    ]


def _curve_pictures(result: Result) -> tuple[list[Picture], list[Picture]]:
    ribbon = "trials" if result.settings["method"] == "lstm" else "tokens"
    accuracy = (
        f"Held-out accuracy when the signal is chopped at each time, with its standard error over "
        f"{ribbon}. Dots are onsets with 95% intervals, and grey marks the acoustic landmarks."
    )
    panels = list(curves.panels(result).items())
    details = [
        Picture(
            f"curves-{number:02}-{file_safe(name)}".rstrip("-"),
            f"{name}. {accuracy} Below is the score that is tested, with the threshold that holds "
            "over all of time.",
            partial(curves.triplet_figure, result, name, rows),
        )
        for number, (name, rows) in enumerate(panels, start=1)
    ]
    overview = [
        Picture(
            f"overview-{first // TRIPLETS_AN_OVERVIEW + 1}",
            accuracy,
            partial(curves.overview_figure, result, dict(panels[first:][:TRIPLETS_AN_OVERVIEW])),
        )
        for first in range(0, len(panels), TRIPLETS_AN_OVERVIEW)
    ]
    return overview if len(panels) > 1 else [], details


def _listening_pictures(result: Result) -> list[Picture]:
    pictures = []
    for number, (name, rows) in enumerate(curves.panels(result).items(), start=1):
        words = {w for side in (*rows["word_a"], *rows["word_b"]) for w in (side, *side.split("+"))}
        if len(sounds := result.listening[result.listening["word"].isin(words)]):
            length = rows["last_s"].max()
            player = Player(
                sounds.to_dict("records"), rows["detected_s"].fillna(length).max(), length
            )
            caption = f"{name}. One token of each word, with the whole study's onsets."
            draw = partial(spectrogram_figure, sounds, rows)
            pictures.append(Picture(f"spectrogram-{number:02}", caption, draw, player))
    return pictures


def _synchrony_sections(result: Result) -> list[Section]:
    if result.synchrony.empty:
        return []
    pictures, models = [], result.models
    if result.synchrony["lag_s"].notna().any():
        lags = "Lags with 95% intervals. One that lies wholly in the grey band is synchronous."
        means = "Mean onsets by syllable type, with 95% intervals."
        height = 1.0 + 0.2 * len(result.synchrony)
        pictures = [
            picture_of("lags", lags, partial(estimates.plot_lags, result), 6.5, height),
            picture_of("means", means, partial(estimates.plot_means, result), 4.5, 3.0),
        ]
    notes = [READING_MODELS] + [READING_REPLICATION] * (REPLICATION in set(models["model"]))
    return [
        Section("Do consonant and vowel start together?", [], pictures, ["synchrony", "means"]),
        *([Section("Mixed models", notes, tables=["models"])] if len(models) else []),
    ]


def _information_sections(result: Result) -> list[Section]:
    sections = []
    if (speakers := result.speakers["speaker"].nunique()) > 1:
        plot = partial(estimates.plot_speakers, result)
        caption = "Each speaker's onset, with a point for every pair (speakers.csv)."
        picture = picture_of("speakers", caption, plot, 6.5, 1.0 + 0.25 * speakers)
        sections.append(Section("Speakers", pictures=[picture]))
    caption = f"{MAP_COLOURS} Dots are onsets (channels.csv)."
    channel_maps = _maps("channels", caption, maps.plot_channel_map, result, result.channels)
    caption = (
        f"Chopping from the other end. {MAP_COLOURS} A dot is the latest time from which the rest "
        "of the signal still tells the words apart (carryover.csv)."
    )
    carryover = _maps("carryover", caption, maps.plot_carryover, result, result.carryover)
    return [
        *sections,
        Section("Channels", pictures=channel_maps, is_folded=len(channel_maps) > 1),
        Section("How long the contrast lasts", pictures=carryover),
    ]


def _maps(
    name: str, caption: str, plot: Callable[..., Any], result: Result, table: pd.DataFrame
) -> list[Picture]:
    """Whole pairs to a figure, as many as stay legible."""
    rows_a_pair = len(table) // len(result.carryover)
    size = max(1, ROWS_A_MAP // rows_a_pair) * rows_a_pair
    parts = [table.iloc[first : first + size] for first in range(0, len(table), size)]
    return [
        picture_of(
            f"{name}-{number}", caption, partial(plot, result, rows), 7.5, 1.4 + 0.14 * len(rows)
        )
        for number, rows in enumerate(parts, start=1)
    ]
