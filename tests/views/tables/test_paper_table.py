"""Models side by side. The figures are R's."""

import csv
import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import regtui
from regtui.data.origin import Origin
from regtui.render.journal import journal_parts
from regtui.render.lines import Viewport, to_string
from regtui.render.terminal.text import render
from regtui.session.state import State
from regtui.session.table_settings import TableSettings
from regtui.session.workspace import Workspace
from regtui.views.blocks import Journal, Prose, Table
from regtui.views.registry import VIEWS, Options
from regtui.views.tables.report import everything

CARS = ("mpg ~ wt", "mpg ~ wt + hp")


def analyses_of(data, *models):
    workspace, base = Workspace(), State(Origin(str(data)))
    states = [replace(base, **({"formula": model} if isinstance(model, str) else model)) for model in models]
    return [workspace.analyse(state) for state in states]


def journal_of(data, *models, settings=None, **choices):
    first, *others = analyses_of(data, *models)
    return VIEWS["compare"](first, Options(others=tuple(others), table=settings or TableSettings(**choices)))[
        0
    ]


def rows_of(journal):
    """By name; what stands below an estimate is under the name and a colon."""
    parts, rows, name = journal_parts(journal), {}, ""
    for first, *cells in (*parts.body, *parts.foot):
        name = first or name + ":"
        rows[name] = [cell.strip() for cell in cells]
    return rows


def names_of(journal):
    return [row.name for row in journal.coefficients]


def test_the_usual_table():
    rows = rows_of(journal_of("mtcars", *CARS))
    assert rows["wt"] == ["-5.344***", "-3.878***"] and rows["wt:"] == ["(0.559)", "(0.633)"]
    assert rows["hp"] == ["", "-0.0318**"] and rows["N"] == ["32", "32"] and rows["R²"] == ["0.753", "0.827"]
    assert list(rows)[4:8] == ["(Intercept)", "(Intercept):", "N", "R²"]


@pytest.mark.parametrize(
    ("below", "cell", "legend"),
    [
        ("ci", "[-5.172, -2.584]", "95% confidence"),
        ("t", "(-6.13)", "t statistics"),
        ("p", "(<0.001)", "p-values"),
    ],
)
def test_what_stands_below(below, cell, legend):
    journal = journal_of("mtcars", *CARS, below=below)
    assert rows_of(journal)["wt:"][1] == cell and legend in journal.footer[0]


def test_digits_stars_and_stats():
    journal = journal_of(
        "mtcars", CARS[1], digits=2, stars=(0.1, 0.05, 0.01), stats=("BIC", "n", "r.squared")
    )
    rows = rows_of(journal)
    assert rows["hp"] == ["-0.03***"]  # p = 0.00145
    assert list(rows.items())[-3:] == [("BIC", ["162.52"]), ("N", ["32"]), ("R²", ["0.83"])]
    assert journal_parts(journal).notes[0] == "*** p < 0.01, ** p < 0.05, * p < 0.1"
    assert "*" not in str(journal_parts(journal_of("mtcars", *CARS, stars=())))
    with pytest.raises(regtui.UserError, match=r"Did you mean 'r\.squared'"):
        journal_of("mtcars", *CARS, stats=("r.squard",))


@pytest.mark.parametrize(
    ("choices", "names"),
    [
        ({"keep": ("hp", "wt")}, ["hp", "wt"]),
        ({"keep": ("cyl",)}, ["cyl: 6 vs 4", "cyl: 8 vs 4"]),
        ({"keep": ("factor(cyl)8", "hp:wt")}, ["cyl: 8 vs 4", "wt × hp"]),
        ({"keep": ("wt*",), "drop": ("wt",)}, ["wt × hp"]),
        ({"drop": ("factor(cyl)", "(Intercept)", "*hp")}, ["wt"]),
        ({"keep": ("wt", "cyl"), "rename": (("wt", "Weight"), ("cyl", "Cylinders"), ("factor(cyl)8", "V8"))},
         ["Weight", "Cylinders: 6 vs 4", "V8"]),
    ],
)  # fmt: skip
def test_choosing_and_naming_terms(choices, names):
    assert names_of(journal_of("mtcars", "mpg ~ wt", "mpg ~ wt * hp + factor(cyl)", **choices)) == names


@pytest.mark.parametrize("choices", [{"keep": ("wtt",)}, {"drop": ("wtt",)}, {"rename": (("wtt", "W"),)}])
def test_a_misspelt_term_is_refused(choices):
    with pytest.raises(regtui.UserError, match="Did you mean 'wt'"):
        journal_of("mtcars", *CARS, **choices)


def test_rows_are_hidden_named_and_moved_by_key():
    keys = [row.key for row in journal_of("mtcars", *CARS).rows]
    settings = TableSettings().moving("hp", -1, keys).hiding("(Intercept)").naming("wt", "Weight")
    settings = settings.hiding(keys[3]).hiding("a row of a model since removed")
    journal = journal_of("mtcars", *CARS, settings=settings)
    assert [row.name for row in journal.rows][:3] == ["hp", "Weight", "R²"]
    restored = settings.with_every_row().naming("wt", "").moving("hp", 1, ["hp", "wt", "(Intercept)"])
    assert names_of(journal_of("mtcars", *CARS, settings=restored)) == ["wt", "hp", "(Intercept)"]


def test_a_factor_of_many_levels_is_yes_or_no_but_csv_keeps_it():
    models = "lifeExp ~ year", "lifeExp ~ year + country"
    journal = journal_of("gapminder", *models)
    assert names_of(journal) == ["year", "(Intercept)"] and rows_of(journal)["country effects"] == [
        "No",
        "Yes",
    ]
    assert len(journal.records.columns["term"]) == 2 + 143
    assert "countryAlbania" in journal.records.columns["term"]
    assert len(journal_of("gapminder", *models, keep=("country",)).coefficients) == 141
    assert journal_of("gapminder", *models, keep=("year",)).effects
    assert not journal_of("gapminder", *models, drop=("country",)).effects
    assert (
        journal_of("gapminder", *models, rename=(("country", "Country FE"),)).effects[0].name == "Country FE"
    )
    assert not journal_of("gapminder", "lifeExp ~ factor(year)").effects  # twelve levels


def test_columns_say_how_they_differ():
    other = {"formula": "log(mpg) ~ wt", "se": "cluster:cyl", "label": "Logged", "where": "hp < 300"}
    journal = journal_of("mtcars", "mpg ~ wt", other)
    assert journal_parts(journal).head == [["", "(1)", "Logged"], ["Response", "mpg", "log(mpg)"]]
    assert rows_of(journal)["Standard errors"] == ["classical", "by cyl"]
    assert any(line.startswith("Logged: ") and "hp < 300" in line for line in journal.footer)
    assert "Standard errors" not in rows_of(journal_of("mtcars", *CARS))


def test_an_aliased_term_is_explained_and_no_figure_is_na():
    journal = journal_of("mtcars", "mpg ~ 1", {"formula": "mpg ~ wt + I(2 * wt) + hp", "se": "cluster:am"})
    assert rows_of(journal)["2 * wt"] == ["", "—"] and "NA" not in str(journal_parts(journal))
    assert any("aliased in (2)" in line and "2 * wt" in line for line in journal.footer)


def test_coefficients_that_share_a_name_stay_apart():
    random = np.random.default_rng(1)
    data = pd.DataFrame({"arm": list("ABC") * 9, "armB": random.normal(size=27), "y": random.normal(size=27)})
    fits = [regtui.lm(formula, data) for formula in ("y ~ arm", "y ~ armB", "y ~ arm + armB")]
    table = regtui.compare(*fits).to("markdown")
    filled = {
        cells[1].strip(): [bool(cell.strip()) for cell in cells[2:5]]
        for cells in (line.split("|") for line in table.splitlines() if line.startswith("| arm"))
    }
    assert filled["arm: B vs A"] == [True, False, True] and filled["armB"] == [False, True, True]
    assert len(list(csv.reader(io.StringIO(regtui.compare(*fits).to("csv"))))) == 1 + 3 + 2 + 4


def test_only_the_same_quantity_shares_a_row():
    other_reference = {"formula": "mpg ~ factor(cyl)", "where": "cyl > 4"}
    assert "cyl: 8 vs 6" in names_of(journal_of("mtcars", "mpg ~ factor(cyl)", other_reference))
    slopes = names_of(journal_of("mtcars", "mpg ~ wt + wt:factor(am)", "mpg ~ wt:factor(am)"))
    assert {"wt × am (1 vs 0)", "wt × am (1)"} <= set(slopes)
    assert len(names_of(journal_of("mtcars", "mpg ~ wt * hp", "mpg ~ hp * wt"))) == 4


def test_the_report_covers_every_model():
    first, second = analyses_of("mtcars", CARS[0], {"formula": CARS[1], "label": "Both"})
    blocks = VIEWS["report"](first, Options(others=(second,)))
    headings = [block.text for block in blocks if isinstance(block, Prose) and block.role == "heading"]
    assert {"(1)  mpg ~ wt", "Both  mpg ~ wt + hp"} <= set(headings) and isinstance(blocks[1], Journal)
    assert headings.count("To repeat this") == 2


def test_the_f_row_has_its_own_stars_and_labels_must_match_the_models():
    assert rows_of(journal_of("mtcars", "mpg ~ wt", "qsec ~ wt"))["F"] == ["91.38***", "0.94"]
    with pytest.raises(regtui.UserError, match="1 model but 2 labels"):
        regtui.compare(regtui.lm(CARS[0], "mtcars"), labels=["a", "b"])


def test_different_rows_get_a_way_out():
    models = "body_mass ~ flipper_len", "body_mass ~ flipper_len + sex"
    journal = journal_of("penguins", *models)
    assert "--common-rows" in journal.advice and journal.remedies[0].option == "common-rows"
    assert not journal_of("mtcars", "mpg ~ wt", "hp ~ wt").advice


def test_common_rows_bring_the_f_test_back():
    journal = journal_of(
        "penguins", "body_mass ~ flipper_len", "body_mass ~ flipper_len + sex", common_rows=True
    )
    rows = rows_of(journal)
    assert rows["N"] == ["333", "333"] and rows["flipper_len"][0] == "50.153***" and not journal.advice
    assert "(2) against (1): F(1, 330) = 74.35, p = 2.8e-16." in journal.footer


def test_the_held_out_error():
    assert rows_of(journal_of("mtcars", *CARS))["Held-out RMSE"][1] == "2.775"
    records = journal_of("mtcars", CARS[1], stats=("held.out",)).records
    assert records.columns["held.out"] == pytest.approx([2.7754857] * 3)


def test_absorbed_effects_are_yes_or_no():
    journal = journal_of("mtcars", "mpg ~ wt + gear", "mpg ~ wt + factor(cyl)", "mpg ~ wt | cyl + gear")
    rows = rows_of(journal)
    assert rows["cyl effects"] == ["No", "Yes", "Yes"] and rows["gear effects"] == ["No", "No", "Yes"]
    assert rows["wt"][2] == "-3.436***" and rows["Within R²"] == ["", "", "0.398"]
    assert rows["gear"][0] and rows["cyl: 8 vs 4"][1] and not rows["(Intercept)"][2]


def test_one_grouping_has_one_row_and_another_has_its_own():
    models = "lifeExp ~ factor(country)", "lifeExp ~ cut(year, 3)", "lifeExp ~ pop | country + year"
    assert [list(row.cells) for row in journal_of("gapminder", *models).effects] == [
        ["Yes", "No", "Yes"],
        ["No", "No", "Yes"],
    ]


def test_named_columns_that_differ_stay_apart():
    models = [{"formula": "mpg ~ z", "let": (("z", text),)} for text in ("wt", "hp", "wt")]
    rows = rows_of(journal_of("mtcars", *models))
    assert rows["z [1]"] == ["-5.344***", "", "-5.344***"] and rows["z [2]"] == ["", "-0.068***", ""]


def test_groups_are_columns():
    journal = journal_of("mtcars", {"formula": "mpg ~ wt", "each": "cyl"}, digits=1)
    assert rows_of(journal)["N"] == ["11", "7", "14"] and rows_of(journal)["wt"][0] == "-5.6*"


def printed(journal, width=80):
    return to_string(render([journal], Viewport(width))).split("\n")


def test_long_figures_give_way_before_names_wrap_or_the_table_splits():
    models = [
        f"lifeExp ~ log(gdpPercap){more}" for more in ("", " + continent", " + continent + year", " + pop")
    ]
    lines = printed(journal_of("gapminder", *models))
    assert any(line.startswith("continent: Americas vs Africa ") for line in lines)
    continents = ("Africa", "Americas", "Asia", "Europe", "Oceania")
    each = [{"formula": models[0], "where": f"continent == '{name}'"} for name in continents]
    assert sum(line.startswith("Response") for line in printed(journal_of("gapminder", *each))) == 1


def test_large_clustered_models_get_the_held_out_error_only_on_request(monkeypatch):
    model = {"formula": "mpg ~ wt", "se": "cluster:carb"}
    assert "Held-out RMSE" in rows_of(journal_of("mtcars", model))
    monkeypatch.setattr(
        "regtui.views.tables.several.compare.MOST_REFITTED", 63
    )  # it has 32 rows and 2 coefficients
    assert "Held-out RMSE" not in rows_of(journal_of("mtcars", model))
    assert "Held-out RMSE" in rows_of(journal_of("mtcars", model, stats=("held.out",)))
    assert "Held-out RMSE" in rows_of(journal_of("mtcars", "mpg ~ wt"))


def test_each_column_names_its_kind_of_errors():
    journal = journal_of("mtcars", "mpg ~ wt", {"formula": "mpg ~ wt", "se": "HC3"})
    assert rows_of(journal)["Standard errors"] == ["classical", "HC3"]


def test_a_small_statistic_keeps_its_digits_beside_a_large_one():
    table = Table({"statistic": np.array([0.3641, 15137.5])})
    assert [line.strip() for line in printed(table)[1:]] == ["0.364", "15137.500"]


def test_the_summary_tab_shows_each_group_and_not_the_pooled_model():
    (analysis,) = analyses_of("mtcars", {"formula": "mpg ~ wt", "each": "am"})
    blocks = everything(analysis, Options(small=True))
    assert [len(block.labels) for block in blocks if isinstance(block, Journal)] == [2]


def test_common_rows_leave_out_what_one_model_drops_as_alone_in_its_level():
    journal = journal_of("mtcars", "mpg ~ wt", "mpg ~ wt | carb", common_rows=True)
    assert rows_of(journal)["N"] == ["30", "30"] and rows_of(journal)["wt"][0] == "-5.349***"
    assert "(2) against (1): F(3, 25) = 1.020, p = 0.401." in journal.footer


def test_a_ranking_of_only_some_models_names_them():
    assert journal_of("mtcars", *CARS).footer[-1] == "Lowest AIC: (2); then (1) +9.4."
    assert journal_of("mtcars", *CARS, "qsec ~ wt").footer[-1].startswith("Lowest AIC of (1), (2): (2);")


def test_rows_are_hidden_by_rs_name():
    journal = journal_of("mtcars", "mpg ~ factor(cyl)", hidden=("factor(cyl)6",))
    assert names_of(journal) == ["cyl: 8 vs 4", "(Intercept)"]


def test_large_estimates_give_up_decimals_before_names_wrap():
    columns = {"estimate": np.array([-1376.124, -26.924]), "std.error": np.array([38.218, 45.425])}
    lines = printed(Table({"contrast": ["Adelie - Gentoo", "Adelie - Chinstrap"], **columns}), width=39)
    assert [line.split()[-2:] for line in lines[1:]] == [["-1376.1", "38.2"], ["-26.9", "45.4"]]


def test_a_column_keeps_one_precision_where_the_sizes_allow():
    # R: coef(lm(body_mass ~ flipper_len * species + sex, penguins))
    table = regtui.compare(regtui.lm("body_mass ~ flipper_len * species + sex", "penguins"))
    assert all(number in table for number in ("-60.018", "927.837", "-1066.465"))
