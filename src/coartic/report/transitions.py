"""The layout and wording of the transition report."""

from functools import partial

import numpy as np

from coartic.core.result import Result
from coartic.report.page import Page, Picture, Section, file_safe, picture_of
from coartic.transitions import plots
from coartic.transitions.labels import UNKNOWN
from coartic.transitions.summaries import TOTAL

SEPARABILITY = (
    "A transition is separable when the frames on each side are, on average, nearer that side's "
    "own reference. No token helped to make its own reference. Intervals are 95%, by {unit} "
    "bootstrap."
)
BOUNDARIES = (
    "Of the n transitions long enough for a fit, usable is the share whose two polynomials cross "
    "within the fitted stretch. offset_frames is the mean distance from that crossing to the "
    "labelled boundary, in 10 ms frames."
)
CLASS_PAIRS = (
    "For the {measure} measure on {frames} frames, with fits of order {order}. Slopes are per 10 "
    "ms at the boundary: slope_1 is of the first phone's measure, and slope_2 of the second's."
)
ASYMMETRY = (
    "A positive asymmetry means that the first phone is left faster than the second is approached. "
    "Early or late labels can fake one, so it is also given at the crossing. The p-values of "
    "class pairs are Holm-corrected."
)
VERDICTS = {
    1: "Leaving a phone is faster than arriving at the next",
    -1: "Leaving a phone is slower than arriving at the next",
    0: "Leaving and arriving do not clearly differ in speed",
}
DEPENDS = "Whether leaving is faster than arriving depends on where it is measured"
COVERAGE = (
    "The share of a target's contexts that occur in a source. Where the two overlap, only other "
    "speakers' tokens count. missing.csv lists the contexts that are not covered."
)
RECOGNITION = (
    "From pocketsphinx's phone recogniser. It is not the paper's model, and was not trained on "
    "this corpus's sentences, so the pattern across parts may differ from the paper's."
)
DOUBTFUL = (
    "Boundaries that the signal would place elsewhere, the most doubtful first. doubt is a log "
    "likelihood ratio. The crossing points are a tier in marked-textgrids."
)
LOCUS = "F2 at the vowel's onset against F2 at its middle. A steeper slope is more coarticulation."


def compose(result: Result) -> Page:
    settings = result.settings
    heat_map = partial(plots.plot_class_map, result)
    pictures = [
        picture_of(
            "classes", "The share of separable transitions, with counts.", heat_map, 6.5, 5.2
        ),
        Picture(
            "trajectories",
            "Mean trajectories of the commonest class pairs, with 95% bands.",
            partial(plots.trajectories_figure, result),
        ),
    ]
    examples = [
        Picture(
            f"example-{number}-{file_safe(name)}",
            f"{name}. Lines are the polynomials, fitted to the halves nearest the boundary.",
            partial(plots.example_figure, result, name),
        )
        for number, name in enumerate(dict.fromkeys(result.examples["example"]), start=1)
    ]
    bounds = [f"slope_{n}_{end}" for n in (1, 2) for end in ("low", "high")]
    unit = settings["study"]["intervals_by"]
    sections = [
        Section("Atlas", pictures=pictures),
        Section("Separability", [SEPARABILITY.format(unit=unit)], tables=["separability"]),
        Section("Boundary tracking", [BOUNDARIES], tables=["boundaries"]),
        Section("Class pairs", [CLASS_PAIRS.format(**settings)], [], ["classes"], hidden=bounds),
        Section("Leaving and arriving", [ASYMMETRY], [], ["asymmetry"], is_folded=True),
        Section("Single transitions", pictures=examples),
        Section("Coverage of contexts", [COVERAGE], tables=["coverage"]),
        Section("Phone recognition", [RECOGNITION], tables=["recognition"]),
        Section("Locus equations", [LOCUS], tables=["locus"]),
        Section("Doubtful boundaries", [DOUBTFUL], [], ["doubtful"], is_folded=True),
        Section("Phones", settings["study"]["signals"], [], ["phones"], is_folded=True),
    ]
    shown = [
        s for s in sections if s.pictures or any(len(result.tables.get(t, ())) for t in s.tables)
    ]
    return Page("How one phone turns into the next", _warnings(result), _findings(result), shown)


def _warnings(result: Result) -> list[str]:
    unknown = result.phones["phone"][result.phones["class"] == UNKNOWN].tolist()
    if not unknown:
        return []
    remedy = "Give theirs with --classes."
    if "classes_to_fill" in result.tables:
        remedy = "Fill in classes_to_fill.csv, and give it as --classes."
    return [f"These labels have no class: {' '.join(unknown[:40])}. {remedy}"]


def _findings(result: Result) -> list[str]:
    rows, settings = result.transitions, result.settings
    speakers = rows["speaker"].nunique()
    lines = [
        f"Of {len(rows):,} transitions from {speakers} speaker{'s' * (speakers != 1)}, "
        f"{rows['separable'].count():,} could be scored, and {rows['separable'].mean():.1%} of "
        f"those are separable ({settings['measure']} measure, {settings['frames']} frames)."
    ]
    if crossed := rows["offset_s"].count():
        lines.append(
            f"The fits cross in {crossed / rows['fit_error'].count():.1%} of those long enough to "
            f"fit, on average {1000 * rows['offset_s'].abs().mean():.0f} ms from the labelled "
            "boundary."
        )
    total = result.asymmetry[result.asymmetry["classes"] == TOTAL].dropna()
    for row in total.to_dict("records") if not settings["by"] else []:
        signs = {
            np.sign(row[value]) * (row[p_value] < 0.05)
            for value, p_value in (("asymmetry", "p_value"), ("at_crossing", "p_at_crossing"))
        }
        sizes = [
            f"{row[name]:.3f} (95% interval {row[f'{name}_low']:.3f} to {row[f'{name}_high']:.3f})"
            for name in ("asymmetry", "at_crossing")
        ]
        verdict = VERDICTS[signs.pop()] if len(signs) == 1 else DEPENDS
        lines.append(
            f"{verdict}: {sizes[0]} at the labelled boundary, and {sizes[1]} at the crossing."
        )
    return lines
