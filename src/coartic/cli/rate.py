"""coartic rate"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Typer

import coartic
from coartic.cli.arguments import Given, Utterances, command
from coartic.cli.terminal import analysing, working
from coartic.settings.layout import FileLayout, FolderLayout
from coartic.settings.rate import EvaluationSettings, TrainingSettings

rate = Typer(help="Predict movement at another speaking rate.", no_args_is_help=True)


@rate.command()
@command("rate", FolderLayout, EvaluationSettings, extras=["scheduler"])
def evaluate(given: Given, utterances: Utterances = None) -> None:
    """Compare models on sentences that they were not trained on."""
    with analysing(given.out, "rate", given.get("jobs"), given.get("scheduler")) as run:
        corpus = given.corpus(coartic.read_utterances, utterances, FolderLayout)
        options = given.of(EvaluationSettings)
        run.result = coartic.evaluate_rate(corpus, progress=run.progress, **options)


@rate.command()
@command("rate", FolderLayout, TrainingSettings, out="model")
def train(given: Given, utterances: Utterances = None) -> None:
    """Fit one model to all the pairs, and save it."""
    from coartic.io.output_folder import OutputFolder
    from coartic.phrasing import counted

    earlier = OutputFolder(out := given.out, "model.json").check(
        ["model.safetensors", "excluded.csv"]
    )
    with working(out) as progress:
        corpus = given.corpus(coartic.read_utterances, utterances, FolderLayout)
        fitted = coartic.train_rate(corpus, progress=progress, **given.of(TrainingSettings))
        coartic.save_rate_model(fitted, out)
    print(
        f"Trained {fitted.kind} on {counted(fitted.settings['pairs'], 'pair')}. The model is {out}"
    )
    print(*(f"  {line}" for line in fitted.settings["reading"]), sep="\n")
    if earlier:
        print("It replaced the earlier model there.")
    if fitted.excluded:
        print(
            f"Utterances left out: {len(fitted.excluded)}; {out / 'excluded.csv'} gives the "
            "reasons."
        )


@rate.command()
@command("rate", FileLayout, extras=["speaker", "factor"])
def apply(
    given: Given,
    model: Annotated[Path, Argument(help="The folder that train wrote.")],
    files: Annotated[list[Path], Argument(help="Recordings. Labels beside them are carried over.")],
) -> None:
    """Write recordings at the model's target rate, with their labels and time maps."""
    from coartic.phrasing import listed

    fitted, corpus = (
        coartic.load_rate_model(model),
        coartic.read_files(files, **given.of(FileLayout)),
    )
    speaker, factor, out = given.get("speaker"), given.get("factor"), given.out
    outputs = [coartic.apply_rate(fitted, t, speaker=speaker, factor=factor) for t in corpus.tokens]
    coartic.save_retimed(outputs, out)
    for output in outputs:
        made = f"{output.duration_ratio:.2f} times as long, by the {output.speaker_model} model."
        print(f"{output.name}: {made} {output.note}".strip())
    print(f"  Channels: {', '.join(fitted.channels)}.")
    kinds = ["WAV files"] * any(output.audio for output in outputs)
    kinds += ["TextGrids"] * any(output.tiers for output in outputs)
    print(
        f"The {listed([*kinds, 'tracks', 'time maps'])} were added to {out}, in place of any "
        "earlier ones of the same recordings. applied.csv lists them."
    )
