"""coartic simulate"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from coartic.cli.options import Jobs, Seed
from coartic.cli.terminal import showing_progress

simulate = Typer(help="Write a study with known answers.", no_args_is_help=True)


@simulate.command()
def onsets(
    folder: Annotated[Path, Argument(help="Where to write it.")],
    size: Annotated[
        str, Option(metavar="small|paper", help="paper: 10 speakers, 52 words, 10 repetitions.")
    ] = "small",
    lag: Annotated[float, Option(help="Seconds by which vowels start after consonants.")] = 0.0,
    unlabelled: Annotated[
        bool, Option("--unlabelled", help="Long recordings and prompts.csv, for coartic segment.")
    ] = False,
    seed: Seed = 0,
    jobs: Jobs = None,
) -> None:
    """A triplet study: audio, TextGrids, tokens.csv, contrasts.csv and truth.csv."""
    from coartic.simulate.onsets import simulate_onsets

    with showing_progress() as progress:
        simulate_onsets(
            folder,
            size=size,
            lag=lag,
            unlabelled=unlabelled,
            seed=seed,
            jobs=jobs,
            progress=progress,
        )
    print(f"Wrote a simulated study to {folder}. Its planted onsets are in {folder / 'truth.csv'}.")


@simulate.command()
def transitions(
    folder: Annotated[Path, Argument(help="Where to write it.")],
    speakers: Annotated[int, Option(help="How many speakers.")] = 6,
    utterances: Annotated[int, Option(help="Utterances for each speaker.")] = 10,
    seed: Seed = 0,
) -> None:
    """A corpus of feature tracks and TextGrids, with known transition lengths."""
    from coartic.simulate.transitions import simulate_transitions

    simulate_transitions(folder, speakers=speakers, utterances=utterances, seed=seed)
    print(f"Wrote a simulated corpus to {folder}. Its lengths are in {folder / 'truth.csv'}.")


@simulate.command()
def rate(
    folder: Annotated[Path, Argument(help="Where to write it.")],
    size: Annotated[
        str,
        Option(
            metavar="small|paper|few",
            help="paper: 5 speakers, 460 sentences. few: 16 sentences, no labels.",
        ),
    ] = "small",
    seed: Seed = 0,
    jobs: Jobs = None,
) -> None:
    """EMA of sentences at three rates, with TextGrids and utterances.csv."""
    from coartic.simulate.rate import simulate_rate

    with showing_progress() as progress:
        simulate_rate(folder, size=size, seed=seed, jobs=jobs, progress=progress)
    print(f"Wrote a simulated corpus. Its table is {folder / 'utterances.csv'}.")


@simulate.command()
def gestures(folder: Annotated[Path, Argument(help="Where to write it.")], seed: Seed = 0) -> None:
    """EMA in which consonant and vowel start together but differ in stiffness."""
    from coartic.simulate.gestures import simulate_gestures

    simulate_gestures(folder, seed=seed)
    print(f"Wrote a simulated study to {folder}, with tokens.csv and study.toml.")
