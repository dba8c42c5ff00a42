"""Features from a user's own function."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from uuid import UUID, uuid4

from coartic.core.token import Token
from coartic.core.track import Track
from coartic.errors import InputError
from coartic.features.dropouts import fill_dropouts
from coartic.features.recipe import LONGEST_SAMPLED_S, Kind, Recipe, audio_of, sample_of


@dataclass(frozen=True)
class Custom(Kind):
    """`function` gets a token's audio, whose clock starts at zero, and returns a track on it."""

    title = "features from a function of our own"
    function: Callable[[Track], Track] = field(compare=False)
    # The function may have been edited since, so stored work never stands in for it.
    run: UUID = field(default_factory=uuid4)

    def offers(self, tokens: Sequence[Token], wish: Recipe) -> tuple[Sequence[str], Sequence[str]]:
        for token in sample_of(tokens):
            audio = None
            with suppress(InputError):
                audio = audio_of(token).read(token.start, token.end, LONGEST_SAMPLED_S)
            if audio:
                return (channels := self._track(audio).channels), channels
        return (), ()

    def take(
        self, span: Track, channels: Sequence[str], token: Token, recipe: Recipe
    ) -> tuple[Track, int]:
        track = self._track(span)
        if not set(channels) <= set(track.channels):
            raise InputError("The function gave it other channels than it gave other tokens.")
        return fill_dropouts(track.select(channels), recipe.max_gap, causal=recipe.causal)

    def _track(self, audio: Track) -> Track:
        if not isinstance(track := self.function(replace(audio, start=0.0)), Track):
            raise InputError(f"The function gave a {type(track).__name__}. Make it return a Track.")
        return replace(track, start=audio.start + track.start)
