"""The tokens of each level, whole and in lots that are as small as the smallest level."""

import math
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd

from coartic.core.corpus import Exclusion
from coartic.errors import InputError
from coartic.execution.seeds import random_stream
from coartic.levels.grouping import Grouping
from coartic.onsets.prepare.comparisons import Sides
from coartic.onsets.prepare.frames import Production
from coartic.onsets.prepare.pair import PairData, assemble_pair
from coartic.onsets.prepare.study import Study

# A level that is at most this many times the smallest is compared whole.
ALIKE_IN_SIZE = 1.2


class Sample(NamedTuple):
    """Each pair is in `pairs`, or in `failed` with the reason."""

    pairs: dict[Sides, PairData]
    failed: dict[Sides, str]


class Level(NamedTuple):
    """Each of the `lots`, if there are any, has a `share` of the tokens."""

    whole: Sample
    lots: list[Sample]
    share: float


def sample_levels(study: Study, grouping: Grouping) -> tuple[list[Level], list[Exclusion]]:
    """More tokens reveal a weak first stage more often, so a larger level would seem earlier."""
    members: list[list[Production]] = [[] for _ in grouping.names]
    for production in study.productions:
        if production.token in grouping.level:
            members[grouping.level[production.token]].append(production)
    dropped: list[Exclusion] = []
    wholes = [_sample(study, own, dropped) for own in members]
    testable = [
        own
        for own, whole in zip(members, wholes, strict=True)
        if whole.pairs and (_speakers(own).any() or not grouping.has_speakers)
    ]
    smallest, levels = min(testable, key=len, default=study.productions), []
    for own, whole in zip(members, wholes, strict=True):
        lots = _deal(own, smallest, study.settings.seed)
        share = len(smallest) / len(own) if lots else 1
        levels.append(Level(whole, [_sample(study, lot, []) for lot in lots], share))
    known = {(row.token, row.pair) for row in study.excluded}
    dropped = [row for row in dropped if (row.token, row.pair) not in known]
    return levels, [row._replace(pair=f"{row.pair}, within its level") for row in dropped]


def _speakers(productions: Sequence[Production]) -> np.ndarray:
    return pd.factorize(pd.Series([production.token.speaker for production in productions]))[0]


def _sample(study: Study, productions: Sequence[Production], dropped: list[Exclusion]) -> Sample:
    sample = Sample({}, dict(study.failed))
    for sides in study.pairs:
        try:
            sample.pairs[sides] = assemble_pair(sides, productions, study.settings, dropped.append)
        except InputError as error:
            sample.failed[sides] = str(error)
    return sample


def _deal(
    level: Sequence[Production], smallest: Sequence[Production], seed: int
) -> list[list[Production]]:
    """Lots that cover the level: of speakers if it has more of them, and otherwise of tokens."""
    if len(level) <= ALIKE_IN_SIZE * len(smallest):
        return []
    rng, share, speaker = random_stream(seed, "lots"), len(smallest) / len(level), _speakers(level)
    speakers = speaker.max() + 1
    place = (rng.permutation(speakers)[speaker] + 0.5) / speakers
    if speaker.max() <= _speakers(smallest).max() or share * speakers < 2:
        words = pd.Series(rng.random(len(level))).groupby([speaker, [p.token.word for p in level]])
        place = ((words.rank() - place) / words.transform("size")).to_numpy()
    count = math.ceil(len(level) / len(smallest))
    return [list(compress(level, (place - lot / count) % 1 < share)) for lot in range(count)]
