"""How a signal was smoothed before it was analysed, by a window or by a filter."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

# The spectrum is read from an autoregression this long, at about this step.
SPAN_S, STEP_S = 0.06, 0.005
CUTOFFS = np.geomspace(5, 40, 48)
ORDERS = np.array([2, 3, 4, 6, 8])
# Power ratios: how far down the spectrum is followed, and the fall that suggests a filter.
DEEPEST, CLIFF = 1e-7, 0.01


class Smoothing(NamedTuple):
    """Half the analysis window, a causal filter of ours, and a zero-phase filter that may have run.
    Both filters are Butterworth's, and a cutoff of zero means none."""

    window_s: float = 0.0
    causal_hz: float = 0.0
    cutoff_hz: float = 0.0
    order: int = 0

    def responses(self, hertz: np.ndarray) -> np.ndarray:
        """Shape (filters, frequencies).

        A spectrum cannot show that a filter ran both ways, and movement in the passband makes its
        cutoff seem low. So the fit also weighs no filter, and higher cutoffs.
        """
        # The power in a Hamming or a Gaussian window has an SD of a seventh of its length.
        known = np.exp(-2 * (np.pi * hertz * self.window_s / 3.5) ** 2).astype(complex)
        if self.causal_hz:
            known /= np.polyval([1, np.sqrt(2), 1], 1j * hertz / self.causal_hz)
        if not self.cutoff_hz:
            return known[None]
        cutoffs = self.cutoff_hz * np.array([[np.inf], [1], [1.12], [1.25]])
        return known * _both_ways(hertz, cutoffs, self.order)


def find_filter(residuals: np.ndarray, step: float, known: Smoothing) -> Smoothing:
    """Look for a cliff in the spectrum of `residuals`, which has shape (tokens, time, channels)."""
    every = max(1, round(STEP_S / step))
    residuals, step = residuals[:, ::every, residuals.any(axis=(0, 1))], every * step
    lags = min(round(SPAN_S / step), residuals.shape[1] // 3) + 1
    if not residuals.size or lags < 4:
        return known
    hertz, spectra = np.geomspace(2, 0.45 / step, 60), []
    waves = np.exp(2j * np.pi * step * np.outer(np.arange(lags), hertz))
    for channel in residuals.transpose(2, 0, 1):
        runs = sliding_window_view(channel, lags, axis=1).reshape(-1, lags)
        moments = runs.T @ runs
        taps = np.linalg.inv(moments / moments.trace() + 1e-13 * np.eye(lags))[-1]
        spectra.append(np.log(taps[-1] / np.abs(taps @ waves) ** 2))
    spectrum = np.median(spectra, axis=0)
    stop = np.argmax(spectrum < max(spectrum.min() + 1, spectrum.max() + np.log(DEEPEST))) + 1
    if stop < len(hertz) // 4:
        return known
    hertz = hertz[:stop]
    spectrum = spectrum[:stop] - 2 * np.log(np.abs(known.responses(hertz)[0]))
    # Unfiltered, power is taken to fall as some power of frequency.
    filters = 2 * np.log(_both_ways(hertz, CUTOFFS[:, None, None], ORDERS[:, None]))
    errors = np.polyfit(np.log(hertz), (spectrum - filters).reshape(-1, stop).T, 1, full=True)[1]
    cutoff, order = np.unravel_index(np.argmin(errors), filters.shape[:2])
    # A fall that begins below the lowest cutoff is that of movement itself.
    if cutoff == 0 or filters[cutoff, order, -1] > np.log(CLIFF):
        return known
    return known._replace(cutoff_hz=float(CUTOFFS[cutoff]), order=int(ORDERS[order]))


def _both_ways(hertz: np.ndarray, cutoff: np.ndarray, order: np.ndarray | int) -> np.ndarray:
    return 1 / (1 + (hertz / cutoff) ** (2 * order))
