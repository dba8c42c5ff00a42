"""The layout of the alignment report."""

from coartic.align.analysis import POOR_FIT
from coartic.core.result import Result
from coartic.phrasing import counted
from coartic.report.page import Page, Section
from coartic.report.table import Table

NAMED = 5
READING = (
    "Fit is the mean acoustic score of a speech frame. Nearer zero is better, and below "
    f"{POOR_FIT:g} is doubtful. The worst come first. A good fit does not rule out one wrong word, "
    "and every boundary is model-labelled."
)
COLUMNS = {
    "token": "Utterance", "speaker": "Speaker", "fit": "Fit", "doubtful": "Doubtful",
    "note": "Note",
}  # fmt: skip


def compose(result: Result) -> Page:
    table = result.alignment
    doubtful = (table["token"] + ": " + table["note"])[table["doubtful"]].tolist()
    warnings = doubtful[:NAMED]
    if len(doubtful) > NAMED:
        more = counted(len(doubtful) - NAMED, "more is", "more are")
        warnings.append(f"{more} doubtful; see alignment.csv.")
    excluded = result.excluded.head(NAMED)
    warnings += (excluded["token"] + " was not aligned. " + excluded["reason"]).tolist()
    recordings = counted(table.get("recording", table["token"]).nunique(), "recording")
    added = ", with added pronunciations" if result.settings["dictionary"] else ""
    methods = (
        f"Words and phones in {recordings} were labelled by forced alignment, using coartic "
        f"{result.versions['coartic']} with pocketsphinx's US English acoustic model and the CMU "
        f"pronouncing dictionary{added}. Boundaries lie on a 10 ms grid. A poor fit or damaged "
        f"audio marked {len(doubtful)} of {counted(len(table), 'utterance')} as doubtful."
    )
    return Page(
        "Forced alignment",
        warnings,
        [f"Wrote TextGrids with words, phones and states for {recordings}."],
        [Section("Fit", [READING], tables=[Table("alignment", COLUMNS, limits=[POOR_FIT])])],
        methods=methods,
    )
