"""EMU's _annot.json: levels of segments or events, timed in samples."""

import json
import math
from pathlib import Path
from typing import Any

from coartic.core.tier import Interval, Tier
from coartic.errors import InputError
from coartic.io.text import read_text


def read_emu(path: Path) -> list[Tier]:
    """A level without times gets those of the segments that it is linked to."""
    try:
        return _tiers(json.loads(read_text(path)))
    except (ValueError, LookupError, TypeError, ArithmeticError, RecursionError) as error:
        raise InputError(
            f"{path} is not a whole EMU annotation ({error!r}). Save it again from EMU."
        ) from None


def _tiers(bundle: dict[str, Any]) -> list[Tier]:
    spans: dict[int, tuple[float, float]] = {}
    rate = bundle["sampleRate"]
    for level in bundle["levels"]:
        if level["type"] == "EVENT":
            spans |= {i["id"]: (i["samplePoint"] / rate,) * 2 for i in level["items"]}
        elif level["type"] == "SEGMENT":
            starts = [item["sampleStart"] for item in level["items"]]
            for item, following in zip(level["items"], [*starts[1:], math.inf], strict=False):
                # sampleDur leaves out the last sample, except in files whose segments then overlap.
                end = item["sampleStart"] + item["sampleDur"]
                spans[item["id"]] = item["sampleStart"] / rate, (end + (end < following)) / rate
    if not all(0 <= start <= end < math.inf for start, end in spans.values()):
        raise ValueError("a time is negative or out of order")
    timed = set(spans)
    for _ in bundle["levels"]:
        for link in bundle.get("links", []):
            if link["fromID"] not in timed and (child := spans.get(link["toID"])):
                so_far = spans.get(link["fromID"], child)
                spans[link["fromID"]] = min(so_far[0], child[0]), max(so_far[1], child[1])
    tiers = []
    for level in bundle["levels"]:
        by_attribute: dict[str, list[Interval]] = {str(level["name"]): []}
        for item in level["items"]:
            for label in item["labels"] if item["id"] in spans else []:
                interval = Interval(*spans[item["id"]], str(label["value"]))
                by_attribute.setdefault(str(label["name"]), []).append(interval)
        is_points = level["type"] == "EVENT"
        tiers += [
            Tier(name, tuple(sorted(items)), is_points) for name, items in by_attribute.items()
        ]
    return tiers
