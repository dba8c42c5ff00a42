"""What a transition report says first, and its methods paragraph."""

import numpy as np
import pandas as pd

from coartic.core.result import Result
from coartic.phrasing import counted, estimate, listed, ms, number, percent
from coartic.transitions.labels import UNKNOWN
from coartic.transitions.summaries import TOTAL

# A pair of classes is named as the quickest or slowest only with this many durations.
FEWEST_TIMED = 30
VERDICTS = {
    1: "Leaving a phone is faster than arriving at the next",
    -1: "Leaving a phone is slower than arriving at the next",
    0: "Leaving and arriving do not clearly differ in speed",
}
DEPENDS = "Whether leaving is faster than arriving depends on where it is measured"
EARLIER = (
    "An earlier coartic made these results. Its transition_s gave a duration even where nothing "
    "changed, and its locus slopes followed F2 tracking errors. Run coartic transitions again for "
    "today's measures and the atlas of diphones."
)
MEASURE_NAMES = {
    "euclidean": "Euclidean distance to",
    "correlation": "correlation with",
    "dot": "dot product with",
    "gaussian": "Gaussian (Mahalanobis and log-determinant) distance to",
}
FRAME_NAMES = {"all": "all frames", "centre": "the centre frames"}
DURATION = (
    "A boundary between different phones was timed if the mean squared difference between the "
    "near halves of its phones, corrected for frame-to-frame jitter, exceeded a third of the "
    "utterance's variance. Its duration was that of the least-squares linear glide between two "
    "steady states, fitted to the near two thirds of both phones (any MFCCs unscaled and "
    "unliftered)."
)
LOCUS = (
    "Locus equations related Praat's F2 at 12.5 ms into a vowel to F2 at its middle, in {vowels}. "
    "Slopes were fitted to differences between tokens of one speaker, with Tukey's bisquare from "
    "a least-median-of-squares start, and coarticulation resistance was one minus the slope."
)


def is_earlier(result: Result) -> bool:
    return "diphones" not in result.tables


def warnings(result: Result) -> list[str]:
    lines = [EARLIER] * is_earlier(result)
    if unknown := result.phones["phone"][result.phones["class"] == UNKNOWN].tolist():
        remedy = "Give theirs with --classes."
        if "classes_to_fill" in result.tables:
            remedy = "Fill in classes_to_fill.csv, and give it as --classes."
        labels = " ".join(unknown[:40]) + " …" * (len(unknown) > 40)
        lines.append(f"These labels have no class: {labels}. {remedy}")
    return lines


def findings(result: Result) -> list[str]:
    rows, settings = result.transitions, result.settings
    lines = [
        f"Of {counted(len(rows), 'transition')} from "
        f"{counted(rows['speaker'].nunique(), 'speaker')}, {rows['separable'].count():,} could be "
        f"scored. In {percent(rows['separable'].mean())} of those, each side is more like its own "
        f"phone than the other: they are separable ({settings['measure']} measure, "
        f"{settings['frames']} frames)."
    ]
    if not is_earlier(result):
        lines.append(_durations(result))
    if crossed := rows["offset_s"].count():
        lines.append(
            f"One phone gives way to the next on average {ms(rows['offset_s'].abs().mean())} from "
            "the labelled boundary. Such a crossing was found in "
            f"{percent(crossed / rows['fit_error'].count())} of transitions long enough to fit."
        )
    return lines + ([] if settings["by"] else _asymmetry(result))


def _durations(result: Result) -> str:
    rows = result.transitions
    if not (timed := rows["transition_s"].count()):
        return (
            "At no boundary does the sound change enough to be timed. Open a file of "
            "marked-textgrids beside its recording, and check that the labels lie on the phones."
        )
    text = (
        f"A transition takes {ms(rows['transition_s'].mean())} on average, at the "
        f"{counted(timed, 'boundary', 'boundaries')} ({percent(timed / len(rows), 0)}) where the "
        "sound changes enough to be timed."
    )
    pairs = rows.groupby(["class_1", "class_2"], observed=True)["transition_s"]
    means = pairs.mean()[pairs.count() >= FEWEST_TIMED].sort_values()
    known = [row for row in means.reset_index().to_numpy().tolist() if UNKNOWN not in row]
    named = [f"{first} to {second} ({ms(mean)})" for first, second, mean in known]
    if len(named) > 1:
        text += f" Among common pairs of classes, means run from {named[0]} up to {named[-1]}."
    return text


def _asymmetry(result: Result) -> list[str]:
    lines, table = [], result.asymmetry
    tests = {"asymmetry": "p_value", "at_crossing": "p_at_crossing"}
    total = table[table["classes"] == TOTAL].dropna(subset=list(tests.values()))
    for row in total.to_dict("records"):
        signs = {np.sign(row[name]) * (row[p_value] < 0.05) for name, p_value in tests.items()}
        sizes = [estimate(row[n], row[f"{n}_low"], row[f"{n}_high"], 3) for n in tests]
        verdict = VERDICTS[signs.pop()] if len(signs) == 1 else DEPENDS
        lines.append(
            f"{verdict}, with all transitions pooled: the difference in slope is {sizes[0]} at "
            f"the labelled boundary, and {sizes[1]} at the crossing.{_opposite_orders(table)}"
        )
    return lines


def _opposite_orders(table: pd.DataFrame) -> str:
    """Of the commonest pair whose orders clearly go opposite ways."""
    if "forward_n" not in table:
        return ""
    opposite = table.query(
        "forward_asymmetry_high < 0 < reverse_asymmetry_low"
        " or reverse_asymmetry_high < 0 < forward_asymmetry_low"
    )
    if opposite.empty:
        return ""
    row = opposite.iloc[0]
    return (
        f" Pooling hides opposite effects: at the label, {row['classes']} has "
        f"{number(row['forward_asymmetry'], 3)} in that order and "
        f"{number(row['reverse_asymmetry'], 3)} in reverse."
    )


def methods(result: Result) -> str:
    rows, settings, study = result.transitions, result.settings, result.settings["study"]
    source = "other speakers' recordings"
    if study["is_trained"]:
        source = "a separate training corpus"
    elif settings["references"] == "speaker" or rows["speaker"].nunique() == 1:
        source = "other recordings"
    own = " of the same speaker" * (settings["references"] == "speaker")
    vowels, is_current = rows["f2_onset_hz"].count(), not is_earlier(result)
    unit = f"{study['intervals_by']}s"
    parts = [
        f"We analysed {counted(len(rows), 'transition')} between adjacent phones in "
        f"{counted(rows['utterance'].nunique(), 'utterance')} by "
        f"{counted(rows['speaker'].nunique(), 'speaker')}, with coartic "
        f"{result.versions['coartic']}.",
        *study["signals"],
        *["First and second derivatives were added."] * settings["deltas"],
        "Each utterance was scaled to zero mean and unit variance over its speech. A phone's "
        f"reference was its mean over {FRAME_NAMES[settings['frames']]} in {source}{own}. We took "
        f"each frame's {MEASURE_NAMES[settings['measure']]} the references on both sides of a "
        "boundary, and called a transition separable if each side on average favoured its own. "
        f"Polynomials of order {settings['order']}, fitted over the near half of each phone, gave "
        "slopes and crossings.",
        *[DURATION] * is_current,
        *[LOCUS.format(vowels=counted(vowels, "vowel"))] * (is_current and len(result.locus) > 0),
        *[f"Summaries were split by {listed(settings['by'])}."] * bool(settings["by"]),
        f"Intervals are 95% t intervals on standard errors from 1,000 resamples of {unit}"
        + f", or for durations, trajectories and locus slopes from a jackknife over {unit}"
        * is_current
        + ".",
    ]
    return " ".join(parts)
