"""The parts of the onset analysis, each beside its peer."""

import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits
from timing import Row, command, seconds, side_by_side

import coartic
from coartic.execution.parallel import Workers
from coartic.features.deltas import backward_deltas
from coartic.onsets.detect.linear import chop_linear
from coartic.onsets.detect.lstm.network import classify
from coartic.onsets.prepare.design import Design
from coartic.simulate.planted import Effect, planted_corpus

TRIPLET = coartic.Triplet("a", "b", "c")


def planted(seed, frames, speakers=10, strength=6.0):
    """Frames (tokens, time, 15) and the design of a pair that parts halfway."""
    words = {"a": None, "b": Effect(frames / 400, strength, rise=frames / 400)}
    rng = np.random.default_rng([29, seed])
    tokens = planted_corpus(words, rng, speakers=speakers, duration=frames / 200).tokens
    speaker = np.array([int(token.speaker[1:]) - 1 for token in tokens])
    block = np.array([int(token.repetition) - 1 for token in tokens])
    design = Design(np.array([token.word == "b" for token in tokens]), speaker, speaker, block)
    return np.stack([token.signals[0].track.values for token in tokens]), design


def with_deltas(frames):
    return np.concatenate([frames, backward_deltas(frames)], axis=2, dtype=np.float32)


def lstm_task(seed, frames):
    values, design = planted(seed, frames, strength=4.0)
    values, train = with_deltas(values), design.block < 7
    return values[train], design.is_b[train], values[~train], design.is_b[~train], seed


def our_network(task):
    training, is_b, held_out, answers, seed = task
    logits = classify(training, is_b, np.ones(len(is_b)), held_out, np.random.default_rng(seed))
    return np.mean((logits > 0) == answers)


def torch_network(task):
    """PyTorch at its fastest: two bidirectional modules, so directions share a dropout mask."""
    import torch

    torch.set_num_threads(1)
    training, is_b, held_out, answers, seed = task
    torch.manual_seed(seed)
    lower = torch.nn.LSTM(30, 15, bidirectional=True)
    upper = torch.nn.LSTM(15, 20, bidirectional=True)
    head = torch.nn.Linear(20, 1)
    model = torch.nn.ModuleList([lower, upper, head])
    for name, value in model.named_parameters():
        if value.ndim == 2:
            init = torch.nn.init.orthogonal_ if "_hh" in name else torch.nn.init.xavier_uniform_
            init(value)
        else:
            value.data.zero_()
            value.data[len(value) // 4 : len(value) // 2] = "bias_ih" in name

    def run(x, is_training):
        def drop(x, rate):
            return x * torch.nn.functional.dropout(torch.ones_like(x[0]), rate, is_training)

        both = lower(drop(x, 0.2))[0]
        return head(upper(drop(both[..., :15] + both[..., 15:], 0.3))[1][0].sum(0))[:, 0]

    adam = torch.optim.Adam(model.parameters(), lr=1e-3, eps=1e-7, fused=True)
    x, y = torch.tensor(training).transpose(0, 1), torch.tensor(is_b, dtype=torch.float32)
    for _ in range(30):
        for batch in torch.randperm(len(y)).split(32):
            adam.zero_grad()
            logits = run(x[:, batch], True)
            torch.nn.functional.binary_cross_entropy_with_logits(logits, y[batch]).backward()
            adam.step()
    with torch.no_grad():
        return np.mean((run(torch.tensor(held_out).transpose(0, 1), False) > 0).numpy() == answers)


def lstm(_folder):
    cores = len(os.sched_getaffinity(0))
    with ProcessPoolExecutor(cores, multiprocessing.get_context("spawn")) as pool:
        list(pool.map(torch_network, [lstm_task(0, 10)] * 2 * cores))
        our_network(lstm_task(0, 10))
        for frames in (10, 35, 60):
            tasks, ours, theirs = [lstm_task(seed, frames) for seed in range(24)], [], []
            times = side_by_side(
                lambda t=tasks, out=ours: out.extend(Workers().map(our_network, t, stage="")),
                lambda t=tasks, out=theirs: out.extend(pool.map(torch_network, t)),
                rounds=2,
            )
            remark = f"accuracy {np.mean(ours):.3f} against {np.mean(theirs):.3f}"
            yield Row(f"24 LSTMs, {frames} frames", "torch.nn.LSTM", *times, remark)


def mne_curve(frames, is_b, jobs=1):
    """One unpermuted 10-fold curve, with the classifier of MNE's own decoding tutorial."""
    from mne.decoding import SlidingEstimator, cross_val_multiscore
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    classifier = make_pipeline(StandardScaler(), LogisticRegression(solver="liblinear"))
    sliding = SlidingEstimator(classifier, scoring="accuracy", verbose=False)
    data = with_deltas(frames).transpose(0, 2, 1).astype(float)
    return cross_val_multiscore(sliding, data, is_b, cv=10, n_jobs=jobs, verbose=False)


def our_curve(frames, design):
    labels = design.relabellings(999, np.random.default_rng(0))
    return chop_linear(frames, np.arange(frames.shape[1]) / 200, design, labels, 0.05)


def linear(_folder):
    with threadpool_limits(1):
        for speakers in (1, 10, 100):
            frames, design = planted(1, 70, speakers)
            times = side_by_side(
                lambda x=frames, d=design: our_curve(x, d),
                lambda x=frames, d=design: mne_curve(x, d.is_b),
                rounds=3,
            )
            yield Row(
                f"Linear pair, {len(frames)} tokens, 999 shuffles", "MNE, no shuffles", *times
            )


def mfcc(_folder):
    import librosa

    rng = np.random.default_rng(31)
    with threadpool_limits(1):
        for rate, duration in ((16000, 0.5), (16000, 60), (44100, 0.5), (44100, 60)):
            audio = (rng.standard_normal(round(rate * duration)) / 10).astype(np.float32)
            track, window = coartic.Track(audio[:, None], rate, ("audio",)), round(rate * 0.025)
            options = {"sr": rate, "n_mfcc": 15, "n_mels": 26, "window": "hamming", "center": False}
            options |= {"n_fft": 1 << window.bit_length(), "win_length": window}
            options |= {"y": audio, "hop_length": rate // 200}
            works = (lambda t=track: coartic.mfcc(t), lambda o=options: librosa.feature.mfcc(**o))
            list(map(seconds, works))
            times = side_by_side(*works, rounds=15)
            yield Row(f"MFCCs, {duration:g} s at {rate / 1000:g} kHz", "librosa", *times)


def keras(_folder):
    """The authors' own framework. Set KERAS_PYTHON to an interpreter that has TensorFlow."""
    if python := os.environ.get("KERAS_PYTHON"):
        script = Path(__file__).with_name("keras_network.py")
        for frames in (10, 35, 60):
            tasks = [lstm_task(seed, frames) for seed in range(24)]
            (ours,) = side_by_side(
                lambda t=tasks: Workers().map(our_network, t, stage=""), rounds=3
            )
            theirs = float(
                subprocess.check_output([python, script, str(frames)], stderr=subprocess.DEVNULL)
            )
            yield Row(f"One LSTM in a queue, {frames} frames", "Keras", ours / len(tasks), theirs)


def paper_study(folder):
    study = folder / "paper"
    if not study.exists():
        coartic.simulate_onsets(study, size="paper", seed=11)
    return study


def study(folder):
    """From WAV files to the report, against MNE's bare curves on features that are ready."""
    small, paper = coartic.simulate_onsets(folder / "small", seed=11), paper_study(folder)
    for name, source, speakers, pairs in (("Small", small, 4, 8), ("Paper-size", paper, 10, 35)):
        line = ["onsets", source / "tokens.csv", "--contrasts", source / "contrasts.csv"]
        out, memory = folder / f"{name}-out", []
        frames, design = planted(2, 78, speakers)

        def python(source=source, out=out):
            contrasts = coartic.read_contrasts(source / "contrasts.csv")
            result = coartic.find_onsets(coartic.read_corpus(source / "tokens.csv"), contrasts)
            coartic.save_result(result, out)

        def peer(frames=frames, design=design, pairs=pairs):
            Parallel(-1)(delayed(mne_curve)(frames, design.is_b) for _ in range(pairs))

        peer(pairs=2)
        typed, called, theirs = side_by_side(
            lambda line=line, out=out, memory=memory: memory.append(command(*line, "--out", out)),
            python, peer, rounds=1,
        )  # fmt: skip
        curves = f"MNE, {pairs} bare curves"
        yield Row(f"{name} study, command line", curves, typed, theirs, f"{max(memory):.0f} MB")
        yield Row(f"{name} study, Python", curves, called, theirs)


def cores(folder):
    source = paper_study(folder)
    corpus = coartic.read_corpus(source / "tokens.csv")
    triplets = coartic.read_contrasts(source / "contrasts.csv")
    for name, contrasts, options in (
        ("Paper-size analysis", triplets, {}),
        ("One pair by LSTM, 3 trials", coartic.Pair("bar", "bee"), {"method": "lstm", "trials": 3}),
    ):
        works = [
            partial(coartic.find_onsets, corpus, contrasts, jobs=jobs, **options) for jobs in (2, 1)
        ]
        yield Row(f"{name}, two cores", "one core", *side_by_side(*works, rounds=1))


def bam(_folder):
    """Needs Rscript with mgcv. R's time includes starting it and reading its table."""
    if not shutil.which("Rscript"):
        return
    from calibration import bam_onsets

    words = {"a": Effect(0.15), "b": None, "c": Effect(0.15)}
    corpus = planted_corpus(words, np.random.default_rng(37))
    find = partial(coartic.find_onsets, corpus, TRIPLET)
    works = find, partial(find, channels=["x1"]), partial(bam_onsets, corpus)
    every, one, theirs = side_by_side(*works, rounds=3)
    yield Row("One triplet of 15 channels, Python", "`mgcv::bam`, one channel", every, theirs)
    yield Row("The same on one channel", "`mgcv::bam`, one channel", one, theirs)


def demo(folder):
    """The first run has none of Numba's or matplotlib's caches. Bytecode is there, as after pip."""
    firsts, seconds_runs = [], []
    for turn in range(2):
        caches = dict.fromkeys(["NUMBA_CACHE_DIR", "MPLCONFIGDIR"], str(folder / f"caches-{turn}"))
        for times in (firsts, seconds_runs):
            out = tempfile.mkdtemp(dir=folder)
            times.append(seconds(partial(command, "demo", "--out", out, env=os.environ | caches)))
    remark = f"{min(firsts) / min(seconds_runs):.2f} times as long"
    yield Row("The first `coartic demo`", "the second", min(firsts), min(seconds_runs), remark)


def plan(folder):
    source, pilot = coartic.simulate_onsets(folder / "pilot", seed=11), folder / "pilot-out"
    command(
        "onsets", source / "tokens.csv", "--contrasts", source / "contrasts.csv", "--out", pilot
    )
    called, typed = side_by_side(
        partial(coartic.plan_study, coartic.load_result(pilot)),
        partial(command, "plan", pilot, "--out", folder / "plan"),
        rounds=2,
    )
    yield Row("A plan from the small study, Python", "", called, 0)
    yield Row("A plan from the small study, command line", "", typed, 0)


def start_up(_folder):
    lines = (["-m", "coartic", "--help"], ["-c", "import numpy"])
    works = [
        partial(subprocess.run, [sys.executable, *line], capture_output=True) for line in lines
    ]
    yield Row("`coartic --help`", "`import numpy`", *side_by_side(*works, rounds=15))
