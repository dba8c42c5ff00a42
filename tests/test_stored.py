"""What each released format version wrote must open whole. These files are never regenerated."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import coartic
from coartic.io import rate_files, results

DATA = Path(__file__).parent / "data"


def test_every_version_has_its_fixtures():
    for version in range(1, results.FORMAT_VERSION + 1):
        assert len(list(DATA.glob(f"results-{version}/*/run.json"))) >= 6
    assert all((DATA / f"model-{v}").is_dir() for v in range(1, rate_files.FORMAT_VERSION + 1))


@pytest.mark.parametrize("stored", sorted(DATA.glob("results-*/*")), ids=lambda path: path.name)
def test_stored_results_open_and_redraw(stored, tmp_path):
    folder = shutil.copytree(stored, tmp_path / "out")
    result = coartic.load_result(folder)
    columns = json.loads((stored / "run.json").read_text())["tables"]
    assert {name: list(table) for name, table in result.tables.items()} == {
        n: list(c) for n, c in columns.items()
    }
    assert coartic.save_result(result, folder).stat().st_size > 2000
    for table in stored.glob("*.csv"):
        assert (folder / table.name).read_bytes() == table.read_bytes(), table.name


def test_a_stored_result_is_not_credited_with_later_methods():
    text = coartic.methods_paragraph(coartic.load_result(DATA / "results-1" / "onsets"))
    assert "resampled jointly" in text
    assert "aligned before" not in text
    assert "between triplets" not in text


@pytest.mark.parametrize("stored", sorted(DATA.glob("model-*")), ids=lambda path: path.name)
def test_stored_models_predict_what_they_did(stored):
    (token,) = coartic.read_files([stored / "input.csv"]).tokens
    made = coartic.apply_rate(coartic.load_rate_model(stored), token, speaker="s1").track
    np.testing.assert_allclose(
        made.values, coartic.read_track(stored / "output.csv").values, atol=1e-3
    )
