"""What an analysis took its input to be, in a few lines."""

from collections.abc import Sequence
from contextlib import suppress

from coartic.core.corpus import Corpus, Reading
from coartic.core.token import Token
from coartic.errors import InputError
from coartic.features.kinds.tracks import read_tracks
from coartic.features.planning import plan
from coartic.features.recipe import LONGEST_SAMPLED_S, Recipe
from coartic.settings.binding import takes
from coartic.settings.shared import Features
from coartic.spelling import some_of


@takes(Features, "check")
def describe_corpus(corpus: Corpus, settings: Features) -> list[str]:
    """Lines on what was taken as speaker, word, times, signal and channels, and what was not."""
    recipe = plan(corpus.tokens, Recipe.wished(settings))
    return list(describe_reading(corpus, corpus.tokens, recipe).lines)


def describe_reading(
    corpus: Corpus, used: Sequence[Token], recipe: Recipe | None = None, *more: str
) -> Reading:
    speakers = some_of(sorted({token.speaker for token in used} - {""}))
    lines = [f"Speakers: {speakers or 'all tokens count as one speaker'}.", *corpus.notes]
    if recipe and used:
        lines += _signals(used, recipe)
    return Reading([*lines, *more], corpus.unused)


def _signals(tokens: Sequence[Token], recipe: Recipe) -> list[str]:
    lines, signals = [], {signal for token in tokens for signal in token.signals}
    for kind, channels in recipe.sources.items():
        used = [signal for signal in signals if signal.is_audio == kind.from_audio]
        endings = some_of(sorted({signal.path.suffix for signal in used if signal.path}))
        facts = f" in {endings} files" * bool(endings) + ("" if kind.from_audio else _clock(tokens))
        lines.append(f"Signal: {kind.title}{facts}. Channels: {some_of(channels, 24)}.")
    from_audio = {kind.from_audio for kind in recipe.sources}
    if True not in from_audio and any(signal.is_audio for signal in signals):
        lines[-1] += " The audio was not used."
    if False not in from_audio and not all(signal.is_audio for signal in signals):
        lines[-1] += " The tracks beside the audio were not used."
    return [*lines, *filter(None, [recipe.narrowest]), *recipe.describe()[-1:] * recipe.is_wide]


def _clock(tokens: Sequence[Token]) -> str:
    for token in tokens[:20]:
        with suppress(InputError):
            track = read_tracks(token, LONGEST_SAMPLED_S)
            unit = f"in {track.unit}" if track.unit else "in their own units"
            return f", {track.rate:.6g} frames a second, {unit}"
    return ""
