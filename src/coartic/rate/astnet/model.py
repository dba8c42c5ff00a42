"""AstNet's three training schemes, and its predictions."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache

import numpy as np
import torch

from coartic.errors import InputError
from coartic.execution.resuming import Arrays, WorkStore
from coartic.rate.astnet.network import AstNet
from coartic.rate.astnet.settings import AstNetSettings
from coartic.rate.astnet.training import device, in_steps, item_of, load_weights, train
from coartic.rate.pairs import Example
from coartic.rate.prediction import Prediction
from coartic.rate.timing import map_by_dtw

# Decoding stops at this multiple of the longest stretch in the training data.
CAP_MARGIN = 1.25
TUNING_RATE_SHARE = 1 / 3
FEWEST_TO_ADAPT = 2


def fit_astnet(
    examples: Sequence[Example],
    speakers: int,
    scheme: str,
    settings: AstNetSettings,
    seed: int,
    store: WorkStore,
) -> Arrays:
    """`scheme` is generic, subject or tuned. Weights are named "SPEAKER name", 0 if pooled."""
    scale = float(np.concatenate([example.source for example in examples]).std())
    items = [item_of(example, scale, settings) for example in examples]
    longest = max(len(example.target) / len(example.source) for example in examples)
    arrays = {"scale": np.array([scale]), "cap": np.array([CAP_MARGIN * longest])}
    owned = {
        s: [i for i, e in zip(items, examples, strict=True) if e.speaker == s]
        for s in range(1, speakers + 1)
    }
    adapted = {
        s: spoken
        for s, spoken in owned.items()
        if len(spoken) >= FEWEST_TO_ADAPT and scheme != "generic"
    }
    if scheme != "subject" or len(adapted) < speakers:
        adapted = {0: items} | adapted
    with _own_randomness():
        for speaker, tuned in adapted.items():
            torch.manual_seed(seed)
            net = AstNet(examples[0].source.shape[1], settings).to(device())
            epochs, rate = settings.epochs, settings.learning_rate
            if speaker and scheme == "tuned":
                load_weights(net, arrays, "0 ")
                epochs, rate = settings.tuning_epochs, rate * TUNING_RATE_SHARE
            best = train(net, tuned, epochs, rate, seed, store)
            arrays |= {f"{speaker} {name}": value for name, value in best.items()}
    return arrays


def astnet_predictor(
    arrays: Arrays, channels: int, settings: AstNetSettings, seed: int
) -> Callable[[np.ndarray, int], Prediction]:
    known = sorted({int(name.split()[0]) for name in arrays if " " in name})

    @cache
    def network(speaker: int) -> AstNet:
        load_weights(net := AstNet(channels, settings), arrays, f"{speaker} ")
        return net.to(device()).eval()

    def predict(source: np.ndarray, speaker: int) -> Prediction:
        if speaker not in known and 0 not in known:
            raise InputError("This model has a network only for each speaker. Give --speaker.")
        scale = float(arrays["scale"][0])
        cap = math.ceil(arrays["cap"][0] * len(source) / settings.frames_per_step)
        with _own_randomness():
            net = network(speaker if speaker in known else 0)
            torch.manual_seed(seed)
            steps = in_steps(source / scale, settings.encoder_stride).to(device())
            frames, attention, hit_cap = net.generate(steps, cap)
        # On average, half of the last step was padding.
        length = max(2, len(frames) - (settings.frames_per_step - 1) // 2)
        values = np.resize(frames.cpu().numpy() * scale, (length, channels))
        return Prediction(values, map_by_dtw(source, values), hit_cap, attention.cpu().numpy())

    return predict


@contextmanager
def _own_randomness() -> Iterator[None]:
    """Leaves the caller's random state alone. Denormal gradients would slow a CPU many times."""
    torch.set_flush_denormal(True)
    try:
        with torch.random.fork_rng():
            yield
    finally:
        torch.set_flush_denormal(False)
