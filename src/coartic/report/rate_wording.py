"""The sentences of the rate report: the verdict, its warnings and the methods."""

import pandas as pd

from coartic.core.result import Result
from coartic.phrasing import counted, estimate, listed, number, percent
from coartic.rate.choice import Choice
from coartic.rate.scoring import RATIOS

MODELS = {
    "identity": "leaves the utterance as it is",
    "stretch": "changes the duration evenly, by each speaker's usual ratio",
    "diagonal": "rescales each channel, and keeps the timing",
    "affine": "makes each channel a weighted sum of all the channels, and keeps the timing",
    "dnn": "passes each frame through a small neural network, and keeps the timing",
    "warp": "predicts how long each frame lasts and how it changes, from the movement around it",
    "astnet": "is an encoder-decoder network with attention, fine-tuned to each speaker",
    "astnet-generic": "is an encoder-decoder network with attention, shared by all speakers",
    "astnet-subject": "is an encoder-decoder network with attention, trained on one speaker alone",
}
SCORES = {
    "shape_error": (
        "shape error",
        "the distance left, for each true frame, once the prediction is given the true length and "
        "range and is aligned in time, so that shrinking or stretching cannot lower it",
    ),
    "duration_error": ("duration error", "the error in length, as a share of the true length"),
    "dtw": (
        "DTW distance",
        "the mean distance from the true utterance along the best alignment in time (dynamic time "
        "warping), which predictions that are too small or too long lower",
    ),
    "sdat_ratio": ("range", "the sum of the channels' SDs (SDAT), over the true sum"),
    "peak_speed_ratio": ("peak speed", "the 95th percentile of speed, over the true one"),
    "jerk_ratio": (
        "jerk",
        "the root-mean-square change of acceleration, over the true one, so that a value above 1 "
        "is rougher than speech",
    ),
}
# A range, peak speed or jerk that is further than this from the truth gets a warning.
TOLERANCE = 0.25


def verdict(result: Result, choice: Choice, overall: pd.DataFrame) -> list[str]:
    model, others = choice.model, choice.unbeaten[1:]
    rivals = [name for name in overall.index if name != model]
    if not rivals:
        why = "Record at least two sentences in both conditions: one is needed to train on."
        if result.utterances["sentence"].nunique() > 1:
            why = "Leave out --models, or name more of them, as in --models affine,warp."
        return [f"Only identity, which changes nothing, was scored, so no model is named. {why}"]
    if choice.is_tie:
        lead = (
            f"The models {listed(choice.unbeaten)} tie: these sentences show no clear difference "
            f"between them in shape or duration. Use {model}, the simplest, or add sentences to "
            "tell them apart."
        )
    elif others:
        shape, timing = (overall.loc[choice.unbeaten, name].idxmin() for name in choice.measures)
        lead = (
            f"No model is best at both: {shape} has the closest shape, and {timing} the closest "
            f"duration. If you need both, use {model}."
        )
    else:
        lead = f"Use {model}: no other model is clearly better in shape or duration."
        if any(choice.gaps[model, r, m][1] > 0 for r in rivals for m in choice.measures):
            lead = f"Use {model}: every other model is clearly beaten in shape or duration."
    closest = {name: overall.loc[rivals, name].idxmin() for name in choice.measures}
    return [lead, *(_against(result, choice, overall, *item) for item in closest.items())]


def _against(result: Result, choice: Choice, overall: pd.DataFrame, name: str, rival: str) -> str:
    gap, mine, theirs = (
        choice.gaps[choice.model, rival, name],
        *overall[name][[choice.model, rival]],
    )
    if name == "duration_error":
        sizes = percent(mine), percent(theirs)
        apart = estimate(100 * gap[0], 100 * gap[1], 100 * gap[2], 1, " points")
    else:
        unit = f" {unit}" if (unit := result.settings["unit"]) == "mm" else ""
        sizes, apart = (number(mine) + unit, number(theirs) + unit), estimate(*gap, 2, unit)
    outcome = "clearly lower" if gap[2] < 0 else "clearly higher" if gap[1] > 0 else "a tie"
    return (
        f"The {SCORES[name][0]} of {choice.model} is {sizes[0]}, against {sizes[1]} for {rival}, "
        f"the best of the rest. That is {outcome}: the difference is {apart}."
    )


def realism(model: str, overall: pd.DataFrame) -> str:
    ratios = _ratios(model, overall)
    shares = [f"{percent(ratio, 0)} of the true {SCORES[n][0]}" for n, ratio in ratios.items()]
    return f"The output of {model} has {listed(shares)}."


def warnings(result: Result, model: str, overall: pd.DataFrame) -> list[str]:
    ratios = _ratios(model, overall)
    lines = [
        f"{percent(1 - stopped)} of {name}'s outputs did not stop by themselves, and were cut "
        "short. utterances.csv marks them. Train for longer, as with --astnet epochs=60."
        for name, stopped in overall["stopped"].items()
        if stopped < 1
    ]
    if off := [SCORES[n][0] for n, ratio in ratios.items() if abs(ratio - 1) > TOLERANCE]:
        lines.append(
            f"The output of {model} is more than {percent(TOLERANCE, 0)} from the truth in "
            f"{listed(off)}, so do not measure {'that' if len(off) == 1 else 'those'} on it."
            + " MFCCs vary from frame to frame in ways that no model predicts."
            * ("mfcc" in result.settings["features"])
        )
    return lines


def _ratios(model: str, overall: pd.DataFrame) -> dict[str, float]:
    found = {name: overall[name][model] for name in RATIOS if name in overall}
    return {name: ratio for name, ratio in found.items() if pd.notna(ratio)}


def methods(result: Result, overall: pd.DataFrame) -> str:
    settings, rows = result.settings, result.utterances.query("model == 'identity'")
    sentences, folds = rows["sentence"].nunique(), rows["fold"].nunique()
    parts = [
        f"We predicted {settings['target']} speech from {settings['source']} speech in "
        f"{counted(len(rows), 'pair')} of utterances ({counted(sentences, 'sentence')}, "
        f"{counted(rows['speaker'].nunique(dropna=False), 'speaker')}), using coartic "
        f"{result.versions['coartic']} (seed {result.seed}).",
        *settings["signals"],
        "Each utterance was resampled to 100 Hz, trimmed to its labelled speech if it had labels, "
        "and given zero mean.",
        *(f"The model {name} {MODELS[str(name)]}." for name in overall.index),
        *(f"The {word} is {text}." for name, (word, text) in SCORES.items() if name in overall),
    ]
    if folds > 1:
        parts.append(
            f"Models were scored in {folds} folds by sentence, so no speaker's version of a test "
            "sentence was trained on. They were compared on the same utterances, with 95% "
            "intervals from resampling sentences, uncorrected for the number of comparisons."
        )
    return " ".join(parts)
