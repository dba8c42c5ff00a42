"""Giving predictions the range, speed and smoothness of real movement.

Regression shrinks movement, and squeezing it in time makes it faster and jerkier than speech is.
"""

from collections.abc import Sequence

import numpy as np
from scipy.fft import dst, idst

from coartic.rate.dtw import dtw
from coartic.rate.kinematics import acceleration, jerk, movement_range, peak_speed
from coartic.rate.pairs import RATE
from coartic.rate.warp.ridge import shrunk_means

# The filter has a gain at the frequency that each measure depends on most.
MEASURES, FREQUENCIES = (movement_range, peak_speed, acceleration, jerk), (1.0, 4.0, 10.0, 25.0)
# What regression lost could not be predicted, and inflating the rest enlarges errors. So each
# measure need only reach this share of the truth.
LEAST_SHARES = np.array([0.82, 0.88, 0.9, 0.95])
# The range gets the first of these instead, with which predictions stay closer than a rival's.
RANGE_SHARES = (1.0, 0.95, 0.9, 0.85)
MOST_CHANNEL_GAIN = 2.0
ROUNDS, GAIN_LIMITS = 4, np.log([[0.05] * 4, [1.5, 2.0, 3.0, 4.0]])
# Roughness that is noise from frame to frame, as in MFCCs, is not worth restoring. So the filter is
# dropped if it falls short of this share of the true jerk, or multiplies the distance by this.
HOPELESS_JERK, MOST_COST = 0.5, 1.05


def balanced(values: np.ndarray, log_gains: np.ndarray) -> np.ndarray:
    # Sines about the line between the ends continue the movement without a corner.
    line = np.linspace(values[0], values[-1], len(values))
    hertz = RATE / 2 * np.arange(1, len(values) + 1) / len(values)
    gains = np.exp(np.interp(np.log(hertz), np.log(FREQUENCIES), log_gains))[:, None]
    whole = idst(dst(values - line, axis=0) * gains, axis=0) + line * np.exp(log_gains[0])
    return whole - whole.mean(axis=0)


def fit_restoring(
    made: Sequence[np.ndarray],
    true: Sequence[np.ndarray],
    rival: Sequence[np.ndarray],
    speaker: np.ndarray,
    speakers: int,
) -> dict[str, np.ndarray]:
    """By speaker, each channel's `gain` and the filter's `balance`, from held-out predictions."""
    got, wanted = (
        shrunk_means(np.array([values.std(axis=0) for values in side]), speaker, speakers) + 1e-9
        for side in (made, true)
    )
    to_beat = _distance(rival, true)
    for share in (*RANGE_SHARES, LEAST_SHARES[0]):
        gain = np.array([_channel_gains(*sds, share) for sds in zip(got, wanted, strict=True)])
        grown = list(map(np.multiply, made, gain[speaker]))
        if _distance(grown, true) < to_beat:
            break
    balance = np.empty((len(made), len(MEASURES)))
    for who in np.unique(speaker):
        own = np.flatnonzero(speaker == who).tolist()
        balance[own] = _fit_filter([grown[i] for i in own], [true[i] for i in own])
    return {"gain": gain, "balance": shrunk_means(balance, speaker, speakers)}


def _channel_gains(got: np.ndarray, wanted: np.ndarray, share: float) -> np.ndarray:
    """Adding the same to every SD enlarges errors least. None grows beyond its true size."""
    most = np.minimum(wanted, MOST_CHANNEL_GAIN * got)
    steps = np.sort(np.r_[0, (most - got).clip(min=0)])
    totals = np.minimum(got + steps[:, None], most).sum(axis=1)
    return np.minimum(got + np.interp(share * wanted.sum(), totals, steps), most) / got


def _fit_filter(made: Sequence[np.ndarray], true: Sequence[np.ndarray]) -> np.ndarray:
    wanted, log_gains = _measured(true), np.zeros(len(MEASURES))
    reached = np.mean(_measured(made) / wanted, axis=0)
    aim = np.clip(reached, LEAST_SHARES, 1)
    for _ in range(ROUNDS):
        log_gains = np.clip(log_gains + np.log(aim / reached), *GAIN_LIMITS)
        outputs = [balanced(values, log_gains) for values in made]
        reached = np.mean(_measured(outputs) / wanted, axis=0)
    is_costly = _distance(outputs, true) > MOST_COST * _distance(made, true)
    return 0 * log_gains if is_costly or reached[-1] < HOPELESS_JERK else log_gains


def _distance(made: Sequence[np.ndarray], true: Sequence[np.ndarray]) -> float:
    return sum(dtw(*pair)[0] for pair in zip(made, true, strict=True))


def _measured(utterances: Sequence[np.ndarray]) -> np.ndarray:
    return np.array([[measure(values) for measure in MEASURES] for values in utterances]) + 1e-9
