"""coartic convert"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from coartic.cli.study import FILES, with_layout


@with_layout(FILES)
def convert(
    file: Annotated[Path, Argument(help="Any audio, track or annotation that coartic reads.")],
    target: Annotated[Path, Argument(help="A new .csv, .TextGrid or .wav file.")],
    layout: dict[str, Any],
    tiers: Annotated[bool, Option("--tiers", help="Take an MVIEW file's labels.")] = False,
) -> None:
    """Write a track or annotation as CSV, or an annotation as a TextGrid."""
    import coartic

    print(f"Wrote {target}, with {coartic.convert_file(file, target, tiers=tiers, **layout)}.")
