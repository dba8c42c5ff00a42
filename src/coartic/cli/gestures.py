"""coartic gestures, and coartic compare"""

from pathlib import Path
from typing import Annotated

from typer import Argument

import coartic
from coartic.cli import options as shared
from coartic.cli.arguments import Given, Tokens, command
from coartic.cli.terminal import analysing
from coartic.settings.gestures import GestureSettings
from coartic.settings.layout import Layout


@command("gestures", Layout, GestureSettings)
def gestures(given: Given, source: Tokens = None) -> None:
    """Find velocity landmarks, C-V lags and c-center intervals."""
    with analysing(given.out, "gestures", given.get("jobs")) as run:
        if (given.out / "run.json").exists():
            given["corrections"] = [*filter(None, [given.get("corrections")]), given.out]
        corpus = given.corpus(coartic.read_corpus, source, Layout)
        run.result = coartic.find_gestures(
            corpus, progress=run.progress, **given.of(GestureSettings)
        )


def compare(
    onsets: Annotated[Path, Argument(help="The --out folder of coartic onsets.")],
    gestures: Annotated[Path, Argument(help="The --out folder of coartic gestures.")],
    out: shared.Out = Path("comparison"),
) -> None:
    """Draw velocity-threshold onsets beside minimal-pair onsets."""

    with analysing(out, "comparison") as run:
        run.result = coartic.compare_onsets(*map(coartic.load_result, (onsets, gestures)))
