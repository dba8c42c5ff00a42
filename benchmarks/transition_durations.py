"""Does transition_s measure a transition? Real corpora with known changes, and simulated glides.

python benchmarks/transition_durations.py ../shared/data/{timit-sample,arctic-slt,grid}
"""

import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import parselmouth
from parselmouth.praat import call

import coartic
from coartic import Corpus, Interval, LoadedSignal, LoadedTiers, Tier, Token, Track
from coartic.simulate import voice

LONG_S, GLIDES_S = 0.1, (0.02, 0.04, 0.06, 0.1, 0.15)
STEADY = {"s": ["s"], "sh and f": ["sh", "f"], "m and n": ["m", "n"], "iy and aa": ["iy", "aa"]}
rng = np.random.default_rng(0)


def measured(tokens):
    return coartic.measure_transitions(Corpus(list(tokens)), locus_tokens=0, jobs=1).transitions


def remade(token, sound=lambda audio: audio.values, labels=lambda item: [item]):
    audio = token.signals[0].read(None, None)
    tiers = token.read_tiers()
    phones = next((tier for tier in tiers if tier.name == "phones"), tiers[0])
    tier = Tier("phones", tuple(new for item in phones.intervals for new in labels(item)))
    signal = LoadedSignal(replace(audio, values=sound(audio)), is_audio=True)
    return replace(token, signals=(signal,), annotation=LoadedTiers([tier]))


def split(item, phones):
    """The second half gets a label of its own, so that only the sound can give it away."""
    start, end, label = item
    if label.lower().rstrip("012") not in phones or end - start < LONG_S:
        return [item]
    return [Interval(start, (start + end) / 2, label), Interval((start + end) / 2, end, "half")]


def noisy(audio):
    return audio.values + rng.normal(0, audio.values.std() / 10, audio.values.shape)


def slowed(token, factor):
    def lengthen(audio):
        sound = parselmouth.Sound(audio.values.T.astype(float), audio.rate)
        return call(sound, "Lengthen (overlap-add)", 75, 600, factor).values.T

    return remade(token, lengthen, lambda i: [Interval(factor * i.start, factor * i.end, i.label)])


def on_real_speech(folder):
    tokens = coartic.read_utterances(folder).tokens
    rows = measured(tokens)
    tokens = [token for token in tokens if token.name in set(rows.utterance)]
    mean, means = rows.transition_s.mean(), rows.groupby("classes").transition_s.mean()
    found = {"Real boundaries timed": f"{rows.transition_s.notna().mean():.0%} of {len(rows):,}"}
    for name, phones in STEADY.items():
        halves = measured(remade(t, labels=partial(split, phones=phones)) for t in tokens)
        false = halves.transition_s[halves.phone_2 == "half"]
        found[f"False boundaries in {name} timed"] = f"{false.notna().mean():.0%} of {len(false)}"
    glides, fricatives = means["vowel-semivowel"], means["vowel-fricative"]
    found["Glides / fricatives, beside a vowel"] = (
        f"{1000 * glides:.0f} / {1000 * fricatives:.0f} ms = {glides / fricatives:.2f}"
    )
    in_noise = measured(remade(token, noisy) for token in tokens).transition_s.mean()
    found["White noise at 20 dB"] = f"{in_noise / mean - 1:+.1%}"
    for factor in (1.25, 1.5):
        slow = measured(slowed(token, factor) for token in tokens).transition_s.mean()
        found[f"Slowed {factor} times by overlap-add"] = f"{slow / mean:.2f} times"
    return found


def gliding(length, number, is_audio):
    """Vowels of 200 to 300 ms that glide straight into each other: as formants, or as features."""
    edges = np.cumsum([0, *rng.uniform(0.2, 0.3, 9)])
    vowels = np.arange(9) % 3
    formants = np.array([[700, 1200, 2600], [300, 2200, 2900], [330, 850, 2300]])
    targets = formants if is_audio else np.random.default_rng(1).normal(size=(3, 13))
    corners = (edges[1:-1, None] + [-length / 2, length / 2]).ravel()
    times = np.arange(0, edges[-1], 1 / (voice.CONTROL_RATE if is_audio else 100))
    levels = np.repeat(targets[vowels], 2, axis=0)[1:-1]
    values = np.column_stack([np.interp(times, corners, level) for level in levels.T])
    if is_audio:
        rest = np.tile([3500, rng.uniform(100, 200), 1, 0, 5000, 0], (len(times), 1))
        noise = rng.normal(size=len(times) * voice.RATE // voice.CONTROL_RATE)
        sound = voice.synthesise(np.hstack([values, rest]), noise)
        track = Track(sound[:, None] / np.abs(sound).max() / 2, voice.RATE, ("audio",))
    else:
        names = tuple(f"feature{channel}" for channel in range(13))
        track = Track(values + rng.normal(0, 0.15, values.shape), 100, names)
    tier = Tier("phones", tuple(map(Interval, edges, edges[1:], ["aiu"[v] for v in vowels])))
    return Token(f"u{number}", "", (LoadedSignal(track, is_audio),), annotation=LoadedTiers([tier]))


def on_simulated_glides(is_audio):
    found = {}
    for length in GLIDES_S:
        ms = 1000 * measured(gliding(length, n, is_audio) for n in range(15)).transition_s
        found[f"{1000 * length:.0f} ms"] = f"{ms.mean():.0f} (SD {ms.std():.0f}, n {ms.count()})"
    return found


if __name__ == "__main__":
    glides = {"Features": on_simulated_glides(False), "Sound": on_simulated_glides(True)}
    print(pd.DataFrame(glides))
    print(pd.DataFrame({folder: on_real_speech(folder) for folder in sys.argv[1:]}).to_string())
