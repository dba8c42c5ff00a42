"""Every problem of a study in one pass, before any analysis."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from coartic.core.corpus import Corpus, Exclusion
from coartic.core.names import as_names
from coartic.execution.parallel import Progress, Workers
from coartic.features.dropouts import describe_dropout
from coartic.features.recipe import Recipe, plan
from coartic.onsets.frames import load_productions
from coartic.onsets.pair import FEWEST_TOKENS, find_copies, find_short_tokens
from coartic.spelling import fold


class Audit(NamedTuple):
    """`problems` has a row for each; `counts` has usable tokens, by word (rows) and speaker."""

    problems: pd.DataFrame
    counts: pd.DataFrame


def check_corpus(
    corpus: Corpus,
    *,
    features: str | Sequence[str] = (),
    channels: str | Sequence[str] = (),
    max_gap: float = 0.05,
    are_targets: bool = True,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Audit:
    """Read every token as `find_onsets` would, and list what would be excluded and why.

    Unless the tokens `are_targets`, it is no problem for a word to be rare or short.
    """
    wish = Recipe(as_names(features), as_names(channels), causal=True, max_gap=max_gap)
    recipe = plan(corpus.tokens, wish)
    productions, unread = load_productions(corpus.tokens, recipe, Workers(jobs, progress))
    short = find_short_tokens(productions) if are_targets else {}
    short |= find_copies(productions) if are_targets else {}
    faults = {p: short.get(p) or describe_dropout(p.frames) for p in productions}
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
