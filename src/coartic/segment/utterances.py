"""Where in a recording somebody speaks."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from coartic.io.audio import AudioFile
from coartic.segment.bands import SILENCE, STEP_S, Frames, decibels, power_at

# Lengths count frames of 10 ms.
NOISE_SMOOTHING, NOISE_WINDOW, LEVEL_WINDOW = 9, 301, 401
ABOVE_NOISE_DB = 6.0
# How far below the nearby speech a stressed vowel, any vowel and any speech sound, can be.
LOUD_RANGE_DB, VOWEL_RANGE_DB, SPEECH_RANGE_DB = 12.0, 25.0, 35.0
VOICED, BARELY_VOICED, LOW_BANDS, SHORTEST_VOWEL = 0.17, 0.1, 7, 4
LONGEST_CLOSURE, LONGEST_CLICK, LONGEST_CONSONANTS = 12, 5, 30
FIRST_SYLLABLE = 10
PAUSES_S = np.geomspace(0.1, 1.5, 40)
USUAL_PAUSE_S = 0.3
UNUSUAL_LENGTH = 1.2
FINE_STEP_S, FINE_WINDOW_S, FINE_REACH_S = 0.001, 0.008, 0.04


@dataclass(frozen=True)
class Hearing:
    """A recording's frames against its own noise, which `floor` follows in each band."""

    power: np.ndarray
    floor: np.ndarray
    level: np.ndarray
    is_audible: np.ndarray
    is_sound: np.ndarray
    is_vowel: np.ndarray
    is_loud: np.ndarray

    @classmethod
    def of(cls, frames: Frames) -> "Hearing":
        smooth = ndimage.correlate1d(
            frames.power, np.full(NOISE_SMOOTHING, 1 / NOISE_SMOOTHING), axis=0
        )
        # An opening follows a step in the noise at once, which a running minimum would not.
        floor = ndimage.grey_opening(smooth, size=(NOISE_WINDOW, 1)) + np.float32(SILENCE)
        is_audible = decibels(np.mean(frames.power / floor, axis=1)) > ABOVE_NOISE_DB
        excess = (frames.power - 2 * floor).clip(min=0)
        level = decibels(excess.sum(axis=1))
        # A creaky or quickly falling voice is barely periodic, but its power is a vowel's.
        is_low = decibels(excess[:, :LOW_BANDS].sum(axis=1)) > level - 1
        is_periodic = frames.voicing > np.where(is_low, BARELY_VOICED, VOICED)
        is_voiced = ndimage.binary_opening(is_audible & is_periodic, np.ones(SHORTEST_VOWEL))
        nearby = _speech_level(level, is_voiced)
        is_sound = is_audible & (level > nearby - SPEECH_RANGE_DB)
        is_vowel = is_voiced & (level > nearby - VOWEL_RANGE_DB)
        is_loud = is_audible & (level > nearby - LOUD_RANGE_DB)
        return cls(frames.power, floor, level, is_audible, is_sound, is_vowel, is_loud)

    def first_syllable(self, first: int, stop: int) -> tuple[int, float]:
        """The loudest frame in an utterance's first 100 ms of voice, and its level."""
        vowel = first + int(self.is_vowel[first:stop].argmax())
        peak = vowel + int(self.level[vowel : vowel + FIRST_SYLLABLE].argmax())
        return peak, float(self.level[peak])


def _speech_level(level: np.ndarray, is_voiced: np.ndarray) -> np.ndarray:
    """The loudest voice nearby. In a long pause, somewhat less than the recording's usual one."""
    if not is_voiced.any():
        return np.full(len(level), np.inf)
    loudest = ndimage.maximum_filter1d(np.where(is_voiced, level, -np.inf), LEVEL_WINDOW)
    return np.maximum(loudest, np.median(loudest[is_voiced]) - LOUD_RANGE_DB)


def runs(mask: np.ndarray) -> np.ndarray:
    """A row for each run of True: its first index, and the one after its last."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def find_phrases(hearing: Hearing) -> np.ndarray:
    """Stretches of sound with a voice in them. Breaths, clicks and coughs alone have none."""
    sounds = runs(hearing.is_sound)
    has_voice = np.array([hearing.is_vowel[first:stop].any() for first, stop in sounds], bool)
    voiced, phrases = sounds[has_voice], sounds[has_voice]
    # A closure parts a consonant from its vowel, as in "speech".
    for first, stop in sounds[~has_voice] if len(voiced) else ():
        after = int(np.searchsorted(voiced[:, 0], first))
        since = first - voiced[after - 1, 1] if after else np.inf
        until = voiced[after, 0] - stop if after < len(voiced) else np.inf
        if stop - first > LONGEST_CONSONANTS or min(since, until) > LONGEST_CLOSURE:
            continue
        if since <= until:
            phrases[after - 1, 1] = stop
        elif stop - first > LONGEST_CLICK:
            phrases[after, 0] = min(first, phrases[after, 0])
    return phrases


def choose_pause(phrases: np.ndarray, prompts: int) -> float:
    """A length that few silences are near, and that leaves about an utterance for each prompt."""
    gaps = (phrases[1:, 0] - phrases[:-1, 1]) * STEP_S
    ratios = np.log(gaps[:, None] / PAUSES_S)
    surplus = 1 + np.sum(ratios >= 0, axis=0) - prompts
    near = np.exp(-0.5 * (ratios / 0.15) ** 2).sum(axis=0)
    # Slips add utterances more often than they take them away.
    misfit = np.where(surplus > 0, 0.25 * surplus, -surplus)
    unusual = (1 + 0.01 * prompts) * np.abs(np.log(PAUSES_S / USUAL_PAUSE_S))
    return float(PAUSES_S[np.argmin(near + misfit + unusual)])


def join_phrases(phrases: np.ndarray, pause_s: float) -> list[np.ndarray]:
    """The phrases of each utterance. Halves that a hesitation has parted are joined again."""
    gaps = phrases[1:, 0] - phrases[:-1, 1]
    if not len(breaks := np.flatnonzero(gaps * STEP_S >= pause_s) + 1):
        return [phrases] if len(phrases) else []
    lengths = np.add.reduceat(phrases[:, 1] - phrases[:, 0], np.r_[0, breaks])
    shares, gaps = lengths / np.median(lengths), gaps[breaks - 1]
    are_halves = np.maximum(shares[:-1], shares[1:]) < 1 / UNUSUAL_LENGTH
    are_halves &= np.abs(np.log(shares[:-1] + shares[1:])) < np.log(UNUSUAL_LENGTH)
    return np.split(phrases, breaks[~(are_halves & (gaps < np.median(gaps) / 2))])


def voiceless_sounds(hearing: Hearing, utterances: list[np.ndarray]) -> np.ndarray:
    """Other sounds as loud and long as a syllable: coughs, but also words in a creaky voice."""
    is_left = hearing.is_sound.copy()
    for phrases in utterances:
        is_left[phrases[0, 0] : phrases[-1, 1]] = False
    sounds = runs(is_left)
    loud = np.array([hearing.is_loud[first:stop].sum() for first, stop in sounds])
    return sounds[loud >= FIRST_SYLLABLE]


def beginning_of_speech(audio: AudioFile, hearing: Hearing, first: int, stop: int) -> float:
    """In seconds. It depends on the noise and the first 100 ms of voice, and on nothing later."""
    peak, level = hearing.first_syllable(first, stop)
    earliest = max(0, first - LONGEST_CLICK, peak - FIRST_SYLLABLE - LONGEST_CONSONANTS)
    lead, quiet = slice(earliest, peak + 1), level - SPEECH_RANGE_DB
    sounds = runs(hearing.is_audible[lead] & (hearing.level[lead] > quiet))
    begins = sounds[-1, 0] if len(sounds) else first - earliest
    for before, until in sounds[-2::-1]:
        if until - before > LONGEST_CLICK and begins - until <= LONGEST_CLOSURE:
            begins = before
    frame = earliest + begins
    times = frame * STEP_S + np.arange(-FINE_REACH_S, FINE_REACH_S, FINE_STEP_S)
    background = hearing.floor[max(0, frame - LONGEST_CLICK)] + 10 ** (quiet / 10) / 100
    energy = np.mean(power_at(audio, times, FINE_WINDOW_S) / background, axis=1)
    return max(0.0, float(times[_step_up(energy + SILENCE)]))


def _step_up(energy: np.ndarray) -> int:
    """The likeliest place for a step from one mean energy to a higher one."""
    count = np.arange(1, len(energy))
    before = np.cumsum(energy)[:-1] / count
    after = np.cumsum(energy[::-1])[-2::-1] / count[::-1]
    misfit = count * np.log(before) + count[::-1] * np.log(after)
    return int(np.argmin(np.where(after > before, misfit, np.inf))) + 1
