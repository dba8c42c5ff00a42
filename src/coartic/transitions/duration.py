"""How long a transition takes: the straight glide between two steady sounds that fits it best."""

import numpy as np

from coartic.compiling import kernel

# The mean squared change of a channel, in the utterance's variances, that counts as a transition.
LEAST_CHANGE = 1 / 3
# The search tries every pair of this many places, then closes in to this share of a frame.
PLACES, PRECISION = 7, 0.1


@kernel(nogil=True, error_model="numpy")
def time_transitions(
    values: np.ndarray, weights: np.ndarray, phones: np.ndarray, firsts: np.ndarray, out: np.ndarray
) -> None:
    """Fill `out` with lengths in frames, wherever the sound changes.

    `phones` has each phone's first and stop frames. Only channels that have a weight count.
    """
    for row, left in enumerate(firsts):
        middle = phones[left + 1, 0]
        before, after = middle - phones[left, 0], phones[left + 1, 1] - middle
        if before < 1 or after < 1:
            continue
        first, stop = middle - (before + 1) // 2, middle + (after + 1) // 2
        if _change(values[first:stop], middle - first, len(weights)) > LEAST_CHANGE:
            # The far third of each phone belongs to its other neighbour.
            first, stop = middle - (2 * before + 2) // 3, middle + (2 * after + 2) // 3
            out[row] = _glide(values[first:stop], weights)


@kernel(nogil=True, error_model="numpy")
def _change(span: np.ndarray, split: int, width: int) -> float:
    """The mean squared difference between the two sides, less what frame-to-frame jitter gives."""
    frames, total = len(span), 0.0
    before, after = 1 / split, 1 / (frames - split)
    for channel in range(width):
        gap = jitter = 0.0
        for frame in range(frames):
            gap += span[frame, channel] * (after if frame >= split else -before)
            jitter += (span[frame, channel] - span[max(frame - 1, 0), channel]) ** 2
        # Twice what independent frames would give, because neighbouring ones overlap.
        total += gap * gap - jitter / (frames - 1) * (before + after)
    return total / width


@kernel(nogil=True, error_model="numpy")
def _glide(span: np.ndarray, weights: np.ndarray) -> float:
    """The length of the least-squares glide, which all channels share. It is at least a frame."""
    frames, last = len(span), len(span) - 1.0
    # Running sums of the centred frames, and of their products with time, price any glide at once.
    sums = np.zeros((2, frames + 1, len(weights)))
    for channel in range(len(weights)):
        mean = 0.0
        for frame in range(frames):
            mean += span[frame, channel] / frames
        for frame in range(frames):
            value = weights[channel] * (span[frame, channel] - mean)
            sums[0, frame + 1, channel] = sums[0, frame, channel] + value
            sums[1, frame + 1, channel] = sums[1, frame, channel] + value * frame
    places = min(PLACES, frames)
    best, start, end, step = 0.0, 0.0, last, last / (places - 1)
    for i in range(places):
        for j in range(i + 1, places):
            low, high = i * step, min(j * step, last)
            explained = _explained(sums, low, high)
            if explained > best:
                best, start, end = explained, low, high
    step /= 2
    while step > PRECISION:
        old_start, old_end = start, end
        for move in range(9):
            low = max(old_start + (move // 3 - 1) * step, 0.0)
            high = min(old_end + (move % 3 - 1) * step, last)
            explained = _explained(sums, low, high) if high - low >= 1 else 0.0
            if explained > best:
                best, start, end = explained, low, high
        if start == old_start and end == old_end:
            step /= 2
    return end - start


@kernel(nogil=True, error_model="numpy")
def _explained(sums: np.ndarray, start: float, end: float) -> float:
    """The sum of squares explained by a ramp that is 0 until `start`, and `length` from `end`."""
    frames, length = sums.shape[1] - 1, end - start
    i, j = int(start) + 1, int(end) + 1
    count, centre = j - i, (i + j - 1) / 2 - start
    total = count * centre + (frames - j) * length
    squares = count * (centre**2 + (count**2 - 1) / 12) + (frames - j) * length**2
    products = 0.0
    for c in range(sums.shape[2]):
        products += (
            sums[1, j, c] - sums[1, i, c] + start * sums[0, i, c] - end * sums[0, j, c]
        ) ** 2
    return products / (squares - total**2 / frames)
