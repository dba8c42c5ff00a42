"""coartic check"""

from typer import Exit

import coartic
from coartic.cli.arguments import Given, Tokens, command
from coartic.cli.terminal import showing_progress
from coartic.settings.layout import Layout
from coartic.settings.shared import CheckSettings, Features


@command("check", Layout, CheckSettings, out=None)
def check(given: Given, source: Tokens = None) -> None:
    """List every problem in a study, with counts by speaker and word. Exits with 1 if any."""

    are_targets = not given.source(source).is_dir() or bool(given.get("words"))
    if not are_targets:
        # With no targets, the first word of a recording is no fault.
        given.setdefault("start", "word")
    with showing_progress() as progress:
        corpus, options = given.corpus(coartic.read_corpus, source, Layout), given.of(CheckSettings)
        print(*coartic.describe_corpus(corpus, **given.of(Features)), "", sep="\n")
        problems, counts = coartic.check_corpus(
            corpus, are_targets=are_targets, progress=progress, **options
        )
    print(f"Usable tokens:\n{'none' if counts.empty else counts.to_string()}\n")
    for item, reason in corpus.unused:
        print(f"Not used: {item}. {reason}")
    for token, word, reason in zip(
        problems["token"], problems["word"], problems["reason"], strict=True
    ):
        print(f"{token or word}: {reason}")
    print({0: "No problems.", 1: "1 problem."}.get(len(problems), f"{len(problems)} problems."))
    raise Exit(1 if len(problems) else 0)
