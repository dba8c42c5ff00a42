"""The onset of every comparison and the lag of every triplet, from the fits of their pairs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from coartic.onsets.estimate.distribution import Estimate, triplet_onsets
from coartic.onsets.estimate.fit import Fit
from coartic.onsets.estimate.model import MODEL
from coartic.onsets.infer.placing import bounded
from coartic.onsets.per_pair import Placement
from coartic.onsets.prepare.comparisons import Comparison, Sides


@dataclass(frozen=True)
class Timing:
    """Text in place of an estimate says why there is none. `lags` is keyed by triplet name."""

    onsets: dict[Comparison, Estimate | str]
    lags: dict[str, Estimate | str]


def time_comparisons(
    comparisons: Sequence[Comparison],
    examinations: Mapping[Sides, Placement],
    failed: Mapping[Sides, str],
) -> Timing:
    fits = {c: failed.get(c.sides) or examinations[c.sides].fit for c in comparisons}
    onsets = {c: f if isinstance(f, str) else Estimate.of(*f.posterior) for c, f in fits.items()}
    triplets: dict[str, dict[str, Comparison]] = {}
    for comparison in comparisons:
        if comparison.triplet:
            triplets.setdefault(comparison.triplet, {})[comparison.contrast] = comparison
    lags: dict[str, Estimate | str] = dict.fromkeys(triplets, "The triplet has only one pair.")
    for name, pairs in triplets.items():
        if len(pairs) < 2:
            continue
        vowel, consonant = pairs["vowel"], pairs["consonant"]
        first, second = fits[vowel], fits[consonant]
        if isinstance(first, Fit) and isinstance(second, Fit):
            # Each pair is timed midway between its words' clocks, and the lag on the shared word's.
            both = vowel.sides, consonant.sides
            later = sum(sides.sign * examinations[sides].carrier.undone_s / 2 for sides in both)
            onsets[vowel], onsets[consonant], lags[name] = triplet_onsets(
                first.posterior, second.posterior, MODEL.same_shape, later
            )
        else:
            unplaced = [
                kind for kind, comparison in pairs.items() if isinstance(fits[comparison], str)
            ]
            lags[name] = f"There is no onset for the {' or the '.join(unplaced)} pair."
    for comparison, onset in onsets.items():
        if isinstance(onset, Estimate):
            examination = examinations[comparison.sides]
            onsets[comparison] = bounded(onset, examination.detection, examination.carrier.undone_s)
    return Timing(onsets, lags)
