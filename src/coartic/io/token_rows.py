"""The columns that describe a token, in token tables and track tables alike."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from coartic.core.corpus import Exclusion
from coartic.core.token import Token, describe_stray_landmark
from coartic.errors import InputError
from coartic.io.numbers import MISSING, looks_numeric
from coartic.io.table import NO_COLUMN, Table, column_key
from coartic.settings.layout import Layout
from coartic.spelling import first_spellings, some_of
from coartic.tables.tokens import TIMES

# Each standard name, with the other names that labs use for it.
COLUMNS: dict[str, tuple[str, ...]] = {
    "file": ("filename", "file_name"),
    "word": (),
    "speaker": ("speaker_id", "subject", "participant", "talker", "subj", "spk", "spkr"),
    "repetition": ("rep",),
    "start": ("start_time", "tmin", "xmin", "start_ms", "start_time_ms"),
    "end": ("end_time", "tmax", "xmax", "end_ms", "end_time_ms"),
    "landmark": ("landmark_start", "landmark_ms"),
    "landmark_end": ("landmark_end_ms",),
    "channel": ("audio_channel",),
    "time": ("time_ms",),
    "token": (),
    "look_ahead": (),
    "ema": ("ema_file",),
    "sentence": (),
    "condition": (),
}
# Standard columns that are kept as a token's metadata, like any unknown column.
LABEL_COLUMNS = ("sentence", "condition", "token")
# Names that may mean a standard column, but that could as well mean something else.
_LOOKALIKES = {
    "speaker": r"(speakers?|subjects?|subj?|participants?|talker|spkr?|ppt?|informant|child"
    r"|sprecher)(_?(id|no|nr|num|number|code|name))?|pid|sid",
    "start": r".*(start|begin|onset|[tx]_?min).*|beg|from|t[01]",
    "end": r"(.*_)?(end|stop|offset|[tx]_?max)(_.*|time)?|to|t2",
    "time": r"t|times|timestamp|(.*_)?time(_.*)?",
}
LONGEST_CONSONANT_S = 2.0


def require_no_lookalike(table: Table, settled: Collection[str]) -> None:
    """A column that seems to hold times or speakers must not pass as a mere label."""
    for standard, pattern in _LOOKALIKES.items():
        for name in table.cells.columns if standard not in (*table.cells.columns, *settled) else ():
            if name in COLUMNS or not re.fullmatch(pattern, column_key(name)):
                continue
            cells = table.cells[name].dropna()
            if standard == "speaker":
                is_suspect = cells.nunique() > 1
            else:
                is_suspect = looks_numeric(map(str, cells.head(200)))
            if standard == "time":
                is_suspect &= "start" not in table and not table.cells["file"].is_unique
            elif "time" in table:
                # Numbers that change from frame to frame are a channel.
                is_suspect &= (cells != cells.shift()).mean() < 0.5
            if is_suspect:
                raise InputError(
                    f"{table.path} has no column {standard!r}, but {name!r} may be meant. If so, "
                    f'give --column "{standard}={name}". If not, give '
                    f"--column {standard}={NO_COLUMN}."
                )


def describe_columns(table: Table, layout: Layout, speaker_from: str) -> list[str]:
    def named(name: str) -> str:
        unit = f" in {table.unit(name, layout)}" * (name in (*TIMES, "time"))
        return name + f" ({table.headers[name]})" * (column_key(table.headers[name]) != name) + unit

    lines = [f"Columns: {', '.join(named(name) for name in COLUMNS if name in table)}."]
    if speaker_from and "speaker" not in table:
        lines.append(f"The speaker is {speaker_from}.")
    if "start" not in table:
        lines.append("With no column start, times count from where each token's signal begins.")
    return lines


def describe_labels(metadata: Sequence[str]) -> list[str]:
    others = [name for name in metadata if name not in COLUMNS]
    return (
        [f"Columns read as labels, not as times or signals: {some_of(others)}."] if others else []
    )


def describe_tokens(
    table: Table, metadata: Sequence[str], layout: Layout
) -> Iterator[Token | Exclusion]:
    """For each row, a token that is named after its file and has no signals yet."""
    files, words, speakers = table.text("file"), table.text("word"), read_speakers(table)
    repetitions = read_repetitions(table)
    unreadable: dict[int, str] = {}
    times = {name: table.seconds(name, layout, unreadable) for name in TIMES}
    others = {name: table.text(name) for name in metadata}
    # An empty cell in a column that other rows fill is a slip, not a wish for the default.
    needed = {"file": files} | ({"word": words} if "word" in table else {})
    if any(speakers):
        needed["speaker"] = speakers
    if any(repetitions):
        needed["repetition"] = repetitions
    limits = ["start"] if layout.duration else ["start", "end"]
    limits = [name for name in limits if any(map(math.isfinite, times[name]))]
    for row, line in enumerate(table.cells.index):
        start, end, landmark, landmark_end = (
            float(column[row]) if math.isfinite(column[row]) else None for column in times.values()
        )
        token = Token(
            files[row], words[row], (), speakers[row], repetitions[row],
            start, end, landmark, landmark_end,
            {name: column[row] for name, column in others.items()},
        )  # fmt: skip
        empty = [name for name, column in needed.items() if not column[row]]
        empty += [name for name in limits if getattr(token, name) is None]
        if line in unreadable:
            problem = unreadable[line]
        elif empty:
            problem = f"no {' or '.join(empty)} is given. Fill in the row."
        elif start is not None and end is not None and end <= start:
            problem = f"the end ({end:g}) is not after the start ({start:g}). Correct the times."
        elif landmark is not None and not _is_between(start, landmark, end):
            problem = describe_stray_landmark(landmark)
        elif landmark and landmark_end and not 0 <= landmark_end - landmark < LONGEST_CONSONANT_S:
            problem = (
                f"landmark_end ({landmark_end:g}) does not closely follow landmark. Correct it."
            )
        else:
            yield token
            continue
        named = replace(token, name=token.name or f"line {line}")
        yield Exclusion.of(named, f"{table.place(line)}: {problem}")


def _is_between(start: float | None, time: float, end: float | None) -> bool:
    return (start is None or start <= time) and (end is None or time <= end)


def read_speakers(table: Table) -> list[str]:
    """The speaker column, in which S1 and s1 are one speaker."""
    firsts = first_spellings(names := table.text("speaker"))
    return [firsts[name] for name in names]


def read_repetitions(table: Table) -> list[str]:
    """The repetition column, in which 01, 1 and 1.0 are one block."""
    cells = table.text("repetition")
    tidy = {cell: block_name(cell) for cell in set(cells)}
    return [tidy[cell] for cell in cells]


def block_name(cell: str) -> str:
    whole, _, fraction = cell.replace(",", ".").partition(".")
    if whole.isdecimal() and not fraction.strip("0"):
        return whole.lstrip("0") or "0"
    return "" if cell.lower() in MISSING else cell
