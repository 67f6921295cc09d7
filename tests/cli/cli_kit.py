"""Running the command line in this process, or as a process of its own."""

import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest.mock import patch

from regtui.cli import main

COMMAND = [sys.executable, "-m", "regtui"]
CARS = ("mtcars", "mpg ~ wt + hp")


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


class Terminal(io.StringIO):
    def isatty(self):
        return True


def run(*words, piped=b"", stream=io.StringIO, **environment):
    out, err = stream(), stream()
    settings = {"LC_ALL": "C.UTF-8", "TERM": "xterm", "NO_COLOR": "", "COLUMNS": "80", **environment}
    with (
        redirect_stdout(out),
        redirect_stderr(err),
        patch("sys.stdin", io.TextIOWrapper(io.BytesIO(piped))),
        patch.dict(os.environ, settings),
    ):
        status = main(list(map(str, words)))
    return Outcome(status, out.getvalue(), err.getvalue())


def columns(*words, **how):
    """A command's JSON, as a list for each key."""
    status, out, err = run(*words, "--format", "json", **how)
    assert status == 0, err
    records = json.loads(out)
    return {key: [record[key] for record in records] for key in records[0]}


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
