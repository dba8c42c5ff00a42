"""MFCCs, at the frequencies of a study's lowest sampling rate."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from coartic.core.token import Token
from coartic.core.track import HIGHEST_FREQUENCY, LOWEST_AUDIO_RATE, Track
from coartic.errors import InputError
from coartic.features.mfcc import mfcc
from coartic.features.recipe import Kind, Recipe, audio_of


@dataclass(frozen=True)
class Mfcc(Kind):
    title = "MFCCs of the audio"

    def offers(self, tokens: Sequence[Token], wish: Recipe) -> tuple[Sequence[str], Sequence[str]]:
        return (names := [f"c{index}" for index in range(wish.coefficients)]), names

    def settle(self, recipe: Recipe, tokens: Sequence[Token]) -> Recipe:
        if recipe.reference_rate:
            return recipe
        by_rate: dict[float, list[Token]] = {}
        for token in tokens:
            with suppress(InputError):
                if (rate := audio_of(token).audio_rate or 0.0) >= LOWEST_AUDIO_RATE:
                    by_rate.setdefault(rate, []).append(token)
        lowest, cost = min(by_rate, default=None), ""
        if lowest and len(by_rate) > 1 and lowest < 2 * HIGHEST_FREQUENCY:
            cost = (
                f"Sound above {lowest / 2000:g} kHz was left out of every token, because "
                f"{len(by_rate[lowest])} of {len(tokens)} "
                f"(such as {Path(by_rate[lowest][0].name).name}) had a sampling rate of "
                f"only {lowest / 1000:g} kHz."
            )
        return replace(recipe, reference_rate=lowest, narrowest=cost)

    def take(
        self, span: Track, channels: Sequence[str], token: Token, recipe: Recipe
    ) -> tuple[Track, int]:
        size, step, rate = recipe.coefficients, recipe.time_step, recipe.reference_rate
        return mfcc(span, coefficients=size, time_step=step, reference_rate=rate).select(
            channels
        ), 0

    def describe(self, channels: Sequence[str], recipe: Recipe) -> list[str]:
        taken = f"We took {len(channels)} MFCCs in 25 ms Hamming windows."
        return [taken, *filter(None, [recipe.narrowest])]
