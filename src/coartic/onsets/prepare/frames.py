"""Each token as frames on one clock, which starts at the token's `start`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from coartic.core.corpus import Exclusion
from coartic.core.token import Token
from coartic.core.track import FRAME_TOLERANCE, Track, on_one_clock, side_by_side
from coartic.errors import InputError, match_name
from coartic.execution.parallel import Workers
from coartic.execution.per_token import Keeping, for_each_token
from coartic.execution.seeds import random_stream
from coartic.features.measure import Measured, measure
from coartic.features.recipe import PROJECTED, Recipe

MAX_TOKEN_S = 20.0
# Beyond so many tokens, Praat's measurements and other audio features repay starting processes.
MANY_SLOW, MANY_HEARD = 400, 4000
AXES = tuple(f"axis{number + 1}" for number in range(PROJECTED))
# Single coefficients mean little to a phonetician.
MFCC_GROUPS = {
    "energy (c0)": ["c0"],
    "broad shape (c1-4)": [f"c{k}" for k in range(1, 5)],
    "fine shape (c5-14)": [f"c{k}" for k in range(5, 15)],
}


@dataclass(frozen=True, eq=False)
class Production:
    """A token with its frames. `origin` is the recording's time at the frames' time zero."""

    token: Token
    frames: Track
    origin: float
    filled: int
    number: int


def in_order(tokens: Sequence[Token]) -> list[Token]:
    """So that the order of a table's rows changes nothing."""
    return sorted(tokens, key=lambda t: (t.speaker, t.name, t.word, t.repetition))


def load_productions(
    tokens: Sequence[Token], recipe: Recipe, workers: Workers
) -> tuple[list[Production], list[Exclusion]]:
    is_slow = any(kind.is_slow for kind in recipe.sources)
    is_heard = any(kind.from_audio for kind in recipe.sources)
    is_long = len(tokens) > MANY_SLOW if is_slow else is_heard and len(tokens) > MANY_HEARD
    keeping = Keeping(("measured", recipe), Measured.pack, Measured.unpack)
    measured, excluded = for_each_token(
        lambda token: _narrowed(measure(token, recipe, longest=MAX_TOKEN_S), recipe),
        tokens,
        # Otherwise one thread is quickest.
        replace(workers, jobs=workers.jobs if is_long else 1, needs_processes=True),
        stage="Reading tokens",
        # Anything else is read again as quickly as it could be stored.
        keeping=keeping if is_slow else None,
    )
    if not measured:
        return [], excluded
    origins = {t: signals.began if t.start is None else t.start for t, signals in measured.items()}
    aligned = {
        token: [replace(track, start=track.start - origins[token]) for track in signals.tracks]
        for token, signals in measured.items()
    }
    rate = float(np.median([min(track.rate for track in tracks) for tracks in aligned.values()]))
    every = [track for tracks in aligned.values() for track in tracks]
    # Audio features are centred half a window after the start, and other signals follow them.
    windowed = [track.start for track in every if track.look_ahead]
    first = max(windowed) if windowed else _shared_offset([track.start for track in every], rate)
    return [
        Production(t, side_by_side(tracks, first, rate), origins[t], measured[t].filled, number)
        for number, (t, tracks) in enumerate(aligned.items())
    ], excluded


def _narrowed(measured: Measured, recipe: Recipe) -> Measured:
    """Axes that are fixed in advance can know nothing of the words, or of later frames."""
    if not recipe.is_wide:
        return measured
    track = on_one_clock(measured.tracks)
    values = track.values @ _random_axes(len(track.channels))
    return measured._replace(tracks=[replace(track, values=values, channels=AXES)])


@lru_cache(maxsize=2)
def _random_axes(channels: int) -> np.ndarray:
    return np.linalg.qr(random_stream(0, "axes").standard_normal((channels, PROJECTED)))[0]


def channel_groups(
    named: Mapping[str, Sequence[str]], channels: Sequence[str]
) -> dict[str, list[str]]:
    """The groups that were `named`, or by default each channel, with MFCCs in three groups."""
    for name, members in named.items():
        if not members:
            raise InputError(f"The group {name!r} has no channels. Write it as {name}=F2,F3.")
    if named:
        return {
            name: [
                match_name(member, channels, "channel", place="The analysis") for member in members
            ]
            for name, members in named.items()
        }
    groups = {"all": list(AXES)} if AXES[0] in channels else MFCC_GROUPS
    grouped = {member for members in groups.values() for member in members}
    if not grouped <= set(channels):
        groups, grouped = {}, set()
    return groups | {name: [name] for name in channels if name not in grouped}


def _shared_offset(offsets: list[float], rate: float) -> float:
    """Where the clock starts if all tracks are sampled alike after `start`; otherwise zero."""
    phases = np.array(offsets) * rate
    drift = phases - phases[0]
    if np.abs(drift - np.rint(drift)).max() > FRAME_TOLERANCE:
        return max(0.0, min(max(offsets), 1 / rate))
    phase = (phases[0] + FRAME_TOLERANCE) % 1 - FRAME_TOLERANCE
    return float(phase / rate) if phase > FRAME_TOLERANCE else 0.0
