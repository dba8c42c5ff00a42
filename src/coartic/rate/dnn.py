"""The paper's nonlinear baseline: a small network from each frame to its aligned frame."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from coartic.execution.resuming import Arrays
from coartic.rate.baselines import alternate, for_each_speaker
from coartic.rate.pairs import Example
from coartic.rate.prediction import Prediction

HIDDEN, BATCH, STEPS_A_ROUND, MOST_EPOCHS_A_ROUND = 128, 256, 600, 10
LAYERS = ("first", "second", "last", "direct")


def fit_dnn(examples: Sequence[Example], speakers: int, seed: int) -> Arrays:
    """Two hidden layers beside a linear path. Each array has the speaker as its first axis."""
    import torch

    scale = np.concatenate([example.source for example in examples]).std(axis=0) + 1e-6
    generator, width = torch.Generator().manual_seed(seed), len(scale)

    def fit_one(spoken: Sequence[Example]) -> list[np.ndarray]:
        shapes = [(width, HIDDEN), (HIDDEN, HIDDEN), (HIDDEN, width), (width, width)]
        weights = [torch.randn(n + 1, m, generator=generator) / n**0.5 for n, m in shapes]
        weights[2:] = 0 * weights[2], torch.eye(width + 1, width)
        adam = torch.optim.AdamW([w.requires_grad_() for w in weights], lr=2e-3, fused=True)

        def train(source: np.ndarray, target: np.ndarray) -> list[np.ndarray]:
            x, y, unit = map(torch.as_tensor, (source / scale, target, scale))
            for _ in range(min(STEPS_A_ROUND, 1 + MOST_EPOCHS_A_ROUND * len(x) // BATCH)):
                batch = torch.randint(len(x), (BATCH,), generator=generator)
                adam.zero_grad()
                (
                    (_network(weights, x[batch]) * unit - y[batch]) / unit.mean()
                ).square().mean().backward()
                adam.step()
            adam.param_groups[0]["lr"] *= 0.6
            return [w.detach().numpy().copy() for w in weights]

        return alternate(
            spoken, train, lambda fitted, source: _network(fitted, source / scale) * scale
        )

    layers = zip(*for_each_speaker(fit_one, examples, speakers), strict=True)
    return {"scale": scale} | dict(zip(LAYERS, map(np.array, layers), strict=True))


def predict_dnn(arrays: Arrays, source: np.ndarray, speaker: int) -> Prediction:
    weights, scale = [arrays[name][speaker] for name in LAYERS], arrays["scale"]
    return Prediction.frame_by_frame(_network(weights, source / scale) * scale)


def _network(weights: Sequence[Any], x: Any) -> Any:
    """On NumPy arrays or PyTorch tensors alike. Each matrix has its bias as the last row."""

    def layer(index: int, values: Any) -> Any:
        return values @ weights[index][:-1] + weights[index][-1]

    return layer(2, layer(1, layer(0, x).clip(min=0)).clip(min=0)) + layer(3, x)
