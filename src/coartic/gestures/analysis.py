"""The gesture analysis, from a corpus to a result."""

from collections import defaultdict
from dataclasses import replace
from functools import partial

from coartic.core.corpus import Corpus, require_some
from coartic.core.result import Result
from coartic.execution.parallel import Workers
from coartic.execution.per_token import for_each_token
from coartic.execution.seeds import random_stream
from coartic.features.derived import SPEED, VELOCITY
from coartic.features.kinds import KINDS
from coartic.features.measure import dropouts_table, measure
from coartic.features.planning import plan, require_use
from coartic.features.reading import describe_reading
from coartic.features.recipe import Recipe
from coartic.gestures import tables
from coartic.gestures.coordination import coordination_table, intervals_table
from coartic.gestures.corrections import corrections_table, with_present_names
from coartic.gestures.per_level import compare_levels
from coartic.gestures.search import MAX_TOKEN_S, SPIKE_FRAMES, Search
from coartic.gestures.summary import in_means
from coartic.gestures.targets import parse_articulator
from coartic.levels.grouping import Grouping, find_columns
from coartic.settings.binding import record_of, takes
from coartic.settings.gestures import GestureSettings
from coartic.spelling import tidy
from coartic.tables.landmarks import Corrections

MANY_TOKENS = 10_000


@takes(GestureSettings, "gestures")
def find_gestures(corpus: Corpus, settings: GestureSettings) -> Result:
    """Find each gesture's seven velocity landmarks. Times count from the token's start.

    Example:
        >>> coartic.find_gestures(coartic.read_corpus("tokens.csv"), "TTz").gestures
    """
    require_some(corpus.tokens, corpus.excluded)
    find_columns(corpus.tokens, settings.by)
    by_hand, settings = settings.corrections or Corrections(), replace(settings, corrections=None)
    wish = replace(Recipe.wished(settings, channels=()), lowpass=None)
    names = _position_channels(corpus, wish)
    named = [parse_articulator(text, names) for text in settings.channels]
    mapped = {
        tidy(name): parse_articulator(text, names) for name, text in settings.segments.items()
    }
    channels = [name for each in (*mapped.values(), *named) for name in each.channels]
    recipe = plan(corpus.tokens, replace(wish, channels=channels))
    require_use(wish, recipe)
    corrections, of_token = with_present_names(by_hand.rows, corpus.tokens), defaultdict(list)
    for row in corrections:
        of_token[row.token].append(row)
    is_slow = any(kind.is_slow for kind in recipe.sources)
    found, failed = for_each_token(
        Search(replace(settings, progress=None), recipe, mapped, named, of_token),
        corpus.tokens,
        # Each token is a few small array operations, for which threads would only queue.
        Workers(
            settings.jobs if is_slow or len(corpus) > MANY_TOKENS else 1,
            settings.progress,
            needs_processes=True,
        ),
        stage="Finding gestures",
        batch=250,
    )
    require_some(found, excluded := [*corpus.excluded, *failed])
    gestures, traces = tables.gestures_and_traces(found)
    intervals = intervals_table(in_means(gestures), settings.anchor)
    made = {
        "gestures": gestures,
        "intervals": intervals,
        "coordination": coordination_table(intervals, random_stream(settings.seed, "gestures")),
        "traces": traces,
        "marks": tables.marks(gestures, traces, list(found)),
        "dropouts": dropouts_table({token: each.filled for token, each in found.items()}),
    }
    spikes = [f"Formants passed a running median of {SPIKE_FRAMES} frames."]
    spikes *= "formants" in recipe.features
    record = record_of(corpus, settings) | recipe.record
    record |= {"lowpass": settings.lowpass, "signals": recipe.describe() + spikes}
    if corrections:
        applied = [c for each in found.values() for g in each.gestures for c in g.corrections]
        made["corrections"] = corrections_table(corrections, applied)
        if "repeat" in record:
            record["repeat"]["corrections"] = str(by_hand.folder)
    if settings.by:
        grouping = Grouping.of(list(found), settings.by)
        made |= compare_levels(
            in_means(gestures), intervals, list(found), grouping, settings.margin
        )
        record, excluded = record | grouping.record, excluded + grouping.excluded
    left = dict.fromkeys(item for each in found.values() for item in each.left)
    corpus = replace(corpus, unused=(*corpus.unused, *left))
    return Result.of(
        "gestures",
        made,
        record,
        settings.seed,
        excluded=excluded,
        inputs=corpus.files(found),
        reading=describe_reading(corpus, list(found), recipe),
    )


def _position_channels(corpus: Corpus, wish: Recipe) -> list[str]:
    """Unless features are named: the study's tracks, and the formants of its audio."""
    has = {signal.is_audio for token in corpus.tokens for signal in token.signals}
    usual = [kind for kind in (KINDS["ema"], KINDS["formants"]) if kind.from_audio in has]
    kinds = list(plan(corpus.tokens, wish).sources) if wish.features else usual
    offered = [kind.offers(corpus.tokens, wish)[0] for kind in kinds]
    if not all(offered):
        # Measuring some tokens then gives the reason why none has a track.
        work = partial(measure, recipe=plan(corpus.tokens, wish), longest=MAX_TOKEN_S)
        require_some((), for_each_token(work, corpus.tokens[:20], Workers(1), stage="")[1])
    names = dict.fromkeys(name for every in offered for name in every)
    return [name for name in names if not name.endswith((VELOCITY, SPEED))]
