"""Which tokens are compared with which: cells, blocks and the relabellings that chance allows."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coartic.execution.seeds import random_stream

# With fewer relabellings than this, p-values come in steps that are too coarse.
FEWEST_RELABELLINGS = 250
MOST_FOLDS = 10


def number_labels(labels: Iterable[Hashable]) -> np.ndarray:
    """0, 1, 2, ... for the distinct labels, in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels], dtype=np.intp)


@dataclass(frozen=True, eq=False)
class Design:
    """One entry for each token of a pair.

    Attributes:
        is_b: Whether it is on the second side.
        speaker: Its speaker's number.
        cell: The number of its speaker and stratum. Words are compared only within a cell.
        block: The number of its repetition block or speaker. A block is held out whole.
    """

    is_b: np.ndarray
    speaker: np.ndarray
    cell: np.ndarray
    block: np.ndarray

    def subset(self, keep: np.ndarray) -> "Design":
        groups = (number_labels(g[keep].tolist()) for g in (self.speaker, self.cell, self.block))
        return Design(self.is_b[keep], *groups)

    @property
    def speakers(self) -> int:
        return int(self.speaker.max()) + 1

    @property
    def word_cell(self) -> np.ndarray:
        return 2 * self.cell + self.is_b

    @property
    def df(self) -> int:
        """What is left of the tokens' degrees of freedom once each cell's mean is taken away."""
        return len(self.cell) - len(self.cell_precision)

    @property
    def residual_df(self) -> int:
        return max(1, len(self.cell) - 2 * (int(self.cell.max()) + 1))

    @cached_property
    def share_b(self) -> np.ndarray:
        """For each token, the share of its cell that is on the second side."""
        return (np.bincount(self.cell, self.is_b) / np.bincount(self.cell))[self.cell]

    @cached_property
    def weights(self) -> np.ndarray:
        """Token weights that sum to one, and count both sides of each cell equally.

        With them, guessing the commoner word of a speaker or stratum scores 0.5.
        """
        weights = np.abs(self.is_b - self.share_b)
        return weights / (weights.sum() or 1)

    @cached_property
    def speaker_weights(self) -> np.ndarray:
        return np.bincount(self.speaker, self.weights)

    @cached_property
    def contrast(self) -> np.ndarray:
        """`contrast @ tokens` is the second side's mean less the first's, within cells."""
        return 2 * np.where(self.is_b, self.weights, -self.weights)

    @cached_property
    def first_of_cell(self) -> np.ndarray:
        """For each token, the first one in its cell."""
        return np.unique(self.cell, return_index=True)[1][self.cell]

    @cached_property
    def cell_means(self) -> np.ndarray:
        """`cell_means @ tokens` has the mean token of each cell."""
        members = self.cell == np.arange(self.cell.max() + 1)[:, None]
        return members / members.sum(axis=1, keepdims=True)

    @cached_property
    def cell_precision(self) -> np.ndarray:
        """One over the variance of each cell's difference, if tokens have unit variance."""
        return np.bincount(self.cell, (self.is_b - self.share_b) ** 2)

    @cached_property
    def cell_contrasts(self) -> np.ndarray:
        """`cell_contrasts @ tokens` has each cell's difference, with the variance of one token."""
        weights = (self.is_b - self.share_b) / np.sqrt(self.cell_precision)[self.cell]
        return (self.cell_means > 0) * weights

    def relabellings(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Shape (tokens, count + 1): the true sides, then `count` shuffles of them."""
        groups = self._shuffle_groups()
        labels = np.tile(self.is_b, (count + 1, 1))
        order = np.argsort(groups, kind="stable")
        sizes = np.bincount(groups)[groups[order]]
        # All the groups of one size are shuffled in one call.
        for size in np.unique(sizes):
            members = order[sizes == size].reshape(-1, size)
            labels[1:, members] = rng.permuted(labels[1:, members], axis=2)
        return np.ascontiguousarray(labels.T)

    @cached_property
    def smallest_p(self) -> float:
        """The p-value of a perfect score, when the shuffles are counted in full."""
        return math.exp(-self._log_relabellings(self._shuffle_groups()))

    def _shuffle_groups(self) -> np.ndarray:
        """Shuffle within blocks too where that leaves enough relabellings.

        The shuffles are then balanced over blocks just as the real study is. Tokens without the
        other word in their block are shuffled among themselves.
        """
        fine = number_labels(zip(self.cell.tolist(), self.block.tolist(), strict=True))
        share = (np.bincount(fine, self.is_b) / np.bincount(fine))[fine]
        block = np.where((share > 0) & (share < 1), self.block, -1)
        groups = number_labels(zip(self.cell.tolist(), block.tolist(), strict=True))
        enough = self._log_relabellings(groups) >= math.log(FEWEST_RELABELLINGS)
        return groups if enough else self.cell

    def _log_relabellings(self, groups: np.ndarray) -> float:
        counts = zip(np.bincount(groups), np.bincount(groups, self.is_b), strict=True)
        return sum(math.log(math.comb(int(size), int(b))) for size, b in counts)


def blocks_by_turn(is_b: np.ndarray, cell: np.ndarray) -> np.ndarray:
    """Blocks for a study without repetitions, each with tokens of both sides of a cell.

    They are dealt at random. In the order of their names, one side could run ahead of the other,
    which shuffles within blocks would never do, and false onsets would follow.
    """
    turn = np.zeros(len(is_b), dtype=np.intp)
    order = random_stream(0, "blocks").permutation(len(is_b))
    used = 0
    for number in range(cell.max() + 1):
        sides = [order[((cell == number) & (is_b == side))[order]] for side in (False, True)]
        turns = min(map(len, sides))
        for members in sides:
            # The commoner side is dealt evenly, so that every block has both.
            turn[members] = used + np.arange(len(members)) * turns // len(members)
        used += turns
    return turn


def natural_order(labels: Sequence[str]) -> np.ndarray:
    """A number for each label, with "2" before "10"."""
    ranked = sorted(set(labels), key=lambda label: (len(label), label))
    return number_labels([*ranked, *labels])[len(ranked) :]


def centre_within(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Subtract each group's mean token, frame by frame. Tokens are the first axis."""
    centred = np.empty(values.shape)
    for group in np.unique(groups):
        members = values[groups == group].astype(float)
        # Taking one member away first leaves exact zeros where all the members are equal.
        members -= members[0].copy()
        centred[groups == group] = members - members.mean(axis=0)
    return centred
