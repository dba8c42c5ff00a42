"""What each part of the onset model buys: the same studies, with that part taken out.

python benchmarks/ablation.py DATA [PART ...]
"""

import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from unittest.mock import patch

import known_onsets as known
import numpy as np
import real_onsets
from calibration import in_parallel, print_table

from coartic.onsets.estimate.contrast import Contrast, split
from coartic.onsets.estimate.model import MODEL
from coartic.onsets.estimate.smoothing import Smoothing
from coartic.onsets.estimate.timing import measure_timing
from coartic.onsets.infer.stability import Stability
from coartic.onsets.prepare.carrier import Carrier, Shift

STUDIES = 30
REAL, ABRUPT = "Real speech", "A step in GRID audio"


def constants(**changed):
    model = MODEL._replace(**changed)
    return {"infer.placing.Contrast": partial(Contrast, model=model), "infer.lags.MODEL": model}


def without_jitter(*arguments):
    timing = measure_timing(*arguments)
    return timing._replace(jitters=-1000.0 * np.arange(len(timing.jitters)))


# The part, what stands in for it, and the condition that it is there for.
PARTS = {
    "Weak stage": (constants(weak_chance=1e-12), REAL),
    "Cells' own differences": (
        dict.fromkeys(
            ["estimate.contrast.split", "estimate.stages.split"], lambda *own: split(*own)[:1]
        ),
        REAL,
    ),
    "Misfit": (constants(misfit=0), "VocalTractLab"),
    "Spreading once sure": (constants(sure_evidence=np.inf), "VocalTractLab"),
    "Analysis window": ({"per_pair.Smoothing": lambda _: Smoothing()}, ABRUPT),
    "Jitter": ({"estimate.fit.measure_timing": without_jitter}, "Planted, with jitter"),
    "Lining speakers up": (
        {"estimate.fit.align_speakers": lambda own, each: (own, np.zeros(len(each)))},
        "Planted, speakers 35 ms apart",
    ),
    "Shared shape": (constants(same_shape=0), "VocalTractLab"),
    "Zero-phase filter": (
        {"per_pair.find_filter": lambda *own: own[-1]},
        "VocalTractLab, filtered both ways at 12 Hz",
    ),
    "Noise floor": (constants(noise_floor=1e-6), "VocalTractLab, filtered both ways at 12 Hz"),
    "Matching carriers": (
        {"per_pair.match_carriers": lambda own: (own, Carrier(Shift(0, 1, 0, False)))},
        "VocalTractLab, one word's starts 15 ms late",
    ),
}


def patched(part, work, *arguments):
    stand_ins = {"per_pair.measure_stability": lambda *_: Stability()} | PARTS.get(part, [{}])[0]
    with ExitStack() as stack:
        for name, stand_in in stand_ins.items():
            stack.enter_context(patch(f"coartic.onsets.{name}", stand_in))
        return work(*arguments)


def judge(data, part, condition):
    if condition == REAL:
        tables = enumerate(table for _, table in real_onsets.contrasts(data))
        tasks = [(part, real_onsets.replicate, table, seed, False) for seed, table in tables]
        cells = real_onsets.summarise(in_parallel(patched, tasks))
        return "{Sets disagree} disagree, score {Interval score (ms)}".format_map(cells)
    builders = known.conditions(data) | {ABRUPT: partial(known.resonance, data, shape="step")}
    tasks = [(known.analyse, builders[condition], n) for n in range(STUDIES)]
    cells = known.summarise(in_parallel(patched, [(part, *task) for task in tasks]))
    return "{Error (ms)} / {Width (ms)} / {Covered} / {Right} / {Wrong}".format_map(cells)


def rows(data, parts):
    whole = {}
    for part in parts:
        condition = PARTS[part][1]
        if condition not in whole:
            whole[condition] = judge(data, None, condition)
        without = judge(data, part, condition)
        yield part, {"Judged on": condition, "With": whole[condition], "Without": without}


if __name__ == "__main__":
    print_table(rows(Path(sys.argv[1]), sys.argv[2:] or PARTS))
