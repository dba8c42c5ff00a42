"""What to measure in every token of a study, settled once from a sample of them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from coartic.core.sensors import find_sensors
from coartic.core.token import Signal, Token
from coartic.core.track import HIGHEST_FREQUENCY, LOWEST_AUDIO_RATE, Track, side_by_side
from coartic.errors import InputError, match_name
from coartic.features import formants
from coartic.features.derived import derivable
from coartic.features.dropouts import mark_unused_sensors

FEATURES = ("mfcc", "formants", "ema")
TOKENS_SAMPLED, LONGEST_SAMPLED_S = 12, 3600.0
USUAL_PITCH = 150.0


@dataclass(frozen=True)
class Recipe:
    """`plan` fills in what is left empty.

    Attributes:
        features: Any of "mfcc", "formants" and "ema", which stands for every kind of track.
        causal: Whether filters, fills and velocities may use only the past.
        max_gap: The longest dropout that is filled, in seconds.
        ceilings: The formant ceiling of each speaker. That of "" applies to all the others.
        pitches: Each speaker's median pitch, which stands in until a token's voicing starts.
        narrowest: If sampling rates differ, a sentence on what the lowest costs.
    """

    features: Sequence[str] = ()
    channels: Sequence[str] = ()
    causal: bool = False
    lowpass: float | None = None
    max_gap: float = 0.05
    ceilings: Mapping[str, float] = field(default_factory=dict)
    coefficients: int = 15
    time_step: float = 0.005
    reference_rate: float | None = None
    pitches: Mapping[str, float] = field(default_factory=dict)
    sources: Mapping[str, Sequence[str]] = field(default_factory=dict)
    narrowest: str = ""

    def __post_init__(self) -> None:
        if self.lowpass is not None and not 1 <= self.lowpass < 1e5:
            raise InputError(f"lowpass is {self.lowpass:g}. Give a frequency in Hz, such as 25.")
        if not 0 <= self.max_gap <= 1:
            raise InputError(f"max_gap is {self.max_gap:g}. Give seconds, such as 0.05.")
        for ceiling in self.ceilings.values():
            if not 2000 <= ceiling <= 12000:
                raise InputError(f"A formant ceiling is {ceiling:g}. Give Hz, such as 5500.")

    def narrowed(self, channels: Sequence[str]) -> "Recipe":
        """For some of the tracks' channels only."""
        return replace(self, channels=channels, sources={"ema": channels})

    def describe(self) -> list[str]:
        """Sentences for a methods section."""
        kinds, sentences = self.sources, []
        if "mfcc" in kinds:
            sentences.append(f"We took {len(kinds['mfcc'])} MFCCs in 25 ms Hamming windows.")
            sentences += filter(None, [self.narrowest])
        if "formants" in kinds:
            ceilings = " or ".join(f"{hertz:g}" for hertz in sorted(set(self.ceilings.values())))
            sentences.append(
                f"{', '.join(kinds['formants'])} came from Praat, with a formant ceiling of "
                f"{ceilings} Hz by speaker; the last value was held where Praat found none."
            )
        if "ema" in kinds:
            sentences.append(
                f"The tracks were {', '.join(kinds['ema'])}, with dropouts of up to "
                f"{1000 * self.max_gap:g} ms filled."
            )
            if self.lowpass:
                kind = "causal" if self.causal else "zero-phase"
                sentences.append(f"They passed a {kind} {self.lowpass:g} Hz Butterworth filter.")
        return sentences


def plan(tokens: Sequence[Token], wish: Recipe) -> Recipe:
    """By default a study's tracks are used if most tokens have them, and otherwise MFCCs.

    In the result, `sources` lists the channels of each kind of feature that is needed.
    """
    in_tracks = track_channels(tokens)
    offered = {
        "ema": list(derivable(tuple(in_tracks))),
        "mfcc": [f"c{index}" for index in range(wish.coefficients)],
        "formants": list(formants.CHANNELS),
    }
    features = [match_name(name, FEATURES, "feature", place="coartic") for name in wish.features]
    has_audio = any(signal.is_audio for token in tokens for signal in token.signals)
    with_tracks = sum(not all(signal.is_audio for signal in token.signals) for token in tokens)
    # A stray export among many recordings does not make it a study of tracks.
    has_tracks = with_tracks > (0 if "ema" in features else len(tokens) / 2)
    for kind in features:
        if tokens and not (has_tracks if kind == "ema" else has_audio):
            raise InputError(
                f"{kind} needs {'tracks' if kind == 'ema' else 'audio'}. There is none."
            )
    sources: dict[str, list[str]] = {}
    if has_tracks and not in_tracks and "ema" in (features or ["ema"]):
        # No track could be read. Measuring each token then lists its own reason.
        sources["ema"] = list(wish.channels)
    elif wish.channels:
        kinds = features or (["ema", "mfcc", "formants"] if has_audio else ["ema"])
        kind_of = {name: kind for kind in reversed(kinds) for name in offered[kind]}
        for name in dict.fromkeys(match_name(c, kind_of, "channel") for c in wish.channels):
            sources.setdefault(kind_of[name], []).append(name)
    else:
        offered["ema"] = _default_channels(in_tracks)
        sources = {kind: offered[kind] for kind in features or ["ema" if has_tracks else "mfcc"]}
    channels = [name for names in sources.values() for name in names]
    if len(set(channels)) < len(channels):
        raise InputError("The tracks and the audio features share channel names. Choose channels.")
    recipe = replace(wish, features=list(sources), channels=channels, sources=sources)
    if "mfcc" in sources and not wish.reference_rate:
        recipe = _with_lowest_rate(recipe, tokens)
    return _with_voices(recipe, tokens) if "formants" in sources else recipe


def read_tracks(token: Token, longest: float) -> Track:
    """All of a token's signals that are not audio, on the clock of the slowest."""
    signals = [signal for signal in token.signals if not signal.is_audio]
    tracks = [signal.read(token.start, token.end, longest) for signal in signals]
    if len(tracks) > 1:
        tracks = _named_apart(tracks, [signal.path or Path() for signal in signals])
    if not (tracks := [track for track in tracks if track.channels]):
        raise InputError("It has no track, or none of the sensors that were named.")
    if len(tracks) > 1:
        first, rate = max(t.start for t in tracks), min(t.rate for t in tracks)
        return side_by_side(tracks, first, rate)
    return tracks[0]


def _named_apart(tracks: list[Track], paths: list[Path]) -> list[Track]:
    """A name that several files use gets each file's ending in front, or else its folder."""
    counts = Counter(name for track in tracks for name in track.channels)
    choices = (
        [p.suffix[1:] for p in paths],
        [p.parent.name for p in paths],
        range(1, len(paths) + 1),
    )
    labels = next(own for own in choices if len(set(own)) == len(own))
    return [
        replace(own, channels=tuple(f"{label}_{n}" if counts[n] > 1 else n for n in own.channels))
        for own, label in zip(tracks, labels, strict=True)
    ]


def audio_of(token: Token) -> Signal:
    """A file of its own comes last, and is preferred to audio inside a MATLAB file."""
    if not (signals := [signal for signal in token.signals if signal.is_audio]):
        raise InputError("It has no audio.")
    return signals[-1]


def _sample(tokens: Sequence[Token]) -> Sequence[Token]:
    return tokens[:: max(1, len(tokens) // TOKENS_SAMPLED)]


def track_channels(tokens: Sequence[Token]) -> list[str]:
    """Those that hold values in most of the tokens sampled."""
    counts: Counter[str] = Counter()
    with_tracks = [token for token in tokens if not all(s.is_audio for s in token.signals)]
    for token in _sample(with_tracks):
        with suppress(InputError):
            track = read_tracks(token, LONGEST_SAMPLED_S)
            is_live = np.isfinite(mark_unused_sensors(track, track.channels).values).any(axis=0)
            counts.update({n: int(live) for n, live in zip(track.channels, is_live, strict=True)})
    return [name for name, count in counts.items() if 2 * count > max(counts.values())]


def _default_channels(channels: Sequence[str]) -> list[str]:
    """Everything but a sensor's angles and error measures."""
    sensors = find_sensors(channels)
    positions = {name for axes in sensors.values() for name in axes.values()}
    extras = tuple(f"{sensor.removesuffix('_pos')}_" for sensor in sensors)
    return [name for name in channels if name in positions or not name.startswith(extras)]


def _with_lowest_rate(recipe: Recipe, tokens: Sequence[Token]) -> Recipe:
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


def _with_voices(recipe: Recipe, tokens: Sequence[Token]) -> Recipe:
    by_speaker: dict[str, list[Token]] = {}
    for token in tokens:
        by_speaker.setdefault(token.speaker, []).append(token)
    given = {
        match_name(s, by_speaker, "speaker") if s else s: c for s, c in recipe.ceilings.items()
    }
    ceilings, pitches = {}, {}
    for speaker, own in by_speaker.items():
        heard = [np.empty(0)]
        for token in _sample(own):
            with suppress(InputError):
                audio = audio_of(token).read(token.start, token.end, LONGEST_SAMPLED_S)
                heard.append(
                    formants.formants(
                        audio.crop(None, audio.start + 2), time_step=0.02, channels=["F0"]
                    ).values[:, 0]
                )
        pitch = np.concatenate(heard)
        pitches[speaker] = float(np.nanmedian(pitch)) if np.isfinite(pitch).any() else USUAL_PITCH
        is_high = pitches[speaker] > formants.HIGH_VOICE
        usual = formants.HIGH_CEILING if is_high else formants.LOW_CEILING
        ceilings[speaker] = given.get(speaker, given.get("", usual))
    return replace(recipe, ceilings=ceilings, pitches=pitches)
