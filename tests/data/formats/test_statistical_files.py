"""Stata, SPSS, SAS and R files."""

import os
import shutil
import signal
import subprocess
import sys
from datetime import date, datetime, time

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from source_kit import cells, complaint, contents, opened

from regtui.data.formats import readstat, statistical
from regtui.data.opening import frame_source

MOODS = {1: "poor", 2: "fair", 5: "great"}
WRITERS = {"dta": pyreadstat.write_dta, "sav": pyreadstat.write_sav, "xpt": pyreadstat.write_xport}


def written(tmp_path, format, columns, **options):
    WRITERS[format](pd.DataFrame(columns), path := tmp_path / f"data.{format}", **options)
    return path


@pytest.mark.parametrize("format", WRITERS)
def test_numbers_text_dates_and_variable_labels(tmp_path, format):
    columns = {
        "y": [1.5, None, -2],
        "town": ["Ely", "", "Rye"],
        "day": [date(2024, 2, 29), None, date(1959, 12, 31)],
        "at": [datetime(2024, 1, 2, 3, 4, 5), None, datetime(1960, 1, 1, 0, 0, 1)],
    }
    path = written(tmp_path, format, columns, column_labels={"y": "Yield, t/ha"})
    assert contents(path) == {
        "y": [1.5, None, -2],
        "town": ["Ely", None, "Rye"],
        "day": ["2024-02-29", None, "1959-12-31"],
        "at": ["2024-01-02 03:04:05", None, "1960-01-01 00:00:01"],
    }
    assert [opened(path).variable_label(name) for name in ("y", "town")] == ["Yield, t/ha", ""]
    assert contents(path, max_rows=1, na=("1.5",))["y"] == [None]


@pytest.mark.parametrize("format", ["dta", "sav"])
def test_a_factor_only_if_every_value_has_a_label(tmp_path, format, monkeypatch):
    monkeypatch.setattr(statistical, "PART_ROWS", 2)
    columns = {"mood": [5, 1, 2, 1], "late": [5, 1, 2, 3]}
    path = written(tmp_path, format, columns, variable_value_labels=dict.fromkeys(columns, MOODS))
    assert contents(path) == {"mood": ["great", "poor", "fair", "poor"], "late": [5, 1, 2, 3]}
    mood = opened(path).column("mood")
    assert mood.ordered and list(mood.levels) == ["poor", "fair", "great"]
    assert mood.labelled_numbers().values.tolist() == [5, 1, 2, 1]
    assert contents(path, na=("3",))["late"] == ["great", "poor", "fair", None]
    assert opened(path, na=("fair",)).column("mood").labelled_numbers().values[[0, 1]].tolist() == [5, 1]
    assert contents(path, na=("fair",))["mood"] == ["great", "poor", None, "poor"]


def test_codes_that_share_a_label_stay_apart(tmp_path):
    labels = {"tongue": {1: "Welsh", 8: "other", 9: "other"}}
    path = written(tmp_path, "dta", {"tongue": [9, 1, 8]}, variable_value_labels=labels)
    assert contents(path) == {"tongue": ["other (9)", "Welsh", "other (8)"]}


def test_declared_missing_values_are_missing(tmp_path):
    ranges = {"age": [{"lo": 97, "hi": 99}], "sex": [9]}
    labels = {"sex": {1: "male", 2: "female", 9: "refused"}}
    columns = {"age": [40, 98, 99], "sex": [9, 2, 1]}
    path = written(tmp_path, "sav", columns, missing_ranges=ranges, variable_value_labels=labels)
    assert contents(path) == {"age": [40, None, None], "sex": [None, "female", "male"]}
    options = {
        "missing_user_values": {"x": ["a"]},
        "variable_value_labels": {"x": {1: "yes", "a": "refused"}},
    }
    assert contents(written(tmp_path, "dta", {"x": [1, "a", 1]}, **options)) == {"x": ["yes", None, "yes"]}


def test_periods_keep_their_own_unit(tmp_path):
    columns = {"year": [2015], "quarter": [220], "month": [660], "day": [21915]}
    formats = {"year": "%ty", "quarter": "%tqCCYY!qq", "month": "%tm", "day": "%tdnn/dd/YY"}
    path = written(tmp_path, "dta", columns, variable_format=formats)
    assert contents(path) == {"year": [2015], "quarter": [220], "month": [660], "day": ["2020-01-01"]}
    assert opened(path).notes(["quarter"]) == ["quarter is counted in quarters since 1960."]
    assert contents(written(tmp_path, "sav", {"lap": [time(1, 2, 3)]})) == {"lap": [3723]}


def test_a_loaded_frame_keeps_codes_and_labels(tmp_path):
    options = {"variable_value_labels": {"mood": MOODS}, "column_labels": {"mood": "Mood today"}}
    frame = opened(written(tmp_path, "dta", {"mood": [5, 1, 2]}, **options), na=("none",)).to_frame()
    again = frame_source(frame[frame.mood != "fair"])
    assert again.column("mood").labelled_numbers().values.tolist() == [5, 1]
    assert again.variable_label("mood") == "Mood today" and again.origin.na == ("none",)
    frame["mood"] = frame.mood.cat.rename_categories(str.upper)
    assert frame_source(frame).column("mood").labelled_numbers() is None


def in_r(script, *arguments):
    if not shutil.which("Rscript") and not os.environ.get("CI"):
        pytest.skip("R is not installed")
    subprocess.run(["Rscript", "-e", script, *map(str, arguments)], check=True)


def test_data_frames_from_r(tmp_path):
    pytest.importorskip("rdata")
    in_r(
        """
        d <- data.frame(
          y = c(1.5, NA, 3), n = c(1L, NA, 3L), ok = c(TRUE, NA, FALSE), town = c("\\u00e9", NA, "NA"),
          dose = factor(c("low", NA, "high"), c("low", "high")),
          day = as.Date(c("2024-02-29", NA, "1969-12-31")),
          at = as.POSIXct(c("2024-01-01 00:30", NA, "2024-07-01 00:30"), tz = "Europe/Paris"),
          lap = as.difftime(c(2, NA, 5), units = "mins"), row.names = c("a", "b", "c"))
        d$mood <- structure(c(5, NA, 1), labels = c(poor = 1, great = 5), label = "Mood",
                            class = "haven_labelled")
        d$age <- structure(c(30, 85, 40), labels = c(old = 85), class = "haven_labelled")
        d$sex <- structure(c("M", "X", NA), labels = c(male = "M"), na_values = "X",
                           class = c("haven_labelled_spss", "haven_labelled"))
        d$income <- scale(c(2, 4, 6), FALSE, 2)
        class(d) <- c("tbl_df", "tbl", "data.frame")
        setwd(commandArgs(TRUE)); saveRDS(d, "d.rds"); saveRDS(d, "xz.rds", compress = "xz", version = 2)
        saveRDS(d, "ascii.rds", ascii = TRUE)
        saveRDS(1:3, "vector.rds"); save(d, file = "all.RData")
        """,
        tmp_path,
    )
    for name in ("d.rds", "xz.rds", "ascii.rds"):
        source = opened(tmp_path / name)
        assert cells(source, source.names) == {
            "V1": ["a", "b", "c"],
            "y": [1.5, None, 3],
            "n": [1, None, 3],
            "ok": ["TRUE", None, "FALSE"],
            "town": ["é", None, "NA"],
            "dose": ["low", None, "high"],
            "day": ["2024-02-29", None, "1969-12-31"],
            "at": ["2023-12-31 23:30:00", None, "2024-06-30 22:30:00"],
            "lap": [2, None, 5],
            "mood": ["great", None, "poor"],
            "age": [30, 85, 40],
            "sex": ["M", None, None],
            "income": [1, 2, 3],
        }
    assert list(source.column("dose").levels) == ["low", "high"] and source.column("lap").unit == "minutes"
    np.testing.assert_allclose(source.column("at").offset[[0, 2]] * 24, [1, 2])
    assert source.column("mood").numbers.tolist() == [1, 5] and source.variable_label("mood") == "Mood"
    assert "holds no data frame" in complaint(tmp_path / "vector.rds")
    assert "an R workspace" in complaint(tmp_path / "all.RData")


def test_a_missing_extra_gives_the_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "rdata", None)
    (path := tmp_path / "a.rds").write_bytes(b"X\n\0\0\0\3" + bytes(20))
    assert 'pip install "rdata"' in complaint(path)


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_a_crash_of_readstat_is_an_error_and_the_next_file_is_read(tmp_path):
    pyreadstat.write_sav(pd.DataFrame({"y": [1.0, 2]}), path := tmp_path / "a.sav")
    assert contents(path) == {"y": [1, 2]}
    helper = readstat._idle[os.getpid()][-1]
    helper.send_signal(signal.SIGKILL)
    assert "Cannot read a.sav as SPSS: ReadStat crashed on it." in complaint(path)
    assert contents(path) == {"y": [1, 2]}


def test_whole_columns_take_one_reading_by_readstat(tmp_path, monkeypatch):
    source = opened(written(tmp_path, "dta", {"town": ["Ely", "Rye", "Ely"], "y": [1.5, 2, 4]}))
    calls, call = [], readstat.call
    monkeypatch.setattr(
        readstat, "call", lambda *given, **named: calls.append(named) or call(*given, **named)
    )
    source.load(source.names)
    assert [each["usecols"] for each in calls] == [["town", "y"]]
    assert cells(source, source.names) == {"town": ["Ely", "Rye", "Ely"], "y": [1.5, 2, 4]}
