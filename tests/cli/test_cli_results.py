"""Each option reaches the model. The expected figures are R's."""

import csv
import io

import pytest
from cli_kit import CARS, columns, run
from pytest import approx


def test_tidy_at_another_level():
    tidy = columns("tidy", *CARS, "--level", "0.9")
    assert tidy["term"] == ["(Intercept)", "wt", "hp"]
    assert tidy["estimate"] == approx([37.22727011645, -3.87783074240, -0.03177294698])
    assert tidy["conf.low"] == approx([34.51072700095, -4.95292532329, -0.04711557073])


def test_robust_errors_are_named_beside_csv():
    _, out, err = run("tidy", *CARS, "--se", "hc3", "--format", "csv")
    errors = [float(row["std.error"]) for row in csv.DictReader(io.StringIO(out))]
    assert errors == approx([2.229805403436, 0.768519050358, 0.009385137909], rel=1e-9)
    assert "HC3" in err


def test_filter_weights_and_exclusions_apply_and_are_named():
    words = ("tidy", "mtcars", "mpg ~ wt", "--where", "cyl < 8", "--weights", "hp", "--drop-rows", "3,20")
    assert columns(*words)["estimate"] == approx([38.802790654, -5.904652087])
    assert "Filter: cyl < 8. Weights: hp. Excluded rows: 3, 20." in " ".join(run(*words).out.split())


@pytest.mark.parametrize(
    ("words", "column", "first"),
    [
        (("glance", *CARS), "AIC", 156.6523388256),
        (("augment", *CARS), ".cooksd", 0.01589652330),
        (("anova", *CARS), "sumsq", 847.72525),
        (("anova", *CARS, "--type", "2"), "sumsq", 252.626559),
        (("vif", *CARS), "gvif", 1.766624579),
        (("tests", *CARS), "statistic", 1.362399273),
        (("means", "insectsprays", "count ~ spray", "spray"), "estimate", 14.5),
        (("means", "insectsprays", "count ~ spray", "--pairs"), "estimate", 14.5 - 15.333333333),
        (("slopes", "mtcars", "mpg ~ wt * factor(am)", "--x", "wt"), "estimate", -3.785907533),
        (("contrast", "insectsprays", "count ~ spray", "sprayB = sprayF"), "p.value", 0.40799),
        (
            ("predict", "cars", "dist ~ speed", "--at", "speed=21", "--interval", "prediction"),
            ".lower",
            33.42257,
        ),
        (("--where", "hp > 0", "tidy", *CARS), "estimate", 37.22727),
    ],
)
def test_a_command_gives_what_r_gives(words, column, first):
    assert columns(*words)[column][0] == approx(first, rel=2e-5)


def test_predict_reads_new_rows_from_a_file(tmp_path):
    (new := tmp_path / "new.csv").write_text("speed\n21\n")
    assert columns("predict", "cars", "dist ~ speed", "--new", new)[".fitted"] == approx([65.00148905])


def test_compare_tests_nested_models():
    out = run("compare", "mtcars", "mpg ~ wt", CARS[1], "--labels", "small,large", "--title", "Fuel").out
    assert out.startswith("Fuel") and "small" in out and "F(1, 29) = 12.38" in out


def test_without_a_terminal_the_app_is_a_summary():
    status, out, _ = run(*CARS)
    assert status == 0 and "Residual standard error: 2.593 on 29 degrees of freedom" in out


def test_without_a_formula_it_is_a_description():
    assert run("penguins").out.startswith("penguins: 344 rows, 8 columns")


def test_piped_data_with_its_reading_noted_apart_from_the_result():
    piped = b"x;y\n0;1,5\n1;3,5\n2;5,5\n3;7,5\n"
    assert columns("tidy", "-", "y ~ x", piped=piped)["estimate"] == approx([1.5, 2])
    _, out, err = run("tidy", "-", "y ~ x", piped=piped)
    assert "decimal comma" in err and "decimal comma" not in out


def test_an_aliased_coefficient_is_null():
    assert columns("tidy", "mtcars", "mpg ~ wt + I(2 * wt)")["estimate"][2] is None


def test_describe_profiles_each_column():
    found = columns("describe", "-", piped=b"x,g\n1,a\n2,a\n6,b\nNA,\n")
    assert found["type"] == ["number", "text"] and found["missing"] == [1, 1]
    assert (found["mean"][0], found["median"][0], found["levels"][1]) == (3, 2, 2)
