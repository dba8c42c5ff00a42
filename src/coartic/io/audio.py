"""WAV, FLAC, SPHERE and the other formats of libsndfile."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import soundfile

from coartic.core.token import require_short
from coartic.core.track import Track
from coartic.errors import InputError
from coartic.io.text import require_file

AUDIO_SUFFIXES = (".wav", ".flac", ".sph", ".nist", ".aif", ".aiff", ".ogg", ".wv1")
# Decoders start these at different times, so labels made in Praat would not fit ours.
OTHER_AUDIO_SUFFIXES = (".mp3", ".m4a", ".aac", ".wma", ".opus", ".mp4", ".mov", ".webm", ".3gp")
MAX_SPAN_S = 2 * 3600.0
# Programs that stream a WAV file write a size like this, because they cannot know it yet.
UNKNOWN_SIZE = 0x7FFF0000
# An end time that was rounded up to the next millisecond still means the end of the file.
END_SLACK_S = 0.001


@dataclass(frozen=True)
class AudioFile:
    """One channel of a recording. `channel` counts from 1, as in Praat."""

    path: Path
    channel: int | None = None
    is_audio = True

    @cached_property
    def audio_rate(self) -> float:
        with self._open() as sound:
            return float(sound.samplerate)

    @property
    def duration(self) -> float:
        with self._open() as sound:
            return float(sound.frames / sound.samplerate)

    def read(
        self, start: float | None = None, end: float | None = None, longest: float = math.inf
    ) -> Track:
        """The samples from `start` to `end`; nothing else of the file is read."""
        every = self.read_channels(start, end, longest)
        return replace(every, values=self._one_channel(every.values), channels=("audio",))

    def read_channels(
        self, start: float | None, end: float | None, longest: float = math.inf
    ) -> Track:
        with self._open() as sound:
            rate, duration = sound.samplerate, sound.frames / sound.samplerate
            start, end = start or 0.0, duration if end is None else end
            if not 0 <= start < end <= duration + END_SLACK_S or start >= duration:
                raise InputError(
                    f"{start:g} to {end:g} s is outside {self.path}, which lasts {duration:.3f} s. "
                    "Give times in seconds from the beginning of the file."
                )
            require_short(end - start, min(longest, MAX_SPAN_S))
            first = round(start * rate)
            sound.seek(first)
            samples = _samples(sound, round((end - start) * rate))
            if len(samples) < (end - start - END_SLACK_S) * rate - 2:
                raise InputError(f"{self.path} is cut off before {end:g} s. Copy it again.")
        return Track(samples, float(rate), ("audio",) * samples.shape[1], start=start)

    def _one_channel(self, samples: np.ndarray) -> np.ndarray:
        count = samples.shape[1]
        if self.channel is not None:
            if not 1 <= self.channel <= count:
                raise InputError(
                    f"{self.path} has no channel {self.channel}. It has {count}, counted from 1."
                )
            return samples[:, [self.channel - 1]]
        if count == 1:
            return samples
        # Another channel may hold EGG, a sync pulse or a second talker, so none is guessed.
        sounding = samples[:, samples.any(axis=0)]
        if not (sounding == sounding[:, :1]).all():
            raise InputError(
                f"{self.path} has {count} different channels. Choose one with --audio-channel "
                "or a column named channel."
            )
        return sounding[:, :1] if sounding.size else samples[:, :1]

    def _require_whole(self, sound: soundfile.SoundFile) -> None:
        """libsndfile reads what is left of a cut-off file, and only mentions it in its log."""
        claimed = present = 0
        if sound.format == "NIST":
            if count := re.search(rb"sample_count -i (\d+)", self._sphere_header()):
                claimed, present = int(count[1]), sound.frames
        elif sizes := re.search(r"(?:data|SSND) : (\d+) \(should be (\d+)", sound.extra_info):
            claimed, present = map(int, sizes.groups())
        if present < claimed < UNKNOWN_SIZE:
            raise InputError(
                f"{self.path} is cut off: it holds {present / claimed:.0%} of the audio that its "
                "header promises. Copy it again."
            )

    def _sphere_header(self) -> bytes:
        with self.path.open("rb") as file:
            return head if (head := file.read(1024)).startswith(b"NIST") else b""

    @contextmanager
    def _open(self) -> Iterator[soundfile.SoundFile]:
        require_file(self.path)
        try:
            with soundfile.SoundFile(self.path) as sound:
                if sound.format == "MP3":
                    raise InputError(
                        f"{self.path} is MP3, whose clock differs between programs by tens of "
                        "milliseconds. Open it where it was labelled, and save it there as WAV."
                    )
                self._require_whole(sound)
                yield sound
        except soundfile.LibsndfileError as error:
            if b"shorten" in self._sphere_header():
                raise InputError(
                    f"{self.path} is SPHERE with shorten compression. Convert it with sph2pipe."
                ) from None
            raise InputError(
                f"{self.path} cannot be read as audio ({error.error_string.rstrip('.')}). "
                "Save it again as WAV or FLAC."
            ) from None


def _samples(sound: soundfile.SoundFile, count: int) -> np.ndarray:
    if sound.subtype == "PCM_16":
        # NumPy converts these three times as fast as libsndfile does, to the same values.
        return sound.read(count, dtype="int16", always_2d=True) * np.float32(2.0**-15)
    return sound.read(count, dtype="float32", always_2d=True)


def write_audio(path: Path, track: Track) -> None:
    """Save 16-bit audio. Samples that reach beyond ±1, as volts do, are scaled to fit."""
    peak = np.abs(track.values.astype(float)).max(initial=0)
    soundfile.write(
        path,
        track.values * (0.99 / peak) if peak > 1 else track.values,
        round(track.rate),
        subtype="PCM_16",
    )
