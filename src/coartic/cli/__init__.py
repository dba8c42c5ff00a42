"""The `coartic` command. Each subcommand has a module, and imports what it needs on use."""

import atexit
import gc
import io
import sys
from typing import Annotated

import typer

from coartic.cli import (
    align,
    check,
    convert,
    demo,
    gestures,
    onsets,
    plan,
    rate,
    report,
    segment,
    simulate,
    transitions,
)
from coartic.core.version import __version__
from coartic.errors import CoarticError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    demo.demo,
    segment.segment,
    onsets.onsets,
    onsets.measure,
    plan.plan,
    transitions.transitions,
    gestures.gestures,
    gestures.compare,
    align.align,
    check.check,
    convert.convert,
    report.report,
):
    app.command()(command)
app.add_typer(rate.rate, name="rate")
app.add_typer(simulate.simulate, name="simulate")


@app.callback(invoke_without_command=True)
def _before_any_command(
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Measure how speech sounds overlap in time."""
    if version:
        print(f"coartic {__version__}")
        raise typer.Exit


def main() -> None:
    """Run the command line. What a user can put right ends in a message, not a traceback."""
    # Scanning the libraries' objects, as they load and at exit, takes a third of a second.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected output on Windows cannot hold IPA.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="coartic")
    except CoarticError as error:
        sys.exit(f"Error: {error}")
    except MemoryError:
        sys.exit("Error: there is not enough memory. Try --jobs 1, or fewer tokens or channels.")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        remedy = "Check the path and the free disk space, and close programs that have it open."
        sys.exit(f"Error: {place}{error.strerror or error}. {remedy}")
