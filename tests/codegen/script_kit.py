"""Runs generated scripts, and gives the confidence limits that each prints last."""

import os
import shutil
import subprocess
import warnings

import numpy as np
import pandas as pd
import pytest

# One R for all the tests, since it takes a second to load fixest. Each script gets an environment of its own.
SERVER = r"""
input <- file("stdin", "r")
while (length(path <- readLines(input, 1))) {
    answer <- tryCatch({
        capture.output(last <- suppressMessages(source(path, new.env(), encoding = "UTF-8"))$value)
        paste(sprintf("%.17g", t(na.omit(as.matrix(last)))), collapse = " ")
    }, packageNotFoundError = function(e) paste("absent:", e$package),
       error = function(e) paste("failed:", gsub("\\s+", " ", conditionMessage(e))))
    cat(answer, "\n", sep = "")
    flush(stdout())
}
"""


def skip_or_fail(what):
    if os.environ.get("CI"):
        pytest.fail(f"{what} is not installed")
    pytest.skip(f"needs {what}")


class RSession:
    def __init__(self, folder):
        if not shutil.which("Rscript"):
            skip_or_fail("R")
        self.path = folder / "script.R"
        (folder / "server.R").write_text(SERVER)
        self.process = subprocess.Popen(
            ["Rscript", folder / "server.R"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            env=os.environ | {"LC_ALL": "C.UTF-8", "TZ": "Pacific/Auckland"},
        )

    def limits(self, script):
        self.path.write_text(script, encoding="utf-8")
        print(self.path, file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline().strip()
        if answer.startswith("absent:"):
            skip_or_fail(answer.split()[1])
        assert not answer.startswith("failed:"), f"{answer}\n{script}"
        return np.array(answer.split(), float).reshape(-1, 2)

    def close(self):
        self.process.communicate()


def run_python(script):
    """The names that the script defines."""
    found = {}
    try:
        with warnings.catch_warnings(action="ignore"):  # pyfixest's own, about pandas and singletons
            exec(compile(script.encode(), "script", "exec"), found)
    except ModuleNotFoundError as error:
        skip_or_fail(error.name)
    except Exception as error:
        raise AssertionError(f"{error!r}\n{script}") from error
    return found


def python_limits(script, level=0.95):
    found = run_python(script)
    # Where the fit's own table would not do, the script prints a test of the coefficients.
    result = found.get("coefficients", found["fit"])
    if isinstance(result, pd.DataFrame):
        return result[["low", "high"]].to_numpy()
    limits = result.conf_int if hasattr(result, "conf_int") else result.confint
    return np.asarray(limits(alpha=1 - level))


def limits_of(fit):
    return fit.tidy()[["conf.low", "conf.high"]].dropna().to_numpy()
