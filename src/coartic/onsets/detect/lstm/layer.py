"""One direction of one LSTM layer, forward and backward, on a tile of LANES tokens."""

from typing import Any, NamedTuple

import numpy as np

from coartic.compiling import kernel
from coartic.onsets.detect.lstm.lanes import LANES, larger, load, smaller, store
from coartic.onsets.detect.lstm.products import (
    GRADIENT_STEP,
    ROW_STEP,
    WIDE_ROW_STEP,
    gradient_block,
    product_block,
    wide_product_block,
)

# A value for each of LANES tokens. It exists only inside compiled code.
Row = Any
# Where the fraction in `_tanh` reaches 1. Its error is below 1e-5 everywhere.
TANH_LIMIT = 6.297


class Direction(NamedTuple):
    """Parameters and working memory. Gates are ordered input, forget, candidate, output.

    Steps count in the order of reading, so step 0 of a reversed direction is the last frame.
    """

    width: int
    units: int
    is_reversed: bool
    weights: np.ndarray  # (width + units, 4 x units)
    bias: np.ndarray
    weight_gradient: np.ndarray
    bias_gradient: np.ndarray
    # The rest are rows of LANES values.
    mask: np.ndarray  # (width): dropout, the same at every step
    seen: np.ndarray  # (steps + 1, width + units): the masked input, then the last output
    gates: np.ndarray  # (steps, 4 x units): activations, which `backward` turns into gradients
    cells: np.ndarray  # (steps + 1, units)
    carry: np.ndarray  # (width + 6 x units): gradients of `seen`, the cells and the bias


@kernel(nogil=True)
def _tanh(x: Row) -> Row:
    """Lambert's continued fraction, cut after nine terms."""
    x = larger(smaller(x, TANH_LIMIT), -TANH_LIMIT)
    square = x * x
    above = (((square + 990.0) * square + 135135.0) * square + 4729725.0) * square + 34459425.0
    below = ((45.0 * square + 13860.0) * square + 945945.0) * square + 16216200.0
    return x * above / (below * square + 34459425.0)


@kernel(nogil=True)
def _sigmoid(x: Row) -> Row:
    return 0.5 + 0.5 * _tanh(0.5 * x)


@kernel(nogil=True)
def forward(layer: Direction, source: np.ndarray, steps: int) -> None:
    """Read `source`, shaped (steps, width), and leave each step's output in `layer.seen`."""
    width, units, is_reversed, weights, bias, _, _, mask, seen, gates, cells, _ = layer
    depth, span = width + units, 4 * units
    for step in range(steps):
        frame = steps - 1 - step if is_reversed else step
        for i in range(width):
            store(seen, step * depth + i, load(source, frame * width + i) * load(mask, i))
    for step in range(steps):
        at = step * span
        for row in range(0, span, WIDE_ROW_STEP):
            wide_product_block(gates, at + row, weights, row, 1, span, seen, step * depth, depth)
        # Short loops of independent rows overlap better than one long chain for each unit.
        for row in range(span):
            total = load(gates, at + row) + bias[row]
            is_candidate = 2 * units <= row < 3 * units
            store(gates, at + row, _tanh(total) if is_candidate else _sigmoid(total))
        for unit in range(units):
            cell = load(gates, at + units + unit) * load(cells, step * units + unit)
            cell = cell + load(gates, at + unit) * load(gates, at + 2 * units + unit)
            store(cells, (step + 1) * units + unit, cell)
            output = load(gates, at + 3 * units + unit) * _tanh(cell)
            store(seen, (step + 1) * depth + width + unit, output)


@kernel(nogil=True)
def backward(
    layer: Direction, error: np.ndarray, source_error: np.ndarray, steps: int, is_top: bool
) -> None:
    """Add the tile's gradients to the layer's.

    The top layer has an `error` for its final output only, and adds the gradient of its source to
    `source_error`. The lower layer has an `error` for every frame, and passes nothing on.
    """
    width, units, is_reversed, weights, _, _, _, mask, seen, gates, cells, carry = layer
    depth, span = width + units, 4 * units
    carry[:] = 0
    if is_top:
        for unit in range(units):
            store(carry, width + unit, load(error, unit))
    for step in range(steps - 1, -1, -1):
        frame = steps - 1 - step if is_reversed else step
        at = step * span
        for unit in range(units):
            d_output = load(carry, width + unit)
            if not is_top:
                d_output = d_output + load(error, frame * units + unit)
            admit, keep = load(gates, at + unit), load(gates, at + units + unit)
            candidate, show = load(gates, at + 2 * units + unit), load(gates, at + 3 * units + unit)
            squashed = _tanh(load(cells, (step + 1) * units + unit))
            d_cell = load(carry, depth + unit) + d_output * show * (1.0 - squashed * squashed)
            store(carry, depth + unit, d_cell * keep)
            last_cell = load(cells, step * units + unit)
            store(gates, at + unit, d_cell * candidate * admit * (1.0 - admit))
            store(gates, at + units + unit, d_cell * last_cell * keep * (1.0 - keep))
            store(gates, at + 2 * units + unit, d_cell * admit * (1.0 - candidate * candidate))
            store(gates, at + 3 * units + unit, d_output * squashed * show * (1.0 - show))
        for row in range(span):
            total = depth + units + row
            store(carry, total, load(carry, total) + load(gates, at + row))
        row = 0 if is_top else width
        while row + WIDE_ROW_STEP <= depth:
            wide_product_block(carry, row, weights, row * span, span, 1, gates, at, span)
            row += WIDE_ROW_STEP
        if row < depth:
            product_block(carry, row, weights, row * span, span, 1, gates, at, span)
        if is_top:
            for i in range(width):
                passed = load(source_error, frame * width + i) + load(carry, i) * load(mask, i)
                store(source_error, frame * width + i, passed)
    for row in range(0, depth, ROW_STEP):
        for gate in range(0, span, GRADIENT_STEP):
            first = row * span + gate
            gradient_block(layer.weight_gradient, first, seen, row, depth, gates, gate, span, steps)
    for row in range(span):
        first = (depth + units + row) * LANES
        layer.bias_gradient[row] += carry[first : first + LANES].sum()
