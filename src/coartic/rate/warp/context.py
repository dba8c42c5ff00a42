"""What each prediction sees of the source's movement."""

from collections.abc import Sequence

import numpy as np

from coartic.execution.resuming import Arrays
from coartic.rate.warp.encoder import encode

# The frames that it sees, counted from its own.
CONTEXT = np.array([-12, -8, -5, -2, 0, 2, 5, 8, 12])
COMPONENTS = 10
# A plain linear map of the frame itself is the likeliest change, so it is penalised least.
OWN_FRAME_WEIGHT = 4.0


def fit_basis(sources: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
    frames = np.concatenate([source[::5] for source in sources])
    # One scale for all, as in the score: a channel that hardly moves must not be blown up.
    scale = np.full(frames.shape[1], frames.std(), np.float32)
    variances, directions = np.linalg.eigh(np.atleast_2d(np.cov(frames.T / scale[0])))
    kept = np.argsort(variances)[::-1][:COMPONENTS]
    basis = directions[:, kept] / np.sqrt(variances[kept] + 0.02 * variances.max())
    return {"scale": scale, "basis": basis.astype(np.float32)}


def fit_filter(sources: Sequence[np.ndarray], targets: Sequence[np.ndarray]) -> np.ndarray:
    """One filter for all channels. It holds most of undershoot, and needs very few pairs."""
    x = np.concatenate([_in_context(source, 3) for source in sources]).transpose(0, 2, 1)
    y = np.concatenate([target[::3] for target in targets])
    return np.linalg.lstsq(x.reshape(-1, len(CONTEXT)), y.ravel())[0].astype(np.float32)


def inputs_of(arrays: Arrays, source: np.ndarray, every: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """The context of every `every`th frame, and that frame after the shared filter."""
    values = (source / arrays["scale"]).astype(np.float32)
    context = _in_context(values @ arrays["basis"], every)
    # Steps between context frames, unlike the frames themselves, are far from collinear.
    steps = 2 * np.diff(context, axis=1).reshape(len(context), -1)
    inputs = np.hstack([steps, context[:, len(CONTEXT) // 2], values[::every]])
    return inputs, arrays["taps"] @ _in_context(values, every)


def regressors(arrays: Arrays, inputs: np.ndarray, labels: np.ndarray | None) -> np.ndarray:
    """Those from movement, and then any from phone labels."""
    weighted_frames = OWN_FRAME_WEIGHT * inputs[:, -len(arrays["scale"]) :]
    parts = [
        inputs,
        weighted_frames,
        encode(inputs, arrays["first"], arrays["second"]),
        np.ones_like(weighted_frames[:, :1]),
    ]
    return np.hstack(parts if labels is None else [*parts, labels])


def _in_context(values: np.ndarray, every: int = 1) -> np.ndarray:
    """Shape (frames, context, channels)."""
    return values[(np.arange(0, len(values), every)[:, None] + CONTEXT).clip(0, len(values) - 1)]
