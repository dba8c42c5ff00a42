"""Exact held-out ridge regression, for many frames and labellings at once."""

from functools import cache
from typing import NamedTuple

import numpy as np

RIDGE_PER_FEATURE = 4.0
# The work within a cell grows with the square of its size, so larger ones are split.
LARGEST_CELL = 40
CACHED_VALUES = 1 << 17
_upper_triangle = cache(np.triu_indices)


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
    *_, size, width = known.shape
    ridge = RIDGE_PER_FEATURE * width * np.eye(width, dtype=known.dtype)
    # The same numbers, by way of whichever matrices are smaller.
    return (_by_features if size >= width else _by_tokens)(known, targets, ridge)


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
        likeness -= np.tensordot(likeness, apart / apart.sum(dtype=known.dtype))[:, None, None]
        likeness *= apart
        guesses[:, members] = likeness @ targets[members, 0]
        basis, amounts = _spanned(targets[members])
        reached, (first, second) = likeness @ basis, _upper_triangle(len(amounts))
        forms = np.vstack([basis.T @ reached, reached.mT @ reached])[:, first, second]
        forms *= (1 + (first != second)).astype(known.dtype)
        sums += forms @ (amounts[first] * amounts[second])
    return HeldOut(sums[:frames], sums[frames:], guesses)


def _by_features(known: np.ndarray, targets: np.ndarray, ridge: np.ndarray) -> HeldOut:
    """Each fold's own sums are taken out of the normal equations of the whole."""
    grams = known.mT @ known
    inverses = np.linalg.inv(grams.sum(axis=1, keepdims=True) + ridge - grams)
    sums = np.empty((2, len(known), targets.shape[2]), known.dtype)
    first = np.empty((*grams.shape[:3], 1), known.dtype)
    for at in _blocks(len(known), grams[0, ..., 0].size * targets.shape[2]):
        moments = known[at].mT @ targets
        weights = inverses[at] @ (moments.sum(axis=1, keepdims=True) - moments)
        sums[0, at] = np.einsum("tfwl,tfwl->tl", weights, moments)
        sums[1, at] = np.einsum("tfwl,tfwl->tl", weights, np.matmul(grams[at], weights, moments))
        first[at] = weights[..., :1]
    return HeldOut(sums[0], sums[1], (known @ first)[..., 0])


def _by_tokens(known: np.ndarray, targets: np.ndarray, ridge: np.ndarray) -> HeldOut:
    """A fold's held-out errors are its fitted errors, over one less its block of the hat matrix."""
    frames, folds, size, width = known.shape
    rows = known.reshape(frames, -1, width)
    reach = known @ np.linalg.inv(rows.mT @ rows + ridge)[:, None]
    hats = reach @ known.mT
    inflation = np.linalg.inv(np.eye(size, dtype=known.dtype) - hats)
    basis, amounts = _spanned(targets)
    from_all, from_own = (inflation @ reach).reshape(rows.shape), inflation @ hats @ basis
    spans = (basis.mT @ known).reshape(frames, -1, width)
    flat, sums = targets.reshape(folds * size, -1), np.empty((2, frames, targets.shape[2]), "f4")
    guesses = np.empty(rows.shape[:2], known.dtype)
    for at in _blocks(frames, flat.size):
        predicted = from_all[at] @ (spans[at].mT @ amounts.reshape(-1, flat.shape[1]))
        predicted -= (from_own[at] @ amounts).reshape(predicted.shape)
        sums[0, at] = np.einsum("tnl,nl->tl", predicted, flat)
        sums[1, at] = np.einsum("tnl,tnl->tl", predicted, predicted)
        guesses[at] = predicted[..., 0]
    return HeldOut(sums[0], sums[1], guesses.reshape(known.shape[:3]))


def _spanned(targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`targets` as a basis times amounts. Shuffles within pairs of tokens need half the rows."""
    sizes, axes = np.linalg.eigh(targets @ targets.mT)
    basis = axes[..., np.sum(sizes < 1e-5 * sizes.max(), axis=-1).min() :]
    return basis, basis.mT @ targets


def _blocks(frames: int, values_each: int) -> list[slice]:
    step = max(1, CACHED_VALUES // values_each)
    return [slice(first, first + step) for first in range(0, frames, step)]
