"""coartic onsets, and coartic measure"""

import coartic
from coartic.cli.arguments import Given, Tokens, command
from coartic.cli.terminal import analysing
from coartic.settings.layout import Layout
from coartic.settings.onsets import OnsetSettings
from coartic.settings.shared import MeasureSettings


@command("onsets", Layout, OnsetSettings, extras=["pairs", "triplets", "scheduler"])
def onsets(given: Given, source: Tokens = None) -> None:
    """Find when words start to differ, and whether vowel and consonant start together."""
    if given.source(source).is_dir():
        given.setdefault("words", coartic.words_in(given.get("contrasts", ())))
    with analysing(given.out, "onsets", given.get("jobs"), given.get("scheduler")) as run:
        corpus = given.corpus(coartic.read_corpus, source, Layout)
        run.result = coartic.find_onsets(corpus, progress=run.progress, **given.of(OnsetSettings))


@command("measure", Layout, MeasureSettings, out="measured")
def measure(given: Given, source: Tokens = None) -> None:
    """Write the aligned frames that onsets would see, as one track table."""
    with analysing(given.out, "tracks", given.get("jobs")) as run:
        corpus = given.corpus(coartic.read_corpus, source, Layout)
        run.result = coartic.measure_tracks(
            corpus, progress=run.progress, **given.of(MeasureSettings)
        )
