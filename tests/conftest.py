from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def real_data():
    """Real recordings, which may not be redistributed and so lie beside the repository."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the real recordings are not in ../shared/data")
    return SHARED_DATA


@pytest.fixture
def coartic_command(monkeypatch, capsys):
    """Run the command line in this process. Returns its exit status and all that it printed."""
    from coartic.cli import main

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["coartic", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        printed = "".join(capsys.readouterr())
        code = stop.value.code
        return (1, printed + code) if isinstance(code, str) else (code or 0, printed)

    return run


@pytest.fixture
def no_halves(monkeypatch):
    """Refitting halves of the tokens takes a third of the time, and test_evidence.py covers it."""
    monkeypatch.setattr("coartic.onsets.infer.stability.SPLITS", 0)
