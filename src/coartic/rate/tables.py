"""The outcomes of a rate evaluation as tidy tables."""

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher

import numpy as np
import pandas as pd

from coartic.bootstrap import ClusterBootstrap, holm
from coartic.rate.pairs import RATE, Paired
from coartic.rate.scoring import SCORES

ALL, SOURCE, TARGET = "all", "source", "target"
QUANTILES = {"p05": 5, "q1": 25, "median": 50, "q3": 75, "p95": 95}


def scores(utterances: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Each score, and its change from identity on the same utterances. Sentences are resampled."""
    base = utterances.query("model == 'identity'").set_index("utterance")
    both = pd.concat([utterances, utterances.assign(speaker=ALL)], ignore_index=True)
    grouped, units = (
        both.groupby(["speaker", "model"], sort=False),
        ClusterBootstrap(both["sentence"], rng),
    )
    table = grouped.agg(
        n=("dtw", "size"), dtw_sd=("dtw", "std"), stopped=("stopped", "mean")
    ).reset_index()
    for name in SCORES:
        values = both[name].to_numpy()
        for column, series in (
            (name, values),
            (f"{name}_change", values - both["utterance"].map(base[name])),
        ):
            found = units.means(np.asarray(series), grouped.ngroup().to_numpy(), len(table))
            table[[column, f"{column}_low", f"{column}_high"]] = found[["mean", "low", "high"]]
    first = ["speaker", "model", "n", *SCORES]
    table = table[[*first, *table.columns.drop(first)]]
    return table.sort_values(
        "speaker", key=lambda s: s.where(s != ALL, "\U0010ffff"), kind="stable"
    )


def sdat(spreads: Mapping[str, np.ndarray], channels: Sequence[str]) -> pd.DataFrame:
    """The spread over utterances of each channel's SD: the paper's figure 3."""
    parts = [
        pd.DataFrame(
            {"model": name, "channel": channels, "mean": values.mean(axis=0)} | _quantiles(values)
        )
        for name, values in spreads.items()
    ]
    return pd.concat(parts, ignore_index=True)


def phone_durations(
    paired: Paired, edges: Mapping[str, Sequence[np.ndarray]], rng: np.random.Generator
) -> pd.DataFrame:
    """The paper's figure 4, with a paired test of each model's durations against the true ones."""
    labels, sentences = [], []
    durations: dict[str, list[float]] = {name: [] for name in (SOURCE, TARGET, *edges)}
    for index, (first, second) in enumerate(paired.tokens):
        source, target = paired.utterances[first].phones, paired.utterances[second].phones
        match = SequenceMatcher(None, [p.label for p in source], [p.label for p in target], False)
        same = [
            (source[a + k], target[b + k])
            for a, b, n in match.get_matching_blocks()
            for k in range(n)
        ]
        spans = np.array([[*before[:2], *after[:2]] for before, after in same]).reshape(-1, 4)
        labels += [before.label for before, _ in same]
        sentences += [first.metadata["sentence"]] * len(same)
        made = {SOURCE: spans[:, :2], TARGET: spans[:, 2:]}
        made |= {
            n: np.interp(spans[:, :2], np.arange(len(e[index])), e[index]) for n, e in edges.items()
        }
        for name, times in made.items():
            durations[name] += ((times[:, 1] - times[:, 0]) / RATE).tolist()
    if not labels:
        return pd.DataFrame({"model": [], "phone": []}, dtype=str)
    phone, names = pd.factorize(pd.Series(labels), sort=True)
    units, parts = ClusterBootstrap(sentences, rng), []
    for name, lengths in durations.items():
        values = np.array(lengths)
        test = units.means(values - durations[TARGET], phone, len(names))
        table = pd.DataFrame([_quantiles(values[phone == number]) for number in range(len(names))])
        table = table.add_suffix("_s").assign(
            error_s=test["mean"], p_value=holm(test["p_value"].to_numpy())
        )
        parts.append(pd.DataFrame({"model": name, "phone": names, "n": test["n"]}).join(table))
    return pd.concat(parts, ignore_index=True)


def example(tracks: Mapping[str, np.ndarray], channels: Sequence[str]) -> pd.DataFrame:
    """One utterance's source, target and predictions, in long form."""
    parts = [
        pd.DataFrame(
            {
                "model": name,
                "channel": np.tile(channels, len(values)),
                "time_s": np.repeat(np.arange(len(values)) / RATE, len(channels)),
                "value": values.ravel().astype(float),
            }
        )
        for name, values in tracks.items()
    ]
    return pd.concat(parts, ignore_index=True)


def attention(maps: Mapping[str, np.ndarray], made_s: float, taken_s: float) -> pd.DataFrame:
    """The same utterance's attention weights above 0.01."""
    rows = [
        (name, step * made_s, place * taken_s, float(weights[step, place]))
        for name, weights in maps.items()
        for step, place in np.argwhere(weights > 0.01)
    ]
    return pd.DataFrame(rows, columns=["model", "output_s", "input_s", "weight"])


def _quantiles(values: np.ndarray) -> dict[str, np.ndarray]:
    return {name: np.percentile(values.astype(float), q, axis=0) for name, q in QUANTILES.items()}
