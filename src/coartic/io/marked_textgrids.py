"""A result's marks, written into copies of the study's own annotations."""

import math
import re
import shutil
from pathlib import Path

import pandas as pd

from coartic.core.tier import Interval, Tier
from coartic.errors import InputError
from coartic.io.annotations import AnnotationFiles
from coartic.io.annotations.textgrid import read_textgrid, write_textgrid
from coartic.io.output_folder import OutputFolder
from coartic.io.recordings import MARKED_FOLDER
from coartic.spelling import fold
from coartic.tables.landmarks import TIER_ENDING
from coartic.tables.marks import SOURCE_SEPARATOR

# Points that coincide spill over to "TTz landmarks 2".
_LANDMARK_TIER = re.compile(rf"(.+){TIER_ENDING}(?: \d+)?")


def write_marked_textgrids(marks: pd.DataFrame, folder: Path, earlier: Path) -> None:
    """A TextGrid for each recording. If its source has moved, the copy in `earlier` is kept.

    A mark without a start only says that its tier exists, and how far the TextGrid reaches.
    """
    names, edited = textgrid_names(marks["recording"]), _take_over_edits(folder, earlier)
    for (recording, source), rows in marks.groupby(
        ["recording", "annotation"], sort=False, observed=True
    ):
        name = names[str(recording)]
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        by_tier: dict[str, list[Interval]] = {}
        for tier, *item in zip(
            rows["tier"], rows["start"], rows["end"], rows["label"], strict=True
        ):
            by_tier.setdefault(tier, []).extend([] if math.isnan(item[0]) else [Interval(*item)])
        paths = tuple(map(Path, filter(None, str(source).split(SOURCE_SEPARATOR))))
        if name in edited:
            tiers = _without_landmarks(earlier / name)
        else:
            try:
                tiers = AnnotationFiles(paths, str(recording)).read()
            except InputError:
                if not (earlier / name).is_file():
                    tiers = []
                elif any(map(_LANDMARK_TIER.fullmatch, by_tier)):
                    # Stale landmarks would later be taken for corrections.
                    tiers = _without_landmarks(earlier / name)
                else:
                    shutil.copyfile(earlier / name, folder / name)
                    continue
        for tier, items in by_tier.items():
            tiers.append(Tier(tier, tuple(items), all(item.start == item.end for item in items)))
        write_textgrid(folder / name, tiers, end=rows["end"].max())


def textgrid_names(recordings: pd.Series) -> dict[str, str]:
    taken: set[str] = set()
    return {str(name): safe_path(str(name), taken) + ".TextGrid" for name in recordings.unique()}


def articulator_of(tier: Tier) -> str | None:
    """None for a tier that does not hold a gesture's landmarks."""
    return match[1] if tier.is_points and (match := _LANDMARK_TIER.fullmatch(tier.name)) else None


def _without_landmarks(path: Path) -> list[Tier]:
    return [tier for tier in read_textgrid(path) if not articulator_of(tier)]


def _take_over_edits(folder: Path, earlier: Path) -> set[str]:
    """The gesture TextGrids that a person has ever edited, whose other tiers are theirs."""
    # That module reads the files that this one names.
    from coartic.io.corrected_landmarks import take_over_corrections

    output = OutputFolder(earlier.parent)
    if earlier.name != MARKED_FOLDER or output.record.get("analysis") != "gestures":
        return set()
    names = take_over_corrections(output, folder.parent) | output.copied_files()
    return {
        name.removeprefix(f"{MARKED_FOLDER}/") for name in names if (output.path / name).is_file()
    }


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
