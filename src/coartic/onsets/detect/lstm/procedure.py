"""The paper's procedure: random 7:3 splits, and a fresh network for every length of signal."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from coartic.core.track import CEPSTRAL
from coartic.execution.parallel import Workers
from coartic.execution.resuming import Arrays, WorkStore, fingerprint
from coartic.execution.seeds import random_stream
from coartic.features.deltas import DELTA_REACH, centred_deltas
from coartic.onsets.detect.detection import PAPER_THRESHOLD, Curves, Detection, detect_across_splits
from coartic.onsets.detect.lstm.network import classify
from coartic.onsets.prepare.design import Design, centre_within
from coartic.onsets.prepare.pair import PairData
from coartic.settings.onsets import OnsetSettings

SHORTEST = 5
TRAINING_SHARE = 0.7
NETWORKS_A_TASK = 10


class LstmOutcome(NamedTuple):
    """`accuracy` has shape (trials, lengths)."""

    detection: Detection
    accuracy: np.ndarray


class _Trial(NamedTuple):
    name: str
    number: int
    features: np.ndarray
    design: Design
    is_training: np.ndarray

    @property
    def batches(self) -> list[range]:
        """Every length of signal, in lots that are worth saving or sending to another machine."""
        lengths = range(SHORTEST, self.features.shape[1] + 1)
        return [
            lengths[at : at + NETWORKS_A_TASK] for at in range(0, len(lengths), NETWORKS_A_TASK)
        ]


def chop_lstm(
    pairs: Sequence[PairData], settings: OnsetSettings, seed: int, workers: Workers
) -> list[LstmOutcome]:
    """Train every network of every pair as one queue, so that no core waits."""
    trials = [_draw_trials(pair, settings.trials, seed) for pair in pairs]
    tasks = [(trial, lengths) for group in trials for trial in group for lengths in trial.batches]
    outputs = iter(
        workers.map(
            partial(_run_batch, seed=seed, store=workers.store),
            tasks,
            stage=f"Training {sum(len(lengths) for _, lengths in tasks):,} networks",
            costs=[sum(lengths) * len(trial.features) for trial, lengths in tasks],
        )
    )
    outcomes = []
    for pair, group in zip(pairs, trials, strict=True):
        accuracies, scores, peaks, smallest = [], [], [], []
        for trial in group:
            logits = np.hstack([next(outputs) for _ in trial.batches])
            held_out = pair.design.subset(~trial.is_training)
            rng = random_stream(seed, "shuffles", trial.name, trial.number)
            score = _scores(logits, held_out, held_out.relabellings(settings.permutations, rng))
            accuracies.append(_balanced_accuracy(logits, trial))
            scores.append(score[:, 0])
            peaks.append(score[:, 1:].max(axis=0))
            smallest.append(held_out.smallest_p)
        accuracy = np.array(accuracies)
        spread = accuracy.std(axis=0) / np.sqrt(len(group) - 1) if len(group) > 1 else np.nan
        # A centred delta has heard DELTA_REACH frames beyond its own.
        heard_at = pair.heard_at[SHORTEST - 1 + DELTA_REACH :]
        error = np.broadcast_to(spread, heard_at.shape)
        curves = Curves(heard_at, accuracy.mean(axis=0), error, np.mean(scores, axis=0))
        detection = detect_across_splits(curves, np.array(peaks), settings.alpha, min(smallest))
        outcomes.append(LstmOutcome(detection, accuracy))
    return outcomes


def paper_rule(accuracy: np.ndarray, times: np.ndarray) -> dict[str, Any]:
    """The longest signal at which accuracy is at or below 0.6, as it is for every shorter one."""
    above = np.flatnonzero(accuracy > PAPER_THRESHOLD + 1e-9)
    if len(above) and above[0] > 0:
        return {"onset_s": times[above[0] - 1], "frames": SHORTEST + above[0] - 1, "note": ""}
    note = "above 0.6 from the shortest signal on" if len(above) else "never above 0.6"
    return {"onset_s": np.nan, "frames": None, "note": note}


def paper_features(pair: PairData) -> np.ndarray:
    """Frames less one mean for each speaker, beside their centred deltas."""
    frames = pair.frames.astype(float)
    for speaker in np.unique(pair.design.speaker):
        is_speaker = pair.design.speaker == speaker
        frames[is_speaker] -= frames[is_speaker].mean(axis=(0, 1))
    # The paper leaves MFCCs unscaled, but hertz or millimetres would saturate the gates.
    if pair.productions[0].frames.unit != CEPSTRAL:
        spread = frames.std(axis=(0, 1))
        frames /= np.where(spread > 0, spread, 1)
    deltas = centred_deltas(frames)
    return np.concatenate([frames[:, : deltas.shape[1]], deltas], axis=2, dtype=np.float32)


def _draw_trials(pair: PairData, count: int, seed: int) -> list[_Trial]:
    features, blocks = paper_features(pair), np.unique(pair.design.block)
    size = min(round(TRAINING_SHARE * len(blocks)), len(blocks) - 1)
    trials = []
    for number in range(count):
        chosen = random_stream(seed, "split", pair.sides.ordered.name, number).permutation(blocks)[
            :size
        ]
        is_training = np.isin(pair.design.block, chosen)
        trials.append(_Trial(pair.sides.ordered.name, number, features, pair.design, is_training))
    return trials


def _run_batch(task: tuple[_Trial, range], seed: int, store: WorkStore) -> np.ndarray:
    trial, lengths = task
    data = trial.features[:, : lengths[-1]], trial.design.is_b, trial.design.weights
    key = fingerprint(trial.name, trial.number, trial.is_training, *data, lengths, seed)

    def train() -> Arrays:
        return {"logits": np.column_stack([_held_out_logits(trial, n, seed) for n in lengths])}

    return store.once(key, train)["logits"]


def _held_out_logits(trial: _Trial, length: int, seed: int) -> np.ndarray:
    chopped, is_training = trial.features[:, :length], trial.is_training
    weights = trial.design.weights[is_training]
    return classify(
        chopped[is_training],
        trial.design.is_b[is_training],
        weights / weights.mean(),
        chopped[~is_training],
        random_stream(seed, "network", trial.name, trial.number, length),
    )


def _balanced_accuracy(logits: np.ndarray, trial: _Trial) -> np.ndarray:
    is_b, weights = (x[~trial.is_training] for x in (trial.design.is_b, trial.design.weights))
    weights = weights / np.bincount(is_b, weights)[is_b.astype(int)]
    return weights @ ((logits > 0) == is_b[:, None]) / weights.sum()


def _scores(logits: np.ndarray, design: Design, labels: np.ndarray) -> np.ndarray:
    """Shape (lengths, labellings): correlations of output and word, within cells."""
    outputs, targets = centre_within(logits, design.cell), labels - design.share_b[:, None]
    size = np.linalg.norm(outputs, axis=0)[:, None] * np.linalg.norm(targets[:, 0])
    return outputs.T @ targets / np.where(size > 0, size, 1)
