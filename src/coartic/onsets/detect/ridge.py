"""Exact held-out ridge regression, for many frames and labellings at once."""

from typing import NamedTuple

import numpy as np

# Numba multiplies with SciPy's BLAS, whose threads can be limited only once it is loaded.
import scipy.linalg  # noqa: F401

from coartic.compiling import kernel

RIDGE_PER_FEATURE = 4.0
# The work within a cell grows with the square of its size, so larger ones are split.
LARGEST_CELL = 40


class HeldOut(NamedTuple):
    """Sums of prediction times target, and of squared predictions: shape (frames, labellings).

    `guesses` has shape (frames, folds, tokens): the predictions for the first labelling.
    """

    products: np.ndarray
    squares: np.ndarray
    guesses: np.ndarray


def try_held_out(known: np.ndarray, targets: np.ndarray) -> HeldOut:
    """Each fold is predicted from the others, at each frame.

    Args:
        known: Shape (frames, folds, tokens, features).
        targets: Shape (folds, tokens, labellings).
    """
    frames, _, size, width = known.shape
    ridge = RIDGE_PER_FEATURE * width * np.eye(width, dtype=known.dtype)
    sums = np.zeros((2, frames, targets.shape[2]), known.dtype)
    found = HeldOut(sums[0], sums[1], np.empty(known.shape[:3], known.dtype))
    # The same numbers, by way of whichever matrices are smaller.
    if size >= width:
        # Each fold's own sums are taken out of the normal equations of the whole.
        grams = known.swapaxes(2, 3) @ known
        inverses = np.linalg.inv(grams.sum(axis=1, keepdims=True) + ridge - grams)
        _by_features(known, targets, grams, inverses, found)
    else:
        # A fold's held-out errors are its fitted errors, over one less its block of the hat matrix.
        rows = known.reshape(frames, -1, width)
        reach = known @ np.linalg.inv(rows.swapaxes(1, 2) @ rows + ridge)[:, None]
        hats = reach @ known.swapaxes(2, 3)
        inflation = np.linalg.inv(np.eye(size, dtype=known.dtype) - hats)
        _by_tokens(rows, targets, inflation @ reach, inflation @ hats, found)
    return found


def try_within_cells(
    known: np.ndarray, targets: np.ndarray, cell: np.ndarray, fold: np.ndarray
) -> HeldOut:
    """Each token is predicted from the other folds of its own cell, by its likeness to each token.

    Args:
        known: Shape (frames, tokens, features).
        targets: Shape (tokens, labellings).
    """
    frames, _, width = known.shape
    sums = np.zeros((2 * frames, targets.shape[1]), known.dtype)
    guesses, order = np.zeros(known.shape[:2], known.dtype), np.lexsort([fold, cell])
    cells = np.split(order, np.flatnonzero(np.diff(cell[order])) + 1)
    groups = [
        part for tokens in cells for part in np.array_split(tokens, -(-len(tokens) // LARGEST_CELL))
    ]
    if groups := [members for members in groups if np.ptp(fold[members])]:
        ridge = RIDGE_PER_FEATURE * width * np.eye(width, dtype=known.dtype)
        reach = known @ np.linalg.inv(known.mT @ known + ridge)
    for members in groups:
        apart = fold[members, None] != fold[members]
        likeness = reach[:, members] @ known[:, members].mT
        # Centring a cell makes its tokens unlike each other, which must not count as evidence.
        likeness = (likeness - likeness[:, apart].mean(axis=1)[:, None, None]) * apart
        guesses[:, members] = likeness @ targets[members, 0]
        first, second = np.triu_indices(len(members))
        forms = np.vstack([likeness, likeness @ likeness])[:, first, second]
        forms[:, first != second] *= 2
        sums += forms @ (targets[members[first]] * targets[members[second]])
    return HeldOut(sums[:frames], sums[frames:], guesses)


@kernel(nogil=True)
def _by_features(
    known: np.ndarray, targets: np.ndarray, grams: np.ndarray, inverses: np.ndarray, found: HeldOut
) -> None:
    frames, folds, _, width = known.shape
    moments = np.empty((folds, width, targets.shape[2]), known.dtype)
    total, work = np.empty_like(moments[0]), np.empty_like(moments[0])
    weights = np.empty_like(total)
    for frame in range(frames):
        total[:] = 0
        for fold in range(folds):
            total += np.dot(known[frame, fold].T, targets[fold], moments[fold])
        for fold in range(folds):
            np.dot(inverses[frame, fold], np.subtract(total, moments[fold], work), weights)
            _add_products(weights, moments[fold], found.products[frame])
            _add_products(weights, np.dot(grams[frame, fold], weights, work), found.squares[frame])
            found.guesses[frame, fold] = known[frame, fold] @ weights[:, 0].copy()


@kernel(nogil=True)
def _by_tokens(
    rows: np.ndarray,
    targets: np.ndarray,
    from_all: np.ndarray,
    from_own: np.ndarray,
    found: HeldOut,
) -> None:
    predicted, from_fold = np.empty_like(targets[0]), np.empty_like(targets[0])
    moments = np.empty((rows.shape[2], targets.shape[2]), rows.dtype)
    for frame in range(len(rows)):
        np.dot(rows[frame].T, targets.reshape(-1, targets.shape[2]), moments)
        for fold in range(len(targets)):
            np.dot(from_all[frame, fold], moments, predicted)
            predicted -= np.dot(from_own[frame, fold], targets[fold], from_fold)
            _add_products(predicted, targets[fold], found.products[frame])
            _add_products(predicted, predicted, found.squares[frame])
            found.guesses[frame, fold] = predicted[:, 0]


@kernel(nogil=True)
def _add_products(first: np.ndarray, second: np.ndarray, sums: np.ndarray) -> None:
    for row in range(len(first)):
        for column in range(len(sums)):
            sums[column] += first[row, column] * second[row, column]
