"""coartic onsets"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from coartic.cli import options as shared
from coartic.cli.options import named_lists, speaker_ceilings, split_names
from coartic.cli.study import FILES, FOLDERS, WORDS, with_layout
from coartic.cli.terminal import analysing


@with_layout(FILES, FOLDERS, WORDS)
def onsets(
    source: Annotated[Path, Argument(help="A token table, a track table, or a folder.")],
    layout: dict[str, Any],
    pairs: Annotated[
        list[tuple[str, str]] | None,
        Option("--pair", metavar="A B", help="Two words. Pool words as bee+dee. Repeatable."),
    ] = None,
    triplets: Annotated[
        list[tuple[str, str, str]] | None,
        Option("--triplet", metavar="A B C", help="A-B is the vowel pair, B-C the consonant pair."),
    ] = None,
    contrasts: Annotated[
        Path | None, Option(metavar="FILE", help="A table with a row for each triplet.")
    ] = None,
    method: Annotated[
        str, Option(metavar="linear|lstm", help="lstm is the network of Liu and Xu.")
    ] = "linear",
    features: shared.Features = None,
    channels: shared.Channels = None,
    strata: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Compare words only within its values.")
    ] = None,
    harmless: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="It may go with the word, as it cannot affect the signal."),
    ] = None,
    folds: Annotated[
        str, Option(metavar="repetition|speaker", help="What cross-validation holds out.")
    ] = "repetition",
    permutations: Annotated[int, Option(help="Shuffles behind the threshold.")] = 999,
    alpha: Annotated[float, Option(help="The accepted chance of a false onset in a pair.")] = 0.05,
    trials: Annotated[int, Option(help="Random splits for each pair, with the LSTM.")] = 10,
    margin: Annotated[float, Option(help="Seconds of lag that count as synchronous.")] = 0.02,
    groups: Annotated[
        list[str] | None,
        Option("--group", metavar="NAME=A,B", help="Channels that get their own onset."),
    ] = None,
    lowpass: Annotated[float | None, Option(help="A causal filter for tracks, in Hz.")] = None,
    max_gap: shared.MaxGap = 0.05,
    ceilings: shared.Ceilings = None,
    audio: Annotated[
        bool, Option("--audio", help="Put example tokens, and so people's voices, in the report.")
    ] = False,
    out: shared.Out = Path("out"),
    seed: shared.Seed = 0,
    jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
) -> None:
    """Find when words start to differ, and whether vowel and consonant start together."""
    import coartic

    wanted = [coartic.Triplet(*words) for words in triplets or []]
    wanted += [coartic.Pair(*words) for words in pairs or []]
    wanted += coartic.read_contrasts(contrasts) if contrasts else []
    with analysing(out, "onsets", jobs, scheduler) as run:
        targets = {"words": coartic.words_in(wanted)} if source.is_dir() else {}
        corpus = coartic.read_corpus(source, **targets | layout)
        run.result = coartic.find_onsets(
            replace(corpus, sources=(*corpus.sources, *filter(None, [contrasts]))),
            wanted,
            method=method,
            features=split_names(features),
            channels=split_names(channels),
            strata=split_names(strata),
            harmless=split_names(harmless),
            folds=folds,
            permutations=permutations,
            alpha=alpha,
            trials=trials,
            margin=margin,
            groups=named_lists(groups),
            lowpass=lowpass,
            max_gap=max_gap,
            ceilings=speaker_ceilings(ceilings),
            audio=audio,
            seed=seed,
            jobs=jobs,
            progress=run.progress,
        )
