"""A recording at a new timing, by Praat's overlap-add, which keeps its pitch."""

from dataclasses import replace

import numpy as np

from coartic.core.track import Track
from coartic.errors import require_extra

PITCH_STEP_S, PITCH_RANGE_HZ = 0.01, (60.0, 600.0)
# Praat cuts its output off at this many times the input's length.
PRAAT_LONGEST = 3


def overlap_add(audio: Track, time_map: np.ndarray) -> Track:
    """`time_map` has rows of an old and a new time, in seconds, and covers the audio."""
    require_extra("parselmouth", "praat")
    import parselmouth
    from parselmouth.praat import call, run

    old, new = (time_map - audio.start).T
    first, last = np.interp([0, len(audio) / audio.rate], old, new)
    count = round((last - first) * audio.rate)
    # Silence at the end makes room for a longer output, and keeps the last sound from fading.
    room = max(0, count - PRAAT_LONGEST * len(audio)) + round(0.1 * audio.rate)
    sound = parselmouth.Sound(np.pad(audio.values[:, 0].astype(float), (0, room)), audio.rate)
    manipulation = call(sound, "To Manipulation", PITCH_STEP_S, *PITCH_RANGE_HZ)
    durations = call(manipulation, "Extract duration tier")
    # Praat joins points by lines, so each stretch is held between two points just inside its ends.
    for start, end, stretch in zip(old[:-1], old[1:], np.diff(new) / np.diff(old), strict=True):
        for share in (0.01, 0.99):
            call(durations, "Add point", start + share * (end - start), stretch)
    call([manipulation, durations], "Replace duration tier")
    # Voiceless stretches are cut into pieces of random length.
    run("random_initializeWithSeedUnsafelyButPredictably (1)")
    samples = call(manipulation, "Get resynthesis (overlap-add)").values[0, :count]
    run("random_initializeSafelyAndUnpredictably ()")
    values = np.pad(samples, (0, count - len(samples)))[:, None]
    return replace(audio, values=values, start=audio.start + first)
