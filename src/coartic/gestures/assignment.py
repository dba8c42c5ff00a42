"""Which movement is which segment's gesture: one choice for the whole word."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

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


class Choice(NamedTuple):
    """`movement` is a row of the target's movements, or None. `rival` is 1 where another reading
    is as good as this one, and 0 where there is no other."""

    movement: int | None
    candidates: int
    rival: float = 0.0


def largest(target: Target, movements: np.ndarray) -> Choice:
    """For a channel: the largest movement whose second half reaches into the span."""
    rows = _within(target, movements, mark.PEAK)
    if not len(rows):
        return Choice(None, 0)
    *_, second, first = np.sort(np.append(movements[rows, mark.RISE], 0))
    return Choice(rows[movements[rows, mark.RISE].argmax()], len(rows), second / first)


def assign(targets: Sequence[Target], movements: Sequence[np.ndarray]) -> list[Choice]:
    """The best chain of movements, in which constrictions follow the order of the segments.

    That order is strict, so no movement serves twice. A segment may be passed over. `movements`
    has each target's, with times on the recording's clock.
    """
    rows = [_within(t, m, mark.NUCLEUS_ONSET) for t, m in zip(targets, movements, strict=True)]
    owner = np.repeat(np.arange(len(targets)), list(map(len, rows)))
    choices = [Choice(None, len(own)) for own in rows]
    if not len(owner):
        return choices
    options = np.concatenate([m[own] for m, own in zip(movements, rows, strict=True)])
    worth = np.concatenate(
        [_worth(t, m[own]) for t, m, own in zip(targets, movements, rows, strict=True)]
    )
    links = _links(options, owner, np.array([target.place for target in targets])[owner])
    # The best chain that ends with each option, and the best that starts with it.
    ending, starting = worth.copy(), worth.copy()
    for number in range(len(targets)):
        early, late = owner == number, owner == len(targets) - 1 - number
        ending[early] += (ending[:, None] + links[:, early]).max(axis=0, initial=0)
        starting[late] += (links[late] + starting).max(axis=1, initial=0)
    through, row_of, reached = ending + starting - worth, np.concatenate(rows), ending
    while reached[option := reached.argmax()] > 0:
        # Its segment might have another movement, or its movement another segment.
        is_other = (owner == owner[option]) ^ (options[:, mark.TURN] == options[option, mark.TURN])
        lead = through[option] - through[is_other].max(initial=-np.inf)
        rival = float(np.clip(1 - lead / worth[option], 0, 1))
        choices[owner[option]] = Choice(row_of[option], len(rows[owner[option]]), rival)
        reached = ending + links[:, option]
    return choices


def _within(target: Target, movements: np.ndarray, begins: int) -> np.ndarray:
    """The rows that overlap the target's span, from the landmark `begins` to their release."""
    start, end = target.span
    begun = np.fmin(movements[:, begins], movements[:, mark.TURN])
    return np.flatnonzero(
        (begun <= end + LABEL_MARGIN_S) & (_released(movements) >= start - LABEL_MARGIN_S)
    )


def _released(movements: np.ndarray) -> np.ndarray:
    return np.fmax(movements[:, mark.NUCLEUS_OFFSET], movements[:, mark.TURN])


def _worth(target: Target, movements: np.ndarray) -> np.ndarray:
    """Size counts for less than its share, as a carrier's movement is often the larger."""
    size = np.sqrt(movements[:, mark.RISE] / movements[:, mark.RISE].max(initial=0))
    reached = np.fmin(movements[:, mark.NUCLEUS_ONSET], movements[:, mark.TURN])
    start, end = target.span
    # Where two labels share one constriction, it is the first that closed it.
    end = (start + end) / 2 if np.isnan(target.place) else end
    return size * np.exp(-np.abs(reached - reached.clip(start, end)) / STRAY_S)


def _links(options: np.ndarray, owner: np.ndarray, place: np.ndarray) -> np.ndarray:
    """What it adds for the column's option to come next after the row's: zero at best."""
    turn, tightest = options[:, mark.TURN], options[:, mark.MAXIMUM]
    tightest = np.where(np.isnan(tightest), turn, tightest)
    follows = np.all([key[:, None] < key for key in (owner, turn, tightest)], axis=0)
    begun = np.fmin(options[:, mark.ONSET], options[:, mark.PEAK])
    gap = begun - _released(options)[:, None] - SKIPPED_S * (place - place[:, None] - 1)
    # Where labels give the times, `place` is NaN and a gap costs nothing.
    return np.where(follows, -np.sqrt(np.fmax(gap, 0) / GAP_S), -np.inf)
