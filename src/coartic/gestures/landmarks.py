"""MVIEW's seven landmarks of one gesture."""

import numpy as np

from coartic.compiling import kernel

NAMES = (
    "onset", "peak_velocity", "nucleus_onset", "max_constriction", "nucleus_offset",
    "release_peak_velocity", "offset",
)  # fmt: skip
ONSET, PEAK, NUCLEUS_ONSET, MAXIMUM, NUCLEUS_OFFSET, RELEASE_PEAK, OFFSET = range(7)
DISPLACEMENT, TOP_SPEED, RIVAL, RESULTS = range(7, 11)
# A reversal smaller than this share of the token's range is a wobble within one movement.
WOBBLE = 0.15
# A movement must exceed this many SDs of the noise that filtering leaves.
CLEAR = 12.0


@kernel(nogil=True, error_model="numpy")
def find_landmarks(
    path: np.ndarray,
    window: tuple[float, float],
    turn: tuple[int, int],
    threshold: float,
    of_range: bool,
    noise: float,
) -> np.ndarray:
    """Landmarks as fractional frame numbers, then the other RESULTS; NaN for what is absent.

    Args:
        path: Shape (axes, frames). The gesture closes as the first axis rises. With more axes,
            speed is tangential.
        window: The frames that the closing movement's second half must overlap.
        turn: (k, n) takes the kth in time of the n largest movements there.
        of_range: The threshold is a share of the way from the neighbouring speed minimum to the
            peak. Otherwise it is a share of the peak.
    """
    found, level = np.full(RESULTS, np.nan), path[0]
    turns = _turning_points(level, max(WOBBLE * (level.max() - level.min()), CLEAR * noise))
    speed = _speed(path)
    sizes = np.zeros(len(turns))
    for i in range(len(turns) - 1):
        low, top = turns[i], turns[i + 1]
        if level[top] > level[low]:
            fastest = low + np.argmax(speed[low : top + 1])
            if fastest <= window[1] and top >= window[0]:
                sizes[i] = level[top] - level[low]
    ranked = np.argsort(-sizes)
    if len(ranked) <= turn[1] or sizes[ranked[turn[1] - 1]] == 0:
        return found
    i = np.sort(ranked[: turn[1]])[turn[0]]
    found[RIVAL] = sizes[ranked[turn[1]]] / sizes[i]
    low, top = turns[i], turns[i + 1]
    peak = low + np.argmax(speed[low : top + 1])
    found[PEAK], found[TOP_SPEED] = _vertex(speed, peak), speed[peak]
    # On one axis, speed passes through zero at every reversal, even between two frames.
    has_floor = of_range and len(path) > 1
    found[ONSET] = _crossing(speed, peak, max(low - 2, 0), threshold, has_floor)
    closed = top
    if i + 2 < len(turns):
        bottom = turns[i + 2]
        release = top + np.argmax(speed[top : bottom + 1])
        if len(path) > 1:
            closed = peak + np.argmin(speed[peak : release + 1])
        found[MAXIMUM] = _vertex(speed**2, closed) if len(path) > 1 else _vertex(level, top)
        found[RELEASE_PEAK] = _vertex(speed, release)
        found[NUCLEUS_OFFSET] = _crossing(speed, release, closed, threshold, has_floor)
        found[OFFSET] = _crossing(
            speed, release, min(bottom + 2, len(speed) - 1), threshold, has_floor
        )
    found[NUCLEUS_ONSET] = _crossing(speed, peak, closed, threshold, has_floor)
    found[DISPLACEMENT] = np.sqrt(np.sum((path[:, closed] - path[:, low]) ** 2))
    return found


@kernel(nogil=True)
def _turning_points(level: np.ndarray, least: float) -> np.ndarray:
    """Alternating lows and highs that each differ from the last by more than `least`."""
    turns, count = np.empty(len(level) + 1, np.intp), 0
    low = high = direction = 0
    for frame in range(len(level)):
        if level[frame] > level[high]:
            high = frame
        if level[frame] < level[low]:
            low = frame
        if direction <= 0 and level[frame] - level[low] > least:
            turns[count], direction, high = low, 1, frame
            count += 1
        elif direction >= 0 and level[high] - level[frame] > least:
            turns[count], direction, low = high, -1, frame
            count += 1
    turns[count] = high if direction > 0 else low
    return turns[: count + 1]


@kernel(nogil=True)
def _speed(path: np.ndarray) -> np.ndarray:
    """Per frame, by central differences."""
    speed, last = np.zeros(path.shape[1]), path.shape[1] - 1
    for axis in path:
        for frame in range(last + 1):
            before, after = max(frame - 1, 0), min(frame + 1, last)
            speed[frame] += ((axis[after] - axis[before]) / max(after - before, 1)) ** 2
    return np.sqrt(speed)


@kernel(nogil=True)
def _vertex(values: np.ndarray, frame: int) -> float:
    """Where a parabola through a frame and its neighbours turns."""
    if not 0 < frame < len(values) - 1:
        return float(frame)
    bend = values[frame - 1] - 2 * values[frame] + values[frame + 1]
    shift = (values[frame - 1] - values[frame + 1]) / (2 * bend) if bend else 0.0
    return frame + min(max(shift, -0.5), 0.5)


@kernel(nogil=True)
def _crossing(speed: np.ndarray, peak: int, limit: int, threshold: float, has_floor: bool) -> float:
    """Where speed first falls to the threshold, going from `peak` towards `limit`."""
    step = 1 if limit > peak else -1
    slowest = min(peak, limit) + np.argmin(speed[min(peak, limit) : max(peak, limit) + 1])
    # A minimum at the token's edge is only where the recording was cut.
    at_edge = slowest == 0 or slowest == len(speed) - 1
    floor = speed[slowest] if has_floor and not at_edge else 0.0
    level = floor + threshold * (speed[peak] - floor)
    for frame in range(peak, limit, step):
        if speed[frame + step] <= level < speed[frame]:
            return frame + step * (speed[frame] - level) / (speed[frame] - speed[frame + step])
    return np.nan if at_edge else float(slowest)
