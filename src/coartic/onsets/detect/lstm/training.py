"""The two layers joined into a classifier, and its training by Adam."""

from typing import NamedTuple

import numpy as np

from coartic.compiling import kernel
from coartic.onsets.detect.lstm.lanes import LANES, load, store
from coartic.onsets.detect.lstm.layer import Direction, backward, forward

BATCH = 32
LEARNING_RATE = 1e-3
BETAS = (0.9, 0.999)
EPSILON = 1e-7


class Network(NamedTuple):
    """`parameters` and `gradient` are flat; the layers and the head hold views into them."""

    parameters: np.ndarray
    gradient: np.ndarray
    layers: tuple[Direction, ...]  # lower forward and reversed, then upper forward and reversed
    head: np.ndarray  # a weight for each upper unit, then the bias
    head_gradient: np.ndarray
    # Rows of LANES values: the input, the lower layer's output or its error, the final state.
    source: np.ndarray
    middle: np.ndarray
    final: np.ndarray


@kernel(nogil=True)
def _logits(net: Network, frames: np.ndarray, tile: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """Run the tokens numbered in `tile`. Lanes past its end keep old values, which go unused."""
    _, steps, channels = frames.shape
    lower, upper = net.layers[0], net.layers[2]
    source, middle, final = net.source, net.middle, net.final
    for lane, token in enumerate(tile):
        for step in range(steps):
            values = frames[token, step]
            first = np.uintp(step * lower.width * LANES + lane)
            for channel in range(channels):
                source[first + np.uintp(channel * LANES)] = values[channel]
        column = 0
        for layer in net.layers:
            for i in range(layer.width):
                layer.mask[i * LANES + lane] = masks[token, column + i]
            column += layer.width
    for layer in net.layers[:2]:
        forward(layer, source, steps)
    depth = lower.width + lower.units
    onward, back = lower.seen, net.layers[1].seen
    for step in range(steps):
        for unit in range(lower.units):
            row = lower.width + unit
            both = load(onward, (step + 1) * depth + row) + load(back, (steps - step) * depth + row)
            store(middle, step * lower.units + unit, both)
    for layer in net.layers[2:]:
        forward(layer, middle, steps)
    logits = np.full(len(tile), net.head[upper.units], np.float32)
    for unit in range(upper.units):
        row = steps * (upper.width + upper.units) + upper.width + unit
        store(final, unit, load(upper.seen, row) + load(net.layers[3].seen, row))
        for lane in range(len(tile)):
            logits[lane] += net.head[unit] * final[unit * LANES + lane]
    return logits


@kernel(nogil=True)
def predict(net: Network, frames: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """The log odds of the second word. `frames` has shape (tokens, steps, channels)."""
    logits = np.empty(len(frames), np.float32)
    tokens = np.arange(len(frames))
    for first in range(0, len(frames), LANES):
        tile = tokens[first : first + LANES]
        for lane, logit in enumerate(_logits(net, frames, tile, masks)):
            logits[first + lane] = logit
    return logits


@kernel(nogil=True)
def find_gradient(
    net: Network,
    frames: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    batch: np.ndarray,
    masks: np.ndarray,
) -> None:
    """Set `net.gradient` to that of the batch's mean weighted cross-entropy."""
    net.gradient[:] = 0
    steps, units = frames.shape[1], net.layers[2].units
    errors = np.zeros(LANES, np.float32)
    for first in range(0, len(batch), LANES):
        tile = batch[first : first + LANES]
        logits = _logits(net, frames, tile, masks)
        errors[:] = 0
        for lane, token in enumerate(tile):
            chance = 1 / (1 + np.exp(-np.float64(logits[lane])))
            errors[lane] = (chance - targets[token]) * weights[token] / len(batch)
            net.head_gradient[units] += errors[lane]
            for unit in range(units):
                net.head_gradient[unit] += errors[lane] * net.final[unit * LANES + lane]
        for unit in range(units):
            store(net.final, unit, load(errors, 0) * net.head[unit])
        net.middle[:] = 0
        for index in (3, 2, 1, 0):
            is_top = index >= 2
            error = net.final if is_top else net.middle
            backward(net.layers[index], error, net.middle, steps, is_top)


@kernel(nogil=True, error_model="numpy")
def train(
    net: Network,
    frames: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    orders: np.ndarray,
    masks: np.ndarray,
) -> None:
    """An epoch for each row of `orders`. `masks` has shape (epochs, tokens, layer inputs)."""
    parameters, gradient = net.parameters, net.gradient
    mean, square = np.zeros_like(gradient), np.zeros_like(gradient)
    mean_rate, square_rate = np.float32(1 - BETAS[0]), np.float32(1 - BETAS[1])
    updates = 0
    for epoch in range(len(orders)):
        for first in range(0, len(frames), BATCH):
            batch = orders[epoch, first : first + BATCH]
            find_gradient(net, frames, targets, weights, batch, masks[epoch])
            updates += 1
            rate = np.float32(LEARNING_RATE / (1 - BETAS[0] ** updates))
            correction = np.float32(1 / (1 - BETAS[1] ** updates))
            for i in range(len(parameters)):
                mean[i] += mean_rate * (gradient[i] - mean[i])
                square[i] += square_rate * (gradient[i] * gradient[i] - square[i])
                size = np.sqrt(square[i] * correction) + np.float32(EPSILON)
                parameters[i] -= rate * mean[i] / size
