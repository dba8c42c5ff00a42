"""Reading files, transitions, rate and gestures, each beside its peer."""

import os
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
import soundfile
from scipy.signal import resample_poly
from threadpoolctl import threadpool_limits
from timing import Row, command, seconds, side_by_side

import coartic
from coartic.features.filters import low_pass
from coartic.simulate.phones import PRONUNCIATIONS
from coartic.simulate.sentence import Speaker, say


def write_pos(path, values):
    header = b"AG50xDATA_V003\n00000128\nNumberOfChannels=16\nSamplingFrequencyHz=250\n"
    path.write_bytes(header.ljust(128, b"\0") + values.astype("<f4").tobytes())


def reading(folder):
    from praatio import textgrid

    for count in (40, 4000):
        items = tuple(coartic.Interval(n / 13, (n + 1) / 13, "ab"[n % 2]) for n in range(count))
        coartic.write_tiers(
            path := folder / f"{count}.TextGrid", [coartic.Tier(n, items) for n in "xy"]
        )
        works = partial(coartic.read_tiers, path), partial(textgrid.openTextgrid, str(path), True)
        yield Row(f"TextGrid, {2 * count} intervals", "praatio", *side_by_side(*works, rounds=20))
    write_pos(path := folder / "long.pos", np.ones((450_000, 112)))
    works = partial(coartic.read_track, path), lambda: np.fromfile(path, "<f4", offset=128).copy()
    yield Row("30 minutes of AG501", "`numpy.fromfile` and a copy", *side_by_side(*works))


def speech_corpus(folder, hours):
    """Sixty synthesised utterances, linked into as many speakers' folders as it takes."""
    rng, first, total = np.random.default_rng(5), folder / "s0", 0.0
    for number in range(60):
        speaker, audio, phones = Speaker.draw(rng, female=number % 2), np.empty(0), []
        for word in rng.choice(list(PRONUNCIATIONS), 3):
            sentence, at = say(word, speaker, 0.0, rng), len(audio) / 16000
            phones += [coartic.Interval(at + a, at + b, label) for a, b, label in sentence.phones]
            audio = np.append(audio, sentence.audio)
        coartic.write_track(first / f"{number}.wav", coartic.Track(audio[:, None], 16000, ("a",)))
        coartic.write_tiers(first / f"{number}.TextGrid", [coartic.Tier("phones", tuple(phones))])
        total += len(audio) / 16000
    for copy in range(1, max(3, round(hours * 3600 / total))):
        (folder / f"s{copy}").mkdir()
        for path in first.iterdir():
            os.link(path, folder / f"s{copy}" / path.name)
    return folder


def plain_transitions(paths):
    """What a phonetician would script: the paper's three measures and four orders."""
    import python_speech_features
    from praatio import textgrid

    utterances, frames_of = [], {}
    for path in paths:
        values = python_speech_features.mfcc(*soundfile.read(path), winfunc=np.hamming)
        values = (values - values.mean(axis=0)) / values.std(axis=0)
        tier = textgrid.openTextgrid(str(path.with_suffix(".TextGrid")), False).tiers[0]
        utterances.append(
            [(label, values[round(100 * a) : round(100 * b)], a, b) for a, b, label in tier.entries]
        )
        for label, own, *_ in utterances[-1]:
            frames_of.setdefault(label, []).append(own)
    means = {label: np.vstack(parts).mean(axis=0) for label, parts in frames_of.items()}
    for (one, x1, _, end), (two, x2, start, _) in (
        pair for u in utterances for pair in pairwise(u)
    ):
        x = np.vstack([x1[len(x1) // 2 :], x2[: (len(x2) + 1) // 2]])
        if start == end and len(x) > 4:
            both = np.array([means[one], means[two]])
            for series in (
                np.linalg.norm(x[:, None] - both, axis=2),
                np.corrcoef(x, both)[:-2, -2:],
                x @ both.T,
            ):
                for order in (1, 2, 3, 4):
                    fits = [np.polyfit(np.arange(len(x)), own, order) for own in series.T]
                    np.roots(fits[0] - fits[1])


def transitions(folder):
    for hours in (0.5, 5):
        source, memory = speech_corpus(folder / f"speech-{hours}", hours), []

        def python(source=source, **options):
            coartic.measure_transitions(coartic.read_utterances(source), **options)

        paths = sorted(source.rglob("*.wav"))
        if hours < 1:
            python()
        # The script's time is proportional to the audio, so a tenth of five hours stands for it.
        share = paths[:: round(2 * hours)]
        bare, called, typed, theirs = side_by_side(
            partial(python, locus_tokens=0),
            python,
            lambda s=source, m=memory: m.append(command("transitions", s, "--out", f"{s}-out")),
            partial(plain_transitions, share),
            rounds=3,
        )
        theirs *= len(paths) / len(share)
        yield Row(
            f"Transitions, {hours} h, Python, no locus equations", "polyfit script", bare, theirs
        )
        yield Row(f"Transitions, {hours} h, Python", "polyfit script", called, theirs)
        yield Row(
            f"Transitions, {hours} h, command line",
            "polyfit script",
            typed,
            theirs,
            f"{memory[0]:.0f} MB",
        )


def dtw(_folder):
    from dtaidistance import dtw, dtw_ndim

    def peer(first, second):
        return dtw.best_path(dtw_ndim.warping_paths_fast(first, second, inner_dist="euclidean")[1])

    for rows, columns in ((60, 100), (400, 700), (2000, 3000)):
        pair = [np.random.default_rng(n).normal(size=(n, 18)) for n in (rows, columns)]
        works = partial(coartic.dtw, *pair), partial(peer, *pair)
        yield Row(f"DTW with path, {rows} x {columns} x 18", "dtaidistance", *side_by_side(*works))


def rate(folder):
    for size in ("small", "paper"):
        table = coartic.simulate_rate(folder / f"rate-{size}", size=size, seed=3) / "utterances.csv"
        memory = []
        called, typed = side_by_side(
            lambda t=table: coartic.evaluate_rate(coartic.read_utterances(t), "neutral", "slow"),
            lambda t=table, m=memory: m.append(
                command("rate", "evaluate", t, "--target", "slow", "--out", t.parent / "out")
            ),
            rounds=1,
        )
        yield Row(f"Rate, five models, {size} size, Python", "", called, 0)
        yield Row(
            f"Rate, five models, {size} size, command line", "", typed, 0, f"{memory[0]:.0f} MB"
        )


def gestures(folder):
    rng, times = np.random.default_rng(9), np.arange(200)[:, None] / 250
    (folder / "sweeps").mkdir()
    for number in range(5000):
        bump = 10 * np.exp(-(((times - rng.uniform(0.3, 0.5)) / 0.08) ** 2))
        write_pos(folder / "sweeps" / f"{number}.pos", 20 + bump + rng.normal(0, 0.05, (200, 112)))
    for count in (500, 5000):
        table = folder / f"sweeps-{count}.csv"
        table.write_text("file,word\n" + "".join(f"sweeps/{n}.pos,ta\n" for n in range(count)))

        def read_and_filter(table=table):
            for token in coartic.read_corpus(table, sensors={"TT": 3}).tokens:
                low_pass(token.signals[0].read(None, None), 20, causal=False)

        def find(table=table):
            coartic.find_gestures(coartic.read_corpus(table, sensors={"TT": 3}), "TT")

        with threadpool_limits(1):
            times_taken = side_by_side(find, read_and_filter, rounds=2)
        yield Row(f"Gestures, {count} tokens, Python", "reading and filtering", *times_taken)
        line = [
            "gestures",
            table,
            "--sensor",
            "TT=3",
            "--channels",
            "TT",
            "--out",
            folder / "gestures",
        ]
        yield Row(
            f"Gestures, {count} tokens, command line", "", seconds(partial(command, *line)), 0
        )


def segment(folder):
    source = coartic.simulate_onsets(folder / "unlabelled", unlabelled=True, seed=2)
    recordings, prompts, memory = sorted(source.rglob("*.wav")), source / "prompts.csv", []
    line = ["segment", *recordings, "--prompts", prompts, "--out", folder / "segmented"]
    called, typed = side_by_side(
        partial(coartic.segment_recordings, recordings, prompts),
        lambda: memory.append(command(*line)),
        rounds=1,
    )
    work = (
        f"Segmenting {sum(soundfile.info(path).duration for path in recordings) / 60:.0f} minutes"
    )
    yield Row(f"{work}, Python", "", called, 0)
    yield Row(f"{work}, command line", "", typed, 0, f"{memory[0]:.0f} MB")
    source = coartic.simulate_onsets(folder / "long", size="paper", unlabelled=True)
    for path in (recordings := sorted(source.rglob("*.wav"))[:4]):
        soundfile.write(path, resample_poly(soundfile.read(path)[0], 3, 1), 48000)
    line = ["segment", *recordings, "--prompts", source / "prompts.csv", "--out", source / "out"]
    typed = seconds(lambda: memory.append(command(*line, "--example", source / "s01.TextGrid")))
    yield Row("Segmenting an hour at 48 kHz with an example", "", typed, 0, f"{memory[1]:.0f} MB")


def align(folder):
    source = coartic.simulate_onsets(folder / "to-align", seed=2)
    tokens = coartic.read_corpus(source / "tokens.csv").tokens[:160]
    corpus = coartic.Corpus([replace(token, metadata={"text": "e a bee"}) for token in tokens])
    audio = sum(token.end - token.start for token in tokens)
    yield Row(
        f"Aligning {audio:.0f} s of audio, Python",
        "",
        seconds(partial(coartic.align_corpus, corpus)),
        0,
    )
