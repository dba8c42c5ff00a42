"""Every closing movement in a signal, each with MVIEW's seven landmarks."""

import numpy as np

from coartic.compiling import kernel

ONSET, PEAK, NUCLEUS_ONSET, MAXIMUM, NUCLEUS_OFFSET, RELEASE_PEAK, OFFSET = range(7)
# TURN and RISE are when and how far the closing axis itself has risen at its highest.
DISPLACEMENT, TOP_SPEED, TURN, RISE, RESULTS = range(7, 12)
LANDMARKS = slice(DISPLACEMENT)


@kernel(nogil=True, error_model="numpy")
def find_movements(path: np.ndarray, threshold: float, of_range: bool, least: float) -> np.ndarray:
    """Shape (movements, RESULTS). Times are fractional frame numbers, and NaN if absent.

    Args:
        path: Shape (axes, frames). A gesture closes as the first axis rises. With more axes,
            speed is tangential.
        of_range: The threshold is a share of the way from the neighbouring speed minimum to the
            peak. Otherwise it is a share of the peak.
        least: A smaller reversal is part of one movement.
    """
    level, speed, last = path[0], np.abs(speed_of(path)), path.shape[1] - 1
    turns = _turning_points(level, least)
    first = int(len(turns) > 1 and level[turns[1]] < level[turns[0]])
    movements = np.full(((len(turns) - first) // 2, RESULTS), np.nan)
    # On one axis, speed passes through zero at every reversal, even between two frames.
    has_floor = of_range and len(path) > 1
    for row in range(len(movements)):
        found, i = movements[row], first + 2 * row
        low, top = turns[i], turns[i + 1]
        peak, closed = low + np.argmax(speed[low : top + 1]), top
        # At the token's edge, speed may have been higher still.
        if 0 < peak < last:
            found[PEAK], found[TOP_SPEED] = _vertex(speed, peak), speed[peak]
        found[TURN], found[RISE] = _vertex(level, top), level[top] - level[low]
        found[ONSET] = _crossing(speed, peak, max(low - 2, 0), threshold, has_floor)
        if i + 2 < len(turns):
            bottom = turns[i + 2]
            release = top + np.argmax(speed[top : bottom + 1])
            if len(path) > 1:
                closed = peak + np.argmin(speed[peak : release + 1])
            found[MAXIMUM] = _vertex(speed**2, closed) if len(path) > 1 else found[TURN]
            found[RELEASE_PEAK] = _vertex(speed, release) if release < last else np.nan
            found[NUCLEUS_OFFSET] = _crossing(speed, release, closed, threshold, has_floor)
            found[OFFSET] = _crossing(speed, release, min(bottom + 2, last), threshold, has_floor)
        found[NUCLEUS_ONSET] = _crossing(speed, peak, closed, threshold, has_floor)
        if np.isfinite(found[ONSET] + found[NUCLEUS_ONSET]):
            found[DISPLACEMENT] = np.sqrt(np.sum((path[:, closed] - path[:, low]) ** 2))
    return movements


@kernel(nogil=True)
def put_on_clock(movements: np.ndarray, start: float, rate: float) -> None:
    """Turn frame numbers into seconds, in place."""
    for found in movements:
        for column in range(RESULTS):
            if column < DISPLACEMENT or column == TURN:
                found[column] = start + found[column] / rate
        found[TOP_SPEED] *= rate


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
def speed_of(path: np.ndarray) -> np.ndarray:
    """Per frame, by central differences. On one axis it has a sign, and so is velocity."""
    speed, last = np.empty(path.shape[1]), path.shape[1] - 1
    for frame in range(last + 1):
        before, after, change, total = max(frame - 1, 0), min(frame + 1, last), 0.0, 0.0
        for axis in range(len(path)):
            change = (path[axis, after] - path[axis, before]) / max(after - before, 1)
            total += change * change
        speed[frame] = change if len(path) == 1 else np.sqrt(total)
    return speed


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
