"""The onset analysis, from a corpus to a result."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace

import pandas as pd

from coartic.core.contrast import Pair, Triplet
from coartic.core.corpus import Corpus
from coartic.core.names import as_names
from coartic.core.result import Result
from coartic.core.token_table import token_table
from coartic.errors import InputError
from coartic.execution.parallel import Progress, Workers
from coartic.features.measure import dropouts_table
from coartic.features.reading import describe_reading
from coartic.features.recipe import Recipe
from coartic.onsets import evidence, tables
from coartic.onsets.checks import checks_table
from coartic.onsets.estimate.model import MODEL
from coartic.onsets.examine import examine
from coartic.onsets.listening import listening_table
from coartic.onsets.models import models_table
from coartic.onsets.placing import FROM_THE_START, NOT_FOUND, TOO_FEW_TO_TEST
from coartic.onsets.settings import OnsetSettings
from coartic.onsets.study import Study, prepare_study
from coartic.onsets.synchrony import means_table, synchrony_table
from coartic.onsets.timing import time_comparisons


def find_onsets(
    corpus: Corpus,
    contrasts: Pair | Triplet | Iterable[Pair | Triplet],
    *,
    method: str = "linear",
    features: str | Sequence[str] = (),
    channels: str | Sequence[str] = (),
    strata: str | Sequence[str] = (),
    harmless: str | Sequence[str] = (),
    folds: str = "repetition",
    permutations: int = 999,
    alpha: float = 0.05,
    trials: int = 10,
    margin: float = 0.02,
    groups: Mapping[str, str | Sequence[str]] | None = None,
    lowpass: float | None = None,
    max_gap: float = 0.05,
    ceilings: Mapping[str, float] | None = None,
    audio: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Result:
    """Find when the words of each pair start to differ, and whether vowel and consonant agree.

    Args:
        method: "linear", or "lstm" for the network and procedure of Liu and Xu.
        features: Any of "mfcc", "formants" and "ema". By default tracks if any, or else MFCCs.
        channels: The channels to use, derived ones such as LA included; all by default.
        strata: Columns within whose values words are compared, as they are within speakers.
        harmless: Columns that may go with the word without withholding a verdict, because they
            cannot affect the signal. "file", "duration" and "landmark" count as columns here.
        folds: Hold out blocks of "repetition", or each "speaker".
        permutations: Shuffles of the labels behind the threshold.
        alpha: The chance of a false onset, anywhere in time, that is accepted for each pair.
        trials: Random splits for each pair, with the LSTM.
        margin: Seconds of lag, either way, that still count as synchronous.
        groups: Named sets of channels that each get their own onset; by default every channel.
        lowpass: The cutoff in Hz of a causal filter for tracks; none by default.
        max_gap: The longest dropout that is filled, in seconds.
        ceilings: Formant ceilings in Hz by speaker, or under "" for all; by default from pitch.
        audio: Keep an example of each word to listen to. The report then holds people's voices.
        jobs: Cores to use; all by default. The tables do not depend on it.
        progress: Called with the name of a stage and the share of it that is done.

    Returns:
        The tables `onsets`, `synchrony`, `checks`, `curves` and others; see docs/outputs.md.

    Example:
        >>> corpus = coartic.read_corpus("tokens.csv")
        >>> coartic.find_onsets(corpus, [coartic.Triplet("bar", "bee", "dee")]).onsets
    """
    settings = OnsetSettings(
        method, as_names(strata), folds, permutations, alpha, trials, margin,
        {name: as_names(members) for name, members in (groups or {}).items()}, as_names(harmless),
    )  # fmt: skip
    if settings.method != "lstm" and trials != OnsetSettings.trials:
        raise InputError("trials are for the LSTM. Give --method lstm, or leave them out.")
    wish = Recipe(as_names(features), as_names(channels), True, lowpass, max_gap, ceilings or {})
    workers = Workers(jobs, progress)
    contrasts = [contrasts] if isinstance(contrasts, Pair | Triplet) else contrasts
    study = prepare_study(corpus, contrasts, settings, wish, workers)
    listening = {"listening": listening_table(study)} if audio else {}
    found = _analyse(study, seed, workers) | listening
    found["dropouts"] = dropouts_table({p.token: p.filled for p in study.productions})
    if corpus.vocabulary:
        found["tokens"] = token_table([production.token for production in study.productions])
    if any(production.token.annotation for production in study.productions):
        found["marks"] = tables.marks(study, found["onsets"])
    facts = {"study": study.describe(corpus.starts), "model": MODEL._asdict()}
    return Result.of(
        "onsets",
        found,
        asdict(study.settings) | asdict(study.recipe) | facts,
        seed,
        excluded=study.excluded,
        inputs=corpus.files(production.token for production in study.productions),
        reading=describe_reading(corpus, [own.token for own in study.productions], study.recipe),
    )


def _analyse(study: Study, seed: int, workers: Workers) -> dict[str, pd.DataFrame]:
    settings, recipe, store = study.settings, study.recipe, workers.store
    examined = workers.map(
        lambda pair: examine(pair, settings, recipe, seed, store),
        list(study.pairs.values()),
        stage="Finding onsets",
    )
    examinations = dict(zip(study.pairs, examined, strict=True))
    detections = {sides: examination.detection for sides, examination in examinations.items()}
    trials = None
    if settings.method == "lstm":
        from coartic.onsets.lstm.procedure import chop_lstm

        pairs = [examination.pair for examination in examined]
        outcomes = dict(zip(study.pairs, chop_lstm(pairs, settings, seed, workers), strict=True))
        trials = tables.trials(study.comparisons, outcomes)
        for sides, (detection, _) in outcomes.items():
            detections[sides] = detection
            # An onset is printed only for a difference that the chosen method has shown.
            if detection.frame is None and examinations[sides].fit != FROM_THE_START:
                reason = NOT_FOUND if detection.can_detect else TOO_FEW_TO_TEST
                examinations[sides] = replace(examinations[sides], fit=reason)
    timing = time_comparisons(study.comparisons, examinations, study.failed)
    onsets = tables.onsets(timing, examinations, detections)
    checks = checks_table(examinations, onsets, from_audio="ema" not in recipe.features)
    by_channel, channel_curves = tables.channels(examinations)
    return {
        "onsets": onsets,
        "synchrony": synchrony_table(timing, checks, settings.margin),
        "means": means_table(timing),
        "models": models_table(onsets, trials),
        "checks": checks,
        "stretches": evidence.stretches(examinations),
        "stability": evidence.stability(examinations),
        "speakers": tables.speakers(timing, examinations),
        "channels": by_channel,
        "carryover": tables.carryover(examinations),
        "signals": evidence.signals(study),
        "strength": evidence.strength(examinations),
        "distributions": evidence.distributions(timing),
        "curves": tables.curves(detections),
        "channel_curves": channel_curves,
        "carryover_curves": tables.curves({s: e.reversed for s, e in examinations.items()}),
        **({} if trials is None else {"trials": trials}),
    }
