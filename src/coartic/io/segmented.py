"""The folder that `coartic segment` writes, read as its whole recordings with their TextGrids."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from coartic.core.corpus import Corpus, Exclusion
from coartic.core.tier import Interval, Tier
from coartic.core.token import Annotation, Token
from coartic.io.corrections import UTTERANCES
from coartic.io.output_folder import OutputFolder
from coartic.spelling import fold

TOKEN_TABLE = "tokens.csv"
NO_TEXT = (
    "The prompts have no column text, so each label is taken as all that was said. If the words "
    "were in a carrier, add that column and segment again."
)


@dataclass(frozen=True)
class InFull:
    """Utterances are labelled with their word. This gives each its prompt's text, if it has one."""

    annotation: Annotation
    prompts: dict[str, list[Interval]]

    @property
    def paths(self) -> tuple[Path, ...]:
        return self.annotation.paths

    def read(self) -> Sequence[Tier]:
        return [
            replace(tier, intervals=tuple(map(self._in_full, tier.intervals)))
            if tier.name == UTTERANCES
            else tier
            for tier in self.annotation.read()
        ]

    def _in_full(self, item: Interval) -> Interval:
        prompts = self.prompts.get(fold(item.label), [item])
        nearest = min(prompts, key=lambda prompt: abs(prompt.start - item.start))
        return item._replace(label=nearest.label)


def is_segmented(folder: Path) -> bool:
    return OutputFolder(folder).record.get("analysis") == "segments"


def whole_recordings(rows: Corpus, folder: Path, labels: Path) -> Corpus:
    """A token for each recording of `rows`, because a row may hold only part of an utterance."""
    by_place: dict[Path, list[Token]] = {}
    for row in rows.tokens:
        place = Path(os.path.normpath(folder.resolve() / row.recording))
        by_place.setdefault(place, []).append(row)
    home = os.path.commonpath([place.parent for place in by_place] or [folder])
    tokens = [_whole(place.relative_to(home).as_posix(), own) for place, own in by_place.items()]
    used = {path for token in tokens if token.annotation for path in token.annotation.paths}
    reason = f"{TOKEN_TABLE} names no recording for it. Segment that recording again."
    stray = [
        Exclusion(path.name, "", "", reason)
        for path in sorted(labels.rglob("*.TextGrid"))
        if path not in used
    ]
    notes = [] if any(map(text_of, rows.tokens)) else [NO_TEXT]
    return replace(rows, tokens=tuple(tokens), excluded=(*rows.excluded, *stray), notes=notes)


def _whole(name: str, rows: Sequence[Token]) -> Token:
    prompts: dict[str, list[Interval]] = {}
    for row in rows:
        if text := text_of(row):
            prompts.setdefault(fold(row.word), []).append(Interval(row.start or 0, 0, text))
    first = rows[0]
    speaker = first.speaker * all(row.speaker == first.speaker for row in rows)
    annotation = first.annotation and InFull(first.annotation, prompts)
    return Token(name, "", first.signals, speaker, annotation=annotation, recording=name)


def text_of(token: Token) -> str:
    return next((cell for name, cell in token.metadata.items() if fold(name) == "text"), "")
