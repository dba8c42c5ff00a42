"""Low-pass filters for articulator movement."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from coartic.core.track import Track


def low_pass(track: Track, cutoff: float, *, causal: bool) -> Track:
    """A Butterworth filter. A track that holds nothing above `cutoff` is returned as it is.

    The causal one has order 2, and delays movement by about 0.22 / cutoff seconds. The other has
    order 4 and runs both ways, so it delays nothing but shows a change before it happens.
    """
    from scipy import signal

    if cutoff >= track.rate / 2 or len(track) < 2:
        return track
    sections, at_rest = _butterworth(2 if causal else 4, cutoff, track.rate)
    if causal:
        # Starting from rest at the first value avoids a jump from zero.
        first = track.values[:1]
        return replace(track, values=signal.sosfilt(sections, track.values - first, axis=0) + first)
    # As `sosfiltfilt`, which spends most of a token's time on working out `at_rest` again.
    pad, values = min(len(track) - 1, round(3 * track.rate / cutoff)), track.values
    before, after = 2 * values[0] - values[pad:0:-1], 2 * values[-1] - values[-2 : -pad - 2 : -1]
    values = np.concatenate([before, values, after])
    for _ in range(2):
        values = signal.sosfilt(sections, values, 0, at_rest[..., None] * values[0])[0][::-1]
    return replace(track, values=values[pad:-pad])


@lru_cache(maxsize=16)
def _butterworth(order: int, cutoff: float, rate: float) -> tuple[np.ndarray, np.ndarray]:
    """Its sections, and their state under a steady input of 1."""
    from scipy import signal

    sections = signal.butter(order, cutoff, fs=rate, output="sos")
    return sections, signal.sosfilt_zi(sections)
