"""Mel energies by a Fourier transform that takes sixteen frames at a time."""

from typing import NamedTuple

import numpy as np

from coartic.core.compiling import kernel
from coartic.core.lanes import LANES, aligned_rows, load, store

CACHED = 128


class Transform(NamedTuple):
    """Tables for a real transform of 2 x `size` samples, done as a complex one of `size`."""

    size: int
    places: np.ndarray  # where each sample goes: bit-reversed, with real and imaginary alternating
    cosines: np.ndarray
    sines: np.ndarray

    @classmethod
    def of(cls, samples: int) -> "Transform":
        size, index = samples // 2, np.arange(samples)
        bits = size.bit_length() - 1
        reversed_bits = sum((index >> (1 + bit) & 1) << (bits - 1 - bit) for bit in range(bits))
        angles = np.pi * np.arange(size + 1) / size
        places = ((2 * reversed_bits + index % 2) * LANES).astype(np.uintp)
        return cls(
            size, places, np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)
        )


@kernel(nogil=True)
def emphasised(samples: np.ndarray, share: float) -> np.ndarray:
    """Each sample less `share` of the one before."""
    result = np.empty(len(samples), np.float32)
    result[0] = samples[0]
    for n in range(len(samples) - 1):
        result[n + 1] = samples[n + 1] - np.float32(share) * samples[n]
    return result


@kernel(nogil=True)
def filter_energies(
    audio: np.ndarray,
    pre_emphasis: float,
    starts: np.ndarray,
    window: np.ndarray,
    transform: Transform,
    filters: np.ndarray,
    bands: np.ndarray,
) -> np.ndarray:
    """Shape (frames, filters). `filters` is (filters, bins), and is zero outside its `bands`."""
    size, places, cosines, sines = transform
    samples = emphasised(audio, pre_emphasis)
    energies = np.empty((len(starts), len(filters)), np.float32)
    values, power = aligned_rows(2 * size), aligned_rows(size + 1)
    totals, offsets = aligned_rows(1), np.empty(LANES, np.uintp)
    for first in range(0, len(starts), LANES):
        lanes = min(LANES, len(starts) - first)
        for lane in range(LANES):
            offsets[lane] = starts[min(first + lane, len(starts) - 1)]
        for n in range(2 * size):
            if n < len(window):
                for lane in range(LANES):
                    values[places[n] + np.uintp(lane)] = (
                        samples[offsets[lane] + np.uintp(n)] * window[n]
                    )
            else:
                store(values, places[n] // LANES, 0.0)
        # The early stages are done a block at a time, while it is in the fastest cache.
        for block in range(0, size, CACHED):
            _butterflies(values, block, block + CACHED, 1, transform)
        _butterflies(values, 0, size, CACHED, transform)
        # The even and the odd samples' spectra are the two symmetries of the complex one.
        for k in range(size + 1):
            here, mirror = 2 * (k & (size - 1)), 2 * (-k & (size - 1))
            a, b = load(values, here), load(values, here + 1)
            c, d = load(values, mirror), load(values, mirror + 1)
            real = (a + c) + cosines[k] * (b + d) - sines[k] * (a - c)
            imaginary = (b - d) - cosines[k] * (a - c) - sines[k] * (b + d)
            store(power, k, 0.25 * (real * real + imaginary * imaginary))
        for index in range(len(filters)):
            total = 0.0 * load(power, 0)
            for k in range(bands[index, 0], bands[index, 1]):
                total = total + filters[index, k] * load(power, k)
            store(totals, 0, total)
            for lane in range(lanes):
                energies[first + lane, index] = totals[lane]
    return energies


@kernel(nogil=True)
def _butterflies(
    values: np.ndarray, first: int, stop: int, half: int, transform: Transform
) -> None:
    """The stages from `half` up, on the complex values from `first` to `stop`."""
    size, _, cosines, sines = transform
    while half < stop - first:
        stride = size // half
        for block in range(first, stop, 2 * half):
            for k in range(half):
                top, bottom = 2 * (block + k), 2 * (block + k + half)
                a, b = load(values, top), load(values, top + 1)
                c, d = load(values, bottom), load(values, bottom + 1)
                cosine, sine = cosines[np.uintp(k * stride)], sines[np.uintp(k * stride)]
                real, imaginary = cosine * c + sine * d, cosine * d - sine * c
                store(values, top, a + real)
                store(values, top + 1, b + imaginary)
                store(values, bottom, a - real)
                store(values, bottom + 1, b - imaginary)
        half *= 2
