"""One simulated production of "see a WORD today"."""

from dataclasses import dataclass

import numpy as np

from coartic.core.tier import Interval
from coartic.simulate import voice
from coartic.simulate.approximation import approach
from coartic.simulate.phones import CONSONANTS, PRONUNCIATIONS, VOWELS

# The target syllable's gestures start this long after the voice onset of "see", on average.
SYLLABLE_ONSET_S = 0.17
SPEAKER_ONSET_SD_S = 0.010
TOKEN_ONSET_SD_S = 0.008
CONSONANT_TIME_CONSTANT_S = 0.020
VOWEL_TIME_CONSTANT_S = 0.030
# A constriction is heard this long after its gesture starts, when it is 80% complete.
CLOSING_S = 3 * CONSONANT_TIME_CONSTANT_S
HOLD_S = {"stop": 0.07, "fricative": 0.10, "liquid": 0.05}
ASPIRATION_S = 0.05
BURST_S = 0.012
TARGET_SD = 0.03
PAUSE_S = 0.1
ROOM_NOISE = 6e-4


@dataclass(frozen=True)
class Speaker:
    formant_scale: float
    pitch: float
    tempo: float
    onset_shift: float
    level: float

    @classmethod
    def draw(cls, rng: np.random.Generator, *, female: bool) -> "Speaker":
        return cls(
            formant_scale=rng.normal(1.15 if female else 1.0, 0.03),
            pitch=rng.normal(205 if female else 115, 12),
            tempo=rng.normal(1, 0.06),
            onset_shift=rng.normal(0, SPEAKER_ONSET_SD_S),
            level=rng.uniform(0.12, 0.3),
        )


@dataclass(frozen=True)
class Sentence:
    """Audio and its labels. `syllable_onset` counts from `start`, the voice onset of "see"."""

    audio: np.ndarray
    words: list[Interval]
    phones: list[Interval]
    start: float
    end: float
    landmark: float
    landmark_end: float
    syllable_onset: float


def say(word: str, speaker: Speaker, lag: float, rng: np.random.Generator) -> Sentence:
    """The word's first consonant starts at the syllable onset, and its vowel `lag` later."""
    syllable_onset = SYLLABLE_ONSET_S + speaker.onset_shift + rng.normal(0, TOKEN_ONSET_SD_S)
    target = PRONUNCIATIONS[word]
    phones = _time_phones(target, syllable_onset, speaker, rng)
    nucleus = 3 + next(index for index, phone in enumerate(target) if phone in VOWELS)
    start, after = phones[1].start, 3 + len(target)
    # Each vowel's gesture starts with that of its syllable's first consonant.
    vowel_onsets = [
        (start + 0.3 * syllable_onset, "ə"),
        (start + syllable_onset + lag, phones[nucleus].label),
        (phones[after].start - CLOSING_S, "ə"),
        (phones[after + 2].start - CLOSING_S, "eɪ"),
    ]
    controls = _controls(phones, vowel_onsets, speaker, rng)
    noise = rng.standard_normal((2, len(controls) * voice.RATE // voice.CONTROL_RATE))
    level = speaker.level * rng.lognormal(0, 0.1)
    audio = level * voice.synthesise(controls, noise[0]) + ROOM_NOISE * noise[1]
    edges = [phones[index].start for index in (0, 2, 3, after)] + [phones[-1].end]
    words = list(map(Interval, edges, edges[1:], ["see", "a", word, "today"]))
    last_obstruent = [p for p in phones[3:nucleus] if CONSONANTS[p.label].manner != "liquid"][-1]
    return Sentence(
        audio, words, phones, start, phones[nucleus].end,
        phones[3].start, last_obstruent.end, syllable_onset,
    )  # fmt: skip


def _time_phones(
    target: list[str], syllable_onset: float, speaker: Speaker, rng: np.random.Generator
) -> list[Interval]:
    def duration(phone: str) -> float:
        if phone in VOWELS:
            usual = {"ə": 0.06, "ɪ": 0.10, "ɒ": 0.11, "æ": 0.12}.get(phone, 0.16)
        else:
            consonant = CONSONANTS[phone]
            usual = HOLD_S[consonant.manner] + consonant.aspirated * ASPIRATION_S
        return usual * speaker.tempo * rng.lognormal(0, 0.08)

    rest = [*target, "t", "ə", "d", "eɪ"]
    carrier = syllable_onset + CLOSING_S
    durations = [duration("s"), 0.55 * carrier, 0.45 * carrier, *map(duration, rest)]
    edges = np.cumsum([PAUSE_S, *durations]).tolist()
    return list(map(Interval, edges, edges[1:], ["s", "iː", "ə", *rest]))


def _controls(
    phones: list[Interval],
    vowel_onsets: list[tuple[float, str]],
    speaker: Speaker,
    rng: np.random.Generator,
) -> np.ndarray:
    times = np.arange(0, phones[-1].end + PAUSE_S, 1 / voice.CONTROL_RATE)

    def aim(formants: tuple[float, float, float]) -> np.ndarray:
        return np.array(formants) * rng.lognormal(0, TARGET_SD, 3)

    def during(start: float, end: float) -> np.ndarray:
        return np.clip(np.minimum(times - start, end - times) / 0.01 + 0.5, 0, 1)

    formants = np.tile(aim(VOWELS["iː"]), (len(times), 1))
    for onset, vowel in vowel_onsets:
        share = approach(times, onset, VOWEL_TIME_CONSTANT_S)[:, None]
        formants += share * (aim(VOWELS[vowel]) - formants)
    controls = np.zeros((len(times), voice.CONTROLS))
    controls[:, voice.VOICING] = during(phones[0].start, phones[-1].end)
    controls[:, voice.HISS] = 3000
    for start, end, label in phones:
        if (consonant := CONSONANTS.get(label)) is None:
            continue
        release = end - consonant.aspirated * ASPIRATION_S * speaker.tempo
        closed = approach(times, start - CLOSING_S, CONSONANT_TIME_CONSTANT_S)
        closed *= 1 - approach(times, release - 0.02, CONSONANT_TIME_CONSTANT_S)
        formants += consonant.pull * closed[:, None] * (aim(consonant.locus) - formants)
        if consonant.manner == "liquid":
            controls[:, voice.VOICING] *= 1 - 0.4 * closed
            continue
        controls[:, voice.VOICING] *= 1 - during(start, end)
        controls[:, voice.ASPIRATION] += consonant.aspirated * during(release, end)
        is_stop = consonant.manner == "stop"
        hiss = during(release - BURST_S, release) if is_stop else during(start, end)
        controls[:, voice.HISS_LEVEL] += consonant.hiss_level * hiss
        controls[hiss > 0, voice.HISS] = consonant.hiss * speaker.formant_scale
    controls[:, : voice.F4] = formants * speaker.formant_scale
    controls[:, voice.F4] = 3500 * speaker.formant_scale
    controls[:, voice.PITCH] = speaker.pitch * rng.lognormal(0, 0.05) * (1.1 - 0.2 * times)
    return controls
