"""A wild bootstrap over tokens and speakers, and the intervals that follow from it.

A token or a speaker has the same random multipliers in every pair, so differences and means of
estimates keep the correlation that comes from shared words and speakers.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from coartic.core.token import Token
from coartic.execution.seeds import random_stream

DRAWS = 200


class Multipliers(NamedTuple):
    """Standard normal deviates: shapes (DRAWS, tokens) and (DRAWS, speakers)."""

    tokens: np.ndarray
    speakers: np.ndarray

    def redraw(self, whole: np.ndarray, by_token: np.ndarray, by_speaker: np.ndarray) -> np.ndarray:
        """`whole`, then DRAWS versions with other tokens, then DRAWS with other speakers.

        `by_token` and `by_speaker` hold each one's contribution to the error of `whole`.
        """
        count = len(by_speaker)
        scale = np.sqrt(count / (count - 1)) if count > 1 else 0.0
        changes = [0 * whole[None], self.tokens @ by_token, scale * self.speakers @ by_speaker]
        return whole + np.concatenate(changes)


class Bootstrap:
    def __init__(self, tokens: Sequence[Token], seed: int) -> None:
        self._seed = seed
        rows = {
            word: iter(random_stream(seed, "tokens", word).standard_normal((count, DRAWS)))
            for word, count in Counter(token.word for token in tokens).items()
        }
        self._of_token = {token: next(rows[token.word]) for token in tokens}

    def multipliers(self, tokens: Sequence[Token]) -> Multipliers:
        """Speakers are in the order in which `tokens` first has them."""
        speakers = dict.fromkeys(token.speaker for token in tokens)
        streams = [random_stream(self._seed, "speaker", name) for name in speakers]
        return Multipliers(
            np.column_stack([self._of_token[token] for token in tokens]),
            np.column_stack([stream.standard_normal(DRAWS) for stream in streams]),
        )


@dataclass(frozen=True, eq=False)
class Estimate:
    """`draws` is laid out as `Multipliers.redraw` returns it.

    Attributes:
        shape_variance: Doubt about the shape of the rise, which resampling does not show.
        lasting_variance: The same doubt in a mean of very many such estimates. The draws'
            wavering between shapes averages out there, but a wrong shape does not.
        triplet_variance: For a mean of `triplets`, the part due to real differences among them.
    """

    draws: np.ndarray
    speakers: int
    shape_variance: float = 0.0
    lasting_variance: float = 0.0
    triplet_variance: float = 0.0
    triplets: int = 1

    @property
    def value(self) -> float:
        return float(self.draws[0])

    @property
    def token_variance(self) -> float:
        return float(self.draws[1 : 1 + DRAWS].var(ddof=1))

    @property
    def interval(self) -> tuple[float, float]:
        """95%, with Satterthwaite's degrees of freedom for the few speakers and triplets."""
        # Speakers' means carry token noise too, so only what exceeds it is theirs.
        speaker_variance = max(0, self.draws[1 + DRAWS :].var(ddof=1) - self.token_variance)
        total = self.token_variance + speaker_variance + self.shape_variance + self.triplet_variance
        doubt = speaker_variance**2 / max(1, self.speakers - 1)
        doubt += self.triplet_variance**2 / max(1, self.triplets - 1)
        reach = stdtrit(total**2 / doubt if doubt else np.inf, 0.975) * np.sqrt(total)
        return self.value - reach, self.value + reach

    def columns(self, name: str) -> dict[str, float]:
        low, high = self.interval
        return {f"{name}_s": self.value, f"{name}_low_s": low, f"{name}_high_s": high}


def mean_over_triplets(estimates: Sequence[Estimate]) -> Estimate:
    """A wrong shape would mislead in every triplet alike, so its doubt does not average out."""
    count = len(estimates)
    scatter = np.var([estimate.value for estimate in estimates], ddof=1) if count > 1 else 0.0
    expected = np.mean([estimate.token_variance for estimate in estimates])
    doubts = [(estimate.shape_variance, estimate.lasting_variance) for estimate in estimates]
    alone, lasting = np.sqrt(doubts).mean(axis=0) ** 2
    return Estimate(
        np.mean([estimate.draws for estimate in estimates], axis=0),
        max(estimate.speakers for estimate in estimates),
        lasting + (alone - lasting) / count,
        lasting,
        max(0.0, float(scatter - expected)) / count,
        count,
    )
