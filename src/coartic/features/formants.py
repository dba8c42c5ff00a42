"""Pitch and formants from Praat, on the clock of the MFCCs."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from coartic.core.track import Track
from coartic.errors import require_extra

CHANNELS = ("F0", "F1", "F2", "F3")
WINDOW_S = 0.025
# Praat's Gaussian window is twice its nominal length, and resampling adds a little.
LOOK_AHEAD_S, FILTER_REACH_S = WINDOW_S + 0.005, 0.0045
PITCH_RANGE = (75.0, 500.0)
# Praat's advice for men and for women, and the median pitch that tells which applies.
LOW_CEILING, HIGH_CEILING, HIGH_VOICE = 5000.0, 5500.0, 160.0


def formants(
    audio: Track,
    *,
    ceiling: float = HIGH_CEILING,
    time_step: float = 0.005,
    channels: Sequence[str] = CHANNELS,
) -> Track:
    """F0 to F3 in Hz, NaN where Praat finds none. `ceiling` is that of five formants.

    Pitch is decided frame by frame, because Praat's path finder would let later sound change it.
    """
    require_extra("parselmouth", "praat")
    import parselmouth

    count = frame_count(audio, time_step)
    values = np.full((max(count, 0), len(channels)), np.nan)
    if count > 0:
        # Praat centres its frames in the sound, so this length puts them on the MFCCs' clock.
        length = math.ceil((2 * WINDOW_S + (count - 1) * time_step) * audio.rate) + 4
        lead = round(WINDOW_S / 2 * audio.rate) + 2
        sound = parselmouth.Sound(
            np.pad(audio.values[:, 0].astype(float), (lead, 4))[:length], audio.rate
        )
        times, resonances = WINDOW_S + 2 / audio.rate + time_step * np.arange(count), None
        for column, number in enumerate(map(CHANNELS.index, channels)):
            if number:
                if resonances is None:
                    # Narrow audio holds fewer formants. Praat counts them in halves.
                    rate = min(round(2 * ceiling), round(audio.rate))
                    narrow = parselmouth.Sound(_resampled(sound.values[0], audio.rate, rate), rate)
                    fitting = round(5 * rate / ceiling) / 2
                    resonances = narrow.to_formant_burg(time_step, fitting, rate / 2, WINDOW_S)
                row, first = (
                    parselmouth.praat.call(resonances, "To Matrix", number).values[0],
                    resonances.x1,
                )
            else:
                pitch = sound.to_pitch_ac(
                    time_step, PITCH_RANGE[0], pitch_ceiling=PITCH_RANGE[1],
                    silence_threshold=0, octave_jump_cost=0, voiced_unvoiced_cost=0,
                )  # fmt: skip
                row, first = pitch.selected_array["frequency"], pitch.x1
            values[:, column] = row.take(
                np.rint((times - first) / time_step).astype(int), mode="clip"
            )
        values[values == 0] = np.nan
    return Track(
        values, 1 / time_step, tuple(channels), audio.start + WINDOW_S / 2, LOOK_AHEAD_S, "Hz"
    )


def frame_count(audio: Track, time_step: float) -> int:
    return math.floor((len(audio) / audio.rate - 1.5 * WINDOW_S) / time_step + 1e-6) + 1


def _resampled(samples: np.ndarray, old: float, new: int) -> np.ndarray:
    """Praat's own resampling filters the whole sound at once, so later sound would leak back.

    This equals SciPy's `resample_poly`, whose package takes longer to import than most uses take.
    """
    common = math.gcd(round(old), new)
    up, down = new // common, round(old) // common
    if up == down:
        return samples
    half, phases = _filter(up, old, new)
    taps, narrow = phases.shape[1], np.empty(-(-len(samples) * up // down))
    padded = np.concatenate([np.zeros(taps - 1), samples, np.zeros(taps)])
    windows = sliding_window_view(padded, taps)
    for first in range(min(up, len(narrow))):
        (newest, phase), own = divmod(first * down + half, up), narrow[first::up]
        np.vecdot(windows[newest::down][: len(own)], phases[phase], out=own)
    return narrow


@lru_cache(maxsize=8)
def _filter(up: int, old: float, new: int) -> tuple[int, np.ndarray]:
    """The half length of a low-pass filter at `up` times the old rate, and its `up` phases."""
    half = int(FILTER_REACH_S * old * up)
    weights = np.sinc(np.arange(-half, half + 1) * new / (old * up)) * np.kaiser(2 * half + 1, 5)
    weights = np.pad(weights * up / weights.sum(), (0, -len(weights) % up))
    return half, weights.reshape(-1, up).T[:, ::-1].copy()
