"""Lining the speakers up, so that their different timing does not blur the rise."""

from dataclasses import replace

import numpy as np

from coartic.onsets.estimate.projection import LARGEST_SHIFT_S, Projection

# This much must be left on each side of detection, once every speaker has been moved.
LEFT_BEFORE_S, LEFT_AFTER_S = 0.03, 0.04


def align_speakers(whole: Projection, shifts: np.ndarray) -> Projection | None:
    """Each speaker moved to their mean time, by whole frames so that the noise stays as it was.

    Returns None if that moves nobody, or leaves too little.
    """
    design, step = whole.design, whole.step
    centred = shifts - design.speaker_weights @ shifts
    frames = np.rint(centred.clip(-LARGEST_SHIFT_S, LARGEST_SHIFT_S) / step).astype(np.intp)
    kept = np.arange(-frames.min(), len(whole.times) - frames.max())
    anchor = whole.anchor + frames.min()
    before, after = (max(3, round(left / step)) for left in (LEFT_BEFORE_S, LEFT_AFTER_S))
    if not frames.any() or not before <= anchor <= len(kept) - after:
        return None
    mean = design.speaker_weights @ frames
    aligned = Projection(
        np.take_along_axis(whole.values, kept + frames[design.speaker, None], axis=1),
        whole.common[kept],
        whole.times[kept] + mean * step,
        anchor,
        design,
        (frames - mean) * step,
    )
    # The earliest speakers set off detection, so the aligned rise reaches its level later.
    level = whole.smooth(whole.difference)[whole.anchor]
    later = aligned.smooth(aligned.difference)[anchor + 1 : len(kept) - after + 1]
    delay = np.cumprod(later[: -frames.min()] <= level).sum()
    return replace(aligned, anchor=anchor + int(delay))
