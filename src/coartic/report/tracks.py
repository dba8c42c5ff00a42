"""The layout of the page that goes with measured tracks."""

from coartic.core.result import Result
from coartic.phrasing import counted
from coartic.report.page import Page, Section
from coartic.report.table import Table

READING = (
    "A token is one production of a word, and a frame is one measurement of it. Tokens keep their "
    "own lengths. In tracks.csv, time is a frame's centre, in seconds from its token's start, and "
    "look_ahead is how much later its last sample came."
)
COLUMNS = {
    "word": "Word", "tokens": "Tokens", "speakers": "Speakers", "frames": "Frames",
    "last_s": "Median time of the last frame",
}  # fmt: skip


def compose(result: Result) -> Page:
    labels = ["file", "word", "speaker", "repetition"]
    tokens = result.tracks.groupby(labels, sort=False, dropna=False)["time"].agg(["size", "max"])
    tokens = tokens.reset_index()
    words = tokens.groupby("word", sort=False).agg(
        tokens=("size", "size"),
        speakers=("speaker", "nunique"),
        frames=("size", "sum"),
        last_s=("max", "median"),
    )
    count = counted(len(tokens), "token")
    methods = [
        f"We measured {count} from {counted(tokens['speaker'].nunique(), 'speaker')}, using "
        f"coartic {result.versions['coartic']}.",
        *result.settings["signals"],
    ]
    return Page(
        "Measured tracks",
        [],
        [f"tracks.csv has {counted(len(result.tracks), 'frame')} of {count}."],
        [Section("Words", [READING], tables=[Table("tracks", COLUMNS, rows=words.reset_index())])],
        methods=" ".join(methods),
    )
