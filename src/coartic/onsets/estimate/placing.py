"""Whether the data can place an onset, and why not."""

from coartic.onsets.detection import Detection
from coartic.onsets.estimate.bootstrap import Estimate, Multipliers
from coartic.onsets.estimate.projection import project, rising_part
from coartic.onsets.estimate.rise import Rise, fit_rise
from coartic.onsets.pair import PairData

WIDEST_INTERVAL_S = 0.15
FEWEST_FRAMES = 5
# The earliest tokens can give a word away this long before the average token has begun.
STRAY_S = 0.02
NOT_FOUND = "No onset was found."
TOO_FEW_TO_TEST = (
    "Too few held-out tokens for any classifier to beat chance. Record more, or use the linear "
    "method with fewer strata."
)
FROM_THE_START = (
    "The words already differ at the first frame, so no onset can be placed. Start tokens earlier."
)
NEAR_THE_START = (
    "The difference may begin before the first frame, so no onset can be placed. Start tokens "
    "earlier."
)
TWO_DIFFERENCES = (
    "A brief difference comes well before the lasting one. It may be the onset or a fluke, so no "
    "onset can be placed. Record more tokens."
)
TOO_VAGUE = "The difference is too weak or too brief to place its onset. Record more tokens."


def find_rise(pair: PairData, detection: Detection, multipliers: Multipliers) -> Rise | str:
    """The fitted rise, or the reason why there is none."""
    if not detection.can_detect:
        return TOO_FEW_TO_TEST
    if (anchor := detection.sustained_frame) is None:
        return NOT_FOUND
    if anchor == 0 or detection.differs_at_start:
        return FROM_THE_START
    projection = project(pair.frames, pair.times, pair.design, anchor)
    if projection.anchor < 2:
        return NEAR_THE_START
    part = rising_part(projection)
    if len(part.times) < FEWEST_FRAMES or part.difference.max() <= 0:
        return TOO_VAGUE
    return fit_rise(projection, multipliers)


def vet_onset(onset: Estimate, pair: PairData, detection: Detection) -> Estimate | str:
    """The estimate, or the reason why it is not fit to print."""
    low, high = onset.interval
    if low < pair.times[0] - pair.look_ahead:
        return NEAR_THE_START
    if detection.held_s < low - STRAY_S:
        return TWO_DIFFERENCES
    return onset if high - low <= WIDEST_INTERVAL_S else TOO_VAGUE
