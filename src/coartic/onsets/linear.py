"""Signal chopping with ridge regression, for the true labels and all their shuffles at once."""

from dataclasses import replace

import numpy as np

from coartic.features.deltas import backward_deltas
from coartic.onsets.design import MOST_FOLDS, Design, centre_within
from coartic.onsets.detection import TIE, Curves, Detection, detect_by_permutation
from coartic.onsets.ridge import try_held_out

# Earlier frames are remembered as a running mean that fades with this time constant.
MEMORY_S = 0.015
# Frames are solved together, up to this size, because only large NumPy calls release the GIL.
BLOCK_VALUES = 1 << 19
# The opening stretch, in which words must not yet differ.
START_S = 0.0225


def chop_linear(
    frames: np.ndarray, heard_at: np.ndarray, design: Design, labels: np.ndarray, alpha: float
) -> Detection:
    """Classify held-out blocks after every frame.

    Args:
        frames: Shape (tokens, time, channels).
        labels: Shape (tokens, labellings): the true sides first, then their shuffles.
    """
    # Folds are padded to one size with all-zero tokens, so that one call serves them all.
    fold = np.unique(design.block % MOST_FOLDS, return_inverse=True)[1]
    shape = (fold.max() + 1, np.bincount(fold).max())
    place = (
        fold,
        np.cumsum(fold[:, None] == np.arange(shape[0]), axis=0)[range(len(fold)), fold] - 1,
    )
    features = evidence_so_far(frames, design.cell, abs(heard_at[1] - heard_at[0]))
    targets = np.zeros((*shape, labels.shape[1]), np.float32)
    targets[place] = labels - design.share_b[:, None]
    width, tests = features.shape[2], []
    at_once = max(1, BLOCK_VALUES // (shape[0] * width * max(shape[1], width)))
    for first in range(0, len(features), at_once):
        block = features[first : first + at_once]
        known = np.zeros((len(block), *shape, width), np.float32)
        known[:, *place] = block
        tests.append(try_held_out(known, targets))
    products, squares, guesses = (
        np.concatenate(part, dtype=float) for part in zip(*tests, strict=True)
    )
    sizes = np.sqrt(squares.clip(min=0)) * np.linalg.norm(targets[..., 0])
    scores = products / np.where(sizes > 0, sizes, 1)
    curves = Curves(heard_at, *_accuracy(guesses[:, *place].T, design), scores[:, 0])
    detection = detect_by_permutation(curves, scores[:, 1:].max(axis=0), alpha, design.smallest_p)
    at_start = scores[np.abs(heard_at - heard_at[0]) < START_S].mean(axis=0)
    return replace(detection, start_p=float(np.mean(at_start >= at_start[0] - TIE)))


def evidence_so_far(frames: np.ndarray, cell: np.ndarray, step: float) -> np.ndarray:
    """What the classifier knows at each time, from that frame and earlier ones only.

    Returns shape (time, tokens, 3 x channels): the frame, its delta and the fading past, each
    centred within its cell and scaled to unit variance at that time.
    """
    now = centre_within(frames, cell).astype(np.float32)
    past = now.copy()
    keep = np.float32(np.exp(-step / MEMORY_S))
    for frame in range(1, now.shape[1]):
        past[:, frame] += keep * past[:, frame - 1]
    features = np.concatenate([now, backward_deltas(now), past], axis=2)
    spread = np.sqrt(np.einsum("ntc,ntc->tc", features, features, dtype=float) / len(features))
    features /= np.where(spread > 0, spread, 1)
    return features.transpose(1, 0, 2)


def _accuracy(guesses: np.ndarray, design: Design) -> tuple[np.ndarray, np.ndarray]:
    """Balanced accuracy at each time, with its standard error over tokens."""
    target = design.is_b - design.share_b
    # With unequal counts, the point midway between the two words is not the cell's mean.
    separation = np.maximum(target @ guesses / (target @ target), 0)
    says_b = guesses > np.outer(0.5 - design.share_b, separation)
    right = says_b == design.is_b[:, None]
    accuracy = design.weights @ right
    return accuracy, np.sqrt(design.weights**2 @ (right - accuracy) ** 2)
