"""The onset analysis, from a corpus to a result."""

from dataclasses import replace
from typing import Any

import pandas as pd

from coartic.core.corpus import Corpus
from coartic.core.result import Result
from coartic.execution.parallel import Workers
from coartic.features.measure import dropouts_table
from coartic.features.reading import describe_reading
from coartic.levels.grouping import Grouping, find_columns
from coartic.onsets.describe import evidence, tables
from coartic.onsets.describe.listening import listening_table
from coartic.onsets.describe.spreads import spreads_tables
from coartic.onsets.detect.linear import LONG_MEMORY_S, SHORT_MEMORY_S
from coartic.onsets.estimate.model import MODEL
from coartic.onsets.infer.checks import checks_table
from coartic.onsets.infer.effects import models_table
from coartic.onsets.infer.lags import time_comparisons
from coartic.onsets.infer.placing import Unplaced
from coartic.onsets.infer.synchrony import means_table, synchrony_table
from coartic.onsets.per_level import compare_levels
from coartic.onsets.per_pair import examine, for_pairs
from coartic.onsets.prepare.study import Study, prepare_study
from coartic.settings.binding import record_of, takes
from coartic.settings.onsets import OnsetSettings
from coartic.tables.tokens import token_table


@takes(OnsetSettings, "onsets")
def find_onsets(corpus: Corpus, settings: OnsetSettings) -> Result:
    """Find when the words of each pair start to differ, and whether vowel and consonant agree.

    Returns:
        The tables `onsets`, `synchrony`, `checks`, `curves` and others; see docs/outputs.md.

    Example:
        >>> corpus = coartic.read_corpus("tokens.csv")
        >>> coartic.find_onsets(corpus, [coartic.Triplet("bar", "bee", "dee")]).onsets
    """
    workers, seed = Workers(settings.jobs, settings.progress), settings.seed
    find_columns(corpus.tokens, settings.by)
    study = prepare_study(corpus, settings, workers)
    tokens, excluded = [production.token for production in study.productions], study.excluded
    grouping = Grouping.of(tokens, settings.by) if settings.by else None
    listening = {"listening": listening_table(study)} if settings.audio else {}
    found = _analyse(study, seed, workers) | listening
    if grouping:
        compared, ungrouped = compare_levels(study, grouping, found["checks"], workers)
        found, excluded = found | compared, excluded + ungrouped
    found["dropouts"] = dropouts_table({p.token: p.filled for p in study.productions})
    if corpus.vocabulary:
        found["tokens"] = token_table(tokens)
    if any(token.annotation for token in tokens):
        found["marks"] = tables.marks(study, found["onsets"])
    facts: dict[str, Any] = {"study": study.describe(corpus.starts), "model": MODEL._asdict()}
    facts |= {"memories_s": [SHORT_MEMORY_S, LONG_MEMORY_S], "groups": study.settings.groups}
    facts |= grouping.record if grouping else {}
    return Result.of(
        "onsets",
        found,
        record_of(corpus, settings) | study.recipe.record | facts,
        seed,
        excluded=excluded,
        inputs=corpus.files(tokens),
        reading=describe_reading(corpus, tokens, study.recipe),
    )


def _analyse(study: Study, seed: int, workers: Workers) -> dict[str, pd.DataFrame]:
    settings, recipe, store = study.settings, study.recipe, workers.store
    examined = for_pairs(workers, len(study.pairs)).map(
        lambda pair: examine(pair, settings, recipe, seed, store),
        list(study.pairs.values()),
        stage="Finding onsets",
    )
    examinations = dict(zip(study.pairs, examined, strict=True))
    detections = {sides: examination.detection for sides, examination in examinations.items()}
    trials = None
    if settings.method == "lstm":
        from coartic.onsets.detect.lstm.procedure import chop_lstm

        pairs = [examination.pair for examination in examined]
        outcomes = dict(zip(study.pairs, chop_lstm(pairs, settings, seed, workers), strict=True))
        trials = tables.trials(study.comparisons, outcomes)
        for sides, (detection, _) in outcomes.items():
            detections[sides] = detection
            # An onset is printed only for a difference that the chosen method has shown.
            if detection.frame is None and examinations[sides].fit is not Unplaced.FROM_THE_START:
                reason = Unplaced.NOT_FOUND if detection.can_detect else Unplaced.TOO_FEW_TO_TEST
                examinations[sides] = replace(examinations[sides], fit=reason)
    timing = time_comparisons(study.comparisons, examinations, study.failed)
    onsets = tables.onsets(timing, examinations, detections)
    # A table of tracks that have an analysis window was measured from audio.
    kinds = {kind.from_audio for kind in recipe.sources}
    from_audio = kinds == {True} or (kinds == {False} and examined[0].pair.has_window)
    checks = checks_table(examinations, onsets, from_audio=from_audio)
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
        **spreads_tables(timing),
        "curves": tables.curves(detections),
        "channel_curves": channel_curves,
        "carryover_curves": tables.curves({s: e.reversed for s, e in examinations.items()}),
        **({} if trials is None else {"trials": trials}),
    }
