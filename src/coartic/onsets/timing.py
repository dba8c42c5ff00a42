"""The onset of every comparison and the lag of every triplet, from the rises that were fitted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from coartic.onsets.comparisons import Comparison, Sides
from coartic.onsets.estimate.averaging import lone_onset, triplet_onsets
from coartic.onsets.estimate.bootstrap import Estimate
from coartic.onsets.estimate.placing import vet_onset
from coartic.onsets.estimate.rise import Rise
from coartic.onsets.examine import Examination


@dataclass(frozen=True)
class Timing:
    """Text in place of an estimate says why there is none. `lags` is keyed by triplet name."""

    onsets: dict[Comparison, Estimate | str]
    lags: dict[str, Estimate | str]


def time_comparisons(
    comparisons: Sequence[Comparison],
    examinations: Mapping[Sides, Examination],
    failed: Mapping[Sides, str],
) -> Timing:
    rises = {c: failed.get(c.sides) or examinations[c.sides].rise for c in comparisons}
    onsets = {c: lone_onset(rise) if isinstance(rise, Rise) else rise for c, rise in rises.items()}
    triplets: dict[str, dict[str, Comparison]] = {}
    for comparison in comparisons:
        if comparison.triplet:
            triplets.setdefault(comparison.triplet, {})[comparison.contrast] = comparison
    lags: dict[str, Estimate | str] = dict.fromkeys(triplets, "The triplet has only one pair.")
    complete = {}
    for name, pairs in triplets.items():
        if len(pairs) == 2:
            vowel, consonant = rises[pairs["vowel"]], rises[pairs["consonant"]]
            if isinstance(vowel, Rise) and isinstance(consonant, Rise):
                complete[name] = vowel, consonant
    for name, estimates in zip(complete, triplet_onsets(list(complete.values())), strict=True):
        pairs = triplets[name]
        onsets[pairs["vowel"]], onsets[pairs["consonant"]], lags[name] = estimates
    for comparison, onset in onsets.items():
        if isinstance(onset, Estimate):
            own = examinations[comparison.sides]
            onsets[comparison] = vet_onset(onset, own.pair, own.detection)
    for name, pairs in triplets.items():
        unplaced = [
            kind for kind, comparison in pairs.items() if isinstance(onsets[comparison], str)
        ]
        if unplaced and len(pairs) == 2:
            lags[name] = f"There is no onset for the {' or the '.join(unplaced)} pair."
    return Timing(onsets, lags)
