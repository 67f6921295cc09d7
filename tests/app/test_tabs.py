"""Moving about: each tab's own keys, the mouse, help, and text that must stay text."""

import re

import numpy as np
import pandas as pd
import pytest
from textual.events import MouseScrollDown

from regtui.tui.commands import COMMANDS


def test_every_command_is_in_the_help(app):
    text = app("cars", size=(100, 100)).press("?")
    assert [
        command.label for command in COMMANDS if f"{command.label} {command.described()}" not in text
    ] == []


def test_q_closes_help_and_menus_before_it_quits(app):
    bench = app("cars", "dist ~ speed")
    bench.press("?qvqtqufq\x07")
    assert not bench.ended
    bench.press("q")
    assert bench.ended


def test_a_factor_of_many_levels_folds_until_enter(app):
    bench = app("gapminder", "lifeExp ~ year + country")
    assert re.search(r"country \[141 folded\] +<2e-16", bench.text)
    assert re.search(r"country effects +Yes", bench.press("7"))
    bench.press("1")
    assert "Albania" in bench.press("\t\r")
    assert "Zimbabwe" in bench.press("G")


def test_tables_sort_search_and_scroll_at_any_length(app, tmp_path):
    rows = 300_000
    x = np.arange(rows) * 7 % 1000
    pd.DataFrame({"x": x, "y": np.where(np.arange(rows) == 123_456, 1e6, x % 13)}).to_parquet(
        tmp_path / "long.parquet"
    )
    bench = app("long.parquet", "y ~ x")
    assert re.search(r"> +300000 ", bench.press("4G"))
    assert re.search(r"> +123457 +1000000", bench.press("lss"))
    assert re.search(r"> +1 ", bench.press("s"))
    assert re.search(r"> +123457 +192 +1000000", bench.press("6\t\t/1000000\r"))
    assert "Nothing here contains 'zebra'" in bench.press("/zebra\r")


def test_one_of_500_columns_is_found_by_part_of_its_name(app, tmp_path):
    names = [f"{kind}_{number}" for number in range(250) for kind in ("cost", "size")]
    pd.DataFrame(np.random.default_rng(1).normal(size=(30, 500)), columns=names).to_csv(
        tmp_path / "wide.csv", index=False
    )
    bench = app("wide.csv")
    bench.press("/size_24\ry/T_199\r /_7\r/\r ")
    assert bench.state.formula == "size_24 ~ cost_199 + size_7"


def test_predict_steps_types_and_warns(app):
    bench = app("cars", "dist ~ speed")
    text = bench.press("8\r20\r+")  # R: 65.00, 58.60 to 71.41, and 33.42 to 96.58
    assert re.search(r"mean +65\.00 +58\.60 +71\.41", text)
    assert re.search(r"one new row +65\.00 +33\.42 +96\.58", text)
    assert "outside the data" in bench.press("\r40\r")
    assert "Did you mean 'Gentoo'?" in app("penguins", "body_mass ~ species").press("8\rGento\r")


def test_maths_reveals_a_step_at_a_time(app):
    bench = app("cars", "dist ~ speed")
    assert "2. " not in bench.press("9")
    assert "2. The intercept" in bench.press("]")
    assert "2. " not in bench.press("[")
    assert "R² = explained/total = 0.65108" in bench.press("]" * 40)


def test_the_chart_keys(app):
    bench = app("mtcars", "mpg ~ wt + hp")
    assert "mpg against wt" in bench.press("5")
    assert "mpg against hp" in bench.press("l")
    plain = bench.text
    assert bench.press("R") != plain
    assert bench.press("R") == plain
    assert "prediction" not in bench.press("B")
    assert re.search(r"am: .*0.*1", bench.press("bam\r"))
    assert "Cook's distance" in bench.press("\rcooks\r")
    assert "Normal Q-Q" not in bench.press("1>>")
    assert "variable" not in bench.press("\t\tz")
    assert bench.main.pane.room == (80, 20)
    assert "ΔAIC" in bench.press("\x07")


def test_the_mouse_picks_tabs_variables_points_and_menu_items(app):
    bench = app("cars", "dist ~ speed")
    bench.click("dist     ")
    assert "dist is the response" in bench.press(" ")
    bench.click("5 Charts")
    bench.click("cooks")
    assert "row 49:" in bench.click("◆")
    bench.press("v")
    bench.click("HC2")
    assert bench.state.se == "HC2"
    bench.press("2")
    assert "Residuals:" not in bench.click("Coefficients", MouseScrollDown)


@pytest.mark.parametrize("keys", ["", "2", "3", "4", "6", "6\t\t", "7", "8", "f"])
def test_markup_and_escapes_in_names_and_cells_stay_text(app, tmp_path, keys):
    rows = "".join(f"{i * i % 7},{i},{['[bold]', chr(27) + '[2J'][i % 2]}\n" for i in range(9))
    (tmp_path / "odd.csv").write_text("y,x[/],g\n" + rows)
    text = app("odd.csv", "y ~ `x[/]` + g").press(keys)
    assert "x[/]" in text.split("\n", 2)[2]
    assert "\x1b" not in text


def test_an_escape_in_a_name_does_not_reach_the_terminal_through_the_editor(app, tmp_path):
    (tmp_path / "odd.csv").write_text("y,\x1b[2Jx\n1,2\n3,5\n4,4\n")
    text = app("odd.csv").press("yj f")
    assert "[2Jx" in text.split("\n")[1]
    assert "\x1b" not in text
