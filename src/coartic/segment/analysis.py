"""From recordings and their prompts to a token table."""

import inspect
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from coartic.core.corpus import Reading
from coartic.core.result import Result
from coartic.errors import InputError
from coartic.execution.parallel import Workers
from coartic.io.corrections import MARKS, TEXTGRID_FOLDER, Corrections, read_corrections
from coartic.io.marked_textgrids import safe_path
from coartic.io.output_folder import SIMULATION_RECORD
from coartic.io.prompts import read_scripts
from coartic.segment import tables
from coartic.segment.carrying import carry_marks
from coartic.segment.example import REACH_S, Example, read_example
from coartic.segment.labelling import label
from coartic.segment.misfit import NO_SPEECH
from coartic.segment.recording import Recording, Utterance, listen
from coartic.settings.binding import describe_options, require_known
from coartic.settings.options import listed
from coartic.settings.segment import SegmentSettings
from coartic.spelling import fold


def segment_recordings(
    recordings: str | Path | Sequence[str | Path],
    prompts: str | Path,
    *,
    corrections: str | Path | None = None,
    **options: Any,
) -> Result:
    """Find the utterances in recordings of any language, and match them to their prompts.

    Args:
        recordings: Audio files or folders of them. If empty, those that the prompt table names.
        corrections: The folder of an earlier run, whose TextGrids may have been corrected.

    Returns:
        The tables `tokens`, `segments` and `recordings`. `save_result` also writes TextGrids.
    """
    require_known(options, SegmentSettings, "segment_recordings")
    settings = SegmentSettings(prompts=prompts, **options)
    if not settings.prompts:
        raise InputError("There is no list of prompts. Give --prompts, a table with a column word.")
    table, workers = Path(settings.prompts), Workers(settings.jobs, settings.progress)
    scripts, reading = read_scripts(table, list(map(Path, listed(recordings))), settings.layout)
    taken: set[str] = set()
    textgrids = [f"{TEXTGRID_FOLDER}/{safe_path(s.name, taken)}.TextGrid" for s in scripts]
    corrected = [
        read_corrections(Path(corrections, name), script.audio.duration)
        if corrections
        else Corrections()
        for script, name in zip(scripts, textgrids, strict=True)
    ]
    pause, store = settings.pause, workers.store
    heard = workers.map(
        lambda task: listen(*task, pause, store),
        list(zip(scripts, corrected, strict=True)),
        stage="Finding utterances",
        costs=[script.audio.duration + 1 for script in scripts],
    )
    if not any(recording.utterances for recording in heard):
        raise InputError(f"No speech was found in {scripts[0].audio.path}. {NO_SPEECH}")
    example = read_example(Path(settings.example), heard) if settings.example else None
    label(heard, table, workers, in_order=settings.in_order)
    if example:
        carry_marks(example, heard, workers)
    for recording in heard:
        _correct_marks(recording, has_example=example is not None)
    inputs = [table, *(script.audio.path for script in scripts)]
    inputs += [Path(settings.example)] if settings.example else []
    inputs += filter(Path.is_file, [table.with_name(SIMULATION_RECORD)])
    return Result.of(
        "segments",
        {
            "tokens": tables.token_table(heard),
            "segments": tables.segment_table(heard),
            "recordings": tables.recording_table(heard, textgrids),
            "tiers": tables.tier_table(heard),
            "sketches": tables.sketch_table(heard, with_audio=settings.audio),
        },
        settings.record,
        0,
        excluded=list(tables.exclusions(heard)),
        inputs=inputs,
        reading=Reading([*reading.lines, *_describe(example)], reading.unused),
    )


segment_recordings.__doc__ = (
    f"{inspect.getdoc(segment_recordings)}\n\n{describe_options(SegmentSettings)}"
)


def _correct_marks(recording: Recording, *, has_example: bool) -> None:
    """The user's points replace the carried ones of the same name, in the nearest utterance."""
    corrections, utterances = recording.corrections, recording.utterances

    def owner(time: float) -> Utterance | None:
        distances = [max(item.start - time, time - item.end) for item in utterances]
        nearest = min(distances, default=2 * REACH_S)
        return utterances[distances.index(nearest)] if nearest <= REACH_S else None

    for time, _, name in corrections.touched.get(MARKS, ()):
        if item := owner(time):
            item.marks.pop(fold(name), None)
    for time, _, name in corrections.items(MARKS):
        if (item := owner(time)) and (name := fold(name)).startswith((*tables.TIMES, "mark_")):
            item.marks[name] = time
    for item in (item for item in utterances if item.word):
        start, end = item.marks.get("start", item.start), item.marks.get("end", item.end)
        if has_example and "start" not in item.marks:
            item.word, item.note = "", "Its start mark was removed. Put back a point called start."
        elif not has_example and "start" in item.marks:
            item.note = "It starts at your mark, and the others where speech does. Give --example."
        if end <= start:
            item.word, item.note = "", "Its end is not after its start. Check its marks."
        elif not start <= item.marks.get("landmark", start) <= end:
            item.marks = {k: v for k, v in item.marks.items() if not k.startswith("landmark")}
            item.note = item.note or "Its landmark fell outside it, and was left empty."


def _describe(example: Example | None) -> list[str]:
    if not example:
        return ["Tokens run from the beginning of speech to its end."]
    marks = ", ".join(f"{name} at {time:g} s" for name, time in example.marks.items())
    return [f"Marks carried from {example.audio.path.name}: {marks}."]
