"""coartic plan"""

from pathlib import Path
from typing import Annotated

from typer import Argument

import coartic
from coartic.cli.arguments import Given, command
from coartic.cli.terminal import analysing
from coartic.settings.plan import PlanSettings


@command("", PlanSettings, out="plan")
def plan(
    given: Given, results: Annotated[Path, Argument(help="The --out folder of coartic onsets.")]
) -> None:
    """From a pilot, find how many speakers, repetitions and triplets a study needs."""
    pilot = coartic.load_result(results)
    with analysing(given.out, "plan") as run:
        run.result = coartic.plan_study(pilot, **given.of(PlanSettings))
