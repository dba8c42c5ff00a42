"""The transition analysis, from a corpus to a result."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from coartic.core.corpus import Corpus, Exclusion, quote_exclusions, require_some
from coartic.core.intervals import ClusterBootstrap
from coartic.core.marks import point_marks
from coartic.core.names import as_names
from coartic.core.result import Result
from coartic.core.token import Token
from coartic.errors import InputError, match_name
from coartic.execution.parallel import Progress, Workers
from coartic.execution.seeds import random_stream
from coartic.features.measure import dropouts_table
from coartic.features.reading import describe_reading
from coartic.features.recipe import Recipe, plan
from coartic.transitions import summaries
from coartic.transitions.corpus_pass import Scorer
from coartic.transitions.coverage import coverage
from coartic.transitions.examples import examples_table
from coartic.transitions.labels import UNKNOWN, read_phones
from coartic.transitions.locus import locus_table, measure_f2
from coartic.transitions.recognition import Recogniser, recognition_table
from coartic.transitions.rows import transition_rows
from coartic.transitions.scoring import Scores
from coartic.transitions.settings import FRAME_S, TransitionSettings
from coartic.transitions.summaries import Groups

COEFFICIENTS = 13
MOST_DOUBTFUL = 200
DOUBTFUL_COLUMNS = ["utterance", "phone_1", "phone_2", "boundary_s", "suggested_s", "doubt"]


def measure_transitions(
    corpus: Corpus,
    *,
    tier: str | None = None,
    features: str | Sequence[str] = (),
    channels: str | Sequence[str] = (),
    deltas: bool = False,
    measure: str = "euclidean",
    frames: str = "all",
    order: int = 3,
    references: str = "pooled",
    train: Corpus | None = None,
    classes: Mapping[str, str] | None = None,
    by: str | Sequence[str] = (),
    ordered: bool = False,
    show: str | Sequence[str] = (),
    locus_tokens: int = 1500,
    ceilings: Mapping[str, float] | None = None,
    recogniser: Recogniser | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Result:
    """Track each frame's distance to the phones on either side of every boundary.

    Every measure and order is summed up in `separability` and `boundaries`. The other tables use
    the one that `measure`, `frames` and `order` choose.

    Args:
        tier: The tier of phones, if it has an unusual name.
        deltas: Add first and second derivatives to the features.
        measure: "euclidean", "correlation", "dot" or "gaussian".
        frames: "all", or "centre" for the middle of each phone, in references and in scoring.
        references: "pooled" over speakers, or each "speaker"'s own.
        train: A corpus to make the references from. By default part of `corpus` is held out.
        classes: A class for any phone, in place of the built-in one.
        by: Metadata columns by which to split the tables.
        ordered: Keep vowel-stop apart from stop-vowel.
        show: Transitions to draw: "iy-s", "vowel-stop" or "UTTERANCE@SECONDS".
        locus_tokens: The most vowels whose F2 is measured for locus equations.
        recogniser: Pass `coartic.recognise_phones` for the paper's table I.

    Example:
        >>> coartic.measure_transitions(coartic.read_utterances("corpus")).classes
    """
    columns = list(dict.fromkeys(["speaker", *(n for t in corpus.tokens for n in t.metadata)]))
    by = tuple(match_name(name, columns, "column") for name in as_names(by))
    settings = TransitionSettings(
        tier, measure, frames, order, references, deltas, by, ordered, as_names(show), locus_tokens
    )
    workers = Workers(jobs, progress)
    rng = random_stream(seed, "transitions")
    tokens, training, excluded = _split(corpus, train)
    phones, inventory, unlabelled = read_phones([*tokens, *training], tier, classes or {}, workers)
    tokens, training = ([token for token in part if token in phones] for part in (tokens, training))
    require_some(
        tokens if train is None else training and tokens, excluded := excluded + unlabelled
    )
    wish = Recipe(as_names(features), as_names(channels), ceilings=ceilings or {})
    recipe = plan([*tokens, *training], replace(wish, coefficients=COEFFICIENTS, time_step=FRAME_S))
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
    rows = rows.join(measure_f2(rows, named, locus_tokens, ceilings or {}, workers))
    units, by_speaker = ClusterBootstrap.by_speaker(rows["speaker"], rows["utterance"], rng)
    parts = by or tuple({"subset"} & set(rows))
    tables = {"transitions": rows, **_summaries(rows, scores, rates, units, settings)}
    tables["coverage"], tables["missing"] = coverage(
        rows, next((p for p in parts if p != "speaker"), None)
    )
    if recogniser:
        tables["recognition"] = recognition_table(used, inventory, recogniser, parts, workers, rng)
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
    }
    study |= {"intervals_by": "speaker" if by_speaker else "utterance"}
    return Result.of(
        "transitions",
        tables,
        asdict(settings) | asdict(recipe) | {"study": study},
        seed,
        excluded=excluded,
        inputs=corpus.files([*scored, *training]),
        reading=describe_reading(
            corpus, list(scored), recipe, f"Phones: {inventory.phone_set} set."
        ),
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
    overall, by_class = (Groups(rows, [*settings.by, *more], units) for more in ([], ["classes"]))
    sign = -1 if settings.measure in ("correlation", "dot") else 1
    return {
        "separability": summaries.separability(overall, scores),
        "boundaries": summaries.boundaries(overall, scores, rates),
        "classes": summaries.classes(by_class, rows),
        "asymmetry": summaries.asymmetry(overall, by_class, rows, sign),
        "trajectories": summaries.trajectories(Groups(rows, ["classes"], units), scores),
        "locus": locus_table(rows, units),
        "doubtful": rows[DOUBTFUL_COLUMNS].nlargest(MOST_DOUBTFUL, "doubt").query("doubt > 0"),
    }
