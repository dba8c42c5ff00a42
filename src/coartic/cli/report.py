"""coartic report"""

from pathlib import Path
from typing import Annotated

from typer import Argument

from coartic.cli.terminal import working


def report(folder: Annotated[Path, Argument(help="The --out folder of an analysis.")]) -> None:
    """Draw the figures and the report again from saved results."""
    import coartic

    result = coartic.load_result(folder)
    with working(folder) as progress:
        page = coartic.save_result(result, folder, progress=progress)
    print(f"{coartic.summarise(result)}\nThe report is {page}")
