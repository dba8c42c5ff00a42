"""Landmarks that people corrected in the TextGrids of a gesture result."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from coartic.errors import InputError, match_name, offer_choices
from coartic.io.annotations.textgrid import read_textgrid
from coartic.io.marked_textgrids import articulator_of, textgrid_names
from coartic.io.output_folder import OutputFolder
from coartic.io.recordings import MARKED_FOLDER
from coartic.io.table import read_table
from coartic.io.text import read_text
from coartic.spelling import fold, matching, tidy
from coartic.tables.landmarks import NAMES, TIMES, Correction, Corrections, gesture_label

CORRECTIONS_FILE = "corrections.csv"
# Programs other than Praat may save times to the millisecond.
UNMOVED_S = 0.00051
# How far outside the stretch that was searched a point may lie.
NEAR_S = 0.5


def read_corrections(*folders: str | Path) -> Corrections:
    """Those of earlier runs, and those made in the TextGrids since. A later folder's prevail."""
    latest, source = {}, None
    for folder in map(Path, folders):
        output = OutputFolder(folder)
        if output.record.get("analysis") != "gestures":
            raise InputError(
                f"{folder} holds no results of coartic gestures, so it has no corrections. Give "
                "the folder whose TextGrids you edited."
            )
        for row in (*_saved(folder / CORRECTIONS_FILE), *_edits(output)):
            latest[row._replace(word="", time_s=0, was_s=0)], source = row, folder.resolve()
    return Corrections(tuple(latest.values()), source)


def take_over_corrections(output: OutputFolder, staging: Path) -> set[str]:
    """Let the result in `staging` replace the edited files, which are copied and returned.

    Raises InputError if it lacks any of their corrections.
    """
    folder, edited = output.path, output.edited_files()
    edited = {name for name in edited if name.startswith((MARKED_FOLDER, CORRECTIONS_FILE))}
    # Copied first, so that a file that is saved again meanwhile is not replaced.
    output.keep_copies(edited, staging)

    def content(row: Correction) -> tuple[object, ...]:
        return row.recording, row.gesture, row.articulator, row.landmark, f"{row.time_s:.6f}"

    kept = set(map(content, _saved(staging / CORRECTIONS_FILE)))
    if lost := [row for row in read_corrections(folder).rows if content(row) not in kept]:
        raise InputError(
            f"{folder} has hand corrections that this result lacks, as in {lost[0].recording}, so "
            "nothing was changed. To take them in, run coartic gestures again with this --out "
            f"folder. In Python, give find_gestures corrections={folder.as_posix()!r}."
        )
    return edited


def _saved(path: Path) -> list[Correction]:
    """People may delete rows, to undo corrections."""
    if not path.is_file() or len(read_text(path).strip(" ,;\t\r\n").splitlines()) < 2:
        return []
    columns = {name.removesuffix("_s"): () for name in Correction._fields}
    table = read_table(path, columns=columns, required=list(columns))
    cells: dict[str, Sequence[object]] = {name: table.text(name) for name in columns}
    cells |= {name: table.numbers(name).round(6).tolist() for name in ("time", "was")}
    cells["occurrence"] = np.nan_to_num(table.numbers("occurrence"), nan=1).astype(int).tolist()
    cells["landmark"] = [
        match_name(name, NAMES, "landmark", place=f"{table.place(line)}: a gesture")
        for line, name in zip(table.cells.index, table.text("landmark"), strict=True)
    ]
    return list(map(Correction._make, zip(*cells.values(), strict=True)))


def _edits(output: OutputFolder) -> Iterator[Correction]:
    edited = output.edited_files()
    if not any(name.startswith(MARKED_FOLDER) for name in edited):
        return
    marks, gestures, traces = (
        _as_written(output.path / name, name in edited)
        for name in ("marks.csv", "gestures.csv", "traces.csv")
    )
    clock = gestures[TIMES].join(traces[["first_s", "last_s"]]).apply(pd.to_numeric)
    gestures = gestures.assign(**clock.add(pd.to_numeric(gestures["start_s"]), axis=0))
    if "recording" in traces:
        gestures = gestures.assign(recording=traces["recording"]).astype({"occurrence": int})
        gestures["label"] = list(map(gesture_label, gestures["gesture"], gestures["occurrence"]))
    else:
        gestures = _migrated(gestures, marks)
    for recording, name in textgrid_names(marks["recording"]).items():
        if f"{MARKED_FOLDER}/{name}" in edited:
            rows = gestures[gestures["recording"] == recording]
            written = set(marks["tier"][marks["recording"] == recording])
            changes = list(_edits_in(output.path / MARKED_FOLDER / name, rows, written))
            yield from (*changes, *_rest_of_rejected(changes, rows))


def _rest_of_rejected(changes: list[Correction], gestures: pd.DataFrame) -> Iterator[Correction]:
    """A gesture that has lost all its points must not come back with one that it then lacked."""
    key = ["token", "gesture", "occurrence"]
    shown = gestures.set_index(key)[TIMES].count(axis=1).to_dict()
    of_gesture: dict[Hashable, dict[str, Correction]] = defaultdict(dict)
    for row in changes:
        of_gesture[row.token, row.gesture, row.occurrence][row.landmark] = row
    for gesture, rows in of_gesture.items():
        if len(rows) == shown[gesture] and all(math.isnan(row.time_s) for row in rows.values()):
            row = next(iter(rows.values()))
            yield from (row._replace(landmark=name) for name in NAMES if name not in rows)


def _as_written(path: Path, is_edited: bool) -> pd.DataFrame:
    if is_edited or not path.is_file():
        raise InputError(
            f"{path} is not as coartic wrote it, so your changes to the TextGrids cannot be told "
            "from the landmarks that it found. Put the original back."
        )
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    return table.apply(lambda column: column.str.removeprefix("'"))


def _migrated(gestures: pd.DataFrame, marks: pd.DataFrame) -> pd.DataFrame:
    """In a result from before corrections were read, marks follow the landmarks one to one."""
    tokens = gestures["token"].repeat(gestures[TIMES].count(axis=1).tolist())
    return gestures.assign(
        recording=gestures["token"].map(dict(zip(tokens, marks["recording"], strict=True))),
        occurrence=gestures.groupby(["token", "gesture"]).cumcount() + 1,
        closes="",
        label=gestures["gesture"],
    )


def _edits_in(path: Path, gestures: pd.DataFrame, written: set[str]) -> Iterator[Correction]:
    # The study's own annotation comes first, and may have a tier of the same name.
    tiers = {tier.name: tier for tier in read_textgrid(path) if articulator_of(tier)}
    if missing := sorted(written - tiers.keys()):
        raise InputError(
            f"{path} has lost its point tier {missing[0]!r}. Give the tier that name again. To "
            "discard your edits instead, delete the file."
        )
    for articulator, rows in gestures.groupby("articulator"):
        points: dict[str, list[float]] = {
            f"{label} {name}": [] for label in rows["label"] for name in NAMES
        }
        for tier in tiers.values():
            for time, _, label in tier.intervals if articulator_of(tier) == articulator else ():
                known = label if label in points else _meant(label, list(points), path, time)
                points[known].append(time)
        for name, same in rows.groupby("label"):
            for landmark in NAMES:
                label = f"{name} {landmark}"
                yield from _changes(same, landmark, points[label], f"In {path}, {label!r}")


def _meant(label: str, labels: Sequence[str], path: Path, time: float) -> str:
    alike = [known for known in labels if fold(known).replace("_", " ") == fold(label)]
    if len(found := matching(tidy(label), labels) or alike) != 1:
        raise InputError(
            f"In {path}, the point {label!r} at {time:.3f} s is not a landmark of its tier. Rename "
            f"it, or move it to a tier of your own. {offer_choices(label, labels, 'landmarks')}"
        )
    return found[0]


def _changes(
    rows: pd.DataFrame, landmark: str, times: list[float], place: str
) -> Iterator[Correction]:
    """`rows` are a recording's gestures of one label, and `times` the points that it has now."""
    from scipy.optimize import linear_sum_assignment

    was, now = rows[f"{landmark}_s"].to_numpy(), np.array(times)
    first, last = rows[["first_s", "last_s"]].to_numpy().T[:, :, None]
    outside = np.abs(now - now.clip(first, last))
    distance = np.abs(now - np.where(np.isnan(was[:, None]), (first + last) / 2, was[:, None]))
    is_unmoved = np.abs(now - was[:, None]) < UNMOVED_S
    # A point keeps its gesture if it has not moved, and otherwise stays in its token if it can.
    cost = np.where(is_unmoved, -1e10, 1e3 * outside + distance + 1e6 * (outside > NEAR_S))
    pairs = {r: p for r, p in zip(*linear_sum_assignment(cost), strict=True) if cost[r, p] < 1e6}
    if spare := sorted(set(range(len(now))) - set(pairs.values())):
        raise InputError(
            f"{place} at {now[spare[0]]:.3f} s is outside its token, or the token has another "
            "point of that name. Leave one such point in each token."
        )
    for row in range(len(rows)):
        if not is_unmoved[row, pairs[row]] if row in pairs else np.isfinite(was[row]):
            time = round(float(now[pairs[row]]), 6) if row in pairs else math.nan
            about = rows.iloc[row][list(Correction._fields[:7])]
            yield Correction._make([*about, landmark, time, round(float(was[row]), 6)])
