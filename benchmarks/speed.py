"""Time coartic beside its peers, on the same cores, and print a Markdown table.

python benchmarks/speed.py [NAME ...]
"""

import sys
import tempfile
from pathlib import Path

import onsets_speed as onsets
import others_speed as others
import scale_speed as scale
from timing import HEADER

ALL = [onsets.start_up, onsets.mfcc, onsets.linear, onsets.lstm, onsets.keras, onsets.study]
ALL += [
    onsets.cores,
    onsets.bam,
    onsets.demo,
    onsets.plan,
    scale.speakers,
    scale.sizes,
    scale.pairs,
]
ALL += [others.reading, others.transitions, others.dtw, others.rate, others.gestures]
ALL += [others.align, others.segment]
BENCHMARKS = {benchmark.__name__: benchmark for benchmark in ALL}

if __name__ == "__main__":
    print(HEADER)
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or BENCHMARKS:
            for row in BENCHMARKS[name](Path(folder)):
                print(row, flush=True)
