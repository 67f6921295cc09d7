import pytest


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def data(tmp_path):
    path = tmp_path / "d.csv"
    path.write_text("x,y,who\n1,1,secret\n2,2.1,b\n3,2.9,c\n4,9,d\n5,5.2,e\n")
    return path
