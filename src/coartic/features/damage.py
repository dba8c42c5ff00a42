"""Stretches of audio that a faulty copy has turned into full-scale noise.

A lost byte swaps the halves of every 16-bit sample until the next is lost. The result opens like
any other file, and would be measured as if it were speech.
"""

import numpy as np

from coartic.core.track import Track

BLOCK_S = 0.005
# Random bytes differ from their neighbours by 85 on average. In real sound, however loud, the low
# byte is the random one; here the high byte is, and the low byte is smooth.
NOISY_JUMP, SMOOTH_JUMP = 50, 20
SHORTEST_S = 0.02


def damaged_times(audio: Track) -> np.ndarray:
    """The centres of the damaged 5 ms blocks."""
    samples, size = audio.values[:, 0], round(BLOCK_S * audio.rate)
    if len(samples) < 2 * size or not 0.99 < max(samples.max(), -samples.min()) <= 1:
        return np.empty(0)
    words = np.rint(samples[: len(samples) // size * size] * 32768).astype(int).reshape(-1, size)
    high, low = (
        np.abs(np.diff(half.astype(np.int8).astype(int))).mean(axis=1)
        for half in (words >> 8, words)
    )
    blocks = np.flatnonzero((high > NOISY_JUMP) & (low < SMOOTH_JUMP))
    if len(blocks) * BLOCK_S < SHORTEST_S:
        return np.empty(0)
    return audio.start + (blocks + 0.5) * size / audio.rate


def describe_damage(times: np.ndarray) -> str:
    return (
        f"{len(times) * BLOCK_S:.2f} s of its audio, from {times[0]:.2f} s on, is full-scale "
        "noise, as after a faulty copy. Listen to it, and get the file again."
    )
