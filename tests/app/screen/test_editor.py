"""The line that is typed, and what the screen says meanwhile."""

import pytest
from app_kit import flowed, styled

from regtui.tui.widgets.name_strip import CHOSEN


def typed_and_under(text):
    return text.split("\n")[1:3]


def test_carets_stand_under_the_fault_and_go_with_it(app):
    bench = app("mtcars", "mpg ~ wt")
    typed, under = typed_and_under(bench.press("f + zzz + hp"))
    assert typed.strip() == "formula: mpg ~ wt + zzz + hp"
    assert (under.index("^"), under.count("^")) == (typed.index("zzz"), 3)
    assert "no column named 'zzz'" in bench.text and "still showing mpg ~ wt" in bench.text
    assert not styled(bench.main.query_one("#banner"), "error"), "half-typed text is no cause for alarm"
    assert "^" not in bench.press("\x15mpg ~ hp") and "still showing" not in bench.text
    assert "As in R" in bench.press("\x15") and "still showing" not in bench.text


def test_a_refused_enter_points_at_the_fault_in_place_of_the_completions(app):
    bench = app("mtcars", "mpg ~ wt")
    assert "disp" in typed_and_under(bench.press("f + d"))[1]
    typed, under = typed_and_under(bench.press("\r"))
    assert under == " " * (len(typed) - 1) + "^" and styled(bench.main.query_one("#banner"), "error")


def test_tab_steps_through_the_completions_until_something_is_typed(app):
    bench = app("mtcars", "mpg ~ wt")
    editor = bench.main.editor

    def after(*keys):
        bench.press(*keys)
        spans = (span for line in editor.query_one("LinesView").lines for span in line)
        return editor.text.removeprefix("mpg ~ wt + "), [span.text for span in spans if span.style == CHOSEN]

    assert after("f + d") == ("d", [])
    assert after("\t") == ("disp", ["disp"])
    assert after("\t") == ("drat", ["drat"])
    assert after("", "shift+tab") == ("disp", ["disp"])
    assert after(" + qs\t") == ("disp + qsec", []) and typed_and_under(bench.text)[1] == ""
    assert after(" + zz\t") == ("disp + qsec + zz", [])


def test_the_list_follows_the_text_as_it_is_typed_and_a_cancel_takes_all_of_it_back(app):
    bench = app("mtcars", "mpg ~ wt")
    before = bench.text
    assert "[+] hp" in bench.press("f + hp") and "R² 0.827" in bench.text
    assert "[+] hp" in bench.press(" + "), "the last text that made sense"
    assert bench.press("\x07") == before


def test_a_click_changes_no_model_behind_an_open_editor(app):
    bench = app("mtcars", "mpg ~ wt")
    bench.press("F")
    bench.click("[ ] cyl")
    assert bench.state.formula == "mpg ~ wt" and bench.main.editor.question


def test_a_model_that_fails_is_shown_faint_with_the_way_back(app):
    bench = app("mtcars", "mpg ~ wt")
    tab = bench.main.tab
    assert not any(view.faint for view in tab.following_the_model)
    assert "u undoes the change" in flowed(bench.press("/am\rtl"))
    for view in (tab.coefficients, tab.figures, tab.notes, tab.charts[0]):
        assert view.faint and all(span.style in ("", "dim") for line in view.lines_in_view() for span in line)
    assert "undoes" not in bench.press("u") and not tab.figures.faint and styled(tab.figures, "heading")


def test_a_first_model_that_fails_has_nothing_to_undo_or_to_go_on_showing(app):
    text = flowed(app("mtcars", "mpg ~ zzz").text)
    assert "f edits the formula" in text and "^^^" in text and "still showing" not in text


def test_the_first_star_says_what_the_second_will_do(app):
    bench = app("mtcars", "mpg ~ wt")
    assert "×" not in bench.text
    assert "cyl × …" in bench.press("jj*") and "[*] cyl" in bench.text
    assert "×" not in bench.press("\x1b")


def test_carets_follow_a_long_line_that_scrolls_after_they_were_drawn(app):
    bench = app("mtcars", "mpg ~ wt")
    bench.press("f" + " + hp" * 9 + " + zzz" + " + hp" * 7)
    for scroll in 4, 9:
        bench.main.editor.input.scroll_x = scroll
        typed, under = typed_and_under(bench.settle())
        assert under.index("^") == typed.index("zzz")


@pytest.mark.parametrize("key", "fF=/:vo")
def test_the_end_of_a_text_longer_than_its_line_stays_in_view(app, key):
    bench = app("mtcars", "mpg ~ wt")
    assert "hp + wt + qsec" in bench.press(key + " + hp" * 20 + " + wt + qsec")


def test_completions_keep_their_wide_characters_over_the_tab_bar(app, tmp_path):
    levels = ["プラセボ", "低用量（一日一回）", "高用量（一日二回）"]
    (tmp_path / "trial.csv").write_text("y,g\n" + "".join(f"1,{level}\n" for level in levels), "utf-8")
    bench = app("trial.csv")
    assert typed_and_under(bench.press("Fg == "))[1].split() == [f'"{level}"' for level in levels]
    assert "1 Model" in bench.press("\x07")


def test_a_message_goes_with_the_next_key_even_if_that_was_typed_ahead(app):
    bench = app("mtcars", "mpg ~ wt")
    assert "no order now" not in bench.press("T\rj")
    assert "no order now" in bench.press("T\r")


@pytest.mark.parametrize("start", ["", "a"])
def test_a_refusal_keeps_its_wide_characters_at_the_edges_of_the_panes(app, start):
    name = start + "あいうえおかきくけこさしすせそたちつてとなにぬねのはひふへほ列"
    bench = app("cars", "dist ~ speed", where="dist < 80")
    assert f"'{name}'" in bench.press(f"f + {name}\r")
