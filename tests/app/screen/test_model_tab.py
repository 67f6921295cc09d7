"""The variables, the coefficients and the figures under them."""

import re

import pytest
from app_kit import flowed, line_with, styled


def figures(text):
    return line_with(text, "R²")


def test_the_list_counts_its_place_and_marks_parts_kinds_and_gains(app):
    bench = app("mtcars", "mpg ~ wt", let=(("ratio", "hp / wt"),))
    variables = bench.main.pane
    assert re.match(r" +3 of 13 +ΔAIC", bench.press("jj").split("\n")[3])
    assert styled(variables, "heading") == ["mpg", "wt"] and styled(variables, "key") == ["[y]", ">", "[+]"]
    assert styled(variables, "good") == ["-9.4 ✓", "-43 ✓"]  # R: 156.65 - 166.03, and 166.03 - 208.76
    assert re.search(r"\[\+\] wt +# ", bench.text)
    assert re.search(r"ratio +=# ", bench.press("G")) and bench.text.count("=#") == 1
    assert app("cars").text.split("\n")[3].split() == ["variable", "│"]


def test_a_search_prefers_a_whole_name_then_a_start_and_goes_on_when_repeated(app, tmp_path):
    (path := tmp_path / "names.csv").write_text("page,ages,age,wage\n1,2,3,4\n2,1,7,5\n")
    bench, found = app(path), []
    for keys in ("/age\r", "/\r", "/\r", "/ag\r", "/ge\r", "/wa\r", "g/\r"):
        bench.press(keys)
        found.append(bench.main.pane.current)
    assert found == ["age", "wage", "page", "ages", "page", "wage", "wage"]


def test_without_a_model_the_variables_sort_by_name_and_back(app):
    bench = app("cars")
    assert "sorted by name" in bench.press("s") and bench.main.pane.names == ("dist", "speed")
    assert "sorted as in the file" in bench.press("s")


def test_the_cursor_starts_at_the_top_of_other_data_but_stays_through_a_new_draw(app, tmp_path):
    (tmp_path / "other.csv").write_text("x,y\n1,2\n2,3\n4,7\n")
    bench = app("sim:line", "y ~ x")
    bench.press("j+")
    assert bench.main.pane.current == "y"
    bench.press("oother.csv\r")
    assert bench.main.pane.current == "x" and "other.csv · 3 rows" in bench.text


def test_help_on_a_variable_gives_its_gain_only_if_it_has_one(app):
    bench = app("mtcars", "mpg ~ wt")
    assert "cyl: ΔAIC -10, so it helps" in bench.press("jj?")
    assert "ΔAIC" not in bench.press("?k?").split("Build the model")[0]


def test_the_first_steps_are_spelt_out_until_they_are_taken(app):
    bench = app("mtcars")
    assert "What do you want to explain?" in bench.text and "32 different values" in bench.text
    assert "What might explain it?" in bench.press("j\r")
    assert "What might" not in bench.press("j\r")


@pytest.mark.parametrize(
    ("width", "intervals", "bars"), [(80, False, False), (110, True, False), (160, True, True)]
)
def test_a_wider_table_gains_intervals_and_then_bars(app, width, intervals, bars):
    text = app("mtcars", "mpg ~ wt + hp", size=(width, 24)).text
    assert ("95% from" in text, "per SD" in text) == (intervals, bars)


def test_only_a_bar_that_keeps_clear_of_zero_is_coloured_and_one_predictor_gets_none(app):
    bench = app("mtcars", "mpg ~ wt + hp + drat", size=(160, 48))
    rows = bench.main.tab.coefficients.table.rows
    dots = [span.style for row in rows for span in row if span.text == "●"]
    assert dots == ["cyan", "cyan", ""]  # R: only drat's interval, -0.90 to 4.13, holds zero
    assert "per SD" not in bench.press("f\x15mpg ~ wt\r")


def test_an_equation_that_would_be_cut_is_left_out(app):
    bench = app("mtcars", "mpg ~ wt + I(wt^2) + I(wt^3)")
    assert "mpg = " in bench.text
    assert "mpg = " not in bench.resize(80, 18)


def test_the_coefficients_are_searched_from_the_cursor_and_explained(app):
    bench = app("mtcars", "mpg ~ wt + hp + wt:hp")
    pane, cursors = bench.main.tab.coefficients, []
    for keys in ("\t/hp\r", "/h\r", "/\r", "f\x15mpg ~ wt\r"):
        bench.press(keys)
        cursors.append(pane.cursor)
    assert cursors == [2, 2, 3, 1]
    assert "Build the model" in app("mtcars", "mpg ~ wt", each="am").press("\t?").split("\n")[0]


def test_the_figures_fill_their_line_and_lose_the_adjusted_one_first(app):
    bench = app("mtcars", "mpg ~ wt", size=(60, 24))
    assert re.fullmatch(r"─ R² 0.753  adj 0.745  σ 3.05  AIC 166.0 ─+", figures(bench.text))
    line = figures(bench.press("f + hp\r"))  # R: 0.8268, 2.593 and 156.65
    assert re.fullmatch(r"─ R² 0.827 \+0.074  σ 2.59 -0.45  AIC 156.7 -9.4 ─+", line) and len(line) == 60


def test_a_tab_that_needs_a_model_says_how_to_make_one_and_so_do_its_keys(app):
    bench = app("mtcars")
    for keys in ("2", "3", "7", "8", "8j", "7R", "1m", "2e"):
        assert "There is no model yet" in flowed(bench.press(keys)), keys


def test_a_long_formula_loses_its_middle_and_not_its_end(app):
    line = app("mtcars", "mpg ~ " + " + ".join(f"I(wt^{n})" for n in range(1, 6)), size=(40, 24)).text
    assert re.fullmatch(r" mpg ~ .*….*I\(wt\^5\)", line.split("\n")[1])
