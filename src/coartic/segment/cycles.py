"""Rival readings of a list that comes round in one fixed order.

Such a list fits its recording almost as well if every word takes the next one's name, and a search
can settle with part of the round misnamed so. These are the renamings that are then worth trying.
"""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from coartic.segment.likeness import NO_PROMPT, Evidence

SHIFTS = (1, -1, 2, -2, 3, -3)
REGULAR = 0.8
# A slip that recurs at one word in this share of the rounds is suspect.
RECURRENT, MOST_TRIED = 0.3, 2


def rotations(lists: Sequence[np.ndarray], count: int) -> list[np.ndarray]:
    """Each word's successor, then its predecessor and so on. Empty unless the order is fixed."""
    orders = {}
    for shift in SHIFTS:
        follows = np.zeros((count, count))
        for words in lists:
            pair = words[: -abs(shift)], words[abs(shift) :]
            np.add.at(follows, pair if shift > 0 else pair[::-1], 1)
        order = follows.argmax(axis=1)
        if follows.max(axis=1).sum() <= REGULAR * follows.sum() or len(set(order)) < count:
            break
        orders[tuple(order)] = order
    orders.pop(tuple(range(count)), None)
    return list(orders.values())


def slides(
    paths: Sequence[tuple[np.ndarray, np.ndarray]], evidence: Evidence, successor: np.ndarray
) -> Iterator[Evidence]:
    """Where one word is often skipped and another often said twice, move the names between them.

    `paths` has each recording's words, and the prompt of each of its utterances.
    """
    count = len(successor)
    skipped = np.concatenate([np.delete(words, taken[taken >= 0]) for words, taken in paths])
    latest = np.concatenate([words[np.maximum.accumulate(taken)] for words, taken in paths])
    is_extra = np.concatenate([taken < 0 for _, taken in paths])
    extra_after = latest[is_extra & (evidence.strangeness < NO_PROMPT)]
    least = max(1, RECURRENT * sum(len(words) for words, _ in paths) / count)
    suspects = []
    for slips in (skipped, extra_after):
        times = np.bincount(slips, minlength=count)
        suspects.append([word for word in np.argsort(-times)[:MOST_TRIED] if times[word] >= least])
    for word, last in product(*suspects):
        odds = evidence.odds.copy()
        for _ in range(count):
            if word == last:
                break
            odds[:, word], word = evidence.odds[:, successor[word]], successor[word]
        odds[:, last] = 1
        yield Evidence(odds, evidence.strangeness)
