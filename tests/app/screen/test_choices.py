"""What each key and menu offers, and what it leaves out because it would not work."""

import asyncio
import json

import pandas as pd
import pytest
from app_kit import flowed, footer

from regtui.data.origin import Origin
from regtui.session.history import Snapshot
from regtui.session.saved import resume
from regtui.session.state import State
from regtui.session.stored import Saved
from regtui.tui import completion


def offered(bench):
    return [item.label for item in bench.app.screen.offered]


def test_the_export_menu_has_only_what_there_is_to_export(app):
    bench = app("mtcars")
    bench.press("6e")
    assert not {"report", "R", "command", "lesson"} & set(offered(bench))
    assert "a script that repeats the model" in bench.press("\x1bfmpg ~ wt\r2e") and "lesson" not in offered(
        bench
    )
    assert "a script that repeats every pin" in bench.press("\x1bpf + hp\re") and "lesson" in offered(bench)


def test_only_text_is_exported_in_ascii_and_never_narrower_than_80(app):
    bench = app("mtcars", "mpg ~ wt + hp", size=(50, 24), ascii=True)
    assert "OSC 52" in flowed(bench.press("2etext\rclip\r")) and bench.app.clipboard.isascii()
    assert max(map(len, bench.app.clipboard.split("\n"))) > 50
    bench.press("7emarkdown\rclip\r")
    assert "R²" in bench.app.clipboard


def test_the_means_menu_does_not_offer_what_is_already_shown(app):
    bench = app("penguins", "body_mass ~ species * sex")
    bench.press(":means\rspecies\r\r")
    assert offered(bench) == ["by sex", "versus a control", "pairs", "tukey", "proportional"]
    bench.press("pairs\r\r")
    assert "means" in offered(bench) and "pairs" not in offered(bench)
    bench.press("versus\rGentoo\r\r")
    assert {"means", "pairs"} <= set(offered(bench))


def test_the_notes_menu_has_one_way_to_each_variable_and_says_if_there_is_nothing(app):
    bench = app("mtcars", "mpg ~ wt + cyl")
    bench.press("!")
    assert "Make cyl a factor" in offered(bench) and offered(bench).count("Go to cyl") == 0
    assert "There are no notes" in app("anscombe", "y1 ~ x1").press("!")
    bench = app("mtcars", "mpg ~ zzz")
    assert footer(bench.text).startswith("f formula")
    assert "no column named 'zzz'" in bench.press("!") and bench.app.screen is bench.main


def test_the_footer_says_what_enter_and_the_arrows_do_on_each_tab(app):
    bench = app("mtcars", "mpg ~ wt + hp", size=(200, 30))
    hints = {
        "": "Enter add/remove",
        "n": "x exclude",
        "x": "x restore",
        "5\rfit\r": "A raw points",
        "A": "A adjusted",
        "7": "Enter options  → model",
        "8": "+ raise  - lower  Enter type a value",
    }
    for keys, hint in hints.items():
        assert hint in footer(bench.press(keys)), keys
    bands = bench.ui.options.bands
    bench.press("B")
    assert bench.ui.options.bands != bands and bench.main.numbered == "predict"


def test_a_search_offers_the_last_one_again_and_completes_only_variables(app):
    bench = app("mtcars", "mpg ~ wt")
    assert "Any part of the text" in bench.press("/") and "Tab complete" in footer(bench.text)
    assert "finds the next 'qsec'" in bench.press("se\t\r4/") and "Tab complete" not in footer(bench.text)


def test_a_variables_key_works_from_any_pane_of_the_first_tab_and_leads_there_from_others(app):
    bench = app("mtcars", "mpg ~ wt")
    bench.press("/hp\r\t ")
    assert bench.state.formula == "mpg ~ wt + hp"
    assert "1 of 12" not in bench.press("2") and "Transform hp" in bench.press("t")
    assert "ΔAIC" in bench.press("\x1b2 ") and "already pinned as (1)" in bench.press("pp")
    assert "nothing to redo" in bench.press("U")


@pytest.mark.parametrize(
    ("data", "formula", "keys", "after"),
    [
        ("mtcars", "mpg ~ wt", "/hp\r**", "mpg ~ wt"),
        ("gapminder", "lifeExp ~ pop", "/country\r*/pop\r*/country\r ", "lifeExp ~ pop"),
        ("mtcars", "mpg ~ wt + wt:cyl | cyl", "/cyl\r ", "mpg ~ wt | cyl"),
        ("penguins", 'body_mass ~ relevel(sex, "male")', "/sex\rr\r", "body_mass ~ sex"),
        ("penguins", "body_mass ~ sex", "/sex\rtf", "body_mass ~ factor(sex)"),
    ],
)
def test_an_edit_changes_no_more_than_it_says(app, data, formula, keys, after):
    bench = app(data, formula)
    bench.press(keys)
    assert bench.state.formula == after and bench.app.screen is bench.main


def test_a_setting_is_checked_alone_while_there_is_no_model_or_a_broken_one(app):
    bench = app("mtcars")
    assert "no column named 'zzz'" in bench.press("wzzz\r") and bench.state.weights == ""
    bench = app("mtcars", "mpg ~ log(am)")
    assert "no column named 'zzz'" in bench.press("bzzz\r") and bench.state.by == ""
    assert bench.press("\x07Fvs == 1\r") and bench.state.where == "vs == 1"
    assert "log(am)" in bench.press("vHC1\r") and bench.state.se == "classical"


def test_a_formula_that_was_refused_is_not_what_the_session_resumes_with(app):
    app("mtcars", "mpg ~ wt").press("f + zzz\r\x07j")
    assert resume()[0].snapshot.state.formula == "mpg ~ wt"


def test_the_errors_and_the_time_open_on_what_was_chosen(app):
    bench = app("gapminder", "lifeExp ~ pop", se="HAC:2", time="pop", unit="country")
    bench.press("vcluster\r")
    assert bench.main.editor.text == ""
    bench.press("\x07T")
    assert offered(bench)[bench.app.screen.choice.highlighted] == "pop"
    bench = app("cars", "dist ~ speed")
    bench.press("vHAC\r\r")
    assert bench.state.se == "HAC:3"  # the whole part of 4 (50 / 100)^(2/9)


def test_a_column_that_another_needs_cannot_be_removed_and_one_can_be_made_from_any_tab(app):
    bench = app("mtcars", "mpg ~ wt", let=(("a", "wt * 2"), ("b", "a + 1")))
    assert "no column named 'a'" in bench.press("/a\r=\x15\r") and len(bench.state.let) == 2
    bench.press("\x074=c = b * 2\r")
    assert bench.state.let[2:] == (("c", "b * 2"),) and not bench.main.editor.question


def test_the_row_cursor_starts_at_either_end_and_stops_there(app):
    bench, rows = app("cars", "dist ~ speed"), []
    for keys in ("5j", "\x1bG", "j", "k", "g", "k"):
        bench.press(keys)
        rows.append(bench.ui.row)
    assert rows == [0, 49, 49, 48, 0, 0]


def test_another_sheet_of_the_open_workbook_is_other_data_and_a_lone_sheet_needs_no_menu(app, tmp_path):
    with pd.ExcelWriter(tmp_path / "two.xlsx") as book:
        for name, rows in ("first", 3), ("second", 4):
            pd.DataFrame({"y": range(rows), "x": [1, 5, 2, 7][:rows]}).to_excel(
                book, sheet_name=name, index=False
            )
    pd.DataFrame({"y": [1, 2], "x": [3, 5]}).to_excel(tmp_path / "one.xlsx", index=False)
    bench = app()
    assert "3 rows" in bench.press("two.xlsx\rfirst\rfy ~ x\r")
    assert "4 rows" in bench.press("osheet second\r") and bench.state.formula == ""
    assert "one.xlsx · 2 rows" in bench.press("oone.xlsx\r")


def test_a_file_that_is_opened_again_is_read_again_and_keeps_its_model(app, tmp_path):
    (path := tmp_path / "grows.csv").write_text("y,x\n1,2\n2,3\n4,7\n")
    bench = app("grows.csv", "y ~ x")
    path.write_text("y,x\n1,2\n2,3\n4,7\n5,5\n")
    assert "4 rows" in bench.press("3ogrows.csv\r") and "ΔAIC" in bench.text and "changed" not in bench.text
    assert bench.state.formula == "y ~ x"


def test_the_offer_to_resume_comes_with_data_that_is_opened_and_goes_with_the_first_change(app):
    app("cars", "dist ~ speed")
    bench = app("mtcars")
    assert "O resume" not in footer(bench.text)
    assert "O resume" in footer(bench.press("ocars\r")) and "dist ~ speed" in bench.text
    assert "O resume" not in footer(bench.press("\r"))


def test_the_start_screen_lists_simulations_and_where_a_lesson_was_left(app):
    app(lesson="dummies").press("  ")
    bench = app()
    assert "lesson dummies, step 2" in bench.text and "sim:fan" in offered(bench)


def test_a_students_seed_and_a_changed_model_come_back_with_the_lesson(app):
    bench = app(saved=Saved(Snapshot(State(Origin(""))), "uncertainty", seed=7))
    bench.press("i")
    again = app(saved=resume()[0])
    assert (again.ui.seed, again.state, again.ui.lesson) == (7, bench.state, "uncertainty")


def test_completion_prefers_the_typed_case_and_offers_only_what_could_follow(app, tmp_path):
    columns = {"Size": range(50), "size": range(50), "a b": ["p", "q"] * 25, "k": [1, 2] * 25}
    (tmp_path / "data.json").write_text(json.dumps({name: list(cells) for name, cells in columns.items()}))
    (tmp_path / ".hidden").write_text("")
    bench = app("data.json")

    def choices(text):
        return bench.loop.run_until_complete(
            asyncio.wait_for(completion.expressions(bench.ui, text), 9)
        ).choices

    assert choices("siz") == ("size", "Size") and choices("") == ("Size", "size", "`a b`", "k")
    assert (choices("`a b` == "), choices("k == ")) == (('"p"', '"q"'), ("1", "2"))
    assert choices("size == ") == choices("zzz == ") == choices("") and choices("k == siz") == choices("siz")
    assert "log(" in choices("lo")
    assert ".hidden" not in completion.paths_from("").choices
    assert (completion.paths_from(".h").choices, completion.paths_from("d").choices) == (
        (".hidden",),
        ("data.json",),
    )


def test_the_time_and_the_unit_open_on_the_columns_whose_names_suggest_them(app, tmp_path):
    (tmp_path / "shop.csv").write_text(
        "sales,storeID,Sale date\n1,7,2024-01-01\n2,7,2024-01-02\n4,8,2024-01-01\n"
    )
    bench = app("shop.csv")
    bench.press("T\r\r")
    assert (bench.state.time, bench.state.unit) == ("`Sale date`", "storeID")
