"""Each phone's mean and covariance, from data that the scored token had no part in."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coartic.compiling import kernel
from coartic.core.token import Token
from coartic.errors import InputError

MOST_FOLDS = 20
FEWEST_FRAMES = 3
# A phone's covariance is drawn towards the pooled one by this many frames for each dimension.
PRIOR_FRAMES = 4


class References(NamedTuple):
    """The first axis is all frames, then centres. A phone without a reference has NaN means.

    `whiteners` are lower triangular, and `volumes` are log determinants above the smallest.
    """

    means: np.ndarray
    whiteners: np.ndarray
    volumes: np.ndarray


@kernel(nogil=True)
def moments_of(values: np.ndarray, ranges: np.ndarray, ids: np.ndarray, into: np.ndarray) -> None:
    """Add the products of [1, frame] with itself, which hold counts, sums and squares at once.

    `into` has shape (2, phones, width + 1, width + 1). Only its upper triangles are filled.
    """
    width = values.shape[1] + 1
    row = np.ones(width)
    for kind in range(2):
        for phone in range(len(ids)):
            if ids[phone] < 0:
                continue
            target = into[kind, ids[phone]]
            for frame in range(ranges[kind, phone, 0], ranges[kind, phone, 1]):
                for i in range(1, width):
                    row[i] = values[frame, i - 1]
                for i in range(width):
                    for j in range(i + 1):
                        target[j, i] += row[i] * row[j]


def assign_folds(tokens: Sequence[Token], by_speaker: bool) -> dict[Token, int]:
    """Hold out speakers, or recordings if there is one speaker or references are each speaker's."""
    hold_speakers = not by_speaker and len({token.speaker for token in tokens}) > 1
    keys = [t.speaker if hold_speakers else (t.speaker, t.recording or t.name) for t in tokens]
    number = {key: index for index, key in enumerate(dict.fromkeys(keys))}
    if len(number) < 2:
        raise InputError(
            "A phone is never scored against a reference that it helped to make, so this takes at "
            "least two recordings. Add more, or give a training set with --train."
        )
    return {token: number[key] % MOST_FOLDS for token, key in zip(tokens, keys, strict=True)}


def means_from(sums: np.ndarray) -> np.ndarray:
    """`sums` has a count and then a sum for each channel, on its last axis."""
    counts = sums[..., :1]
    return np.where(counts > FEWEST_FRAMES - 0.5, sums[..., 1:] / counts.clip(min=1), np.nan)


def references_from(moments: np.ndarray) -> References:
    moments = moments + np.triu(moments, 1).swapaxes(-1, -2)
    counts, sums = moments[..., :1, :1], moments[..., 0, 1:]
    width = sums.shape[-1]
    scatter = moments[..., 1:, 1:] - sums[..., :, None] * sums[..., None, :] / counts.clip(min=1)
    pooled = scatter.sum(axis=1, keepdims=True) / counts.sum(axis=1, keepdims=True).clip(min=1)
    prior = PRIOR_FRAMES * width
    factors = np.linalg.cholesky(
        (scatter + prior * pooled) / (counts + prior) + 1e-4 * np.eye(width)
    )
    volumes = 2 * np.log(np.diagonal(factors, axis1=-2, axis2=-1)).sum(axis=-1)
    return References(
        means_from(moments[..., 0, :]),
        np.linalg.inv(factors),
        volumes - volumes.min(axis=1, keepdims=True),
    )
