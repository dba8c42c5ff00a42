"""Utterances prepared as in the paper, and paired across two conditions."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from coartic.core.corpus import Corpus, Exclusion, require_some
from coartic.core.tier import Interval, Tier, is_silence, usual_tier
from coartic.core.token import Token
from coartic.core.track import Track
from coartic.errors import InputError, match_name
from coartic.execution.parallel import Workers
from coartic.execution.per_token import for_each_token
from coartic.features.measure import measure
from coartic.features.planning import plan
from coartic.features.recipe import Recipe
from coartic.rate.dtw import MAX_FRAMES
from coartic.settings.options import listed
from coartic.settings.rate import RateSettings
from coartic.spelling import fold

RATE, LOWPASS, COEFFICIENTS = 100.0, 25.0, 13
FEWEST_FRAMES = 10


class Utterance(NamedTuple):
    """`values` is the speech alone, with zero mean; `phones` count in frames from its start."""

    values: np.ndarray
    phones: list[Interval]
    mean: np.ndarray
    filled: int
    unit: str


@dataclass(frozen=True, eq=False)
class Example:
    """What a model learns from. `speaker` counts from 1, because 0 is the pooled model."""

    source: np.ndarray
    target: np.ndarray
    speaker: int
    sentence: str
    phones: Sequence[Interval] = ()


@dataclass(frozen=True)
class Paired:
    tokens: list[tuple[Token, Token]]
    utterances: dict[Token, Utterance]
    speakers: list[str]
    recipe: Recipe
    excluded: list[Exclusion]

    @property
    def examples(self) -> list[Example]:
        return [
            Example(
                self.utterances[source].values,
                self.utterances[target].values,
                1 + self.speakers.index(source.speaker),
                fold(source.metadata["sentence"]),
                self.utterances[source].phones,
            )
            for source, target in self.tokens
        ]

    @property
    def unit(self) -> str:
        return self.utterances[self.tokens[0][0]].unit


def rate_recipe(
    tokens: Sequence[Token], features: Sequence[str], channels: Sequence[str]
) -> Recipe:
    wish = Recipe(
        features=features,
        channels=channels,
        lowpass=LOWPASS,
        coefficients=COEFFICIENTS,
        time_step=1 / RATE,
    )
    return plan(tokens, wish)


def read_whole(token: Token, recipe: Recipe) -> tuple[Track, Sequence[Tier], slice, int]:
    """The filtered track at 100 Hz, its tiers, the frames of speech, and the frames filled."""
    measured = measure(token, recipe, longest=MAX_FRAMES / RATE)
    track = measured.joined()
    track = track.on_clock(track.start, RATE)
    tiers = token.read_tiers() if token.annotation else ()
    speech = slice(0, len(track))
    if spoken := _spoken(usual_tier(tiers, "phones") or usual_tier(tiers, "words"), track):
        first, stop = (round((t - track.start) * RATE) for t in (spoken[0].start, spoken[-1].end))
        speech = slice(max(0, first), min(len(track), stop))
    if speech.stop - speech.start < FEWEST_FRAMES:
        raise InputError(f"It has under {FEWEST_FRAMES / RATE:g} s of speech. Check its labels.")
    return track, tiers, speech, measured.filled


def pair_up(corpus: Corpus, options: RateSettings, workers: Workers) -> Paired:
    """Pair by speaker and sentence: equal repetitions first, and the rest in order."""
    if not all({"sentence", "condition"} <= set(token.metadata) for token in corpus.tokens):
        raise InputError(
            "Each utterance needs a sentence and a condition. Add those columns to the table, or "
            "name them in --pattern, as in {speaker}_{sentence}_{condition}."
        )
    require_some(corpus.tokens, corpus.excluded)
    conditions = sorted({fold(token.metadata["condition"]) for token in corpus.tokens})
    source, target = (
        match_name(name, conditions, "condition") for name in (options.source, options.target)
    )
    if source == target:
        raise InputError(f"Source and target are both {source!r}. Give two different conditions.")
    tokens = [t for t in corpus.tokens if fold(t.metadata["condition"]) in (source, target)]
    tokens.sort(key=lambda token: (token.speaker, token.name))
    recipe = rate_recipe(tokens, listed(options.features), options.channels)
    utterances, unread = for_each_token(
        lambda t: _prepare(t, recipe), tokens, workers, stage="Reading"
    )
    waiting: dict[tuple[str, str], tuple[list[Token], list[Token]]] = {}
    for token in utterances:
        key = token.speaker, fold(token.metadata["sentence"])
        waiting.setdefault(key, ([], []))[fold(token.metadata["condition"]) == target].append(token)
    pairs = []
    for (_, sentence), sides in waiting.items():
        counts = Counter(r for side in sides for r in {token.repetition for token in side})
        ranked = (
            sorted(side, key=lambda t: (-counts[t.repetition], t.repetition)) for side in sides
        )
        pairs += list(zip(*ranked, strict=False)) if sentence else []
    paired = {token for pair in pairs for token in pair}
    reason = f"It has no partner: a pair is one speaker's sentence, said {source} and {target}."
    excluded = [
        *corpus.excluded,
        *unread,
        *(Exclusion.of(t, reason) for t in utterances if t not in paired),
    ]
    require_some(pairs, excluded)
    speakers = list(dict.fromkeys(first.speaker for first, _ in pairs))
    return Paired(pairs, utterances, speakers, recipe, excluded)


def _prepare(token: Token, recipe: Recipe) -> Utterance:
    track, tiers, speech, filled = read_whole(token, recipe)
    values = track.values[speech]
    if not values.std(axis=0).any():
        raise InputError("Nothing in it moves. Check the recording.")
    centred = (values - values.mean(axis=0)).astype(np.float32)
    return Utterance(
        centred, phones_in(track, tiers, speech), values.mean(axis=0), filled, track.unit
    )


def phones_in(track: Track, tiers: Sequence[Tier], speech: slice) -> list[Interval]:
    """The phones, timed in frames from the start of `speech`."""
    start = track.start + speech.start / RATE
    return [
        Interval((phone.start - start) * RATE, (phone.end - start) * RATE, _unstressed(phone.label))
        for phone in _spoken(usual_tier(tiers, "phones"), track)
    ]


def _spoken(tier: Tier | None, track: Track) -> list[Interval]:
    """The labelled speech that lies within the track."""
    end = track.start + len(track) / track.rate
    items = tier.intervals if tier else ()
    return [i for i in items if not is_silence(i.label) and track.start < i.end and i.start < end]


def _unstressed(label: str) -> str:
    return re.sub(r"^([A-Za-z]{2})[012]$", r"\1", label.strip())
