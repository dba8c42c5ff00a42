"""Signal chopping with ridge regression, for the true labels and all their shuffles at once."""

from dataclasses import replace

import numpy as np

from coartic.features.deltas import backward_deltas, fading_sums
from coartic.onsets.detect.detection import TIE, Curves, Detection, detect_by_permutation
from coartic.onsets.detect.ridge import HeldOut, try_held_out, try_within_cells
from coartic.onsets.prepare.design import MOST_FOLDS, Design, centre_within

# Earlier frames are remembered as running means that fade with these time constants. The short one
# detects sooner. The long one evens out the timing of real speech, and so finds weaker contrasts.
SHORT_MEMORY_S, LONG_MEMORY_S = 0.015, 0.08
# Each further classifier raises the threshold. Marking down all but the likeliest to succeed, the
# shared one with the long memory, keeps that cost small.
MARKDOWN = 0.85
# Frames are solved together, up to this size, because only large NumPy calls release the GIL.
BLOCK_VALUES = 1 << 19
# The opening stretch, in which words must not yet differ.
START_S = 0.0225


def chop_linear(
    frames: np.ndarray, heard_at: np.ndarray, design: Design, labels: np.ndarray, alpha: float
) -> Detection:
    """Classify held-out blocks after every frame.

    For each memory there is one classifier for all the cells, and one of each cell's own. The
    score is that of the best, and the accuracy is that of their sum.

    Args:
        frames: Shape (tokens, time, channels).
        labels: Shape (tokens, labellings): the true sides first, then their shuffles.
    """
    fold = np.unique(design.block % MOST_FOLDS, return_inverse=True)[1]
    targets = (labels - design.share_b[:, None]).astype(np.float32)
    centred = centre_within(frames, design.cell).astype(np.float32)
    now, slopes = centred.swapaxes(0, 1), backward_deltas(centred).swapaxes(0, 1)
    step = abs(heard_at[1] - heard_at[0])
    scores: list[np.ndarray] = []
    guesses = []
    for parts in (
        [fading_sums(now, step / LONG_MEMORY_S)],
        [now, slopes, fading_sums(now, step / SHORT_MEMORY_S)],
    ):
        features = _standardised(np.ascontiguousarray(np.concatenate(parts, axis=2)))
        tests = [_try_shared(features, targets, fold)]
        if design.cell.any():
            tests.append(try_within_cells(features, targets, design.cell, fold))
        for products, squares, guessed in tests:
            sizes = np.sqrt(np.where(squares > 0, squares, np.inf), dtype=float)
            weight = (MARKDOWN if scores else 1) / np.linalg.norm(targets[:, 0])
            scores.append(weight * products / sizes)
            guesses.append(guessed / sizes[:, :1])
    accuracy = _accuracy(np.sum(guesses, axis=0).T, design)

    def detect(scored: np.ndarray) -> Detection:
        curves = Curves(heard_at, *accuracy, scored[:, 0])
        return detect_by_permutation(curves, scored[:, 1:].max(axis=0), alpha, design.smallest_p)

    best, recent = np.max(scores, axis=0), np.max(scores[len(tests) :], axis=0)
    at_start = best[np.abs(heard_at - heard_at[0]) < START_S].mean(axis=0)
    start_p = float(np.mean(at_start >= at_start[0] - TIE))
    return replace(detect(best), start_p=start_p, differs=detect(recent).is_above)


def _standardised(features: np.ndarray) -> np.ndarray:
    """Shape (time, tokens, features), each with unit variance at each time.

    Tokens that lie far out are pulled in, because one bad label or cough can swamp a small study.
    """
    _, tokens, width = features.shape
    spread = np.sqrt(np.einsum("tnc,tnc->tc", features, features, dtype=float) / tokens)
    features /= np.where(spread > 0, spread, 1).astype(np.float32)[:, None]
    features /= np.sqrt(0.5 + 0.5 / width * np.einsum("tnc,tnc->tn", features, features))[..., None]
    return features


def _try_shared(features: np.ndarray, targets: np.ndarray, fold: np.ndarray) -> HeldOut:
    # Folds are padded to one size with all-zero tokens, so that one call serves them all.
    shape, width = (fold.max() + 1, np.bincount(fold).max()), features.shape[2]
    seat = np.cumsum(fold[:, None] == np.arange(shape[0]), axis=0)[range(len(fold)), fold] - 1
    by_fold = np.zeros((*shape, targets.shape[1]), np.float32)
    by_fold[fold, seat] = targets
    at_once, tests = max(1, BLOCK_VALUES // (shape[0] * width * max(shape[1], width))), []
    for first in range(0, len(features), at_once):
        block = features[first : first + at_once]
        known = np.zeros((len(block), *shape, width), np.float32)
        known[:, fold, seat] = block
        tests.append(try_held_out(known, by_fold))
    products, squares, guesses = map(np.concatenate, zip(*tests, strict=True))
    return HeldOut(products, squares, guesses[:, fold, seat])


def _accuracy(guesses: np.ndarray, design: Design) -> tuple[np.ndarray, np.ndarray]:
    """Balanced accuracy at each time, with its standard error over tokens."""
    target = design.is_b - design.share_b
    # With unequal counts, the point midway between the two words is not the cell's mean.
    separation = np.maximum(target @ guesses / (target @ target), 0)
    says_b = guesses > np.outer(0.5 - design.share_b, separation)
    right = says_b == design.is_b[:, None]
    accuracy = design.weights @ right
    return accuracy, np.sqrt(design.weights**2 @ (right - accuracy) ** 2)
