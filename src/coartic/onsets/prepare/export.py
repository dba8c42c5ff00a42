"""The aligned frames that an onset analysis would see, as one track table."""

from dataclasses import replace

import numpy as np
import pandas as pd

from coartic.core.corpus import Corpus, Exclusion, require_some
from coartic.core.result import Result
from coartic.execution.parallel import Workers
from coartic.features.measure import dropouts_table
from coartic.features.planning import plan, require_use
from coartic.features.reading import describe_reading
from coartic.features.recipe import Recipe
from coartic.onsets.prepare.frames import Production, in_order, load_productions
from coartic.onsets.prepare.pair import find_unfit
from coartic.settings.binding import record_of, takes
from coartic.settings.shared import MeasureSettings


@takes(MeasureSettings, "measure")
def measure_tracks(corpus: Corpus, settings: MeasureSettings) -> Result:
    """A result whose table `tracks` has a row for each frame, timed from its token's start.

    It suits a GAMM in R, and `find_onsets` reads it back to the same onsets.
    """
    tokens, wish = in_order(corpus.tokens), Recipe.wished(settings, causal=True)
    require_some(tokens, corpus.excluded)
    require_use(wish, recipe := plan(tokens, wish))
    productions, unread = load_productions(
        tokens, recipe, Workers(settings.jobs, settings.progress)
    )
    faults = find_unfit(productions)
    excluded = [
        *corpus.excluded,
        *unread,
        *(Exclusion.of(p.token, why) for p, why in faults.items()),
    ]
    require_some(productions := [p for p in productions if p not in faults], excluded)
    used = [production.token for production in productions]
    result = Result.of(
        "tracks",
        {"dropouts": dropouts_table({p.token: p.filled for p in productions})},
        record_of(corpus, settings) | recipe.record | {"signals": recipe.describe()},
        0,
        excluded=excluded,
        inputs=corpus.files(used),
        reading=describe_reading(corpus, used, recipe),
    )
    # Unlike other tables it is not rounded, because its unit may be a small one.
    return replace(result, tables={"tracks": _table(productions), **result.tables})


def _table(productions: list[Production]) -> pd.DataFrame:
    rows = pd.DataFrame(
        {"file": p.token.name, "word": p.token.word, **p.token.labels, "start": 0.0}
        | {
            name: np.nan if (time := getattr(p.token, name)) is None else time - p.origin
            for name in ("landmark", "landmark_end")
        }
        | {"look_ahead": p.frames.look_ahead}
        for p in productions
    )
    lasts = [p.frames.times[-1] + p.frames.look_ahead for p in productions]
    rows.loc[~rows["landmark"].between(0, np.array(lasts)), ["landmark", "landmark_end"]] = np.nan
    rows = (
        rows.round(9)
        .dropna(axis=1, how="all")
        .fillna(dict.fromkeys(rows.select_dtypes(exclude="number"), ""))
    )
    table = rows.loc[rows.index.repeat([len(p.frames) for p in productions])].reset_index(drop=True)
    table["time"] = np.concatenate([p.frames.times for p in productions]).round(9)
    values = np.vstack([p.frames.values for p in productions]).astype(float)
    channels = pd.DataFrame(values, columns=list(productions[0].frames.channels))
    return table.rename(columns={name: f"{name}_label" for name in channels}).join(channels)
