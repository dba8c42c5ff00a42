"""Noisy tracks with a difference planted at a known time, for testing and calibration."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter

from coartic.core.corpus import Corpus
from coartic.core.token import LoadedSignal, Token
from coartic.core.track import Track
from coartic.simulate.approximation import approach

RATE = 200.0
# Each takes the time since the onset, in units of the whole rise, to the share of the difference.
SHAPES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "critically damped": lambda x: approach(x, 0, 1 / 4.7),
    "exponential": lambda x: 1 - np.exp(-3 * x),
    "linear": lambda x: np.minimum(x, 1),
    "raised cosine": lambda x: np.sin(np.pi / 2 * np.minimum(x, 1)) ** 2,
    "minimum jerk": lambda x: np.polyval([6, -15, 10, 0, 0, 0], np.minimum(x, 1)),
    "rise and fall": lambda x: np.sin(np.pi / 2 * np.minimum(x, 2)) ** 2,
    "step": lambda x: (x > 0).astype(float),
    "underdamped": lambda x: 1 - np.exp(-2.16 * x) * (np.cos(2.88 * x) + 0.75 * np.sin(2.88 * x)),
    "quarter sine": lambda x: np.sin(np.pi / 2 * np.minimum(x, 1)),
    "triangular speed": lambda x: np.where(x < 0.5, 2 * x**2, 1 - 2 * np.maximum(1 - x, 0) ** 2),
    "speeding into contact": lambda x: np.minimum(x, 1) ** 2,
    "Rayleigh": lambda x: 1 - np.exp(-3 * x**2),
}


@dataclass(frozen=True)
class Effect:
    """How a word departs from the base word. `strength` is in noise SDs, at the end of the rise."""

    onset: float
    strength: float = 6.0
    shape: str = "critically damped"
    rise: float = 0.1

    def share(self, times: np.ndarray) -> np.ndarray:
        return SHAPES[self.shape](np.maximum(times - self.onset, 0) / self.rise)


def planted_corpus(
    words: Mapping[str, Effect | None],
    rng: np.random.Generator,
    *,
    speakers: int = 10,
    repetitions: int = 10,
    channels: int = 15,
    duration: float = 0.4,
    token_jitter: float = 0.0,
    speaker_jitter: float = 0.0,
) -> Corpus:
    """Tokens of each word, where None is a word with nothing planted.

    Noise has unit variance: a fifth white, three fifths drifting, a fifth constant in a token.
    Speakers differ in their mean track, and in the size and direction of every effect. The jitters
    are SDs of the onset, in seconds; a speaker's shift is the same for all words.
    """
    times = np.arange(round(duration * RATE)) / RATE
    names = tuple(f"x{number + 1}" for number in range(channels))
    directions = {word: _unit(rng.standard_normal(channels)) for word in words}
    tokens = []
    for speaker in range(speakers):
        own_mean = 2 * _noise((1, len(times), channels), rng)
        shift = rng.normal(0, speaker_jitter)
        for word, effect in words.items():
            tracks = own_mean + _noise((repetitions, len(times), channels), rng)
            if effect:
                direction = _unit(directions[word] + 0.4 * _unit(rng.standard_normal(channels)))
                size = rng.lognormal(0, 0.15) * rng.lognormal(0, 0.1, (repetitions, 1))
                share = effect.share(times - shift - rng.normal(0, token_jitter, (repetitions, 1)))
                tracks += (effect.strength * size * share)[..., None] * direction
            for number, values in enumerate(tracks, start=1):
                signal = LoadedSignal(Track(values, RATE, names))
                name = f"s{speaker + 1}-{word}-{number}"
                tokens.append(Token(name, word, (signal,), f"s{speaker + 1}", str(number)))
    return Corpus(tokens)


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / np.linalg.norm(vector)


def _noise(shape: tuple[int, int, int], rng: np.random.Generator) -> np.ndarray:
    keep = 0.9
    shocks = rng.standard_normal(shape)
    shocks[:, 1:] *= np.sqrt(1 - keep**2)
    drift = lfilter([1], [1, -keep], shocks, axis=1)
    constant = rng.standard_normal((shape[0], 1, shape[2]))
    return np.sqrt(0.2) * (rng.standard_normal(shape) + constant) + np.sqrt(0.6) * drift
