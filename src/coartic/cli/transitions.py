"""coartic transitions"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from coartic.cli import options as shared
from coartic.cli.options import speaker_ceilings, split_names
from coartic.cli.study import FILES, FOLDERS, with_layout
from coartic.cli.terminal import analysing


@with_layout(FILES, FOLDERS)
def transitions(
    source: Annotated[Path, Argument(help="A folder of labelled recordings, or a table of them.")],
    layout: dict[str, Any],
    tier: Annotated[str | None, Option(help="The tier of phones.  [default: phones]")] = None,
    features: shared.Features = None,
    channels: shared.Channels = None,
    deltas: Annotated[bool, Option("--deltas", help="Add first and second derivatives.")] = False,
    measure: Annotated[str, Option(help="euclidean, correlation, dot or gaussian.")] = "euclidean",
    frames: Annotated[str, Option(metavar="all|centre", help="Which frames of a phone.")] = "all",
    order: Annotated[int, Option(help="The order of the polynomials, 1 to 4.")] = 3,
    references: Annotated[
        str, Option(metavar="pooled|speaker", help="Whose phones make the references.")
    ] = "pooled",
    train: Annotated[
        Path | None, Option(metavar="SOURCE", help="Another corpus to make references from.")
    ] = None,
    classes: Annotated[
        Path | None, Option(metavar="FILE", help="A table of phone and class.")
    ] = None,
    by: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Split the tables by it.")
    ] = None,
    ordered: Annotated[bool, Option("--ordered", help="Keep the orders of a pair apart.")] = False,
    show: Annotated[
        list[str] | None, Option(help="Draw iy-s, vowel-stop or UTTERANCE@SECONDS. Repeatable.")
    ] = None,
    locus_tokens: Annotated[int, Option(help="The most vowels for locus equations.")] = 1500,
    ceilings: shared.Ceilings = None,
    recognise: Annotated[
        bool, Option("--recognise", help="Add phone recognition accuracy (extra align).")
    ] = False,
    out: shared.Out = Path("out"),
    seed: shared.Seed = 0,
    jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
) -> None:
    """Measure how each phone turns into the next."""
    import coartic

    with analysing(out, "transitions", jobs, scheduler) as run:
        run.result = coartic.measure_transitions(
            coartic.read_utterances(source, tier=tier, **layout),
            tier=tier,
            features=split_names(features),
            channels=split_names(channels),
            deltas=deltas,
            measure=measure,
            frames=frames,
            order=order,
            references=references,
            train=coartic.read_utterances(train, tier=tier, **layout) if train else None,
            classes=coartic.read_phone_classes(classes) if classes else None,
            by=split_names(by),
            ordered=ordered,
            show=show or (),
            locus_tokens=locus_tokens,
            ceilings=speaker_ceilings(ceilings),
            recogniser=coartic.recognise_phones if recognise else None,
            seed=seed,
            jobs=jobs,
            progress=run.progress,
        )
