"""Panels, new columns, groups, means and validation, by key. Expected figures are R's and fixest's."""

import re

import pandas as pd
from app_kit import flowed, shows

INCOME = "lifeExp ~ log(gdpPercap)"


def test_a_absorbs_and_releases_and_a_large_factor_is_offered_for_absorbing(app):
    bench = app("gapminder", INCOME)
    assert shows(bench.press("a"), "│ log(gdpPercap)", 9.7689585, 0.29653391)
    assert bench.state.formula == f"{INCOME} | country"
    assert re.search(r"\[\|\] country +abs +-1111 ✓", bench.text)
    assert re.search(r"within R² 0\.410", bench.text)
    for release in "a\r":
        bench.press(release)
        assert bench.state.formula == INCOME
        assert "country has 142 levels" in bench.press(" ")
        bench.press("\r")
        assert bench.state.formula == f"{INCOME} | country"
    bench.press("a Add\r")
    assert bench.state.formula == f"{INCOME} + country"


def test_a_lag_asks_for_time_and_unit_and_is_one_step(app):
    bench = app("gapminder", "lifeExp ~ gdpPercap")
    assert "Which column is the time?" in bench.press("/gdp\rtb")
    assert shows(bench.press("year\rcountry\r"), "(lag 1)", 7.5036981e-04)
    assert (bench.state.time, bench.state.unit, len(bench.ui.history.past)) == ("year", "country", 1)
    assert shows(bench.press("\r/life\rtd"), "(Intercept)", 1.6318003)
    assert "no order" in bench.press("uuuT\r\rT(none)\r")
    assert (bench.state.time, bench.state.unit) == ("", "")


def test_several_clusters_and_the_remedy_that_a_note_offers(app):
    bench = app("gapminder", INCOME)
    assert "! remedies" in bench.text
    assert shows(bench.press("!Cluster\r"), "│ log(gdpPercap)", 0.35673437)
    assert shows(bench.press("v\r + year\r"), "│ log(gdpPercap)", 0.44958206)


def test_a_row_excluded_through_a_note_is_tied_to_this_data(app, tmp_path):
    (tmp_path / "d.csv").write_text(
        "y,x\n" + "".join(f"{90 if i == 7 else i + i % 3},{i}\n" for i in range(30))
    )
    bench = app("d.csv", "y ~ x")
    bench.press("!Exclude\r")
    assert bench.state.excluded == {8}
    assert bench.state.stamp


def test_a_new_column_is_previewed_joins_the_list_and_can_be_edited_and_removed(app):
    bench = app("mtcars", "mpg ~ 1")
    assert "ratio: 41.98, 38.26, 40.09" in bench.press("=ratio = hp / wt")  # 110/2.62, 110/2.875, 93/2.32
    assert "no column named 'wtt'" in bench.press("t\r")
    assert bench.state.let == ()
    assert shows(bench.press("\x7f\r\r"), "│ ratio", -0.11600843)
    assert shows(bench.press("= * 10\r"), "│ ratio", -0.011600843)
    assert bench.state.let == (("ratio", "hp / wt * 10"),)
    assert "ratio" not in bench.press("\r=\x15\r")
    assert "in place of the column" in bench.press("=wt = wt * 1000")
    assert "TRUE (13), FALSE (19)" in bench.press("\x15manual = am == 1")


def test_each_group_is_fitted_apart(app):
    bench = app("gapminder", f"{INCOME} + continent")
    text = bench.press("jE")
    assert (bench.state.formula, bench.state.each) == (INCOME, "continent")
    assert shows(text, "Africa", 5.6931738)
    assert shows(text, "Oceania", 10.893849)
    assert "in each continent" in text
    assert shows(bench.press("7"), "log(gdpPercap)", 5.6931738, 9.7183998)
    assert shows(bench.press("llll"), "log(gdpPercap)", 10.893849)
    assert shows(bench.press("3"), "Asia", 6.2541112)
    bench.press("1E")
    assert bench.state.each == ""


def test_counts_and_stack_from_the_palette(app):
    assert shows(app("mtcars", "mpg ~ wt").press(":counts\rcarb\r"), "│ wt", -4.6118702, 0.30726759)
    bench = app("anscombe")
    assert "22 rows" in bench.press(":stack\ry1,y2\r")
    assert "11 rows" in bench.press("u")


def test_means_and_their_options(app):
    bench = app("penguins", "body_mass ~ species * sex")
    assert shows(bench.press(":means\rspecies\r"), "Gentoo", (4679.7414 + 5484.8361) / 2)
    assert shows(bench.press("\rby sex\r"), "Chinstrap", 3938.9706)
    assert "Tukey" in bench.press("\rpairs\r\rtukey\r")
    assert shows(bench.press("\rversus\rAdelie\r"), "female", 3527.2059 - 3368.8356)
    assert "ΔAIC" in bench.press("\x07")


def test_validate_and_step(app):
    assert shows(app("cars", "dist ~ speed").press(":validate\r"), "leave-one-out", 15.697306)
    bench = app("mtcars", "mpg ~ wt + hp + qsec + drat + am")
    assert "Stepwise selection by AIC" in bench.press(":step\rAIC\r")
    assert (bench.state.formula, len(bench.ui.history.past)) == ("mpg ~ wt + qsec + am", 1)
    assert "p-values" in bench.press("1")


def test_tab_8_scores_a_file_and_never_writes_over_it(app, tmp_path):
    (tmp_path / "predictions.csv").write_text("speed\n10\n21\n")
    bench = app("cars", "dist ~ speed")
    assert shows(bench.press("8Spred\t\r"), "21", 65.001489)
    assert "Saved regtui-predictions.csv" in bench.press("ecsv\r\r\r")
    assert list(pd.read_csv("regtui-predictions.csv")[".fitted"].round(6)) == [21.744993, 65.001489]

    (tmp_path / "new.csv").write_text("species\nAdelie\nEmperor\n")
    bench = app("penguins", "body_mass ~ species")
    assert "Emperor" in bench.press("8Snew.csv\r")
    assert re.search(r"Emperor +NA", bench.press("\r"))


def test_the_palette_lists_effects_and_takes_other_folds_and_weights(app):
    assert shows(app("mtcars", "mpg ~ wt | cyl").press(":effects\r"), "6", 29.735212)
    bench = app("mtcars", "mpg ~ wt")
    assert "no factor to take means of" in bench.press(":means\r") and "the key t" in bench.text
    assert "the key =" in flowed(app("mtcars", "mpg ~ cut(wt, 3)").press(":means\r"))
    assert shows(bench.press(":validate\r\r\x15cyl\r"), "folds", 4.551194)
    bench = app("mtcars", "mpg ~ factor(cyl)")
    assert shows(bench.press(":means\r"), "4", 26.66364)
    bench = app("penguins", "body_mass ~ species + sex")
    assert "by their share of the rows" in bench.press(":means\rspecies\r\rproportional\r")
    assert "Averaged equally" in bench.press("\requal\r")


def test_the_palette_offers_a_tabs_own_commands_only_there(app):
    bench = app("mtcars", "mpg ~ wt")
    assert "rename the row" not in bench.press(":row")
    assert "rename the row" in bench.press("\x1b7:row")
