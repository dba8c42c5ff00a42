"""The peak memory of AstNet at the paper's size on the CPU, which the longest sentences decide.

python benchmarks/astnet_memory.py
"""

import os
import tempfile

import pandas as pd
from timing import command

import coartic

# Enough for full batches, and for a network tuned to each speaker.
SENTENCES = 10

if __name__ == "__main__":
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    with tempfile.TemporaryDirectory() as name:
        folder = coartic.simulate_rate(name, size="paper", seed=7)
        rows = pd.read_csv(folder / "utterances.csv", dtype=str)
        sizes = rows["file"].map(lambda file: (folder / file).stat().st_size)
        longest = sizes.groupby(rows["sentence"]).max().nlargest(SENTENCES).index
        rows[rows["sentence"].isin(longest)].to_csv(table := folder / "longest.csv", index=False)
        line = ["rate", "train", table, "--target", "slow", "--model", "astnet", "--size", "paper"]
        line += ["--astnet", "epochs=1", "--astnet", "tuning_epochs=1", "--out", folder / "model"]
        print(f"{command(*line):.0f} MB")
