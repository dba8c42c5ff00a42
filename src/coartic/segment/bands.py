"""Power in mel bands, and voicing, for recordings too long to hold in memory."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, ndimage

from coartic.io.audio import AudioFile

BANDS, LOWEST_HZ, HIGHEST_HZ = 24, 90.0, 7_600.0
STEP_S, WINDOW_S = 0.01, 0.032
BLOCK_FRAMES = 1_000
PITCH_HZ, HARMONICS_HZ, FORMANT_HZ, LAGS = (65.0, 500.0), 2_000.0, 400.0, 256
# Below the rounding noise of 24-bit audio. It keeps digital silence finite in decibels.
SILENCE = 1e-16


class Frames(NamedTuple):
    """Frame n is centred at n * STEP_S. `voicing` is about 0.1 in noise, and 0.3 in vowels."""

    power: np.ndarray
    voicing: np.ndarray


def decibels(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(power + SILENCE)


def read_frames(audio: AudioFile) -> Frames:
    count = int(audio.duration / STEP_S) + 1
    power, voicing = np.empty((count, BANDS), np.float32), np.empty(count, np.float32)
    for first in range(0, count, BLOCK_FRAMES):
        block = np.arange(first, min(count, first + BLOCK_FRAMES))
        spectra, width = _spectra(audio, block * STEP_S, WINDOW_S)
        power[block] = spectra @ _filters(width, audio.audio_rate)
        voicing[block] = _voicing(spectra, audio.audio_rate / width)
    return Frames(power, voicing)


def power_at(audio: AudioFile, times: np.ndarray, window_s: float) -> np.ndarray:
    """Shape (times, BANDS), from windows centred at `times`, which rise."""
    spectra, width = _spectra(audio, times, window_s)
    return spectra @ _filters(width, audio.audio_rate)


def cepstra(levels: np.ndarray, count: int) -> np.ndarray:
    """The broad shape of spectra in decibels, without the harmonics."""
    return fft.dct(levels, norm="ortho")[..., :count]


def _spectra(audio: AudioFile, times: np.ndarray, window_s: float) -> tuple[np.ndarray, int]:
    rate, duration = audio.audio_rate, audio.duration
    length = round(window_s * rate)
    width = fft.next_fast_len(length, real=True)
    begin = float(np.clip(times[0] - window_s, 0, max(0, duration - window_s)))
    samples = audio.read(begin, min(duration, max(times[-1], begin) + 2 * window_s)).values[:, 0]
    # Zeros beyond the ends would make a click of any offset, and a pause of the noise.
    samples = np.pad(np.nan_to_num(samples), length, mode="reflect")
    firsts = np.round(times * rate).astype(int) - round(begin * rate) + length - length // 2
    frames = sliding_window_view(samples, length)[firsts.clip(0, len(samples) - length)]
    frames -= frames.mean(axis=1, keepdims=True)
    frames *= (np.hanning(length) / np.sqrt(length * rate / 16_000)).astype(np.float32)
    spectra = fft.rfft(frames, width)[:, : int(HIGHEST_HZ * width / rate) + 1]
    return spectra.real**2 + spectra.imag**2, width


@lru_cache(maxsize=16)
def _filters(width: int, rate: float) -> np.ndarray:
    hertz = fft.rfftfreq(width, 1 / rate)[: int(HIGHEST_HZ * width / rate) + 1]
    corners = np.geomspace(700 + LOWEST_HZ, 700 + HIGHEST_HZ, BANDS + 2) - 700
    triangles = [np.interp(hertz, corners[n : n + 3], [0, 1, 0]) for n in range(BANDS)]
    return np.column_stack(triangles).astype(np.float32)


def _voicing(spectra: np.ndarray, spacing: float) -> np.ndarray:
    """The highest autocorrelation at the period of a voice, with the formants flattened."""
    low = np.sqrt(spectra[:, : int(HARMONICS_HZ / spacing)])
    low[:, : int(PITCH_HZ[0] / spacing) + 1] = 0
    low /= np.sqrt(ndimage.uniform_filter1d(low, int(FORMANT_HZ / spacing) | 1).clip(min=SILENCE))
    correlation = fft.irfft(low, LAGS)
    correlation /= correlation[:, :1] + SILENCE
    shortest, longest = (int(LAGS * spacing / hertz) for hertz in PITCH_HZ[::-1])
    # A voice keeps its period from frame to frame, and noise does not.
    return ndimage.uniform_filter1d(correlation[:, shortest:longest], 3, axis=0).max(axis=1)
