"""Pitch and formants, with each speaker's own ceiling."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from coartic.core.token import Token
from coartic.core.track import Track
from coartic.errors import InputError, match_name
from coartic.features import formants
from coartic.features.dropouts import fill_dropouts
from coartic.features.recipe import LONGEST_SAMPLED_S, Kind, Recipe, audio_of, sample_of

USUAL_PITCH = 150.0


@dataclass(frozen=True)
class Formants(Kind):
    title = "formants of the audio"
    is_slow = True
    options = ("ceilings",)

    def offers(self, tokens: Sequence[Token], wish: Recipe) -> tuple[Sequence[str], Sequence[str]]:
        return formants.CHANNELS, formants.CHANNELS

    def settle(self, recipe: Recipe, tokens: Sequence[Token]) -> Recipe:
        by_speaker: dict[str, list[Token]] = {}
        for token in tokens:
            by_speaker.setdefault(token.speaker, []).append(token)
        given = {
            match_name(s, by_speaker, "speaker") if s else s: c for s, c in recipe.ceilings.items()
        }
        ceilings, pitches = {}, {}
        for speaker, spoken in by_speaker.items():
            heard = [np.empty(0)]
            for token in sample_of(spoken):
                with suppress(InputError):
                    audio = audio_of(token).read(token.start, token.end, LONGEST_SAMPLED_S)
                    heard.append(
                        formants.formants(
                            audio.crop(None, audio.start + 2), time_step=0.02, channels=["F0"]
                        ).values[:, 0]
                    )
            pitch = np.concatenate(heard)
            pitches[speaker] = (
                float(np.nanmedian(pitch)) if np.isfinite(pitch).any() else USUAL_PITCH
            )
            is_high = pitches[speaker] > formants.HIGH_VOICE
            usual = formants.HIGH_CEILING if is_high else formants.LOW_CEILING
            ceilings[speaker] = given.get(speaker, given.get("", usual))
        return replace(recipe, ceilings=ceilings, pitches=pitches)

    def take(
        self, span: Track, channels: Sequence[str], token: Token, recipe: Recipe
    ) -> tuple[Track, int]:
        pitch, ceiling = recipe.pitches[token.speaker], recipe.ceilings[token.speaker]
        track = formants.formants(
            span, ceiling=ceiling, time_step=recipe.time_step, channels=channels
        )
        # Voicelessness is no dropout. Until there is a value to hold, a neutral voice stands in.
        neutral = dict(
            zip(formants.CHANNELS, [pitch, *(ceiling * np.array([0.1, 0.3, 0.5]))], strict=True)
        )
        values = track.values.copy()
        values[:1] = np.where(
            np.isnan(values[:1]), [neutral[name] for name in channels], values[:1]
        )
        return fill_dropouts(replace(track, values=values), np.inf, causal=True)[0], 0

    def describe(self, channels: Sequence[str], recipe: Recipe) -> list[str]:
        ceilings = " or ".join(f"{hertz:g}" for hertz in sorted(set(recipe.ceilings.values())))
        return [
            f"{', '.join(channels)} came from Praat, with a formant ceiling of {ceilings} Hz by "
            "speaker; the last value was held where Praat found none."
        ]


@dataclass(frozen=True)
class FormantsAtEnds(Formants):
    """A track that is only sure to have the first and last frames of `Formants`."""

    def take(
        self, span: Track, channels: Sequence[str], token: Token, recipe: Recipe
    ) -> tuple[Track, int]:
        if (steps := formants.frame_count(span, recipe.time_step) - 1) > 1:
            ends = formants.formants(
                span,
                ceiling=recipe.ceilings[token.speaker],
                time_step=steps * recipe.time_step,
                channels=channels,
            )
            # Otherwise a value is held, perhaps from a frame between the two.
            if np.isfinite(ends.values).all():
                return ends, 0
        return super().take(span, channels, token, recipe)
