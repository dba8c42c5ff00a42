"""Every problem of a study in one pass, before any analysis."""

from typing import NamedTuple

import pandas as pd

from coartic.core.corpus import Corpus, Exclusion
from coartic.execution.parallel import Workers
from coartic.features.dropouts import describe_dropout
from coartic.features.planning import plan
from coartic.features.recipe import Recipe
from coartic.onsets.prepare.frames import load_productions
from coartic.onsets.prepare.pair import FEWEST_TOKENS, find_unfit
from coartic.settings.binding import takes
from coartic.settings.shared import CheckSettings
from coartic.spelling import fold


class Audit(NamedTuple):
    """`problems` has a row for each; `counts` has usable tokens, by word (rows) and speaker."""

    problems: pd.DataFrame
    counts: pd.DataFrame


@takes(CheckSettings, "check")
def check_corpus(corpus: Corpus, settings: CheckSettings) -> Audit:
    """Read every token as `find_onsets` would, and list what would be excluded and why."""
    recipe, are_targets = (
        plan(corpus.tokens, Recipe.wished(settings, causal=True)),
        settings.are_targets,
    )
    productions, unread = load_productions(
        corpus.tokens, recipe, Workers(settings.jobs, settings.progress)
    )
    unfit = find_unfit(productions) if are_targets else {}
    faults = {p: unfit.get(p) or describe_dropout(p.frames) for p in productions}
    problems = [*corpus.excluded, *unread]
    problems += [Exclusion.of(p.token, fault) for p, fault in faults.items() if fault]
    usable = [(p.token.word, p.token.speaker) for p, fault in faults.items() if not fault]
    table = pd.DataFrame(usable, columns=["word", "speaker"])
    counts = pd.crosstab(table["word"], table["speaker"]).reindex(corpus.words, fill_value=0)
    spellings = {fold(word): word for word in corpus.words}
    for word, count in counts.sum(axis=1).items():
        if are_targets and count < FEWEST_TOKENS:
            reason = f"Only {count:.0f} tokens can be used, and a comparison needs {FEWEST_TOKENS}."
            problems.append(Exclusion("", "", str(word), reason))
        if (twin := spellings[fold(str(word))]) != word:
            problems.append(Exclusion("", "", str(word), f"It differs from {twin!r} only in case."))
    return Audit(
        pd.DataFrame(problems, columns=list(Exclusion._fields)).drop(columns="pair"), counts
    )
