"""Whether an onset is fitted and printed, and why not."""

from enum import StrEnum

from coartic.onsets.detect.detection import Detection
from coartic.onsets.estimate.contrast import Contrast
from coartic.onsets.estimate.distribution import Estimate
from coartic.onsets.estimate.fit import Fit, fit_onset
from coartic.onsets.estimate.smoothing import Smoothing
from coartic.onsets.prepare.pair import PairData


class Unplaced(StrEnum):
    """Why a pair has no onset. Each value is the note that is printed."""

    NOT_FOUND = "No onset was found."
    TOO_FEW_TO_TEST = (
        "Too few held-out tokens for any classifier to beat chance. Record more, or use the linear "
        "method with fewer strata."
    )
    FROM_THE_START = (
        "The words already differ at the first frame, so no onset can be placed. Start tokens "
        "earlier."
    )


def place(
    pair: PairData, detection: Detection, smoothing: Smoothing, has_offset: bool
) -> Fit | Unplaced:
    """The fit, or the reason why there is none."""
    if not detection.can_detect:
        return Unplaced.TOO_FEW_TO_TEST
    if detection.frame is None:
        return Unplaced.NOT_FOUND
    if detection.differs_at_start:
        return Unplaced.FROM_THE_START
    return fit_onset(
        Contrast(pair.frames, pair.times, pair.design), smoothing, has_offset, pair.units
    )


def bounded(onset: Estimate, detection: Detection, shift: float) -> Estimate:
    """The interval begins within the token, and no later than a lasting detection.

    If the words' starts were `shift` apart, either may be the right one.
    """
    low, high = min(onset.low - abs(shift) / 2, detection.held_s), onset.high + abs(shift) / 2
    return onset._replace(value=max(0, onset.value), low=max(0, low), high=high)
