"""The public names of the package. The expected figures are R's."""

import pickle

import pandas as pd
import pytest
from pytest import approx

import regtui

COEFFICIENTS = [37.22727011645, -3.87783074240, -0.03177294698]
FIT = ".fitted .se.fit .resid .hat .sigma .cooksd .std.resid"
COLUMNS = {
    "tidy": "term estimate std.error statistic p.value conf.low conf.high",
    "glance": "r.squared adj.r.squared sigma statistic p.value df logLik AIC BIC deviance df.residual nobs",
    "augment": f".row model mpg wt hp {FIT}",
    "anova": "term df sumsq meansq statistic p.value",
    "vif": "term gvif df",
    "tests": "test statistic p.value",
}


@pytest.fixture
def fit():
    return regtui.lm("mpg ~ wt + hp", "mtcars")


@pytest.mark.parametrize("table", COLUMNS)
def test_tables_have_their_published_columns(fit, table):
    assert list(getattr(fit, table)()) == COLUMNS[table].split()


def test_data_may_be_a_name_a_path_a_frame_or_plain_python(tmp_path):
    frame = regtui.load("mtcars")
    frame.to_csv(path := tmp_path / "cars.csv", index=False)
    for data in ("mtcars", path, str(path), frame, frame.to_dict("list"), frame.to_dict("records")):
        assert list(regtui.lm("mpg ~ wt + hp", data).tidy()["estimate"]) == approx(COEFFICIENTS)


def test_load_takes_the_readers_overrides(tmp_path):
    (path := tmp_path / "two.csv").write_text("x;y\n1,234;2\n")
    assert regtui.load(path, decimal=",", sheet=None)["x"].tolist() == [1.234]
    assert regtui.load(path, decimal=".")["x"].tolist() == [1234]


def test_settings_apply_and_none_takes_them_off():
    fit = regtui.lm("mpg ~ wt", "mtcars", where="cyl < 8", weights="hp", drop_rows=[3, 20])
    assert list(fit.tidy()["estimate"]) == approx([38.802790654, -5.904652087])
    wider = fit.update(". ~ . + hp", where=None, weights=None, drop_rows=None, se="HC3")
    assert list(wider.tidy()["std.error"]) == approx([2.229805403436, 0.768519050358, 0.009385137909])
    assert (fit.formula, wider.formula) == ("mpg ~ wt", "mpg ~ wt + hp")


@pytest.mark.parametrize(
    "rows",
    [
        {"speed": 21},
        {"speed": [21]},
        [{"speed": 21}],
        pd.Series({"speed": 21}),
        pd.DataFrame({"speed": [21]}),
    ],
)
def test_predict_takes_rows_in_any_usual_form(rows):
    row = regtui.lm("dist ~ speed", "cars").predict(rows, interval="prediction").iloc[0]
    assert list(row[[".fitted", ".lower", ".upper"]]) == approx([65.00148905, 33.42257364, 96.58040446])


def test_means_slopes_and_contrasts():
    sprays = regtui.lm("count ~ spray", "insectsprays")
    assert list(sprays.means("spray")["estimate"][:3]) == approx([14.5, 15.333333333, 2.083333333])
    assert sprays.contrast("sprayB = sprayF")["p.value"][0] == approx(0.40799, abs=1e-5)
    slopes = regtui.lm("mpg ~ wt * factor(am)", "mtcars").slopes("wt")
    assert list(slopes["estimate"]) == approx([-3.785907533, -3.785907533 - 5.298360492])


def test_neither_the_data_nor_a_result_can_change_a_fit():
    frame = regtui.load("mtcars")
    fit = regtui.lm("mpg ~ wt", frame)
    frame.loc[:, ["mpg", "hp"]] = 0
    rows = fit.augment()
    rows.loc[:, ["mpg", ".resid"]] = 0
    assert fit.augment()["mpg"][0] == 21
    assert list(fit.update("~ . + hp").tidy()["estimate"]) == approx(COEFFICIENTS)


def test_printed_results_are_text_that_has_other_formats(fit):
    table = regtui.compare(fit.update(". ~ wt"), fit, labels=["small", "large"])
    assert "F(1, 29) = 12.38" in table and repr(table) == str(table) == pickle.loads(pickle.dumps(table))
    assert "\\toprule" in table.to("latex") and "large" in table.to("html")
    assert list(fit.summary().frame()["estimate"]) == approx(COEFFICIENTS)
    assert "<svg" in fit.plot("qq").to("svg") and fit.report().startswith("<!DOCTYPE html>")


@pytest.mark.parametrize(
    ("mistake", "said"),
    [
        (lambda fit: regtui.lm(regtui.load("cars"), "dist ~ speed"), "formula comes first"),
        (lambda fit: regtui.lm("y ~ x", 3), "type int"),
        (lambda fit: regtui.lm("y ~ x", {}), "no columns"),
        (lambda fit: regtui.lm("y ~ x", {"y": [1, 2], "x": [1]}), "do not make a table"),
        (lambda fit: regtui.lm("dist ~ speed", regtui.load("cars").head(0)), "no rows"),
        (lambda fit: fit.update(". ~ wtt"), "Did you mean 'wt'"),
        (lambda fit: fit.update(weights=[1, 2]), "Put them in a column"),
        (lambda fit: fit.update(level=95), "give 0.95"),
        (lambda fit: fit.update(level=0.01), "Give 0.99"),
        (lambda fit: fit.update(drop_rows=[True, True]), "use where="),
        (lambda fit: fit.update(weight="hp"), "Did you mean 'weights'"),
        (lambda fit: fit.anova(type=4), "type 4"),
        (lambda fit: fit.contrast(3), "must be text"),
        (lambda fit: fit.predict({"wt": 3}), "no value for hp"),
        (lambda fit: fit.plot("residual"), "Did you mean 'residuals'"),
        (lambda fit: fit.show("anova", typ=2), "Did you mean 'type'"),
        (lambda fit: fit.code("julia"), "r, python"),
        (lambda fit: regtui.compare([fit]), "one fit or more"),
    ],
)
def test_a_mistake_is_a_user_error_that_shows_the_way_out(fit, mistake, said):
    with pytest.raises(regtui.UserError, match=said):
        mistake(fit)


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda fit: regtui.lm("mpg ~ wt", "mtcars", wieghts="cyl"), "Did you mean 'weights'"),
        (lambda fit: fit.each(""), "needs a column"),
        (lambda fit: fit.predict({"wt": [3], "cyl": [4]}, interval="pred"), "no 'pred' interval"),
        (lambda fit: fit.predict({"wt": ["2024-01-01"], "cyl": [4]}), "but dates in the new rows"),
        (lambda fit: fit.step("aicc"), "no criterion"),
        (lambda fit: fit.means(average="x"), "no 'x' average"),
        (lambda fit: fit.means("cyl", by="cyl"), "not another predictor"),
        (lambda fit: fit.contrast(), "no hypothesis"),
        (lambda fit: fit.contrast("1 = 1"), "says nothing about the coefficients"),
        (lambda fit: fit.show("tidy").to("docx"), "is not text"),
        (lambda fit: fit.show("words").frame(), "no table here"),
        (
            lambda fit: regtui.compare(fit, regtui.lm("dist ~ speed", "cars"), common_rows=True),
            "different data",
        ),
    ],
)
def test_a_wrong_request_names_its_cause(call, said):
    with pytest.raises(regtui.UserError, match=said):
        call(regtui.lm("mpg ~ wt + factor(cyl)", "mtcars"))
