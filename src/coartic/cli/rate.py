"""coartic rate"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from coartic.cli import options as shared
from coartic.cli.options import named_lists, split_names
from coartic.cli.study import FILES, FOLDERS, with_layout
from coartic.cli.terminal import analysing, working

rate = Typer(help="Predict movement at another speaking rate.", no_args_is_help=True)
Utterances = Annotated[Path, Argument(help="An utterance table, or a folder of recordings.")]
Source = Annotated[str, Option(help="The condition to start from.")]
Target = Annotated[str, Option(help="The condition to predict.")]
Size = Annotated[str, Option(metavar="small|paper", help="AstNet's size.")]
AstNet = Annotated[
    list[str] | None, Option(metavar="NAME=VALUE", help="An AstNet setting, such as epochs=40.")
]


@rate.command()
@with_layout(FILES, FOLDERS)
def evaluate(
    utterances: Utterances,
    layout: dict[str, Any],
    source: Source = "neutral",
    target: Target = "fast",
    models: Annotated[
        list[str] | None,
        Option(metavar="A,B", help="Also dnn and astnet.  [default: stretch,diagonal,affine,warp]"),
    ] = None,
    features: shared.Features = None,
    channels: shared.Channels = None,
    size: Size = "small",
    astnet: AstNet = None,
    out: shared.Out = Path("out"),
    seed: shared.Seed = 0,
    jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
) -> None:
    """Compare models on sentences that they were not trained on."""
    import coartic

    with analysing(out, "rate", jobs, scheduler) as run:
        corpus = coartic.read_utterances(utterances, **layout)
        options = _options(features, channels, size, astnet, seed, jobs)
        run.result = coartic.evaluate_rate(
            corpus, source, target, models=split_names(models), progress=run.progress, **options
        )


@rate.command()
@with_layout(FILES, FOLDERS)
def train(
    utterances: Utterances,
    layout: dict[str, Any],
    source: Source = "neutral",
    target: Target = "fast",
    model: Annotated[str, Option(help="Any model that evaluate takes.")] = "warp",
    features: shared.Features = None,
    channels: shared.Channels = None,
    size: Size = "small",
    astnet: AstNet = None,
    out: Annotated[Path, Option(metavar="MODEL", help="The model's folder.")] = Path("model"),
    seed: shared.Seed = 0,
    jobs: shared.Jobs = None,
) -> None:
    """Fit one model to all the pairs, and save it."""
    import coartic
    from coartic.io.output_folder import OutputFolder

    earlier = OutputFolder(out, "model.json").check(["model.safetensors", "excluded.csv"])
    with working(out) as progress:
        corpus = coartic.read_utterances(utterances, **layout)
        options = _options(features, channels, size, astnet, seed, jobs)
        fitted = coartic.train_rate(
            corpus, source, target, model=model, progress=progress, **options
        )
        coartic.save_rate_model(fitted, out)
    print(f"Trained {fitted.kind} on {fitted.settings['pairs']} pairs. The model is {out}")
    print(*(f"  {line}" for line in fitted.settings["reading"]), sep="\n")
    if earlier:
        print("It replaced the earlier model there.")
    if fitted.excluded:
        print(
            f"Utterances left out: {len(fitted.excluded)}; {out / 'excluded.csv'} gives the "
            "reasons."
        )


@rate.command()
@with_layout(FILES)
def apply(
    model: Annotated[Path, Argument(help="The folder that train wrote.")],
    files: Annotated[list[Path], Argument(help="Recordings. Labels beside them are carried over.")],
    layout: dict[str, Any],
    speaker: Annotated[str | None, Option(help="Whose model to use.  [default: pooled]")] = None,
    factor: Annotated[
        float | None, Option(help="Speaking rate against the input's.  [default: as learnt]")
    ] = None,
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the tracks.")] = Path("out"),
) -> None:
    """Write recordings at the model's target rate."""
    import coartic

    fitted, corpus = coartic.load_rate_model(model), coartic.read_files(files, **layout)
    outputs = [coartic.apply_rate(fitted, t, speaker=speaker, factor=factor) for t in corpus.tokens]
    coartic.save_retimed(outputs, out)
    for output in outputs:
        made = f"{output.duration_ratio:.2f} times as long, by the {output.speaker_model} model."
        print(f"{output.name}: {made} {output.note}".strip())
    print(f"  Channels: {', '.join(fitted.channels)}.")
    print(f"The tracks were added to {out}, in place of any earlier ones of the same recordings.")


def _options(
    features: list[str] | None,
    channels: list[str] | None,
    size: str,
    astnet: list[str] | None,
    seed: int,
    jobs: int | None,
) -> dict[str, Any]:
    changes = {name: ",".join(value) for name, value in named_lists(astnet).items()}
    signals = {"features": split_names(features), "channels": split_names(channels)}
    return signals | {"size": size, "astnet": changes, "seed": seed, "jobs": jobs}
