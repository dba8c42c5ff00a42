"""A result's marks, written into copies of the study's own annotations."""

import re
import shutil
from pathlib import Path

import pandas as pd

from coartic.core.tier import Interval, Tier
from coartic.errors import InputError
from coartic.io.annotations import AnnotationFiles
from coartic.io.annotations.textgrid import write_textgrid
from coartic.spelling import fold
from coartic.tables.marks import SOURCE_SEPARATOR


def write_marked_textgrids(marks: pd.DataFrame, folder: Path, earlier: Path) -> None:
    """A TextGrid for each recording. If its source has moved, the copy in `earlier` is kept."""
    taken: set[str] = set()
    for (recording, source), rows in marks.groupby(
        ["recording", "annotation"], sort=False, observed=True
    ):
        name = safe_path(str(recording), taken) + ".TextGrid"
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        paths = tuple(map(Path, filter(None, str(source).split(SOURCE_SEPARATOR))))
        try:
            tiers = AnnotationFiles(paths, str(recording)).read()
        except InputError:
            if (earlier / name).is_file():
                shutil.copyfile(earlier / name, folder / name)
                continue
            tiers = []
        by_tier: dict[str, list[Interval]] = {}
        for tier, *item in zip(
            rows["tier"], rows["start"], rows["end"], rows["label"], strict=True
        ):
            by_tier.setdefault(tier, []).append(Interval(*item))
        for tier, items in by_tier.items():
            tiers.append(Tier(tier, tuple(items), all(item.start == item.end for item in items)))
        write_textgrid(folder / name, tiers)


def safe_path(name: str, taken: set[str]) -> str:
    """A relative path that stays in its folder, is legal on Windows, and is not yet `taken`."""
    parts = [
        re.sub(r'[<>:"|?*\\\x00-\x1f]', "_", part)[:100].strip(". ") for part in name.split("/")
    ]
    path = unique = "/".join(filter(None, parts)) or "recording"
    while fold(unique) in taken:
        unique = f"{path}-{len(taken)}" if unique == path else f"{unique}_"
    taken.add(fold(unique))
    return unique
