"""How a lab's files are laid out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path

from coartic.core.sensors import SensorSource, check_axes
from coartic.errors import InputError


@dataclass(frozen=True, eq=False)
class Layout:
    """The options of `read_corpus` and `read_utterances`.

    Attributes:
        audio_channel: Which channel of the audio to use, counted from 1.
        columns: The table's own name for a standard column: {"word": "item"}, or "none".
        time_unit: What a table's times count: "s", "ms", or "samples" at `sample_rate`.
        sample_rate: Frames a second, for files that do not say.
        sensor_count: Sensors in a Carstens file that has no header.
        sensors: A name for each sensor to use: {"TT": 7}.
        axes: The file's axis for "front" and "up": {"front": "x", "up": "-y"}.
        annotations: The folder of TextGrids or labels, if they are not beside the recordings.
        pattern: What file names say, such as "{speaker}_{word}_{repetition}".
        metadata: A table with a `file` or `speaker` column, whose other columns describe them.
        tier: The tier that holds the words.
        words: The target words; by default every word.
        after: Take a target only where it follows one of these words.
        start: Where a token starts: "previous" word, the "word" itself, or "TIER:LABEL".
        end: Where it ends: the "word" itself, the "next" word, or "TIER:LABEL".
        offset: Seconds added to every start.
        duration: A fixed length in seconds, in place of `end`.
    """

    audio_channel: int | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    sample_rate: float | None = None
    sensor_count: int | None = None
    sensors: Mapping[str, SensorSource] = field(default_factory=dict)
    axes: Mapping[str, str] = field(default_factory=dict)
    annotations: str | Path | None = None
    pattern: str | None = None
    metadata: str | Path | None = None
    tier: str | None = None
    words: Sequence[str] = ()
    after: Sequence[str] = ()
    start: str = "previous"
    end: str = "word"
    offset: float = 0.0
    duration: float | None = None
    time_unit: str | None = None

    def __post_init__(self) -> None:
        check_axes(self.axes)
        if self.time_unit not in (None, "s", "ms", "samples"):
            raise InputError(f"time_unit cannot be {self.time_unit!r}. Give s, ms or samples.")
        if self.time_unit == "samples" and not self.sample_rate:
            raise InputError("Times in samples need their rate. Give sample_rate (--sample-rate).")
        for name in ("audio_channel", "sample_rate", "sensor_count", "offset", "duration"):
            if not isinstance(value := getattr(self, name), Real | None):
                raise InputError(f"{name} is {value!r}. Write a number, without quotation marks.")
        for name in ("sample_rate", "sensor_count", "duration"):
            if (value := getattr(self, name)) is not None and not 0 < value < 1e6:
                raise InputError(f"{name} is {value:g}. Give a positive number.")
        for name, choices in (("start", ("previous", "word")), ("end", ("word", "next"))):
            if (value := getattr(self, name)) not in choices and ":" not in value:
                raise InputError(
                    f"{name} cannot be {value!r}. Give {choices[0]}, {choices[1]}, or a tier and a "
                    "label as TIER:LABEL."
                )
