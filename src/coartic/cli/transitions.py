"""coartic transitions"""

import coartic
from coartic.cli.arguments import Given, Utterances, command
from coartic.cli.terminal import analysing
from coartic.settings.layout import FolderLayout
from coartic.settings.transitions import TransitionSettings


@command("transitions", FolderLayout, TransitionSettings, extras=["recognise", "scheduler"])
def transitions(given: Given, source: Utterances = None) -> None:
    """Measure how each phone turns into the next."""
    with analysing(given.out, "transitions", given.get("jobs"), given.get("scheduler")) as run:
        corpus = given.corpus(coartic.read_utterances, source, FolderLayout)
        if "train" in given:
            given["train"] = given.corpus(coartic.read_utterances, given["train"], FolderLayout)
        if given.get("recognise"):
            given["recogniser"] = coartic.recognise_phones
        options = given.of(TransitionSettings)
        run.result = coartic.measure_transitions(corpus, progress=run.progress, **options)
