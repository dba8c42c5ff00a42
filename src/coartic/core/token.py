"""One production of a word."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from coartic.core.tier import Tier
from coartic.core.track import FRAME_TOLERANCE, Track
from coartic.errors import InputError


def require_short(seconds: float, longest: float) -> None:
    if seconds > longest:
        raise InputError(
            f"It lasts {seconds:.0f} s, and the limit here is {longest:.0f} s. Cut it up, or give "
            "a start and an end."
        )


def describe_stray_landmark(landmark: float) -> str:
    return (
        f"Its landmark ({landmark:g} s) lies outside it. Give it in seconds on the recording's "
        "clock, or leave it empty."
    )


class Signal(Protocol):
    """A recording that is read only when, and only where, a token needs it."""

    @property
    def path(self) -> Path | None:
        """The file that holds it, if any."""

    @property
    def is_audio(self) -> bool: ...

    @property
    def audio_rate(self) -> float | None:
        """Samples a second for audio, and None for anything else."""

    def read(self, start: float | None, end: float | None, longest: float = math.inf) -> Track:
        """The span on the recording's own clock.

        Raises InputError, before reading it, if it is not all there or is over `longest` seconds.
        """


@dataclass(frozen=True, eq=False)
class LoadedSignal:
    """A track that is already in memory. Set `is_audio` to have features taken from it."""

    track: Track
    is_audio: bool = False
    path: Path | None = None

    @property
    def audio_rate(self) -> float | None:
        return self.track.rate if self.is_audio else None

    def read(self, start: float | None, end: float | None, longest: float = math.inf) -> Track:
        step = 1 / self.track.rate
        first, last = self.track.start, self.track.start + (len(self.track) - 1) * step
        reach = step * (1 + FRAME_TOLERANCE) + self.track.look_ahead
        for name, time in (("start", start), ("end", end)):
            # A frame's window reaches beyond its centre.
            if time is not None and abs(time - (first + last) / 2) > (last - first) / 2 + reach:
                raise InputError(
                    f"Its {name} ({time:g} s) is outside its track, which runs from {first:g} to "
                    f"{last:g} s. Give times in seconds, on the track's clock."
                )
        # The frame just before `start` lets a clock that begins at `start` be interpolated.
        earliest = None if start is None else start - step * (1 - 2 * FRAME_TOLERANCE)
        span = self.track.crop(earliest, end)
        require_short(len(span) * step, longest)
        return span


class Annotation(Protocol):
    """Tiers that are read only when they are needed."""

    @property
    def paths(self) -> tuple[Path, ...]: ...

    def read(self) -> Sequence[Tier]: ...


@dataclass(frozen=True)
class LoadedTiers:
    """Tiers that are already in memory."""

    tiers: Sequence[Tier]
    paths: tuple[Path, ...] = ()

    def read(self) -> Sequence[Tier]:
        return self.tiers


@dataclass(frozen=True, eq=False)
class Token:
    """One production. Times are seconds on the recording's clock.

    Attributes:
        name: What the exclusion list calls it.
        signals: Its recordings: audio, articulator movement, or both.
        start: Where tokens are aligned. None is the beginning of the recording.
        end: None is the end of the recording.
        landmark: Where the consonant begins acoustically; `landmark_end` is where it ends.
        metadata: The table's other columns, as text.
        recording: The name of the recording that it is part of, without an ending.
        transcript: Reads what was said, for alignment.
    """

    name: str
    word: str
    signals: tuple[Signal, ...]
    speaker: str = ""
    repetition: str = ""
    start: float | None = None
    end: float | None = None
    landmark: float | None = None
    landmark_end: float | None = None
    metadata: Mapping[str, str] = field(default_factory=dict)
    annotation: Annotation | None = None
    recording: str = ""
    transcript: Callable[[], str] | None = None

    def __post_init__(self) -> None:
        for name in ("name", "word", "speaker", "repetition"):
            if type(value := getattr(self, name)) is not str:
                object.__setattr__(self, name, "" if value is None else str(value))
        if not all(type(value) is str for value in self.metadata.values()):
            object.__setattr__(self, "metadata", {k: str(v) for k, v in self.metadata.items()})
        if not isinstance(self.signals, tuple | list) or not all(
            hasattr(s, "is_audio") for s in self.signals
        ):
            raise InputError(
                f"The signals of {self.name} must be a tuple, as in (LoadedSignal(track),)."
            )

    @property
    def annotation_name(self) -> str:
        return str(self.annotation.paths[0]) if self.annotation and self.annotation.paths else "It"

    def read_tiers(self) -> Sequence[Tier]:
        if self.annotation is None:
            raise InputError("It has no TextGrid or label file with the same name. Add one.")
        return self.annotation.read()

    @property
    def labels(self) -> dict[str, str]:
        """Every text column that can group tokens."""
        return {**self.metadata, "speaker": self.speaker, "repetition": self.repetition}


def describe_starts(tokens: Iterable[Token]) -> str:
    is_given = any(token.start is not None for token in tokens)
    return "their listed start times" if is_given else "their first frame"
