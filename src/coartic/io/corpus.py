"""Reading a study, whichever way it is laid out."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from coartic.core.corpus import Corpus, Origin
from coartic.core.token import Token
from coartic.errors import InputError, match_name, offer_choices
from coartic.io.corrections import TEXTGRID_FOLDER
from coartic.io.descriptions import Descriptions
from coartic.io.dialogues import part_speakers
from coartic.io.output_folder import SIMULATION_RECORD
from coartic.io.segmented import TOKEN_TABLE, is_segmented, whole_recordings
from coartic.io.signals import signals_in
from coartic.io.spans import choose_and_cut
from coartic.io.study_file import read_sections, with_files_read
from coartic.io.table import read_table
from coartic.io.text import require_file
from coartic.io.token_rows import COLUMNS, describe_columns, require_no_lookalike
from coartic.io.token_table import corpus_from_token_table
from coartic.io.track_table import corpus_from_track_table
from coartic.io.utterances import utterances_in_folder, with_descriptions, with_neighbouring_files
from coartic.io.word_tokens import cut_words
from coartic.settings.binding import require_known
from coartic.settings.commands import SECTIONS
from coartic.settings.layout import Layout
from coartic.settings.options import declarations
from coartic.spelling import first_spellings

CUTTING = ("words", "after", "start", "end", "offset", "duration")


def read_corpus(
    path: str | Path, *, study: str | Path | None = None, command: str = "", **layout: Any
) -> Corpus:
    """Tokens of words, from a token table, a track table or a folder of annotated recordings.

    Args:
        path: A CSV, TSV or workbook, or a folder. Recordings are relative to a table.
        study: A study file. Its options hold here and in every analysis of the corpus.
        command: Whose section of that file gives the layout, if they differ; by default onsets.
        layout: Options of `Layout`, which override the study file's.

    Example:
        >>> corpus = coartic.read_corpus("tokens.csv")
        >>> corpus = coartic.read_corpus("recordings", tier="words", words=["bar", "bee", "dee"])
    """
    return _from_study(_read_tokens, _path(path), _Study.of(study, command or "onsets", layout))


def read_utterances(
    path: str | Path, *, study: str | Path | None = None, command: str = "", **layout: Any
) -> Corpus:
    """A token for each whole recording of a folder, or each row of a table, with its labels.

    Takes the options of `read_corpus`, but for those that cut words. `command` is by default
    transitions. The folder that `segment` wrote gives its recordings, with its TextGrids.
    """
    _refuse(layout, CUTTING, "is for cutting words, and these are whole recordings")
    path = _path(path)
    if command == "align" and path.name == TOKEN_TABLE and is_segmented(path.parent):
        path = path.parent
    return _from_study(_read_whole, path, _Study.of(study, command or "transitions", layout))


def corpus_from_table(path: Path, given: dict[str, Any], text: str | None = None) -> Corpus:
    """`text` stands in for the file."""
    _refuse(given, ("tier", "start", "end"), "is for folders, and a table gives its own times")
    layout = _layout(given)
    corpus = choose_and_cut(_read_table(path, layout, ("file", "word"), text), layout)
    return corpus if text is None else replace(corpus, sources=corpus.sources[1:])


class _Study(NamedTuple):
    """A study file's options for each command, and the layout that overrides them."""

    sections: dict[str, dict[str, Any]]
    command: str
    overrides: dict[str, Any]

    @classmethod
    def of(cls, path: str | Path | None, command: str, overrides: dict[str, Any]) -> "_Study":
        command = match_name(command, SECTIONS, "command", place="coartic")
        return cls(read_sections(_path(path)) if path else {}, command, overrides)

    def layout_for(self, command: str) -> dict[str, Any]:
        saved = self.sections.get(command, {})
        return {k: v for k, v in saved.items() if k in declarations(Layout)} | self.overrides

    def options_for(self, command: str) -> dict[str, Any]:
        if self.layout_for(command) != self.layout_for(self.command):
            raise InputError(
                f"The study file lays the corpus out differently for {command} than for "
                f'{self.command}. Read it again with command="{command}".'
            )
        options, _ = with_files_read(self.sections.get(command, {}))
        if "train" in options:
            options["train"] = read_utterances(options["train"], **self.layout_for(command))
        if options.get("recognise"):
            options["recogniser"] = import_module("coartic").recognise_phones
        return options


def _path(path: Any) -> Path:
    if not isinstance(path, str | PathLike):
        raise InputError(
            f"A {type(path).__name__} is not a path. For a DataFrame, use Corpus.from_frame."
        )
    return Path(path)


def _from_study(
    read: Callable[[Path, dict[str, Any]], Corpus], path: Path, study: _Study
) -> Corpus:
    given = study.layout_for(study.command)
    corpus = _finished(read(path, given), path if path.is_dir() else path.parent)
    return replace(corpus, origin=Origin(path, _layout(given), corpus.tokens, study.options_for))


def _read_tokens(path: Path, given: dict[str, Any]) -> Corpus:
    if not path.is_dir():
        require_file(path)
        return corpus_from_table(path, given)
    if "end" in given and given.get("duration"):
        raise InputError("Both end and duration are given. Keep one of them.")
    return cut_words(_read_folder(path, layout := _layout(given)), layout)


def _read_whole(path: Path, given: dict[str, Any]) -> Corpus:
    if is_segmented(path):
        labels = Path(given.get("annotations") or path / TEXTGRID_FOLDER)
        rows = _read_table(path / TOKEN_TABLE, _layout(given | {"annotations": labels}), ("file",))
        return whole_recordings(rows, path, labels)
    if path.is_dir():
        return _read_folder(path, _layout(given))
    corpus = _read_table(path, layout := _layout(given), ("file",))
    return part_speakers(corpus, layout, any(token.speaker for token in corpus.tokens))


def read_files(paths: Iterable[str | Path], **layout: Any) -> Corpus:
    """A token for each recording that is named, with the labels that lie beside it."""
    options, tokens = _layout(layout), []
    for path in map(Path, paths):
        require_file(path)
        speaker = Descriptions(options).of((path.stem,))["speaker"]
        tokens.append(Token(str(path), "", signals_in(path, options), speaker, recording=path.stem))
    return with_neighbouring_files(_requiring_use(Corpus(tokens), options), options)


def _finished(corpus: Corpus, folder: Path) -> Corpus:
    """Each speaker gets one spelling. A simulator's record joins the inputs, for the report."""
    names = first_spellings(token.speaker for token in corpus.tokens)
    if any(name != first for name, first in names.items()):
        tokens = tuple(replace(token, speaker=names[token.speaker]) for token in corpus.tokens)
        corpus = replace(corpus, tokens=tokens)
    record = folder / SIMULATION_RECORD
    return corpus.with_sources([record]) if record.is_file() else corpus


def _layout(given: dict[str, Any]) -> Layout:
    require_known(given, Layout, "Reading")
    return Layout(**given)


def _refuse(given: dict[str, Any], names: Iterable[str], reason: str) -> None:
    for name in names:
        if given.get(name):
            raise InputError(f"The option {name} {reason}. Leave it out.")


def _requiring_use(corpus: Corpus, layout: Layout) -> Corpus:
    """An option that cannot apply is an error, because the user believes that it does."""
    signals, given = [s for token in corpus.tokens for s in token.signals], vars(layout)
    tracks = [signal for signal in signals if not signal.is_audio]
    if signals and len(tracks) == len(signals):
        _refuse(given, ["audio_channel"], "is for audio, and there is none")
    if signals and not tracks:
        _refuse(given, ["sensor_count", "sensors", "axes"], "is for tracks, and there are none")
    if signals and layout.sample_rate and layout.time_unit != "samples":
        rates = []
        for signal in {track.path and track.path.suffix: track for track in tracks}.values():
            rates.append(layout.sample_rate)
            with suppress(InputError):
                rates[-1] = signal.read(None, None).rate
        if all(abs(rate / layout.sample_rate - 1) > 0.01 for rate in rates):
            _refuse(given, ["sample_rate"], "is for files that state no rate, and these all do")
    return corpus


def _read_folder(path: Path, layout: Layout) -> Corpus:
    corpus = _requiring_use(utterances_in_folder(path, layout), layout)
    if all(signal.is_audio for token in corpus.tokens for signal in token.signals):
        names = ["time_unit", *["columns"] * (not layout.metadata)]
        _refuse(vars(layout), names * bool(corpus.tokens), "is for tables, and there are none")
    return part_speakers(corpus, layout, bool(Descriptions(layout).speaker_from))


def _read_table(
    path: Path, layout: Layout, required: tuple[str, ...], text: str | None = None
) -> Corpus:
    for name in layout.columns:
        if name not in COLUMNS:
            raise InputError(
                f"There is no column {name!r} to map. " + offer_choices(name, COLUMNS, "columns")
            )
    table = read_table(
        path,
        columns=COLUMNS,
        required=required,
        renamed=layout.columns,
        fast_numbers_with="time",
        text=text,
    )
    speaker_from = Descriptions(layout).speaker_from
    require_no_lookalike(table, [*layout.columns, *["speaker"] * bool(speaker_from)])
    corpus = (corpus_from_track_table if "time" in table else corpus_from_token_table)(
        table, layout
    )
    corpus = replace(corpus, notes=[*describe_columns(table, layout, speaker_from), *corpus.notes])
    return with_neighbouring_files(
        with_descriptions(_requiring_use(corpus, layout), layout), layout
    )
