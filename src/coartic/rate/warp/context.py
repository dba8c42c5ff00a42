"""What each prediction sees of the source's movement."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.ndimage import correlate1d, gaussian_filter, gaussian_filter1d

from coartic.execution.resuming import Arrays
from coartic.rate.warp.encoder import encode

# The frames that it sees, counted from its own.
CONTEXT = np.array([-12, -8, -5, -2, 0, 2, 5, 8, 12])
COMPONENTS = 10
# A plain linear map of the frame itself is the likeliest change, so it is penalised least.
OWN_FRAME_WEIGHT = 4.0
# In frames: how far from each end it is felt, and over how long posture and speed are averaged.
REACHES = {"ends": (15.0, 40.0, 100.0), "postures": (15.0,), "speeds": (2.0, 8.0)}
END_WEIGHT = 12.0
# The SDs in frames of the Gaussians that make up the filter, and its half length.
FILTER_WIDTHS, FILTER_REACH = (2, 5, 15, 40), 120


def fit_basis(sources: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
    frames = np.concatenate([source[::5] for source in sources])
    # One scale for all, as in the score: a channel that hardly moves must not be blown up.
    scale = np.full(frames.shape[1], frames.std(), np.float32)
    variances, directions = np.linalg.eigh(np.atleast_2d(np.cov(frames.T / scale[0])))
    kept = np.argsort(variances)[::-1][:COMPONENTS]
    basis = directions[:, kept] / np.sqrt(variances[kept] + 0.02 * variances.max())
    reaches = {name: np.array(frames) for name, frames in REACHES.items()}
    return {"scale": scale, "basis": basis.astype(np.float32), **reaches}


def through_bank(values: np.ndarray) -> np.ndarray:
    """`values` and its Gaussian means and slopes, on a new last axis. Any sum of them is smooth."""
    through = partial(gaussian_filter1d, values, axis=0, mode="nearest", truncate=3)
    slopes = [width * through(width, order=1) for width in FILTER_WIDTHS[:2]]
    return np.stack([values, *map(through, FILTER_WIDTHS), *slopes], axis=-1)


def taps_of(weights: np.ndarray) -> np.ndarray:
    """The filter that adds this sum of the bank to its input."""
    impulse = 1.0 * (np.arange(-FILTER_REACH, FILTER_REACH + 1) == 0)
    return impulse + weights @ through_bank(impulse)[::-1].T


def filtered(values: np.ndarray, taps: np.ndarray) -> np.ndarray:
    """Each channel through the same filter, holding the ends."""
    return correlate1d(values, taps, axis=0, mode="nearest")


def blurred(values: np.ndarray, frames: float) -> np.ndarray:
    return gaussian_filter(values, frames, mode="nearest", axes=(0,))


def speed_of(values: np.ndarray, frames: float) -> np.ndarray:
    """Never quite zero."""
    return np.linalg.norm(np.gradient(blurred(values, frames), axis=0), axis=1) + 1e-9


def inputs_of(arrays: Arrays, source: np.ndarray, every: int = 1) -> np.ndarray:
    """What surrounds every `every`th frame, and last the frame itself."""
    values = (source / arrays["scale"]).astype(np.float32)
    frames = np.arange(0, len(values), every)[:, None]
    context = (values @ arrays["basis"])[(frames + CONTEXT).clip(0, len(values) - 1)]
    # Steps between context frames, unlike the frames themselves, are far from collinear.
    steps = 2 * np.diff(context, axis=1).reshape(len(context), -1)
    # Recordings begin and end at rest, which changes with the condition in a way of its own.
    ends = [np.exp(-((gap / arrays["ends"]) ** 2)) for gap in (frames, len(values) - 1 - frames)]
    postures = [blurred(values, reach)[::every] for reach in arrays["postures"]]
    # Pauses and holds stretch more than movements do.
    speeds = [speed_of(values, reach)[::every, None] for reach in arrays["speeds"]]
    stillness = [4 * (np.exp(-speed / speed.mean()) - 0.4) for speed in speeds]
    parts = [*stillness, *postures, steps, context[:, len(CONTEXT) // 2], values[::every]]
    return np.hstack([*(end - end.mean(axis=0) for end in ends), *parts], dtype=np.float32)


def regressors(arrays: Arrays, inputs: np.ndarray, labels: np.ndarray | None) -> np.ndarray:
    """Those from movement, and then any from phone labels."""
    own, ends = inputs[:, -len(arrays["scale"]) :], inputs[:, : 2 * len(arrays["ends"])]
    parts = [
        inputs,
        OWN_FRAME_WEIGHT * own,
        END_WEIGHT * ends,
        encode(inputs, arrays["first"], arrays["second"]),
        np.ones_like(own[:, :1]),
    ]
    return np.hstack(parts if labels is None else [*parts, labels])


def stages_of(arrays: Arrays) -> list[slice]:
    """Ever more of the regressors: an affine map with the ends, then the context, then all."""
    inputs, simple = len(arrays["first"]) - 1, len(arrays["scale"]) + 2 * len(arrays["ends"])
    return [slice(inputs, inputs + simple), slice(inputs + simple), slice(None)]
