"""The scripts that `Fit.code` writes. They are run, so R and statsmodels judge them."""

from types import SimpleNamespace

import numpy as np
import pytest
from script_kit import limits_of, run_python

import regtui
from regtui.codegen.scripts import script
from regtui.formula.functions.catalogue import FUNCTIONS
from regtui.formula.functions.numeric import ELEMENTWISE
from regtui.formula.functions.summaries import SUMMARIES
from regtui.session.table_settings import TableSettings
from regtui.views.code import code
from regtui.views.registry import Options

# Harmless if they were ever run, and enough to break a careless quote or comment.
AWKWARD = ['a"); stop("run") #', "b\\", "{c}\n'd", "`e`\x1b"]
MODELS = [
    ("y ~ x * g", {"weights": "w", "se": "cluster:site", "level": 0.9}),
    ("y ~ 0 + g:x + flag", {"where": "k > mean(k) - 1 | !(z < 0)", "drop_rows": [1, 2, 30], "se": "HC3"}),
    ("y ~ x + I(2 * x) + z", {"se": "HAC:2", "let": {"day": "0", "moment": "0"}}),
    ("y ~ stamp * g", {"se": "HC2"}),
    ("log(x) ~ .", {"where": 'g != "apple" & k %in% 1:4'}),
    ("y ~ I(x * max(2))", {"where": "factor(k) != 9"}),
    ("y ~ 1", {"weights": "k > 1"}),
    ("y ~ poly(x, 2) + ns(z, 3) + bs(p, df = 4) + poly(k, 2, raw = TRUE)", {"se": "HC0"}),
    ("y ~ center(x) + standardize(z) + scale(p) + I(k / sd(k) * cor(x, y)) + (x > quantile(x, 0.3))", {}),
    ("y ~ relevel(g, 'cherry') + C(k, Treatment(3)) + cut(x, 3) + ifelse(z > 0, 'up', tolower(site))", {}),
    ("y ~ factor(k, levels = c(3, 1), labels = c('c', 'a')) + I(toupper(g) > 'B') + is.na(z)", {}),
    ("y ~ round(x, 2) + pmax(z, 0) + pmin(p, 0.5) + as.integer(x) + power(k, 2) + as.numeric(flag)", {}),
    ("y ~ as.Date(day) + year(day) + month(day) + weekday(day)", {"where": "day > '2023-03-01'"}),
    ("y ~ x", {"where": "between(k, 1, 3) & notna(g) & is.finite(z) & is.element(site, c('a', 'b', 'c'))"}),
    ("y ~ square(z) + qlogis(p) + plogis(z) + log(x, 3) + rank(x) + coalesce(z, x, 0) + offset(2 * p)", {}),
    ("y ~ hour(moment) + quarter(moment) + as.Date(moment) + I(weekday(as.Date(digits, '%Y%m%d')) > 3)", {}),
    ("y ~ month(as.Date(45000 + 40 * x, origin = '1899-12-30')) + as.Date(k, origin = '2020-02-01')", {}),
    ("y ~ month(pmax(day, as.Date('2023-06-01'))) + hour(pmin(moment, day))", {}),
    ("y ~ ave(x, g) + ave(z, k, flag) + grepl('^[ab]', g, ignore.case = TRUE) + substr(g, 4, 4)", {}),
    ("y ~ case_when(z < 0 ~ 'low', x < 5 ~ g, TRUE ~ 'rest') + case_when(z > 0 ~ x, .default = 1)", {}),
    ("y ~ fct_lump_n(site, 3) + interaction(flag, k) + factor(w > 1, labels = c('few', 'many'))", {}),
    ("y ~ cut(log(x), quantile(log(x), seq(0, 1, 0.25)), labels = FALSE, include.lowest = TRUE)", {}),
    ("y ~ cut(k, c(1, 2, 4), c('a', 'b'), TRUE, right = FALSE) + scale(x, 1, FALSE) + coalesce(g, 'no')", {}),
    ("y ~ C(g, contr.sum) * x + C(k, Poly()) + C(w, Helmert()) + C(flag, Sum())", {"se": "HC1"}),
    ("y ~ i(k, x, ref = 2) + i(g) + z", {"weights": "p"}),
    ("y ~ poly(x, 2) + ns(p, 3) + g", {"counts": "w", "where": "k < 4", "drop_rows": [3], "se": "HC3"}),
    ("y ~ x", {"counts": "w", "weights": "p", "se": "cluster:site^flag"}),
    ("y ~ x + big + size", {"let": {"x": "scale(x)", "big": "x > 0", "size": "factor(k)"}, "where": "x < 1"}),
    ("y ~ band * x", {"let": {"band": "cut(z, 3)", "one": "1"}, "weights": "one"}),
    ("value ~ name + y", {"stack": ["z", "p", "x"], "drop_rows": [2], "se": "cluster:site"}),
    ("y ~ x + g", {"max_rows": 60, "na": ["cherry", "3"], "where": "!is.na(k)"}),
    ("y ~ -1 + (x + flag)^2 + (3 < k) + poly(p, 2) + I(sin(pi * z)) + I((z > 0) | NA)", {"where": "k %% 2"}),
    ("y ~ I(g == coalesce(site, 'apple')) + as.numeric(substr(stamp, 9, 9)) + ifelse(x > 2, g, NA)", {}),
    ("y ~ I(digits * digits / 1e14) + relevel(factor(k * 1e5), '200000')", {"where": "k != 'true'"}),
    ("y ~ x + I(factor(k) == 'a' | factor(k) == '02' | z > 0) + coalesce(flag, x > 2)", {}),
    ("y ~ x + many", {"let": {"many": "substr(stamp %% 37 + 100, 2, 3)"}}),
    ("y ~ factor(k) + g", {"where": "k > 1 & g != 'apple' | is.na(x)", "se": "HC1"}),
    ("y ~ C(g, contr.sum) + table + `2` + `é`", {"let": {"table": "x", "2": "z > 0", "é": "cut(p, 2)"}}),
    ("y ~ rank(g) + rank(k, ties.method = 'min') + ave(x, site, FUN = mean) + C(k > 2, sum)", {}),
    ("y ~ cut(x, quantile(x), include.lowest = TRUE) + cut(p, quantile(p, 0:3/4), labels = FALSE)", {}),
    ("y ~ flag/(1 + x) - 1 + (k %in% c(1, 3)) + (z > 1 | p > 0.5) + grepl('^[[:upper:]]', g)", {}),
    ("y ~ x^1 + substr(day, 1, 4) + case_when(F ~ 9, z < 0 ~ p, T ~ 2)", {}),
    ("y ~ I(flag + (z > 0)) + I(-(p > 0.5)) + factor(g, levels = c('cherry', 'apple')) + factor(site)", {}),
    ("y ~ x + p - x", {}),
    ("y ~ C(k, contr.sum) + ifelse(k > 1, p, NA)", {}),
    ("y ~ as.Date(digits %/% 1e4, '%Y') + I(pi * x)", {"let": {"pi": "p"}}),
    ("Y ~ X + relevel(G, 'cherry')", {"where": "K > 1", "weights": "P", "se": "cluster:SITE"}),
    (
        "y ~ x",
        {"where": "digits %% 9 %in% c(1, 2, 5, 8) | k %in% c(1.5, 2.5, 3.5, 4.5) | (k > 1) %in% FALSE"},
    ),
    (
        "y ~ I((-2)^k) + I(g == 'apple') + I((day - as.Date('2024-01-01')) * x)",
        {"where": "'2023-02-01' < day"},
    ),
    ("y ~ I(g != 'apple') + I(!k - 1) + I(1 / 3 * x)", {"where": "site != 'a'"}),
    ("y ~ factor(k, levels = c(3, 1, 2, 4)) + relevel(factor(k > 2 & flag), 'TRUE') + factor(w / 3)", {}),
    ("y ~ factor(w, levels = c(2, 3, 0, 1)) + relevel(factor(k * 1e5), '100000')", {}),
    ("y ~ relevel(factor(5e5 - k * 1e5), '400000')", {}),
    ("y ~ i(k / 3, x) + i(g, p, ref = 'cherry')", {"se": "HC0", "weights": "p"}),
    ("y ~ ifelse(k > 2, cut(p, 2), 'low') + ifelse(flag, factor(g), 'none')", {}),
]


@pytest.mark.parametrize(("formula", "settings"), MODELS)
def test_the_script_repeats_the_model(saved, assert_repeats, formula, settings):
    assert_repeats(regtui.lm(formula, saved, **settings), settings.get("level", 0.95))


def test_the_script_repeats_every_simple_function(saved, assert_repeats):
    terms = [f"I({name}(p) * x)" for name in ELEMENTWISE] + [f"I({name}(z) * x)" for name in SUMMARIES]
    for term in terms:
        if term.startswith(("I(floor", "I(trunc")):
            term = term.replace("(p)", "(3 * p)")
        assert_repeats(regtui.lm(f"y ~ {term}", saved))


def test_every_function_is_tried_above():
    tried = " ".join(f"{formula} {settings}" for formula, settings in MODELS)
    assert {name for name in FUNCTIONS if f"{name}(" not in tried} <= {*ELEMENTWISE, *SUMMARIES}


def test_data_that_is_too_long_to_hold_gets_a_script_too(frame, tmp_path, assert_repeats, monkeypatch):
    monkeypatch.setattr("regtui.data.source.SMALL", 0)
    monkeypatch.setattr("regtui.data.source.GLIMPSE_ROWS", 5)
    frame.to_csv(path := tmp_path / "long.csv", index=False)
    formula = "y ~ ns(x, 3) + factor(k) + fct_lump_n(site, 3) + g + I(z > mean(z)) + cut(u, 3)"
    assert_repeats(regtui.lm(formula, path, let={"u": "center(p)"}, where="x > median(x) - 3", memory=0))


def test_the_users_text_stays_text(frame, tmp_path, assert_repeats, lang):
    odd = frame.assign(g=(AWKWARD * 23)[:90]).rename(columns={"x": 'x"]', "z": "coding", "k": "function"})
    odd.to_csv(path := tmp_path / "it's.csv", index=False)
    let = {'{x}"`': "ifelse(w > 1, '{yes:text}', '%s')"}
    formula = 'y ~ coding:`x"]` + g +\nfunction + `{x}"\\``'
    fit = regtui.lm(formula, path, where="p > 0\n& g != '#\x1b'", let=let)
    assert_repeats(fit)
    assert all(line.isprintable() for line in fit.code(lang).split("\n"))


def several_limits(lang, script, title, request):
    if lang == "python":
        return np.asarray(run_python(script)["fits"][title].conf_int())
    return request.getfixturevalue("r_session").limits(f'{script}confint(fits[["{title}"]])\n')


def test_one_script_covers_every_pin(saved, lang, request):
    fits = [
        regtui.lm("y ~ x + g", saved, let={"x": "log(x)"}, where="k > 1"),
        regtui.lm("dist ~ speed", "cars"),
        regtui.lm("y ~ x + day", saved),
    ]
    text = script(fits[0]._analysis, lang, [fit._analysis for fit in fits[1:]], ["", "Cars"])
    assert text.count(str(saved)) == 1
    for fit, title in zip(fits, ["(1)", "(2) Cars", "(3)"], strict=True):
        np.testing.assert_allclose(several_limits(lang, text, title, request), limits_of(fit), rtol=1e-7)


def test_models_on_common_rows_stay_on_them(saved, lang, request):
    formulas = ["y ~ scale(x)", "y ~ ns(z, 2) + g", "y ~ scale(x) | k"]
    first, *others = (regtui.lm(formula, saved)._analysis for formula in formulas)
    (text,) = code(first, Options(lang=lang, others=tuple(others), table=TableSettings(common_rows=True)))
    expected = regtui.lm("y ~ scale(x)", saved, weights="!is.na(z) & !is.na(g)")
    np.testing.assert_allclose(
        several_limits(lang, text.text + "\n", "(1)", request), limits_of(expected), rtol=1e-7
    )


def test_each_group_gets_its_own_fit(saved, lang, request):
    text = script(regtui.lm("y ~ scale(x) + flag", saved, where="p > 0.2").each(column="k")._analysis, lang)
    for k in range(1, 5):
        expected = limits_of(regtui.lm("y ~ scale(x) + flag", saved, where=f"p > 0.2 & k == {k}"))
        np.testing.assert_allclose(several_limits(lang, text, f"k: {k}", request), expected, rtol=1e-7)


@pytest.mark.parametrize(
    ("formula", "said"),
    [
        ("y ~ I(g > site)", "depends on the locale"),
        ("y ~ substr(moment, 1, 4)", "times as text"),
        ("y ~ ifelse(TRUE, x, z)", "same in every row"),
        ("y ~ cut(flag, 2)", "only numbers"),
        ("y ~ as.numeric(ifelse(flag, '$1', '$2'))", "same numbers"),
        ("y ~ is.na(i(k, x))", "no such function"),
    ],
)
def test_an_expression_that_would_mean_something_else_is_refused(saved, lang, formula, said):
    with pytest.raises(regtui.UserError, match=said):
        regtui.lm(formula, saved).code(lang)


def test_other_refusals(saved):
    with pytest.raises(regtui.UserError, match="Languages: r, python"):
        regtui.lm("y ~ x", saved).code("julia")
    with pytest.raises(regtui.UserError, match="two spellings"):
        regtui.lm("y ~ log(x) + np.log(x)", saved).code("r")


def test_long_statements_are_folded(saved, lang):
    text = regtui.lm("y ~ " + " + ".join(f"I(x * p^{power} + z)" for power in range(12)), saved).code(lang)
    assert max(len(line) for line in text.split("\n") if str(saved) not in line) <= 88


def test_an_ordinary_model_is_ordinary_r():
    fit = regtui.lm(
        "lifeExp ~ log(gdpPercap) * continent", "gapminder", where="year == 2002", weights="pop", se="HC1"
    )
    lines = fit.code("r").splitlines()
    assert "data <- subset(data, year == 2002)" in lines and 'V <- vcovHC(fit, type = "HC1")' in lines
    assert "fit <- lm(lifeExp ~ log(gdpPercap) * continent, data = data, weights = pop)" in lines


@pytest.mark.parametrize(
    ("formula", "settings", "expected"),
    [
        ("y ~ C(k) + np.log(Q('p')) + I(p**2)", {}, "y ~ factor(k) + log(p) + I(p^2)"),
        ("y ~ I(x - x.mean())", {}, "I(x - mean(x, na.rm = TRUE))"),
        ("y ~ C(g, Treatment('cherry'))", {}, 'relevel(g, ref = "cherry")'),
        ("y ~ g", {}, 'levels = c("apple", "Banana", "cherry", "Éclair")'),
        ("y ~ x", {"weights": "w", "se": "cluster:site"}, "subset = w > 0 & !is.na(site)"),
        ("y ~ x", {"se": "cluster:site"}, "df = nlevels(clusters) - 1"),
        (
            "y ~ x",
            {"se": "HAC:2", "let": {"day": "0", "moment": "0"}},
            "NeweyWest(fit, lag = 2, prewhite = FALSE, adjust = TRUE)",
        ),
        ("y ~ x", {"drop_rows": [9, 2]}, "data[-c(2, 9), , drop = FALSE]"),
        ("y ~ stamp", {}, "tol = "),
    ],
)
def test_r_is_told_what_it_would_do_differently(saved, formula, settings, expected):
    assert expected in " ".join(regtui.lm(formula, saved, **settings).code("r").split())


def test_the_heading_shows_the_model(saved, lang):
    assert "# y ~ x + g\n" in regtui.lm("y ~ x + g", saved).code(lang)


def test_too_many_groups_are_refused(saved, lang, monkeypatch):
    monkeypatch.setattr("regtui.codegen.scripts.MOST_MODELS", 3)
    with pytest.raises(regtui.UserError, match="4 models"):
        script(regtui.lm("y ~ x", saved).each(column="k")._analysis, lang)


def test_the_order_of_text_is_never_listed_from_a_glimpse(saved, lang, monkeypatch):
    monkeypatch.setattr("regtui.data.source.SMALL", 0)
    with pytest.raises(regtui.UserError, match="depends on the locale"):
        regtui.lm("y ~ I(site > 'f')", saved, memory=0).code(lang)


@pytest.mark.parametrize("formula", ["y ~ x", "y ~ x | k"])
def test_a_script_stops_if_the_data_has_changed(frame, tmp_path, assert_repeats, formula):
    frame.to_csv(path := tmp_path / "data.csv", index=False)
    fit = regtui.lm(formula, path)
    scripts = {lang: fit.code(lang) for lang in ("r", "python")}
    frame[:-5].to_csv(path, index=False)
    with pytest.raises(AssertionError, match=r"^(failed: nobs|AssertionError)"):
        assert_repeats(SimpleNamespace(code=scripts.get))
