"""Awkward names and numbers in every command and format."""

import csv
import io
import json
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from cli_kit import CARS, Terminal, run
from rich.cells import cell_len

FORMULA = r"y ~ `<script>` + `a|b_%&\\` + g + treatment_arm_at_baseline * household_income_after_tax"
LEVELS = ["=1+1", "+x", "-y", "@z", "e\x1b[31m", "日本語"]
TABLES = "summary tidy glance augment anova means slopes vif tests maths compare".split()  # noqa: SIM905


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    noise = np.random.default_rng(1).normal(size=(4, 36))
    columns = {
        "<script>": noise[0] * 1e9,
        "a|b_%&\\": noise[1] * 1e-9,
        "g": LEVELS * 6,
        "treatment_arm_at_baseline": ["placebo_control_group"] * 18 + ["high_dose_extended_release"] * 18,
        "household_income_after_tax": noise[2],
        "y": noise[3] * 1e3 + 1e12,
    }
    pd.DataFrame(columns).to_csv(path := tmp_path_factory.mktemp("awkward") / "data.csv", index=False)
    return path, FORMULA


@pytest.mark.parametrize("command", [*TABLES, "words", "plot"])
def test_text_fits_80_columns_and_sends_no_escape(awkward, command):
    status, out, err = run(command, *awkward)
    assert status == 0 and max(map(cell_len, out.splitlines())) <= 80 and "\x1b" not in out + err
    assert "".join(run(command, *awkward, "--ascii")[1:]).isascii()


@pytest.mark.parametrize("command", TABLES)
def test_names_stay_text_in_every_format(awkward, command):
    out = {
        format: run(command, *awkward, "--format", format).out
        for format in ("csv", "json", "markdown", "html", "latex")
    }
    assert len(json.loads(out["json"])) == len(list(csv.DictReader(io.StringIO(out["csv"])))) > 0
    assert "<table>" in out["html"] and "<script" not in out["html"]
    assert "\\begin{tabular}" in out["latex"] and "%&" not in out["latex"]
    assert not any("\x1b" in text for text in out.values())


def test_a_spreadsheet_would_run_no_cell(awkward):
    rows = list(csv.DictReader(io.StringIO(run("augment", *awkward, "--format", "csv").out)))
    assert [row["g"] for row in rows[:4]] == ["'=1+1", "'+x", "'-y", "'@z"]


def test_a_chart_is_well_formed_svg(awkward):
    assert ElementTree.fromstring(run("plot", *awkward, "--format", "svg").out).tag.endswith("svg")


def test_the_report_stands_alone(awkward):
    out = run("report", *awkward).out
    assert out.startswith("<!DOCTYPE html>") and "<svg" in out
    assert not any(link in out for link in ("<script", "src=", "<link"))


def test_a_script_is_never_wrapped_but_can_be_fenced():
    assert run("code", *CARS, "--width", "20").out == run("code", *CARS).out
    assert run("code", *CARS, "--format", "markdown").out.startswith("```")


def test_colour_is_for_a_terminal_that_wants_it():
    assert "\x1b[" in run("tidy", *CARS, stream=Terminal).out
    for unwilling in ({"NO_COLOR": "1"}, {"TERM": "dumb"}):
        assert "\x1b" not in run("tidy", *CARS, stream=Terminal, **unwilling).out


def test_an_ascii_locale_gets_ascii():
    assert not run("plot", *CARS).out.isascii() and run("plot", *CARS, LC_ALL="C").out.isascii()


def test_a_terminal_is_told_once_of_dropped_rows():
    _, out, err = run("tidy", "penguins", "body_mass ~ species", stream=Terminal)
    assert "2 rows dropped" in out and not err
