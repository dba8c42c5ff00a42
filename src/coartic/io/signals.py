"""The signals that a file holds, whatever its format."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from coartic.core.token import LoadedSignal, Signal
from coartic.core.track import Track
from coartic.errors import InputError
from coartic.io.audio import AUDIO_SUFFIXES, OTHER_AUDIO_SUFFIXES, AudioFile
from coartic.io.matlab import read_matlab
from coartic.io.tracks import TrackFile
from coartic.settings.layout import Layout


@dataclass(frozen=True)
class MviewAudio:
    path: Path
    is_audio = True

    @property
    def audio_rate(self) -> float:
        return self.read(None, None).rate

    def read(self, start: float | None, end: float | None, longest: float = math.inf) -> Track:
        if (audio := read_matlab(self.path).audio) is None:
            raise InputError(f"{self.path} holds no audio.")
        return LoadedSignal(audio).read(start, end, longest)


def signals_in(path: Path, layout: Layout, channel: int | None = None) -> tuple[Signal, ...]:
    """Nothing is read yet, so a missing or damaged file shows only when it is needed."""
    if path.suffix.lower() in (*AUDIO_SUFFIXES, *OTHER_AUDIO_SUFFIXES):
        return (AudioFile(path, layout.audio_channel if channel is None else channel),)
    track = TrackFile(path, layout)
    return (track, MviewAudio(path)) if path.suffix.lower() == ".mat" else (track,)


def read_track(path: str | Path, **layout: Any) -> Track:
    """The whole of a file's audio or track, with every channel that it has.

    Takes the options of `Layout`, such as `sample_rate` or `sensors`.
    """
    return signals_in(Path(path), Layout(**layout))[0].read(None, None)
