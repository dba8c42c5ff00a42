import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from figures import blank_figures
from studies import AB, QUICK, changed, planted_pair, track_table, write_recording

import coartic
from coartic import InputError, Pair, find_onsets, load_result, save_result
from coartic.core.rate_model import Retimed


@pytest.fixture(scope="module")
def result():
    return find_onsets(planted_pair(), AB, **QUICK)


@pytest.fixture
def no_figures(monkeypatch):
    monkeypatch.setattr("coartic.report.page.render_figures", blank_figures)


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_the_demo_finds_its_planted_onsets(tmp_path, coartic_command, no_figures):
    status, printed = coartic_command("demo", "--out", tmp_path)
    assert status == 0
    assert str(tmp_path / "report.html") in printed
    truth = pd.read_csv(tmp_path / "simulated-study" / "truth.csv")
    found = pd.read_csv(tmp_path / "onsets.csv").merge(
        truth, on=["word_a", "word_b"], suffixes=("", "_true")
    )
    assert len(found) == 8
    assert 0 < (found.detected_s - truth.onset_s).median() < 0.03
    assert (found.onset_s - truth.onset_s).abs().median() < 0.02
    assert truth.onset_s.between(found.onset_low_s, found.onset_high_s).sum() >= 7
    assert "vowel minus consonant" in printed
    html = (tmp_path / "report.html").read_text("utf-8")
    carried = re.findall(r'data-file="([^"]*)', html)
    links = re.findall(r'(?:src|href)="([^"]*)', html)
    assert [link for link in links if not link.startswith(("data:", "#", *carried))] == []
    assert "Chopped at" in html
    assert "recorded voices" not in html
    figures = sorted(path.name for path in (tmp_path / "figures").glob("overview*"))
    assert figures == ["overview-1.pdf", "overview-1.png"]


def test_the_command_line_and_python_agree(tmp_path, coartic_command):
    table = tmp_path / "tracks.csv"
    track_table(planted_pair()).to_csv(table, index=False)
    options = ["--pair", "a", "b", "--channels", "x1,x2", "--seed", 3, "--out", tmp_path / "out"]
    assert coartic_command("onsets", table, *options)[0] == 0
    direct = find_onsets(coartic.read_corpus(table), Pair("a", "b"), channels=["x1", "x2"], seed=3)
    saved = load_result(tmp_path / "out")
    for name, expected in direct.tables.items():
        pd.testing.assert_frame_equal(saved.tables[name], expected, check_dtype=False)
    assert saved.settings == direct.settings
    assert len(saved.inputs[str(table)]) == 64
    before = contents(tmp_path / "out")
    assert coartic_command("report", tmp_path / "out")[0] == 0
    assert contents(tmp_path / "out") == before


def test_errors_are_messages(tmp_path, coartic_command):
    status, printed = coartic_command("onsets", tmp_path / "none.csv", "--pair", "a", "b")
    assert status == 1
    assert "none.csv does not exist" in printed


@pytest.mark.parametrize("failing", ["coartic.report.page.render_figures", "pathlib.Path.replace"])
def test_earlier_results_survive_a_failed_run(tmp_path, result, monkeypatch, failing, no_figures):
    save_result(result, tmp_path)
    before, move = contents(tmp_path), Path.replace

    def fail(source, target, **options):
        if isinstance(source, Path) and source.parts[-2:] != ("new", "onsets.csv"):
            return move(source, target)
        raise OSError("disk full")

    monkeypatch.setattr(failing, fail)
    with pytest.raises(OSError, match="disk full"):
        save_result(replace(result, seed=5), tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["onsets.csv", "run.json", "report.html"])
@pytest.mark.parametrize("after_a_run", [False, True])
def test_other_peoples_files_are_never_replaced(tmp_path, result, name, after_a_run, no_figures):
    if after_a_run:
        save_result(result, tmp_path)
    (tmp_path / name).write_text("my notes")
    before = contents(tmp_path)
    with pytest.raises(InputError, match="not written by coartic"):
        save_result(result, tmp_path)
    assert contents(tmp_path) == before


def test_a_new_run_clears_its_own_stale_files_only(tmp_path, result, no_figures):
    save_result(replace(result, tables={**result.tables, "extra": result.curves}), tmp_path)
    (tmp_path / "figures" / "mine.png").write_text("mine")
    save_result(result, tmp_path)
    assert not (tmp_path / "extra.csv").exists()
    assert (tmp_path / "figures" / "mine.png").read_text() == "mine"


@pytest.mark.parametrize("labels", [("<script>", "=1+1"), ("$x^$", "../ʃ"), ("'NA", "NA")])
def test_text_stays_text(tmp_path, labels, request):
    if "$" not in labels[0]:
        request.getfixturevalue("no_figures")
    names = dict(zip("ab", labels, strict=True))
    corpus = changed(planted_pair(), lambda token: replace(token, word=names[token.word]))
    report = save_result(find_onsets(corpus, Pair(*labels), **QUICK), tmp_path / "out")
    assert "<script>" not in report.read_text("utf-8")
    assert ",=" not in (tmp_path / "out" / "onsets.csv").read_text("utf-8")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    row = load_result(tmp_path / "out").onsets.iloc[0]
    assert (row.word_a, row.word_b) == labels


def test_results_of_a_newer_format_are_refused(tmp_path):
    (tmp_path / "run.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(InputError, match="newer coartic"):
        load_result(tmp_path)


def test_starting_up_imports_nothing_heavy():
    code = "import sys, coartic.cli; print({'numpy', 'pandas', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_every_public_name_exists():
    assert all(getattr(coartic, name).__doc__ for name in coartic.__all__)


def test_one_analysis_never_replaces_anothers(tmp_path, result, coartic_command, no_figures):
    save_result(result, tmp_path / "out")
    before = contents(tmp_path)
    # It refuses before it so much as looks for its input.
    status, printed = coartic_command("gestures", "none.csv", "--out", tmp_path / "out")
    assert (status, "results of another kind (onsets)" in printed) == (1, True)
    with pytest.raises(InputError, match="another kind"):
        save_result(replace(result, analysis="rate"), tmp_path / "out")
    assert contents(tmp_path) == before


def test_a_result_names_no_home_folder_and_its_tokens_survive_being_used(
    tmp_path, coartic_command, no_figures
):
    for number in range(12):
        write_recording(
            tmp_path / "old" / "in" / f"u{number}", ["a", ("@bi", "=b")[number % 2]], seed=number
        )
    line = ["--pair", "@bi", "=b", "--permutations", 99, "--out"]
    assert (
        coartic_command("onsets", tmp_path / "old" / "in", *line, tmp_path / "old" / "out")[0] == 0
    )
    out = (tmp_path / "old").rename(tmp_path / "new") / "out"
    tokens, first = (out / "tokens.csv").read_text(), load_result(out)
    assert "\n../in/u0.wav," in tokens
    assert Path(first.tokens.file[0]).is_file()
    assert not [path for path in out.glob("*.csv") if str(tmp_path) in path.read_text("utf-8")]
    assert (
        "replaced the earlier results"
        in coartic_command("onsets", out / "tokens.csv", *line, out)[1]
    )
    assert coartic_command("report", out)[0] == 0
    assert (out / "tokens.csv").read_text() == tokens
    np.testing.assert_allclose(load_result(out).curves.score, first.curves.score, atol=1e-5)


def test_a_run_does_not_overwrite_its_own_input(tmp_path, result, no_figures):
    save_result(result, tmp_path)
    before = contents(tmp_path)
    again = replace(result, tables={**result.tables, "curves": result.curves[:3]})
    with pytest.raises(InputError, match="is an input of this run"):
        save_result(replace(again, inputs={str(tmp_path / "curves.csv"): None}), tmp_path)
    assert contents(tmp_path) == before


def test_retimed_tracks_add_up_in_their_folder(tmp_path):
    def save(source, level):
        track = coartic.Track(np.full((3, 1), level), 100, ("TTz",))
        coartic.save_retimed(
            [Retimed(source.stem, track, [], 0.8, "pooled", "", source)], tmp_path / "out"
        )

    for level, source in enumerate(["s1/u.ema", "s1/v.ema", "s2/u.ema", "s1/v.ema"]):
        save(tmp_path / source, level)
    table = pd.read_csv(tmp_path / "out" / "applied.csv")
    levels = [pd.read_csv(tmp_path / "out" / name).TTz[0] for name in table.file]
    assert dict(zip(table.source, levels, strict=True)) == {
        "../s1/u.ema": 0,
        "../s1/v.ema": 3,
        "../s2/u.ema": 2,
    }
