"""A small network that learns which features of a frame's context predict its change."""

import numpy as np

HIDDEN = (192, 96)
BATCH, MOST_STEPS, LEARNING_RATE = 256, 2500, 4e-3
# Noise on the inputs stops memorising. Its SD is this many frames over those there are.
NOISE_FRAMES, MOST_NOISE = 15_000, 0.6
# One pass for this many frames of data, within these limits.
FRAMES_AN_EPOCH, EPOCHS = 5000, (2, 8)
# With fewer, it would memorise them, and the regression would then trust it too much.
FEWEST_FRAMES = 20_000


def encode(inputs: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The last hidden layer. Each matrix has its bias as the last row."""
    return _layer(_layer(inputs, first), second)


def train_encoder(
    inputs: np.ndarray, wanted: np.ndarray, speaker: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Adam on a squared error, with a read-out for each speaker that is then thrown away.

    With little data, the features keep their random start.
    """
    shapes = [(inputs.shape[1], HIDDEN[0]), HIDDEN]
    layers = [
        np.pad(rng.standard_normal(shape) * np.sqrt(2 / shape[0]), ((0, 1), (0, 0)))
        for shape in shapes
    ]
    heads = np.zeros((speaker.max() + 1, HIDDEN[1] + inputs.shape[1], wanted.shape[1]))
    first, second, heads = parameters = [part.astype(np.float32) for part in (*layers, heads)]
    if len(inputs) < FEWEST_FRAMES:
        return first, second
    means, squares = ([np.zeros_like(part) for part in parameters] for _ in range(2))
    rows = [np.flatnonzero(speaker == number) for number in np.unique(speaker)]
    steps = min(
        MOST_STEPS, int(np.clip(len(inputs) / FRAMES_AN_EPOCH, *EPOCHS) * len(inputs) / BATCH)
    )
    noises = rng.standard_normal((16 * BATCH, inputs.shape[1]), np.float32)
    noises *= min(MOST_NOISE, NOISE_FRAMES / len(inputs))
    for step in range(1, steps + 1):
        batch = rng.choice(rows[step % len(rows)], BATCH)
        x, who = inputs[batch], speaker[batch[0]]
        noise = noises[rng.integers(len(noises) - BATCH) :][:BATCH]
        middle = _layer(x + noise, first)
        top = np.hstack([_layer(middle, second), x])
        head = heads[0] + heads[who]
        error = (top @ head - wanted[batch]) / BATCH
        top_error = error @ head[: HIDDEN[1]].T * (top[:, : HIDDEN[1]] > 0)
        middle_error = top_error @ second[:-1].T * (middle > 0)
        head_gradient = top.T @ error
        rate = np.float32(LEARNING_RATE * min(1, step / 20, 2 * (1 - step / (steps + 1))))
        for index, where, gradient in (
            (0, ..., _gradient(x + noise, middle_error)),
            (1, ..., _gradient(middle, top_error)),
            (2, 0, head_gradient),
            (2, who, head_gradient),
        ):
            mean, square = means[index][where], squares[index][where]
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            parameters[index][where] -= rate * mean / (np.sqrt(square) + 1e-7)
    return first, second


def _layer(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.maximum(values @ weights[:-1] + weights[-1], 0)


def _gradient(values: np.ndarray, error: np.ndarray) -> np.ndarray:
    return np.vstack([values.T @ error, error.sum(axis=0)])
