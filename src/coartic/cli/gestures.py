"""coartic gestures, and coartic compare"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from coartic.cli import options as shared
from coartic.cli.options import named_lists, split_names
from coartic.cli.study import FILES, FOLDERS, WORDS, with_layout
from coartic.cli.terminal import analysing


@with_layout(FILES, FOLDERS, WORDS)
def gestures(
    source: Annotated[Path, Argument(help="A token table, a track table, or a folder.")],
    layout: dict[str, Any],
    channels: Annotated[
        list[str] | None,
        Option(metavar="TTz,TB:down", help="Channels, or sensors for tangential speed."),
    ] = None,
    segments: Annotated[
        list[str] | None,
        Option("--segment", metavar="t=TTz:up", help="A segment's articulator. Repeatable."),
    ] = None,
    label: Annotated[
        str | None, Option(metavar="TIER:LABEL", help="Search there, not in the whole token.")
    ] = None,
    phone_tier: Annotated[
        str | None, Option(help="The tier of segments.  [default: phones]")
    ] = None,
    vowels: Annotated[
        list[str] | None, Option(metavar="A,B", help="The vowels, if not ARPAbet or IPA.")
    ] = None,
    anchor: Annotated[str, Option(metavar="coda|vowel", help="What intervals run to.")] = "coda",
    threshold: Annotated[float, Option(help="The share of speed that marks an onset.")] = 0.2,
    threshold_of: Annotated[
        str,
        Option(metavar="range|peak", help="range counts from the speed minimum, as MVIEW does."),
    ] = "range",
    lowpass: Annotated[float, Option(help="A zero-phase filter, in Hz.")] = 20.0,
    max_gap: shared.MaxGap = 0.05,
    out: shared.Out = Path("out"),
    seed: shared.Seed = 0,
    jobs: shared.Jobs = None,
) -> None:
    """Find velocity landmarks, C-V lags and c-center intervals."""
    import coartic

    with analysing(out, "gestures", jobs) as run:
        run.result = coartic.find_gestures(
            coartic.read_corpus(source, **layout),
            split_names(channels),
            segments={name: " ".join(parts) for name, parts in named_lists(segments).items()},
            label=label,
            phone_tier=phone_tier,
            vowels=split_names(vowels),
            anchor=anchor,
            threshold=threshold,
            threshold_of=threshold_of,
            lowpass=lowpass,
            max_gap=max_gap,
            seed=seed,
            jobs=jobs,
            progress=run.progress,
        )


def compare(
    onsets: Annotated[Path, Argument(help="The --out folder of coartic onsets.")],
    gestures: Annotated[Path, Argument(help="The --out folder of coartic gestures.")],
    out: shared.Out = Path("comparison"),
) -> None:
    """Draw velocity-threshold onsets beside minimal-pair onsets."""
    import coartic

    with analysing(out, "comparison") as run:
        run.result = coartic.compare_onsets(*map(coartic.load_result, (onsets, gestures)))
