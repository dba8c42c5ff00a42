"""The layout of the rate report."""

from functools import partial

import pandas as pd

from coartic.core.result import Result
from coartic.core.track import CEPSTRAL
from coartic.phrasing import counted, listed, ms
from coartic.rate import plots
from coartic.rate.choice import Choice, choose
from coartic.rate.tables import ALL, TARGET
from coartic.report import rate_wording as wording
from coartic.report.page import Page, Picture, Section, picture_of
from coartic.report.table import Table

BOXES = "Boxes are quartiles, and whiskers the 5th and 95th percentiles."
CEPSTRAL_UNIT = (
    "Distances marked “cepstral” are between MFCCs, the numbers that describe the shape of the "
    "spectrum. They have no physical unit, so compare them only between models on the same audio."
)
SIGNIFICANT, PHONES_NAMED = 0.01, 3


def compose(result: Result) -> Page:
    settings, choice = result.settings, choose(result)
    overall = result.scores[result.scores["speaker"] == ALL].set_index("model")
    findings = [
        *wording.verdict(result, choice, overall),
        wording.realism(choice.model, overall),
        f"This is from {settings['source']} to {settings['target']} speech, on "
        f"{counted(overall['n'].iloc[0], 'pair')} of utterances that the models were not trained "
        "on. Shape error is the distance from the true movement once length and size are matched."
        if "shape_error" in overall
        else "This result was saved before shape error, peak speed and jerk were scored, and "
        "shrinking lowers its DTW distance. Run it again to get them.",
    ]
    caption = f"The SD of each channel, over utterances. {BOXES} The numbers are in sdat.csv."
    sdat = picture_of("sdat", caption, partial(plots.plot_sdat, result), 7.5, 3.2)
    sections = [
        _scores(result, overall),
        *[_rivals(result, choice)] * (len(overall) > 1),
        _example(result),
        Section("Range of movement", pictures=[sdat]),
        *([_phones(result, choice.model)] if len(result.phone_durations) else []),
        *[_speakers(result)] * (result.scores["speaker"].nunique() > 2),
    ]
    warnings = wording.warnings(result, choice.model, overall)
    methods = wording.methods(result, overall)
    return Page("Movement at another speaking rate", warnings, findings, sections, methods=methods)


def _scores(result: Result, overall: pd.DataFrame) -> Section:
    meanings = [text for name, text in wording.SCORES.items() if name in overall]
    paragraphs = [f"{word[0].upper()}{word[1:]} is {text}." for word, text in meanings]
    paragraphs += [CEPSTRAL_UNIT] * (result.settings["unit"] == CEPSTRAL)
    caption = "All speakers, with 95% intervals. The model to use is in colour."
    described = pd.DataFrame({"model": overall.index, "does": overall.index.map(wording.MODELS)})
    tables = [
        Table(
            "scores", {"model": "Model"} | plots.score_headings(result), rows=overall.reset_index()
        ),
        Table("scores", {"model": "Model", "does": "What it does"}, rows=described),
    ]
    pictures = [Picture("scores", caption, partial(plots.scores_figure, result))]
    return Section("Scores", paragraphs, pictures, tables)


def _rivals(result: Result, choice: Choice) -> Section:
    headings = plots.score_headings(result)
    measures = dict.fromkeys([*choice.measures, "dtw"])
    rows: dict[str, dict[str, object]] = {}
    for (model, rival, name), gap in choice.gaps.items():
        if model == choice.model and name in measures:
            row = rows.setdefault(rival, {"rival": rival})
            row |= dict(zip((name, f"{name}_low", f"{name}_high"), gap, strict=True))
    table = Table(
        "model_differences" if "model_differences" in result.tables else "utterances",
        {"rival": "Other model"} | {name: headings[name] for name in measures},
        rows=pd.DataFrame(rows.values()),
    )
    text = (
        f"Each number is the score of {choice.model} minus that of the other model, on the same "
        f"utterances, with its 95% interval. Where the whole interval is below zero, "
        f"{choice.model} is clearly better. Where it includes zero, they tie."
    )
    return Section(f"How {choice.model} compares with the others", [text], tables=[table])


def _speakers(result: Result) -> Section:
    columns = {"speaker": "Speaker", "model": "Model"} | plots.score_headings(result)
    rows = result.scores[result.scores["speaker"] != ALL]
    table = Table(
        "scores", columns, {"n": "Pairs"}, rows[rows.columns.intersection([*columns, "n"])]
    )
    return Section("Each speaker", tables=[table], is_folded=True)


def _example(result: Result) -> Section:
    caption = f"{result.settings['example']}, which was not trained on. example.csv has its tracks."
    pictures = [Picture("example", caption, partial(plots.overlay_figure, result))]
    if plots.sagittal_sensors(result):
        caption = (
            "The same utterance from the side, if x points to the front and z up (see --axis)."
        )
        plot = partial(plots.plot_midsagittal, result)
        pictures.append(picture_of("midsagittal", caption, plot, 7.5, 4.5))
    for model in dict.fromkeys(result.attention["model"]):
        caption = "The part of the input that the network used for each part of its output."
        attention = partial(plots.plot_attention, result, model)
        pictures.append(picture_of(f"attention-{model}", caption, attention, 5, 3.5))
    return Section("An example", pictures=pictures)


def _phones(result: Result, model: str) -> Section:
    table = result.phone_durations
    true = table[table["model"] == TARGET].set_index("phone")["median_s"]
    rows = table[table["model"] == model].sort_values("error_s", key=abs, ascending=False)
    rows = rows.assign(true_s=rows["phone"].map(true))
    typical = (rows["error_s"].abs() * rows["n"]).sum() / rows["n"].sum()
    wrong = rows[rows["p_value"] < SIGNIFICANT]
    sizes = [
        f"{phone} ({ms(abs(error))} too {'long' if error > 0 else 'short'})"
        for phone, error in zip(wrong["phone"], wrong["error_s"], strict=True)
    ]
    text = (
        f"A phone's mean duration under {model} is typically {ms(typical)} from its true mean. The "
        f"error is beyond chance for {len(wrong) or 'none'} of {counted(len(rows), 'phone')} "
        f"(paired tests with Holm's correction, p < {SIGNIFICANT})."
        + f" The largest of those: {listed(sizes[:PHONES_NAMED])}."
        * bool(sizes)
    )
    caption = f"The phones that change least and most. {BOXES}"
    picture = picture_of("phones", caption, partial(plots.plot_phone_durations, result), 7.5, 3.2)
    columns = {"phone": "Phone", "n": "Tokens", "true_s": "True median"}
    columns |= {"median_s": "Predicted median", "error_s": "Mean error", "p_value": "p"}
    shown = Table(
        "phone_durations",
        columns,
        rows=rows.head(10),
        caption="The phones with the largest errors.",
    )
    return Section("Phone durations", [text], [picture], [shown])
