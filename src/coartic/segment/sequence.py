"""A reader's way through a list, as a hidden Markov model.

The state is how many prompts are done, and whether the last utterance was one of them. An utterance
is the next prompt, an earlier try at it, some other prompt, or no prompt at all.
"""

from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter

# Chances at each utterance. The last of a pair holds straight after the same slip.
SKIP, SKIP_AGAIN, JUMP = 0.015, 0.2, 1e-7
RETAKE = 0.015
STRAY = np.array([0.003, 0.2])
OTHER_SOUND = np.array([0.02, 0.3])
# Far likelier than a skip with a stray, so that one odd token never breaks the sequence.
MISREAD = 0.01
# The recording may stop before the list does, or go on after it.
STOP, GO_ON = 1e-4, 0.6
NEGLIGIBLE = 1e-150


class Reading(NamedTuple):
    """For each utterance, the chance of being each word (`labels`) or a `stray` of any word.

    `prompts` is the likeliest way through: each utterance's prompt, or -1 if it has none.
    """

    labels: np.ndarray
    stray: np.ndarray
    prompts: np.ndarray
    log_likelihood: float


def follow(words: np.ndarray, odds: np.ndarray, strangeness: np.ndarray, skip: float) -> Reading:
    """`words` numbers each prompt's word, and `odds` has shape (utterances, words)."""
    count, width = len(odds), len(words) + 1
    taken = (1 - MISREAD) * odds + MISREAD
    other = STRAY + OTHER_SOUND * strangeness[:, None]
    goes_on = 1 - RETAKE - STRAY - OTHER_SOUND
    ready = np.empty((count + 1, 2, width))
    state = np.zeros((2, width))
    state[0, 0], total = 1.0, 0.0
    for n in range(count + 1):
        state[0] += _skipped(state.sum(axis=0), skip)
        total += np.log(scale := state.sum())
        ready[n] = state / scale + NEGLIGIBLE
        if n < count:
            state[0, 0], state[0, 1:] = 0, goes_on @ ready[n, :, :-1] * taken[n, words]
            state[1] = other[n] @ ready[n]
            state[1, -1] += GO_ON * ready[n, 1, -1]
            state[1, :-1] += RETAKE * odds[n, words] * ready[n, :, :-1].sum(axis=0)
    labels, stray = np.empty(odds.shape), np.empty(count)
    ending = np.r_[np.full(len(words), STOP), 1]
    rest, ends = np.stack([ending, ending]), ready[-1].sum(axis=0) * ending
    for n in reversed(range(count)):
        rest += _skipped(rest[0, ::-1], skip)[::-1]
        rest = rest / rest.sum() + NEGLIGIBLE
        onward = goes_on[:, None] * (taken[n, words] * rest[0, 1:])
        onward += RETAKE * odds[n, words] * rest[1, :-1]
        aside = ready[n] @ rest[1]
        each = np.sum(ready[n, :, :-1] * onward, axis=0)
        beyond = GO_ON * rest[1, -1]
        whole = each.sum() + aside @ other[n] + beyond * ready[n, 1, -1]
        labels[n], stray[n] = np.bincount(words, each, odds.shape[1]) / whole, aside @ STRAY / whole
        rest = other[n][:, None] * rest[1]
        rest[:, :-1] += onward
        rest[1, -1] += beyond
    prompts = _trace_back(ready, int(ends.argmax()), words, odds, goes_on, other, skip)
    return Reading(labels, stray, prompts, total + np.log(ends.sum()))


def _skipped(chances: np.ndarray, skip: float) -> np.ndarray:
    skips = lfilter([0, skip * (1 - SKIP_AGAIN)], [1, -SKIP_AGAIN], chances)
    skips[1:] += JUMP * np.cumsum(chances[:-1])
    return skips


def _trace_back(
    ready: np.ndarray,
    done: int,
    words: np.ndarray,
    odds: np.ndarray,
    goes_on: np.ndarray,
    other: np.ndarray,
    skip: float,
) -> np.ndarray:
    """From the end, always to the likeliest state before."""
    prompts = np.full(len(odds), -1)
    leaving, skips = np.ones(2), _skipped(np.eye(1, done + 1)[0], skip)
    for n in reversed(range(len(odds))):
        before, here = ready[n, :, : done + 1], odds[n, np.r_[words, 0][: done + 1]]
        arrived = np.zeros((2, done + 1))
        arrived[0, 1:] = goes_on @ before[:, :-1] * ((1 - MISREAD) * here[:-1] + MISREAD)
        retake = RETAKE * here * (np.arange(done + 1) < len(words))
        arrived[1] = other[n] @ before + retake * before.sum(axis=0)
        arrived[1, -1] += GO_ON * before[1, -1] * (done == len(words))
        arrived[:, :-1] *= skips[done:0:-1] * leaving[0]
        arrived[:, -1] *= leaving
        is_aside, done = divmod(int(arrived.argmax()), done + 1)
        leaving = other[n] + retake[done] if is_aside else goes_on
        if is_aside and done == len(words):
            leaving[1] += GO_ON
        if not is_aside:
            prompts[n] = done = done - 1
    return prompts
