"""What each pane must tell, so that the figures in it are not misread."""

import re

from app_kit import MANY_TERMS, line_with, lit


def test_the_top_line_has_all_that_the_formula_does_not_say(app):
    settings = {"where": "hp > 60", "se": "HC3", "weights": "carb", "level": 0.9, "excluded": frozenset({1})}
    bench = app("mtcars", "mpg ~ wt", size=(120, 24), **settings)
    assert bench.press("p").split("\n")[0].strip().split(" · ") == [
        "mtcars", "30 of 32 rows", "1 excluded", "HC3", "hp > 60", "weights carb", "90% level", "1 pin",
    ]  # fmt: skip
    assert [line.strip() for line in app("mtcars").text.split("\n")[:2]] == [
        "mtcars · 32 rows",
        "no model yet",
    ]


def test_the_figures_under_groups_are_said_to_be_pooled(app):
    assert "pooled: R² 0.753" in app("mtcars", "mpg ~ wt", each="am").text  # R's, of all the rows
    assert "pooled" not in app("mtcars", "mpg ~ wt").text


def test_while_a_formula_is_typed_its_figures_move_from_the_model_in_hand(app):
    assert "R² 0.827 +0.074" in app("mtcars", "mpg ~ qsec").press(
        "f\x15mpg ~ wt\rf + hp"
    )  # R: 0.7528, 0.8268


def test_the_equation_is_shown_for_one_predictor_and_only_whole(app):
    assert "dist = −17.6 + 3.93·speed" in app("cars", "dist ~ speed").text
    assert "mpg =" not in app("mtcars", "mpg ~ wt + hp").text
    assert "count =" not in app("insectsprays", "count ~ spray").text


def test_the_variables_show_their_kind_their_transform_and_whether_they_help(app):
    text = app("penguins", "body_mass ~ log(bill_len)", size=(100, 40)).text
    assert re.search(r"\[ \] species +3 ", text) and re.search(r"\[\+\] bill_len +log ", text)
    assert re.search(r"\[ \] flipper_len +# +-\d+ ✓", text)
    bench = app("mtcars", "mpg ~ wt + hp")
    assert "so it does not clearly help" in bench.press("/disp\r?")


def test_the_cursor_keeps_to_its_variable_when_a_column_is_made(app):
    bench = app("mtcars", "mpg ~ wt")
    bench.press("/qsec\r=ratio = hp / wt\ru")
    assert "ratio" not in bench.main.pane.names
    bench.press("/qsec\rU")
    assert "ratio" in bench.main.pane.names and bench.main.pane.current == "qsec"


def test_a_pane_that_cannot_show_its_view_says_why_and_recovers(app):
    bench = app("cars", "dist ~ speed")
    assert "This chart needs an i() term" in bench.press("5\revent\r")
    assert "This chart needs" not in bench.press("\rqq\r") and "Normal Q-Q" in bench.text


def test_q_searches_a_menu_that_has_an_item_with_that_letter_and_closes_any_other(app):
    bench = app("cars", "dist ~ speed")
    assert "Normal Q-Q" in bench.press("5\rqq\r") and not bench.ended
    assert "HC3" in bench.press("v") and "HC3" not in bench.press("q") and not bench.ended


def test_a_short_screen_gives_its_room_to_the_table_and_a_plain_mean_gets_no_fit_chart(app):
    text = app("mtcars", "mpg ~ wt + hp + qsec + drat + disp", size=(80, 14)).text
    assert "Normal Q-Q" not in text and re.search(r"│ disp +0\.0", text)
    assert "Histogram of residual" in app("mtcars", "mpg ~ 1").text


def test_a_chart_on_the_first_tab_shows_that_it_has_the_keys_and_zooms(app):
    bench = app("cars", "dist ~ speed")
    assert "m move point" in bench.press("\t\t")
    assert [len(lit(chart)) for chart in bench.main.tab.charts] == [1, 0, 0]
    assert "Normal Q-Q" not in bench.press("\r")


# Tables of rows


def test_a_table_marks_the_cursor_and_the_excluded_row_and_says_how_it_is_sorted(app):
    bench = app("mtcars", "mpg ~ wt", excluded=frozenset({2}))
    rows = bench.press("4jjj").split("\n")[4:8]
    assert [row[:2] for row in rows] == ["  ", " x", "> ", "  "] and len(lit(bench.main.pane)) >= 1
    assert "Sorted by mpg, smallest first." in bench.press("lls")
    assert "Sorted by mpg, largest first." in bench.press("s") and "Toyota Corolla" in line_with(
        bench.text, ">"
    )


def test_a_wide_table_scrolls_sideways_under_the_names_of_its_rows(app):
    bench = app("mtcars", "mpg ~ wt", size=(60, 24))
    header = bench.press("6\t\t").split("\n")[4].split()
    assert f"{13 - len(header)} more columns" in bench.text and "carb" not in header
    later = bench.press("l" * 12).split("\n")[4].split()
    assert later[:2] == [".row", "model"] and later[-1] == "carb" and len(later) > 4


def test_a_search_goes_on_from_the_cursor_and_round_again(app):
    bench = app("mtcars", "mpg ~ wt")
    found = []
    for keys in ("4/Fiat\r", "/\r", "/\r"):
        bench.press(keys)
        found.append(bench.ui.row + 1)
    assert found == [18, 26, 18]


def test_a_click_on_a_cell_chooses_its_row_and_column_and_sorts_nothing(app):
    bench = app("mtcars", "mpg ~ wt")
    bench.press("4")
    assert "Sorted" not in bench.click("-2.09")
    assert ".resid = -2.09, for row 3" in bench.press("?")


# Searching elsewhere


def test_a_search_of_the_summary_or_the_coefficients_lights_each_match_in_turn(app):
    for keys in ("2", "\t"):
        bench = app("mtcars", "mpg ~ wt + factor(gear)")
        matches = []
        for search in (keys + "/gear\r", "/\r"):
            bench.press(search)
            matches += lit(bench.main.pane)
        assert len(matches) == 2 and "4" in matches[0].split("  ")[0] and "5" in matches[1].split("  ")[0]


# Compare


def test_the_comparison_keeps_its_cursor_in_view_and_scrolls_on_to_its_notes(app):
    bench = app("mtcars", MANY_TERMS)
    bench.press("p/am\r\r7")
    pane = bench.main.pane
    for row in pane.journal.rows[1:]:
        bench.press("j")
        assert row.name.startswith(lit(pane)[-1])
    assert "(2) is the model in hand, and is not pinned" in bench.press("G")
    bench.press("g/carb\r/\r")
    assert lit(pane)[-1] == "carb: 3 vs 1"


def test_the_cursor_follows_a_row_that_is_moved(app):
    bench = app("mtcars", "mpg ~ wt + hp + qsec")
    bench.press("7JJ")
    assert [row.name for row in bench.main.pane.journal.rows[:3]] == ["hp", "qsec", "wt"]
    assert lit(bench.main.pane)[-1] == "wt"


# Predict and Maths


def test_the_prediction_is_charted_along_the_number_under_the_cursor(app):
    bench = app("mtcars", "mpg ~ wt + hp + factor(am)")
    assert "mpg against wt" in bench.press("8") and line_with(bench.text, ">").split()[1] == "wt"
    assert "mpg against hp" in bench.press("j") and lit(bench.main.pane) == ["150"]
    assert "mpg against wt" in bench.press("j")


def test_a_level_that_the_rows_have_lost_is_not_predicted_for(app):
    bench = app("penguins", "body_mass ~ species")
    assert re.search(r"species +Gentoo", bench.press("8\rGentoo\r"))
    assert re.search(r"(?s)species +Adelie.*mean +3701", bench.press("Fspecies != 'Gentoo'\r"))  # R's mean


def test_the_maths_tab_says_whether_there_is_more(app):
    bench = app("cars", "dist ~ speed")
    assert re.search(r"Step 1 of \d+\. Enter shows the next", bench.press("9"))
    assert re.search(r"Step (\d+) of \1\.\n", bench.press("]" * 30))


# Notes


def test_a_note_on_a_curve_names_the_key_that_transforms(app):
    text = app("mtcars", "mpg ~ disp", size=(120, 40)).text
    assert "! The residuals curve along disp. t transforms a variable." in text


def test_an_error_written_for_the_command_line_names_the_key(app):
    assert "Here, that is the key T." in " ".join(app("mtcars", "mpg ~ wt").press("f + lag(hp)\r").split())
