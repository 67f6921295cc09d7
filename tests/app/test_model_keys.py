"""The keys that change the model. Expected figures are R's."""

import re

import pytest
from app_kit import WALK, shows
from textual import events
from textual.events import Paste


@pytest.mark.parametrize(
    ("formula", "keys", "expected"),
    [
        ("", "/mpg\ry", "mpg ~ 1"),
        ("mpg ~ wt", "/hp\r ", "mpg ~ wt + hp"),
        ("mpg ~ wt * hp + am", "/hp\r ", "mpg ~ wt + am"),
        ("mpg ~ wt + hp", "/hp\ry", "hp ~ wt"),
        ("mpg ~ log(wt)", "/wt\r*/am\r*", "mpg ~ log(wt) * am"),
        ("mpg ~ wt", "/wt\r*\x07/am\r*", "mpg ~ wt"),
        ("mpg ~ wt * am", "/wt\rtl", "mpg ~ log(wt) * am"),
        ("mpg ~ wt", "/mpg\rtr", "sqrt(mpg) ~ wt"),
        ("mpg ~ wt", "/wt\rtq", "mpg ~ wt + I(wt^2)"),
        ("mpg ~ wt", "/hp\rtn", "mpg ~ wt + ns(hp, 3)"),
        ("mpg ~ wt", "/wt\rtc/hp\rts/cyl\rtf", "mpg ~ center(wt) + scale(hp) + factor(cyl)"),
        ("mpg ~ ns(wt, 3)", "/wt\rto", "mpg ~ wt"),
        ("mpg ~ wt", "/wt\rt#tl", "mpg ~ log(as.numeric(wt))"),
        ("mpg ~ cyl", "/cyl\rr8\r", 'mpg ~ relevel(factor(cyl), "8")'),
        ("mpg ~ wt", "i", "mpg ~ wt - 1"),
        ("mpg ~ .", "/carb\r ", "mpg ~ cyl + disp + hp + drat + wt + qsec + vs + am + gear"),
        ("mpg ~ wt + hp", "5ltl", "mpg ~ wt + log(hp)"),
        ("mpg ~ wt", "2 ", "mpg ~ wt"),
        ("mpg ~ wt", "f + qs\t\r", "mpg ~ wt + qsec"),
        ("mpg ~ wt", "f\x15hp ~ d\t\t\r", "hp ~ drat"),
        ("mpg ~ wt", "f + hp\x17am\r", "mpg ~ wt + am"),
        ("mpg ~ wt", "f + hp\x07", "mpg ~ wt"),
        ("mpg ~ wt", ":intercept\r:undo\r:redo\r", "mpg ~ wt - 1"),
    ],
)
def test_keys_write_the_formula(app, formula, keys, expected):
    bench = app("mtcars", formula)
    bench.press(keys)
    assert bench.state.formula == expected
    assert bench.text.split("\n")[1].strip() == expected


def test_the_walk_ends_with_three_pins_to_compare(app):
    bench = app("gapminder")
    assert "What do you want to explain?" in bench.text
    assert "Excluded. The fit without it expects" in bench.press(WALK)
    assert bench.state.excluded == {11}
    assert [pin.formula.removeprefix("lifeExp ~ ") for pin in bench.ui.pins] == [
        "gdpPercap",
        "log(gdpPercap)",
        "log(gdpPercap) * continent",
    ]
    assert re.search(r"Asia vs Africa +7\.437", bench.press("7"))


def test_aic_changes_and_moves_compare_only_like_with_like(app):
    bench = app("mtcars", "mpg ~ wt")  # AIC: 208.76 alone, 166.03 with wt, 156.65 with hp too
    assert re.search(r"hp +# +-9\.4 ✓", bench.text)
    assert re.search(r"wt +# +-43 ✓", bench.text)
    assert re.search(r"model +32 +[┃ ]│", bench.text), "a term that saturates the model has no ΔAIC"
    assert re.search(r"R² 0\.827 \+0\.074 .* AIC 156\.7 -9\.4", bench.press("/hp\r "))
    assert re.search(r"R² 0\.\d+  adj 0\.\d+  σ [\d.]+ \+", bench.press("i"))
    for keys in ("u/mpg\rtl", "unx", "uwcyl\r"):
        assert re.search(r"R² [\d.]+  adj [\d.]+  σ [\d.]+  AIC -?[\d.]+ ─", bench.press(keys))


def test_typing_refits_and_a_fault_keeps_the_last_good_model(app):
    bench = app("mtcars", "mpg ~ wt")
    assert shows(bench.press("f + hp"), "wt", -3.87783)
    lines = bench.press("x").split("\n")
    assert "still showing mpg ~ wt + hp" in lines[0]
    assert (lines[1].index("hpx"), lines[2].strip()) == (lines[2].index("^"), "^^^")
    assert shows(bench.text, "wt", -3.87783)
    assert "Did you mean 'hp'?" in bench.press("\r")
    assert bench.state.formula == "mpg ~ wt"
    bench.press("\x7f\r")
    assert shows(bench.press("u"), "wt", -5.344472)


def test_a_fault_in_the_first_formula_is_pointed_at_and_can_be_mended(app):
    bench = app("cars", "dist ~ sped")
    assert re.search(r"dist ~ sped\n.*│ +\^{4}", bench.text)
    assert "Did you mean 'speed'?" in bench.text
    assert "3.932" in bench.press("f\x7fed\r")


def test_a_transform_that_fails_can_be_mended_by_a_filter(app):
    bench = app("mtcars", "mpg ~ wt + am")
    assert "log(am) is infinite or undefined in 19 rows" in bench.press("/am\rtl")
    assert bench.main.tab.coefficients.faint
    assert "13 of 32 rows" in bench.press("Fam > 0\r")
    assert not bench.main.tab.coefficients.faint


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("tl", "species is text"),
        ("x", "No row is selected"),
        ("Fyear == 1\r", "No row passes"),
        ('Fspecies == "Gentoo"\r', "only one level"),
        ("w-year\r", "negative"),
        ("vcluster\rnothing\r", "no column named 'nothing'"),
        ("vHAC\r999\r", "fewer lags than rows"),
        ("cwhat = 1\r", "what"),
        ("+", "no value to change"),
    ],
)
def test_a_refusal_says_why_and_changes_nothing(app, keys, message):
    bench = app("penguins", "body_mass ~ species")
    assert message in bench.press(keys)
    assert not bench.ui.history.past


def test_a_response_of_text_is_the_share_of_the_level_that_is_picked(app):
    bench = app("penguins", "body_mass ~ species")
    assert re.search(r"species is text.*Gentoo +124 rows", bench.press("y"), re.DOTALL)
    assert shows(bench.press("Gentoo\r"), "(Intercept)", 124 / 344)
    assert bench.state.formula == 'I(species == "Gentoo") ~ 1'


def test_text_of_very_many_levels_is_no_response(app):
    bench = app("gapminder")
    assert "the response needs numbers" in bench.press("/country\ry")
    assert not bench.state.formula


def test_a_filter_completes_levels(app):
    bench = app("penguins", "body_mass ~ sex")
    assert '"Adelie"  "Chinstrap"  "Gentoo"' in bench.press("Fsp\t == ")
    bench.press("g\t\r")
    assert bench.state.where == 'species == "Gentoo"'


def test_a_pasted_line_break_does_not_turn_a_formula_into_commands(app):
    bench = app("mtcars")
    bench.press("f", Paste("mpg ~ wt +\n qsec\n"), "enter")
    assert (bench.state.formula, bench.ended) == ("mpg ~ wt +  qsec", False)


def test_the_row_cursor_walks_down_cooks_distance_and_excludes(app):
    bench = app("cars", "dist ~ speed")
    assert "studentised +3.18 · D 0.34 · DFBETAS speed +0.77, (Intercept) -0.58" in bench.press("n")
    assert "row 23" in bench.press("n")
    assert "row 49" in bench.press("N")
    assert "3.640" in bench.press("x")
    assert re.search(r">x +49 +120", bench.press("4"))
    assert "⊗" in bench.press("5")
    assert "3.932" in bench.press("1x")


def test_errors_weights_level_and_contrasts(app):
    assert shows(app("mtcars", "mpg ~ wt").press("wcyl\r"), "wt", -4.909)
    assert shows(app("cars", "dist ~ speed").press("vHC3\r3"), "speed", 3.932409, 0.4275372)
    assert shows(app("cars", "dist ~ speed").press("vlevel\r90%\r3"), "speed", 3.235501, 4.629317)
    assert "clustered by cyl (3 clusters)" in app("mtcars", "mpg ~ wt").press("vcluster\rcyl\r3")
    assert re.search(
        r"sprayB = sprayF +-1\.333", app("insectsprays", "count ~ spray").press("csprayB = sprayF")
    )


def test_pins_are_undone_like_any_change_and_can_be_returned_to(app):
    bench = app("mtcars", "mpg ~ wt")
    assert "F(1, 29) = 12.38" in bench.press("p/hp\r pp7")
    bench.press("P")
    assert [pin.formula for pin in bench.ui.pins] == ["mpg ~ wt"]
    bench.press("u\r(1)\r")
    assert (len(bench.ui.pins), bench.state.formula) == (2, "mpg ~ wt")


def test_the_menu_of_transforms_says_which_are_not_for_text(app):
    bench = app("penguins", "body_mass ~ species + bill_len")
    text = bench.press("/species\rt")
    assert "not for text" in text and "log(species)" not in text and "factor(species)" in text
    assert "not for text" not in bench.press("\x1b/bill_len\rt")


def test_escape_and_a_letter_that_come_together_are_two_keys(app):
    bench = app("mtcars", "mpg ~ wt")
    bench.press("v", events.Key("alt+p", "p"))
    assert bench.app.screen is bench.main and len(bench.ui.pins) == 1


def test_a_click_on_the_notes_offers_their_remedies(app):
    bench = app("gapminder", "lifeExp ~ log(gdpPercap)")
    assert "Cluster the errors by country" in bench.click("Rows of one country")


def test_columns_that_cannot_be_stacked_leave_the_data_as_it_was(app):
    bench = app("penguins", "body_mass ~ species")
    before = bench.state
    assert "no column named 'beak'" in bench.press(":stack\rbill_len,beak\r")
    assert bench.state == before


def test_a_date_is_completed_in_quotes(app, tmp_path):
    (path := tmp_path / "days.csv").write_text("y,day\n1,2024-03-01\n2,2024-03-01\n4,2024-04-01\n")
    bench = app(path, "y ~ 1")
    bench.press("Fday == \t\r")
    assert bench.state.where == 'day == "2024-03-01"'


def test_a_point_is_moved_along_the_predictor_that_the_chart_shows(app):
    bench = app("mtcars", "mpg ~ wt + hp")
    assert "wt →" in bench.press("5")
    assert "hp →" in bench.press("l")
    assert "hp →" in bench.press("m") and "what if" in bench.text


@pytest.mark.parametrize(
    ("typed", "level"), [("0.9", 0.9), ("99", 0.99), ("0.5%", 0.005), ("high", 0.95), ("0.1", 0.95)]
)
def test_a_level_is_a_share_or_a_percentage(app, typed, level):
    bench = app("cars", "dist ~ speed")
    bench.press(f"vlevel\r{typed}\r")
    assert bench.state.level == level


def test_unpinning_takes_the_model_in_hand_or_else_the_last_pin(app):
    bench = app("mtcars", "mpg ~ wt")
    assert "No model is pinned" in bench.press("P")
    assert "Unpinned (1) mpg ~ wt + hp" in bench.press("f + hp\rpipiP")
    assert "Unpinned (1) mpg ~ wt + hp - 1" in bench.press("P")
    assert bench.ui.pins == ()


@pytest.mark.parametrize("keys", ["i", "n", "p", "v", "c", "S", ":validate\r", ":step\r", ":means\r"])
def test_a_key_that_needs_a_model_says_how_to_make_one(app, keys):
    assert "There is no model yet" in app("cars").press(keys)


def test_a_name_in_backticks_is_completed(app, tmp_path):
    (tmp_path / "d.csv").write_text("my y,my x\n1,2\n2,3\n4,4\n")
    bench = app("d.csv")
    bench.press("f`my y` ~ `my x\t\r")
    assert bench.state.formula == "`my y` ~ `my x`"


def test_a_contrast_that_the_model_has_lost_is_reported_and_the_summary_stays(app):
    text = app("mtcars", "mpg ~ wt + hp").press("chp = 0\rf\x15mpg ~ wt\r")
    assert "The contrast no longer fits" in text and shows(text, "wt", -5.344472)


@pytest.mark.parametrize("keys", ["j\r", "f + x\r"])
def test_a_column_with_a_code_for_missing_raises_its_question_as_it_joins(app, tmp_path, keys):
    (tmp_path / "d.csv").write_text("y,x\n" + "".join(f"{i % 7},{i if i % 9 else -999}\n" for i in range(30)))
    bench = app("d.csv", "y ~ 1")
    assert "Treat -999 as missing" in bench.press(keys)
    assert "26 of 30 rows" in bench.press("\r")


def test_other_data_starts_with_no_row_selected_and_no_interaction_half_made(app):
    bench = app("cars", "dist ~ speed")
    bench.press("omtcars\rf\x15mpg ~ wt\ruuUUn/wt\r*uu")
    assert (bench.state.origin.location, bench.ui.row, bench.ui.crossing) == ("cars", None, "")


def test_after_a_change_of_model_the_ranking_of_rows_starts_again(app):
    bench = app("cars", "dist ~ speed")
    assert "row 49" in bench.press("nniin")


def test_a_notes_key_is_left_out_rather_than_cut_by_the_count_of_other_notes(app):
    bench = app("gapminder", "lifeExp ~ log(gdpPercap) | country + year")
    assert "2.5 times as large. +2 on tab 2" in bench.text
