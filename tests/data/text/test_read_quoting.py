"""Files whose quotes or line ends are not CSV's own. Python's csv module plays each writer."""

import csv
import io
import random

import pytest
from reader_kit import read, refusal, table

import regtui
from regtui.data.text.structure import blocks
from regtui.errors import UserError

NAMES = ["firm", "x", "y"]
AWKWARD = ["Ash, Inc", 'the 6" pipe', 'Bob "B" Lee', 'said "no", twice', '"Ivy"', 'is 6"', "C:\\data"]


def rows_of(seed, length=30, share=0.3):
    draw = random.Random(seed)
    return [
        [draw.choice(AWKWARD) if draw.random() < share else f"F{row}", draw.randint(1, 99) + 0.5, row * 3]
        for row in range(length)
    ]


def expected(rows):
    return dict(zip(NAMES, map(list, zip(*rows, strict=True)), strict=True))


def written(rows, **style):
    file = io.StringIO()
    csv.writer(file, **style).writerows(rows)
    return file.getvalue()


def saved_again(text, separator, columns=1, **style):
    """By a spreadsheet that looks for `separator`, and so finds each line to be one cell."""
    rows = [[line, *[""] * (columns - 1)] for line in text.splitlines()]
    return written(rows, delimiter=separator, **style)


def as_r_writes(rows, separator):
    def cell(value):
        return '"' + value.replace('"', '\\"') + '"' if isinstance(value, str) else str(value)

    return "".join(separator.join(map(cell, row)) + "\n" for row in rows)


WRITERS = {
    "some lines in quotes": lambda rows: saved_again(written(rows), ";"),
    "some lines in quotes, and filled up": lambda rows: saved_again(written(rows), ";", 3),
    "every line in quotes": lambda rows: saved_again(written(rows), ","),
    "every line in quotes, and filled up": lambda rows: saved_again(written(rows), ",", 2),
    "every cell and line in quotes": lambda rows: saved_again(written(rows, quoting=csv.QUOTE_ALL), ";"),
    "tabs in quotes": lambda rows: saved_again(written(rows, delimiter="\t"), ",", quoting=csv.QUOTE_ALL),
    "backslashes and commas": lambda rows: as_r_writes(rows, ","),
    "backslashes and spaces": lambda rows: as_r_writes(rows, " "),
    "backslashes and tabs": lambda rows: as_r_writes(rows, "\t"),
}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("way", WRITERS)
def test_the_table_is_that_of_the_clean_file(way, seed):
    rows = rows_of(seed)
    assert table(read(WRITERS[way]([NAMES, *rows]))) == expected(rows)


@pytest.mark.parametrize("memory", [None, 0])
@pytest.mark.parametrize("way", WRITERS)
def test_the_first_such_line_may_come_far_down(way, memory, tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", 2000)
    rows = [*rows_of(0, 400, share=0), *rows_of(1, 100), ["Last, Inc", 1.5, 2]]
    (tmp_path / "data.txt").write_text(WRITERS[way]([NAMES, *rows]), newline="")
    fit = regtui.lm("y ~ 1", tmp_path / "data.txt", memory=memory)
    assert fit.glance().nobs[0] == 501
    assert fit.tidy().estimate[0] == pytest.approx(sum(row[2] for row in rows) / 501)


def test_semicolons_and_decimal_commas_after_a_spreadsheet_split_them_at_the_commas():
    text = "firm;x;y,,\nAsh;1,5;2,25\nOak;2;3,5,\nElm;4;5,,\nFir;0,5;1,75\n"
    assert table(read(text)) == {
        "firm": ["Ash", "Oak", "Elm", "Fir"],
        "x": [1.5, 2, 4, 0.5],
        "y": [2.25, 3.5, 5, 1.75],
    }


@pytest.mark.parametrize("seed", range(10))
def test_plain_csv_keeps_every_backslash_and_quote(seed):
    draw = random.Random(seed)
    pieces = ["\\", '"', ",", "a", '\\"', '","', ";"]
    rows = [["z" + "".join(draw.choices(pieces, k=draw.randint(1, 5))), row, row % 7] for row in range(60)]
    for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL):
        assert table(read(written([NAMES, *rows], quoting=quoting))) == expected(rows)


def test_a_quoted_title_or_footnote_is_not_taken_apart():
    rows = rows_of(0, share=0)
    source = read(written([['Sales, "net", 2020'], NAMES, *rows, ['Source: a survey, "Birds", 2020']]))
    assert table(source) == expected(rows) and not source.reading.repair


@pytest.mark.parametrize("name", ["height", "Height, cm"])
def test_a_lone_column_with_decimal_commas_stays_one(name):
    assert table(read(f'"{name}"\n"1,5"\n"2,25"\n"3,5"\n')) == {name: [1.5, 2.25, 3.5]}


def test_a_script_is_refused_since_it_would_lose_those_rows(tmp_path):
    (tmp_path / "data.csv").write_text(WRITERS["some lines in quotes"]([NAMES, *rows_of(0)]), newline="")
    with pytest.raises(UserError, match="quotes or line ends"):
        regtui.lm("y ~ x", tmp_path / "data.csv").code()


def test_a_quote_that_is_never_closed_is_still_refused():
    assert "never closed" in refusal('a,b\n"x\\",1\ny,2\n"z,3\n')


def test_a_control_character_can_be_the_separator():
    assert table(read("x\x01y\n1\x012\n3\x014\n", sep="\x01")) == {"x": [1, 3], "y": [2, 4]}


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("x~y\n1~2\n3~4\n", "Give its separator: --sep '~'"),
        ("name,a,b,c\nx,1,2,4\ny,2,5,6\n", "transpose the table"),
    ],
)
def test_a_name_that_is_in_the_file_but_names_no_column_gets_its_cause(text, hint):
    with pytest.raises(UserError) as caught:
        read(text).column("y")
    assert hint in caught.value.hint
    with pytest.raises(UserError) as caught:
        read(text).column("z")
    assert hint not in caught.value.hint
