"""Carstens AG500 and AG501 positions: .pos files and their text export."""

from pathlib import Path

import numpy as np

from coartic.core.track import Track
from coartic.errors import InputError
from coartic.io.tracks.binary import header_number, map_frames, read_head
from coartic.settings.layout import Layout

MAGIC = b"AG50xDATA_V"
VALUES = ("X", "Y", "Z", "phi", "theta", "RMS", "Extra")
AG500_SENSORS, AG500_RATE = 12, 200.0
SENSOR_COUNTS = (8, 12, 16, 24)
AMPLITUDES = "amplitudes, not positions. Use the .pos file that Carstens's software makes from it"


def read_pos(path: Path, layout: Layout) -> Track:
    if path.suffix.lower() == ".amp":
        raise InputError(f"{path} holds {AMPLITUDES}.")
    head, offset, rate = read_head(path), 0, layout.sample_rate
    sensors = layout.sensor_count or AG500_SENSORS
    hint = "It has no header: give its sensor_count and sample_rate if it is from an AG501."
    if head.startswith(MAGIC):
        lines = head.partition(b"\0")[0].decode("latin-1").splitlines()
        fields = dict(line.partition("=")[::2] for line in lines)
        fields["the data offset"] = "".join(lines[1:2])
        offset = int(header_number(path, fields, "the data offset", 1, path.stat().st_size))
        sensors = int(header_number(path, fields, "NumberOfChannels", 1, 64))
        rate, hint = header_number(path, fields, "SamplingFrequencyHz", 1, 1e5), ""
    frames = map_frames(path, offset, np.dtype(("<f4", (len(VALUES) * sensors,))), hint=hint)
    _check_frame_size(path, frames)
    return carstens_track(path, frames, rate)


def carstens_track(path: Path, frames: np.ndarray, rate: float | None) -> Track:
    sensors = frames.shape[1] // len(VALUES)
    if rate is None and sensors != AG500_SENSORS:
        raise InputError(f"{path} does not state its rate. Give sample_rate (--sample-rate).")
    names = tuple(f"Ch{n}_{value}" for n in range(1, sensors + 1) for value in VALUES)
    return Track(frames, rate or AG500_RATE, names, unit="mm")


def _check_frame_size(path: Path, frames: np.ndarray) -> None:
    """Sensors move smoothly, so the right frame size is the one that makes neighbours alike."""
    sample = frames[:64].ravel()
    if len(frames) < 8:
        return

    def roughness(width: int) -> float:
        with np.errstate(all="ignore"):
            return float(np.fmin(np.abs(sample[width:] - sample[:-width]), 1e6).mean())

    as_read = roughness(frames.shape[1])
    if 5 * as_read < roughness(frames.shape[1] + 1):
        return
    others = {len(VALUES) * n: f"{n} sensors. Give sensor_count" for n in SENSOR_COUNTS}
    # An amplitude file has a value for each of six or nine transmitters.
    others = {k * n: AMPLITUDES for k in (6, 9) for n in SENSOR_COUNTS} | others
    for width, what in sorted(others.items()):
        if 2 * width <= len(sample) and 5 * roughness(width) < as_read:
            raise InputError(f"{path} seems to hold {what}.")
