"""coartic align"""

from functools import partial

import coartic
from coartic.cli.arguments import Given, Utterances, command
from coartic.cli.terminal import analysing
from coartic.settings.layout import FolderLayout
from coartic.settings.shared import AlignSettings


@command("align", FolderLayout, AlignSettings, extras=["scheduler"], out="aligned")
def align(given: Given, source: Utterances = None) -> None:
    """Make TextGrids with words, phones and HMM states from English transcripts."""
    with analysing(given.out, "alignment", given.get("jobs"), given.get("scheduler")) as run:
        corpus = given.corpus(
            partial(coartic.read_utterances, command="align"), source, FolderLayout
        )
        run.result = coartic.align_corpus(corpus, progress=run.progress, **given.of(AlignSettings))
