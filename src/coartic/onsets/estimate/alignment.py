"""Lining the speakers up, so that their different timing does not blur the rise."""

from dataclasses import replace

import numpy as np

from coartic.onsets.estimate.projection import LARGEST_SHIFT_S, Projection

# Moving a speaker costs everyone frames at one end, so this much is left around detection.
LEFT_BEFORE_S, LEFT_AFTER_S = 0.08, 0.06


def align_speakers(whole: Projection, shifts: np.ndarray) -> Projection | None:
    """Each speaker moved to their mean time, by whole frames so that the noise stays as it was.

    Returns None if that moves nobody.
    """
    design, step = whole.design, whole.step
    centred = shifts - design.speaker_weights @ shifts
    room = np.array([whole.detected - whole.times[0], whole.times[-1] - whole.detected])
    spare = (room - [LEFT_BEFORE_S, LEFT_AFTER_S]).clip(0, LARGEST_SHIFT_S)
    early, late = np.floor(spare / step + 1e-6)
    frames = np.rint(centred / step).clip(-early, late).astype(np.intp)
    if not frames.any():
        return None
    kept = np.arange(-frames.min(), len(whole.times) - frames.max())
    anchor = whole.anchor + frames.min()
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
    later = aligned.smooth(aligned.difference)[anchor + 1 : -round(LEFT_AFTER_S / step / 2) - 1]
    delay = np.cumprod(later[: -frames.min()] <= level).sum()
    return replace(aligned, anchor=anchor + int(delay))
