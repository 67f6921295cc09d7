"""The C library's allocator is tuned only in the command's own process, and only once data streams."""

from threading import Event

import pytest

from regtui.data import budget
from regtui.data.opening import open_source
from regtui.data.origin import Origin


@pytest.mark.parametrize("is_command", [True, False])
def test_freed_memory_is_kept_only_when_the_command_streams(tmp_path, monkeypatch, is_command):
    calls = []
    monkeypatch.setattr(budget, "_may_keep_freed", Event())
    monkeypatch.setattr(budget, "_ulimits", dict)
    monkeypatch.setattr(budget, "reuse_freed_memory", lambda: calls.append("kept"))
    if is_command:
        budget.reserve_sparingly()
    path = tmp_path / "small.csv"
    path.write_text("x,y\n1,2\n3,5\n")

    open_source(Origin(str(path))).whole(["x"])
    assert not calls

    open_source(Origin(str(path)), memory=0).glimpse(["x"])
    assert bool(calls) == is_command
