import re
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

from coartic import CoarticError

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
# Some Pythons and processors have no wheel of these, and the test extra then leaves them out.
EXTRAS = {
    "distributed": "cluster",
    "parselmouth": "praat",
    "pocketsphinx": "align",
    "pymatreader": "matlab",
    "soxr": "align",
    "torch": "neural",
}
MISSING = {module: extra for module, extra in EXTRAS.items() if find_spec(module) is None}


def skip_if_it_lacks_an_extra(message):
    for module, extra in MISSING.items():
        if re.search(f"(named|import) '{module}'|needs the {extra} extra", message):
            pytest.skip(f'needs the {extra} extra: pip install ".[{extra}]"')


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    try:
        return (yield)
    except (ImportError, CoarticError, pytest.skip.Exception) as error:
        skip_if_it_lacks_an_extra(str(error))
        raise


pytest_runtest_setup = pytest_runtest_call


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
        skip_if_it_lacks_an_extra(f"{printed}{code}")
        return (1, printed + code) if isinstance(code, str) else (code or 0, printed)

    return run


@pytest.fixture
def no_halves(monkeypatch):
    """Refitting halves of the tokens takes a third of the time, and test_evidence.py covers it."""
    monkeypatch.setattr("coartic.onsets.infer.stability.SPLITS", 0)
