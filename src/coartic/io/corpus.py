"""Reading a study, whichever way it is laid out."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from coartic.core.corpus import Corpus
from coartic.core.names import as_names
from coartic.core.token import Token
from coartic.errors import InputError, match_name, offer_choices
from coartic.io.descriptions import Descriptions
from coartic.io.dialogues import part_speakers
from coartic.io.layout import Layout
from coartic.io.output_folder import SIMULATION_RECORD
from coartic.io.signals import signals_in
from coartic.io.spans import choose_and_cut
from coartic.io.study_file import read_study_file
from coartic.io.table import read_table
from coartic.io.text import require_file
from coartic.io.token_rows import COLUMNS, describe_columns, require_no_lookalike
from coartic.io.token_table import corpus_from_token_table
from coartic.io.track_table import corpus_from_track_table
from coartic.io.utterances import utterances_in_folder, with_descriptions, with_neighbouring_files
from coartic.io.word_tokens import cut_words
from coartic.spelling import first_spellings

CUTTING = ("words", "after", "start", "end", "offset", "duration")


def read_corpus(path: str | Path, *, study: str | Path | None = None, **layout: Any) -> Corpus:
    """Tokens of words, from a token table, a track table or a folder of annotated recordings.

    Args:
        path: A CSV, TSV or workbook, or a folder. Recordings are relative to a table.
        study: A study file, from which the options of `Layout` are taken.
        layout: Options of `Layout`, which override the study file's.

    Example:
        >>> corpus = coartic.read_corpus("tokens.csv")
        >>> corpus = coartic.read_corpus("recordings", tier="words", words=["bar", "bee", "dee"])
    """
    path, given = Path(path), _saved(study) | layout
    options = _layout(given)
    if path.is_dir():
        if "end" in given and options.duration:
            raise InputError("Both end and duration are given. Keep one of them.")
        return _finished(cut_words(_read_folder(path, options), options), path)
    require_file(path)
    _refuse(given, ("tier", "start", "end"), "is for folders, and a table gives its own times")
    corpus = choose_and_cut(_read_table(path, options, ("file", "word")), options)
    return _finished(corpus, path.parent)


def read_utterances(path: str | Path, *, study: str | Path | None = None, **layout: Any) -> Corpus:
    """A token for each whole recording of a folder, or each row of a table, with its labels.

    Takes the options of `read_corpus`, but for those that cut words.
    """
    _refuse(layout, CUTTING, "is for cutting words, and these are whole recordings")
    path, options = Path(path), _layout(_saved(study) | layout)
    if path.is_dir():
        return _finished(_read_folder(path, options), path)
    corpus = _read_table(path, options, ("file",))
    is_stated = any(token.speaker for token in corpus.tokens)
    return _finished(part_speakers(corpus, options, is_stated), path.parent)


def read_files(paths: Iterable[str | Path], **layout: Any) -> Corpus:
    """A token for each recording that is named, with the labels that lie beside it."""
    options, tokens = Layout(**layout), []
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
    return replace(corpus, sources=(*corpus.sources, record)) if record.is_file() else corpus


def _saved(study: str | Path | None) -> dict[str, Any]:
    saved = read_study_file(study) if study else {}
    return {field.name: saved[field.name] for field in fields(Layout) if field.name in saved}


def _layout(given: dict[str, Any]) -> Layout:
    for name in given:
        match_name(name, [field.name for field in fields(Layout)], "option", place="Reading")
    lists: dict[str, Any] = {name: as_names(given.get(name, ())) for name in ("words", "after")}
    return Layout(**given | lists)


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
        for signal in {own.path and own.path.suffix: own for own in tracks}.values():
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


def _read_table(path: Path, layout: Layout, required: tuple[str, ...]) -> Corpus:
    for name in layout.columns:
        if name not in COLUMNS:
            raise InputError(
                f"There is no column {name!r} to map. " + offer_choices(name, COLUMNS, "columns")
            )
    table = read_table(
        path, columns=COLUMNS, required=required, renamed=layout.columns, fast_numbers_with="time"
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
