"""The figures of the onset report, with their captions."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

from coartic.core.result import Result
from coartic.figure_style import inches_for
from coartic.onsets.describe.listening import longest_s
from coartic.onsets.describe.plots import curves, estimates, evidence, maps, spectrograms
from coartic.report.page import Picture, Player, file_safe, picture_of

TRIPLETS_AN_OVERVIEW = 18
ROWS_A_MAP = 60
EVIDENCE = (
    "From the top: each word's mean signal and their difference (signals.csv; of many channels, "
    "those that differ most clearly); the strength with its 95% band, shaded where the words "
    "differ, and dotted for any part that all speakers and strata share (strength.csv); and where "
    "the onset may lie, with its median and 95% interval (distributions.csv)."
)
MAP_COLOURS = "Colour is the linear classifier's score where it passes its threshold."


def lag_pictures(result: Result) -> list[Picture]:
    rows = result.synchrony
    if rows["lag_s"].isna().all():
        return []
    caption = (
        "Lags with 95% intervals. One that lies wholly in the grey band is synchronous. Diamonds "
        "are means over triplets."
    )
    labels = estimates.triplet_labels(rows)
    lines = max(label.count("\n") + 1 for label in labels)
    size = 5.8 + inches_for(labels), 1.0 + 0.2 * lines * len(rows)
    return [picture_of("lags", caption, partial(estimates.plot_lags, result), *size)]


def mean_pictures(result: Result) -> list[Picture]:
    caption, plot = "Mean onsets with 95% intervals.", partial(estimates.plot_means, result)
    return [picture_of("means", caption, plot, 4.5, 3.0)] if len(result.means) else []


def evidence_pictures(result: Result) -> list[Picture]:
    return [
        Picture(
            f"evidence-{number:02}-{file_safe(name)}".rstrip("-"),
            f"{name}. {EVIDENCE}" if number == 1 else f"{name}, drawn as the first.",
            partial(evidence.evidence_figure, result, name),
        )
        for number, name in enumerate(curves.panels(result), start=1)
    ]


def curve_pictures(result: Result) -> list[Picture]:
    """Overviews, if there are several triplets, and then each one."""
    ribbon = "trials" if result.settings["method"] == "lstm" else "tokens"
    accuracy = (
        f"Accuracy, with its standard error over {ribbon} (curves.csv). Dots are onsets with 95% "
        "intervals, and grey marks the acoustic landmark, where the consonant is heard, if given."
    )
    panels = list(curves.panels(result).items())
    details = [
        Picture(
            f"curves-{number:02}-{file_safe(name)}".rstrip("-"),
            f"{name}. {accuracy} Below is the score, with its threshold.",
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
    return overview * (len(panels) > 1) + details


def listening_pictures(result: Result) -> list[Picture]:
    pictures, table = [], result.listening
    for number, (name, rows) in enumerate(curves.panels(result).items(), start=1):
        words = {w for side in (*rows["word_a"], *rows["word_b"]) for w in (side, *side.split("+"))}
        # Earlier releases kept one example of a word for all its triplets.
        sounds = table[
            table["triplet"] == name if "triplet" in table else table["word"].isin(words)
        ]
        if sounds.empty:
            continue
        length, records = longest_s(sounds), sounds.to_dict("records")
        at = min(length, rows["detected_s"].fillna(length).max())
        cells: dict[str, list[str]] = {}
        for sound in records:
            cells.setdefault(sound.get("cell", ""), []).append(
                f"{sound['word']} is {sound['token']}"
            )
        named = "; ".join(", ".join(own) + f" ({cell})" * bool(cell) for cell, own in cells.items())
        pictures.append(
            Picture(
                f"spectrogram-{number:02}",
                f"{name}: {named}. Coloured lines are the whole study's onsets.",
                partial(spectrograms.spectrogram_figure, sounds, rows),
                Player(records, at, length, spectrograms.MARGINS),
            )
        )
    return pictures


def speaker_pictures(result: Result) -> list[Picture]:
    if len(speakers := result.speakers["speaker"].unique()) < 2:
        return []
    caption = "Each speaker's onset, with a point for every pair (speakers.csv)."
    size = 6.3 + inches_for(speakers), 1.0 + 0.25 * len(speakers)
    return [picture_of("speakers", caption, partial(estimates.plot_speakers, result), *size)]


def channel_pictures(result: Result) -> list[Picture]:
    caption = f"{MAP_COLOURS} Dots are onsets (channels.csv)."
    return _maps("channels", caption, maps.plot_channel_map, result, result.channels)


def carryover_pictures(result: Result) -> list[Picture]:
    caption = (
        f"{MAP_COLOURS} A dot is the latest time from which the rest of the signal still tells "
        "the words apart (carryover.csv)."
    )
    return _maps("carryover", caption, maps.plot_carryover, result, result.carryover)


def _maps(
    name: str, caption: str, plot: Callable[..., Any], result: Result, table: pd.DataFrame
) -> list[Picture]:
    """Whole pairs to a figure, as many as stay legible."""
    rows_a_pair = len(table) // len(result.carryover)
    size = max(1, ROWS_A_MAP // rows_a_pair) * rows_a_pair
    parts = [table.iloc[first : first + size] for first in range(0, len(table), size)]
    width = 6.5 + inches_for(maps.row_labels(table), maps.LABEL_POINTS)
    return [
        picture_of(
            f"{name}-{number}", caption, partial(plot, result, rows), width, 1.4 + 0.14 * len(rows)
        )
        for number, rows in enumerate(parts, start=1)
    ]
