"""Notes speak up about a real fault, and keep quiet about a sound model."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import regtui
from regtui.model.diagnostics.assumptions import verdicts
from regtui.model.diagnostics.influence import next_influential


def sound(rows, chance):
    x, z, noise = chance.normal(size=(3, rows))
    skewed = chance.lognormal(size=rows)
    return pd.DataFrame({"x": x, "z": z, "skewed": skewed, "g": np.arange(rows) % 2 == 0, "e": noise})


@pytest.mark.parametrize(
    ("number", "expected"),
    [(1, []), (2, ["curve along x2"]), (3, ["An outlier: row 3"]), (4, ["Leverage 1 at row 8"])],
)
def test_anscombes_quartet(number, expected):
    notes = regtui.lm(f"y{number} ~ x{number}", "anscombe").notes()
    assert len(notes) == len(expected)
    assert all(words in note for words, note in zip(expected, notes, strict=True))


@pytest.mark.parametrize(
    ("rows", "formula"),
    [(11, "I(x + e) ~ x"), (11, "I(skewed + e) ~ skewed"), (60, "I(x + e) ~ x * g + z")],
)
def test_at_most_one_sound_model_in_twenty_gets_a_note(rows, formula):
    chance = np.random.default_rng(rows)
    assert sum(bool(regtui.lm(formula, sound(rows, chance)).notes()) for _ in range(300)) <= 15


def test_a_bend_that_is_certain_but_too_slight_to_matter_is_passed_over():
    assert regtui.lm("I(x + x^2/20 + e) ~ x", sound(100_000, np.random.default_rng(1))).notes() == []


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("I(x + z^2 + e) ~ x + z", "The residuals curve along z."),
        ("I(x + e * (1 + 3 * g)) ~ x + g", "The residual variance changes with g."),
        ("e ~ x + close", "x (VIF"),
        ("e ~ x + z + I(x - z)", "I(x - z) is aliased (NA): it repeats x, z."),
        ("e ~ I(0 * x + 3)", "it is constant here"),
        ("I(2 * x) ~ x", "The fit is perfect"),
        ("e ~ x - 1", "R² is uncentred"),
        ("e ~ code", "code is only ever 1, 2, 3"),
        ("e ~ gaps", "2 rows dropped: gaps missing in 2."),
        ("e ~ typo", "The fit leans hard on row 1"),
    ],
)
def test_a_fault_is_named(formula, words):
    data = sound(300, np.random.default_rng(0))
    data = data.assign(close=data.x + data.z / 20, code=data.index % 3 + 1, gaps=data.x.mask(data.index < 2))
    assert words in " ".join(regtui.lm(formula, data.assign(typo=data.x.mask(data.index == 0, 9999))).notes())


@pytest.mark.parametrize(("lone", "advice"), [("", "HC3"), (" + I(z == max(z))", "HC1")])
def test_the_errors_advised_for_unequal_variance_can_be_had(lone, advice):
    fit = regtui.lm(f"I(e * (1 + 3 * g)) ~ g{lone}", sound(300, np.random.default_rng(0)))
    for text in (fit.summary(), fit.show("tests")):
        assert f"{advice} errors allow for that" in " ".join(text.split())
    assert fit.update(se=advice).tidy()["std.error"].notna().all()


def kinds(formula, data, **settings):
    return [note.kind for note in regtui.lm(formula, data, **settings)._analysis.notes]


def test_repeated_units_come_first_and_each_remedy_ends_the_note():
    analysis = regtui.lm("lifeExp ~ log(gdpPercap)", "gapminder")._analysis
    first, *rest = analysis.notes
    assert (first.kind, first.variable) == ("repeated-units", "country")
    assert not any("HC3" in note.advice for note in rest)
    assert [remedy.value for remedy in first.remedies] == [
        "cluster:country",
        "lifeExp ~ log(gdpPercap) | country",
    ]
    clustered = analysis.with_state(analysis.state.with_option(*first.remedies[0][1:]))
    assert "repeated-units" not in [note.kind for note in clustered.notes]


@pytest.mark.parametrize("name", ["firm", "k"])
@pytest.mark.parametrize("order", [np.repeat, np.tile])
def test_numbered_units_are_noticed_in_any_order(name, order):
    chance = np.random.default_rng(0)
    units = order(np.arange(60), 5)
    data = sound(300, chance).assign(**{name: 3 * units + 100}, shared=chance.normal(size=60)[units])
    assert kinds("I(x + e + shared) ~ x", data) == ["repeated-units"]


def test_units_of_a_few_rows_are_noticed_in_long_data():
    chance, units = np.random.default_rng(0), np.arange(200_000) // 4
    data = sound(200_000, chance).assign(firm_id=units, shared=chance.normal(size=50_000)[units])
    assert kinds("I(x + e + shared) ~ x", data) == ["repeated-units"]


@pytest.mark.parametrize("units", [np.arange(200_000) % 50_000, np.arange(200_000) // 8_000])
def test_units_that_the_first_rows_do_not_show_are_noticed_in_streamed_data(units, tmp_path):
    chance = np.random.default_rng(0)
    data = sound(200_000, chance).assign(firm_id=units, shared=chance.normal(size=50_000)[units])
    data.to_parquet(tmp_path / "panel.parquet")
    fit = regtui.lm("I(x + e + shared) ~ x", tmp_path / "panel.parquet", memory=0)
    assert "Rows of one firm_id" in fit.notes()[0]


def test_unequal_variance_that_lies_in_a_few_far_rows_is_noticed():
    model = regtui.lm("lifeExp ~ gdpPercap", "gapminder")._analysis.model  # HC3 errors are 4 times as large
    assert verdicts(model)[1].text == "changes with gdpPercap"


@pytest.mark.parametrize("settings", [{}, {"memory": 0}])
def test_survey_weights_are_told_from_precisions(settings, tmp_path):
    data = sound(600, np.random.default_rng(3))
    data.to_csv(path := tmp_path / "survey.csv", index=False)
    notes = regtui.lm("I(x + e) ~ x", path, weights="skewed", **settings)._analysis.notes
    note = notes[0]
    assert "The weights skewed are not" in note.text
    assert "weights" not in kinds("I(x + e) ~ x", path, weights="skewed", se=note.remedies[0].value)
    assert "weights" not in kinds("I(x + e / sqrt(skewed)) ~ x", path, weights="skewed", **settings)
    assert "weights" not in kinds("I(x + e) ~ x", path, weights="2 + 0 * x", **settings)


@pytest.mark.parametrize(
    ("name", "queried"),
    [
        *((name, True) for name in ("zip", "STATEFIP", "storeID", "industry_code", "Region", "schoolid")),
        *((name, False) for name in ("paid", "age", "sales_per_store", "lines_of_code", "_")),
    ],
)
def test_whole_numbers_that_are_named_like_codes_are_queried(name, queried):
    data = sound(200, np.random.default_rng(0))
    assert ("codes" in kinds(f"e ~ `{name}`", data.assign(**{name: np.arange(200) % 40 * 7}))) == queried
    assert "codes" not in kinds(f"e ~ `{name}`", data.assign(**{name: np.arange(200) % 40 / 7}))


@pytest.mark.parametrize(
    ("levels", "advice"),
    [
        (["No", "Yes"], 'I(y == "Yes").'),
        (['a\\"b', "c"], 'I(y == "a\\\\\\"b").'),
        (list("bca"), "labels = 1:3"),
    ],
)
def test_a_response_of_text_is_refused_with_a_response_that_works(levels, advice):
    data = sound(30, np.random.default_rng(0)).assign(y=np.resize(levels, 30))
    with pytest.raises(regtui.UserError) as refusal:
        regtui.lm("y ~ x", data).tidy()
    assert advice in refusal.value.hint
    response = re.findall(r"(?:I|as.numeric)\(.*?\)(?=\.)", refusal.value.hint)[-1]
    assert regtui.lm(f"{response} ~ 1", data).tidy()["estimate"].iloc[0] == pytest.approx(
        2 if len(levels) > 2 else 0.5
    )


def test_a_measurement_left_out_of_the_model_is_not_taken_for_a_unit():
    assert "repeated-units" not in kinds("body_mass ~ bill_len", "penguins")


def test_identifiers_that_do_not_matter_keep_the_rate_of_false_alarms():
    chance = np.random.default_rng(5)
    units = {"firm": np.arange(90) // 3, "site": np.arange(90) % 15}
    assert sum(bool(kinds("I(x + e) ~ x + z", sound(90, chance).assign(**units))) for _ in range(300)) <= 15


def test_a_response_of_0_and_1_is_named_and_robust_errors_are_offered():
    fit = regtui.lm("am ~ wt", "mtcars")
    (note,) = [note for note in fit._analysis.notes if note.kind in ("probability", "variance")]
    assert "linear probability model; its fit is outside 0 to 1 in 4 rows" in note.text  # as R's fitted()
    assert note.remedies[0].value == "HC3"
    assert "errors allow" not in fit.update(se="HC3").summary()


@pytest.mark.parametrize(
    ("formula", "settings", "words"),
    [
        ("mpg ~ wt | carb", {}, "2 rows dropped as alone in a level of carb"),
        ("mpg ~ wt + I(cyl^2) | cyl", {}, "I(cyl^2) is NA: the effects of cyl explain"),
        ("mpg ~ I(carb^2) + factor(carb)", {}, "never varies within a level of factor(carb)"),
        ("mpg ~ wt", {"se": "cluster:hp + carb"}, "carb has only 6 clusters"),
        ("mpg ~ factor(cyl)", {"se": "cluster:cyl"}, "zero"),
    ],
)
def test_what_effects_and_clusters_do_is_told(formula, settings, words):
    assert words in " ".join(regtui.lm(formula, "mtcars", **settings).notes())


def test_the_step_in_time_is_told_for_newey_west_errors():
    fit = regtui.lm("lifeExp ~ year", "gapminder", time="year", unit="country", se="HAC:2")
    assert "Time follows year, within each country, in steps of 5." in fit.notes()


def test_the_coding_of_a_labelled_response_is_told(tmp_path):
    health = pd.Categorical(["poor", "fair", "good", "fair", "good"], ["poor", "fair", "good"])
    pd.DataFrame({"health": health, "x": np.arange(5.0)}).to_stata(tmp_path / "a.dta", write_index=False)
    told = "health is coded 0 = poor, 1 = fair, 2 = good."
    assert told in regtui.lm("health ~ x", tmp_path / "a.dta").notes()
    assert told not in regtui.lm("I(health == 'good') ~ x", tmp_path / "a.dta").notes()


def test_counted_rows_get_the_notes_and_tests_of_the_rows_repeated():
    cars = regtui.load("mtcars")[["mpg", "hp", "carb"]]
    counted, repeated = (
        regtui.lm("mpg ~ hp", cars, counts="carb"),
        regtui.lm("mpg ~ hp", cars.loc[cars.index.repeat(cars.carb)]),
    )
    assert "The residuals curve along hp." in set(counted.notes()) & set(repeated.notes())
    pd.testing.assert_frame_equal(counted.tests(), repeated.tests())


@pytest.mark.parametrize(
    ("response", "faulty", "words"),
    [
        ("x + e", None, ""),
        ("x + x^2 + e", "linearity", "curves along x"),
        ("x + e * exp(x / 3)", "equal variance", "changes with x"),
        ("x + e * abs(x)", "equal variance", "changes with x"),
        ("x + sqrt(skewed)", "normality", "long tail above"),
        ("x + e + 9 * (z == max(z))", "influence", "is an outlier"),
    ],
)
def test_each_assumption_gets_its_own_verdict(response, faulty, words):
    model = regtui.lm(f"I({response}) ~ x", sound(300, np.random.default_rng(0)))._analysis.model
    found = {verdict.name: verdict for verdict in verdicts(model)}
    if faulty:
        assert found[faulty].warning
        assert words in found[faulty].text
    else:
        assert all(verdict.text.startswith("no sign of") for verdict in found.values())


@pytest.mark.parametrize("rows", [12, 100])
def test_at_most_one_sound_model_in_twenty_gets_a_bad_verdict(rows):
    chance = np.random.default_rng(rows)
    models = (regtui.lm("I(x + e) ~ x + z", sound(rows, chance))._analysis.model for _ in range(300))
    assert sum(any(verdict.warning for verdict in verdicts(model)) for model in models) <= 15


def test_a_rare_event_is_no_outlier():
    assert "outlier" not in kinds("I(e > 2.5) ~ x", sound(500, np.random.default_rng(0)))


def test_only_the_residual_tests_that_find_something_say_so():
    said = " ".join(
        regtui.lm("I(e * (1 + 3 * g)) ~ g", sound(300, np.random.default_rng(0))).show("tests").split()
    )
    assert "the spread of the residuals changes" in said
    assert "no sign that neighbouring rows' residuals are related" in said


def test_without_leverage_rows_are_ranked_by_residual_and_a_note_says_so(monkeypatch):
    monkeypatch.setattr("regtui.model.absorb.absorbed.Absorbed.has_leverage", False)
    fit = regtui.lm("lifeExp ~ log(gdpPercap) | country + year", "gapminder")
    assert any("ranked by residual" in note for note in fit.notes())
    model = fit._analysis.model
    assert model.row_name(next_influential(model, None, 1)) == "row 1293"  # Rwanda in 1992, far below the fit
    assert verdicts(model)[3].text == "no leverage to judge by"


@pytest.mark.parametrize(
    ("formula", "note"),
    [
        (
            "lifeExp ~ continent + country",
            "continent is aliased (NA): it never varies within a level of country.",
        ),
        (
            "lifeExp ~ continent | country",
            "continent is NA: the effects of country explain all of its variation.",
        ),
    ],
)
def test_a_factor_that_is_aliased_whole_gets_one_note(formula, note):
    notes = regtui.lm(formula, "gapminder").notes()
    assert [each for each in notes if "aliased" in each or "is NA" in each] == [note]


def test_aliased_coefficients_beyond_a_few_are_counted():
    copies = " + ".join(f"I({times} * wt)" for times in range(2, 7))
    assert "2 more coefficients are aliased." in regtui.lm(f"mpg ~ wt + {copies}", "mtcars").notes()


@pytest.mark.parametrize("times", [1, 2, 3])
def test_rows_that_all_occur_several_times_are_pointed_out(times):
    cars = regtui.load("cars")
    notes = " ".join(
        regtui.lm("dist ~ speed", pd.concat([cars] * times).sample(frac=1, random_state=1)).notes()
    )
    assert (f"The same rows occur {times} times over." in notes) == (times > 1)


def test_pairs_that_share_only_their_response_are_no_copies():
    cars = regtui.load("cars")
    pairs = pd.concat([cars, cars.assign(speed=cars.speed + 0.5)])
    assert "times over" not in " ".join(regtui.lm("dist ~ speed", pairs).notes())


@pytest.mark.parametrize(("level", "queried"), [("NULL", True), ("nan", True), ("None", False)])
def test_a_level_that_programs_write_for_missing_is_queried(level, queried):
    sprays = regtui.load("insectsprays").replace("F", level)
    fit = regtui.lm("count ~ spray", sprays)
    assert (f"'{level}' is fitted as a level of spray." in fit.notes()) == queried
    assert regtui.lm("count ~ spray", sprays, na=level).glance().nobs[0] == 60


def series(rows, carried, seed=0):
    """Errors that carry this share of the one before."""
    data = sound(rows, np.random.default_rng(seed))
    errors = lfilter([1], [1, -carried], data.e)
    return data.assign(y=data.x + errors, saleDate=pd.date_range("2001-01-01", periods=rows))


@pytest.mark.parametrize(
    ("order", "settings"),
    [
        (lambda data: data, {}),
        (lambda data: data, {"memory": 0}),
        (lambda data: data[::-1], {}),
        (lambda data: data.sample(frac=1, random_state=0), {"time": "saleDate"}),
    ],
)
def test_residuals_that_are_alike_in_time_are_named_with_errors_that_end_the_note(order, settings, tmp_path):
    data = series(400, 0.6)
    order(data).to_csv(path := tmp_path / "series.csv", index=False)
    e = data.y - np.polyval(np.polyfit(data.x, data.y, 1), data.x)
    fit = regtui.lm("y ~ x", path, **settings)
    (note,) = fit.notes()
    assert "in saleDate are alike" in note
    assert "HAC:5" in fit.summary()  # the whole part of 4 (400 / 100)^(2/9)
    assert float(re.search(r"r = (0\.\d\d)", note)[1]) == pytest.approx(e.autocorr(), abs=0.011)
    assert "serial" not in kinds("y ~ x", path, se="HAC:5", **settings)


def test_a_random_walk_is_advised_to_fit_changes():
    data = series(400, 1)
    assert all("diff()" in regtui.lm("y ~ x", data, se=se).summary() for se in ("classical", "HAC:5"))
    assert kinds("diff(y) ~ diff(x)", data, time="saleDate").count("serial") == 0


def test_the_remedies_for_a_random_walk_lead_from_the_time_to_the_lag():
    def remedies(formula, **settings):
        notes = regtui.lm(formula, series(400, 1), **settings)._analysis.notes
        return [remedy[1:] for note in notes if note.kind == "serial" for remedy in note.remedies]

    assert remedies("y ~ x") == [("time", "saleDate")]
    assert remedies("y ~ x", time="saleDate") == [("formula", "y ~ x + lag(y)")]


@pytest.mark.parametrize(("carried", "cure"), [(0.6, "use HAC errors"), (1, "fit the changes")])
@pytest.mark.parametrize("settings", [{}, {"time": "saleDate"}])
def test_durbin_watson_advises_what_the_note_does(carried, cure, settings):
    assert cure in " ".join(regtui.lm("y ~ x", series(400, carried), **settings).show("tests").split())


def test_months_as_a_spreadsheet_shortens_them_are_queried_and_can_be_read():
    months = pd.date_range("2019-01-01", periods=30, freq="MS")
    data = pd.DataFrame({"y": (months - months[0]).days * 2.0, "month": months.strftime("%b-%y")})
    (note,) = (note for note in regtui.lm("y ~ month", data)._analysis.notes if note.kind == "short-months")
    assert regtui.lm(note.remedies[0].value, data).tidy()["estimate"].iloc[1] == pytest.approx(2)
    assert "short-months" not in kinds("y ~ factor(month)", data)


def test_rows_sorted_by_the_response_and_a_slight_likeness_are_passed_over():
    data = series(400, 0).sort_values("y")
    assert "serial" not in kinds("y ~ x", data) + kinds("time ~ x", data.rename(columns={"y": "time"}))
    assert kinds("y ~ x", series(20_000, 0.1)) == []
    assert sum("serial" in kinds("y ~ x", series(30, 0, seed)) for seed in range(200)) <= 4


@pytest.mark.parametrize("formula", ["y ~ x", "y ~ x | u", "y ~ x + factor(u)", "y ~ x | t"])
@pytest.mark.parametrize("carried", [0, 0.8])
def test_durbin_watson_is_judged_by_what_a_short_panel_gives_by_chance(formula, carried):
    """A quarter of the rows have none before them, so independent errors give 1.5 unless u is fitted."""
    x, noise = np.random.default_rng(2).normal(size=(2, 400, 4))
    y = x + lfilter([1], [1, -carried], noise)
    data = {"y": y.ravel(), "x": x.ravel(), "u": np.repeat(range(400), 4), "t": np.tile(range(4), 400)}
    text = " ".join(regtui.lm(formula, data, time="t", unit="u").show("tests").split())
    assert ("in time are alike" if carried else "no sign that neighbouring") in text
    assert ("would give about 1.50" in text) == ("u" not in formula)


def test_a_straight_line_whose_far_rows_vary_most_is_seldom_called_curved():
    samples = (sound(200, np.random.default_rng(seed)) for seed in range(80))
    assert sum("curvature" in kinds("I(skewed * (1 + e)) ~ skewed", data) for data in samples) <= 8


def test_a_curve_along_a_skewed_predictor_is_still_found():
    samples = (sound(200, np.random.default_rng(seed)) for seed in range(20))
    assert all("curvature" in kinds("I(log(skewed) + e / 3) ~ skewed", data) for data in samples)


@pytest.mark.parametrize("settings", [{}, {"weights": "1 + g"}])
@pytest.mark.parametrize("shape", ["sin(4 * x)", "2 * (x > 0)", "(x^3 - 3 * x) / 2"])
def test_a_wave_a_step_and_an_s_are_curves_though_no_parabola_fits_them(shape, settings):
    assert "curvature" in kinds(f"I({shape} + e / 2) ~ x", sound(400, np.random.default_rng(1)), **settings)


def test_a_textbook_curve_in_few_rows_is_found():
    assert "curvature" in kinds("mpg ~ disp", "mtcars")


def test_an_identifier_that_the_dot_took_in_is_queried():
    data = sound(40, np.random.default_rng(0))[["e", "x"]].assign(Id=np.arange(40))
    (note,) = (note for note in regtui.lm("e ~ .", data)._analysis.notes if note.kind == "identifier")
    assert note.remedies[0].value == "e ~ x"


@pytest.mark.parametrize("spell", [lambda t: t.strftime("%b-%y"), lambda t: f"{t.year}M{t.month}"])
def test_months_in_text_give_the_order_in_time(spell):
    data = series(120, 0.7).drop(columns="saleDate")
    data["month"] = list(map(spell, pd.date_range("1995-03-01", periods=120, freq="MS")))
    assert "serial" in kinds("y ~ x", data)
    slope = regtui.lm("y ~ lag(x)", data.sort_values("month"), time="month").tidy()["estimate"].iloc[1]
    assert slope == pytest.approx(np.polyfit(data.x[:-1], data.y[1:], 1)[0])


def test_days_without_a_year_are_not_taken_for_months():
    data = series(90, 0).assign(day=lambda data: data.saleDate.dt.strftime("%b-%d"))
    with pytest.raises(regtui.UserError, match="not text such as"):
        regtui.lm("y ~ lag(x)", data, time="day").tidy()


def test_validation_says_when_random_folds_part_related_rows():
    def said(fit, **options):
        return " ".join(fit.show("validate", **options).split())

    panel, walk = regtui.lm("lifeExp ~ log(gdpPercap)", "gapminder"), regtui.lm("y ~ x", series(300, 0.9))
    assert "use cluster:country errors" in said(panel)
    assert "give --time saleDate" in said(walk)
    fair = [
        panel.update(se="cluster:country"),
        walk.update(time="saleDate"),
        regtui.lm("y ~ x", series(300, 0)),
    ]
    assert not any("flatter" in text for text in [*map(said, fair), said(panel, folds="continent")])


@pytest.mark.parametrize(
    ("values", "queried"),
    [
        ("30 + 5 * x", True),
        ("skewed", False),
        ("x", False),
        ("round(5 + x / 9)", False),
        ("9 * x - 99", False),
    ],
)
def test_zeros_far_below_the_other_values_are_queried(values, queried):
    data = sound(200, np.random.default_rng(0)).assign(lost=np.arange(200) % 20 == 0)
    let = {"v": f"ifelse(lost, 0, {values})"}
    assert ("zeros" in kinds("e ~ v", data, let=let)) == queried
    assert "zeros" not in kinds("e ~ v", data, let=let, where="v != 0")


@pytest.mark.parametrize("tick", [1.0, "x"])
def test_a_box_that_is_ticked_or_empty_is_told_how_to_be_a_predictor(tick):
    data = sound(40, np.random.default_rng(0))
    data["box"] = pd.Series(tick, data.index).where(data.g)
    try:
        said = regtui.lm("e ~ box", data).summary()
    except regtui.UserError as error:
        said = error.hint
    assert "I(!is.na(box))" in said
    difference = data.e[data.g].mean() - data.e[~data.g].mean()
    assert regtui.lm("e ~ I(!is.na(box))", data).tidy()["estimate"].iloc[1] == pytest.approx(difference)
