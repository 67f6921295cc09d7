"""Each setting means the same on the command line, in Python and in the command that repeats a model."""

import shlex
import subprocess

import pytest
from cli_kit import CARS, columns, run

import regtui
from regtui.api.keywords import with_reader_settings, with_settings, with_table_settings
from regtui.cli.parsing import parse
from regtui.data.origin import Origin
from regtui.session.history import Snapshot
from regtui.session.state import State
from regtui.session.table_settings import TableSettings


def parsed(words):
    call = parse(words)
    snapshot = Snapshot(State(Origin(call.data), call.formula))
    for option, text in call.settings:
        snapshot = snapshot.with_option(option, text)
    return snapshot


@pytest.mark.parametrize("text", ["a b", "it's", "$(touch x)`touch x`", "-x", "é\x1b\n!", '"\\'])
def test_the_repeating_command_survives_the_shell(text):
    origin = Origin("my data.csv", sheet=text, na=(text, "-999"), skip=0, query=text, stack=("a", "b c"))
    state = State(
        origin,
        f"y ~ {text}",
        text,
        excluded=frozenset({3, 1}),
        let=(("a=b", text), ("c", "x == 1")),
        unit=text,
    )
    echo = f"regtui() {{ printf '%s\\0' \"$@\"; }}; {state.command()}"
    words = subprocess.run(["bash", "-c", echo], capture_output=True, text=True, check=True).stdout
    assert parsed(words.split("\0")[:-1]).state == state
    assert shlex.split(State(Origin("cars")).command()) == ["regtui", "cars"]


def test_python_and_the_command_line_agree():
    words = """compare d y~x --na -9.99e9 --na x --max-rows 5 --stack a,b --let 'r = x / y' --level .9
        --keep 'ns(x, 3)*,z' --keep w --rename 'ns(x, df = 3)1=a=b' --stars .01,.1 --digits 0 --common-rows"""
    state, _, table = parsed(shlex.split(words))
    origin = with_reader_settings(Origin("d"), na=["-9.99e9", "x"], max_rows=5, stack=["a", "b"])
    assert state == with_settings(State(origin, "y~x"), let={"r": "x / y"}, level=0.9)
    keywords = {"keep": ["ns(x, 3)*", "z", "w"], "rename": {"ns(x, df = 3)1": "a=b"}, "stars": [0.1, 0.01]}
    assert table == with_table_settings(TableSettings(), digits=0, common_rows=True, **keywords)
    assert (table.stars, table.digits, origin.max_rows) == ((0.1, 0.01), 0, 5)


def test_repeated_filters_all_hold():
    # R: with(mtcars, sum((cyl == 4 | cyl == 6) & am == 1))
    filters = ["cyl == 4 | cyl == 6", "am == 1"]
    assert columns("glance", *CARS, "--where", filters[0], "--where", filters[1])["nobs"] == [11]
    assert regtui.lm(CARS[1], CARS[0], where=filters).glance()["nobs"][0] == 11


@pytest.mark.parametrize(
    "words",
    [
        ("tidy", "--se", "HC1", "--se", "HC3"),
        ("tidy", "--weights", "hp", "--weights=hp"),
        ("tidy", "--drop-rows", "1", "--drop-rows", "2"),
        ("tidy", "--format", "csv", "--form", "json"),
        ("tidy", "--sep", ",", "--sep", ";"),
        ("anova", "--type", "1", "--type", "2"),
        ("plot", "--kind", "qq", "--kind", "fit"),
        ("compare", "--labels", "a", "--labels", "b"),
    ],
)
def test_an_option_of_one_value_is_a_wrong_call_if_given_twice(words):
    status, out, err = run(words[0], *CARS, *words[1:])
    assert (status, out) == (2, "") and f"{words[1]} was given twice" in err


@pytest.mark.parametrize("text", ["ratio", "= x", "x == 1", "a ="])
def test_a_named_column_needs_a_name_and_an_expression(text):
    status, _, err = run("tidy", *CARS, "--let", text)
    assert status == 2 and "does not name a column" in err
