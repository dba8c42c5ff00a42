"""The paper's network: its sizes, its starting weights and its dropout."""

import numpy as np

from coartic.onsets.detect.lstm.lanes import aligned_rows
from coartic.onsets.detect.lstm.layer import Direction
from coartic.onsets.detect.lstm.products import ROW_STEP
from coartic.onsets.detect.lstm.training import Network, predict, train

UNITS = (15, 20)
DROPOUT = (0.2, 0.3)
EPOCHS = 30


def classify(
    training: np.ndarray,
    is_b: np.ndarray,
    weights: np.ndarray,
    held_out: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Train a fresh network, and return its log odds of the second word for `held_out`.

    Frames have shape (tokens, steps, channels). `weights` average one.
    """
    training, held_out = (np.ascontiguousarray(x, np.float32) for x in (training, held_out))
    count, steps, channels = training.shape
    net = new_network(channels, steps, rng)
    orders = rng.permuted(np.tile(np.arange(count), (EPOCHS, 1)), axis=1)
    masks = dropout_masks(net, (EPOCHS, count), rng)
    train(net, training, is_b.astype(np.float32), weights.astype(np.float32), orders, masks)
    return predict(net, held_out, np.ones((len(held_out), masks.shape[-1]), np.float32))


def dropout_masks(net: Network, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """A factor for each input of each direction, which holds for a whole sequence."""
    rates = np.repeat(np.repeat(DROPOUT, 2), [layer.width for layer in net.layers])
    rates = rates.astype(np.float32)
    return (rng.random((*shape, len(rates)), np.float32) >= rates) / (1 - rates)


def new_network(channels: int, steps: int, rng: np.random.Generator) -> Network:
    """Initialised as Keras does: Glorot inputs, orthogonal recurrence, a forget bias of one."""
    inputs = (channels, channels, UNITS[0], UNITS[0])
    units = (UNITS[0], UNITS[0], UNITS[1], UNITS[1])
    # Inputs added to fill a block are always zero, so they neither act nor learn.
    widths = [count + -count % ROW_STEP for count in inputs]
    sizes = [n for w, u in zip(widths, units, strict=True) for n in ((w + u) * 4 * u, 4 * u)]
    parameters, gradient = np.zeros((2, sum(sizes) + UNITS[1] + 1), np.float32)
    values, slopes = np.split(parameters, np.cumsum(sizes)), np.split(gradient, np.cumsum(sizes))
    layers = []
    for index, (used, width, size) in enumerate(zip(inputs, widths, units, strict=True)):
        weights, bias = values[2 * index].reshape(-1, 4 * size), values[2 * index + 1]
        weights[:used] = _glorot(used, 4 * size, rng)
        basis, triangle = np.linalg.qr(rng.standard_normal((4 * size, size)))
        weights[width:] = (basis * np.sign(np.diag(triangle))).T
        bias[size : 2 * size] = 1
        layers.append(
            Direction(
                width, size, index % 2 == 1, weights.ravel(), bias,
                slopes[2 * index], slopes[2 * index + 1],
                mask=aligned_rows(width),
                seen=aligned_rows((steps + 1) * (width + size)),
                gates=aligned_rows(steps * 4 * size),
                cells=aligned_rows((steps + 1) * size),
                carry=aligned_rows(width + 6 * size),
            )
        )  # fmt: skip
    values[-1][:-1] = _glorot(UNITS[1], 1, rng)[:, 0]
    buffers = (
        aligned_rows(steps * widths[0]),
        aligned_rows(steps * UNITS[0]),
        aligned_rows(UNITS[1]),
    )
    return Network(parameters, gradient, tuple(layers), values[-1], slopes[-1], *buffers)


def _glorot(inputs: int, outputs: int, rng: np.random.Generator) -> np.ndarray:
    limit = np.sqrt(6 / (inputs + outputs))
    return rng.uniform(-limit, limit, (inputs, outputs))
