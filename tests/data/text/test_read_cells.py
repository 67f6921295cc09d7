import math
import random

import numpy as np
import pytest
from reader_kit import beside_a_counter, plain, read, refusal, table

from regtui.data.columns import Categories, MixedColumn
from regtui.data.reading import Spelling
from regtui.data.text.dates import parse_date, parse_dates
from regtui.data.text.numbers import parse_numbers
from regtui.errors import UserError


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["$1,234.50", "-$3", "$-4", "($5.25)", "0"], [1234.5, -3, -4, -5.25, 0]),
        (["1.234,5 €", "1.234 €", "−7 €"], [1234.5, 1234, -7]),
        (["1\xa0234,5", "12 000"], [1234.5, 12000]),
        (["1'234.5", "12,34,567", "3-"], [1234.5, 1234567, -3]),
        (["12.5%", "7 %"], [12.5, 7]),
        (["1.5 kg", "20 kg"], [1.5, 20]),
        (["0,123", "1,234"], [0.123, 1.234]),
        (["1.234", "5.678"], [1.234, 5.678]),
        (["1.5D+03", "-2.5D-01", "1e2"], [1500, -0.25, 100]),
        (["1D2", "3D1"], ["1D2", "3D1"]),
        (["1,5E-3", "+2", ",5"], [0.0015, 2, 0.5]),
        (["inf", "-Inf", "1", "n/a"], [math.inf, -math.inf, 1, None]),
        (["1", "N/A", ".", "#DIV/0!", '"NA"', "null", "?", "2"], [1, *[None] * 6, 2]),
        (["", "NA"], [None, None]),
        (["TRUE", "false", "True", ""], ["TRUE", "FALSE", "TRUE", None]),
        (["007", "12", "7"], ["007", "12", "7"]),
        (["0x1F", "0x20"], ["0x1F", "0x20"]),
        (["1234567890123456789", "1234567890123456790"], ["1234567890123456789", "1234567890123456790"]),
        (["100000000000000000", "1"], [1e17, 1]),
        (["5mg", "10mg", "5mg"], ["5mg", "10mg", "5mg"]),
        (["1", "2", "3+", "3+"], ["1", "2", "3+", "3+"]),
        (["10.0.0.1", "192.168.10.100"], ["10.0.0.1", "192.168.10.100"]),
        (["2011-12", "2012-13", "2010-11"], ["2011-12", "2012-13", "2010-11"]),
        (["Zoe\u0308", "Zoë\xa0"], ["Zoë", "Zoë"]),
        (["Zoe\u0308", "Zoë"], ["Zoë", "Zoë"]),
        (["São\u202fPaulo", "São Paulo"], ["São Paulo", "São Paulo"]),
        (["\u200bÅre", "Åre"], ["Åre", "Åre"]),
        (["31/01/2024", "1/2/2024"], ["2024-01-31", "2024-02-01"]),
        (["1/31/24", "1/2/99"], ["2024-01-31", "1999-01-02"]),
        (["01.02.2024", "03.04.2024"], ["2024-02-01", "2024-04-03"]),
        (["2024/02/29", "5 Mar 2024", "March 6th, 2024"], ["2024-02-29", "2024-03-05", "2024-03-06"]),
        (["07-Sep-24", "Jan 2024"], ["2024-09-07", "2024-01-01"]),
        (
            ["20141013T000000", "20240131T0930", "20240131T233005-0100"],
            ["2014-10-13", "2024-01-31 09:30:00", "2024-02-01 00:30:05"],
        ),
        (["2014 OCT", "2015 May"], ["2014-10-01", "2015-05-01"]),
        (["10/2014", "01/2015"], ["2014-10-01", "2015-01-01"]),
        (["2014/10", "2015/01"], ["2014-10-01", "2015-01-01"]),
        (["2014年10月13日", "2015年1月", "2015년 2월 3일"], ["2014-10-13", "2015-01-01", "2015-02-03"]),
        (["20141013 09:30:05", "20150101 7:00"], ["2014-10-13 09:30:05", "2015-01-01 07:00:00"]),
        (["13OCT2014:09:30:05", "01JAN15:23:00:00"], ["2014-10-13 09:30:05", "2015-01-01 23:00:00"]),
        (["13/Oct/2014:09:30:05 -0700"], ["2014-10-13 16:30:05"]),
        (
            ["Mon Oct 13 09:30:05 2014", "Thu Jan  1 00:00:01 UTC 2015", "Fri Jan 02 00:30:00 +0100 2015"],
            ["2014-10-13 09:30:05", "2015-01-01 00:00:01", "2015-01-01 23:30:00"],
        ),
        (["13 Oct 14:10:05", "14 Oct 15:11:06"], ["13 Oct 14:10:05", "14 Oct 15:11:06"]),
        (["1234-05", "5678-01", "2014-02"], ["1234-05", "5678-01", "2014-02"]),
        (["03/2024", "04/2024", "17/2024"], ["03/2024", "04/2024", "17/2024"]),
        (["2011/12", "2012/13", "2010/11"], ["2011/12", "2012/13", "2010/11"]),
        (["10/1000", "12/4000"], ["10/1000", "12/4000"]),
        (["2024-01-31T23:30:00-01:00", "1900-01-01 06:00"], ["2024-02-01 00:30:00", "1900-01-01 06:00:00"]),
        (["1/31/2024 12:05 AM", "1/31/2024 1:05:09 pm"], ["2024-01-31 00:05:00", "2024-01-31 13:05:09"]),
    ],
)
def test_spellings(cells, expected):
    assert plain(beside_a_counter(cells).column("x")) == expected


@pytest.mark.parametrize("extra", [[], ["n/a"]], ids=["plain", "by shape"])
def test_floats_come_back_to_the_last_bit(extra):
    draw = random.Random(1)
    values = [draw.gauss(0, 1) * 10.0 ** draw.randint(-300, 300) for _ in range(300)] + [5e-324, 0.1 + 0.2]
    assert plain(beside_a_counter([*map(repr, values), *extra]).column("x"))[: len(values)] == values


@pytest.mark.parametrize(
    ("cells", "sep", "said"),
    [
        (["1", "2", "", "pending", "4"], ",", ["'x'", "'pending' on line 5", "as.numeric(x)", "factor(x)"]),
        (["0.1", "0.2", "30%"], ",", ["'30%' on line 4"]),
        (["$1", "$2", "€3"], ",", ["'€3'"]),
        (["1,234", "5"], "\t", ["'1,234' on line 2", "--decimal"]),
        (["1.234", "5"], ";", ["'1.234'", "--decimal"]),
        (["1.5", "2.5", "3,5"], ";", ["'3,5' on line 4", "both"]),
        (["01/01/2024", "01/02/2024"], ",", ["line 3", 'as.Date(x, "%d/%m/%Y")', 'as.Date(x, "%m/%d/%Y")']),
        (["2023-02-27", "2023-02-28", "2023-02-29"], ",", ["'2023-02-29' on line 4"]),
    ],
)
def test_doubts_name_the_cell_and_the_way_out(cells, sep, said):
    column = beside_a_counter(cells, sep).column("x")
    assert isinstance(column, MixedColumn)
    assert all(part in str(column.error()) for part in said), column.error()


def test_leaving_out_the_strays_leaves_numbers():
    column = beside_a_counter(["1", "pending", "2", "3"]).column("x")
    assert plain(column.take(np.array([0, 2, 3]))) == [1, 2, 3]


def test_the_rest_of_the_file_settles_a_spelling():
    assert table(read("a;b\n1,234;0,5\n"))["a"] == [1.234]
    assert table(read("a;b\n1.234;0,5\n"))["a"] == [1234]
    assert table(read("a\tb\n1,234\t0.5\n"))["a"] == [1234]
    assert table(read("a,b\n01/02/2024,31/01/2024\n"))["a"] == ["2024-02-01"]
    assert "--decimal" in refusal('a,choices\n1.234,"1,2"\n')


def test_the_user_settles_a_spelling():
    assert plain(beside_a_counter(["1,234"], decimal=",").column("x")) == [1.234]
    assert plain(beside_a_counter(["1,234"], decimal=".").column("x")) == [1234]
    assert "not a number with a decimal comma" in refusal("a;b\n1.5;2\n", decimal=",")


def test_odd_spellings_are_recorded_and_noted():
    source = beside_a_counter(["$1,200.5", "($3)", "n/a"])
    assert source.spelling("x") == Spelling(".", ",", signs=True, brackets=True, missing=("n/a",))
    assert source.notes(["x", "n"]) == [
        "In x, '$1,200.5' is read as 1200.5, and the rest likewise.",
        "In x, 'n/a' is read as missing.",
    ]
    assert beside_a_counter(["31/01/2024"]).spelling("x").date_format == "%d/%m/%Y"


def test_date_literals():
    assert parse_date("1970-01-02 12:00") == 1.5
    assert parse_date("31 Jan 1970") == parse_date("1/31/1970") == 30
    with pytest.raises(UserError, match="day first or month first"):
        parse_date("01/02/2024")
    for text in ("2023-02-29", "soon", ""):
        with pytest.raises(UserError, match="is not a date"):
            parse_date(text)


def test_conversions_on_request():
    cells = Categories(np.array([0, 1, -1, 2]), ["02/01/1970", "007", "$1.5"])
    assert plain(parse_numbers(cells)) == [None, 7, None, 1.5]
    assert plain(parse_dates(cells, "%d/%m/%Y")) == ["1970-01-02", None, None, None]
    assert plain(parse_numbers(Categories(np.array([-1]), []))) == [None]
    assert plain(parse_dates(cells, "%Y.%m")) == [None] * 4  # the cells of other rows may follow it
    for format in ("%Q", "%d%d"):
        with pytest.raises(UserError, match="format"):
            parse_dates(cells, format)
