"""Who spoke a recording and what it is: from its folder, its name or a metadata table."""

import re
from pathlib import Path, PurePosixPath

from coartic.errors import InputError
from coartic.io.paths import Key
from coartic.io.table import column_key, read_table
from coartic.io.token_rows import COLUMNS, block_name
from coartic.settings.layout import Layout
from coartic.spelling import fold, tidy

# Corpora whose names describe themselves.
_HASKINS = re.compile(
    r"(?P<speaker>[FM]\d\d)_(?P<sentence>B\d\d_S\d\d)_R(?P<repetition>\d\d)_(?P<condition>[NF])"
)
_HASKINS_RATES = {"N": "neutral", "F": "fast"}
_TIMIT = re.compile(r"(?P<subset>s[aix])\d+", re.IGNORECASE)
_SESSION = re.compile(r"(?i)(session|sess?|day|block|run|take|rep|part|visit|list|trial)[-_ ]?\d+")


class Descriptions:
    """The metadata table overrides the pattern, which overrides the folder."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._pattern = _compile(layout.pattern) if layout.pattern else None
        self._by, self._rows = _read_metadata(layout) if layout.metadata else ("", {})

    @property
    def speaker_from(self) -> str:
        """Where the user has stated the speaker, if anywhere."""
        if any("speaker" in row for row in self._rows.values()):
            return "given by the metadata"
        return "given by the pattern" * bool(
            self._pattern and "speaker" in self._pattern.groupindex
        )

    def of(self, key: Key, place: Key = (), speaker: str | None = None) -> dict[str, str]:
        """Raises InputError if the pattern or the metadata leave it out.

        `place` is the key with every folder. `speaker` is that of a table's row. It takes the
        place of the folder and, unless it is empty, of the pattern's.
        """
        sessions = [name for name in key[:-1] if _SESSION.fullmatch(name)]
        facts = {"speaker": ""}
        if speaker is None:
            facts["speaker"] = "/".join(name for name in key[:-1] if name not in sessions)
            facts |= {"session": "/".join(sessions)} if sessions else {}
        if self._pattern:
            depth = 1 + str(self._layout.pattern).count("/")
            matches = (self._pattern.fullmatch("/".join(parts[-depth:])) for parts in (key, place))
            if not (found := next(filter(None, matches), None)):
                raise InputError(f"Its name does not fit the pattern {self._layout.pattern}.")
            facts |= found.groupdict()
        elif found := _HASKINS.fullmatch(key[-1]):
            facts |= found.groupdict() | {"condition": _HASKINS_RATES[found["condition"]]}
        elif found := _TIMIT.fullmatch(key[-1]):
            facts["subset"] = found["subset"].lower()
        facts |= {"speaker": speaker} if speaker else {}
        if self._by:
            paths = [
                "/".join(parts[first:]) for parts in (place, key) for first in range(len(parts))
            ]
            names = paths if self._by == "file" else [facts["speaker"]]
            if not (rows := [self._rows[n] for n in map(fold, names) if n in self._rows]):
                raise InputError(f"{self._layout.metadata} has no row for {names[-1]!r}. Add one.")
            facts |= rows[0]
        return facts | {"repetition": block_name(facts.get("repetition", ""))}


def _compile(pattern: str) -> re.Pattern[str]:
    """{name} captures a column, {name:3} one of three letters, and * matches anything."""
    pattern = re.sub(r"(?i)\.(wav|flac|sph|pos|mat|textgrid|\*)$", "", tidy(pattern))
    pieces = re.split(r"(\{[A-Za-z]\w*(?::[1-9]\d?)?\}|\*)", pattern)
    fields = [piece[1:-1].lower().partition(":") for piece in pieces[1::2]]
    names = [name for name, _, _ in fields if name]
    if not names or len(set(names)) < len(names):
        raise InputError(f"The pattern {pattern!r} should name columns once each: {{speaker}}_*.")
    for run in re.findall(r"(?:\{[\w:]+\}|\*)+", pattern):
        if len(re.findall(r"\{\w+\}|\*+", run)) > 1:
            raise InputError(
                f"Nothing parts {run} in the pattern. Give widths, as in {{speaker:3}}{{word}}."
            )
    pieces[::2] = map(re.escape, pieces[::2])
    pieces[1::2] = [
        f"(?P<{name}>[^/]{'{' + width + '}' if width else '+?'})" if name else ".*"
        for name, _, width in fields
    ]
    return re.compile("".join(pieces), re.IGNORECASE)


def _read_metadata(layout: Layout) -> tuple[str, dict[str, dict[str, str]]]:
    path = Path(str(layout.metadata))
    spellings = {
        name: (*others, column_key(layout.columns.get(name, name)))
        for name, others in COLUMNS.items()
    }
    table = read_table(path, columns=spellings, required=())
    if not (by := next((name for name in ("file", "speaker") if name in table), "")):
        raise InputError(f"{path} needs a column named file or speaker. Add it to the header.")
    columns = {name: table.text(name) for name in table.cells.columns}
    rows: dict[str, dict[str, str]] = {}
    for line, *cells in zip(table.cells.index, *columns.values(), strict=True):
        row = dict(zip(columns, cells, strict=True))
        name = fold(row.pop(by).replace("\\", "/"))
        name = name.removesuffix(PurePosixPath(name).suffix) if by == "file" else name
        if rows.setdefault(name, row) != row:
            raise InputError(f"{table.place(line)} describes {name!r} again. Keep one row for it.")
    return by, rows
