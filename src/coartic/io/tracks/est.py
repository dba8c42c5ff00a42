"""Edinburgh Speech Tools tracks, as in MOCHA and mngu0."""

from pathlib import Path

import numpy as np

from coartic.core.track import Track
from coartic.errors import InputError
from coartic.io.tracks.binary import MAX_CHANNELS, header_number, map_frames, read_head
from coartic.io.tracks.clock import track_from_file
from coartic.settings.layout import Layout

MAGIC = b"EST_File"
BYTE_ORDERS = {"01": "<f4", "10": ">f4"}


def read_est(path: Path, layout: Layout) -> Track:
    header, end, rest = read_head(path).partition(b"EST_Header_End")
    lines = (line.split(None, 1) for line in header.decode("latin-1").splitlines())
    fields = {line[0]: line[-1].strip() for line in lines if line}
    if not end or fields.get("EST_File") != "Track":
        raise InputError(f"{path} is not a whole EST track: its header is cut off or another kind.")
    count = int(header_number(path, fields, "NumFrames", 2, path.stat().st_size))
    channels = int(header_number(path, fields, "NumChannels", 1, MAX_CHANNELS))
    # The pitch tracker REAPER has its own name for the flag that marks a frame as present.
    lead = 1 + any(
        fields.get(key, "false") != "false" for key in ("BreaksPresent", "VoicingEnabled")
    )
    offset = len(header) + len(end) + rest.find(b"\n") + 1
    if fields.get("DataType") == "ascii":
        try:
            words = np.array(path.read_bytes()[offset:].split())
            # Auxiliary channels end each frame, and hold text.
            if auxiliary := int(fields.get("NumAuxChannels", 0)):
                words = words.reshape(count, -1)[:, :-auxiliary]
            frames = words.astype(float)
        except ValueError as error:
            raise InputError(f"{path} is damaged ({error}). Export it again.") from None
    elif fields.get("DataType") == "binary" and fields.get("ByteOrder") in BYTE_ORDERS:
        frames = map_frames(path, offset, np.dtype(BYTE_ORDERS[fields["ByteOrder"]]))
    else:
        raise InputError(f"{path} has no usable DataType and ByteOrder. Export it again.")
    if frames.size != count * (lead + channels):
        raise InputError(
            f"{path} should hold {count} frames of {channels} channels, but holds "
            f"{frames.size / (lead + channels):g}. It is cut off or damaged: copy it again."
        )
    frames = frames.reshape(count, -1)
    with np.errstate(invalid="ignore"):
        times = frames[:, 0].astype(float).round(7)
        values = (
            np.where(frames[:, 1:2] == 0, np.nan, frames[:, 2:]) if lead == 2 else frames[:, 1:]
        )
    names = [fields.get(f"Channel_{index}", f"channel{index}") for index in range(channels)]
    return track_from_file(path, times, values, names)


def write_est(path: Path, track: Track) -> None:
    lines = ["EST_File Track", "DataType binary", "ByteOrder 01", f"NumFrames {len(track)}"]
    lines += [f"NumChannels {len(track.channels)}", "EqualSpace 1", "BreaksPresent true"]
    lines += [f"Channel_{index} {name}" for index, name in enumerate(track.channels)]
    frames = np.column_stack([track.times, np.ones(len(track)), track.values]).astype("<f4")
    path.write_bytes("\n".join([*lines, "EST_Header_End\n"]).encode("latin-1") + frames.tobytes())
