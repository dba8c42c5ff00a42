"""What a source's phone labels say about each of its frames."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d

from coartic.core.tier import Interval

MOST_PHONES, FEWEST_TOKENS = 60, 5
# Movement trails its phone, so each frame also sees which phone it was this many frames ago.
LAGS = (0, 4, 8)
BLUR_FRAMES, USUAL_FRAMES, WEIGHT = 2.0, 8.0, 3.0


def pack_inventory(utterances: Iterable[Sequence[Interval]]) -> np.ndarray:
    """The commonest labels, as bytes, because a model holds only arrays."""
    counts = Counter(phone.label for phones in utterances for phone in phones)
    kept = [label for label, count in counts.most_common(MOST_PHONES) if count >= FEWEST_TOKENS]
    return np.frombuffer("".join(f"{label}\0" for label in kept).encode(), np.uint8)


def phone_features(
    inventory: np.ndarray, phones: Sequence[Interval], frames: int, every: int = 1
) -> np.ndarray | None:
    """Shape (frames, features). None unless most of `phones` are in the inventory."""
    number = {label: n for n, label in enumerate(inventory.tobytes().decode().split("\0")[:-1])}
    known = [phone for phone in phones if phone.label in number]
    if 2 * len(known) <= len(phones):
        return None
    present, per_phone = np.zeros((2, frames, len(number)), np.float32)
    for start, end, label in known:
        span = slice(max(0, round(start)), max(0, round(end)))
        present[span, number[label]] = WEIGHT
        # These sum to the same over any token, so a phone's new length need not follow its old.
        per_phone[span, number[label]] = WEIGHT * USUAL_FRAMES / max(end - start, 2)
    present, per_phone = gaussian_filter1d(np.stack([present, per_phone]), BLUR_FRAMES, axis=1)
    index = np.arange(0, frames, every)
    lagged = [present[(index - lag).clip(min=0)] for lag in LAGS]
    return np.hstack([*lagged, per_phone[(index - LAGS[1]).clip(min=0)]])
