"""The layout and wording of the rate report."""

from functools import partial

from coartic.core.result import Result
from coartic.rate import plots
from coartic.rate.tables import ALL, SCORES
from coartic.report.page import Page, Picture, Section, picture_of

READING_SCORES = (
    "dtw is the mean distance along the best path to the true utterance. Outputs that are too long "
    "or too small lower it, so read it with duration_error (a share of the true duration) and "
    "sdat_ratio (the range of movement over the true one). Each _change is against identity on the "
    "same utterances, with a 95% interval from resampling sentences."
)
BOXES = "Boxes are quartiles, and whiskers the 5th and 95th percentiles."


def compose(result: Result) -> Page:
    settings, name = result.settings, result.settings["example"]
    examples = [
        Picture("example", f"{name}, which was held out.", partial(plots.overlay_figure, result))
    ]
    if plots.sagittal_sensors(result):
        caption = (
            "The same utterance from the side, if x points to the front and z up (see --axis)."
        )
        examples.append(
            picture_of("midsagittal", caption, partial(plots.plot_midsagittal, result), 6, 4.5)
        )
    examples += [
        picture_of(
            f"attention-{model}",
            "Where the decoder looked.",
            partial(plots.plot_attention, result, model),
            5,
            3.5,
        )
        for model in dict.fromkeys(result.attention["model"])
    ]
    scores = Picture(
        "scores", "All speakers, with 95% intervals.", partial(plots.scores_figure, result)
    )
    sdat = picture_of(
        "sdat", f"Over utterances. {BOXES}", partial(plots.plot_sdat, result), 7.5, 3.2
    )
    hidden = [f"{score}_{part}" for score in SCORES for part in ("low", "high", "change")]
    sections = [
        Section("Scores", [READING_SCORES], [scores], ["scores"], hidden=hidden),
        Section("An example", pictures=examples),
        Section("Range of movement", settings["signals"], [sdat]),
    ]
    if len(result.phone_durations):
        model = plots.featured_model(result)
        of_model = result.phone_durations[result.phone_durations["model"] == model]
        wrong = " ".join(of_model["phone"][of_model["p_value"] < 0.01]) or "none"
        test = f"Phones that {model} times wrongly (paired tests, Holm's p < 0.01): {wrong}."
        caption = f"The phones that change least and most. {BOXES}"
        plot = partial(plots.plot_phone_durations, result)
        sections.append(
            Section("Phone durations", [test], [picture_of("phones", caption, plot, 7.5, 3.2)])
        )
    overall = result.scores[result.scores["speaker"] == ALL].to_dict("records")
    findings = [
        f"{row['model']}: DTW {row['dtw']:.2f}, duration error {row['duration_error']:.1%}, SDAT "
        f"ratio {row['sdat_ratio']:.2f}."
        for row in overall
    ]
    warnings = [
        f"{1 - row['stopped']:.1%} of {row['model']}'s outputs did not stop by themselves, and "
        "were cut at the step cap. utterances.csv marks them."
        for row in overall
        if row["stopped"] < 1
    ]
    pairs = "one held-out pair" if overall[0]["n"] == 1 else f"{overall[0]['n']} held-out pairs"
    lead = f"From {settings['source']} to {settings['target']}, on {pairs}:"
    return Page("Movement at another speaking rate", warnings, [lead, *findings], sections)
