"""The layout and wording of a study's plan."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from coartic.core.result import Result
from coartic.phrasing import counted, listed, ms, percent
from coartic.planning.forecast import WORLDS
from coartic.planning.plots import plan_figure
from coartic.report.page import Page, Picture, Section
from coartic.report.table import Table

SMALL_PILOT = {"speakers": 5, "triplets": 4}
READING = (
    "The width is that of the 95% interval, as the geometric mean of {worlds} simulated studies "
    "that fit the pilot. The chance is their mean. Ranges hold four in five of them, and show how "
    "unsure the pilot leaves the forecast. Only {items} that give {one} count, so add some in "
    "reserve."
)


def compose(result: Result) -> Page:
    table, settings = result.plan, result.settings
    noun = "triplet" if settings["measure"] == "lag" else "pair"
    enough = table[table["chance"] >= settings["chance"]]
    best = (enough if len(enough) else table.nlargest(1, "chance")).iloc[0].to_dict()
    size, aim, wanted = _size(best, settings, noun), _aim(settings), percent(settings["chance"], 0)
    forecast = (
        f"The chance of {aim} is {percent(best['chance'], 0)}, and the 95% interval is expected to "
        f"be {ms(best['width_s'])} wide."
    )
    pilot = _size(settings["pilot"], {}, noun)
    findings = [
        f"The smallest study that reaches {wanted} has {size}. {forecast}"
        if len(enough)
        else f"No size that was tried reaches {wanted}. The best has {size}. {forecast} Choose "
        "clearer contrasts or record EMA, try larger --speakers and --triplets, or plan for a "
        f"{'larger --difference' if settings['difference'] else 'wider --margin'}.",
        f"The pilot has {pilot}. It leaves the width between {ms(best['width_low_s'])} and "
        f"{ms(best['width_high_s'])}, and the chance between {percent(best['chance_low'], 0)} and "
        f"{percent(best['chance_high'], 0)} (four times in five).",
    ]
    if len(enough):
        findings.append(
            f'For a preregistration: "We will record {size}. Simulations from a pilot with {pilot} '
            f"(coartic {result.versions['coartic']}) give this design a chance of "
            f'{percent(best["chance"], 0)} of {aim}."'
        )
    columns = {"speakers": "Speakers", "repetitions": "Repetitions"}
    columns |= {"triplets": f"{noun.capitalize()}s", "tokens": "Tokens in all"}
    columns |= {"width_s": "Width", "chance": "Chance (%)"}
    every = Table("plan", columns, brackets="the range of four forecasts in five")
    one = "a lag" if noun == "triplet" else "an onset"
    caption = f"Larger studies to the right. The dashed line is the {wanted} that is asked for."
    sections = [
        Section(
            "Chance and width by size",
            [READING.format(worlds=WORLDS, items=f"{noun}s", one=one)],
            [Picture("plan", caption, partial(plan_figure, result))],
            [replace(every, rows=enough.head(8), caption="The smallest that will do.")],
        ),
        Section("Every size", tables=[every], is_folded=True),
    ]
    methods = (
        f"The sample size was planned with coartic {result.versions['coartic']} from a pilot with "
        f"{pilot}. For each size, {WORLDS} studies were forecast from the pilot's {noun}s, "
        "resampled. The error that tokens leave was taken to fall with between the fourth root "
        "and the square root of their number, and the variance between speakers was drawn from "
        "its posterior. The chance of success is the mean over those studies."
    )
    return Page(
        "How large a study must be", _warnings(settings, noun), findings, sections, {}, methods
    )


def _size(row: Mapping[Any, Any], settings: Mapping[str, Any], noun: str) -> str:
    speakers = counted(row["speakers"], "speaker")
    repetitions = counted(row["repetitions"], "repetition")
    if settings.get("difference") and row["speakers"] > 1:
        speakers += " in each of two groups"
    elif settings.get("difference"):
        repetitions += " in each of two conditions"
    return listed([speakers, repetitions, counted(row["triplets"], noun)])


def _aim(settings: Mapping[str, Any]) -> str:
    if difference := settings["difference"]:
        return f"finding a difference of {ms(abs(difference))} in the mean {settings['measure']}"
    lag = "as in the pilot" if settings["lag"] is None else ms(settings["lag"])
    return (
        f"a decisive verdict (a lead, or synchrony within {ms(settings['margin'])}) if the true "
        f"mean lag is {lag}"
    )


def _warnings(settings: Mapping[str, Any], noun: str) -> list[str]:
    pilot, warnings = settings["pilot"], []
    if pilot["speakers"] == 1:
        warnings.append(
            "The pilot has one speaker, so this plans for that speaker alone. To learn how many "
            "speakers you need, record at least three."
        )
    elif pilot["speakers"] < SMALL_PILOT["speakers"]:
        warnings.append("So few speakers say little about how speakers differ. Add to the pilot.")
    if pilot["triplets"] < SMALL_PILOT["triplets"]:
        warnings.append(f"So few {noun}s say little about how {noun}s differ. Add to the pilot.")
    if failed := settings["failed_checks"]:
        warnings.append(
            f"The pilot failed a check ({listed(failed)}), which a larger study would not mend. "
            "Follow the advice in its report first."
        )
    return warnings
