"""The layout of the page that goes with measured tracks."""

from coartic.core.result import Result
from coartic.report.page import Page, Section

READING = (
    "time is a frame's centre, in seconds from its token's start, and look_ahead is how much later "
    "its last sample came. Tokens keep their own lengths."
)


def compose(result: Result) -> Page:
    tokens = len(result.tracks.drop_duplicates(["file", "word", "speaker", "repetition"]))
    finding = f"tracks.csv has {len(result.tracks):,} frames of {tokens:,} tokens."
    return Page(
        "Measured tracks",
        [],
        [finding],
        [Section("Signals", [*result.settings["signals"], READING])],
    )
