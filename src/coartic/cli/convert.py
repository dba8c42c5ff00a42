"""coartic convert"""

from pathlib import Path
from typing import Annotated

from typer import Argument

import coartic
from coartic.cli.arguments import Given, command
from coartic.settings.layout import FileLayout


@command("convert", FileLayout, extras=["tiers"], out=None)
def convert(
    given: Given,
    file: Annotated[Path, Argument(help="Any audio, track or annotation that coartic reads.")],
    target: Annotated[Path, Argument(help="A new .csv, .TextGrid or .wav file.")],
) -> None:
    """Write a track or annotation as CSV, or an annotation as a TextGrid."""
    what = coartic.convert_file(
        file, target, tiers=given.get("tiers", False), **given.of(FileLayout)
    )
    print(f"Wrote {target}, with {what}.")
