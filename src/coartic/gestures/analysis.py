"""The gesture analysis, from a corpus to a result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from coartic.core.corpus import Corpus, require_some
from coartic.core.names import as_names
from coartic.core.result import Result
from coartic.core.token import Token
from coartic.errors import InputError, match_name
from coartic.execution.parallel import Progress, Workers
from coartic.execution.per_token import for_each_token
from coartic.execution.seeds import random_stream
from coartic.features.derived import SPEED, VELOCITY, derivable
from coartic.features.filters import low_pass
from coartic.features.measure import dropouts_table, measure
from coartic.features.reading import describe_reading
from coartic.features.recipe import Recipe, plan, track_channels
from coartic.gestures import landmarks, tables
from coartic.gestures.coordination import ANCHORS, coordination_table, intervals_table
from coartic.gestures.tables import TRACE_POINTS, Found
from coartic.gestures.targets import Target, channel_targets, parse_articulator, segment_targets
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


def find_gestures(
    corpus: Corpus,
    channels: str | Sequence[str] = (),
    *,
    segments: Mapping[str, str] | None = None,
    label: str | None = None,
    phone_tier: str | None = None,
    vowels: Sequence[str] = (),
    anchor: str = "coda",
    threshold: float = 0.2,
    threshold_of: str = "range",
    lowpass: float = 20.0,
    max_gap: float = 0.05,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Result:
    """Find each gesture's seven velocity landmarks. Times count from the token's start.

    Args:
        channels: A gesture for each of these in every token: a channel ("TTz") or a sensor's
            tangential speed ("TT"), with a direction if it is not up ("TBz:down").
        segments: The articulator of each segment: {"t": "TTz up"}. These gestures also give
            C-V lags and c-center intervals.
        label: With `channels`, search at the interval TIER:LABEL and not in the whole token.
        phone_tier: With `segments`, the tier of phones, if it has an unusual name.
        vowels: Which segments are vowels, if they are neither ARPAbet nor IPA.
        anchor: The "coda"'s nucleus onset, or the "vowel"'s nucleus offset.
        threshold: The share of speed that marks onsets and offsets.
        threshold_of: The "range" above the neighbouring speed minimum, as in MVIEW, or the "peak".
        lowpass: The cutoff in Hz of a zero-phase filter.

    Example:
        >>> coartic.find_gestures(coartic.read_corpus("tokens.csv"), "TTz").gestures
    """
    if not 0 < threshold < 1:
        raise InputError(f"threshold is {threshold:g}. Give a share, such as 0.2 for 20%.")
    if not channels and not segments:
        raise InputError(
            "There is nothing to look for. Give --channels, or [segments] in a study file."
        )
    if label and not channels:
        raise InputError("label says where to search channels. Give --channels, or leave it out.")
    if (phone_tier or vowels) and not segments:
        raise InputError("phone_tier and vowels are for segments. Give those, or leave them out.")
    anchor = match_name(anchor, ANCHORS, "anchor", place="coartic")
    threshold_of = match_name(threshold_of, ("range", "peak"), "threshold_of", place="coartic")
    wish = Recipe(["ema"], lowpass=lowpass, max_gap=max_gap)
    require_some(corpus.tokens, corpus.excluded)
    names = _position_channels(corpus, wish)
    named = [parse_articulator(text, names) for text in as_names(channels)]
    mapped = {tidy(name): parse_articulator(text, names) for name, text in (segments or {}).items()}
    articulators = [*mapped.values(), *named]

    def targets_of(token: Token) -> tuple[list[Target], list[tuple[str, str]]]:
        own, left = segment_targets(token, mapped, phone_tier, vowels) if mapped else ([], [])
        return own + (channel_targets(token, named, label) if named else []), left

    recipe = plan(
        corpus.tokens, replace(wish, channels=[c for a in articulators for c in a.channels])
    )
    search = _Search(
        targets_of, replace(recipe, lowpass=None), lowpass, threshold, threshold_of == "range"
    )
    found, failed = for_each_token(
        partial(_search, search=search),
        corpus.tokens,
        # Each token is a few small array operations, for which threads would only queue.
        Workers(jobs if len(corpus) > MANY_TOKENS else 1, progress, needs_processes=True),
        stage="Finding gestures",
        batch=250,
    )
    require_some(found, excluded := [*corpus.excluded, *failed])
    gestures = tables.gestures(found)
    intervals = intervals_table(gestures, anchor)
    settings = {
        "threshold": threshold,
        "threshold_of": threshold_of,
        "anchor": anchor,
        "label": label,
    }
    left = dict.fromkeys(item for own in found.values() for item in own.left)
    corpus = replace(corpus, unused=(*corpus.unused, *left))
    return Result.of(
        "gestures",
        {
            "gestures": gestures,
            "intervals": intervals,
            "coordination": coordination_table(intervals, random_stream(seed, "gestures")),
            "traces": tables.traces(found),
            "marks": tables.marks(gestures, list(found)),
            "dropouts": dropouts_table({token: own.filled for token, own in found.items()}),
        },
        asdict(recipe)
        | settings
        | {"segments": dict(segments or {}), "signals": recipe.describe()},
        seed,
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
