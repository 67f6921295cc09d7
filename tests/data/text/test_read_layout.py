import pytest
from reader_kit import plain, read, refusal, table

from regtui.errors import UserError

CLEAN = "y,x,g\n1.5,2,a\n2.5,4,b\n3.5,8,a\n"
EXPECTED = {"y": [1.5, 2.5, 3.5], "x": [2, 4, 8], "g": ["a", "b", "a"]}

SAVED = {
    "clean": CLEAN,
    "no last line end": CLEAN.strip(),
    "old Mac": CLEAN.replace("\n", "\r"),
    "doubled returns": CLEAN.replace("\n", "\r\r\n"),
    "byte-order mark": "\ufeff" + CLEAN,
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "titles": "Trial,,\nSales, north\n\n" + CLEAN,
    "details": "Exported,2024-01-31\nRows,3\n\n" + CLEAN,
    "comments": "# made by hand; do not edit\n" * 30 + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "group names above": "Outcome,Predictors,\n" + CLEAN,
    "blank rows": CLEAN.replace("b\n", 'b\n\n,,\n   \n"","",""\n') + ",,\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators under the header": CLEAN.replace("a\n", "a,\n").replace("b\n", "b,\n"),
    "one trailing separator": CLEAN.replace("b\n", "b,\n"),
    "spaces before quotes": 'y, x, "g"\n1.5, 2, "a"\n2.5, "4", "b" \n3.5, 8,  "a"\n',
    "aligned": "   y  x g\n 1.5  2 a\n 2.5\t4 b  \n 3.5  8 a\n",
    "numpy's header": "# y x g\n1.5 2 a\n2.5 4 b\n3.5 8 a\n",
    "pandas' index": ",y,x,g\n0,1.5,2,a\n1,2.5,4,b\n2,3.5,8,a\n",
    "R's row numbers": '"y" "x" "g"\n"1" 1.5 2 "a"\n"2" 2.5 4 "b"\n"3" 3.5 8 "a"\n',
    "psql": " y   | x | g\n-----+---+---\n 1.5 | 2 | a\n 2.5 | 4 | b\n 3.5 | 8 | a\n(3 rows)\n",
    "code fence": f"```csv\n{CLEAN}```\n",
    "totals and a footnote": CLEAN + "Total,14,\n\nSource: a survey,,\n",
}


@pytest.mark.parametrize("way", SAVED)
def test_the_same_table_however_it_was_saved(way):
    assert table(read(SAVED[way])) == EXPECTED
    assert read(SAVED[way]).rows == 3


def test_what_was_decided_is_told():
    assert read(CLEAN).reading.unusual() == ""
    reading = read("Trial\n\n" + SAVED["decimal commas"]).reading
    assert (
        reading.unusual() == "Read with separator semicolon, decimal comma, 2 lines above the table skipped."
    )
    assert ("separator", "semicolon") in reading.facts()
    assert "line 5 ('Total')" in read(SAVED["totals and a footnote"]).notes([])[0]


def test_total_is_data_where_it_is_a_level():
    assert table(read("g,y\nMen,1\nTotal,2\nMen,3\nTotal,4\n"))["y"] == [1, 2, 3, 4]


def test_a_row_of_signs_is_not_a_rule():
    assert table(read("a,b\n+,-\n-,+\n")) == {"a": ["+", "-"], "b": ["-", "+"]}


@pytest.mark.parametrize("sep", ",;\t")
def test_even_spaces_inside_cells_do_not_outvote_the_separator(sep):
    assert table(read(f"address{sep}y\n" + f"12 3 Main St{sep}1\n" * 100))["address"][0] == "12 3 Main St"


def test_no_header():
    source = read("1.5,2,a\n2.5,4,b\n3.5,8,c\n")
    assert table(source) == {"V1": [1.5, 2.5, 3.5], "V2": [2, 4, 8], "V3": ["a", "b", "c"]}
    assert "no header" in source.reading.unusual()


@pytest.mark.parametrize("header", ["land,2019,2020", "land,0,1", "land,2020-01-31,2020-02-29"])
def test_numbers_and_dates_can_name_columns(header):
    assert read(f"{header}\na,1.5,2.5\nb,3.5,4.5\n").names == tuple(header.split(","))


def test_row_names_under_a_short_header():
    assert table(read("y,x\nFiat,1,2\nFord,3,4\n")) == {"V1": ["Fiat", "Ford"], "y": [1, 3], "x": [2, 4]}


def test_wide_gaps_keep_words_together():
    assert (
        table(read("full name  y\nfar east   1\nwest       2\nnear by    3\n"))["full name"][0] == "far east"
    )


def test_quotes():
    source = read('g,y\n"a, ""b""\nc",1\n6" pot,2\n"NA",3\nNA,4\n"",5\nNone,6\n NA ,7\n')
    assert table(source)["g"] == ['a, "b"\nc', '6" pot', "NA", None, None, "None", None]


def test_short_rows_are_filled_and_counted():
    source = read("y,x,g\n1,2,a\n3,4\n\n5\n6,7,b\n")
    assert table(source) == {"y": [1, 3, 5, 6], "x": [2, 4, None, 7], "g": ["a", None, None, "b"]}
    assert source.notes(["y"]) == ["2 short rows were filled with missing values, the first on line 3."]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('y,g\n1,"a\nb"\n\n2,c,d\n3,e\n4,f\n', "Line 5 of stdin has 3 fields"),
        ("y,x,g\n1,2,\n3,4,a\n5,6,5,\n7,8,\n9,9,b\n", "Line 4"),
        ("y,x\n1.5,2,5\n2.5,3,5\n3.5,4,5\n", "Line 2"),
        ("y,x\n10,1,5\n27,3,5\n13,3,5\n", "Line 2"),
        ("day y\n2024-01-01 10:00 1\n2024-01-02 11:00 2\n", "Line 2"),
        ("y x z\n1 2 3\n4   6\n7 8 9\n1 2 3\n", "Line 3"),
        ('y,g\n1,a\n2,"b\n3,c\n', "quote on line 3"),
        ('y,g\n1,"a"\n2,"b\n3,"c"\n4,"d"\n', "quote on line 3"),
        ("", "is empty"),
        ("\n \n", "is empty"),
        ("y,x\n", "no rows"),
    ],
)
def test_broken_rows_are_refused_by_line(text, said):
    assert said in refusal(text)


def test_repeated_names_are_told_apart():
    source = read("x,x,,x.1\n1,2,3,4\n")
    assert source.names == ("x.1_", "x.2", "V3", "x.1")
    assert source.has("x") and plain(source.column("x.2")) == [2]
    with pytest.raises(UserError, match="2 columns are named 'x'"):
        source.column("x")


def test_an_unknown_name_gets_a_suggestion():
    source = read("weight,y\n1,2\n")
    source.load(["wieght"])
    with pytest.raises(UserError, match="Did you mean 'weight'"):
        source.column("wieght")


def test_overrides():
    assert table(read("y:x\n1,5:2\n", sep=":", decimal="comma")) == {"y": [1.5], "x": [2]}
    assert table(read("y,g\n1,да\n".encode("cp1251"), encoding="cp1251"))["g"] == ["да"]
    assert "cannot be the separator" in refusal(CLEAN, sep="ab")
    assert "cannot be the decimal mark" in refusal(CLEAN, decimal=";")
    assert "no encoding named" in refusal(CLEAN, encoding="klingon")
    assert "--encoding" in refusal("y,g\n1,é\n".encode("cp1252"), encoding="utf8")


def test_looking_for_a_label_reads_nothing():
    source = read("code,g,day,y\n007,a,2024-01-01,1\n008,a,2024-01-02,2\n")
    assert [source.may_be_text(name) for name in source.names] == [True, True, False, False]
    assert [source.may_label(name) for name in source.names] == [True, False, False, False]
