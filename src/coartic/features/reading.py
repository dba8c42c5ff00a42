"""What an analysis took its input to be, in a few lines."""

from collections.abc import Sequence
from contextlib import suppress

from coartic.core.corpus import Corpus, Reading
from coartic.core.names import as_names, some_of
from coartic.core.token import Token
from coartic.errors import InputError
from coartic.features.recipe import LONGEST_SAMPLED_S, Recipe, plan, read_tracks


def describe_corpus(
    corpus: Corpus, *, features: str | Sequence[str] = (), channels: str | Sequence[str] = ()
) -> list[str]:
    """Lines on what was taken as speaker, word, times, signal and channels, and what was not."""
    recipe = plan(corpus.tokens, Recipe(as_names(features), as_names(channels)))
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
        own = [signal for signal in signals if signal.is_audio != (kind == "ema")]
        endings = some_of(sorted({signal.path.suffix for signal in own if signal.path}))
        what = {"ema": "tracks", "mfcc": "MFCCs of the audio", "formants": "formants of the audio"}
        facts = f" in {endings} files" * bool(endings) + (_clock(tokens) if kind == "ema" else "")
        lines.append(f"Signal: {what[kind]}{facts}. Channels: {some_of(channels, 24)}.")
    if list(recipe.sources) == ["ema"] and any(signal.is_audio for signal in signals):
        lines[-1] += " The audio was not used."
    if "ema" not in recipe.sources and not all(signal.is_audio for signal in signals):
        lines[-1] += " The tracks beside the audio were not used."
    return [*lines, *filter(None, [recipe.narrowest])]


def _clock(tokens: Sequence[Token]) -> str:
    for token in tokens[:20]:
        with suppress(InputError):
            track = read_tracks(token, LONGEST_SAMPLED_S)
            unit = f"in {track.unit}" if track.unit else "in their own units"
            return f", {track.rate:.6g} frames a second, {unit}"
    return ""
