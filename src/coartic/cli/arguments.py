"""A command's options, made from the settings that it takes."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from coartic.errors import InputError
from coartic.settings.commands import OF_COMMANDS
from coartic.settings.options import Declared, converted, declarations, default_of

if TYPE_CHECKING:
    from coartic.core.corpus import Corpus

Study = Annotated[Path | None, Option(metavar="FILE", help="A TOML file of options.")]
Tokens = Annotated[Path | None, Argument(help="A token table, a track table, or a folder.")]
Utterances = Annotated[Path | None, Argument(help="A folder of recordings, or a table of them.")]


class Given(dict[str, Any]):
    """The study file's options, overridden by those that were typed."""

    def of(self, kind: Any) -> dict[str, Any]:
        return {name: value for name, value in self.items() if name in declarations(kind)}

    @property
    def out(self) -> Path:
        return Path(self["out"])

    def source(self, typed: Path | None) -> Path:
        if not (path := typed or self.get("input")):
            raise InputError(
                "There is nothing to read. Give a table or a folder after the command."
            )
        return Path(path)

    def corpus(self, read: Callable[..., "Corpus"], typed: Path | None, layout: Any) -> "Corpus":
        return read(self.source(typed), **self.of(layout)).with_sources(self["files"])


def command(
    section: str, *kinds: Any, extras: Sequence[str] = (), out: str | None = "out"
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command `--study`, and the options of `kinds` and `extras`, as `given`.

    A command with no `section` takes no study file, and its options name no files.
    """
    declared = {name: OF_COMMANDS[name] for name in (*extras, *["out"] * bool(out))}
    defaults: dict[str, Any] = {"out": out}
    for kind in kinds:
        declared = {n: item for n, item in declarations(kind).items() if item.form.typed} | declared
        defaults |= {item.name: default_of(item) for item in fields(kind)}

    def decorate(work: Callable[..., None]) -> Callable[..., None]:
        def run(study: Path | None = None, **arguments: Any) -> None:
            from coartic.io.study_file import read_study_file, with_files_read

            options = {"out": out} | (read_study_file(study, section) if study else {})
            for name, item in declared.items():
                if (value := arguments.pop(name, None)) is not None:
                    options[name] = converted(name, value, item.form, item.form.from_text)
            wanted = {k: v for k, v in options.items() if k in declared or k == "input"}
            ready, files = with_files_read(wanted) if section else (wanted, [])
            work(Given(ready, files=files), **arguments)

        parameters = list(inspect.signature(work).parameters.values())[1:]
        types = {
            name: _annotation(name, item, defaults.get(name)) for name, item in declared.items()
        }
        parameters += [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
            for name, kind in (types | ({"study": Study} if section else {})).items()
        ]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        run.__name__, run.__doc__ = work.__name__, work.__doc__
        return run

    return decorate


def _annotation(name: str, item: Declared, default: Any) -> Any:
    """No option has a default of its own here, so that what was typed can be told apart."""
    kind = Path if item.form.typed is PathLike else item.form.typed
    is_shown = isinstance(default, str | int | float) and kind is not bool
    text = item.help + f"  [default: {default}]" * is_shown
    flag = "--" + (item.flag or name).replace("_", "-")
    return Annotated[kind | None, Option(flag, metavar=item.metavar or None, help=text)]
