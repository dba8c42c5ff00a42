"""What `--by` adds to the report of any analysis."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from coartic import phrasing
from coartic.core.result import Result
from coartic.levels import grouping
from coartic.levels.differences import LONE_SPEAKER, Verdict
from coartic.levels.estimates import ALL
from coartic.levels.names import MEASURES, item_names, measure_label
from coartic.levels.plots import differences_figure, levels_figure
from coartic.report.page import Page, Picture, Section
from coartic.report.table import Table

MOST_SENTENCES, MOST_ITEMS, MOST_NAMED, MOST_ROWS = 4, 3, 6, 30
COMPARATIVES = {
    "onset_s": ("later", "earlier"),
    "transition_s": ("longer", "shorter"),
    "duration_s": ("longer", "shorter"),
}
DESIGNS = {
    grouping.BETWEEN: "Each speaker is in one level, so speakers are compared as separate groups.",
    grouping.WITHIN: "Speakers are in several levels, so each is compared with themselves.",
    grouping.PARTLY_WITHIN: "Speakers who are in both levels are compared with themselves, and "
    "the others as separate groups.",
    grouping.ONE_SPEAKER: "There is one speaker, so this holds for that speaker alone.",
}
UNPAIRED = "by Welch's t-test, or Student's where its standard error was larger"
TESTS = {
    grouping.BETWEEN: f"speakers as the unit, {UNPAIRED}",
    grouping.WITHIN: "speakers as the unit, by a paired t-test",
    grouping.PARTLY_WITHIN: "speakers as the unit, by a t-test that paired those in both levels",
    grouping.ONE_SPEAKER: f"batches of the one speaker's tokens as the unit, {UNPAIRED}",
}
MEANS = {
    "onsets": "Each level was analysed alone, with the linear classifier, and a larger level in "
    "batches of the smallest one's size. With several speakers, errors came from refitting without "
    "each. Means over pairs and triplets were weighted as in a random-effects meta-analysis.",
    "transitions": "Each speaker's mean was adjusted for the diphones or consonants in it.",
    "gestures": "Each speaker's mean was adjusted for the words and gestures in it.",
}


def with_levels(page: Page, result: Result) -> Page:
    """The page, led by the differences between levels."""
    facts, margin = result.settings["grouping"], result.settings["margin"]
    column, table = phrasing.listed(facts["by"]), result.differences
    table = table.assign(item=item_names(table))
    counts = [f"{name} ({phrasing.counted(n, 'speaker')})" for name, n in facts["speakers"].items()]
    levels = phrasing.listed(counts) if len(counts) <= MOST_NAMED else f"{len(counts)} levels"
    design = f"Levels of {column}: {levels}. {DESIGNS[facts['design']]}"
    reading = (
        "A verdict of greater or smaller has p below 0.05 after correcting for all the comparisons "
        "of its kind. Times are equivalent if the whole interval lies within "
        f"{phrasing.ms(margin)} of zero. Inconclusive does not mean alike. levels.csv has each "
        "level's own estimates."
    )
    if result.analysis == "onsets":
        reading += " A larger level is compared in batches of the smaller one's size, because more "
        reading += "tokens show an earlier onset. So a difference can depart from those estimates."
    pictures = []
    if len(table):
        pictures = [
            Picture(
                "levels",
                "Diamonds are means with their 95% intervals. Grey lines are the items behind a "
                "mean, such as word pairs or diphones.",
                partial(levels_figure, result),
            ),
            Picture(
                "differences",
                "Differences with 95% intervals, for the mean and the best attested items. Times "
                "within the grey band count as equivalent.",
                partial(differences_figure, result),
            ),
        ]
    tables = [
        _table(rows, str(name), margin) for name, rows in table.groupby("measure", sort=False)
    ]
    section = Section(f"Differences by {column}", [reading], pictures, tables)
    methods = (
        f"Levels of {column} were compared with {TESTS[facts['design']]}. {MEANS[result.analysis]} "
        "Holm's correction was applied over the means, and over the items of each measure. Times "
        f"were called equivalent if their 95% interval lay within {phrasing.ms(margin)} of zero."
    )
    warnings, findings, sections = [], [*_findings(table, result), design], [section]
    if list(facts["by"]) == ["speaker"]:
        findings = ["Single speakers' differences are not tested. levels.csv has their estimates."]
    elif (table["note"] == LONE_SPEAKER).where(table["item"] == ALL, False).any():
        warnings = [f"{LONE_SPEAKER} Its differences have no interval. Record more speakers in it."]
    together = f"All levels of {column} together"
    if table["difference_low"].notna().any():
        sections.append(Section(together, page.findings))
    else:
        findings += [f"{together}:", *page.findings]
    return replace(
        page,
        warnings=[*warnings, *page.warnings],
        findings=findings,
        sections=[*sections, *page.sections],
        methods=f"{page.methods} {methods}".strip(),
    )


def _findings(table: pd.DataFrame, result: Result) -> list[str]:
    means, items = table[table["item"] == ALL], table[table["item"] != ALL]
    lacking = [
        f"No {MEASURES[name]} could be compared, because nothing gave one in two levels. "
        "levels.csv says what each level has. Record more in the smaller ones, or merge levels."
        for name in result.levels["measure"].unique()
        if name not in set(table["measure"])
    ]
    is_open = means["verdict"] == Verdict.INCONCLUSIVE
    decided = means[~is_open]
    shown = decided.sort_values("p_corrected").head(MOST_SENTENCES).sort_index()
    if shown.empty:
        shown = means.head(1)
    findings = [_sentence(row, result.settings["margin"]) for row in shown.to_dict("records")]
    if len(decided) > MOST_SENTENCES:
        findings[-1] += f" differences.csv has {len(decided) - MOST_SENTENCES} more with a verdict."
    if is_open.any() and (line := _inconclusive(means[is_open], shown, result)):
        findings.append(line)
    if len(items) > len(means):
        findings.append(_one_by_one(items))
    return findings + lacking


def _inconclusive(rows: pd.DataFrame, shown: pd.DataFrame, result: Result) -> str:
    """What the means leave open, and how to settle it."""
    others = rows.drop(shown.index, errors="ignore")
    parts = []
    if len(others):
        measures = phrasing.listed(MEASURES[name] for name in others["measure"].unique())
        some = " between some levels" * (len(result.settings["grouping"]["speakers"]) > 2)
        parts = [f"The data leave open any difference in {measures}{some}."]
        parts += [note for note in others["note"].unique() if note not in set(shown["note"])]
    # A note gives another cause, such as a failed check, which a larger study would not mend.
    measures_open = rows["measure"][rows["note"] == ""]
    if len(measures_open):
        is_alone = result.settings["grouping"]["design"] == grouping.ONE_SPEAKER
        parts.append(f"To decide, record more {'repetitions' if is_alone else 'speakers'}.")
    if result.analysis == "onsets" and measures_open.str.endswith("_s").any():
        measure = " --measure onset" * ("onset_s" in set(measures_open))
        parts.append(
            f"coartic plan FOLDER --difference 0.03{measure} says how many would show 30 ms, "
            "where FOLDER holds these results."
        )
    return " ".join(filter(None, parts))


def _one_by_one(items: pd.DataFrame) -> str:
    found = items[items["verdict"].isin([Verdict.GREATER, Verdict.SMALLER])]
    parts = []
    for measure, rows in found.groupby("measure", sort=False):
        names = list(rows.sort_values("p_corrected")["item"].unique())
        if len(names) > MOST_ITEMS + 1:
            names[MOST_ITEMS:] = [f"{len(names) - MOST_ITEMS} more"]
        parts.append(f"in {MEASURES[str(measure)]} for {phrasing.listed(names)}")
    if not parts:
        return "Taken one by one, nothing shows a clear difference."
    return f"Taken one by one, levels differ {'; '.join(parts)}."


def _sentence(row: Mapping[Any, Any], margin: float) -> str:
    a, b, measure = row["level_a"], row["level_b"], MEASURES[row["measure"]]
    numbers = row["difference"], row["difference_low"], row["difference_high"]
    is_time = row["measure"].endswith("_s")
    size = (
        phrasing.estimate_ms(*numbers, [-margin, margin])
        if is_time
        else phrasing.estimate(*numbers, 3 if max(map(abs, numbers)) < 1 else 2)
    )
    more, less = COMPARATIVES.get(row["measure"], ("greater", "smaller"))
    answer = {
        Verdict.GREATER: f"is {more} in {b} than in {a}",
        Verdict.SMALLER: f"is {less} in {b} than in {a}",
        Verdict.EQUIVALENT: f"is the same in {a} and {b}, to within {phrasing.ms(margin)}",
        Verdict.INCONCLUSIVE: f"may or may not differ between {a} and {b}",
    }[row["verdict"]]
    test = f", corrected {text}" if (text := phrasing.p_value(row["p_corrected"])) else ""
    return f"The mean {measure} {answer}: {b} minus {a} is {size}{test}. {row['note']}".strip()


def _table(rows: pd.DataFrame, measure: str, margin: float) -> Table:
    """Times are renamed as times, so that they are shown in milliseconds."""
    is_mean, unit = rows["item"] == ALL, "_s" * measure.endswith("_s")
    rows = pd.concat([rows[is_mean], rows[~is_mean].sort_values("p_value", kind="stable")])
    numbers = [name for name in rows if str(name).startswith(("difference", "value"))]
    rows = rows.rename(columns={name: f"{name}{unit}" for name in numbers})
    columns = {"item": "Compared on", "level_a": "Level A", "level_b": "Level B"}
    columns |= {
        f"difference{unit}": "B minus A",
        "p_corrected": "Corrected p",
        "verdict": "Verdict",
    }
    more = {f"value_a{unit}": "A", f"value_b{unit}": "B", "p_value": "p", "note": "Note"}
    caption = measure_label(measure).removesuffix(" (ms)")
    if len(rows) > MOST_ROWS:
        caption += f": the {MOST_ROWS} clearest of {len(rows):,} differences"
    rows = rows.head(MOST_ROWS).assign(item=rows["item"].replace(ALL, "mean"))
    return Table("differences", columns, more, rows, caption, [-margin, margin] if unit else [])
