"""The tabs with a cursor on a table: rows, models and predictors."""

import re

from app_kit import MANY_TERMS, flowed, line_with, lit, styled
from textual import events

from regtui.views.registry import CHARTS


def test_a_row_is_lit_or_faint_by_its_number_in_the_data(app):
    bench = app("mtcars", "mpg ~ wt", excluded=frozenset({2}))
    bench.press("4jjj")
    pane = bench.main.pane
    assert "Datsun" in lit(pane)[-1] and styled(pane, "warning") == ["x"]
    assert [row for row in styled(pane, "quiet") if "Mazda" in row] == [
        line_with(bench.text, "Wag")[2:].strip()
    ]
    assert "\n>" not in bench.press("Fcyl > 4\r"), "the selected row is filtered out"


def test_a_search_of_sorted_rows_finds_the_row_and_not_its_old_place(app):
    bench = app("mtcars", "mpg ~ wt")
    assert "Valiant" in line_with(bench.press("4lls/Valiant\r"), ">") and bench.ui.row == 5


def test_a_jump_centres_the_cursor_and_the_wheel_may_leave_it_behind(app):
    bench = app("penguins", "body_mass ~ bill_len")
    bench.press("6\t\t/Gentoo\r")
    pane = bench.main.pane
    assert 4 < pane.cursor - pane.top < 14
    for _ in range(8):
        bench.mouse(20, 10, events.MouseScrollDown)
    assert "\n>" not in bench.text and f" {pane.top + 1}  Gentoo" in bench.text.split("\n")[5]
    assert "\n>" in bench.press("j")


def test_the_columns_scroll_only_when_the_cursor_leaves_them(app):
    bench = app("mtcars", "mpg ~ wt", size=(50, 24))
    far = bench.press("6\t\t" + "l" * 12).split("\n")[4]
    assert bench.press("h").split("\n")[4] == far and lit(bench.main.pane) == ["gear"]


def test_a_table_is_tightened_only_if_that_shows_every_column(app):
    bench = app("mtcars", "mpg ~ wt + hp", size=(120, 24))
    roomy = line_with(bench.press("3"), "wt")
    assert len(line_with(bench.resize(len(roomy) - 2, 24), "wt").split()) == len(roomy.split())
    assert "more column" not in bench.text and "more column" in bench.resize(40, 24)
    assert "conf.high" in bench.press("llllll") and "(Intercept)" in bench.text


def test_the_cursor_of_the_coefficients_table_selects_no_row_and_survives_a_smaller_model(app):
    bench = app("mtcars", "mpg ~ wt + hp")
    assert "estimate = -0.0317" in bench.press("3Gl?") and ", for hp" in bench.text
    assert "wt" in line_with(bench.press("?f\x15mpg ~ wt\r"), ">") and bench.ui.row is None


def test_a_key_for_a_variable_takes_a_column_of_the_data_and_no_other(app):
    bench = app("mtcars", "mpg ~ wt")
    assert "Build the model" in bench.press("6\t\t?")
    bench.press("?lll ")
    assert bench.state.formula == "mpg ~ wt + cyl"
    assert "That key acts on a variable" in bench.press("4lll ")


def test_the_data_tab_marks_its_part(app):
    bench = app("mtcars", "mpg ~ wt")
    bench.press("6\t")
    strip = bench.main.tab.query_one("NameStrip")
    assert [span.text for span in strip.lines[0] if "underline" in span.style] == ["Correlations"]


def test_an_arrow_at_either_end_of_the_charts_names_picks_the_next_beyond_it(app):
    bench = app("mtcars", "mpg ~ wt", size=(50, 24))
    last = bench.press("5").split("\n")[3].split()[-2]
    bench.click("›")
    assert bench.main.pane.kind == CHARTS[CHARTS.index(last) + 1]
    first = bench.text.split("\n")[3].split()[1]
    bench.click("‹")
    assert bench.main.pane.kind == CHARTS[CHARTS.index(first) - 1]


def test_each_chart_of_any_column_remembers_its_own_and_a_lost_predictor_is_forgotten(app):
    bench = app("mtcars", "mpg ~ wt + hp")
    assert "mpg against hp" in bench.press("5\rfit\rl")
    assert "Histogram of mpg" in bench.press("\rhistogram\rll")
    assert "mpg against hp" in bench.press("\rfit\r")
    assert "mpg against wt" in bench.press("f\x15mpg ~ wt\r")
    assert "about no one predictor" in bench.press("\rqq\rl")


def test_a_search_of_the_summary_scrolls_to_its_match_and_a_new_model_puts_the_light_out(app):
    bench = app("mtcars", MANY_TERMS)
    assert "Notes" in bench.press("2/Notes\r") and bench.main.pane.top > 0
    bench.press("g/(gear)5\r")
    assert len(lit(bench.main.pane)) == 1
    bench.press("f\x15mpg ~ wt\rg")
    assert not lit(bench.main.pane)


def test_a_step_of_the_algebra_fits_the_screen_with_its_prompt(app):
    bench = app("cars", "dist ~ speed")
    bench.press("9")
    for step in range(2, 9):
        assert f"Step {step} of" in bench.press("]")


# Compare


def test_the_comparison_opens_on_the_model_in_hand_and_says_when_that_is_not_pinned(app):
    bench = app("mtcars", "mpg ~ wt")
    assert "(2) is the model in hand" in bench.press("pf + hp\r7") and bench.main.pane.model == 1
    assert "which is not pinned" in bench.press("P") and len(bench.ui.pins) == 1
    assert "in hand" not in bench.press("p1uu" + "Upf\x15mpg ~ wt\r7") and bench.main.pane.model == 0
    bench.press(">")
    assert [pin.formula for pin in bench.ui.pins] == [
        "mpg ~ wt + hp",
        "mpg ~ wt",
    ] and bench.main.pane.model == 1
    assert "Unpinned Light." in bench.press("RLight\rP") and "Unpinned mpg ~ wt + hp." in bench.press("hP")


def test_the_columns_of_groups_are_no_models_to_pin_or_move(app):
    bench = app("mtcars", "mpg ~ wt", each="am")
    assert "in hand" not in bench.press("7")
    assert "These columns are groups" in bench.press(">") and not bench.ui.pins


def test_a_click_chooses_a_row_of_the_comparison_and_the_last_row_can_be_brought_back(app):
    bench = app("mtcars", "mpg ~ wt + hp")
    bench.press("7")
    bench.click("Adjusted R²")
    assert lit(bench.main.pane)[-1] == "Adjusted R²" and "estimates" not in bench.press("?").split("Build")[0]
    assert "Every row is hidden" in bench.press("?" + "x" * 12)
    assert "Adjusted R²" in bench.press("X")


def test_a_setting_of_the_table_is_offered_as_it_was_typed(app):
    bench = app("mtcars", "mpg ~ wt")
    bench.press("7\rstars\r")
    assert bench.main.editor.text == ""
    bench.press("0.1,0.05\r\rstars\r")
    assert bench.main.editor.text == "0.1,0.05"


# Predict


def test_a_predictors_range_is_shown_whole_or_not_at_all(app):
    bench = app("mtcars", "mpg ~ wt")
    assert "1.513 to 5.424" in bench.press("8")
    assert "1.5" not in line_with(bench.resize(56, 24), "> wt")


def test_a_value_that_is_left_empty_stays_and_a_missing_one_is_refused(app):
    bench = app("mtcars", "mpg ~ wt + hp")
    assert re.search(r"> hp +200 ", bench.press("8j\r200\r\r\r")) and not bench.main.editor.question
    assert "hp needs a value" in bench.press("\rNA\r")
    assert "> wt" in bench.press("\x07f\x15mpg ~ wt\r")
    assert "no predictor to set" in flowed(bench.press("f\x15mpg ~ 1\r+"))
