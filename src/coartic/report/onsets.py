"""The layout of the onset report: the finding, its evidence, and then the details, folded."""

import pandas as pd

from coartic.core.result import Result
from coartic.onsets.describe import wording
from coartic.onsets.describe.methods_text import methods_paragraph
from coartic.onsets.infer.effects import REPLICATION
from coartic.report import onset_pictures as pictures
from coartic.report.page import VOICES, Page, Section, is_simulated
from coartic.report.table import Table

LAGS = (
    "A triplet is three words that make a vowel pair and a consonant pair. Its lag is the vowel "
    "pair's onset minus the consonant pair's, so a positive lag means that the consonant leads. "
    "They are synchronous if the whole interval lies within {margin:g} ms of zero."
)
ONSETS = (
    "A token is one production of a word, and times count from its start. The onset is when the "
    "two words' average tokens start to differ. Detection is when that difference became certain, "
    "which is later for a weaker contrast, so detection times do not give a lag. Strength is the "
    "largest difference, in standard deviations (d′)."
)
EVIDENCE = (
    "Real contrasts often come in stages, and few tokens can miss a weak first one. An onset's "
    "interval allows for that, so it is often wide and reaches further back than forward."
)
LISTENING = (
    "Drag the slider to chop the sound, and hear whether you can tell the words apart. What is "
    "veiled is not played."
)
CHECKS = "Each is something other than the contrast that could look like an onset."
ACCURACY = (
    "The signal is chopped at each time, and a classifier names the word in tokens that it has not "
    "seen. Its score is the correlation of those guesses with the word. The words are detected "
    "where the score first passes a threshold that allows for testing at every time."
)
STRETCHES = (
    "Every stretch in which the latest frames alone tell the words apart. A contrast that only "
    "shows when many frames are added up has none."
)
STABILITY = (
    "Each pair was fitted again without each speaker, and in random halves of its tokens. The "
    "less its onset moves, the likelier it is to replicate."
)
MODELS = (
    "Onset type is vowel minus consonant, and syllable type is cluster minus singleton. The "
    "p-value allows for the number of triplets; the one that lme4 prints is too small when they "
    "are few. A large p-value does not show synchrony: only the lag's interval can."
)
REPLICATED = (
    "The replication rows are the paper's model of the 0.6 rule's onsets. Its random splits share "
    "their tokens, so its p-values are too small: use them only to compare with the paper."
)
TRIALS = (
    "The paper's onset for each random split: the longest signal up to which accuracy never "
    "exceeds 0.6. One lucky frame sets it off, so it is often too early."
)
CHANNELS = "Each channel, or group of them, analysed alone, to show where the difference lies."
CARRYOVER = "Chopping from the other end shows until when the words differ."
PAIR = {"triplet": "Triplet", "pair": "Pair", "contrast": "Contrast"}


def compose(result: Result) -> Page:
    sections = [*_answers(result), *_evidence(result), *_details(result)]
    return Page(
        "When the words start to differ",
        wording.warnings(result),
        wording.findings(result),
        [section for section in sections if section.pictures or section.tables],
        methods=methods_paragraph(result),
    )


def _answers(result: Result) -> list[Section]:
    margin = result.settings["margin"]
    lags = _table(
        result,
        "synchrony",
        {"triplet": "Triplet", "lag_s": "Lag", "verdict": "Verdict", "note": "Note"},
        {"syllable_type": "Syllable type", "triplets": "Triplets"},
        (-margin, margin),
    )
    first = {
        "onset_s": "Onset",
        "detected_s": "Detected",
        "p_value": "p",
        "strength": "Strength (d′)",
    }
    more = {
        "lead_s": "Onset before the acoustic landmark", "peak_accuracy": "Best accuracy (%)",
        "n_a": "Tokens of first word", "n_b": "Tokens of second word", "speakers": "Speakers",
    }  # fmt: skip
    onsets = _table(result, "onsets", PAIR | first | {"note": "Note"}, more)
    return [
        Section(
            "Do consonant and vowel start together?",
            [LAGS.format(margin=1000 * margin)],
            pictures.lag_pictures(result),
            lags,
        ),
        Section("Onsets", [ONSETS], tables=onsets),
    ]


def _evidence(result: Result) -> list[Section]:
    sections = []
    if "signals" in result.tables:
        figures = pictures.evidence_pictures(result)
        sections.append(Section("The evidence", [EVIDENCE], figures, pictures_shown=1))
    if "listening" in result.tables:
        notes = [LISTENING] + [VOICES] * (not is_simulated(result))
        figures = pictures.listening_pictures(result)
        sections.append(Section("Listen", notes, figures, pictures_shown=1))
    columns = {"statement": "Check", "passed": "Pairs that pass", "failed": "Fails in"}
    checks = Table("checks", columns, rows=wording.checks_in_words(result))
    return [
        *sections,
        Section("Checks", [CHECKS], tables=[checks]),
        Section(
            "Accuracy over time", [ACCURACY], pictures.curve_pictures(result), pictures_shown=1
        ),
    ]


def _details(result: Result) -> list[Section]:
    times = {"start_s": "From", "end_s": "To", "strength": "Greatest strength (d′)"}
    moves = {
        "speaker_move_s": "Furthest move without one speaker",
        "halves_gap_s": "Mean gap between halves",
    }
    stability = _table(result, "onsets", PAIR | moves) * bool(
        len(result.tables.get("stability", ()))
    )
    means = {"syllable_type": "Syllable type", "contrast": "Contrast", "onset_s": "Mean onset"}
    effects = {
        "model": "Model", "effect": "Effect", "estimate_s": "Estimate", "se_s": "Standard error",
        "p_value": "p",
    }  # fmt: skip
    tests = {"chi_square": "χ²", "p_chi_square": "p as lme4 prints it", "onsets": "Onsets"}
    models = _table(result, "models", effects, tests)
    notes = [MODELS] * len(models) + [REPLICATED] * (REPLICATION in set(result.models["model"]))
    trials = PAIR | {"trial": "Split", "onset_s": "Onset", "frames": "Frames", "note": "Note"}
    parts = [
        ("When the words differ", [STRETCHES], [], _table(result, "stretches", PAIR | times)),
        (
            "Would the onsets replicate?",
            [f"{STABILITY} Each fit is in stability.csv."],
            [],
            stability,
        ),
        ("Speakers", [], pictures.speaker_pictures(result), []),
        ("Channels", [CHANNELS], pictures.channel_pictures(result), []),
        ("How long the contrast lasts", [CARRYOVER], pictures.carryover_pictures(result), []),
        (
            "Means and mixed models" if models else "Means",
            notes,
            pictures.mean_pictures(result),
            _table(result, "means", means | {"triplets": "Triplets"}) + models,
        ),
        ("The 0.6 rule", [TRIALS], [], _table(result, "trials", trials)),
    ]
    return [Section(*part, is_folded=True) for part in parts]


def _table(
    result: Result,
    name: str,
    columns: dict[str, str],
    more: dict[str, str] | None = None,
    limits: tuple[float, ...] = (),
) -> list[Table]:
    """With its two words in one column, or nothing if it has no rows."""
    if (rows := result.tables.get(name, pd.DataFrame())).empty:
        return []
    if "word_a" in rows:
        rows = rows.assign(pair=rows["word_a"] + "–" + rows["word_b"])
    return [Table(name, columns, more or {}, rows, limits=limits)]
