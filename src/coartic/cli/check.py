"""coartic check"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit

from coartic.cli import options as shared
from coartic.cli.options import split_names
from coartic.cli.study import FILES, FOLDERS, WORDS, with_layout
from coartic.cli.terminal import showing_progress


@with_layout(FILES, FOLDERS, WORDS)
def check(
    source: Annotated[Path, Argument(help="A token table, a track table, or a folder.")],
    layout: dict[str, Any],
    features: shared.Features = None,
    channels: shared.Channels = None,
    max_gap: shared.MaxGap = 0.05,
    jobs: shared.Jobs = None,
) -> None:
    """List every problem in a study, with counts by speaker and word. Exits with 1 if any."""
    import coartic

    if source.is_dir() and not layout.get("words"):
        # With no targets, the first word of a recording is no fault.
        layout = {"start": "word"} | layout
    with showing_progress() as progress:
        corpus = coartic.read_corpus(source, **layout)
        signals = {"features": split_names(features), "channels": split_names(channels)}
        print(*coartic.describe_corpus(corpus, **signals), "", sep="\n")
        problems, counts = coartic.check_corpus(
            corpus,
            **signals,
            max_gap=max_gap,
            are_targets=not source.is_dir() or bool(layout.get("words")),
            jobs=jobs,
            progress=progress,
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
