"""The choices in cutting long recordings into tokens."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path

from coartic.settings.layout import Layout
from coartic.settings.options import NAMED_TEXTS, NUMBER, PATH, SWITCH, TEXT, WHOLE, option
from coartic.settings.shared import Running


@dataclass(frozen=True, kw_only=True, eq=False)
class SegmentSettings(Running):
    prompts: str | Path | None = option(
        None, PATH, "A table with the word of each prompt, in the order shown.", metavar="TABLE"
    )
    example: str | Path | None = option(
        None, PATH, "A TextGrid with one token marked, as all should be.", metavar="TEXTGRID"
    )
    pause: float | None = option(
        None, NUMBER, "Seconds of silence that part utterances.  [default: from the recording]"
    )
    in_order: bool = option(
        False, SWITCH, "Nobody slipped: label by order alone, as words that sound alike need."
    )
    audio: bool = option(False, SWITCH, "Put utterances in the report to listen to.")
    pattern: str | None = option(None, TEXT, "What file names say, as in {speaker}_{repetition}_*.")
    audio_channel: int | None = option(None, WHOLE, "Which channel of the audio to use, from 1.")
    columns: Mapping[str, str] = option(
        {},
        NAMED_TEXTS,
        "Your name for a standard column, or none.",
        flag="column",
        metavar="word=NAME",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("pause", self.pause is None or 0 < self.pause <= 10, "seconds, such as 0.3")

    @property
    def layout(self) -> Layout:
        return Layout(pattern=self.pattern, audio_channel=self.audio_channel, columns=self.columns)

    @property
    def record(self) -> dict[str, object]:
        """For run.json."""
        own = {item.name for item in fields(self)} - {item.name for item in fields(Running)}
        return {name: getattr(self, name) for name in sorted(own)}
