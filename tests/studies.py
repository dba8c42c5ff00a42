"""Small studies for tests."""

from dataclasses import replace

import numpy as np
import pandas as pd
import soundfile

from coartic import Corpus, Interval, LoadedSignal, Pair, Tier, Triplet, write_tiers
from coartic.simulate.planted import Effect, planted_corpus

AB, ABC = Pair("a", "b"), Triplet("a", "b", "c")
QUICK = {"permutations": 199, "groups": {"first": "x1"}, "jobs": 1}


def planted_pair(seed=0, onset=0.15, strength=6.0, **options):
    """Words "a" and "b". With no strength they do not differ."""
    options = {"speakers": 3, "repetitions": 10, "channels": 4, "duration": 0.3} | options
    words = {"a": None, "b": Effect(onset, strength) if strength else None}
    return planted_corpus(words, np.random.default_rng(seed), **options)


def triplet_study(seed, lag=0.0, shape="critically damped", strength=12.0, **options):
    """The vowel contrast is a third as strong as the consonant's, which starts at 0.15 s."""
    words = {
        "a": Effect(0.15 + lag, strength / 3, shape),
        "b": None,
        "c": Effect(0.15, strength, shape),
    }
    return planted_corpus(words, np.random.default_rng(seed), channels=4, duration=0.32, **options)


def changed(corpus, change):
    """A corpus of `change(token)`, without the tokens for which that is None."""
    return Corpus([new for token in corpus.tokens if (new := change(token)) is not None])


def values_of(token):
    return token.signals[0].track.values


def with_values(token, values):
    return replace(token, signals=(LoadedSignal(replace(token.signals[0].track, values=values)),))


def track_table(corpus):
    parts = []
    for token in corpus.tokens:
        track = token.signals[0].track
        labels = {"file": token.name, "word": token.word, **token.labels}
        frames = dict(zip(track.channels, track.values.round(4).T, strict=True))
        parts.append(pd.DataFrame(labels | {"time": track.times.round(4)} | frames))
    return pd.concat(parts, ignore_index=True)


def tone_audio(word, rng, rate=16000, onset=0.15):
    """Noise below 7 kHz, which "b" joins with a tone at `onset`. Alike at every rate."""
    times = np.arange(round(0.3 * rate)) / rate
    spectrum = np.zeros(len(times) // 2 + 1, complex)
    spectrum[1:2100] = rng.standard_normal(2099) + 1j * rng.standard_normal(2099)
    audio = np.fft.irfft(spectrum, len(times)) * len(times) / 4000
    return audio + (word == "b") * 0.1 * np.sin(2 * np.pi * 1200 * times) * (times > onset)


def write_audio_study(folder, count=10, rate_of=lambda number: 16000, suffix=".wav", **saving):
    rng, rows = np.random.default_rng(0), []
    for number in range(count):
        for word in "ab":
            name, rate = f"{word}{number}{suffix}", rate_of(number)
            soundfile.write(folder / name, tone_audio(word, rng, rate), rate, **saving)
            rows.append({"file": name, "word": word, "start": 0.0, "end": 0.3})
    pd.DataFrame(rows).to_csv(folder / "tokens.csv", index=False)
    return folder / "tokens.csv"


def write_recording(stem, labels=("the", "bee"), tiers=("words",), rate=16000, seed=0):
    """Noise, and a TextGrid whose tiers have 0.2 s for each label."""
    stem.parent.mkdir(parents=True, exist_ok=True)
    noise = np.random.default_rng(seed).normal(0, 0.1, round(0.2 * rate * len(labels)))
    soundfile.write(f"{stem}.wav", noise, rate)
    spans = tuple(Interval(n / 5, (n + 1) / 5, label) for n, label in enumerate(labels))
    if tiers:
        write_tiers(f"{stem}.TextGrid", [Tier(name, spans) for name in tiers])
