import pytest
from app_kit import Bench


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    """Sessions and exports go to this test's own folder."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    for name in "NO_COLOR", "COLORFGBG", "REGTUI_DEBUG":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def app():
    """Opens a Bench, and stops its worker afterwards."""
    opened = []

    def start(*arguments, **settings):
        opened.append(Bench(*arguments, **settings))
        return opened[-1]

    yield start
    for bench in opened:
        bench.close()
