"""Everything that is worked out from one pair alone."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from coartic.execution.resuming import Arrays, WorkStore, bundle, fingerprint, unbundle
from coartic.execution.seeds import random_stream
from coartic.onsets.confounds import Association, find_associations
from coartic.onsets.detection import Detection, detect_by_permutation
from coartic.onsets.estimate.averaging import lone_onset
from coartic.onsets.estimate.bootstrap import Estimate, Multipliers
from coartic.onsets.estimate.placing import find_rise, vet_onset
from coartic.onsets.estimate.rise import Rise
from coartic.onsets.estimate.speakers import SpeakerFit, fit_speakers
from coartic.onsets.linear import chop_linear
from coartic.onsets.pair import PairData
from coartic.onsets.settings import OnsetSettings


@dataclass(frozen=True)
class GroupOnset:
    detection: Detection
    onset: Estimate | str


@dataclass(frozen=True, eq=False)
class Examination:
    """Text in place of a rise or an onset says why there is none.

    Attributes:
        reversed: Chopping from the other end. Its curves run backwards in time.
        groups: The analysis again, on each channel or group of channels.
    """

    pair: PairData
    detection: Detection
    rise: Rise | str
    speakers: list[SpeakerFit]
    landmark: Estimate | None
    reversed: Detection
    groups: dict[str, GroupOnset]
    associations: list[Association]


def examine(
    pair: PairData, multipliers: Multipliers, settings: OnsetSettings, seed: int, store: WorkStore
) -> Examination:
    rng = random_stream(seed, "shuffles", pair.sides.name)
    labels = pair.design.relabellings(settings.permutations, rng)
    parts = {
        name: replace(pair, frames=pair.frames[..., [pair.channels.index(c) for c in channels]])
        for name, channels in settings.groups.items()
    }
    # Read backwards, a frame is stamped with the first sample that it used.
    backwards = pair.frames[:, ::-1], (pair.times - pair.look_ahead)[::-1]
    views = [backwards, *((own.frames, own.heard_at) for own in (pair, *parts.values()))]

    def chop() -> Arrays:
        return bundle([chop_linear(*v, pair.design, labels, settings.alpha).pack() for v in views])

    inputs = pair.frames, pair.times, pair.look_ahead, pair.channels, pair.design, labels
    kept = store.once(fingerprint("linear", *inputs, settings.groups, settings.alpha), chop)
    from_the_end, detection, *alone = map(Detection.unpack, unbundle(kept))
    rise = find_rise(pair, detection, multipliers)
    return Examination(
        pair,
        detection,
        rise,
        fit_speakers(rise.fit) if isinstance(rise, Rise) else [],
        _mean_landmark(pair, multipliers),
        from_the_end,
        _examine_groups(parts, alone, multipliers, settings.alpha),
        find_associations(pair, settings.strata, rng),
    )


def _examine_groups(
    parts: Mapping[str, PairData], alone: list[Detection], multipliers: Multipliers, alpha: float
) -> dict[str, GroupOnset]:
    """One threshold for all the groups, so that looking at many costs no extra false onsets."""
    groups = {}
    for (name, part), own in zip(parts.items(), alone, strict=True):
        peaks = np.max([detection.chance_peaks for detection in alone], axis=0)
        shared = detect_by_permutation(own.curves, peaks, alpha, part.design.smallest_p)
        detection = replace(shared, start_p=own.start_p)
        rise = find_rise(part, detection, multipliers)
        onset = rise if isinstance(rise, str) else vet_onset(lone_onset(rise), part, detection)
        groups[name] = GroupOnset(detection, onset)
    return groups


def _mean_landmark(pair: PairData, multipliers: Multipliers) -> Estimate | None:
    times = pair.token_times("landmark")
    if not (known := np.isfinite(times)).any():
        return None
    mean, speaker = times[known].mean(), pair.design.speaker
    errors = np.where(known, times - mean, 0) / known.sum()
    by_speaker = np.bincount(speaker, errors)
    within = errors - known * (by_speaker / np.bincount(speaker, known).clip(min=1))[speaker]
    return Estimate(multipliers.redraw(np.array(mean), within, by_speaker), pair.design.speakers)
