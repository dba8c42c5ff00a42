"""Options of the commands that take no settings."""

from pathlib import Path
from typing import Annotated

from typer import Option

Out = Annotated[Path, Option(metavar="DIR", help="The folder for tables, figures and the report.")]
Seed = Annotated[int, Option(help="The same seed gives the same tables.")]
Jobs = Annotated[int | None, Option(help="Cores to use.  [default: all]")]
