"""What is said, and the exit status, when something is wrong."""

import pytest
from cli_kit import CARS, run


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (("sumary", *CARS), "did you mean summary?"),
        (("summry", "mtcars"), "did you mean summary?"),
        (("summary", "mpg ~ wt", "mtcars"), "the data comes first"),
        (("summary", "mtcars", "mpg", "+", "wt"), "put a formula in quotes"),
        (("summary", "mtcars"), "FORMULA"),
        (("describe", *CARS), "takes no formula"),
        (("tidy", *CARS, "--wieghts=hp"), "did you mean --weights?"),
        (("tidy", *CARS, "--se", "HC9"), "cluster:COLUMN"),
        (("tidy", *CARS, "--level", "95"), "give 0.95"),
        (("tidy", *CARS, "--drop-rows", "0"), "row numbers from 1"),
        (("tidy", *CARS, "--format", "svg"), "invalid choice"),
        (("predict", *CARS), "either --at"),
    ],
)
def test_a_wrong_call_exits_with_2(words, said):
    status, out, err = run(*words)
    assert (status, out) == (2, "") and said in err


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (("tidy", "mtcar", "mpg ~ wt"), "Did you mean 'mtcars'?"),
        (("tidy", "mtcars", "mpg ~ wt +"), "ends too soon"),
        (("tidy", "mtcars", "mpg ~ lgo(wt)"), "no function named 'lgo'"),
        (("tidy", "penguins", "species ~ year"), "is text"),
        (("tidy", *CARS, "--where", "cyl > 8"), "No row passes"),
        (("tidy", "mtcars", "mpg ~ factor(cyl)", "--where", "cyl == 4"), "only one level"),
        (("tidy", *CARS, "--se", "cluster:am", "--where", "am == 1"), "one cluster"),
        (("tidy", *CARS, "--se", "HAC:40"), "fewer lags than rows"),
        (("tidy", "mtcars", "mpg ~ factor(carb)", "--se", "HC3"), "leverage 1"),
        (("predict", "insectsprays", "count ~ spray", "--at", "spray=Z"), "A, B, C, D, E, F"),
        (("tidy", "-", "y ~ x"), "stdin is empty"),
        ((), "needs a terminal"),
    ],
)
def test_a_problem_with_the_data_or_the_model_exits_with_1(words, said):
    status, out, err = run(*words)
    assert (status, out) == (1, "") and said in err and len(err.splitlines()) <= 4


def test_a_misspelt_column_gets_a_caret_and_the_nearest_name():
    assert run("tidy", "mtcars", "mpg ~ wtt + hp").err.splitlines() == [
        "There is no column named 'wtt'.",
        "  mpg ~ wtt + hp",
        "        ^^^",
        "Did you mean 'wt'?",
    ]


def test_a_file_may_be_named_like_a_slip(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("tidi", "data~1"):
        (tmp_path / name).write_text("x,y\n1,2\n2,5\n")
        assert run(name).out.startswith(f"{name}: 2 rows")


def test_a_bug_shows_no_traceback(monkeypatch):
    monkeypatch.setattr("regtui.cli.commands.carry_out", lambda call: 1 / 0)
    status, _, err = run("tidy", *CARS, REGTUI_DEBUG="")
    assert status == 1 and "REGTUI_DEBUG=1" in err and "Traceback" not in err
