"""Which movement is which segment's gesture: one choice for the whole word."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coartic.compiling import kernel
from coartic.gestures import landmarks as mark
from coartic.gestures.targets import Target

# A constriction is reached around its acoustic segment, not always inside it.
LABEL_MARGIN_S = 0.03
# A movement is worth at most 1, and keeps 1/e of that if it closes this far from its label.
STRAY_S = 0.1
# Without labels, it loses 1 by starting this long after the segment before it was released.
# The loss is steep at first, since in fluent speech the next movement has already begun by then.
GAP_S = 0.3
# Each segment between the two that has no movement may take this long.
SKIPPED_S = 0.25
# What is known of an option: one movement, as one target's gesture.
OWNER, PLACE, WORTH, TURN, TIGHTEST, BEGUN, RELEASED, FACTS = range(8)


class Choice(NamedTuple):
    """`movement` is a row of the target's movements, or None. `rival` is 1 where another reading
    is as good as this one, and 0 where there is no other."""

    movement: int | None
    candidates: int
    rival: float = 0.0


def largest(target: Target, movements: np.ndarray) -> Choice:
    """For a channel: the largest movement whose second half reaches into the span."""
    rows = _within(movements, mark.PEAK, *map(float, target.span))
    if not len(rows):
        return Choice(None, 0)
    *_, second, first = np.sort(np.append(movements[rows, mark.RISE], 0))
    return Choice(rows[movements[rows, mark.RISE].argmax()], len(rows), second / first)


def assign(targets: Sequence[Target], movements: Sequence[np.ndarray]) -> list[Choice]:
    """The best chain of movements, in which constrictions follow the order of the segments.

    That order is strict, so no movement serves twice. A segment may be passed over. `movements`
    has each target's, with times on the recording's clock.
    """
    if not targets:
        return []
    rows, options = [], []
    for number, (target, own) in enumerate(zip(targets, movements, strict=True)):
        start, end = map(float, target.span)
        rows.append(_within(own, mark.NUCLEUS_ONSET, start, end))
        options.append(_options(own, rows[-1], number, start, end, float(target.place)))
    choices = [Choice(None, len(own)) for own in rows]
    every, row_of = np.concatenate(options), np.concatenate(rows)
    for option, rival in enumerate(_best_chain(every).tolist()):
        if rival >= 0:
            owner = int(every[option, OWNER])
            choices[owner] = Choice(row_of[option], len(rows[owner]), rival)
    return choices


@kernel(nogil=True)
def _within(movements: np.ndarray, begins: int, start: float, end: float) -> np.ndarray:
    """The rows that overlap a target's span, from the landmark `begins` to their release."""
    rows, count = np.empty(len(movements), np.intp), 0
    for row, found in enumerate(movements):
        begun = np.fmin(found[begins], found[mark.TURN])
        if begun <= end + LABEL_MARGIN_S and _released(found) >= start - LABEL_MARGIN_S:
            rows[count] = row
            count += 1
    return rows[:count]


@kernel(nogil=True)
def _released(movement: np.ndarray) -> float:
    return float(np.fmax(movement[mark.NUCLEUS_OFFSET], movement[mark.TURN]))


@kernel(nogil=True, error_model="numpy")
def _options(
    movements: np.ndarray, rows: np.ndarray, owner: int, start: float, end: float, place: float
) -> np.ndarray:
    """What a chain needs to know of the movements that one target might have."""
    options, largest = np.empty((len(rows), FACTS)), 0.0
    for row in rows:
        largest = max(largest, movements[row, mark.RISE])
    # Where two labels share one constriction, it is the first that closed it.
    end = (start + end) / 2 if np.isnan(place) else end
    for number, row in enumerate(rows):
        found, option = movements[row], options[number]
        reached = np.fmin(found[mark.NUCLEUS_ONSET], found[mark.TURN])
        stray = abs(reached - np.minimum(np.maximum(reached, start), end))
        # Size counts for less than its share, as a carrier's movement is often the larger.
        option[WORTH] = np.sqrt(found[mark.RISE] / largest) * np.exp(-stray / STRAY_S)
        option[OWNER], option[PLACE], option[TURN] = owner, place, found[mark.TURN]
        option[TIGHTEST] = option[TURN] if np.isnan(found[mark.MAXIMUM]) else found[mark.MAXIMUM]
        option[BEGUN] = np.fmin(found[mark.ONSET], found[mark.PEAK])
        option[RELEASED] = _released(found)
    return options


@kernel(nogil=True)
def _link(options: np.ndarray, first: int, second: int) -> float:
    """What it adds for the second option to come next after the first: zero at best."""
    for key in (OWNER, TURN, TIGHTEST):
        if not options[first, key] < options[second, key]:
            return -np.inf
    skipped = options[second, PLACE] - options[first, PLACE] - 1
    gap = options[second, BEGUN] - options[first, RELEASED] - SKIPPED_S * skipped
    # Where labels give the times, `place` is NaN and a gap costs nothing.
    return -np.sqrt(gap / GAP_S) if gap > 0 else 0.0


@kernel(nogil=True, error_model="numpy")
def _best_chain(options: np.ndarray) -> np.ndarray:
    """The rival of each option in it, and -1 for the rest. Options are in their targets' order."""
    count = len(options)
    # The best chain that ends with each option, and what the best one after it adds.
    ending, after, rivals = np.empty(count), np.empty(count), np.empty(count)
    previous, option, best = np.empty(count, np.intp), -1, 0.0
    for late in range(count):
        early, before = count - 1 - late, 0.0
        previous[late], after[early], rivals[late] = -1, 0.0, -1.0
        for other in range(late):
            total = ending[other] + _link(options, other, late)
            if total > before:
                previous[late], before = other, total
        for other in range(early + 1, count):
            onward = options[other, WORTH] + after[other]
            after[early] = max(after[early], _link(options, early, other) + onward)
        ending[late] = options[late, WORTH] + before
        if ending[late] > best:
            option, best = late, ending[late]
    while option >= 0:
        second = -np.inf
        for other in range(count):
            # Its segment might have another movement, or its movement another segment.
            shares_owner = options[other, OWNER] == options[option, OWNER]
            if shares_owner != (options[other, TURN] == options[option, TURN]):
                second = max(second, ending[other] + after[other])
        lead = ending[option] + after[option] - second
        rivals[option] = min(max(1 - lead / options[option, WORTH], 0.0), 1.0)
        option = previous[option]
    return rivals
