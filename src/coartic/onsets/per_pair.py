"""Everything that is worked out from one pair alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from coartic.execution.parallel import Workers
from coartic.execution.resuming import Arrays, WorkStore, bundle, fingerprint, unbundle
from coartic.execution.seeds import random_stream
from coartic.features.recipe import Recipe
from coartic.onsets.describe.strength import measure_strength
from coartic.onsets.detect.detection import Detection, detect_by_permutation
from coartic.onsets.detect.linear import chop_linear
from coartic.onsets.estimate.contrast import Contrast
from coartic.onsets.estimate.distribution import Estimate
from coartic.onsets.estimate.fit import Fit
from coartic.onsets.estimate.smoothing import Smoothing, find_filter
from coartic.onsets.infer.confounds import Association, find_associations
from coartic.onsets.infer.placing import Unplaced, bounded, place
from coartic.onsets.infer.stability import Stability, measure_stability
from coartic.onsets.prepare.carrier import Carrier, match_carriers
from coartic.onsets.prepare.design import centre_within
from coartic.onsets.prepare.pair import PairData
from coartic.settings.onsets import OnsetSettings

# Carry-over and single channels are tested on this share of the shuffles, but on enough for so many
# to pass the threshold.
SIDE_SHARE, SIDE_TAIL = 0.2, 10
MANY_PAIRS = 10


@dataclass(frozen=True)
class GroupOnset:
    detection: Detection
    onset: Estimate | str


@dataclass(frozen=True, eq=False)
class Placement:
    """`pair` has its carriers matched. Text in place of a fit says why there is none."""

    pair: PairData
    carrier: Carrier
    smoothing: Smoothing
    detection: Detection
    fit: Fit | Unplaced


@dataclass(frozen=True, eq=False)
class Examination(Placement):
    """A placement with its evidence.

    Attributes:
        reversed: Chopping from the other end. Its curves run backwards in time.
        groups: The analysis again, on each channel or group of channels.
    """

    strength: pd.DataFrame
    stability: Stability
    reversed: Detection
    groups: dict[str, GroupOnset]
    associations: list[Association]


def for_pairs(workers: Workers, pairs: int) -> Workers:
    """Threads wait for each other a third of the time, so many pairs repay starting processes."""
    return replace(workers, needs_processes=pairs > MANY_PAIRS)


def examine(
    pair: PairData, settings: OnsetSettings, recipe: Recipe, seed: int, store: WorkStore
) -> Examination:
    pair, carrier, smoothing = _matched(pair, recipe)
    rng = random_stream(seed, "shuffles", pair.sides.ordered.name)
    labels = pair.design.relabellings(settings.permutations, rng)
    parts = {
        name: replace(pair, frames=pair.frames[..., [pair.channels.index(c) for c in channels]])
        for name, channels in settings.groups.items()
    }
    # Read backwards, a frame is stamped with the first sample that it used.
    backwards = pair.frames[:, ::-1], (pair.times - pair.look_ahead)[::-1]
    (detection,) = _chop([(pair.frames, pair.heard_at)], pair, labels, settings, store)
    views = [backwards, *((part.frames, part.heard_at) for part in parts.values())]
    fewer = labels[:, : round(max(SIDE_TAIL / settings.alpha, SIDE_SHARE * labels.shape[1]))]
    from_the_end, *alone = _chop(views, pair, fewer, settings, store)
    fit = place(pair, detection, smoothing, carrier.has_offset)
    return Examination(
        pair,
        carrier,
        smoothing,
        detection,
        fit,
        measure_strength(pair.frames, pair.times, pair.design),
        measure_stability(pair, fit, smoothing, rng) if isinstance(fit, Fit) else Stability(),
        from_the_end,
        _examine_groups(parts, alone, smoothing, carrier, settings.alpha),
        find_associations(pair, [*settings.strata, *settings.harmless], rng),
    )


def place_alone(
    pair: PairData, settings: OnsetSettings, recipe: Recipe, seed: int, store: WorkStore
) -> Placement:
    """The fit that `examine` makes, without the evidence around it."""
    pair, carrier, smoothing = _matched(pair, recipe)
    rng = random_stream(seed, "shuffles", pair.sides.ordered.name)
    labels = pair.design.relabellings(settings.permutations, rng)
    (detection,) = _chop([(pair.frames, pair.heard_at)], pair, labels, settings, store)
    fit = place(pair, detection, smoothing, carrier.has_offset)
    return Placement(pair, carrier, smoothing, detection, fit)


def _matched(pair: PairData, recipe: Recipe) -> tuple[PairData, Carrier, Smoothing]:
    smoothing = Smoothing(pair.look_ahead)
    if not pair.has_window and not any(kind.from_audio for kind in recipe.sources):
        known = Smoothing(causal_hz=recipe.lowpass or 0)
        smoothing = find_filter(centre_within(pair.frames, pair.design.cell), pair.step, known)
    matched, carrier = match_carriers(Contrast(pair.frames, pair.times, pair.design))
    return replace(pair, frames=matched.frames, times=matched.frame_times), carrier, smoothing


def _chop(
    views: Sequence[tuple[np.ndarray, np.ndarray]],
    pair: PairData,
    labels: np.ndarray,
    settings: OnsetSettings,
    store: WorkStore,
) -> list[Detection]:
    """Each view is frames of the pair, and the times at which they are heard."""

    def chop() -> Arrays:
        return bundle([chop_linear(*v, pair.design, labels, settings.alpha).pack() for v in views])

    inputs = (array for view in views for array in view)
    key = fingerprint("linear", *inputs, pair.design, labels, settings.alpha)
    return [Detection.unpack(arrays) for arrays in unbundle(store.once(key, chop))]


def _examine_groups(
    parts: Mapping[str, PairData],
    alone: list[Detection],
    smoothing: Smoothing,
    carrier: Carrier,
    alpha: float,
) -> dict[str, GroupOnset]:
    """One threshold for all the groups, so that looking at many costs no extra false onsets."""
    if not parts:
        return {}
    groups, peaks = {}, np.max([detection.chance_peaks for detection in alone], axis=0)
    for (name, part), unshared in zip(parts.items(), alone, strict=True):
        shared = detect_by_permutation(unshared.curves, peaks, alpha, part.design.smallest_p)
        detection = replace(shared, start_p=unshared.start_p)
        fit = place(part, detection, smoothing, carrier.has_offset)
        onset: Estimate | str = fit if isinstance(fit, str) else Estimate.of(*fit.posterior)
        if isinstance(onset, Estimate):
            onset = bounded(onset, detection, carrier.undone_s)
        groups[name] = GroupOnset(detection, onset)
    return groups
