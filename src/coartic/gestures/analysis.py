"""The gesture analysis, from a corpus to a result."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from coartic.core.corpus import Corpus, require_some
from coartic.core.result import Result
from coartic.core.token import Token
from coartic.errors import InputError
from coartic.execution.parallel import Workers
from coartic.execution.per_token import for_each_token
from coartic.execution.seeds import random_stream
from coartic.features.derived import SPEED, VELOCITY, derivable
from coartic.features.filters import low_pass
from coartic.features.kinds.tracks import track_channels
from coartic.features.measure import dropouts_table, measure
from coartic.features.planning import plan
from coartic.features.reading import describe_reading
from coartic.features.recipe import Recipe
from coartic.gestures import landmarks, tables
from coartic.gestures.coordination import coordination_table, intervals_table
from coartic.gestures.tables import TRACE_POINTS, Found
from coartic.gestures.targets import Target, channel_targets, parse_articulator, segment_targets
from coartic.settings.binding import record_of, takes
from coartic.settings.gestures import GestureSettings
from coartic.spelling import tidy

MAX_TOKEN_S = 60.0
FEWEST_FRAMES, MANY_TOKENS = 8, 10_000
# With labels, movement and dropouts further from them than this do not matter.
REACH_S = 0.4


class _Search(NamedTuple):
    targets_of: Callable[[Token], tuple[list[Target], list[tuple[str, str]]]]
    recipe: Recipe
    lowpass: float
    threshold: float
    of_range: bool


@takes(GestureSettings, "gestures")
def find_gestures(corpus: Corpus, settings: GestureSettings) -> Result:
    """Find each gesture's seven velocity landmarks. Times count from the token's start.

    Example:
        >>> coartic.find_gestures(coartic.read_corpus("tokens.csv"), "TTz").gestures
    """
    wish = Recipe.wished(settings, features=["ema"], channels=())
    require_some(corpus.tokens, corpus.excluded)
    names = _position_channels(corpus, wish)
    named = [parse_articulator(text, names) for text in settings.channels]
    mapped = {
        tidy(name): parse_articulator(text, names) for name, text in settings.segments.items()
    }
    articulators = [*mapped.values(), *named]

    phone_tier, vowels, label = settings.phone_tier, settings.vowels, settings.label

    def targets_of(token: Token) -> tuple[list[Target], list[tuple[str, str]]]:
        of_segments, left = (
            segment_targets(token, mapped, phone_tier, vowels) if mapped else ([], [])
        )
        return of_segments + (channel_targets(token, named, label) if named else []), left

    recipe = plan(
        corpus.tokens, replace(wish, channels=[c for a in articulators for c in a.channels])
    )
    search = _Search(
        targets_of,
        replace(recipe, lowpass=None),
        settings.lowpass,
        settings.threshold,
        settings.threshold_of == "range",
    )
    found, failed = for_each_token(
        partial(_search, search=search),
        corpus.tokens,
        # Each token is a few small array operations, for which threads would only queue.
        Workers(
            settings.jobs if len(corpus) > MANY_TOKENS else 1,
            settings.progress,
            needs_processes=True,
        ),
        stage="Finding gestures",
        batch=250,
    )
    require_some(found, excluded := [*corpus.excluded, *failed])
    gestures = tables.gestures(found)
    intervals = intervals_table(gestures, settings.anchor)
    left = dict.fromkeys(item for token_gestures in found.values() for item in token_gestures.left)
    corpus = replace(corpus, unused=(*corpus.unused, *left))
    return Result.of(
        "gestures",
        {
            "gestures": gestures,
            "intervals": intervals,
            "coordination": coordination_table(intervals, random_stream(settings.seed, "gestures")),
            "traces": tables.traces(found),
            "marks": tables.marks(gestures, list(found)),
            "dropouts": dropouts_table(
                {token: token_gestures.filled for token, token_gestures in found.items()}
            ),
        },
        record_of(corpus, settings) | recipe.record | {"signals": recipe.describe()},
        settings.seed,
        excluded=excluded,
        inputs=corpus.files(found),
        reading=describe_reading(corpus, list(found), recipe),
    )


def _position_channels(corpus: Corpus, wish: Recipe) -> list[str]:
    if not (offered := derivable(tuple(track_channels(corpus.tokens)))):
        # Measuring some tokens then gives the reason why none has a track.
        work = partial(measure, recipe=plan(corpus.tokens, wish), longest=MAX_TOKEN_S)
        require_some((), for_each_token(work, corpus.tokens[:20], Workers(1), stage="")[1])
    return [name for name in offered if not name.endswith((VELOCITY, SPEED))]


def _search(token: Token, search: _Search) -> Found:
    targets, left = search.targets_of(token)
    # A dropout on a sensor that this word does not use must not exclude it.
    needed = list(dict.fromkeys(name for target in targets for name in target.articulator.channels))
    measured = measure(token, search.recipe.narrowed(needed), longest=MAX_TOKEN_S)
    origin = measured.began if token.start is None else token.start
    windows = [target.window for target in targets if target.window]
    if windows:
        first, last = min(windows)[0] - REACH_S, max(end for _, end in windows) + REACH_S
        measured = measured._replace(tracks=[measured.tracks[0].crop(first, last)])
    raw = measured.joined()
    if len(raw) < FEWEST_FRAMES:
        raise InputError(f"It has {len(raw)} frames, and at least {FEWEST_FRAMES} are needed.")
    smooth = low_pass(raw, search.lowpass, causal=False).values.T.astype(float)
    # Of white noise, the filter keeps this much for each part that it takes away.
    kept = min(2 * search.lowpass / raw.rate, 0.5)
    noise = np.sqrt(np.mean((raw.values.T - smooth) ** 2, axis=1) * kept / (1 - kept))
    results, traces = (
        np.empty((len(targets), landmarks.RESULTS)),
        np.empty((len(targets), TRACE_POINTS)),
    )
    for row, (_, _, articulator, window, turn) in enumerate(targets):
        axes = [needed.index(name) for name in articulator.channels]
        low, high = (
            ((time - raw.start) * raw.rate for time in window) if window else (0.0, float(len(raw)))
        )
        results[row] = landmarks.find_landmarks(
            articulator.sign * smooth[axes],
            (low, high),
            turn,
            search.threshold,
            search.of_range,
            noise[axes[0]],
        )
        traces[row] = smooth[
            axes[0], np.arange(TRACE_POINTS) * (len(raw) - 1) // (TRACE_POINTS - 1)
        ]
    return Found(
        targets,
        results,
        traces,
        origin,
        raw.start - origin,
        raw.rate,
        len(raw),
        measured.filled,
        left,
    )
