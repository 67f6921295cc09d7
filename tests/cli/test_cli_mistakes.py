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
        (("tidy", *CARS, "--cluster", "cyl"), "did you mean --se cluster:COLUMN?"),
        (("tidy", *CARS, "--cov-type=HC1"), "did you mean --se HC3?"),
        (("tidy", *CARS, "--filter", "am"), "did you mean --where EXPR?"),
        (("tidy", *CARS, "--json"), "did you mean --format json?"),
        (("tidy", *CARS, "--verbose"), "see --help"),
        (("fit", *CARS), "no command or file named 'fit'"),
        (("tidy", *CARS, "--wieghts=hp"), "did you mean --weights?"),
        (("tidy", *CARS, "--se", "HC9"), "cluster:COLUMN"),
        (("tidy", *CARS, "--level", "95"), "give 0.95"),
        (("tidy", *CARS, "--level", "0.05"), "Give 0.95, or 5% for intervals so narrow"),
        (("tidy", *CARS, "--drop-rows", "0"), "row numbers from 1"),
        (("tidy", *CARS, "--format", "svg"), "invalid choice"),
        (("predict", *CARS), "either --at"),
        (("--resume", "cars", "--se", "HC1"), "takes nothing but the data's name"),
        (("validate", *CARS, "--folds", "1"), "from 2 up"),
        (("compare", *CARS, "--below", "q"), "not one of se, ci, t, p"),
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
        (("tidy", "sim:line,n=x", "y ~ x"), "n must be a number from 10"),
        (("tidy", "sim:line,k=1", "y ~ x"), "has no setting 'k'"),
        (("tidy", "nowhere.regtui"), "no saved analysis named"),
        (("lesson", "nothing"), "no lesson or file named 'nothing'"),
        (("lesson", "--answers"), "No lesson is named"),
        (("effects", *CARS), "no absorbed effects"),
        (("clean", "cars", "--where", "speed < 0"), "speed runs from 4 to 25"),
        (("describe", "cars", "--where", "speed < 0"), "speed runs from 4 to 25"),
        (("tidy", *CARS, "--where", "wt == 'heavy'"), "No row has the value 'heavy'"),
        (("tidy", *CARS, "--where", "wt > 'heavy'"), "cannot be compared with the text 'heavy'"),
        (("tidy", *CARS, "--where", "wt < 0", "--each", "am"), "No row passes"),
        (("tidy", *CARS, "--counts", "0 * cyl"), "a count of zero"),
        (("tidy", *CARS, "--drop-rows", ",".join(map(str, range(1, 33)))), "No rows are left"),
        (("tidy", *CARS, "--se", "cluster:1"), "names no groups"),
        (("tidy", *CARS, "--se", "cluster:cyl+gear+am+vs+carb"), "at most 4 ways"),
        (("tidy", *CARS, "--se", "HAC:2", "--time", "cyl"), "the time gives no order"),
        (("tidy", *CARS, "--output", "."), "is a folder"),
        (("tidy", "mtcars", "poly(mpg, 2) ~ wt"), "must be one column"),
        (("tidy", "mtcars", "mpg ~ wt | poly(hp, 2)"), "must be one column"),
        (("tidy", "mtcars", "mpg ~ i(am, ref = c(0, 1))"), "nothing is left to estimate"),
        (("plot", *CARS, "--by", "poly(hp, 2)"), "cannot colour a chart"),
        (("code", "mtcars", "mpg ~ log(am)", "--each", "cyl"), "log(am) is infinite"),
        (("predict", *CARS, "--at", "wt=heavy"), "needs a number, not 'heavy'"),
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
