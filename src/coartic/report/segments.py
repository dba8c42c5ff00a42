"""The layout of the page on which a segmentation is checked."""

import pandas as pd

from coartic.core.result import Result
from coartic.phrasing import counted, percent
from coartic.report.page import VOICES, Insert, Page, Section, is_simulated
from coartic.report.table import Table
from coartic.spelling import some_of

MUCH_LEFT_OUT = 0.1
CORRECTING = (
    "To correct one, open the recording in Praat with its TextGrid from the folder textgrids. On "
    "the tier utterances, type or delete its word, or move its boundaries. Save over the TextGrid, "
    "and run the same command again."
)
TERMS = (
    "“Left out” is not a token: an extra reading, talk, or a place where the reading may have "
    "slipped. “Listen” is a token that is in its place in the list but seems unusual. It is kept, "
    "because choosing tokens by their sound would bias the analysis. Blue shading is a token, and "
    "orange what was left out."
)
RECORDINGS = Table(
    "recordings",
    {"recording": "Recording", "prompts": "Prompts", "utterances": "Utterances found"}
    | {"tokens": "Tokens", "not_found": "Prompts not found"},
    more={"pause_s": "Shortest pause between utterances", "duration": "Length (s)"},
)
LEFT_OUT = Table("excluded", {"token": "Utterance or prompt", "word": "Word", "reason": "Why"})
UTTERANCES = {"recording": "Recording", "start": "Start (s)", "status": "Status", "word": "Word"}


def compose(result: Result) -> Page:
    recordings, segments, sketches = (
        result.tables[name] for name in ("recordings", "segments", "sketches")
    )
    statuses = segments["status"].value_counts()
    unsure = (segments["status"] == "left out") & segments["prompt"].notna()
    findings = [
        f"Made {counted(len(result.tokens), 'token')} from "
        f"{counted(recordings['prompts'].sum(), 'prompt')} in "
        f"{counted(len(recordings), 'recording')}. coartic onsets reads tokens.csv as it is."
    ]
    if count := statuses.get("listen", 0):
        findings.append(
            f"{counted(count, 'token sounds', 'tokens sound')} unusual and may have been misread, "
            f"but {'is' if count == 1 else 'are'} kept. The report shows where to listen."
        )
    if count := unsure.sum():
        utterances = counted(count, "utterance")
        findings.append(f"Too doubtful to keep: {utterances}, which you can label in Praat.")
    if count := statuses.get("corrected", 0):
        findings.append(f"{counted(count, 'token follows', 'tokens follow')} your corrections.")
    if len(result.excluded):
        findings.append(_left_out((segments["status"] == "left out").sum(), recordings))
    is_doubtful = sketches["status"].isin(["left out", "listen"])
    doubtful = segments[segments["status"].isin(["left out", "listen"])]
    hearing = ["To hear utterances on this page, add --audio."]
    if result.settings["audio"]:
        hearing = [VOICES] * (not is_simulated(result))
    sections = [
        Section(
            "Utterances to check",
            [TERMS if len(doubtful) else "None is doubtful.", CORRECTING, *hearing],
            insert=Insert("utterances.html", {"rows": sketches[is_doubtful].to_dict("records")}),
            tables=[Table("segments", UTTERANCES | {"note": "Why"}, rows=doubtful)]
            if len(doubtful) > is_doubtful.sum()
            else [],
        ),
        Section(
            "Examples of each word",
            [
                "Each speaker's first token of each word, and corrected ones. Sound can show that "
                "repetitions are alike, but not that they are the word in the list, so check a few."
            ],
            insert=Insert("utterances.html", {"rows": sketches[~is_doubtful].to_dict("records")}),
            is_folded=True,
        ),
        Section("Recordings", ["segments.csv has every utterance."], tables=[RECORDINGS]),
        *[Section("Everything left out", tables=[LEFT_OUT], is_folded=True)]
        * bool(len(result.excluded)),
    ]
    poor = recordings[recordings["tokens"] < (1 - MUCH_LEFT_OUT) * recordings["prompts"]]
    warnings = [
        f"Over {percent(MUCH_LEFT_OUT, 0)} of the prompts have no token in "
        f"{some_of(poor['recording'].tolist())}. Label a few doubtful utterances in Praat and run "
        "it again, which often settles the rest. If nobody slipped, give --in-order."
    ] * bool(len(poor))
    return Page("Tokens from recordings", warnings, findings, sections, methods=_methods(result))


def _left_out(utterances: int, recordings: pd.DataFrame) -> str:
    missing = recordings["not_found"].sum()
    parts = [f"{counted(utterances, 'utterance was', 'utterances were')} left out"] * bool(
        utterances
    )
    parts += [f"nothing was found for {counted(missing, 'prompt')}"] * bool(missing)
    text = ", and ".join(parts)
    return f"In all, {text}. excluded.csv gives the reasons."


def _methods(result: Result) -> str:
    statuses = result.tables["segments"]["status"].value_counts()
    labelling = (
        "labelled in the order of the prompts"
        if result.settings["in_order"]
        else "matched to the list of prompts by a hidden Markov model of skips, repeats and other "
        "speech, with evidence from the acoustic likeness of repetitions. Utterances whose place "
        "in the list was uncertain were left out"
    )
    starts = (
        "Marks placed in one token were carried to the others by dynamic time warping, the start "
        "from the carrier alone."
        if result.settings["example"]
        else "Tokens ran from the beginning of speech to its end."
    )
    corrected = statuses.get("corrected", 0)
    return (
        f"Recordings were segmented automatically with coartic {result.versions['coartic']}. "
        f"Utterances were found by their level and voicing, and {labelling}. {starts} This gave "
        f"{counted(len(result.tokens), 'token')} from "
        f"{counted(result.tables['recordings']['prompts'].sum(), 'prompt')}"
        + (
            f", of which {counted(corrected, 'was', 'were')} corrected in Praat."
            if corrected
            else "."
        )
    )
