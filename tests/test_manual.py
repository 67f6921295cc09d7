"""The README and the manual: the examples run, the links hold, and the table of keys is current."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from regtui.lessons.playing import handout

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.skipif(sys.platform == "win32", reason="needs bash")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run_and_the_links_hold(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    text, names = page.read_text(encoding="utf-8"), {}
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        if language == "sh":
            done = subprocess.run(["bash", "-eo", "pipefail", "-c", code], capture_output=True, text=True)
            assert done.returncode == 0, code + done.stderr
        elif language == "python":
            exec(code, names)
        elif language == "toml":
            Path("example.toml").write_text(code, encoding="utf-8")
            assert handout("example.toml")
    links = re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_table_of_keys_is_current():
    script = runpy.run_path(str(ROOT / "docs" / "keys.py"))
    page = script["PAGE"].read_text(encoding="utf-8")
    assert "| `u` `U` | undo, redo |" in page
    assert script["with_table"](page) == page
