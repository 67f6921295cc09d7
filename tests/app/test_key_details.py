"""What keys offer, refuse and remember, beyond their first use."""

import re

import pytest
from app_kit import shows


def footer(text):
    return text.split("\n")[23]


@pytest.mark.parametrize(
    ("formula", "keys", "hint"),
    [
        ("", "", "Enter explain this variable"),
        ("mpg ~ wt", "", "Enter add/remove"),
        ("mpg ~ wt", "n", "x exclude"),
        ("mpg ~ wt", "nx", "x restore"),
        ("mpg ~ wt", "7", "Enter options  → model"),
        ("mpg ~ wt", "8", "Enter type a value"),
        ("mpg ~ wt + hp", "5", "→ predictor"),
        ("mpg ~ wt", "6\t\t", "→ column"),
        ("mpg ~ wt", "f", "Esc cancel"),
    ],
)
def test_the_footer_says_what_a_key_will_do_here(app, formula, keys, hint):
    text = footer(app("mtcars", formula).press(keys))
    assert hint in text and "O resume" not in text


@pytest.mark.parametrize(
    ("formula", "keys", "message"),
    [
        ("mpg ~ wt", "/mpg\rE", "mpg is the response"),
        ("mpg ~ 1 | cyl", "/mpg\r ", "mpg is the response"),
        ("mpg ~ wt", "bnothing\r", "no column named 'nothing'"),
        ("", "wnothing\r", "no column named 'nothing'"),
        ("mpg ~ log(am)", "Fnothing > 1\r", "no column named 'nothing'"),
        ("mpg ~ wt", "vcluster\r\r", "Type the column to cluster by"),
        ("mpg ~ wt", "]", "There are no steps here"),
        ("mpg ~ wt", ":effects\r", "no absorbed effects"),
    ],
)
def test_a_refusal_leaves_the_model_and_the_tab(app, formula, keys, message):
    bench = app("mtcars", formula)
    tab = bench.main.tab
    assert message in bench.press(keys)
    assert not bench.ui.history.past and bench.main.tab is tab


def test_groups_cannot_be_pinned(app):
    assert "cannot be pinned" in app("mtcars", "mpg ~ wt", each="am").press("p")


def test_the_notes_lead_to_their_row_and_their_variable(app, tmp_path):
    (tmp_path / "d.csv").write_text(
        "y,x\n" + "".join(f"{90 if i == 7 else i + i % 3},{i}\n" for i in range(30))
    )
    bench = app("d.csv", "y ~ x")
    bench.press("!Select row 8\r")
    assert bench.ui.row == 7
    bench.press("\x1b")
    assert bench.ui.row is None
    assert ">[+] wt" in app("mtcars", "mpg ~ wt").press("!Go to\r")


def test_the_means_menu_leads_back_from_each_choice(app):
    bench = app("penguins", "body_mass ~ species * sex + bill_len")
    assert "0 levels" not in bench.press(":means\r")
    assert "by species and sex" in bench.press("species\r\rby sex\r")
    assert "by species and sex" not in bench.press("\roverall\r")
    assert "Adjusted means" not in bench.press("\rpairs\r")
    assert "Holm" in bench.press("\rtukey\r\rholm\r")
    assert "Adjusted means" in bench.press("\rmeans\r")
    assert "type III" in bench.press(":anova\rIII\r")


def test_a_file_of_new_rows_is_read_again_each_time_it_is_scored(app, tmp_path):
    bench = app("cars", "dist ~ speed")
    for speed, fitted in (("10", 21.744993), ("21.0", 65.001489)):  # R's
        (tmp_path / "new.csv").write_text(f"speed\n{speed}\n")
        assert shows(bench.press("8Snew.csv\r"), speed[:2], fitted)


def test_the_chart_keys_go_both_ways_and_lead_to_the_fit(app):
    bench = app("mtcars", "mpg ~ wt")
    assert "Residuals vs fitted" in bench.press("2>>")
    assert "mpg against wt" in bench.press("<")
    assert "mpg against wt" in bench.press("2R") and bench.ui.options.segments
    bench.press("\rhistogram\r+")
    assert bench.ui.options.bins == 1 and "more bins" in bench.text


def test_an_export_leaves_a_factor_folded_and_gives_a_program_flat_records(app):
    bench = app("gapminder", "lifeExp ~ country")
    assert "folded" in bench.press("e\x1b")
    bench.press("ecommand\rclip\r")
    assert bench.app.clipboard == "regtui gapminder 'lifeExp ~ country'\n"
    bench.press("6ecsv\rclip\r")
    assert bench.app.clipboard.startswith("column,type,missing,mean")


def test_an_analysis_is_saved_under_its_datas_name_and_never_over_the_last_ones(app):
    bench = app("cars", "dist ~ speed")
    assert "Saved cars.regtui" in bench.press("W\r")
    assert "Enter alone saves mtcars.regtui" in bench.press("omtcars\rW")


def test_a_simulation_opens_with_its_model_and_its_truth(app):
    bench = app()
    assert "Truth: y = 1 + 2·x" in bench.press("sim:line\r")
    assert bench.state.formula == "y ~ x"


def test_undo_leads_back_to_a_model_that_was_only_given_at_the_start(app):
    bench = app("cars", "dist ~ speed")
    assert "dist ~ speed" in bench.press("omtcars\ru")


def test_menus_open_on_what_is_chosen_and_stacked_columns_are_completed(app):
    bench = app("gapminder", "lifeExp ~ pop", time="year", unit="country")
    bench.press("T\r\r")
    assert (bench.state.time, bench.state.unit) == ("year", "country")
    bench = app("anscombe")
    assert "now name and value" in bench.press(":stack\ry1,y\t\t\r")
    assert bench.state.origin.stack == ("y1", "y2")


def test_a_second_new_column_leaves_the_first(app):
    bench = app("mtcars", "mpg ~ 1")
    bench.press("=a = wt\r=\x15b = hp\r")
    assert bench.state.let == (("a", "wt"), ("b", "hp"))
    assert "Made as hp. Numbers." in bench.press("?")


@pytest.mark.parametrize(
    ("formula", "where", "words"),
    [
        ("mpg ~ factor(carb)", "", "Leverage 1: the fit must pass through it."),
        ("mpg ~ wt", "carb < 8", "Not in the fit: it is filtered out, or lacks a value."),
    ],
)
def test_a_row_with_no_influence_to_measure_says_why(app, formula, where, words):
    bench = app("mtcars", formula)
    bench.press("4/Maserati\r")
    bench.press(f"F{where}\r")
    bench.ui.select(30)
    assert re.search(rf"Maserati Bora \(row 31\): mpg 15.*\n.*{words}", bench.press("1"))


def test_a_number_is_found_as_it_is_rounded_and_a_whole_one_exactly(app):
    bench = app("mtcars", "mpg ~ wt")
    bench.press("6\t\t/5.42\r")
    assert bench.ui.row == 15  # its wt is 5.424
    assert "Nothing here contains" in bench.press("/141\r")  # one disp is 140.8


def test_the_headline_shows_how_each_figure_moved(app):
    # R: adding hp takes adjusted R² from 0.7446 to 0.8148, and σ from 3.046 to 2.593.
    bench = app("mtcars", "mpg ~ wt")
    assert "adj 0.815 +0.070  σ 2.59 -0.45" in bench.press("/hp\r ")
    assert "σ 3.05 +0.45" in bench.press(" ")


def test_an_excluded_row_that_the_data_lacks_is_refused_at_the_start(app):
    bench = app("cars", "dist ~ speed", excluded=frozenset({51}))
    assert bench.ended and "51" in str(bench.app.fault)


def test_a_number_of_folds_can_be_typed(app):
    assert "5 folds" in app("cars", "dist ~ speed").press(":validate\r\r\x155\r")
