"""Write commands.md and api.md from the code: python docs/reference.py"""

import inspect
import textwrap
from pathlib import Path

import typer

import coartic
from coartic.cli import app
from coartic.settings.binding import describe_options
from coartic.settings.options import declarations

LAYOUT = {"study", *declarations(coartic.Layout)}
HEADER = ["| Option | Default | Meaning |", "|---|---|---|"]


def option_row(option):
    is_flag = option.opts[0].startswith("--")
    name = f"{option.opts[0]} {option.metavar or ''}".strip() if is_flag else option.name.upper()
    meaning, _, stated = (option.help or "").partition("  [default: ")
    default = stated.rstrip("]") or (
        "" if option.default is None or option.default is False else option.default
    )
    return f"| `{name.replace('|', ' or ')}` | {default} | {meaning} |"


def commands(command, path):
    for name, below in getattr(command, "commands", {}).items():
        yield from commands(below, f"{path} {name}")
    if not hasattr(command, "commands"):
        yield path, command


def commands_page():
    lines = ["# Commands", "", "`coartic COMMAND --help` prints the same. Times are in seconds."]
    found = dict(commands(typer.main.get_command(app), "coartic"))
    for path, command in found.items():
        shared = [
            p
            for p in command.params
            if p.name in LAYOUT and (p.name, path) != ("tier", "coartic transitions")
        ]
        lines += ["", f"## {path}", "", command.help, "", *HEADER]
        lines += [option_row(option) for option in command.params if option not in shared]
        if shared:
            flags = ", ".join(f"`{option.opts[0]}`" for option in shared)
            lines += ["", f"Also these [layout options](#layout-options): {flags}."]
    lines += [
        "",
        "## Layout options",
        "",
        "[Files and formats](formats.md) explains them.",
        "",
        *HEADER,
    ]
    lines += [option_row(p) for p in found["coartic onsets"].params if p.name in LAYOUT]
    return "\n".join(lines) + "\n"


def api_page():
    lines = ["# Python reference", "", "Every name is in the `coartic` package."]
    for name in sorted(coartic.__all__, key=str.lower):
        item, call = getattr(coartic, name), name
        if not (inspect.isclass(item) and issubclass(item, Exception)):
            signature = inspect.signature(item)
            bare = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
            call += str(inspect.Signature(bare)).replace("<factory>", "...")
        lines += [
            "",
            f"## {name}",
            "",
            "```text",
            textwrap.fill(call, 96, subsequent_indent="    "),
            "",
            inspect.getdoc(item)
            + f"\n\n{describe_options(item) if name == 'Layout' else ''}".rstrip(),
            "```",
        ]
        for method in ("from_frame", "from_arrays") * (name == "Corpus"):
            lines += ["", f"`Corpus.{method}`: " + " ".join(getattr(item, method).__doc__.split())]
    return "\n".join(lines) + "\n"


PAGES = {"commands.md": commands_page, "api.md": api_page}

if __name__ == "__main__":
    for file, page in PAGES.items():
        Path(__file__).with_name(file).write_text(page(), encoding="utf-8")
