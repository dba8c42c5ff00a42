"""The folder that `coartic segment` writes, read as its whole recordings with their TextGrids."""

import os
from dataclasses import replace
from pathlib import Path

from coartic.core.corpus import Corpus, Exclusion
from coartic.core.token import Token
from coartic.io.output_folder import OutputFolder

TOKEN_TABLE = "tokens.csv"


def is_segmented(folder: Path) -> bool:
    return OutputFolder(folder).record.get("analysis", "").startswith("segment")


def whole_recordings(rows: Corpus, folder: Path, labels: Path) -> Corpus:
    """A token for each recording of `rows`, because a row may hold only part of an utterance."""
    by_place: dict[Path, list[Token]] = {}
    for row in rows.tokens:
        by_place.setdefault(Path(os.path.normpath(folder.resolve() / row.recording)), []).append(
            row
        )
    tokens, home = [], os.path.commonpath([place.parent for place in by_place] or [folder])
    for place, (first, *others) in by_place.items():
        name = place.relative_to(home).as_posix()
        speaker = first.speaker * all(row.speaker == first.speaker for row in others)
        tokens.append(
            Token(name, "", first.signals, speaker, annotation=first.annotation, recording=name)
        )
    used = {path for token in tokens if token.annotation for path in token.annotation.paths}
    reason = f"{TOKEN_TABLE} names no recording for it. Segment that recording again."
    stray = [
        Exclusion(path.name, "", "", reason)
        for path in sorted(labels.glob("*.TextGrid"))
        if path not in used
    ]
    return replace(rows, tokens=tuple(tokens), excluded=(*rows.excluded, *stray), notes=())
