"""Mel-frequency cepstral coefficients, with the conventions of python_speech_features."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from coartic.core.track import CEPSTRAL, HIGHEST_FREQUENCY, LOWEST_AUDIO_RATE, Track
from coartic.errors import InputError

MEL_FILTERS = 26
PRE_EMPHASIS = 0.97
LIFTER = 22
# Samples count in 16-bit steps, the scale on which the reference's energy floor was chosen.
FULL_SCALE = 32_768.0
ENERGY_FLOOR = np.float32(np.finfo(float).eps)
# Frames whose samples stay in the processor's cache.
FRAMES_A_BLOCK = 1024


@dataclass(frozen=True)
class _Analyser:
    """What depends only on the settings, worked out once."""

    window: np.ndarray
    pre_emphasis: float
    # For audio above the reference rate, a matrix that gives the spectrum at its frequencies.
    transform: np.ndarray | None
    fft_size: int
    # Squared real and imaginary parts to mel energies, with the frame's whole energy last.
    filters: np.ndarray
    cosines: np.ndarray


def mfcc(
    audio: Track,
    *,
    coefficients: int = 15,
    window_length: float = 0.025,
    time_step: float = 0.005,
    reference_rate: float | None = None,
) -> Track:
    """MFCCs of every whole Hamming window in `audio`. `c0` is the frame's log energy.

    Args:
        audio: One channel of samples between -1 and 1.
        reference_rate: Give the lowest sampling rate of a study, and recordings at any higher
            rate get comparable coefficients. They are not resampled, which would look ahead.

    Example:
        >>> mfcc(Track(np.zeros((1600, 1)), 16000, ("audio",))).values.shape
        (16, 15)
    """
    reference_rate = reference_rate or audio.rate
    if not LOWEST_AUDIO_RATE <= reference_rate <= audio.rate:
        raise InputError(
            f"MFCCs need audio sampled at {max(LOWEST_AUDIO_RATE, reference_rate):g} Hz or more, "
            f"and this has {audio.rate:g} Hz."
        )
    analyser = _analyser(audio.rate, reference_rate, window_length, coefficients)
    width = len(analyser.window)
    # Rounding each start down keeps 44.1 kHz frames on the clock, and none ends past its stamp.
    hop = time_step * audio.rate
    starts = np.floor(np.arange(len(audio) / hop + 1) * hop + 1e-6).astype(np.intp)
    starts = starts[starts + width <= len(audio)]
    energies = np.empty((len(starts), MEL_FILTERS + 1), np.float32)
    for first in range(0, len(starts), FRAMES_A_BLOCK):
        block = slice(first, first + FRAMES_A_BLOCK)
        energies[block] = _mel_energies(audio.values[:, 0], starts[block], analyser)
    energies[energies == 0] = ENERGY_FLOOR
    return Track(
        np.log(energies) @ analyser.cosines,
        rate=1 / time_step,
        channels=tuple(f"c{index}" for index in range(coefficients)),
        start=audio.start + window_length / 2,
        look_ahead=audio.look_ahead + window_length / 2,
        unit=CEPSTRAL,
    )


def smooth_spectra(cepstra: np.ndarray, rate: float) -> tuple[np.ndarray, np.ndarray]:
    """The spectra that rows of MFCCs stand for: the mel bands' centres in Hz, and levels in dB."""
    basis = _analyser(rate, rate, 0.025, cepstra.shape[1]).cosines[:-1, 1:].astype(float)
    shape = cepstra[:, 1:] @ np.linalg.pinv(basis)
    levels = shape + cepstra[:, :1] - np.logaddexp.reduce(shape, axis=1, keepdims=True)
    return _mel_corners(rate)[1:-1], 10 / np.log(10) * (levels - 2 * np.log(FULL_SCALE))


def _mel_energies(samples: np.ndarray, starts: np.ndarray, analyser: _Analyser) -> np.ndarray:
    width, first = len(analyser.window), max(0, starts[0] - 1)
    raw = np.asarray(samples[first : starts[-1] + width], np.float32)
    span = raw.copy()
    span[1:] -= np.float32(analyser.pre_emphasis) * raw[:-1]
    # Windowed straight into a padded block, which the transform would otherwise copy.
    windows, hops = sliding_window_view(span, width), np.diff(starts)
    is_even = len(hops) and hops.min() == hops.max()
    chosen = windows[starts[0] - first :: hops[0]] if is_even else windows[starts - first]
    frames = np.zeros((len(starts), max(width, analyser.fft_size)), np.float32)
    np.multiply(chosen, analyser.window, out=frames[:, :width])
    if analyser.transform is None:
        parts = fft.rfft(frames).view(np.float32)
    else:
        parts = frames[:, :width] @ analyser.transform
    return np.square(parts, out=parts) @ analyser.filters


@lru_cache(maxsize=16)
def _analyser(
    rate: float, reference_rate: float, window_length: float, coefficients: int
) -> _Analyser:
    width = math.floor(window_length * rate + 0.5)
    fft_size = max(512, 1 << (math.ceil(window_length * reference_rate) - 1).bit_length())
    frequencies = np.fft.rfftfreq(fft_size, 1 / reference_rate)
    filters = np.column_stack([_mel_filters(fft_size, reference_rate), np.ones(len(frequencies))])
    filters *= FULL_SCALE**2 / fft_size
    pre_emphasis = PRE_EMPHASIS
    transform = None
    if rate != reference_rate:
        # Keep the pre-emphasis corner where it was, and correct what is left of its shape.
        pre_emphasis = PRE_EMPHASIS ** (reference_rate / rate)
        wanted = np.abs(1 - PRE_EMPHASIS * np.exp(2j * np.pi * frequencies / reference_rate))
        actual = np.abs(1 - pre_emphasis * np.exp(2j * np.pi * frequencies / rate))
        filters *= (wanted / actual * reference_rate / rate)[:, None] ** 2
        waves = np.exp(-2j * np.pi * np.outer(np.arange(width) / rate, frequencies))
        transform = waves.astype(np.complex64).view(np.float32)
    orders = np.arange(coefficients)
    cosines = np.zeros((MEL_FILTERS + 1, coefficients), np.float32)
    cosines[:-1] = np.cos(np.pi * np.outer(np.arange(MEL_FILTERS) + 0.5, orders) / MEL_FILTERS)
    cosines *= np.sqrt(2 / MEL_FILTERS) * (1 + LIFTER / 2 * np.sin(np.pi * orders / LIFTER))
    cosines[:, 0] = np.arange(MEL_FILTERS + 1) == MEL_FILTERS
    window, filters = np.hamming(width), np.repeat(filters, 2, axis=0).astype(np.float32)
    return _Analyser(window.astype(np.float32), pre_emphasis, transform, fft_size, filters, cosines)


def _mel_corners(rate: float) -> np.ndarray:
    top = 2595 * np.log10(1 + min(rate / 2, HIGHEST_FREQUENCY) / 700)
    return 700 * (10 ** (np.linspace(0, top, MEL_FILTERS + 2) / 2595) - 1)


def _mel_filters(fft_size: int, rate: float) -> np.ndarray:
    """Triangles, evenly spaced in mels, whose corners sit on FFT bins: shape (bins, filters)."""
    corners = np.floor((fft_size + 1) * _mel_corners(rate) / rate)
    bins = np.arange(fft_size // 2 + 1)
    return np.column_stack(
        [np.interp(bins, corners[first : first + 3], [0, 1, 0]) for first in range(MEL_FILTERS)]
    )
