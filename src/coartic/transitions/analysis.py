"""The transition analysis, from a corpus to a result."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from coartic.bootstrap import ClusterBootstrap
from coartic.core.corpus import Corpus, Exclusion, quote_exclusions, require_some
from coartic.core.result import Result
from coartic.core.token import Token
from coartic.errors import InputError, match_name
from coartic.execution.parallel import Workers
from coartic.execution.seeds import random_stream
from coartic.features.measure import dropouts_table
from coartic.features.planning import plan
from coartic.features.reading import describe_reading
from coartic.features.recipe import Recipe
from coartic.levels.grouping import Grouping
from coartic.settings.binding import record_of, takes
from coartic.settings.transitions import FRAME_S, TransitionSettings
from coartic.tables.marks import point_marks
from coartic.transitions import orders, summaries
from coartic.transitions.corpus_pass import Scorer
from coartic.transitions.coverage import coverage
from coartic.transitions.examples import examples_table
from coartic.transitions.labels import UNKNOWN, read_phones
from coartic.transitions.locus import locus_table, measure_f2
from coartic.transitions.per_level import compare_levels
from coartic.transitions.recognition import recognition_table
from coartic.transitions.rows import transition_rows
from coartic.transitions.scoring import Scores
from coartic.transitions.summaries import Groups

COEFFICIENTS = 13
MOST_DOUBTFUL = 200
DOUBTFUL_COLUMNS = ["utterance", "phone_1", "phone_2", "boundary_s", "suggested_s", "doubt"]


@takes(TransitionSettings, "transitions")
def measure_transitions(corpus: Corpus, asked: TransitionSettings) -> Result:
    """Track each frame's distance to the phones on either side of every boundary.

    Every measure and order is summed up in `separability` and `boundaries`. The other tables use
    the one that `measure`, `frames` and `order` choose.

    Example:
        >>> coartic.measure_transitions(coartic.read_utterances("corpus")).classes
    """
    columns = list(dict.fromkeys(["speaker", *(n for t in corpus.tokens for n in t.metadata)]))
    by = tuple(match_name(name, columns, "column") for name in asked.by)
    # What workers are sent must not hold a whole corpus, or the caller's functions.
    settings = replace(asked, by=by, train=None, progress=None, recogniser=None)
    workers, seed, train, classes = (
        Workers(asked.jobs, asked.progress),
        asked.seed,
        asked.train,
        asked.classes,
    )
    if not isinstance(train, Corpus | None):
        raise InputError("train must be a Corpus. Make one with read_utterances.")
    rng = random_stream(seed, "transitions")
    tokens, training, excluded = _split(corpus, train)
    phones, inventory, unlabelled = read_phones(
        [*tokens, *training], settings.tier, classes, workers
    )
    tokens, training = ([token for token in part if token in phones] for part in (tokens, training))
    require_some(
        tokens if train is None else training and tokens, excluded := excluded + unlabelled
    )
    wish = Recipe.wished(settings, coefficients=COEFFICIENTS, time_step=FRAME_S)
    recipe = plan([*tokens, *training], wish)
    scorer = Scorer(phones, recipe, settings, len(inventory.labels))
    with workers.with_store() as storing:
        unread = scorer.learn(tokens, training, storing)
        scores, scored, failed = scorer.score(storing)
    require_some(scored, excluded := excluded + unread + failed)
    own_rates, filled = zip(*scored.values(), strict=True)
    rates = np.repeat(own_rates, [len(phones[token].firsts) for token in scored])
    used = {token: phones[token] for token in scored}
    rows = transition_rows(used, scores, rates, inventory, settings)
    if rows["separable"].isna().all():
        raise InputError(
            "No transition could be scored: each needs two touching phones that also occur in "
            "other recordings. Check the tier, or add recordings. " + quote_exclusions(excluded)
        )
    named = {token.name: token for token in scored}
    rows = rows.join(measure_f2(rows, named, settings.locus_tokens, settings.ceilings, workers))
    units, by_speaker = ClusterBootstrap.by_speaker(rows["speaker"], rows["utterance"], rng)
    parts = by or tuple({"subset"} & set(rows))
    tables = {"transitions": rows, **_summaries(rows, scores, rates, units, settings)}
    unit = "speaker" if by_speaker else "utterance"
    tables["locus"] = locus_table(rows, unit)
    tables["coverage"], tables["missing"] = coverage(
        rows, next((p for p in parts if p != "speaker"), None)
    )
    if recogniser := asked.recogniser:
        tables["recognition"] = recognition_table(used, inventory, recogniser, parts, workers, rng)
    facts: dict[str, Any] = {"by": by}
    notes = [f"Phones: {inventory.phone_set} set."]
    try:
        grouping = Grouping.of(list(scored), by) if by else None
    except InputError as error:
        # The tables can be split by a column whose levels cannot be compared.
        grouping, notes = None, [*notes, f"There are no differences by level. {error}"]
    if grouping:
        tables |= compare_levels(rows, named, grouping, settings.margin)
        facts, excluded = facts | grouping.record, excluded + grouping.excluded
    crossed = rows[["utterance", "crossing_s", "classes"]].dropna()
    tables |= {
        "phones": inventory.table,
        "examples": examples_table(rows, scores, named, scorer),
        "dropouts": dropouts_table(dict(zip(scored, filled, strict=True))),
        "marks": point_marks(
            named, crossed["utterance"], "crossings", crossed["crossing_s"], crossed["classes"]
        ),
    }
    if UNKNOWN in inventory.classes and not classes:
        tables["classes_to_fill"] = inventory.form
    # They are the largest thing held, and the result is about to copy the tables.
    del scores
    study = {
        "phone_set": inventory.phone_set,
        "signals": recipe.describe(),
        "is_trained": bool(train),
        "intervals_by": unit,
    }
    return Result.of(
        "transitions",
        tables,
        record_of(corpus, asked) | facts | recipe.record | {"study": study},
        seed,
        excluded=excluded,
        inputs=corpus.files([*scored, *training]),
        reading=describe_reading(corpus, list(scored), recipe, *notes),
    )


def _split(
    corpus: Corpus, train: Corpus | None
) -> tuple[list[Token], list[Token], list[Exclusion]]:
    """The tokens to score and to train on. A recording that is in both is only scored."""

    def place(token: Token) -> object:
        return path.resolve() if (path := token.signals[0].path) else token

    if train:
        scored = set(map(place, corpus.tokens))
        reason = "It is also scored, so it was left out of the training set."
        train = train.exclude([t for t in train.tokens if place(t) in scored], reason=reason)
    tokens = sorted(corpus.tokens, key=lambda token: (token.speaker, token.name))
    if len({token.name for token in tokens}) < len(tokens):
        raise InputError("Two utterances have one name. Give each its own.")
    if train is None:
        return tokens, [], list(corpus.excluded)
    return tokens, list(train.tokens), [*corpus.excluded, *train.excluded]


def _summaries(
    rows: pd.DataFrame,
    scores: Scores,
    rates: np.ndarray,
    units: ClusterBootstrap,
    settings: TransitionSettings,
) -> dict[str, pd.DataFrame]:
    by, sign = settings.by, -1 if settings.measure in ("correlation", "dot") else 1
    overall, by_class = (Groups(rows, [*by, *more], units) for more in ([], ["classes"]))
    by_order = Groups(rows, [*by, "classes", "class_1", "class_2"], units)
    by_phones = Groups(rows, ["phone_1", "phone_2"], units)

    def with_orders(summarise: Callable[[Groups], pd.DataFrame], names: list[str]) -> pd.DataFrame:
        table = orders.labelled(summarise(by_class), rows, settings.ordered)
        return table if settings.ordered else orders.beside(table, summarise(by_order), by, names)

    return {
        "separability": summaries.separability(overall, scores),
        "boundaries": summaries.boundaries(overall, scores, rates),
        "classes": with_orders(
            lambda groups: summaries.classes(groups, rows),
            ["accuracy", "transition", "slope_1", "slope_2"],
        ),
        "asymmetry": with_orders(
            lambda groups: summaries.asymmetry(overall, groups, rows, sign),
            ["asymmetry", "at_crossing"],
        ),
        "diphones": summaries.diphones(by_phones, rows),
        "trajectories": orders.labelled(
            summaries.trajectories(Groups(rows, ["classes"], units), scores), rows, settings.ordered
        ),
        "diphone_trajectories": summaries.trajectories(by_phones, scores),
        "doubtful": rows[DOUBTFUL_COLUMNS].nlargest(MOST_DOUBTFUL, "doubt").query("doubt > 0"),
    }
