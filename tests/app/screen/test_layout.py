"""How the screen is shared out, and that it never depends on the way by which a model was reached."""

import re

import pytest
from app_kit import MANY_TERMS, lit, styled

from regtui.session.stored import Saved

SIZES = [(80, 24), (160, 48)]


def charts(bench):
    return [chart.kind for chart in bench.main.tab.charts if chart.display]


def assert_drawn_for_its_room(bench):
    for pane in bench.main.tab.shown:
        assert pane.room == pane.size, pane
        assert all(sum(len(span.text) for span in line) <= pane.size.width for line in pane.lines_in_view())


@pytest.mark.parametrize("size", SIZES)
def test_each_tab_looks_the_same_after_edits_and_a_resize_as_when_it_is_opened_afresh(app, size):
    edited = app("penguins", "bill_len ~ island", size=(70, 20))
    for keys in "2345678":
        edited.press(keys)
    edited.resize(*size)
    edited.press("1f\x15body_mass ~ flipper_len + sex\r")
    fresh = app(saved=Saved(edited.ui.history.now, tab="model"), size=size)
    for key in "12345678":
        assert edited.press(key) == fresh.press(key), key
        assert_drawn_for_its_room(edited)


@pytest.mark.parametrize(
    ("formula", "width", "kinds"),
    [
        ("mpg ~ wt", 72, "fit residuals qq"),
        ("mpg ~ wt", 56, "fit residuals"),
        ("mpg ~ wt", 55, "fit"),
        ("mpg ~ wt + hp", 120, "fit residuals qq"),
        ("mpg ~ wt + hp", 119, "residuals qq"),
        ("mpg ~ 1", 56, "histogram qq"),
        ("mpg ~ 1", 55, "histogram"),
    ],
)
def test_the_first_tab_has_as_many_charts_as_can_be_read(app, formula, width, kinds):
    bench = app("mtcars", formula, size=(width, 24))
    assert charts(bench) == kinds.split()
    widths = [chart.outer_size.width for chart in bench.main.tab.charts if chart.display]
    assert sum(widths) == width and (widths[0] > 1.2 * widths[-1]) == (len(widths) == 3)
    assert_drawn_for_its_room(bench)


@pytest.mark.parametrize(("formula", "settings"), [("mpg ~ 1", {}), ("mpg ~ wt", {"each": "am"})])
def test_other_charts_slide_in_for_a_mean_and_for_groups_too(app, formula, settings):
    bench = app("mtcars", formula, **settings)
    bench.press(">")
    assert "qq" in charts(bench) and not {"histogram", "forest"} & set(charts(bench))


def test_the_keys_leave_a_chart_that_a_smaller_screen_has_no_room_for(app):
    bench = app("mtcars", "mpg ~ wt")
    bench.press("\t\t\t\t")
    bench.resize(50, 24)
    assert bench.main.pane is bench.main.tab.variables


@pytest.mark.parametrize(("height", "lines"), [(11, 0), (12, 2), (31, 2), (32, 4)])
def test_a_taller_screen_has_more_lines_of_notes(app, height, lines):
    bench = app("mtcars", f"{MANY_TERMS} + I(2 * wt) + I(2 * hp) + I(2 * qsec)", size=(80, height))
    assert bench.main.tab.notes.size.height == lines
    assert bool(charts(bench)) == (height >= 18)


def test_the_upper_panes_take_what_they_need_and_under_half_of_the_screen(app):
    assert app("cars", "dist ~ speed").main.tab.variables.size.height == 5  # heading, two rows, the equation
    assert 6 <= app("mtcars", MANY_TERMS).main.tab.variables.size.height <= 9


def test_a_long_name_leaves_the_coefficients_over_half_of_the_width(app, tmp_path):
    (path := tmp_path / "long.csv").write_text(f"y,{'x' * 70}\n1,2\n2,3\n4,7\n")
    assert 30 <= app(path, "y ~ .").main.tab.variables.outer_size.width < 40


def test_a_zoomed_pane_fills_the_tab_hands_the_zoom_on_and_loses_it_with_the_tab(app):
    bench = app("mtcars", "mpg ~ wt")
    before = bench.text
    for keys, part in ("z", "carb"), ("\t", "95% from"), ("\t", "95% prediction"):
        assert part in bench.press(keys) and "Normal Q-Q" not in bench.text
        assert bench.main.pane.outer_size.width == 80 and not lit(bench.main.pane)[1:]
        assert_drawn_for_its_room(bench)
    assert "std.error" in bench.press("3")
    assert bench.press("1\t\t\t") == before
    assert bench.press("z") != bench.press("z") == before


def test_the_tab_bar_marks_a_numbered_tab_and_escape_returns_to_the_last(app):
    bench = app("mtcars", "mpg ~ wt", size=(160, 48))
    bar = bench.main.query_one("TabBar")
    assert "One row for each coefficient" in bench.press("3") and "Tidy" in str(bar.active_tab.label)
    assert "ANOVA" in bench.press(":anova\r\r") and bar.active_tab is None
    assert "One row for each coefficient" in bench.press("\x1b")
    assert "1 Model" not in bench.press("m") and "1 Model" in bench.press("\x1b")


def test_a_click_gives_a_list_the_keys_and_only_the_list_that_has_them_lights_its_cursor(app):
    bench = app("mtcars", "mpg ~ wt + hp")
    variables, coefficients = bench.main.tab.variables, bench.main.tab.coefficients
    assert len(lit(variables)) == 1 and not lit(coefficients)
    bench.click("-3.87")
    assert not lit(variables) and [row.split()[0] for row in lit(coefficients)] == ["wt"]
    assert bench.text.count("\n>") == 1
    bench.click("estimate")
    assert coefficients.cursor == 1


def test_the_predictors_leave_their_chart_room_and_scroll(app):
    bench = app("mtcars", MANY_TERMS)
    bench.press("8")
    dials, _, plot = bench.main.tab.panes
    assert dials.size.height < dials.length and plot.size.height >= 12
    assert re.search(r"> carb +\d", bench.press("G")) and styled(dials, "key") == [">"]
    assert_drawn_for_its_room(bench)


def test_the_help_lists_its_groups_in_as_many_columns_as_fit(app):
    for size, columns in ((50, 24), 1), ((80, 24), 2), ((200, 48), 4):
        bench = app("cars", "dist ~ speed", size=size)
        assert re.search(r"(?s)Build the model.* y make it the response", bench.press("2?"))
        assert len(bench.app.screen.query("#keys Static")) == columns
    assert " : validate on held-out rows" in bench.text
