"""The options that say how files are laid out, and the study file that can hold any option."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Context, Option

from coartic.cli.options import named_lists, split_names
from coartic.errors import InputError, offer_choices

Names = list[str] | None


def _option(kind: Any, text: str, *flags: str, metavar: str | None = None) -> Any:
    return Annotated[kind, Option(*flags, metavar=metavar, help=text)]


FILES = {
    "audio_channel": _option(int | None, "Which channel of the audio to use, from 1."),
    "columns": _option(Names, "Your name for a column.", "--column", metavar="word=NAME"),
    "time_unit": _option(str | None, "What a table's times count.", metavar="s|ms|samples"),
    "sample_rate": _option(float | None, "Frames a second, for tracks that do not say."),
    "sensor_count": _option(int | None, "Sensors in a .pos file without a header."),
    "sensors": _option(Names, "Name a sensor. Repeatable.", "--sensor", metavar="TT=7"),
    "axes": _option(Names, "The file's axis for front or up.", "--axis", metavar="up=z"),
}
FOLDERS = {
    "annotations": _option(Path | None, "Where the labels are, if apart.", metavar="DIR"),
    "pattern": _option(str | None, "What file names say, as in {speaker}_{repetition}_*."),
    "metadata": _option(Path | None, "A table about each file or speaker.", metavar="FILE"),
}
WORDS = {
    "tier": _option(str | None, "The tier of words.  [default: words]"),
    "words": _option(Names, "The target words.  [default: those compared]", metavar="A,B"),
    "after": _option(Names, "Take targets only after these words.", metavar="A,B"),
    "start": _option(str | None, "previous, word or TIER:LABEL.  [default: previous]"),
    "end": _option(str | None, "word, next or TIER:LABEL.  [default: word]"),
    "offset": _option(float | None, "Seconds added to every start."),
    "duration": _option(float | None, "A fixed length in seconds, in place of --end."),
}


def with_layout(*groups: dict[str, Any]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command `--study` and these options. It receives those given as `layout`."""
    options = {name: kind for group in groups for name, kind in group.items()}

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def run(study: Path | None = None, **given: Any) -> None:
            layout = {name: given.pop(name, None) for name in options}
            command(layout=_as_python({k: v for k, v in layout.items() if v is not None}), **given)

        own = [p for p in inspect.signature(command).parameters.values() if p.name != "layout"]
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
            for name, kind in {"study": _STUDY, **options}.items()
        ]
        run.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        run.__annotations__ = {p.name: p.annotation for p in (*own, *added)}
        return run

    return decorate


def _as_python(layout: dict[str, Any]) -> dict[str, Any]:
    for name in layout.keys() & {"words", "after"}:
        layout[name] = split_names(layout[name])
    for name in layout.keys() & {"columns", "axes", "sensors"}:
        named = named_lists(layout[name])
        if not all(named.values()):
            raise InputError(f"Each of the {name} needs a name and a value, as in NAME=VALUE.")
        layout[name] = named if name == "sensors" else {k: ",".join(v) for k, v in named.items()}
    return layout


def _load_defaults(context: Context, path: Path | None) -> Path | None:
    """The study file's options become the defaults, so the command line overrides them."""
    if path is None:
        return None
    from coartic.io.study_file import read_study_file

    names = _option_names(context.find_root().command)
    saved = read_study_file(path, context.command_path.split()[1])
    for key in saved:
        if key not in names:
            raise InputError(
                f"{path} has no use for {key!r}. " + offer_choices(key, names, "options")
            )
    own = {parameter.name: parameter for parameter in context.command.params}
    context.default_map = {
        names[key]: _as_typed(value, own[names[key]])
        for key, value in saved.items()
        if names[key] in own
    }
    return path


def _option_names(command: Any) -> dict[str, str]:
    """The Python name of every command's options, under that name and under its flag."""
    names = {}
    for option in command.params:
        for spelling in (option.name, *option.opts) if option.opts[0].startswith("--") else ():
            names[spelling.lstrip("-").replace("-", "_")] = option.name
    for below in getattr(command, "commands", {}).values():
        names |= _option_names(below)
    return names


def _as_typed(value: Any, option: Any) -> Any:
    """A TOML value as it would be typed on the command line."""
    if isinstance(value, dict):
        parts = {k: v if isinstance(v, list) else [v] for k, v in value.items()}
        return [f"{name}={','.join(map(str, own))}" for name, own in parts.items()]
    if not option.multiple:
        return value
    items = value if isinstance(value, list) else [value]
    if option.nargs == 1:
        return list(map(str, items))
    rows = items if all(isinstance(item, list) for item in items) else [items]
    return [list(map(str, row)) for row in rows]


_STUDY = Annotated[
    Path | None,
    Option(metavar="FILE", help="A TOML file of options.", is_eager=True, callback=_load_defaults),
]
