"""Everything that is worked out from one pair alone."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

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
    pair: PairData, multipliers: Multipliers, settings: OnsetSettings, seed: int
) -> Examination:
    rng = random_stream(seed, "shuffles", pair.sides.name)
    labels = pair.design.relabellings(settings.permutations, rng)
    detection = chop_linear(pair.frames, pair.heard_at, pair.design, labels, settings.alpha)
    rise = find_rise(pair, detection, multipliers)
    # Read backwards, a frame is stamped with the first sample that it used.
    first_heard = (pair.times - pair.look_ahead)[::-1]
    parts = {
        name: replace(pair, frames=pair.frames[..., [pair.channels.index(c) for c in channels]])
        for name, channels in settings.groups.items()
    }
    return Examination(
        pair,
        detection,
        rise,
        fit_speakers(rise) if isinstance(rise, Rise) else [],
        _mean_landmark(pair, multipliers),
        chop_linear(pair.frames[:, ::-1], first_heard, pair.design, labels, settings.alpha),
        _examine_groups(parts, labels, multipliers, settings.alpha),
        find_associations(pair, settings.strata, rng),
    )


def _examine_groups(
    parts: Mapping[str, PairData], labels: np.ndarray, multipliers: Multipliers, alpha: float
) -> dict[str, GroupOnset]:
    """One threshold for all the groups, so that looking at many costs no extra false onsets."""
    alone = [chop_linear(p.frames, p.heard_at, p.design, labels, alpha) for p in parts.values()]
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
