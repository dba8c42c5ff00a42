"""How often a word's gestures are assigned rightly without phone labels, inside a carrier.

Run as: python benchmarks/gesture_assignment.py [the folder with the two MVIEW sentences]
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd

import coartic
from coartic.core.token import LoadedTiers
from coartic.simulate.planted import Effect

RATE, TOKENS, AGREES_S = 250, 200, 0.04
# Each segment's channel, and its usual movement in mm.
MOVES = {
    "s": ("TTz", 6), "l": ("TTz", 9), "t": ("TTz", 9), "p": ("LA", -11), "m": ("LA", -11),
    "k": ("TDz", 9), "a": ("TBz", -8), "i": ("TBz", 5),
}  # fmt: skip
SEGMENTS = {name: f"{c} {'up' if size > 0 else 'down'}" for name, (c, size) in MOVES.items()}
ENGLISH = {
    **dict.fromkeys(["S", "L", "D", "N", "DH", "CH"], "TTz"), **dict.fromkeys("BPM", "LA"),
    **dict.fromkeys(["K", "NG", "UW"], "TRz"), **dict.fromkeys(["AA", "AE", "AH"], "TBz down"),
    "IH": "TBz", "ER": "TRz down",
}  # fmt: skip


def sentence(word, syllables, tempo, rng):
    """The word between random CV syllables, and when each of its segments is tightest."""

    def carrier():
        return "".join(
            rng.choice(list("sltpmk")) + rng.choice(list("ai")) for _ in range(syllables)
        )

    said, time, tightest = carrier() + word + carrier(), 0.15, []
    times = np.arange(RATE * (0.6 + 0.12 * tempo * len(said))) / RATE
    values = {channel: rng.normal(0, 0.1, len(times)) for channel, _ in MOVES.values()}
    for segment in said:
        channel, size = MOVES[segment]
        rise = tempo * (0.15 if segment in "ai" else 0.09) * rng.lognormal(0, 0.15)
        time += tempo * 0.1 * rng.lognormal(0, 0.25)
        there, back = (Effect(t, 1, "minimum jerk", rise) for t in (time - rise, time + 0.02))
        values[channel] += size * rng.lognormal(0, 0.3) * (there.share(times) - back.share(times))
        tightest.append(time + 0.01)
    track = coartic.Track(np.column_stack(list(values.values())), RATE, tuple(values))
    return track, tightest[2 * syllables :]


def score(table, truth):
    found = table["start_s"] + table["max_constriction_s"].fillna(table["nucleus_onset_s"])
    found, is_known = found.to_numpy(), np.isfinite(truth)
    is_right = np.abs(found - truth) < AGREES_S
    return {
        "right": is_right.sum(),
        "wrong": (np.isfinite(found) & is_known & ~is_right).sum(),
        "left out": (np.isnan(found) & is_known).sum(),
    }


def simulated():
    for tempo in (1.0, 0.7):
        for syllables in (0, 1, 2, 4):
            rng, tokens, truth = np.random.default_rng(syllables), [], []
            for number in range(TOKENS):
                word, measured = (("spala", 4), ("plaka", 4), ("pala", 3), ("skapa", 4))[number % 4]
                track, tightest = sentence(word, syllables, tempo, rng)
                tokens.append(coartic.Token(str(number), word, (coartic.LoadedSignal(track),)))
                truth += tightest[:measured]
            table = coartic.find_gestures(coartic.Corpus(tokens), segments=SEGMENTS).gestures
            case = f"simulated, tempo {tempo}, {syllables} syllables on each side"
            yield {"case": case} | score(table, np.array(truth))


def real(folder):
    """What is found with the phone labels stands in for the truth."""
    corpus = coartic.read_corpus(folder, words=["BIRCH", "CANOE", "SLID", "SMOOTH", "PLANKS"])
    tokens = [replace(token, start=None, end=None) for token in corpus.tokens]
    table = coartic.find_gestures(coartic.Corpus(tokens), segments=ENGLISH).gestures
    truth = (table["start_s"] + table["max_constriction_s"]).to_numpy()
    for margin in (None, 0.15, 0.3):
        bare = []
        for token in tokens:
            words, phones, *_ = token.read_tiers()
            start, end, _ = next(item for item in words.intervals if item.label == token.word)
            inside = (p.label for p in phones.intervals if start < (p.start + p.end) / 2 < end)
            bounds = {"annotation": LoadedTiers([words])}
            if margin:
                last = phones.intervals[-1].end - 0.01
                bounds = {"start": max(0, start - margin), "end": min(last, end + margin)}
                bounds |= {"annotation": None, "landmark": None, "landmark_end": None}
            bare.append(replace(token, metadata={"segments": " ".join(inside)}, **bounds))
        table = coartic.find_gestures(coartic.Corpus(bare), segments=ENGLISH).gestures
        case = f"{margin} s on each side" if margin else "with the tier of words"
        yield {"case": f"MVIEW, {case}"} | score(table, truth)


if __name__ == "__main__":
    rows = [*simulated(), *(row for folder in sys.argv[1:] for row in real(folder))]
    print(pd.DataFrame(rows).to_string(index=False))
