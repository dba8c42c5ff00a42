"""What a pilot shows of the errors in its lags or onsets."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from coartic.core.result import Result
from coartic.errors import InputError
from coartic.onsets.describe.spreads import SHARES
from coartic.onsets.prepare.comparisons import ALL_TRIPLETS

WORDS = ["word_a", "word_b"]


class Pilot(NamedTuple):
    """Its items are the triplets that have a lag, or the pairs that have an onset.

    Attributes:
        items: Each one's `own_sd_s`, `shape_sd_s` and `sampling_sd_s`, and its
            `halves_variance`: the mean square by which halves of the tokens move it.
        quantiles: Shape (items, SHARES): each lag's distribution for the tokens at hand.
        mean_sampling_sd: The error that sampling gives the mean lag.
        left_out: Shape (items, speakers): each speaker's part in the error, by the jackknife.
    """

    items: pd.DataFrame
    quantiles: np.ndarray
    mean_sampling_sd: float
    left_out: np.ndarray
    speakers: int
    repetitions: float

    @property
    def units(self) -> float:
        """How many things were sampled: speakers or, if there is one, tokens."""
        return self.speakers if self.speakers > 1 else 2 * self.repetitions


def read_pilot(result: Result, measure: str) -> Pilot:
    """`measure` is "lag" or "onset"."""
    spreads = result.spreads[result.spreads["measure"] == f"{measure}_s"]
    is_mean = spreads["triplet"] == ALL_TRIPLETS
    items, pairs = spreads[~is_mean], result.onsets.dropna(subset="onset_s")
    if items.empty:
        raise InputError(
            f"The pilot has no {measure}, so it cannot show how precise one would be. "
            + (
                "Run coartic onsets on a triplet, or plan for groups' onsets with --difference."
                if measure == "lag" and len(pairs)
                else "Its report says why. Record more repetitions, or choose clearer contrasts."
            )
        )
    rest, halves = (
        result.stability[result.stability["tokens"] == kind] for kind in ("without speaker", "half")
    )
    moves = pairs.merge(rest, on=WORDS)
    squares = (
        halves.assign(halves_variance=halves["move_s"] ** 2)
        .groupby(WORDS)["halves_variance"]
        .mean()
    )
    squares_of = pairs.join(squares, on=WORDS)
    if measure == "lag":
        pairs = pairs[pairs["triplet"].isin(items["triplet"])]
        moves["move_s"] *= np.where(moves["contrast"] == "vowel", 1, -1)
        keys = ["triplet"]
    else:
        moves, keys = moves.drop_duplicates([*WORDS, "speaker"]), WORDS
        squares_of = squares_of.drop_duplicates(WORDS)
    by_speaker = moves.groupby([*keys, "speaker"])["move_s"].sum().unstack()
    by_speaker = by_speaker.reindex(items.set_index(keys).index)
    counts = by_speaker.count(axis=1).clip(lower=1)
    left_out = by_speaker.sub(by_speaker.mean(axis=1), axis=0).mul((1 - 1 / counts) ** 0.5, axis=0)
    speakers = pairs["speakers"].astype(float)
    return Pilot(
        items.join(squares_of.groupby(keys)["halves_variance"].sum(), on=keys),
        result.lag_quantiles["lag_s"].to_numpy(float).reshape(-1, len(SHARES)),
        float(spreads["sampling_sd_s"][is_mean].sum()),
        left_out.fillna(0).to_numpy(float),
        round(speakers.median()),
        float(((pairs["n_a"] + pairs["n_b"]) / 2 / speakers).median()),
    )
