"""Rate models as safetensors with JSON, and the tracks that they make."""

import json
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd
from safetensors import SafetensorError
from safetensors.numpy import load, save

from coartic.core.corpus import Exclusion
from coartic.core.rate_model import RateModel, Retimed
from coartic.core.result import current_versions
from coartic.errors import InputError
from coartic.io.annotations.textgrid import write_textgrid
from coartic.io.audio import write_audio
from coartic.io.convert import track_to_csv
from coartic.io.marked_textgrids import safe_path
from coartic.io.output_folder import OutputFolder, file_hash
from coartic.io.paths import seen_from
from coartic.io.results import write_csv
from coartic.io.text import require_file
from coartic.spelling import fold

FORMAT_VERSION = 2
MANIFEST, WEIGHTS, TIME_MAPS = "model.json", "model.safetensors", "time_maps"
_DESCRIBED = [f.name for f in fields(RateModel) if f.name not in ("arrays", "excluded")]


def save_rate_model(model: RateModel, folder: str | Path) -> None:
    """Write model.json, model.safetensors and excluded.csv."""
    record = {
        "format_version": FORMAT_VERSION,
        **{name: getattr(model, name) for name in _DESCRIBED},
    }
    with OutputFolder(Path(folder), MANIFEST).writing(
        record | {"versions": current_versions()}
    ) as staging:
        (staging / WEIGHTS).write_bytes(
            save({k: v.copy(order="C") for k, v in model.arrays.items()})
        )
        excluded = pd.DataFrame(model.excluded, columns=list(Exclusion._fields))
        write_csv(excluded, staging / "excluded.csv")


def load_rate_model(folder: str | Path) -> RateModel:
    """Read a model that `save_rate_model` wrote. No code in the folder is run."""
    manifest, weights = Path(folder, MANIFEST), Path(folder, WEIGHTS)
    require_file(manifest)
    require_file(weights)
    try:
        record = json.loads(manifest.read_bytes())
        if record["format_version"] > FORMAT_VERSION:
            raise InputError(f"{manifest} was written by a newer coartic. Upgrade to read it.")
        if file_hash(weights) != record["files"][WEIGHTS]:
            raise ValueError(f"{WEIGHTS} has changed")
        arrays = load(weights.read_bytes())
        if record["format_version"] == 1 and record["kind"] == "warp":
            arrays = _from_version_1(arrays)
        return RateModel(**{name: record[name] for name in _DESCRIBED}, arrays=arrays)
    except (ValueError, KeyError, TypeError, SafetensorError) as error:
        raise InputError(f"{folder} is not a whole rate model ({error}). Train it again.") from None


def _from_version_1(arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The same warp model, with every later part set to do nothing."""
    taps = np.zeros((len(arrays["usual"]), 25))
    taps[:, [0, 4, 7, 10, 12, 14, 17, 20, 24]] = arrays["taps"]
    arrays |= {"taps": taps, "blur": np.zeros(1)}
    arrays |= {name: np.zeros(0) for name in ("ends", "postures", "speeds")}
    for head in [name.split()[0] for name in arrays if name.endswith(" trust")]:
        arrays[f"{head} cues"] = np.r_[arrays.pop(f"{head} trust")[0], np.zeros(4)]
        arrays[f"{head} limits"] = np.outer([-np.inf, np.inf], np.ones(5))
        arrays[f"{head} balance"] = np.zeros((len(taps), 4))
    return arrays


def save_retimed(outputs: Sequence[Retimed], folder: str | Path) -> None:
    """Add each track to `folder` as CSV, with its TextGrid, WAV, time map and row of applied.csv.

    Only a track that was made from the same recording is replaced.
    """
    output_folder, table = OutputFolder(folder := Path(folder), "applied.json"), pd.DataFrame()
    if "applied.csv" in output_folder.check(["applied.csv"]):
        table = pd.read_csv(folder / "applied.csv", dtype={"file": str}, keep_default_na=False)
    rows = {
        row["file"].removeprefix("'"): {k: str(v).removeprefix("'") for k, v in row.items()}
        for row in table.to_dict("records")
    }
    made_from = {row.get("source"): name for name, row in rows.items() if row.get("source")}
    taken = {"applied", *(fold(name.removesuffix(".csv")) for name in rows)}
    record = {"versions": current_versions()}
    with output_folder.writing(record, adds=True) as staging:
        for output in outputs:
            source = seen_from(folder, str(output.source)) if output.source else ""
            name = made_from.pop(source, "").removesuffix(".csv")
            name = name or safe_path(output.name.replace("/", "_"), taken)
            track_to_csv(staging / f"{name}.csv", output.track)
            end, audio, time_map = output.track.times[-1], "", ""
            if output.audio:
                write_audio(staging / (audio := f"{name}.wav"), output.audio)
                end = len(output.audio) / output.audio.rate
            if output.tiers:
                write_textgrid(staging / f"{name}.TextGrid", output.tiers, end=end)
            if output.time_map is not None:
                (staging / TIME_MAPS).mkdir(exist_ok=True)
                times = pd.DataFrame(output.time_map, columns=["time_s", "new_time_s"])
                write_csv(times, staging / (time_map := f"{TIME_MAPS}/{name}.csv"))
            rows[f"{name}.csv"] = {
                "file": f"{name}.csv", "duration_ratio": f"{output.duration_ratio:.4f}",
                "speaker_model": output.speaker_model, "note": output.note, "source": source,
                "audio": audio, "time_map": time_map,
            }  # fmt: skip
        write_csv(pd.DataFrame(rows.values()), staging / "applied.csv")
