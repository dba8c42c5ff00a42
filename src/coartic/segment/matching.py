"""Which prompt each utterance is: the sequence and the sound, each improved from the other."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from coartic.segment.cycles import rotations, slides
from coartic.segment.likeness import Evidence, Likeness
from coartic.segment.sequence import MISREAD, SKIP, Reading, follow
from coartic.segment.utterances import runs

MOST_ROUNDS, MOST_SLIDES, SETTLED = 30, 8, 0.03
GOOD, GROWTH, BOLD = 0.95, 1.25, 1.5
SURE, LONGEST_ODD_RUN = 0.9, 2
# The odds of a word that the user has typed.
TYPED = 1e4
# The mean log odds that the sound must give the labels, or this share of the most that it could.
# A search finds up to about 0.3 in a list that is not the recording's.
LEAST_SUPPORT, FEWEST_JUDGED, FEWEST_ALIKE = 0.45, 24, 3


class Take(NamedTuple):
    """One recording: its prompts' words by number, and its rows among the utterances."""

    words: np.ndarray
    rows: slice


class Match(NamedTuple):
    """For each utterance of a recording. `sounds_like` is each word's chance by sound alone."""

    prompts: np.ndarray
    certainty: np.ndarray
    is_doubtful: np.ndarray
    sounds_like: np.ndarray
    strangeness: np.ndarray
    is_unheard: bool


class _Solution(NamedTuple):
    evidence: Evidence
    readings: list[Reading]
    # Its chance against the same solution with every word renamed.
    share: float = 1.0

    @property
    def labels(self) -> np.ndarray:
        return np.vstack([reading.labels for reading in self.readings])

    @property
    def log_likelihood(self) -> float:
        return sum(reading.log_likelihood for reading in self.readings)


class Matcher:
    """For recordings that are compared together. `typed` is the user's word for each, or -1."""

    def __init__(self, takes: Sequence[Take], likeness: Likeness, typed: np.ndarray) -> None:
        self._takes, self._likeness, self._typed = takes, likeness, typed
        self._counts = np.bincount(np.concatenate([take.words for take in takes]))
        self._shares = self._counts / self._counts.sum()
        self._rotations = rotations([take.words for take in takes], len(self._counts))

    def match(self) -> list[Match]:
        count = len(self._typed)
        unheard = Evidence(np.ones((count, len(self._counts))), np.ones(count))
        best = self._improve(unheard)
        # With few words the search can lose its way. Near either end it has had no room to.
        for direction in (1, -1):
            matches = self._matches(best)
            sure = sum(np.sum((m.prompts >= 0) & ~m.is_doubtful) for m in matches)
            if sure >= GOOD * self._counts.sum() and not any(m.is_unheard for m in matches):
                return matches
            other = self._improve(self._from_one_end(unheard, direction))
            best = max(best, other, key=lambda solution: solution.log_likelihood)
        return self._matches(best)

    def _from_one_end(self, evidence: Evidence, direction: int) -> Evidence:
        """Learn the words from ever more of each recording."""
        places = np.concatenate(
            [np.arange(len(self._typed[t.rows]))[::direction] for t in self._takes]
        )
        reach = 2.0 * len(self._counts)
        while reach < places.max():
            labels = self._read(evidence).labels * (places < reach)[:, None]
            evidence = self._likeness.judge(labels, BOLD)
            reach *= GROWTH
        return evidence

    def _improve(self, evidence: Evidence) -> _Solution:
        best = self._solve(evidence)
        for _ in range(MOST_SLIDES if self._rotations else 0):
            paths = [(t.words, r.prompts) for t, r in zip(self._takes, best.readings, strict=True)]
            tries = slides(paths, best.evidence, self._rotations[0])
            least = best.log_likelihood + 1
            if not (
                better := next(
                    (s for s in map(self._solve, tries) if s.log_likelihood > least), None
                )
            ):
                break
            best = better
        return best

    def _matches(self, best: _Solution) -> list[Match]:
        # A reader who is seen to skip nothing is less likely to have done so unnoticed.
        prompts = self._counts.sum()
        skipped = prompts - sum(np.sum(reading.prompts >= 0) for reading in best.readings)
        final = self._read(best.evidence, min(SKIP, (skipped + 0.25) / (prompts + 0.25 / SKIP)))
        read = list(zip(self._takes, final.readings, strict=True))
        # Short lists can be judged only together.
        are_all_unheard = self._is_unheard(read, best.evidence)
        return [
            self._judge(*one, best, are_all_unheard or self._is_unheard([one], best.evidence))
            for one in read
        ]

    def _is_unheard(self, read: Sequence[tuple[Take, Reading]], evidence: Evidence) -> bool:
        """Whether prompts of one word sound hardly more alike than any others."""
        words = np.concatenate([take.words[reading.prompts] for take, reading in read])
        rows = np.concatenate([np.arange(t.rows.start, t.rows.stop) for t, _ in read])
        is_judged = np.concatenate([(r.prompts >= 0) & (len(t.words) > 1) for t, r in read])
        is_judged &= self._counts[words] >= FEWEST_ALIKE
        rows, words = rows[is_judged], words[is_judged]
        if len(words) < FEWEST_JUDGED or len(set(words)) == 1:
            return False
        most = -np.log(self._shares[words]).mean()
        return np.log(evidence.odds[rows, words] + MISREAD).mean() < LEAST_SUPPORT * min(1, most)

    def _read(self, evidence: Evidence, skip: float = SKIP) -> _Solution:
        odds, known = evidence.odds.copy(), np.flatnonzero(self._typed >= 0)
        odds[known] = 0
        odds[known, self._typed[known]] = TYPED
        readings = [
            follow(take.words, odds[take.rows], evidence.strangeness[take.rows], skip)
            for take in self._takes
        ]
        return _Solution(evidence, readings)

    def _settle(self, evidence: Evidence) -> _Solution:
        labels = np.zeros(evidence.odds.shape)
        for _ in range(MOST_ROUNDS):
            solution, earlier = self._read(evidence), labels
            labels = solution.labels
            if np.abs(labels - earlier).max() < SETTLED:
                break
            evidence = self._likeness.judge(labels)
        return solution

    def _solve(self, evidence: Evidence) -> _Solution:
        solution, share = self._settle(evidence), 1.0
        for _ in range(MOST_SLIDES if self._rotations else 0):
            odds, strangeness = solution.evidence
            rivals = [solution]
            rivals += [self._read(Evidence(odds[:, to], strangeness)) for to in self._rotations]
            shares = special.softmax([rival.log_likelihood for rival in rivals])
            if (share := shares[0]) >= shares.max() / 2:
                break
            solution = self._settle(rivals[shares.argmax()].evidence)
        return solution._replace(share=share)

    def _judge(self, take: Take, reading: Reading, solution: _Solution, is_unheard: bool) -> Match:
        prompts, (odds, strangeness) = reading.prompts, (x[take.rows] for x in solution.evidence)
        sounds_like = odds * self._shares / (odds @ self._shares)[:, None]
        is_read, own = prompts >= 0, (np.arange(len(prompts)), take.words[prompts])
        certainty = solution.share * (reading.labels[own] + reading.stray * sounds_like[own])
        is_doubtful = is_read & (certainty < SURE)
        around = np.r_[-1, np.where(is_read, prompts, -3), len(take.words)]
        for first, stop in runs(is_doubtful):
            # Between neighbours that are in order, to leave it out would be to choose by sound.
            if stop - first <= LONGEST_ODD_RUN and (np.diff(around[first : stop + 2]) == 1).all():
                is_doubtful[first:stop] = False
        return Match(prompts, certainty, is_doubtful, sounds_like, strangeness, bool(is_unheard))
