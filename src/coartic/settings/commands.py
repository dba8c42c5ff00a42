"""Which options each section of a study file can hold."""

from typing import Any

from coartic.settings.gestures import GestureSettings
from coartic.settings.layout import FileLayout, FolderLayout, Layout
from coartic.settings.onsets import OnsetSettings
from coartic.settings.options import (
    NUMBER,
    PATH,
    SWITCH,
    TEXT,
    Declared,
    Form,
    declarations,
    listed,
)
from coartic.settings.rate import EvaluationSettings, TrainingSettings
from coartic.settings.segment import SegmentSettings
from coartic.settings.shared import AlignSettings, CheckSettings, MeasureSettings
from coartic.settings.transitions import TransitionSettings

SECTIONS: dict[str, tuple[Any, ...]] = {
    "onsets": (Layout, OnsetSettings),
    "measure": (Layout, MeasureSettings),
    "check": (Layout, CheckSettings),
    "gestures": (Layout, GestureSettings),
    "transitions": (FolderLayout, TransitionSettings),
    "rate": (FolderLayout, EvaluationSettings, TrainingSettings),
    "align": (FolderLayout, AlignSettings),
    "segment": (SegmentSettings,),
    "convert": (FileLayout,),
}


def _rows(width: int) -> Form:
    def read(value: Any) -> list[list[str]]:
        rows = listed(value) if all(isinstance(row, list | tuple) for row in value) else [value]
        if any(isinstance(row, str) or len(row) != width for row in rows):
            raise ValueError
        return [list(map(str, row)) for row in rows]

    return Form(list[tuple[(str,) * width]], f"{width} words at a time", from_text=read)  # type: ignore[misc]


# Options of commands, for which Python has arguments or functions of their own.
OF_COMMANDS = {
    "input": Declared(PATH, "", "", "", ()),
    "pairs": Declared(_rows(2), "Two words. Pool words as bee+dee. Repeatable.", "pair", "A B", ()),
    "triplets": Declared(
        _rows(3), "A-B is the vowel pair, B-C the consonant pair.", "triplet", "A B C", ()
    ),
    "recognise": Declared(SWITCH, "Add phone recognition accuracy (extra align).", "", "", ()),
    "speaker": Declared(TEXT, "Whose model to use.  [default: pooled]", "", "", ()),
    "factor": Declared(
        NUMBER, "Speaking rate against the input's.  [default: as learnt]", "", "", ()
    ),
    "tiers": Declared(SWITCH, "Take an MVIEW file's labels.", "", "", ()),
    "out": Declared(PATH, "The folder for what is written.", "", "DIR", ()),
    "scheduler": Declared(TEXT, "Run on this Dask scheduler (extra cluster).", "", "ADDRESS", ()),
}


def options_in(*sections: str) -> dict[str, Declared]:
    kinds = (kind for section in sections for kind in SECTIONS[section])
    every = {name: item for kind in kinds for name, item in declarations(kind).items()}
    return {name: item for name, item in every.items() if item.form.typed} | OF_COMMANDS
