"""Each token as frames on one clock, which starts at the token's `start`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from coartic.core.corpus import Exclusion
from coartic.core.token import Token
from coartic.core.track import FRAME_TOLERANCE, Track, side_by_side
from coartic.errors import InputError, match_name
from coartic.execution.parallel import Workers
from coartic.execution.per_token import Keeping, for_each_token
from coartic.features.measure import Measured, measure
from coartic.features.recipe import Recipe

MAX_TOKEN_S, MANY_TOKENS = 20.0, 400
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


def load_productions(
    tokens: Sequence[Token], recipe: Recipe, workers: Workers
) -> tuple[list[Production], list[Exclusion]]:
    # Short tokens are read quickest by one thread. Only Praat is slow enough to repay processes.
    is_slow = "formants" in recipe.sources and len(tokens) > MANY_TOKENS
    keeping = Keeping(("measured", recipe), Measured.pack, Measured.unpack)
    measured, excluded = for_each_token(
        lambda token: measure(token, recipe, longest=MAX_TOKEN_S),
        tokens,
        replace(workers, jobs=workers.jobs if is_slow else 1, needs_processes=True),
        stage="Reading tokens",
        # Anything else is read again as quickly as it could be stored.
        keeping=keeping if "formants" in recipe.sources else None,
    )
    if not measured:
        return [], excluded
    origins = {t: own.began if t.start is None else t.start for t, own in measured.items()}
    aligned = {
        token: [replace(track, start=track.start - origins[token]) for track in own.tracks]
        for token, own in measured.items()
    }
    rate = float(np.median([min(track.rate for track in tracks) for tracks in aligned.values()]))
    every = [track for tracks in aligned.values() for track in tracks]
    # Audio features are centred half a window after the start, and other signals follow them.
    windowed = [track.start for track in every if track.look_ahead]
    first = max(windowed) if windowed else _shared_offset([track.start for track in every], rate)
    return [
        Production(token, side_by_side(tracks, first, rate), origins[token], measured[token].filled)
        for token, tracks in aligned.items()
    ], excluded


def channel_groups(
    named: Mapping[str, Sequence[str]], channels: Sequence[str]
) -> dict[str, list[str]]:
    """The groups that were `named`, or by default each channel, with MFCCs in three groups."""
    for name, members in named.items():
        if not members:
            raise InputError(f"The group {name!r} has no channels. Write it as {name}=F2,F3.")
    if named:
        return {
            name: [match_name(member, channels, "channel", place="The analysis") for member in own]
            for name, own in named.items()
        }
    groups = MFCC_GROUPS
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
