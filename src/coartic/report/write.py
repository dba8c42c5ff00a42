"""A result as a folder of tables, figures and a report."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path

from coartic.core.result import Result
from coartic.errors import InputError
from coartic.execution.memory import old_objects_frozen
from coartic.execution.parallel import Progress, Workers
from coartic.io.corrections import correctable_textgrids
from coartic.io.marked_textgrids import write_marked_textgrids
from coartic.io.recordings import MARKED_FOLDER
from coartic.io.results import saving_result, with_earlier_alignments, write_tables
from coartic.phrasing import counted
from coartic.report.levels import with_levels
from coartic.report.page import Page, Section, is_simulated, write_page

# Each has a module here with `compose(result) -> Page`.
ANALYSES = (
    "plan",
    "onsets",
    "tracks",
    "transitions",
    "rate",
    "gestures",
    "comparison",
    "alignment",
    "segments",
)


def save_result(
    result: Result, folder: str | Path, *, jobs: int | None = None, progress: Progress | None = None
) -> Path:
    """Write the tables, run.json, figures and report.html. Returns the path of the report.

    Earlier results of the same analysis are replaced only once all is written, and an alignment
    is added to them. Other files, other analyses and this one's inputs are never replaced.
    """
    workers, whole = Workers(jobs, progress), with_earlier_alignments(result, Path(folder))
    with (
        old_objects_frozen(),
        correctable_textgrids(result, Path(folder)),
        saving_result(whole, Path(folder)) as staging,
    ):

        def write_rest() -> None:
            write_tables(whole, staging, Path(folder))
            if "marks" in result.tables:
                # Alignment makes the study's TextGrids themselves, not marked copies of them.
                place = "" if result.analysis == "alignment" else MARKED_FOLDER
                write_marked_textgrids(result.marks, staging / place, Path(folder, place))

        write_page(_compose(whole), whole, staging, workers, write_rest)
    return Path(folder) / "report.html"


def summarise(result: Result) -> str:
    """The warnings and findings that lead the report, and what the input was taken to be."""
    page, reading = _compose(result), result.settings.get("reading", ())
    warnings = [f"Warning: {line}" for line in page.warnings]
    return "\n".join([*warnings, *page.findings, *(f"  {line}" for line in reading)])


def _compose(result: Result) -> Page:
    if result.analysis not in ANALYSES:
        raise InputError(f"There is no report for {result.analysis!r}. Upgrade coartic.")
    page = import_module(f"coartic.report.{result.analysis}").compose(result)
    if "differences" in result.tables and "grouping" in result.settings:
        page = with_levels(page, result)
    noun = "utterance" if result.analysis in ("transitions", "rate", "alignment") else "token"
    count, findings, line = result.tokens_excluded, page.findings, f"No {noun} was excluded."
    # A plan has no tokens, and what segmenting leaves out never was one.
    excludes_tokens = result.analysis not in ("plan", "segments")
    if count and excludes_tokens:
        tokens = counted(count, f"{noun} was", f"{noun}s were")
        line = f"{tokens} excluded; excluded.csv gives the reasons."
        findings = [*findings, line]
    if len(dropouts := result.tables.get("dropouts", ())):
        filled = counted(len(dropouts), noun)
        findings = [*findings, f"Short dropouts were filled in {filled}; dropouts.csv counts them."]
    if is_simulated(result):
        page = replace(page, title=f"{page.title} (simulated data)")
    sections = [*page.sections]
    if excludes_tokens:
        sections.append(Section("Exclusions", [line], tables=["excluded"], is_folded=count > 10))
    if reading := result.settings.get("reading"):
        tables = ["unused"] * ("unused" in result.tables)
        sections.append(Section("What was read", reading, tables=tables, is_folded=True))
    return replace(page, findings=findings, sections=sections)
