"""From a class of settings to the function that takes them, and to the record of its run."""

import functools
import inspect
import textwrap
from collections.abc import Callable
from dataclasses import asdict, fields
from os import PathLike
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from coartic.core.contrast import Pair, Triplet
from coartic.core.corpus import Corpus
from coartic.errors import InputError, match_name
from coartic.settings.options import Settings, declarations

Options = ParamSpec("Options")
Kind = TypeVar("Kind", bound=Settings)
Outcome = TypeVar("Outcome")
# They change no number.
UNRECORDED = ("jobs", "progress")


def takes(
    kind: Callable[Options, Kind], section: str
) -> Callable[[Callable[[Corpus, Kind], Outcome]], Callable[Concatenate[Corpus, Options], Outcome]]:
    """The analysis gets each option as an argument. A corpus's study file gives their defaults."""
    signature = inspect.signature(kind)

    def decorate(analysis: Callable[[Corpus, Kind], Outcome]) -> Any:
        @functools.wraps(analysis)
        def call(corpus: Corpus, *arguments: Any, **options: Any) -> Outcome:
            if not isinstance(corpus, Corpus):
                raise InputError(
                    f"{analysis.__name__} takes a Corpus, not a {type(corpus).__name__}. Make one "
                    "with read_corpus, read_utterances or Corpus.from_frame."
                )
            require_known(options, kind, analysis.__name__)
            try:
                given = signature.bind_partial(*arguments, **options).arguments
            except TypeError as error:
                raise InputError(f"{analysis.__name__}: {error}. Name each option.") from None
            saved = corpus.origin.options_for(section) if corpus.origin else {}
            saved = {name: value for name, value in saved.items() if name in signature.parameters}
            return analysis(corpus, kind(**saved | given))  # type: ignore[call-arg]

        first = inspect.Parameter("corpus", inspect.Parameter.POSITIONAL_OR_KEYWORD)
        call.__signature__ = inspect.Signature([first, *signature.parameters.values()])  # type: ignore[attr-defined]
        call.__doc__ = f"{inspect.getdoc(analysis)}\n\n{describe_options(kind)}"
        return call

    return decorate


def require_known(options: dict[str, Any], kind: Any, place: str) -> None:
    for name in options.keys() - declarations(kind).keys():
        known = match_name(name, declarations(kind), "option", place=place)
        raise InputError(f"{place} has no option {name!r}. Write it as {known!r}.")


def describe_options(kind: Any) -> str:
    lines = (
        f"{name}: {item.help}"
        + f" One of {', '.join(map(str, item.choices))}." * bool(item.choices)
        for name, item in declarations(kind).items()
    )
    fill = functools.partial(
        textwrap.fill, width=96, initial_indent="    ", subsequent_indent=" " * 8
    )
    return "\n".join(["Options:", *map(fill, lines)])


def record_of(corpus: Corpus, settings: Settings) -> dict[str, Any]:
    """For run.json: every option, the `layout`, and the study file that would `repeat` the run."""
    names = [item.name for item in fields(settings) if item.name not in UNRECORDED]
    record = {name: _plain(getattr(settings, name)) for name in names}
    if not (origin := corpus.origin):
        return record
    record["layout"] = _plain(asdict(origin.layout))
    changed = {name: value for name, value in settings.changed.items() if name in names}
    recogniser = changed.pop("recogniser", None)
    is_ours = getattr(recogniser, "__module__", "coartic.").startswith("coartic.")
    corpora = [corpus, *(value for value in changed.values() if isinstance(value, Corpus))]
    # A study file cannot hold a function, or changes that were made to a corpus in Python.
    has_function = any(map(callable, changed.get("features", ())))
    if is_ours and not has_function and all(each.is_as_read for each in corpora):
        declared = declarations(origin.layout) | declarations(settings)
        record["repeat"] = {"input": _whole(origin.path)} | {
            name: _whole(_plain(value)) if declared[name].form.typed is PathLike else _plain(value)
            for name, value in (origin.layout.changed | changed).items()
        }
        record["repeat"] |= {"recognise": True} if recogniser else {}
    return record


def _whole(value: Any) -> Any:
    return (
        str(Path(value).parent.resolve() / Path(value).name)
        if isinstance(value, str | Path)
        else value
    )


def _plain(value: Any) -> Any:
    if isinstance(value, Pair | Triplet):
        return {name: part or "" for name, part in asdict(value).items()}
    if isinstance(value, Corpus):
        return str(value.origin.path) if value.origin else repr(value)
    if isinstance(value, tuple):
        return list(map(_plain, value))
    return getattr(value, "__name__", type(value).__name__) if callable(value) else value
