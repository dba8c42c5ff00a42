"""The formats that all go by .lab (xlabel, MOCHA, HTK and HTS), and HTK's .mlf."""

import re
import statistics
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from coartic.core.tier import Interval, Tier, is_silence
from coartic.errors import InputError
from coartic.io.annotations.lines import Line, gather, read_lines
from coartic.io.text import decode

HTK_UNITS_A_SECOND = 1e7
# Usual lengths of a label, in seconds. Outside them, the unit of time has been mistaken.
PLAUSIBLE_LENGTH = (0.002, 30.0)
_NUMBER = re.compile(r"[-+]?[\d.,]+(e[-+]?\d+)?", re.IGNORECASE)
_STATE = re.compile(r"(?P<model>.*)\[(?P<state>\d+)\]|s(?P<bare>\d+)")
_CONTEXT = re.compile(r"[^-+]*-(?P<phone>[^-+]+)\+.*")
_ONE_SIDE = re.compile(r"[^-+]+-(?P<after>[^-+]+)|(?P<before>[^-+]+)\+[^-+]+")
# An HTK name may be quoted, and a backslash escapes a character or starts a byte in octal.
_HTK_NAME = re.compile(r"""(["'])((?:\\.|(?!\1).)*)\1(?!\S)|((?:\\.|\S)+)""")
_ESCAPE = re.compile(rb"\\(?:([0-3][0-7]{2})|(.))")


def read_lab(path: Path) -> list[Tier]:
    lines = read_lines(path)
    if (ends_header := [line.fields for line in lines[:50]]).count(["#"]):
        header = ends_header[: ends_header.index(["#"]) + 1]
        # Buckeye follows a label with its pronunciation and notes.
        has_more = ["separator", ";"] in header or path.suffix.lower() != ".lab"
        tier = _xlabel(lines[len(header) :], ";" if has_more else "\n")
        return [replace(tier, name="words") if path.suffix.lower() == ".words" else tier]
    if is_transcript(lines):
        raise InputError(f"{path} is a transcript without times. `coartic align` can add them.")
    return _alternatives(lines)


def is_transcript(lines: Sequence[Line]) -> bool:
    return not any(_NUMBER.fullmatch(line.fields[0]) for line in lines)


def read_mlf(path: Path) -> dict[str, list[Tier]]:
    lines = read_lines(path)
    if not lines or lines[0].fields != ["#!MLF!#"] or lines[-1].fields != ["."]:
        raise InputError(f"{path} must start with #!MLF!# and end with a full stop. Is it cut off?")
    utterances: dict[str, list[Tier]] = {}
    block: list[Line] = []
    for line in lines[1:]:
        if line.fields != ["."]:
            block.append(line)
            continue
        if not block or not block[0].fields[0].startswith('"'):
            raise line.error("the entry that ends here needs a quoted file name, then labels.")
        # Escapes are read only in octal, because Windows parts folders with backslashes.
        pattern = _unescaped(re.sub(r"\\(?![0-3][0-7]{2})", "/", block[0].text.strip().strip('"')))
        *folders, file = pattern.split("/")
        name = "/".join(
            [
                *(folder for folder in folders if folder.strip("*.")),
                PurePosixPath(file).stem.lstrip("*"),
            ]
        )
        if name in utterances:
            raise block[0].error(f"{name!r} has a second entry. Give each file its own name.")
        utterances[name], block = _alternatives(block[1:]), []
    return utterances


def _xlabel(lines: Sequence[Line], separator: str) -> Tier:
    """Each line has an end time, a colour and a label."""
    intervals, start = [], 0.0
    for line in lines:
        line.label(1)
        label = " ".join(line.fields[2:]).partition(separator)[0].strip()
        intervals.append(line.interval(start, start := line.time(0), label))
    return Tier("phones", tuple(intervals))


def _alternatives(lines: Sequence[Line]) -> list[Tier]:
    """HTK parts further transcriptions of one recording with ///. Their tiers are numbered."""
    blocks: list[list[Line]] = [[]]
    for line in lines:
        blocks.append([]) if line.fields == ["///"] else blocks[-1].append(line)
    return [
        replace(tier, name=f"{tier.name} {number}") if number > 1 else tier
        for number, block in enumerate(blocks, start=1)
        for tier in (_timed(block) if block else [Tier("phones", ())])
    ]


def _unescaped(name: str) -> str:
    if "\\" not in name:
        return name
    data = _ESCAPE.sub(lambda found: found[2] or bytes([int(found[1], 8)]), name.encode())
    return decode(data) or ""


def _names(line: Line, is_htk: bool) -> Line:
    if is_htk and re.search(r"""["'\\]""", line.text):
        found = _HTK_NAME.findall(line.text)
        return line._replace(fields=[_unescaped(quoted or bare) for _, quoted, bare in found])
    if is_htk or any(map(_NUMBER.fullmatch, line.fields[3:4])):
        return line
    # Files in seconds, such as Audacity's, have only a label, and that may hold spaces.
    return line._replace(fields=[*line.fields[:2], *filter(None, [" ".join(line.fields[2:])])])


def _timed(lines: Sequence[Line]) -> list[Tier]:
    """Start, end and label, then perhaps scores and the names of larger units."""
    is_htk = all(field.isdecimal() for line in lines for field in line.fields[:2])
    unit, lines = HTK_UNITS_A_SECOND if is_htk else 1.0, [_names(line, is_htk) for line in lines]
    parts = [x.interval(x.time(0) / unit, x.time(1) / unit, x.label(2)) for x in lines]
    usual = statistics.median([p.end - p.start for p in parts if p.end > p.start] or [0])
    if not PLAUSIBLE_LENGTH[0] <= usual <= PLAUSIBLE_LENGTH[1]:
        raise lines[0].error(
            "times are neither seconds nor HTK's units of 100 ns. Convert them, or name the file "
            ".phn if they count samples."
        )
    for line, before, part in zip(lines[1:], parts, parts[1:], strict=False):
        if part.start < before.start:
            raise line.error("time runs backwards here. Correct or sort the lines.")
    above = [[name for name in x.fields[3:] if not _NUMBER.fullmatch(name)] for x in lines]
    tiers = []
    states = [found for part in parts if (found := _STATE.fullmatch(part.label))]
    if len(states) == len(parts):
        numbers = [int(found["state"] or found["bare"]) for found in states]
        tiers.append(Tier("states", tuple(map(_relabel, parts, map(str, numbers)))))
        # HTS repeats the phone on each state, and HTK names it once, after the first state.
        for index, (found, names) in enumerate(zip(states, above, strict=True)):
            is_first = index == 0 or numbers[index] <= numbers[index - 1]
            if is_first and not names and found["model"]:
                names.append(found["model"])
    else:
        above = [[part.label, *names] for part, names in zip(parts, above, strict=True)]
    spoken = [names[0] for names in above if names and not is_silence(names[0])]
    # A hyphen alone, as in TIMIT's ax-h, does not show that labels carry their context.
    has_context = is_htk and 2 * sum("+" in name or "-" in name for name in spoken) > len(spoken)
    phones = [_phone(names[0], has_context) if names else None for names in above]
    words = [names[1] if len(names) > 1 else None for names in above]
    if any(words):
        words = [
            w or ("" if p and is_silence(p) else None) for w, p in zip(words, phones, strict=True)
        ]
        return [gather("words", parts, words), gather("phones", parts, phones), *tiers]
    return [gather("phones", parts, phones), *tiers]


def _relabel(part: Interval, label: str) -> Interval:
    return part._replace(label=label)


def _phone(label: str, has_context: bool) -> str:
    """The phone itself, from a label with its context such as sil^hh-iy+t=er@2_1."""
    if found := _CONTEXT.fullmatch(label):
        return found["phone"]
    return (
        found["after"] or found["before"]
        if has_context and (found := _ONE_SIDE.fullmatch(label))
        else label
    )
