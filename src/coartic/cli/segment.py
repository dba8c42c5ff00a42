"""coartic segment"""

from pathlib import Path
from typing import Annotated

from typer import Argument

import coartic
from coartic.cli.arguments import Given, command
from coartic.cli.terminal import analysing
from coartic.settings.segment import SegmentSettings

Recordings = Annotated[list[Path] | None, Argument(help="Audio files, or folders of them.")]


@command("segment", SegmentSettings, extras=["scheduler"], out="tokens")
def segment(given: Given, recordings: Recordings = None) -> None:
    """Cut recordings in any language into labelled tokens, from the list of prompts."""
    options = given.of(SegmentSettings)
    with analysing(given.out, "segments", given.get("jobs"), given.get("scheduler")) as run:
        run.result = coartic.segment_recordings(
            recordings or given.get("input", []),
            options.pop("prompts", None),
            corrections=given.out,
            progress=run.progress,
            **options,
        )
