"""A methods paragraph, written from the settings that were used."""

from coartic.core.result import Result
from coartic.onsets.infer.effects import BY_TRIPLET, REPLICATION
from coartic.phrasing import counted

MODELS = {
    BY_TRIPLET: "Onsets were compared in linear mixed models with a random intercept for triplet",
    REPLICATION: (
        "To replicate the original analysis, onsets by the 0.6 accuracy rule were compared in "
        "mixed models with random intercepts and slopes for the split"
    ),
}


def methods_paragraph(result: Result) -> str:
    """Text to paste into a paper."""
    parts = [
        _data(result),
        _features(result),
        _detection(result),
        _estimates(result),
        _lags(result),
    ]
    return " ".join(sentence for part in parts for sentence in part)


def _data(result: Result) -> list[str]:
    study, pairs = result.settings["study"], len(result.carryover)
    lost = counted(result.tokens_excluded, "more was", "more were")
    excluded = f" ({lost} excluded)" if result.tokens_excluded else ""
    return [
        f"We analysed {counted(pairs, 'minimal pair')}, with "
        f"{counted(study['tokens'], 'token')} from {counted(study['speakers'], 'speaker')}"
        f"{excluded}, using coartic {result.versions['coartic']} (seed {result.seed}).",
        f"Tokens were aligned at {study.get('start', 'their start')}, from which all times count, "
        "and trimmed to the shortest in each pair.",
    ]


def _features(result: Result) -> list[str]:
    study = result.settings["study"]
    return [*study["signals"], f"Frames were {1000 * study['time_step']:.3g} ms apart."]


def _detection(result: Result) -> list[str]:
    settings = result.settings
    cells = " and ".join(["speaker", *settings["strata"]])
    blocks = "speakers" if settings["folds"] == "speaker" else "repetition blocks"
    if settings["folds"] != "speaker" and not settings["study"]["has_repetitions"]:
        blocks = "blocks of tokens balanced for word"
    if settings["method"] == "lstm":
        classifier = (
            "Following Liu and Xu, a fresh two-layer bidirectional LSTM (15 and 20 units, input "
            "dropout 0.2 and 0.3, 30 epochs of Adam) was trained on the mean-subtracted signals "
            "and their centred deltas, chopped at every length down to five frames, in each of "
            f"{counted(settings['trials'], 'random 7:3 split')} of the {blocks}."
        )
        scope = "within each split, combined by their expected shortfall, "
    elif memories := settings.get("memories_s"):
        classifier = (
            f"The signals were centred within {cells} at each frame. After every frame, ridge "
            "classifiers predicted the word from the signal so far, with memories of "
            f"{1000 * memories[0]:g} and {1000 * memories[1]:g} ms, both across and within "
            f"{cells}, with {blocks} held out in up to ten folds."
        )
        scope = ""
    else:
        classifier = (
            f"The signals were centred within {cells} at each frame. After every frame, a ridge "
            "classifier predicted the word from that frame, its backward delta and a fading mean "
            f"of earlier frames, with {blocks} held out in up to ten folds."
        )
        scope = ""
    return [
        classifier,
        "A difference was detected where the correlation of held-out predictions with the word "
        f"first exceeded a threshold set by {settings['permutations']} permutations of the labels "
        f"within {cells}, {scope}controlling the error rate over all of time at "
        f"{settings['alpha']:g}.",
    ]


def _estimates(result: Result) -> list[str]:
    if not (model := result.settings.get("model")):
        return _stored_estimates(result)
    has_speakers, onsets = result.settings["study"]["speakers"] > 1, result.onsets
    sentences = [
        "The onset of the average token was the median of a posterior distribution. The words' "
        "difference was modelled as zero until the onset, and then as a main rise of unknown shape "
        "and speed, blurred by the tokens' jitter and by any analysis window, in autoregressive "
        f"noise. With prior probability {model['weak_chance']:g}, a weak stage (a Gaussian process "
        f"of d′ {model['weak_size']:g}) began a mean of {1000 * model['weak_lead_s']:g} ms before "
        "the main rise, and its beginning was then the onset.",
        *["Speakers were lined up on the main rise."] * has_speakers,
        "The 95% interval is the posterior's, widened for the sampling of "
        f"{'speakers' if has_speakers else 'tokens'} and extended to any earlier lasting "
        "detection.",
    ]
    allowed = {
        "a zero-phase filter that the noise's spectrum suggested": onsets["filter_hz"].notna(),
        "a shift between the words' carriers": onsets["start_shift_s"].notna(),
        "a constant offset between the words": onsets["has_offset"].fillna(False),
    }
    for what, rows in allowed.items():
        if rows.any():
            where = f" in {rows.sum()} of {len(rows)} comparisons" if len(rows) > 1 else ""
            sentences.append(f"We allowed for {what}{where}.")
    if len(result.synchrony):
        sentences.append(
            "A triplet's two rises shared their shape with prior probability "
            f"{model['same_shape']:g}."
        )
    return sentences


def _stored_estimates(result: Result) -> list[str]:
    """A result from before the model is described as its own release made it."""
    has_speakers = result.settings["study"]["speakers"] > 1
    units = "tokens and over speakers" if has_speakers else "tokens"
    is_pooled = result.settings["pools_shapes"]
    sentences = [
        "The onset of the average token was estimated by projecting tokens on a cross-validated "
        "linear discriminant just after its detection, and averaging over a family of curves that "
        "are zero until the onset and then rise, weighted by their generalised least-squares fit "
        "and allowing for onset jitter.",
        f"Its 95% interval combines a wild bootstrap over {units} (200 draws) with the "
        "uncertainty about the curve's shape.",
    ]
    if is_pooled and has_speakers:
        sentences.insert(1, "Speakers who differed in timing were aligned before the final fit.")
    if is_pooled and len(result.synchrony):
        sentences.append("Evidence about the shape was shared within and between triplets.")
    if len(result.synchrony):
        sentences.append("The two pairs of a triplet were resampled jointly.")
    return sentences


def _lags(result: Result) -> list[str]:
    sentences = []
    if len(result.synchrony):
        sentences.append(
            "Vowel and consonant were called synchronous if the 95% interval of their lag lay "
            f"within ±{1000 * result.settings['margin']:g} ms."
        )
    for model, words in MODELS.items():
        if effects := ", ".join(result.models["effect"][result.models["model"] == model]):
            sentences.append(f"{words}, using likelihood-ratio tests ({effects}).")
    return sentences
