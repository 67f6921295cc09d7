"""Menus, the start screen's folders, and selected text."""

import pytest
from app_kit import mouse_events
from textual import events


def test_a_menu_has_its_title_and_room_for_its_words_and_a_click_outside_closes_it(app):
    bench = app("mtcars", "mpg ~ wt")
    assert (
        "Standard errors" in bench.press("v") and "Newey–West: rows near in time may be related" in bench.text
    )
    assert "Standard errors" in bench.click("Standard errors")
    assert "Standard errors" not in bench.mouse(0, 0) and bench.state.se == "classical"


def test_the_keys_do_nothing_in_a_menu_with_no_match(app):
    bench = app("mtcars", "mpg ~ wt")
    assert "no match" in bench.press("vzzz", "down", "enter") and bench.app.fault is None


def test_a_menu_of_letters_is_closed_by_any_other_letter_but_not_by_an_arrow(app):
    bench = app("mtcars", "mpg ~ wt")
    assert "Transform wt" in bench.press("/wt\rt", "down") and "type to search" not in bench.text
    assert "Transform wt" not in bench.press("z") and bench.state.formula == "mpg ~ wt"
    assert not bench.main.pane.is_maximized


@pytest.fixture
def folders(tmp_path, monkeypatch):
    for name in "work/inner/a.csv", "work/inner/b.csv", "outside.csv":
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text("y,x\n1,2\n2,3\n4,7\n")
    monkeypatch.chdir(tmp_path / "work")


def test_a_file_above_this_folder_is_reached_by_backspace_and_named_in_full(app, folders, tmp_path):
    bench = app()
    bench.press("\t")
    assert "─ ~/work ─" in bench.wait_for(lambda: "▸ inner" in bench.read())
    assert bench.app.screen.choice.has_class("-resting")
    bench.press("\x7f")
    assert "─ ~ ─" in bench.wait_for(lambda: "outside.csv" in bench.read())
    bench.click("outside.csv")
    assert bench.state.origin.location == str(tmp_path / "outside.csv")


def test_a_on_a_file_opens_its_folder_by_a_short_name(app, folders):
    bench = app()
    bench.press("\t")
    bench.wait_for(lambda: "▸ inner" in bench.read())
    bench.press("\r")
    bench.wait_for(lambda: "a.csv" in bench.read())
    assert "6 rows" in bench.press("ja") and bench.state.origin.location == "inner"


def test_tab_leads_back_from_the_folders_and_escape_quits_if_nothing_is_open(app, folders):
    bench = app()
    assert "galton" in bench.press("\t\tgal") and "gapminder" not in bench.text
    assert "open this path" not in bench.press("\x15")
    assert "Open data, or a lesson" in bench.mouse(0, 0)
    bench.press("\x1b")
    bench.wait_for(lambda: bench.ended)


def test_a_file_that_is_typed_whole_comes_before_a_dataset_that_matches(app, tmp_path):
    (tmp_path / "car").write_text("y,x\n1,2\n2,3\n4,7\n")
    assert "car · 3 rows" in app().press("car\r")


def test_selected_text_is_lit_and_says_how_to_copy_it(app):
    bench = app("mtcars", "mpg ~ wt")
    bench.press("3")
    drag = [*mouse_events(3, 4, events.MouseDown), *mouse_events(8, 5, events.MouseMove, events.MouseUp)]
    assert "Ctrl+C copies" in bench.press("", *drag)
    first, second = ([s.text for s in bench.main.pane.render_line(y) if s.style.reverse] for y in (1, 2))
    assert first[0].startswith("Intercept)") and len(first[0]) > 50 and len(second[0]) < 12
    assert "Ctrl+C" not in bench.click("Tidy")
