"""The study file: any options, written once in TOML. Commands and Python both read it here."""

import tomllib
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from coartic.core.contrast import Pair, Triplet
from coartic.errors import InputError, offer_choices
from coartic.io.text import read_text
from coartic.settings.commands import SECTIONS, options_in
from coartic.settings.options import converted

PATH_OPTIONS = [name for name, item in options_in(*SECTIONS).items() if item.form.typed is PathLike]
REPEAT_FILE = "repeat.toml"


def read_study_file(path: str | Path, command: str = "") -> dict[str, Any]:
    """Options by their Python names. Paths in the file count from the file's own folder.

    With a `command`, only its options are given, and its section overrides those above it.
    """
    sections = read_sections(Path(path))
    if command not in sections:
        raise InputError(
            f"There is no command {command!r}. " + offer_choices(command, SECTIONS, "commands")
        )
    return sections[command]


def read_sections(path: Path) -> dict[str, dict[str, Any]]:
    """The options of every command, and under "" all that stand above the sections."""
    try:
        typed = {key.lower(): value for key, value in tomllib.loads(read_text(path)).items()}
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f'{path} is not valid TOML: {error}. Write each option as name = "value", and paths '
            "with forward slashes."
        ) from None
    below = {name: typed.pop(name) for name in SECTIONS if isinstance(typed.get(name), dict)}
    # transitions has an option called measure, which is a text and so is no section.
    sections = {"": _options(typed, path, *SECTIONS)}
    for name in SECTIONS:
        known = options_in(name)
        above = {key: value for key, value in sections[""].items() if key in known}
        sections[name] = above | _options(below.get(name, {}), path, name)
    return sections


def _options(typed: dict[str, Any], path: Path, *sections: str) -> dict[str, Any]:
    declared, options = options_in(*sections), {}
    names = {
        spelling: name for name, item in declared.items() for spelling in (name, item.flag or name)
    }
    for key, value in typed.items():
        if not (name := names.get(key.lower().replace("-", "_"))):
            place = f" under [{sections[0]}]" * (len(sections) == 1)
            choices = offer_choices(key, [*names, *(sections if not place else ())], "options")
            raise InputError(f"{path} has no use for {key!r}{place}. {choices}")
        form = declared[name].form
        value = converted(f"In {path}, {key}", value, form, form.from_text)
        is_path = name in PATH_OPTIONS and isinstance(value, str)
        options[name] = str(path.parent / value) if is_path else value
    return options


def with_files_read(options: Mapping[str, Any]) -> tuple[dict[str, Any], list[Path]]:
    """Options as Python gives them, where a command names files or words; and those files."""
    from coartic.io.contrasts import read_contrasts
    from coartic.io.phone_classes import read_phone_classes
    from coartic.io.pronunciations import read_pronunciations

    readers = {
        "contrasts": read_contrasts,
        "classes": read_phone_classes,
        "dictionary": read_pronunciations,
    }
    options, files = dict(options), []
    for name in readers.keys() & options.keys():
        if isinstance(options[name], str | Path):
            files.append(Path(options[name]))
            options[name] = readers[name](options[name])
    contrasts: list[Pair | Triplet] = [Triplet(*words) for words in options.pop("triplets", ())]
    contrasts += [Pair(*words) for words in options.pop("pairs", ())]
    contrasts += map(_contrast, options.get("contrasts", ()))
    return options | ({"contrasts": contrasts} if contrasts else {}), sorted(files)


def _contrast(row: Any) -> Pair | Triplet:
    try:
        return row if isinstance(row, Triplet) else (Triplet if "word_c" in row else Pair)(**row)
    except TypeError:
        raise InputError(f"{row!r} is not a contrast. Give word_a, word_b and word_c.") from None


def write_study_file(path: Path, command: str, options: Mapping[str, Any]) -> None:
    import tomli_w

    advice = f"# To repeat this analysis: coartic {command} --study {path.name} --out FOLDER\n"
    path.write_text(advice + tomli_w.dumps(options), encoding="utf-8")
