import errno
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest
import readings
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays, scalar_dtypes
from matplotlib.figure import Figure
from studies import (
    ABC,
    QUICK,
    changed,
    planted_pair,
    track_table,
    triplet_study,
    values_of,
    with_values,
    write_audio_study,
)

import coartic
from coartic import InputError, Pair, find_onsets
from coartic.compiling import kernel
from coartic.execution.parallel import Workers
from coartic.execution.resuming import bundle, unbundle
from coartic.io.output_folder import WORK_FOLDER
from coartic.onsets import per_pair
from coartic.onsets.detect.lstm import procedure
from coartic.onsets.prepare import frames as onset_frames
from coartic.report.rendering import render_figures
from coartic.segment import recording
from coartic.transitions import frames as transition_frames

AB = Pair("a", "b")


def assert_same_tables(first, second):
    assert list(first.tables) == list(second.tables)
    for name, table in first.tables.items():
        pd.testing.assert_frame_equal(table, second.tables[name], check_exact=True)


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_finished_work_is_reused_only_for_the_same_input(tmp_path, monkeypatch):
    trained = counted(monkeypatch, procedure, "classify")
    corpus = planted_pair(duration=0.06)

    def networks_trained(corpus, **options):
        trained.clear()
        with coartic.running(work=tmp_path):
            find_onsets(corpus, AB, method="lstm", trials=2, **options)
        return len(trained)

    assert (networks_trained(corpus), networks_trained(corpus)) == (12, 0)
    networks = next(path for path in tmp_path.glob("*.npz") if b"logits" in path.read_bytes())
    networks.write_bytes(b"PK cut off by a full disk")
    assert networks_trained(corpus) == 6
    assert networks_trained(corpus, seed=1) == 12
    assert networks_trained(changed(corpus, lambda t: with_values(t, values_of(t) ** 2))) == 12


def counted(monkeypatch, module, name):
    calls, real = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *a, **k: calls.append(1) or real(*a, **k))
    return calls


def fill_the_disk(patch, after):
    saved, save = [], np.savez

    def until_full(file, **arrays):
        saved.append(1)
        if len(saved) > after:
            file.write(b"PK")
            raise OSError(errno.ENOSPC, "No space left on device")
        save(file, **arrays)

    patch.setattr(np, "savez", until_full)


def test_linear_onsets_go_on_after_a_full_disk(tmp_path, monkeypatch, coartic_command):
    table = write_audio_study(tmp_path)
    table.write_text(re.sub(r"([5-9].wav),b", r"\1,c", table.read_text()))
    line = ["onsets", table, "--pair", "a", "b", "--pair", "a", "c", "--jobs", 1]
    line += ["--channels", "F1,F2", "--out"]
    with monkeypatch.context() as patch:
        fill_the_disk(patch, after=3)
        assert "No space left" in coartic_command(*line, tmp_path / "out")[1]
    read = counted(monkeypatch, onset_frames, "measure")
    chopped = counted(monkeypatch, per_pair, "chop_linear")
    assert coartic_command(*line, tmp_path / "out")[0] == 0
    assert (len(read), len(chopped)) == (0, 4)
    coartic_command(*line, tmp_path / "whole")
    assert (len(read), len(chopped)) == (20, 4 + 8)
    assert_same_tables(*(coartic.load_result(tmp_path / name) for name in ("out", "whole")))


def test_linear_work_is_not_reused_for_other_data_or_settings(tmp_path, monkeypatch):
    chopped, corpus = counted(monkeypatch, per_pair, "chop_linear"), planted_pair(duration=0.06)

    def is_redone(corpus, **options):
        chopped.clear()
        with coartic.running(work=tmp_path):
            find_onsets(corpus, AB, **options)
        return bool(chopped)

    assert (is_redone(corpus), is_redone(corpus)) == (True, False)
    assert is_redone(changed(corpus, lambda t: with_values(t, values_of(t) ** 2)))
    for name, value in {
        "seed": 1, "alpha": 0.01, "permutations": 199, "folds": "speaker", "groups": {"x": "x1"},
    }.items():  # fmt: skip
        assert is_redone(corpus, **{name: value}), name


def test_transitions_go_on_from_the_recordings_that_were_measured(tmp_path, monkeypatch):
    folder = coartic.simulate_transitions(tmp_path / "corpus", speakers=3, utterances=40)
    measured = counted(monkeypatch, transition_frames, "measure")

    def run(work=tmp_path / "work", **options):
        """Counts no examples, whose frames are always measured afresh."""
        measured.clear()
        with coartic.running(work=work):
            result = coartic.measure_transitions(coartic.read_utterances(folder), jobs=1, **options)
        return result, len(measured) - result.examples["example"].nunique()

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        fill_the_disk(patch, after=2)
        run()
    (resumed, redone), (whole, everything) = run(), run(work=None)
    assert (redone, everything) == (20, 120)
    assert_same_tables(resumed, whole)
    assert run(deltas=True)[1] == 120

    # An edit that leaves the file's size and date as they were.
    path = coartic.read_utterances(folder).tokens[0].signals[0].path
    before, data = path.stat(), path.read_bytes()
    path.write_bytes(data[:-99] + data[-99:].replace(b"1", b"2"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run()[1] == 50
    (tier,) = coartic.read_tiers(grid := path.with_suffix(".TextGrid"))
    grid.unlink()
    coartic.write_tiers(grid, [replace(tier, intervals=tier.intervals[:-3])])
    edited, redone = run()
    assert redone == 50
    assert_same_tables(edited, run(work=None)[0])


@pytest.fixture
def unlabelled(tmp_path):
    """Two recordings of one list, and that list."""
    rng = np.random.default_rng(0)
    clips = readings.in_order(readings.simulated_sentences(["bar", "bee"], 5, rng), "fixed", rng)
    pd.DataFrame({"word": [clip.word for clip in clips]}).to_csv(tmp_path / "p.csv", index=False)
    for name in ("s1.wav", "s2.wav"):
        readings.record(tmp_path / name, clips, rng, slips={})
    return [tmp_path / "s1.wav", tmp_path / "s2.wav"], tmp_path / "p.csv"


def test_segmenting_goes_on_from_the_recordings_that_were_heard(unlabelled, tmp_path, monkeypatch):
    heard = counted(monkeypatch, recording, "read_frames")

    def run():
        heard.clear()
        with coartic.running(work=tmp_path / "work"):
            return coartic.segment_recordings(*unlabelled, jobs=1)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        fill_the_disk(patch, after=1)
        run()
    resumed = run()
    assert (len(heard), len(resumed.tokens)) == (1, 20)
    assert_same_tables(resumed, coartic.segment_recordings(*unlabelled))
    unlabelled[0][0].write_bytes(unlabelled[0][1].read_bytes())
    run()
    assert len(heard) == 1


@given(st.lists(st.lists(arrays(scalar_dtypes(), array_shapes(min_dims=0, min_side=0)))))
def test_bundles_give_back_their_arrays(groups):
    def described(groups):
        return [[(own.dtype, own.shape, own.tobytes()) for own in group] for group in groups]

    assert described(unbundle(bundle(groups))) == described(groups)


def test_leaving_a_stream_early_is_quiet(recwarn):
    with Workers(2).stream(abs, range(20), stage="") as outcomes:
        assert next(outcomes) == 0
    assert not recwarn


def test_other_processes_follow_a_change_of_folder(tmp_path, monkeypatch):
    for name in ("first", "second"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "token").write_text(name)
        monkeypatch.chdir(tmp_path / name)
        read = Workers(2, needs_processes=True).map(Path.read_text, [Path("token")] * 2, stage="")
        assert read == [name] * 2


def test_pairs_examined_by_other_processes_are_the_same(monkeypatch):
    monkeypatch.setattr(per_pair, "MANY_PAIRS", 1)
    corpus = changed(
        triplet_study(0, speakers=4, repetitions=5),
        lambda token: replace(token, metadata={"group": str(int(token.speaker[1:]) % 2)}),
    )
    options = QUICK | {"by": "group"}
    assert_same_tables(*(find_onsets(corpus, ABC, **options | {"jobs": n}) for n in (1, 2)))


def test_figures_drawn_by_other_processes_are_the_same():
    def draw(title):
        figure = Figure(figsize=(1, 1))
        figure.suptitle(title)
        return figure

    draws = [partial(draw, str(number)) for number in range(16)]
    with matplotlib.rc_context({"text.color": "red"}):
        assert list(render_figures(draws, Workers(2))) == list(render_figures(draws, Workers(1)))


@pytest.mark.parametrize("stop", ["kill", "interrupt"])
def test_a_stopped_command_goes_on_and_keeps_others_out(tmp_path, coartic_command, stop):
    if stop == "interrupt" and sys.platform == "win32":
        pytest.skip("Windows cannot send Ctrl-C to one process")
    track_table(planted_pair()).to_csv(table := tmp_path / "tracks.csv", index=False)
    line, out = (
        ["onsets", table, "--pair", "a", "b", "--method", "lstm", "--trials", 3],
        tmp_path / "out",
    )
    # A shell's background job ignores Ctrl-C, and so would its children.
    program = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "from coartic.cli import main; main()"
    )
    command = [sys.executable, "-c", program, *map(str, line), "--out", str(out), "--jobs", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as first:
        wait_for(lambda: any((out / WORK_FOLDER).glob("*.npz")))
        assert "Another run is using" in coartic_command(*line, "--out", out)[1]
        first.kill() if stop == "kill" else first.send_signal(signal.SIGINT)
        assert "Traceback" not in first.communicate()[1]
    assert not (out / "onsets.csv").exists()
    assert any((out / WORK_FOLDER).glob("*.npz"))
    if stop == "interrupt":
        # Going on is the same after either, and a kill leaves the worse mess.
        return
    assert coartic_command(*line, "--out", out)[0] == 0
    assert not (out / WORK_FOLDER).exists()
    coartic_command(*line, "--out", tmp_path / "whole")
    assert_same_tables(coartic.load_result(out), coartic.load_result(tmp_path / "whole"))


def test_a_failed_command_leaves_no_folder(tmp_path, coartic_command):
    assert coartic_command(
        "onsets", tmp_path / "none.csv", "--pair", "a", "b", "--out", tmp_path / "a" / "b"
    )[0]
    assert not any(tmp_path.iterdir())


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two worker processes, all on loopback."""
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path)}
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, silence_logs=50, **options
    ) as own:
        yield own


def test_a_cluster_gives_the_same_tables_even_if_a_worker_dies(cluster, unlabelled, tmp_path):
    phones = coartic.read_utterances(
        coartic.simulate_transitions(tmp_path / "t", speakers=3, utterances=20)
    )
    rate = coartic.read_utterances(coartic.simulate_rate(tmp_path / "r") / "utterances.csv")
    rate = changed(rate, lambda token: token if token.metadata["sentence"] < "009" else None)
    victims = [pytest.importorskip("psutil").Process(cluster.workers[0].pid)]

    def kill_one_midway(stage, share):
        if "networks" in stage and share > 0.3 and victims:
            victims.pop().kill()

    analyses = [
        lambda **more: find_onsets(planted_pair(), AB, method="lstm", trials=4, **more),
        lambda **more: coartic.measure_transitions(phones, **more),
        lambda **more: coartic.evaluate_rate(rate, models=["affine", "warp"], **more),
        lambda **more: coartic.segment_recordings(*unlabelled, **more),
    ]
    with coartic.running(scheduler=cluster.scheduler_address):
        remote = [analyse(progress=kill_one_midway) for analyse in analyses]
    assert not victims
    assert cluster.scheduler.n_tasks > 20
    for analyse, result in zip(analyses, remote, strict=True):
        assert_same_tables(result, analyse())


def test_alignment_on_a_cluster(cluster, real_data):
    pytest.importorskip("pocketsphinx")
    corpus = coartic.Corpus(coartic.read_utterances(real_data / "grid").tokens[:2])
    with coartic.running(scheduler=cluster.scheduler_address):
        remote = coartic.align_corpus(corpus)
    assert_same_tables(remote, coartic.align_corpus(corpus))


def test_a_bad_scheduler_address_is_an_error():
    pytest.importorskip("distributed")
    with (
        pytest.raises(InputError, match="No Dask scheduler"),
        coartic.running(scheduler="nonsense://"),
    ):
        pass


@pytest.mark.skipif(
    sys.platform != "linux" or os.cpu_count() < 2, reason="needs /proc, and two cores"
)
def test_a_killed_run_leaves_no_workers(tmp_path):
    program = f"""
import os, pathlib, time
from coartic.compiling import kernel
from coartic.execution.parallel import Workers
def work(_):
    pathlib.Path({str(tmp_path)!r}, str(os.getpid())).touch()
    time.sleep(600)
Workers(2, needs_processes=True).map(work, [0, 1], stage="")
"""

    def is_running(note):
        with suppress(FileNotFoundError):
            return "zombie" not in Path("/proc", note.name, "status").read_text()

    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.DEVNULL) as run:
        wait_for(lambda: len(list(tmp_path.iterdir())) == 2)
        assert all(map(is_running, tmp_path.iterdir()))
        run.kill()
    wait_for(lambda: not any(map(is_running, tmp_path.iterdir())))


def test_kernels_run_where_nothing_can_be_cached(monkeypatch):
    monkeypatch.setattr("numba.core.caching.CacheImpl._locator_classes", [])
    compiled = kernel()(lambda number: 2 * number)
    assert (compiled(21), compiled.stats.cache_path) == (42, None)
