"""A last filter, which gives predictions the range, speed and smoothness of real movement.

Regression shrinks movement, and squeezing it in time makes it faster and jerkier than speech is.
"""

from collections.abc import Sequence

import numpy as np
from scipy.fft import dst, idst

from coartic.rate.kinematics import acceleration, jerk, movement_range, peak_speed
from coartic.rate.pairs import RATE

# The filter has a gain at the frequency that each measure depends on most.
MEASURES, FREQUENCIES = (movement_range, peak_speed, acceleration, jerk), (1.0, 4.0, 10.0, 25.0)
# What regression lost could not be predicted, and inflating the rest enlarges errors. So range
# and speed are brought back only to this share of the truth.
LEAST_SHARES = np.array([0.85, 0.88, 0.9, 0.95])
ROUNDS, GAIN_LIMITS = 4, np.log([[0.05] * 4, [1.5, 2.0, 3.0, 4.0]])
# Short of this share of the true jerk, what is missing is noise from frame to frame, as in MFCCs.
# No filter can make that, so only the range is restored.
HOPELESS_JERK = 0.5


def balanced(values: np.ndarray, log_gains: np.ndarray) -> np.ndarray:
    # Sines about the line between the ends continue the movement without a corner.
    line = np.linspace(values[0], values[-1], len(values))
    hertz = RATE / 2 * np.arange(1, len(values) + 1) / len(values)
    gains = np.exp(np.interp(np.log(hertz), np.log(FREQUENCIES), log_gains))[:, None]
    whole = idst(dst(values - line, axis=0) * gains, axis=0) + line * np.exp(log_gains[0])
    return whole - whole.mean(axis=0)


def fit_balance(made: Sequence[np.ndarray], true: Sequence[np.ndarray]) -> np.ndarray:
    """The log gains, from predictions for sentences that were held out."""
    wanted, log_gains = _measured(true), np.zeros(len(MEASURES))
    first = reached = np.mean(_measured(made) / wanted, axis=0)
    aim = np.clip(reached, LEAST_SHARES, 1)
    for _ in range(ROUNDS):
        log_gains = np.clip(log_gains + np.log(aim / reached), *GAIN_LIMITS)
        reached = np.mean(_measured([balanced(v, log_gains) for v in made]) / wanted, axis=0)
    if reached[-1] < HOPELESS_JERK:
        return np.full(len(MEASURES), np.clip(np.log(aim[0] / first[0]), *GAIN_LIMITS[:, 0]))
    return log_gains


def _measured(utterances: Sequence[np.ndarray]) -> np.ndarray:
    return np.array([[measure(values) for measure in MEASURES] for values in utterances]) + 1e-9
