"""From a corpus and its contrasts to pairs that are ready to analyse."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from coartic.core.corpus import Corpus, Exclusion, quote_exclusions
from coartic.core.token import Token, describe_starts
from coartic.errors import InputError, match_name
from coartic.execution.parallel import Workers
from coartic.features.planning import plan, require_use
from coartic.features.recipe import Recipe
from coartic.onsets.infer.confounds import UNLISTED
from coartic.onsets.prepare.comparisons import Comparison, Sides, list_comparisons
from coartic.onsets.prepare.frames import Production, channel_groups, in_order, load_productions
from coartic.onsets.prepare.pair import (
    FEWEST_BLOCKS,
    PairData,
    assemble_pair,
    find_unfit,
)
from coartic.settings.onsets import OnsetSettings
from coartic.settings.options import listed
from coartic.spelling import fold


@dataclass(frozen=True)
class Study:
    """Each comparison's sides are in `pairs`, or in `failed` with the reason."""

    settings: OnsetSettings
    recipe: Recipe
    comparisons: list[Comparison]
    productions: list[Production]
    pairs: dict[Sides, PairData]
    failed: dict[Sides, str]
    excluded: list[Exclusion]

    def describe(self, starts: str) -> dict[str, Any]:
        """The facts that a methods section states."""
        tokens = {token for pair in self.pairs.values() for token in pair.tokens}
        return {
            "start": starts or describe_starts(tokens),
            "tokens": len(tokens),
            "speakers": len({token.speaker for token in tokens}),
            "has_repetitions": len({token.repetition for token in tokens}) >= FEWEST_BLOCKS,
            "time_step": round(next(iter(self.pairs.values())).step, 9),
            "signals": self.recipe.describe(),
        }


def prepare_study(corpus: Corpus, settings: OnsetSettings, workers: Workers) -> Study:
    """Read the tokens that are compared. Raises InputError unless some pair can be analysed."""
    excluded = list(corpus.excluded)
    known_words = sorted(
        {*corpus.words, *corpus.vocabulary, *(row.word for row in excluded if row.word)}
    )
    comparisons = list_comparisons(listed(settings.contrasts), known_words)
    words = {word for c in comparisons for word in c.sides.a + c.sides.b}
    columns = list(dict.fromkeys(name for token in corpus.tokens for name in token.labels))
    strata = tuple(match_name(name, columns, "column") for name in settings.strata if columns)
    harmless = tuple(
        match_name(name, [*columns, *UNLISTED], "column") for name in settings.harmless
    )
    tokens, twins = [], {fold(word): word for word in sorted(words, reverse=True)}
    for token in in_order(corpus.tokens):
        if reason := _unusable(token, words, twins, strata):
            excluded.append(Exclusion.of(token, reason))
        elif token.word in words:
            tokens.append(token)
    recipe = plan(tokens, wish := Recipe.wished(settings, causal=True))
    if tokens:
        require_use(wish, recipe)
    productions, unread = load_productions(tokens, recipe, workers)
    unfit = find_unfit(productions)
    excluded += unread + [Exclusion.of(p.token, reason) for p, reason in unfit.items()]
    productions = [production for production in productions if production not in unfit]
    groups = channel_groups(settings.groups, productions[0].frames.channels) if productions else {}
    # The settings travel to workers, and the caller's function must not.
    settings = replace(settings, strata=strata, groups=groups, harmless=harmless, progress=None)
    pairs, failed = {}, {}
    for sides in dict.fromkeys(comparison.sides for comparison in comparisons):
        try:
            pairs[sides] = assemble_pair(sides, productions, settings, excluded.append)
        except InputError as error:
            failed[sides] = f"{error} {_lost(sides, excluded)}".strip()
    if not pairs:
        sides, reason = next(iter(failed.items()))
        raise InputError(f"{sides.name} cannot be analysed. {reason}")
    return Study(settings, recipe, comparisons, productions, pairs, failed, excluded)


def _unusable(
    token: Token, words: set[str], twins: Mapping[str, str], strata: Sequence[str]
) -> str:
    if token.word in words:
        empty = [name for name in strata if not token.labels.get(name) and name != "speaker"]
        return f"Its {empty[0]} is empty, so it has no stratum. Fill it in." if empty else ""
    if not (twin := twins.get(fold(token.word))):
        return ""
    return (
        f"{token.word!r} differs from {twin!r} in letter case, so it counts as another word. "
        f"If they are one word, spell them alike or pool them as {twin}+{token.word}."
    )


def _lost(sides: Sides, excluded: Sequence[Exclusion]) -> str:
    lost = [e for e in excluded if e.word in sides.a + sides.b and e.pair in ("", sides.name)]
    return quote_exclusions(lost)
