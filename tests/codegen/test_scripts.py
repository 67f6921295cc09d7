"""The scripts that `Fit.code` writes. Python's are run, so statsmodels judges them; R's are read."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import regtui
from regtui.formula.functions.numeric import ELEMENTWISE
from regtui.formula.functions.summaries import SUMMARIES

# Harmless if they were ever run, and enough to break a careless quote or comment.
AWKWARD = ['a"); stop("run") #', "b\\", "{c}\n'd", "`e`\x1b"]
MODELS = [
    ("y ~ x * g", {"weights": "w", "se": "cluster:site", "level": 0.9}),
    ("y ~ 0 + g:x + flag", {"where": "k > mean(k) - 1 | !(z < 0)", "drop_rows": [1, 2, 30], "se": "HC3"}),
    ("y ~ x + I(2 * x) + z", {"se": "HAC:2"}),
    ("y ~ stamp * g", {"se": "HC2"}),
    ("log(x) ~ .", {"where": 'g != "apple" & k %in% 1:4'}),
    ("y ~ I(x * max(2))", {"where": "factor(k) != 9"}),
    ("y ~ 1", {"weights": "k > 1"}),
    ("y ~ poly(x, 2) + ns(z, 3) + bs(p, df = 4) + poly(k, 2, raw = TRUE)", {"se": "HC0"}),
    ("y ~ center(x) + standardize(z) + scale(p) + I(k / sd(k) * cor(x, y)) + (x > quantile(x, 0.3))", {}),
    ("y ~ relevel(g, 'cherry') + C(k, Treatment(3)) + cut(x, 3) + ifelse(z > 0, 'up', tolower(site))", {}),
    ("y ~ factor(k, levels = c(3, 1), labels = c('c', 'a')) + I(toupper(g) > 'B') + is.na(z)", {}),
    ("y ~ round(x) + pmax(z, 0) + pmin(p, 0.5) + as.integer(x) + power(k, 2) + as.numeric(flag)", {}),
    ("y ~ as.Date(day) + year(day) + month(day) + weekday(day)", {"where": "day > '2023-03-01'"}),
    ("y ~ x", {"where": "between(k, 1, 3) & notna(g) & is.finite(z) & is.element(site, c('a', 'b', 'c'))"}),
]
SAVERS = {
    "european": lambda frame, path: frame.to_csv(
        path, sep=";", decimal=",", encoding="cp1252", date_format="%d.%m.%Y"
    ),
    "packed": lambda frame, path: frame.to_csv(path, na_rep="n/a", index=False, compression="gzip"),
    "titled": lambda frame, path: path.write_text(
        "Survey\n\n"
        + frame.to_csv(index=False).replace(",", ", ").replace("\n", "\n,,\n", 5)
        + "\nSource: us\n",
        encoding="utf-8",
    ),
    "money": lambda frame, path: frame.assign(
        y=[f"${y * 1000:,.2f}" if y > 8 else f"(${abs(y) * 1000:,.2f})" for y in frame["y"]]
    ).to_csv(path, index=False),
    "sheet.xlsx": lambda frame, path: frame.to_excel(path, index=False, startrow=2, startcol=1),
    "parquet": lambda frame, path: frame.astype({"g": "category", "z": "float32"}).to_parquet(path),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True, date_format="iso"),
}


@pytest.fixture(scope="module")
def frame():
    draw, n = np.random.default_rng(3), 90
    frame = pd.DataFrame(
        {
            "x": draw.uniform(1, 9, n).round(3),
            "z": draw.normal(size=n).round(3),
            "p": draw.uniform(0.1, 0.9, n).round(3),
            "k": draw.integers(1, 5, n),
            "w": draw.integers(0, 4, n),
            "g": draw.choice(["apple", "Banana", "cherry", "Éclair"], n),
            "site": draw.choice(list("abcdefghijklmnop"), n),
            "flag": draw.choice([True, False], n),
            "stamp": 1.7e9 + 3 * np.arange(n),
            "day": pd.Timestamp("2023-01-03") + pd.to_timedelta(draw.integers(0, 600, n), "D"),
        }
    )
    frame["y"] = (2 * frame["x"] + draw.normal(size=n) * frame["x"]).round(3)
    for name in ("x", "z", "g", "site"):
        frame.loc[draw.choice(n, 3), name] = np.nan
    return frame


@pytest.fixture(scope="module")
def saved(frame, tmp_path_factory):
    frame.to_csv(path := tmp_path_factory.mktemp("scripts") / "data.csv", index=False)
    return path


def assert_repeats(fit, level=0.95):
    found = {}
    exec(fit.code("python"), found)
    # An ill-conditioned model is reported as a test of its coefficients.
    limits = np.asarray(found.get("coefficients", found["fit"]).conf_int(alpha=1 - level))
    assert limits == approx(fit.tidy()[["conf.low", "conf.high"]].dropna().to_numpy(), rel=1e-6)


@pytest.mark.parametrize(("formula", "settings"), MODELS)
def test_statsmodels_repeats_the_model(saved, formula, settings):
    fit = regtui.lm(formula, saved, **settings)
    assert_repeats(fit, settings.get("level", 0.95))
    assert f"nobs(fit) == {fit.glance()['nobs'][0]}" in fit.code("r")


def test_statsmodels_repeats_every_simple_function(saved):
    terms = [f"I({name}(p) * x)" for name in ELEMENTWISE] + [f"I({name}(z) * x)" for name in SUMMARIES]
    for term in terms:
        assert_repeats(regtui.lm(f"y ~ {term}", saved))


@pytest.mark.parametrize("way", SAVERS)
def test_the_script_reads_the_file_as_regtui_does(frame, tmp_path, way):
    SAVERS[way](frame, path := tmp_path / way)
    assert_repeats(regtui.lm("y ~ x + z + g + flag + day", path, drop_rows=[7, 50]))


def test_stray_cells_are_handled_as_the_model_handles_them(frame, tmp_path):
    frame.assign(p=["pending", *frame["p"][1:]]).to_csv(path := tmp_path / "stray.csv", index=False)
    assert_repeats(regtui.lm("y ~ p", path, where="p != 'pending'"))
    assert_repeats(regtui.lm("y ~ as.numeric(p)", path))


def test_the_users_text_stays_text(frame, tmp_path):
    odd = frame.assign(g=(AWKWARD * 23)[:90]).rename(columns={"x": 'x"]', "z": "coding", "k": "function"})
    odd.to_csv(path := tmp_path / "it's.csv", index=False)
    fit = regtui.lm('y ~ coding:`x"]` + g +\nfunction', path, where="p > 0\n& g != '#'")
    assert_repeats(fit)
    assert compile(fit.code("python").encode(), "script", "exec")
    script = fit.code("r")
    assert r'"a\"); stop(\"run\") #"' in script and r'"{c}\x0a' in script and "`function`" in script
    assert all(line.isprintable() for line in script.split("\n"))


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
        ("y ~ x", {"se": "HAC:2"}, "NeweyWest(fit, lag = 2, prewhite = FALSE, adjust = TRUE)"),
        ("y ~ x", {"drop_rows": [9, 2]}, "data[-c(2, 9), , drop = FALSE]"),
        ("y ~ stamp", {}, "tol = "),
    ],
)
def test_r_is_told_what_it_would_do_differently(saved, formula, settings, expected):
    assert expected in " ".join(regtui.lm(formula, saved, **settings).code("r").split())


@pytest.mark.parametrize("lang", ["r", "python"])
def test_data_without_a_file_gets_a_marked_placeholder(frame, lang):
    script = regtui.lm("y ~ x", frame).code(lang)
    assert "# EDIT THIS" in script and "PATH/TO/YOUR/DATA" in script


@pytest.mark.parametrize("lang", ["r", "python"])
@pytest.mark.parametrize(
    ("text", "formula", "said"),
    [
        ("y,d\n1,2024-01-05\n2,7 Feb 2024\n4,2024-03-09\n", "y ~ d", "spelt in several ways"),
        ('y,g\n1,"NA"\n2,NA\n4,b\n5,b\n', "y ~ g", 'the text "NA"'),
        ('{"y": [1, 2, 4], "x": [1, 2, 3]}', "y ~ x", "flat list of records"),
        ("y,x\n1,0\n2,1\n4,2\n5,4\n", "y ~ pmax(x, mean(log(x)))", "infinite values"),
    ],
)
def test_what_cannot_be_repeated_is_refused(tmp_path, lang, text, formula, said):
    (path := tmp_path / "data").write_text(text)
    fit = regtui.lm(formula, path)
    with pytest.raises(regtui.UserError, match=said):
        fit.code(lang)
