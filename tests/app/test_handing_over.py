"""Tab 7 by key, exports, and analyses saved by name."""

import os
import re

import docx
import pandas as pd
import pytest

from regtui.session.stored import read_saved

PRECISE = "y,x\n1.23456789012345,1e-11\n2.5,123456789.123456\n-3.000000001,3\n7,0.1\n"


@pytest.fixture
def pinned(app):
    bench = app("mtcars", "mpg ~ wt")
    bench.press("p/hp\r p7")
    return bench


def exported(bench, format="markdown"):
    bench.press(f"e{format}\rclip\r")
    return bench.app.clipboard


def test_rows_are_hidden_renamed_and_moved_and_the_export_is_what_is_shown(pinned):
    text = pinned.press("r\x15Weight\rJjx")
    assert text.index("\n hp") < text.index("\n Weight")
    assert "\n (Intercept)" not in text
    table = exported(pinned)
    assert table.index("| hp") < table.index("| Weight")
    assert "(Intercept)" not in table
    assert "\n (Intercept)" in pinned.press("X")
    assert re.search(r"\n wt .*\n(.*\n)? hp ", pinned.press("uuuu"))


def test_models_are_labelled_moved_and_removed(pinned):
    assert re.search(r"Full +\(2\)", pinned.press("RFull\r<"))
    assert [(pin.label, pin.formula) for pin in pinned.ui.pins] == [
        ("Full", "mpg ~ wt + hp"),
        ("", "mpg ~ wt"),
    ]
    assert "already pinned" in pinned.press("p")
    assert "Full" in exported(pinned, "latex")
    pinned.press("i\rFull\r")
    assert (pinned.state.formula, pinned.state.label) == ("mpg ~ wt + hp", "")
    pinned.press("lP")
    assert [pin.label for pin in pinned.ui.pins] == ["Full"]


def test_the_tables_settings_are_typed_and_checked(pinned):
    assert "-5.3***" in pinned.press("\rdigits\r1\r")
    assert "no statistic named 'nope'" in pinned.press("\rstats\rnope\r")
    assert "AIC  " not in pinned.press("\x15nobs\r")
    assert "-5.344***" in pinned.press("\rdigits\r\x15\r")


def test_common_rows_are_offered_when_the_rows_differ(app):
    bench = app("penguins", "body_mass ~ flipper_len", size=(80, 34))
    assert re.search(r"N +342 +333", bench.press("p/sex\r p7"))
    assert "Enter offers to refit" in bench.text
    assert re.search(r"N +333 +333", bench.press("\r\r"))
    assert "50.153" in bench.text  # R, on the rows that have a sex


def test_word_gets_a_real_table(pinned):
    assert "Saved compare.docx" in pinned.press("edocx\r\r")
    cells = [cell.text for row in docx.Document("compare.docx").tables[0].rows for cell in row.cells]
    assert any(text.replace("−", "-").startswith("-5.344") for text in cells)


def test_the_report_and_the_scripts_cover_every_pin(pinned):
    for format in "R", "report":
        text = exported(pinned, format)
        assert "mpg ~ wt + hp" in text
        assert re.search(r"mpg ~ wt(?! \+)", text)


@pytest.mark.parametrize("keys", ["6", "6\t\t"])
def test_export_never_offers_the_datas_name_nor_writes_over_it(app, tmp_path, keys):
    (tmp_path / "data.csv").write_text(PRECISE)
    os.symlink("data.csv", "link.csv")
    bench = app("data.csv")
    assert "Saved regtui-data.csv" in bench.press(f"{keys}ecsv\r\r\r")
    for name in "data.csv", "./link.csv":
        assert "is the data itself" in bench.press(f"ecsv\r\r{name}\r")
        bench.press("\x07")
    assert "is the data itself" in bench.press("1yocars\r6ecsv\r\rdata.csv\r")
    assert (tmp_path / "data.csv").read_text() == PRECISE


@pytest.mark.parametrize("keys", ["6\t\t", "4"])
def test_exported_data_keeps_every_digit(app, tmp_path, keys):
    (tmp_path / "d.csv").write_text(PRECISE)
    app("d.csv", "y ~ x").press(f"{keys}ecsv\r\rout.csv\r")
    before, after = (pd.read_csv(name) for name in ("d.csv", "out.csv"))
    assert after[["y", "x"]].equals(before)


def test_w_saves_the_whole_analysis_and_o_opens_it(app, pinned):
    assert "Saved paper.regtui" in pinned.press("RFull\rxWpaper\r")
    assert read_saved("paper.regtui").snapshot == pinned.ui.history.now
    assert "paper.regtui exists" in pinned.press("uW\r")
    other = app("cars")
    other.press("opaper.regtui\r")
    assert other.ui.history.now == read_saved("paper.regtui").snapshot
    assert "Enter alone saves paper.regtui" in other.press("W")
