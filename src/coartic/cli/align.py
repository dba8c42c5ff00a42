"""coartic align"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from coartic.cli import options as shared
from coartic.cli.study import FILES, FOLDERS, with_layout
from coartic.cli.terminal import analysing


@with_layout({name: FILES[name] for name in ("audio_channel", "columns")}, FOLDERS)
def align(
    source: Annotated[Path, Argument(help="A folder of audio with transcripts, or a table.")],
    layout: dict[str, Any],
    dictionary: Annotated[
        Path | None, Option(metavar="FILE", help="Lines of a word and its ARPAbet phones.")
    ] = None,
    out: shared.Out = Path("aligned"),
    jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
) -> None:
    """Make TextGrids with words, phones and HMM states from English transcripts."""
    import coartic

    with analysing(out, "alignment", jobs, scheduler) as run:
        run.result = coartic.align_corpus(
            coartic.read_utterances(source, **layout),
            dictionary=coartic.read_pronunciations(dictionary) if dictionary else None,
            jobs=jobs,
            progress=run.progress,
        )
