"""Measure how speech sounds overlap in time."""

from importlib import import_module
from typing import Any

from coartic.core.version import __version__ as __version__

# Each public name is imported on first use, so that the command line starts quickly.
_PUBLIC = {
    "errors": ["CoarticError", "InputError"],
    "core.contrast": ["Pair", "Triplet", "words_in"],
    "core.corpus": ["Corpus"],
    "core.result": ["Result"],
    "core.tier": ["Interval", "Tier"],
    "core.token": ["LoadedSignal", "LoadedTiers", "Token"],
    "core.track": ["Track"],
    "io.contrasts": ["read_contrasts"],
    "io.annotations": ["read_tiers"],
    "io.convert": ["convert_file", "write_tiers", "write_track"],
    "io.corpus": ["read_corpus", "read_files", "read_utterances"],
    "io.layout": ["Layout"],
    "io.signals": ["read_track"],
    "io.study_file": ["read_study_file"],
    "io.pronunciations": ["read_pronunciations"],
    "align.analysis": ["align_corpus"],
    "onsets.audit": ["check_corpus"],
    "features.reading": ["describe_corpus"],
    "features.formants": ["formants"],
    "io.results": ["load_result"],
    "features.mfcc": ["mfcc"],
    "onsets.analysis": ["find_onsets"],
    "onsets.methods_text": ["methods_paragraph"],
    "onsets.plots.curves": ["plot_curves"],
    "onsets.plots.estimates": ["plot_lags", "plot_means", "plot_speakers"],
    "onsets.plots.evidence": ["evidence_figure"],
    "onsets.plots.maps": ["plot_channel_map"],
    "report.write": ["save_result", "summarise"],
    "align.sphinx": ["recognise_phones"],
    "io.phone_classes": ["read_phone_classes"],
    "transitions.analysis": ["measure_transitions"],
    "transitions.plots": ["example_figure", "plot_class_map", "plot_trajectories"],
    "simulate.transitions": ["simulate_transitions"],
    "core.rate_model": ["RateModel"],
    "execution.parallel": ["running"],
    "io.rate_files": ["load_rate_model", "save_rate_model", "save_retimed"],
    "rate.dtw": ["dtw"],
    "rate.evaluation": ["evaluate_rate"],
    "rate.plots": ["plot_attention", "plot_midsagittal", "plot_phone_durations", "plot_sdat"],
    "rate.use": ["apply_rate", "train_rate"],
    "simulate.rate": ["simulate_rate"],
    "gestures.analysis": ["find_gestures"],
    "gestures.plots": ["plot_gestures"],
    "report.comparison": ["compare_onsets", "plot_comparison"],
    "simulate.gestures": ["simulate_gestures"],
    "simulate.onsets": ["simulate_onsets"],
}
_MODULE_OF = {name: module for module, names in _PUBLIC.items() for name in names}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'coartic' has no attribute {name!r}")
    return getattr(import_module(f"coartic.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
