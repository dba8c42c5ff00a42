"""Long recordings with known answers, put together from short ones as a reader might give them."""

from dataclasses import dataclass
from functools import cache
from itertools import zip_longest

import numpy as np
import pandas as pd
import soundfile
from scipy import signal

from coartic import Interval, Tier, read_tiers
from coartic.io.annotations.textgrid import write_textgrid
from coartic.simulate.sentence import Speaker, say

RATE = 16_000
SLIPS = ("skip", "repeat", "restart", "talk")


@dataclass(frozen=True, eq=False)
class Clip:
    """`marks` are seconds into the samples. `begin` and `finish` enclose the speech."""

    word: str
    samples: np.ndarray
    marks: dict


@cache
def read(path):
    return soundfile.read(path, dtype="float32")[0]


def cut(path, start, end):
    samples = read(path)[round(start * RATE) : round(end * RATE)]
    return samples * signal.windows.tukey(len(samples), 320 / len(samples))


def isolated_words(data, speaker):
    rows = pd.read_csv(data / "dsp-words/tokens.csv").query("speaker == @speaker")
    marks = {"begin": 0.1, "finish": 0.55}
    return [
        Clip(row.word, cut(data / "dsp-words" / row.file, row.start - 0.05, row.end), marks)
        for row in rows.itertuples()
    ]


def grid_phrases(data, varying, **fixed):
    """The first words of GRID sentences, labelled by the `varying` ones."""
    rows = pd.read_csv(data / "grid-many/sentences.csv")
    rows["stop"] = rows.groupby("file")["command_s"].shift(-1) - 0.12
    clips = []
    for row in rows.dropna().to_dict("records"):
        if all(row[name] == word for name, word in fixed.items()):
            first = row["command_s"] - 0.12
            marks = {"begin": 0.12, "finish": row["stop"] - first}
            marks |= {"start": row["colour_s"] - first, "end": row["prep_s"] - first}
            samples = cut(data / "grid-many" / row["file"], first, row["stop"])
            clips.append(Clip("-".join(row[name] for name in varying), samples, marks))
    return clips


def grid_sentences(data):
    """Whole sentences, labelled by their first four words, of which most have four takes."""
    clips = []
    for path in sorted((data / "grid").glob("*.flac")):
        words = [w for w in read_tiers(path.with_suffix(".TextGrid"))[0].intervals if w.label]
        first = max(0, words[0].start - 0.1)
        marks = {"begin": words[0].start - first, "finish": words[-1].end - first}
        clips.append(Clip(path.stem[:4], cut(path, first, words[-1].end + 0.1), marks))
    return clips


def simulated_sentences(words, repetitions, rng, female=False):
    speaker = Speaker.draw(rng, female=female)
    clips = []
    for word in words * repetitions:
        said = say(word, speaker, 0.0, rng)
        marks = {"begin": said.phones[0].start, "finish": said.phones[-1].end}
        marks |= {"start": said.start, "end": said.end, "landmark": said.landmark}
        clips.append(Clip(word, said.audio, marks))
    return clips


def in_order(clips, order, rng):
    """In "shuffled" blocks of one of each word, in blocks of one "fixed" order, or "blocked"."""
    by_word = {}
    for index in rng.permutation(len(clips)):
        by_word.setdefault(clips[index].word, []).append(clips[index])
    blocks = [list(filter(None, block)) for block in zip_longest(*by_word.values())]
    if order == "blocked":
        return [clip for same in by_word.values() for clip in same]
    if order == "shuffled":
        blocks = [[block[n] for n in rng.permutation(len(block))] for block in blocks]
    return [clip for block in blocks for clip in block]


def record(path, clips, rng, *, slips=0.05, noise_db=30.0, talk=(), pauses=(0.5, 1.2)):
    """Read `clips` into a file. Returns all that was said; `is_due` marks each prompt's last take.

    `slips` is their share, or a slip for each of some prompts by number.
    """
    if not isinstance(slips, dict):
        chosen = rng.choice(len(clips), round(slips * len(clips)), replace=False)
        slips = {int(number): rng.choice(SLIPS[: 4 if talk else 3]) for number in chosen}
    usual = np.median([np.std(clip.samples) for clip in clips])
    pieces, rows, at, gain = [], [], 0, 1.0

    def add(samples, word="", marks=None, is_due=False):
        nonlocal at
        pause = _pause(rng.uniform(*pauses), usual, rng)
        at += len(pause)
        marks = marks or {"begin": 0, "finish": len(samples) / RATE}
        rows.append({"word": word, "is_due": is_due} | {k: at / RATE + v for k, v in marks.items()})
        pieces.extend([gain * pause, gain * samples])
        at += len(samples)

    for number, clip in enumerate(clips):
        if rng.random() < 0.02:
            gain = 10 ** (rng.uniform(-8, 4) / 20)
        if (slip := slips.get(number)) == "skip":
            continue
        other = rng.choice([c for c in clips if c.word == clip.word and c is not clip] or [clip])
        if slip == "repeat":
            add(signal.resample_poly(other.samples, 51, 50), other.word)
        elif slip == "restart":
            begin, finish = other.marks["begin"], other.marks["finish"]
            add(other.samples[: int(RATE * (begin + rng.uniform(0.3, 0.6) * (finish - begin)))])
        elif slip == "talk":
            for samples in (read(file) for file in rng.choice(talk, rng.integers(1, 3))):
                add(samples * usual / np.std(samples) * rng.uniform(0.3, 1))
        add(clip.samples, clip.word, clip.marks, True)
    audio = np.concatenate([*pieces, np.zeros(RATE)])
    noise = signal.lfilter([1], [1, -0.9], rng.standard_normal(len(audio)))
    noise += noise.std() * 0.5 * np.sin(2 * np.pi * 50 / RATE * np.arange(len(audio)))
    noise[rng.integers(len(noise)) :] *= 10 ** (rng.uniform(-5, 5) / 20)
    audio += noise * usual / noise.std() / 10 ** (noise_db / 20)
    soundfile.write(path, audio * 0.9 / np.abs(audio).max(), RATE)
    return pd.DataFrame(rows)


def _pause(seconds, level, rng):
    """Some hold a breath, a click or a cough, all made of noise."""
    pause = np.zeros(int(seconds * RATE))
    chance, (length, band, decibels) = rng.random(), (0.0, (0, 0), 0)
    if chance < 0.2:
        length, band, decibels = 0.3, (500, 3500), -20
    elif chance < 0.3:
        length, band, decibels = 0.004, (200, 7000), 6
    elif chance < 0.32:
        length, band, decibels = 0.25, (150, 3000), 6
    if length and seconds > length + 0.15:
        shaped = signal.butter(2, band, "bandpass", fs=RATE, output="sos")
        burst = signal.sosfilt(shaped, rng.standard_normal(int(length * RATE)))
        first = rng.integers(len(pause) - len(burst) - RATE // 10)
        burst *= np.hanning(len(burst)) * level / burst.std() * 10 ** (decibels / 20)
        pause[first : first + len(burst)] = burst
    return pause


def mark(path, said):
    """An example TextGrid, from one row of what was said."""
    tiers = [Tier("token", (Interval(said["start"], said["end"], said["word"]),))]
    if "landmark" in said:
        tiers.append(Tier("landmark", (Interval(said["landmark"], said["landmark"], ""),), True))
    write_textgrid(path, tiers)
    return path


def judge(tokens, truth):
    """Each token beside what was said there. It is right if that was the whole of its word."""
    middles = (tokens["start"] + tokens["end"]).to_numpy()[:, None] / 2
    gaps = np.maximum(truth["begin"].to_numpy() - middles, middles - truth["finish"].to_numpy())
    said = truth.iloc[gaps.argmin(axis=1)].add_prefix("true_").reset_index(names="said")
    both = pd.concat([tokens.reset_index(drop=True), said], axis=1)
    is_right = (both["word"] == both["true_word"]) & (gaps.min(axis=1) <= 0)
    return both.assign(is_right=is_right & ~both["said"].duplicated())
