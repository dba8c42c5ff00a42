from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from figures import blank_figures

import coartic
from coartic import InputError
from coartic.core.tier import Interval, Tier
from coartic.io.annotations.textgrid import write_textgrid

SEGMENTS = {"t": "TTz"}


@pytest.fixture
def study(tmp_path, monkeypatch):
    """One recording with three tokens of "tat". The last has no movement."""
    monkeypatch.setattr("coartic.report.page.render_figures", blank_figures)
    times = np.arange(600) / 200
    tip = sum(10 * np.exp(-(((times - peak) / 0.05) ** 2)) for peak in (0.3, 0.6, 1.3, 1.6))
    pd.DataFrame({"time": times, "TTz": tip}).to_csv(tmp_path / "sweep.csv", index=False)
    rows = "".join(f"sweep.csv,tat,{n},{n}.95\n" for n in range(3))
    (tmp_path / "tokens.csv").write_text("file,word,start,end\n" + rows)
    return tmp_path


def find(study, **options):
    corpus = coartic.read_corpus(study / "tokens.csv")
    return coartic.find_gestures(corpus, segments=SEGMENTS, **options)


@pytest.fixture
def grid(study):
    coartic.save_result(find(study), study / "out", jobs=1)
    return study / "out" / "marked-textgrids" / "sweep.TextGrid"


def edit(grid, remove=(), add=(), tiers=()):
    """`remove` has labels with the second in which they lie, and `add` labels with their times."""
    *others, marks = coartic.read_tiers(grid)
    points = [p for p in marks.intervals if (p.label, int(p.start)) not in remove]
    points += [Interval(time, time, label) for label, time in add]
    write_textgrid(grid, [*others, *tiers, replace(marks, intervals=tuple(points))], end=3)
    return grid.read_bytes()


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_corrections_last_through_later_runs(study, grid, coartic_command):
    out, notes = study / "out", Tier("notes", (Interval(0, 3, "check"),))

    def run(*options):
        status, printed = coartic_command("gestures", study / "tokens.csv", "--out", out, *options)
        assert status == 0, printed
        return coartic.load_result(out).gestures, printed

    moved, added = ("t (2) onset", 1.47), ("t onset", 2.2)
    edited = edit(grid, [("t (2) onset", 1), ("t offset", 0)], [moved, added], [notes])
    before = contents(out)
    for failing in (["report", out], ["gestures", study / "tokens.csv", "--out", out]):
        assert coartic_command(*failing)[0] == 1
        assert contents(out) == before
    first, printed = run("--segment", "t=TTz")
    assert "3 gestures were corrected by hand" in printed
    assert (out / "your-edits" / "1" / grid.relative_to(out)).read_bytes() == edited
    assert "3 hand corrections fit no gesture" in run("--channels", "TTz")[1]
    tokens = (study / "tokens.csv").read_text()
    (study / "tokens.csv").write_text(tokens.replace("tat,1,", "tat,1.1,"))
    third, _ = run("--segment", "t=TTz", "--threshold", 0.4)
    for table in (first, third):
        assert table.corrected.tolist() == ["offset", "", "", "onset", "onset", ""]
        np.testing.assert_allclose((table.start_s + table.onset_s)[[3, 4]], [1.47, 2.2])
        assert np.isnan(table.duration_s[0])
    assert third.onset_s[1] > first.onset_s[1]
    assert coartic_command("report", out)[0] == 0
    own, marks = coartic.read_tiers(grid)
    assert own == notes
    assert {moved, added} <= {(point.label, round(point.start, 6)) for point in marks.intervals}
    assert (out / "your-edits" / "1" / grid.relative_to(out)).read_bytes() == edited
    repeated = ["gestures", "--study", out / "repeat.toml", "--out", study / "again"]
    assert coartic_command(*repeated)[0] == 0
    pd.testing.assert_frame_equal(coartic.load_result(study / "again").gestures, third)


def test_python_cannot_save_over_corrections_and_a_deleted_row_undoes_one(study, grid):
    out = study / "out"
    edit(grid, [("t onset", 0), ("t onset", 1)], [("t onset", 0.1), ("t onset", 1.1)])
    for _ in range(2):
        with pytest.raises(InputError, match="hand corrections that this result lacks"):
            coartic.save_result(find(study), out, jobs=1)
        coartic.save_result(find(study, corrections=out), out, jobs=1)
    rows = pd.read_csv(out / "corrections.csv")
    rows.tail(1).to_csv(out / "corrections.csv", sep=";", decimal=",", index=False)
    coartic.save_result(result := find(study, corrections=out), out, jobs=1)
    assert result.gestures.corrected.tolist() == ["", "", "onset", "", "", ""]
    assert result.gestures.onset_s[2] == pytest.approx(0.1)


def test_a_deleted_gesture_stays_out_when_its_token_grows(study):
    tokens, out = (study / "tokens.csv").read_text(), study / "out"
    (study / "tokens.csv").write_text(tokens.replace("0.95", "0.6"))
    coartic.save_result(find(study), out, jobs=1)
    labels = [(f"t (2) {name}", 0) for name in ("onset", "peak_velocity", "nucleus_onset")]
    edit(out / "marked-textgrids" / "sweep.TextGrid", labels)
    (study / "tokens.csv").write_text(tokens)
    assert find(study, corrections=out).gestures.in_means[:3].tolist() == [True, False, True]


def test_what_edits_mean(study, grid):
    import parselmouth

    out, original = study / "out", grid.read_bytes()
    parselmouth.read(str(grid)).save_as_binary_file(str(grid))
    assert "corrections" not in find(study, corrections=out).tables
    edit(grid, [("t peak_velocity", 0)], [("T peak velocity", 0.2)])
    # The slope of the bell, two widths before its top.
    speed = find(study, corrections=out).gestures.peak_velocity[0]
    assert speed == pytest.approx(800 * np.exp(-4), rel=0.1)
    edit(grid, [("t onset", 0)], [("t onset", 0.9)])
    assert not find(study, corrections=out).gestures.in_means[0]
    for point, message in (("t onest", "Did you mean 't onset'"), ("t onset", "has another point")):
        grid.write_bytes(original)
        edit(grid, add=[(point, 0.1)])
        with pytest.raises(InputError, match=message):
            find(study, corrections=out)
    write_textgrid(grid, [Tier("notes", (Interval(0, 3, ""),))])
    with pytest.raises(InputError, match="has lost its point tier"):
        find(study, corrections=out)
