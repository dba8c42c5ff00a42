"""How a lab's files are laid out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from coartic.errors import InputError
from coartic.settings.options import (
    NAMED_LISTS,
    NAMED_TEXTS,
    NAMES,
    NUMBER,
    PATH,
    TEXT,
    WHOLE,
    Settings,
    option,
)


@dataclass(frozen=True, kw_only=True, eq=False)
class FileLayout(Settings):
    audio_channel: int | None = option(None, WHOLE, "Which channel of the audio to use, from 1.")
    columns: Mapping[str, str] = option(
        {},
        NAMED_TEXTS,
        "Your name for a standard column, or none.",
        flag="column",
        metavar="word=NAME",
    )
    time_unit: str | None = option(
        None, TEXT, "What a table's times count.", choices=("s", "ms", "samples")
    )
    sample_rate: float | None = option(None, NUMBER, "Frames a second, for tracks that do not say.")
    sensor_count: int | None = option(None, WHOLE, "Sensors in a .pos file without a header.")
    sensors: Mapping[str, int | Sequence[str]] = option(
        {}, NAMED_LISTS, "A name for each sensor to use.", flag="sensor", metavar="TT=7"
    )
    axes: Mapping[str, str] = option(
        {}, NAMED_TEXTS, "The file's axis for front and up.", flag="axis", metavar="up=z"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("sample_rate", "sensor_count"):
            self.require(
                name, (value := getattr(self, name)) is None or 0 < value < 1e6, "a positive number"
            )
        if self.time_unit == "samples" and not self.sample_rate:
            raise InputError("Times in samples need their rate. Give sample_rate (--sample-rate).")
        letters = [axis.lower().lstrip("+-") for axis in self.axes.values()]
        if self.axes and (
            not {"front", "up"} <= set(self.axes) <= {"front", "side", "up"}
            or not set(letters) <= set("xyz")
            or len(set(letters)) < len(letters)
        ):
            raise InputError(
                "The axes cannot be understood. Give the file's axis for front and for up, such as "
                "front=x and up=z, with a minus sign for one that points the other way."
            )


@dataclass(frozen=True, kw_only=True, eq=False)
class FolderLayout(FileLayout):
    annotations: str | Path | None = option(
        None, PATH, "Where the labels are, if apart.", metavar="DIR"
    )
    pattern: str | None = option(None, TEXT, "What file names say, as in {speaker}_{repetition}_*.")
    metadata: str | Path | None = option(
        None, PATH, "A table about each file or speaker.", metavar="FILE"
    )
    tier: str | None = option(None, TEXT, "The tier of words.  [default: words]")


@dataclass(frozen=True, kw_only=True, eq=False)
class Layout(FolderLayout):
    """The options of `read_corpus`. `read_utterances` takes those up to `tier`."""

    words: Sequence[str] = option(
        (), NAMES, "The target words.  [default: those compared]", metavar="A,B"
    )
    after: Sequence[str] = option((), NAMES, "Take targets only after these words.", metavar="A,B")
    start: str = option("previous", TEXT, "The previous word, the word, or TIER:LABEL.")
    end: str = option("word", TEXT, "The word, the next word, or TIER:LABEL.")
    offset: float = option(0.0, NUMBER, "Seconds added to every start.")
    duration: float | None = option(None, NUMBER, "A fixed length in seconds, in place of an end.")

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require(
            "duration", self.duration is None or 0 < self.duration < 1e6, "a positive number"
        )
        for name, choices in (("start", ("previous", "word")), ("end", ("word", "next"))):
            holds = (value := getattr(self, name)) in choices or ":" in value
            self.require(name, holds, f"{', '.join(choices)}, or a tier and a label as TIER:LABEL")
