"""What the screen tells a person about where they are and what they can do next."""

from itertools import pairwise
from types import SimpleNamespace

import pytest
from app_kit import MANY_TERMS
from textual import events

from regtui.render.lines import STYLES
from regtui.tui.link import output as terminal
from regtui.tui.link.output import Pacer


def test_a_note_names_its_key_and_counts_the_warnings_out_of_view(app):
    assert "Press ! for a remedy." in " ".join(app("gapminder", "lifeExp ~ log(gdpPercap)").text.split())
    assert "+1 on tab 2" in app("mtcars", MANY_TERMS).text


def test_the_notes_menu_leads_to_the_notes_in_full(app):
    bench = app("gapminder", "lifeExp ~ log(gdpPercap)")
    assert "absorb it with | country" in " ".join(bench.press("!in full\r").split())


def test_a_model_that_fails_offers_undo_and_a_good_one_has_no_warning(app):
    bench = app("mtcars", "mpg ~ wt")
    assert "still showing" not in bench.text
    text = bench.press("/am\rtl")
    assert "still showing mpg ~ wt" in text and "u undo" in text.split("\n")[23]


def test_a_menu_of_letters_shows_them(app):
    assert "r  square root" in app("mtcars", "mpg ~ wt").press("/wt\rt")


def test_escape_on_the_start_screen_goes_back_to_the_open_data(app):
    bench = app("mtcars", "mpg ~ wt")
    bench.press("o")
    assert "mpg ~ wt" in bench.press("\x1b") and not bench.ended


def test_a_completed_path_can_be_typed_on(app, tmp_path):
    for name in "survey-a.csv", "survey-b.csv":
        (tmp_path / name).write_text("y,x\n1,2\n2,3\n4,7\n")
    bench = app()
    bench.press("./sur\tb.csv\r")
    assert bench.state.origin.location.endswith("survey-b.csv")


def test_a_opens_all_the_files_of_the_folder_under_the_cursor(app, tmp_path):
    (folder := tmp_path / "all").mkdir()
    for name in "a.csv", "b.csv":
        (folder / name).write_text("y,x\n1,2\n2,3\n4,7\n")
    bench = app()
    bench.press("\t")
    bench.wait_for(lambda: "▸ all" in bench.read())
    assert "6 rows" in bench.press("a")


def test_the_charts_follow_a_change_of_size(app):
    bench = app("mtcars", "mpg ~ wt")
    bench.press("5")
    axis = next(line for line in bench.resize(140, 40).split("\n") if "└" in line)
    assert axis.rindex("┬") > 120


def test_a_cell_that_is_cut_short_is_given_whole_under_the_table(app, tmp_path):
    long = "The Most Serene Republic of Somewhere Very Far Away"
    rows = "".join(f"{long} {row},{row**2},{row}\n" for row in range(9))
    (path := tmp_path / "places.csv").write_text(f"place,y,x\n{rows}")
    bench = app(path, "y ~ x")
    assert f"{long} 0" not in bench.press("6\t\t")
    assert f"{long} 0" in bench.press("jl")


def test_the_bars_of_the_coefficients_fit_their_pane_and_cross_zero_only_there(app):
    lines = app("mtcars", "mpg ~ wt + hp + drat", size=(160, 48)).text.split("\n")
    bars = {
        name: next(line for line in lines if f" {name} " in line and "●" in line) for name in ("wt", "drat")
    }
    # In R, the interval for wt is -4.86 to -1.60, and that for drat -0.90 to 4.13.
    assert (bars["wt"].count("┼"), bars["drat"].count("┼")) == (0, 1)
    assert bars["wt"].rindex("●") < bars["wt"].rindex("│", 0, -2) == bars["drat"].index("┼")


def test_the_comparison_offers_the_rows_that_all_models_share(app):
    bench = app("penguins", "body_mass ~ bill_len")
    assert "Refit on the rows that all share" in bench.press("p/sex\r\r7\r")
    assert "Give each model its own rows" in bench.press("\r\r")


def test_a_new_result_starts_at_its_top(app):
    bench = app("mtcars", MANY_TERMS)
    bench.press(":means\rcarb\rG")
    assert bench.main.pane.top > 0
    bench.press(":means\rcarb\r")
    assert bench.main.pane.top == 0 and "Adjusted means" in bench.text


@pytest.mark.parametrize("typed", ["]", "]1", "]2"])
def test_keys_are_passed_on_while_the_terminals_answer_is_awaited(app, typed):
    bench = app("cars", "dist ~ speed")
    bench.press("F")
    bench.app.answers.expect()
    bench.send(typed)
    bench.wait_for(lambda: len(bench.main.editor.text) == len(typed))
    assert bench.main.editor.text == typed


def test_ctrl_c_quits_with_nothing_selected(app):
    bench = app("cars", "dist ~ speed")
    bench.press("", events.Key("ctrl+c", None))
    bench.wait_for(lambda: bench.ended)
    assert bench.app.return_code == 0


def test_the_cursor_stays_in_view_and_lit_as_it_moves_down_a_list(app):
    bench = app("mtcars", "mpg ~ wt")
    for name in bench.main.pane.names[1:]:
        assert any(line.startswith(">") and f"] {name} " in line for line in bench.press("j").split("\n"))
    lit = [
        span.text
        for line in bench.main.pane.lines_in_view()
        for span in line
        if span.style == STYLES["cursor"]
    ]
    assert len(lit) == 1 and "carb" in lit[0]


def test_a_table_scrolls_by_one_row_when_the_cursor_passes_its_foot(app):
    bench = app("penguins", "body_mass ~ bill_len")
    bench.press("6\t\t")
    tops = []
    for _ in range(25):
        assert "\n>" in bench.press("j")
        tops.append(bench.main.pane.top)
    assert {later - earlier for earlier, later in pairwise(tops)} == {0, 1}


def test_groups_of_which_none_can_be_fitted_are_refused(app):
    bench = app("mtcars", "mpg ~ log(wt) + factor(cyl)")
    bench.press("/model\rE")
    assert bench.state.each == ""


def test_only_a_held_key_waits_for_a_slow_link(app, monkeypatch):
    pacer = Pacer(app("cars", "dist ~ speed").app)
    monkeypatch.setattr(terminal, "time", SimpleNamespace(monotonic=lambda: 100.0))
    pacer.count(8_000)  # half a second's worth at 128 kbit/s, and a little more at our pace
    assert pacer.delay == 0
    pacer.key_held = True
    assert 0.5 <= pacer.delay + terminal.QUEUED < 0.7


def test_a_prediction_says_where_the_absorbed_effects_stand_and_names_each_once(app):
    formula = "lifeExp ~ log(gdpPercap) + i(year, continent == 'Asia', ref = 1987) | country + year"
    text = app("gapminder", formula, size=(160, 48)).press("8")
    assert "The absorbed effects stand at their mean." in text
    assert "adjusted for year, country" in text.replace(" and ", ", ")


def test_a_variable_that_adds_nothing_has_no_minus_sign(app):
    assert "5  +0.0" in app("gapminder", "lifeExp ~ log(gdpPercap) + continent | country").text


def test_a_search_that_finds_nothing_says_so_and_the_key_for_the_ways_out_is_no_search(app):
    bench = app("gapminder", "lifeExp ~ log(gdpPercap)")
    assert "Read the notes in full" in bench.press("!!") and "no match" not in bench.text
    assert "no match: Ctrl+U clears" in bench.press("zzz")
    assert "no match" not in bench.press("\x15")
