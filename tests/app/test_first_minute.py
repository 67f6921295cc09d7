"""What someone who has read nothing does: arrows, Enter, the mouse and ?. Expected figures are R's."""

import re
import sqlite3

import pandas as pd
import pytest
from app_kit import shows
from textual import events

from regtui.tui.glossary import GLOSSARY
from regtui.views.registry import CHARTS

CODED = "y,x,g\n" + "".join(
    f"{i % 7 + i / 10},{-999 if i % 9 == 4 else 20 + i * 7 % 11},{['north', 'south', 'North'][i % 3]}\n"
    for i in range(30)
)


def test_arrows_and_enter_build_a_model_and_the_hint_stays_until_a_predictor_is_in(app):
    bench = app("cars")
    assert "What do you want to explain?" in bench.text
    assert "What might explain it?" in bench.press("", "down", "enter")
    assert bench.state.formula == "dist ~ 1"
    assert "What do you want to explain?" in bench.press("\r"), "a wrong pick can be taken back"
    text = bench.press("", "enter", "up", "enter")
    assert "What might" not in text
    assert "dist = −17.6 + 3.93·speed" in text
    assert re.search("dist against speed.*Residuals vs fitted.*Normal Q-Q", text)
    assert "What might explain it?" in bench.press("\r")


def test_a_click_on_a_box_picks_the_variable_and_one_on_its_name_only_moves(app):
    bench = app("cars")
    bench.click("dist   ")
    assert (bench.state.formula, bench.main.pane.current) == ("", "dist")
    bench.click("[ ] dist")
    bench.click("[ ] speed")
    assert bench.state.formula == "dist ~ speed"


def test_the_footer_can_be_clicked_and_always_fits(app):
    bench = app("cars", "dist ~ speed")
    bench.click("p pin")
    assert len(bench.ui.pins) == 1
    for keys in "1n2345678":
        assert bench.press(keys).split("\n")[23].endswith("? help  q quit")


@pytest.mark.parametrize("size", [(80, 24), (120, 35), (200, 55)])
def test_no_row_is_left_blank_under_the_variables_or_the_charts(app, size):
    lines = app("cars", "dist ~ speed", size=size).text.split("\n")[: size[1]]
    assert all(lines)
    assert next(number for number, line in enumerate(lines) if "R² 0.651" in line) <= 10


def test_the_list_says_which_variables_help_whether_in_or_out_and_sorts_by_it(app):
    bench = app("mtcars", "mpg ~ wt", size=(80, 31))
    helping = re.findall(r"\] (\w+) .* ✓", bench.text)
    assert helping == ["cyl", "hp", "wt", "qsec", "vs"]
    assert re.findall(r"\[.\] (\w+)", bench.press("s"))[:5] == ["mpg", "wt", "cyl", "hp", "qsec"]
    bench.press("jj ")
    assert bench.state.formula == "mpg ~ wt + cyl"
    assert re.findall(r"\[.\] (\w+)", bench.press("s"))[:3] == ["am", "carb", "cyl"]
    assert re.findall(r"\[.\] (\w+)", bench.press("s"))[:3] == ["model", "mpg", "cyl"]


def test_help_starts_with_the_thing_under_the_cursor(app):
    bench = app("mtcars", "mpg ~ wt")
    bench.press("/hp\r")
    assert "hp: ΔAIC -9.4, so it helps" in bench.press("?").split("\n")[0]
    assert "wt = -5.344" in bench.press("?\tj?").split("\n")[0]
    text = bench.press("?n4llllll?")
    assert re.search(r"\.cooksd = 0\.53\d*, for row 17", text)
    assert GLOSSARY["Cook's D"][:40] in text
    bench.press("G")
    bench.wait_for(lambda: "held-out error" in bench.read())
    assert "Residuals:" in bench.press("2"), "any other key closes the help, and then acts"


def test_a_menus_cursor_can_be_seen(app):
    bench = app("cars", "dist ~ speed")
    bench.press("vj")
    with bench.app._context():
        lit = [all(s.style.reverse for s in bench.app.screen.choice.render_line(y)) for y in range(3)]
    assert lit == [False, True, False]


def test_the_names_of_the_charts_are_whole_and_can_be_clicked(app):
    bench = app("cars", "dist ~ speed")
    words = bench.press("5" + ">" * 9).split("\n")[3].split()
    assert (words[0], words[-1]) == ("‹", "›")
    assert set(words[1:-1]) < set(CHARTS)
    bench.click(words[2])
    assert bench.main.pane.kind == words[2]


def test_the_palette_finds_the_glossary(app):
    assert GLOSSARY["leverage"][:40] in app("cars").press(":leverage\r")


def test_wide_panes_give_intervals_as_numbers_and_on_one_scale(app):
    text = app("gapminder", "lifeExp ~ gdpPercap + pop + year", size=(160, 40)).text
    assert "per SD" in text
    bars = {name: re.search(rf"││ {name} .*?│(.*●)", text)[1] for name in ("gdpPercap", "pop", "year")}
    assert len(bars["gdpPercap"]) > len(bars["year"]) > len(bars["pop"]) > 1  # 6.6, 4.1 and 0.67 years per SD
    assert shows(app("cars", "dist ~ speed", size=(120, 35)).text, "│ speed", 3.096964, 4.767853)


def test_long_names_keep_their_level(app):
    text = app("gapminder", "lifeExp ~ log(gdpPercap) * continent", where="year == 2002").text
    assert shows(text, "Asia", 7.437)
    assert shows(text, "× Americas", -0.107)


def test_the_start_screen_browses_folders_and_has_help(app, tmp_path):
    (tmp_path / "study [b]").mkdir()
    (tmp_path / "study [b]" / "d.csv").write_text("y,x\n1,2\n3,5\n")
    (tmp_path / "notes.docx").write_text("no data")
    bench = app()
    bench.wait_for(lambda: "▸ study [b]" in bench.read())
    assert "notes.docx" not in bench.text
    assert "Open some data" in bench.press("?")
    bench.press("?\t\r")
    bench.wait_for(lambda: "d.csv" in bench.read())
    assert "d.csv · 2 rows" in bench.press("j\r")


def test_a_typed_path_is_completed(app, tmp_path):
    (tmp_path / "study").mkdir()
    (tmp_path / "study" / "wave one.csv").write_text("y,x\n1,2\n3,5\n")
    assert "wave one.csv · 2 rows" in app().press("./stu\t\t\r")


def test_sheets_and_tables_are_listed(app):
    frame = pd.DataFrame({"y": [1, 3, 2], "x": [1, 2, 4]})
    with pd.ExcelWriter("book.xlsx") as book:
        frame.to_excel(book, sheet_name="whole", index=False)
        frame[:2].to_excel(book, sheet_name="part", index=False)
    with sqlite3.connect("study.db") as database:
        frame.to_sql("whole", database, index=False)
        frame[:2].to_sql("part", database, index=False)
    database.close()
    bench = app()
    assert "sheet whole" in bench.press("book.xlsx\r")
    assert "2 rows · part" in bench.press("part\r")
    assert "3 rows · whole" in bench.press("osheet whole\r")
    assert "2 rows · part" in app("study.db").press("part\r")


@pytest.mark.parametrize("formula", ["", "y ~ x"])
def test_the_readers_question_is_a_menu_whose_answer_is_applied(app, tmp_path, formula):
    (tmp_path / "d.csv").write_text(CODED)
    bench = app("d.csv", formula)
    assert "looks like a code" in bench.press("" if formula else "\rj\r")
    assert "27 of 30 rows" in bench.press("\r")
    assert bench.state.origin.na == ("-999",)
    assert "spelt two ways" in bench.press("/g\r\r")
    assert len(re.findall(" g: ", bench.press("Merge\r"))) == 1
    assert re.search(r"\] g +=2", bench.text)
    assert "Press ! for the ways out" in bench.press("u")
    assert len(re.findall(" g: ", bench.press("!apart\r"))) == 2


def test_undo_passes_by_a_question_without_asking_it(app, tmp_path):
    (tmp_path / "d.csv").write_text(CODED)
    bench = app("d.csv", "y ~ 1")
    bench.press("j\r\ruu")
    assert bench.ui.history.past == ()


def test_text_can_be_selected_and_ctrl_c_then_copies_it(app):
    bench = app("cars", "dist ~ speed")
    lines = bench.press("2").split("\n")
    y = next(number for number, line in enumerate(lines) if "Residual standard error" in line)
    bench.mouse(1, y, events.MouseDown)
    bench.mouse(17, y, events.MouseMove, events.MouseUp)
    bench.press("", "ctrl+c")
    assert (bench.app.clipboard.strip(), bench.ended) == ("Residual standard", False)
    bench.press("", "ctrl+c")
    bench.wait_for(lambda: bench.ended)
