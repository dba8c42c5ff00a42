"""AstNet at the paper's size, on one fold of the paper-size simulated corpus. Wants a GPU.

python benchmarks/astnet_gpu.py [--target slow] [--models astnet,warp] [--astnet epochs=50]

It prints each epoch's time and the scores. To time a CPU, set CUDA_VISIBLE_DEVICES to nothing.
"""

import argparse
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

import coartic
from coartic.execution.parallel import Workers
from coartic.execution.resuming import WorkStore
from coartic.rate import models
from coartic.rate.astnet.settings import astnet_settings
from coartic.rate.pairs import pair_up
from coartic.settings.rate import TrainingSettings


class Timed(WorkStore):
    """AstNet saves once an epoch."""

    def save(self, key, arrays):
        super().save(key, arrays)
        losses = arrays["losses"]
        print(f"{time.perf_counter() - BEGAN:.1f} s: epoch {len(losses) - 1}, {losses[-1]:.5f}")


def one_fold(folder, target):
    """Training and test pairs. Not the default seed, on whose corpus the models were developed."""
    table = coartic.simulate_rate(folder, size="paper", seed=7) / "utterances.csv"
    corpus = coartic.read_utterances(table)
    examples = pair_up(corpus, TrainingSettings(target=target), Workers()).examples
    return [[e for e in examples if (int(e.sentence) % 4 == 0) == test] for test in (False, True)]


def score(name, predict, examples):
    rows = []
    for example in examples:
        made, true = predict(example.source, example.speaker, example.phones), example.target
        distance, error = coartic.dtw(made.values, true)[0], abs(len(made.values) / len(true) - 1)
        sdat = made.values.std(axis=0).sum() / true.std(axis=0).sum()
        rows.append((distance, error, sdat, not made.hit_cap))
    print("| {} | {:.2f} | {:.1%} | {:.2f} | {:.1%} |".format(name, *np.mean(rows, axis=0)))


def compare(names, train, test, training):
    print("| Model | DTW | Duration error | SDAT ratio | Stopped |")
    for name in names:
        began = time.perf_counter()
        arrays = models.fit(name, train, training)
        print(f"{name} trained in {time.perf_counter() - began:.1f} s")
        for use in [name, *["astnet-generic"] * (name == "astnet")]:
            channels = test[0].source.shape[1]
            score(use, models.predictor(use, arrays, channels, training.astnet, 0), test)
        if name == "warp":
            plain = [[replace(e, phones=()) for e in part] for part in (train, test)]
            arrays = models.fit(name, plain[0], training)
            predict = models.predictor(name, arrays, channels, training.astnet, 0)
            score("warp, no phone labels", predict, plain[1])
    if torch.cuda.is_available():
        peak = torch.cuda.max_memory_reserved() / 1e9
        print(f"{torch.cuda.get_device_name()}: PyTorch held at most {peak:.1f} GB")


BEGAN = time.perf_counter()
if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", default="fast")
    parser.add_argument("--models", default="identity,affine,warp,astnet")
    parser.add_argument("--size", default="paper")
    parser.add_argument("--astnet", action="append", default=[], metavar="NAME=VALUE")
    given = parser.parse_args()
    settings = astnet_settings(given.size, dict(change.split("=") for change in given.astnet))
    with tempfile.TemporaryDirectory() as name:
        training = models.Training(5, settings, 0, Timed(Path(name, "work")))
        compare(given.models.split(","), *one_fold(Path(name, "corpus"), given.target), training)
