"""The tables from which a reader can judge an onset."""

from typing import Any

import numpy as np
import pandas as pd

from coartic.features.derived import SPEED, VELOCITY
from coartic.features.kinds.mfcc import Mfcc
from coartic.features.mfcc import smooth_spectra
from coartic.features.recipe import Recipe
from coartic.onsets.describe.tables import Examinations
from coartic.onsets.detect.detection import runs_of
from coartic.onsets.estimate.rises import GRAIN_S
from coartic.onsets.infer.lags import Timing
from coartic.onsets.prepare.design import centre_within
from coartic.onsets.prepare.pair import PairData
from coartic.onsets.prepare.study import Study

WORDS: dict[str, Any] = {"word_a": "str", "word_b": "str"}
# The share of an onset's distribution that is left out of its table, at either end.
TAIL = 1e-4


def signals(study: Study) -> pd.DataFrame:
    parts = [_mean_signals(pair, study.recipe) for pair in study.pairs.values()]
    return pd.concat(parts, ignore_index=True)


def strength(examinations: Examinations) -> pd.DataFrame:
    parts = [
        pd.DataFrame(sides.columns | dict(examination.strength))
        for sides, examination in examinations.items()
    ]
    return pd.concat(parts, ignore_index=True)


def stretches(examinations: Examinations) -> pd.DataFrame:
    rows = [
        (
            *sides.columns.values(),
            *examination.pair.heard_at[run][[0, -1]],
            examination.strength["strength"][run].max(),
        )
        for sides, examination in examinations.items()
        if examination.detection.frame is not None
        for run in runs_of(examination.detection.differs)
    ]
    return _table(rows, WORDS | dict.fromkeys(["start_s", "end_s", "strength"], float))


def stability(examinations: Examinations) -> pd.DataFrame:
    rows = []
    for sides, examination in examinations.items():
        if isinstance(examination.fit, str):
            continue
        whole, without, halves, _ = examination.stability
        named = zip(examination.pair.speakers, without, strict=False)
        parts: list[Any] = [("without speaker", name, None, onset) for name, onset in named]
        parts += [
            ("half", "", n, onset) for n, both in enumerate(halves, start=1) for onset in both
        ]
        rows += [(*sides.columns.values(), *part, part[-1] - whole) for part in parts]
    labels = {"tokens": "str", "speaker": "str", "split": "Int64"}
    return _table(rows, WORDS | labels | {"onset_s": float, "move_s": float})


def distributions(timing: Timing) -> pd.DataFrame:
    rows = []
    for comparison, onset in timing.onsets.items():
        if not isinstance(onset, str):
            times, chances = onset.at_large()
            so_far, labels = (
                np.cumsum(chances),
                (comparison.triplet, *comparison.sides.columns.values()),
            )
            is_shown = (so_far > TAIL) & (so_far - chances < 1 - TAIL)
            rows += [
                (*labels, *row)
                for row in np.column_stack([times, chances / GRAIN_S])[is_shown].tolist()
            ]
    return _table(rows, {"triplet": "str"} | WORDS | {"time_s": float, "density": float})


def _table(rows: list[Any], columns: dict[str, Any]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(columns)).astype(columns)


def _mean_signals(pair: PairData, recipe: Recipe) -> pd.DataFrame:
    """Cells count equally in both means. A full set of MFCCs is shown as the spectrum it holds."""
    design, names = pair.design, list(pair.channels)
    sides = [2 * design.weights * (design.is_b == side) for side in (False, True)]
    means = np.tensordot(sides, pair.frames, 1)[:: pair.sides.sign]
    rest = centre_within(pair.frames, design.cell)
    rest -= np.multiply.outer(design.is_b - design.share_b, np.tensordot(design.contrast, rest, 1))
    errors = np.sqrt(np.tensordot(design.contrast**2, rest**2, 1) * len(rest) / (design.df - 1))
    unit = pair.productions[0].frames.unit
    units = [f"{unit}/s" if unit and name.endswith((VELOCITY, SPEED)) else unit for name in names]
    hertz = np.full(len(names), np.nan)
    if (
        len(recipe.sources.get(Mfcc(), ())) == recipe.coefficients
        and recipe.reference_rate
        and not recipe.is_wide
    ):
        cepstral = [names.index(f"c{index}") for index in range(recipe.coefficients)]
        bands, levels = smooth_spectra(np.vstack([*means[..., cepstral]]), recipe.reference_rate)
        others = [index for index in range(len(names)) if index not in cepstral]
        means = np.dstack([means[..., others], levels.reshape(2, -1, len(bands))])
        errors = np.pad(errors[:, others], [(0, 0), (0, len(bands))], constant_values=np.nan)
        names = [names[index] for index in others] + ["spectrum"] * len(bands)
        units = [units[index] for index in others] + ["dB"] * len(bands)
        hertz = np.append(hertz[others], bands.round())
    by_channel: dict[str, Any] = {"channel": names, "frequency_hz": hertz, "unit": units}
    values = {"mean_a": means[0], "mean_b": means[1], "difference": means[1] - means[0]}
    return pd.DataFrame(
        pair.sides.columns
        | {name: np.repeat(column, len(pair.times)) for name, column in by_channel.items()}
        | {"time_s": np.tile(pair.times, len(names))}
        | {name: column.T.ravel() for name, column in (values | {"difference_se": errors}).items()}
    )
