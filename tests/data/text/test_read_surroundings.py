"""One table inside what tools and people put around it, and rows that only look like surroundings."""

import io
import random
from contextlib import suppress
from datetime import timedelta
from statistics import mean, median, stdev

import pytest
from reader_kit import plain, read, refusal, table

from regtui.data.text import extent
from regtui.errors import UserError

_draw = random.Random(4)
ROWS = [[f"S{at}", round(_draw.uniform(10, 90), 1), _draw.randint(100, 900)] for at in range(1, 19)]
NAMES = ["site", "temp", "count"]
EXPECTED = dict(zip(NAMES, map(list, zip(*ROWS, strict=True)), strict=True))


def lines(rows, sep=","):
    return "".join(sep.join(map(str, row)) + "\n" for row in rows)


def aligned(rows):
    return "".join("".join(f"{cell:>8}" for cell in row) + "\n" for row in rows)


def summary(label, statistic, rows=ROWS, sep=","):
    return lines([[label, *(f"{statistic([row[at] for row in rows]):.1f}" for at in (1, 2))]], sep)


def grouped(label):
    groups = [ROWS[:6], ROWS[6:12], ROWS[12:]]
    return HEAD + "".join(lines(group) + summary(label, sum, group) for group in groups)


def boxed(rows, bar="│"):
    return "".join(f"{bar} " + f" {bar} ".join(f"{cell:<6}" for cell in row) + f" {bar}\n" for row in rows)


HEAD, BODY = lines([NAMES]), lines(ROWS)
CSV, TSV, SPACED = HEAD + BODY, lines([NAMES, *ROWS], "\t"), aligned([NAMES, *ROWS])
TOP, BOTTOM = lines(ROWS[:9]), lines(ROWS[9:])
BARE = lines(row[1:] for row in [NAMES, *ROWS])
PROSE = "The figures below were taken by hand, in all weathers, and may be revised.\n"

SURROUNDED = {
    "comments with as many commas": "# Sites are Ash, Birch, Cedar\n#\n" + CSV,
    "comments without a space": "#exported,by,hand\n#version=2\n" + CSV,
    "hundreds of comments": "# setting 1, 2, 3\n" * 900 + CSV,
    "hundreds of lines of prose": PROSE * 300 + TSV,
    "a comment with an open quote": '# pipes, "6 inch\n' + CSV,
    "a sign before the header": "# made by numpy\n# " + CSV,
    "a sign on the header": "##format=4.2\n#" + TSV,
    "a sign before an aligned header": "# run of 3 March\n#" + SPACED,
    "commented names and units": "# site temp count\n# - degC n/s\n" + lines(ROWS, " "),
    "comments between rows": HEAD
    + "# first day\n"
    + TOP
    + "# rain, then sun, then rain\n#S9,1,2,\n"
    + BOTTOM,
    "a row commented out": HEAD + TOP + "# S99,1.5,200\n" + BOTTOM + "# end\n",
    "prose above aligned columns": "Northfield\n" + PROSE + "Height 40 m, at 51.2 N 0.4 W\n" + SPACED,
    "a title with as many words": "Weather at Northfield\n" + SPACED,
    "a title with as many commas": "Weather, by site, in spring\n" + CSV,
    "details": "Station,Northfield\nLatitude,51.2\nLongitude,0.4\nHeight,40\n\n" + CSV,
    "padded details": "Station,Northfield,\nLatitude,51.2,\nHeight,40,\n,,\n" + CSV,
    "details with no gap": "Station:,Northfield,\nLatitude:,51.2,\n" + CSV,
    "one row of details": "lat,lon,height,zone\n51.2,0.4,40,GMT\n\n" + CSV,
    "units": HEAD + ",degC,1/min\n" + BODY,
    "units in brackets": HEAD + "[-],[°C],[-]\n" + BODY,
    "one unit": HEAD + ",(K),\n" + BODY,
    "units under aligned names": aligned([NAMES, ["", "degC", "birds"], *ROWS]),
    "types": HEAD + "<chr>,<dbl>,<int>\n" + BODY,
    "field widths": "# USGS\n" + lines([NAMES, ["5s", "14n", "10n"], *ROWS], "\t"),
    "a logger's four lines": '"TOA5","North","CR1000","4521","Std.32"\n'
    + HEAD
    + "TS,Deg C,RN\n,Avg,Tot\n"
    + BODY,
    "questions": HEAD
    + 'Site,"How warm was it, roughly?",Birds seen\n{"Id":"a"},{"Id":"b"},{"Id":"c"}\n'
    + BODY,
    "longer names below": HEAD + "Place,Temperature,Birds\n" + BODY,
    "an unknown unit": HEAD + ",fathoms,\n" + BODY,
    "cat with comments and gaps": "# a\n\n" + HEAD + TOP + "# b\n\n" + HEAD + BOTTOM,
    "means and SDs of groups": HEAD
    + "".join(
        lines(own) + summary("Mean", mean, own) + summary("SD", stdev, own) for own in (ROWS[:9], ROWS[9:])
    ),
    "commented names over commented units": "#site temp count\n#id degC n/s\n" + lines(ROWS, " "),
    "a question over the labels": HEAD + "Where was it?,Warmth,\n" + BODY,
    "pandas' describe": CSV
    + "count,18,18\n"
    + summary("mean", mean)
    + summary("50%", median)
    + summary("max", max),
    "a total of more rows than are shown": CSV + "Total,5000,90000\n",
    "a share under the total": CSV + summary("Total", sum) + "Share,9.1,90.9\n",
    "cat": HEAD + TOP + HEAD + BOTTOM,
    "cat with marks": "\ufeff" + HEAD + TOP + "\ufeff" + HEAD + BOTTOM + HEAD,
    "cat with titles and units": "Birds\n"
    + HEAD
    + ",degC,n/h\n"
    + TOP
    + "Birds\n"
    + HEAD
    + ",degC,n/h\n"
    + BOTTOM,
    "cat with a commented header": "# " + HEAD + TOP + "# " + HEAD + BOTTOM,
    "paging": aligned([NAMES, *ROWS[:9]]) + "\n" + lines([NAMES, *ROWS[9:]], "  "),
    "numbered pages": "Page 1\n" + HEAD + TOP + "\fPage 2\n" + HEAD + BOTTOM,
    "box": "┌────┬────┬────┐\n" + boxed([NAMES]) + "├────┼────┼────┤\n" + boxed(ROWS) + "└────┴────┴────┘\n",
    "box with types": "shape: (18, 3)\n┌───┐\n"
    + boxed([NAMES, ["---"] * 3, ["str", "f64", "i64"]], "┆")
    + "╞═══╪═══╡\n"
    + boxed(ROWS, "┆")
    + "└───┘\n",
    "heavy box": "┏━━━━┓\n"
    + boxed([NAMES], "┃")
    + "┡━━━━┩\n"
    + boxed(ROWS)
    + "├────┤\n│ 18 rows  3 columns │\n",
    "rules alone": "━" * 24 + "\n" + aligned([NAMES]) + "─" * 24 + "\n" + aligned(ROWS) + "━" * 24 + "\n",
    "mysql": "+---+---+\n"
    + boxed([NAMES], "|")
    + "+---+\n"
    + boxed(ROWS, "|")
    + "18 rows in set (0.00 sec)\n",
    "markdown": "## Birds\n\n" + boxed([NAMES, [":--", "--:", "--:"], *ROWS], "|") + "\nSee above.\n",
    "the columns' numbers": HEAD + "1,2,3\n" + BODY,
    "the columns' numbers in brackets": HEAD + "(1),(2),(3)\n" + BODY + summary("Total", sum),
    "long notes": TSV + "".join(f"group {at} (home, work or travel), counted once\n" for at in range(400)),
    "notes with commas": CSV + "\n" + PROSE * 40 + "Source: Office of Birds, 2020\n",
    "a note as wide as the table": CSV + "Source: counts by Ash, Birch, and Cedar\n",
    "padded notes": CSV + "* provisional,,\nSource: a survey,,\n",
    "prose under aligned columns": SPACED + "\n" + PROSE + "Taken 3 March 2020\n",
    "details below": CSV + "\nRows,18\nExported,2024-01-31\n",
    "a total above notes": CSV + summary("Total", sum) + "Source: a survey,,\n" + "Setting 1: default\n" * 30,
    "a total after a gap": CSV + "\n" + summary("TOTAL:", sum),
    "a total with no label": CSV + summary("", sum),
    "a total in Hungarian": CSV + summary("Összesen", sum),
    "a total in one column": CSV + f"Total,,{sum(EXPECTED['count'])}\n",
    "a total that comes first": HEAD + summary("Total", sum) + BODY,
    "subtotals": grouped("Subtotal") + summary("Grand Total", sum),
    "subtotals in Turkish": grouped("Ara") + summary("Genel", sum),
    "subtotals with no label": grouped("") + summary("", sum),
    "subtotals called Total": grouped("Total"),
    "mean, SD and count": CSV + summary("Mean", mean) + summary("SD", stdev) + "n,18,18\n",
    "the same in Finnish": CSV + summary("Keskiarvo", mean) + summary("Hajonta", stdev) + "Lkm,18,18\n",
    "the SD alone": CSV + summary("SD", stdev),
    "five numbers": CSV + summary("Min", min) + summary("Median", median) + summary("Max", max),
    "a total and a mean": CSV + summary("Yht", sum) + summary("Ka", mean) + "\nLähde: kysely\n",
}


@pytest.mark.parametrize("way", SURROUNDED)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_the_table_is_found(way, end):
    assert table(read(SURROUNDED[way].replace("\n", end))) == EXPECTED


@pytest.mark.parametrize(
    ("gap", "statistics"),
    [("", [sum]), ("\n", [sum]), ("", [sum, mean]), ("\n", [mean]), ("\n", [mean, stdev])],
)
def test_summaries_under_numbers_alone_are_known_by_their_arithmetic(statistics, gap):
    ending = lines([f"{statistic(EXPECTED[name]):.2f}" for name in NAMES[1:]] for statistic in statistics)
    source = read(BARE + gap + ending)
    assert table(source) == {name: EXPECTED[name] for name in NAMES[1:]}
    assert "(no label)" in source.notes([])[0]


def test_each_row_left_out_is_named():
    source = read(SURROUNDED["subtotals with no label"].replace("\n,", "\nAra,", 1))
    assert source.notes([]) == [
        "Left out line 8 ('Ara'), line 15 (no label), line 22 (no label), line 23 (no label), "
        "which sum up other rows."
    ]
    assert source.reading.repair == "summary rows among the data"
    assert read(CSV + summary("Total", sum)).reading.repair == ""


DESIGN = (
    "run,heat,time,yield\n" + "corner,150,10,61\ncorner,200,10,70\ncorner,150,20,66\ncorner,200,20,75\n" * 2
)

ALL_DATA = {
    "a sum by chance": "a,b\n1,2\n2,3\n3,5\n",
    "a far last row with no label column": BARE + "900.5,9000\n",
    "a row after a gap with no label column": BARE + "\n45.5,300\n",
    "a centre point after a gap": "heat,time\n" + "150,10\n200,10\n150,20\n200,20\n" * 2 + "\n175,15\n",
    "a last row that equals the count": "a,b\n0,0\n1,3\n2,5\n3,3\n4,1\n5,2\n6,1\n7,3\n\n8,8\n",
    "a first row that counts": "a,b,c\n1,2,3\n4,5,7\n2,8,1\n",
    "a first row that counts among codes": "g,b,c\n1,2,3\nx,5,7\n2,8,1\nx,3,3\ny,1,4\n",
    "a sum labelled like the rest": CSV + summary("S19", sum),
    "a mean labelled like the rest": CSV + summary("S19", mean),
    "a sum in one column only": CSV + f"Rest,12.5,{sum(EXPECTED['count'])}\n",
    "a sum in the only column": lines(
        row[::2] for row in [NAMES, *ROWS, ["Rest", 0, sum(EXPECTED["count"])]]
    ),
    "a sum in two columns of three": "g,a,b,c\n"
    + "".join(f"S{at},{at},{2 * at},7\n" for at in range(1, 9))
    + "Rest,36,72,9\n",
    "a level that once adds up": "g,y\na,10\nb,20\nTotal,30\na,10\nb,30\nTotal,25\na,10\nb,50\nTotal,7\n",
    "a sum of four rows": HEAD + lines(ROWS[:4]) + summary("Rest", sum, ROWS[:4]),
    "a centre point": DESIGN + "centre,175,15,68\n",
    "a firm called Total": "firm,oil,gas\nShell,90,80\nBP,70,75\nEni,30,20\nExxon,99,85\nTotal,35,30\n",
    "a rating called Average": "rating,y\nGood,4\nPoor,2\nAverage,3\nGood,5\nAverage,4\nPoor,1\nAverage,2\n",
    "a boy called Max": "name,age,height\nAda,7,120\nBo,8,125\nCy,9,131\nMax,9,131\n",
    "South Dakota": "state,a,b\nOR,5,61\nPA,8,25\nRI,9,31\nSC,2,44\nND,4,17\nSD,3,30\n",
    "a title with a total in it": "film,a,b\nUp,5,61\nJaws,8,25\nBig,9,31\nTotal Recall,30,130\n",
    "numbered labels": "rank,y\n#1,5\n#2,7\n#3,9\n",
    "colours": "colour,y\n#ff0000,5\nred,7\n#00ff00,9\n",
    "a spreadsheet's error": "x,y\n1,5\n#N/A,7\n3,9\n",
    "a last row with gaps": CSV + "S19,,\n",
    "a first row with gaps": HEAD + "S0,,\n" + BODY,
    "a first row that is missing": "x,y\nNA,n/a\n1,2\n3,4\n",
    "a first row like years": "x,y\n1950,1990\n3,4\n5,6\n7,9\n",
    "gaps between all rows": CSV.replace("\n", "\n\n"),
}


@pytest.mark.parametrize("way", ALL_DATA)
def test_no_row_of_data_is_lost(way):
    assert read(ALL_DATA[way]).rows == len(ALL_DATA[way].split()) - 1 - ALL_DATA[way].count(" ")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (HEAD + "S0,pending,pending\n" + BODY, "'pending' on line 2"),
        (HEAD + "S0,broken,lost\n" + BODY, "'broken' on line 2"),
        ("x,y\nND,ND\n1.5,2\n2.5,3\n3.5,4\n", "'ND' on line 2"),
        ("x,y\npending,7\n1.5,2\n2.5,3\n3.5,4\n", "'pending' on line 2"),
        ("name,y\nAda,absent\nBo,2\nCy,3\nDi,4\n", "'absent' on line 2"),
        (HEAD + TOP + "S0,broken,lost\n" + BOTTOM, "'broken' on line 11"),
        ("x,y\nsick,away\n1,2\nsick,3\n4,5\n6,7\n", "'away' on line 2"),
        ("town note n size\nBern a 1 2\nNew York b 3 4\nGraz c 5 6\nLinz d 7 8\nWels e 9 1\n", "Line 3"),
        (CSV + "S19,broken,lost\n", "'broken' on line 20"),
        (CSV + "S19,1.5,2,7\n", "Line 20"),
        (SPACED + "S19 1.5\n", "Line 20"),
    ],
)
def test_a_stray_cell_stays_an_error(text, said):
    assert said in refusal(text)


YEARLY = "year,sales\n" + lines([[2000 + at, 50 + at * at] for at in range(6)])
MONTHLY = "month,sales\n" + lines([[at, 5 + at % 4] for at in range(1, 13)])


@pytest.mark.parametrize(
    ("first", "between", "second"),
    [
        (YEARLY, "\n", MONTHLY),
        (MONTHLY, "\n", YEARLY),
        (YEARLY, "", MONTHLY),
        ("Yearly\n" + YEARLY, "\nMonthly\n", MONTHLY),
        ("North\n" + HEAD + TOP, "\nSouth\n", HEAD + BOTTOM),
        ("North,,\n" + HEAD + TOP, ",,\nSouth,,\n", HEAD + BOTTOM),
        (CSV, "\n", YEARLY),
        (HEAD + TOP, "\n", HEAD + BOTTOM),
        ("# year sales\n" + YEARLY[11:].replace(",", " "), "\n", "# " + MONTHLY.replace(",", " ")),
        (YEARLY, "\n", CSV),
        (CSV + summary("Total", sum), "\n", "site,rain,wind\n" + BODY),
        (CSV, "", "site,count,temp\n" + BODY),
        (SPACED, "\nRain\n", aligned([["site", "rain", "wind"], *ROWS])),
    ],
)
def test_stacked_tables_are_refused_and_the_hint_reads_each(first, between, second):
    text = first + between + second
    with pytest.raises(UserError, match=f"starts on line {(first + between).count(chr(10)) + 1} ") as caught:
        table(read(text))
    rows, skip = (int(remedy.value) for remedy in caught.value.remedies)
    assert table(read(text, max_rows=rows)) == table(read(first))
    assert table(read(text, skip=skip)) == table(read(second))


def test_rows_of_another_kind_are_never_offered_as_missing():
    quarters = lines([[f"{2000 + at // 4} Q{at % 4 + 1}", at] for at in range(5)])
    said = refusal(YEARLY + lines([[2006 + at, at] for at in range(9)]) + quarters)
    assert "--max-rows 15" in said and "as.numeric" not in said
    said = refusal("day,y\n" + lines([[at, at] for at in range(15)] + [[f"week {at}", 1] for at in range(4)]))
    assert "--max-rows 15" in said and "as.numeric" not in said
    days = ["2024-01-13", "2024-01-14", "2024-01-15", "2024-01-16", "2024-01-17"] * 4
    assert "as.Date" not in refusal("day,y\n" + lines([[day, 1] for day in [*days, *["w3 2024"] * 4]]))
    assert "as.Date" not in refusal("day,y\n01/02/2024,1\n03/04/2024,2\n5 Mar 2024,3\n")


def test_skip_and_max_rows():
    assert table(read("1,2,3\n4,5,6\n" + CSV, skip=2, max_rows=2))["site"] == ["S1", "S2"]
    assert table(read("junk\n" + BODY, skip=1))["V1"] == EXPECTED["site"]
    assert read(CSV + 'S19,"open\n', max_rows=18).rows == 18
    assert "smaller --skip" in refusal(CSV, skip=19)


@pytest.mark.parametrize("above", ["", "Population\n\n", "Population,,\n"])
def test_years_name_columns(above):
    source = read(above + "land,2019,2020\nA,:,12 b\nB,1975,2010\nC,15,17\nD,16,19\n")
    assert source.names == ("land", "2019", "2020") and plain(source.column("2019")) == [None, 1975, 15, 16]


def test_only_the_last_column_may_hold_spaces():
    ps = "  PID TTY          TIME CMD\n    1 ?        00:00:02 init splash\n  812 pts/0    00:01:10 vi a  b\n"
    assert table(read(ps + "  813 pts/0    00:00:00 ps\n"))["CMD"] == ["init splash", "vi a b", "ps"]
    assert "Line 3" in refusal("y city state\n1 Austin TX\n2 New York NY\n3 Boise ID\n4 Reno NV\n")


def test_the_last_name_may_hold_a_space():
    df = "Filesystem Used Use% Mounted on\n/dev/sda1 1200 12% /\ntmpfs 40 1% /run\n"
    assert table(read(df))["Mounted on"] == ["/", "/run"]


@pytest.mark.parametrize("label", ["", "Kokku"])
def test_a_total_under_numbered_rows(label):
    assert read(CSV.replace("S", "") + summary(label, sum)).rows == 18


def test_a_level_like_a_statistic_is_kept_above_a_total():
    assert table(read("side,y\nE,5\nS,9\nW,4\nN,7\nTotal,25\n"))["side"] == ["E", "S", "W", "N"]


def test_sodium_is_a_name():
    assert read("Al,Na\nmg/l,mg/l\n1.5,2\n2.5,4\n").names == ("Al", "Na")


def test_a_total_among_names():
    text = CSV.splitlines()
    named = [text[0], *(chr(97 + at) * 3 + line[line.index(",") :] for at, line in enumerate(text[1:]))]
    assert read("\n".join([*named, summary("World", sum)])).rows == 18
    assert read("\n".join([*named, summary("World", mean)])).rows == 18


def test_damage_to_any_of_them_gives_a_table_or_a_user_error():
    texts = [text for text in (*SURROUNDED.values(), *ALL_DATA.values()) if len(text) < 2000]
    for seed in range(150):
        draw = random.Random(seed)
        mixed = draw.choice(texts).splitlines(keepends=True)
        for _ in range(draw.randint(1, 4)):
            at = draw.randrange(len(mixed) + 1)
            mixed[at : at + draw.choice([0, 1, 15])] = [draw.choice(draw.choice(texts).splitlines(True))]
        with suppress(UserError):
            source = read("".join(mixed), skip=draw.choice([None, 0, 2]), max_rows=draw.choice([None, 5]))
            assert {len(source.column(name)) for name in source.names} == {source.rows}


def sheet(rows):
    openpyxl = pytest.importorskip("openpyxl")
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


def test_a_sheet_has_the_same_surroundings():
    total = [None, sum(EXPECTED["temp"]), sum(EXPECTED["count"])]
    rows = [["Birds"], [], NAMES, [None, "°C", "per hour"], *ROWS, total, ["Source"], ["Checked by", "Ada"]]
    source = read(sheet(rows))
    assert table(source) == EXPECTED and "row 23 (no label)" in source.notes([])[1]


def test_a_sheet_keeps_its_text_and_its_lengths_of_time():
    rows = [["NA", "NA", timedelta(hours=25)], ["EU", 2, timedelta(seconds=61.5)], ["'=1", 3, None]]
    assert table(read(sheet([["region", "y", "took"], *rows]))) == {
        "region": ["NA", "EU", "'=1"],
        "y": [None, 2, 3],
        "took": [90_000, 61.5, None],
    }


STATES = ["New York", "Ohio", "North Dakota", "Utah", "Iowa", "New Mexico"]


@pytest.mark.parametrize("layout", ["{} {} {}\n", "{:12} {:>4} {:>5}\n"])
def test_labels_among_aligned_columns_may_hold_spaces(layout):
    rows = [[state, *row[1:]] for state, row in zip(STATES, ROWS, strict=False)]
    found = table(read("".join(layout.format(*row) for row in [NAMES, *rows])))
    assert found == {"site": STATES, "temp": EXPECTED["temp"][:6], "count": EXPECTED["count"][:6]}


def test_a_number_too_many_is_no_part_of_a_label():
    assert "Line 4" in refusal("town n size\nBern 1 2\nNew York 3 4\nGraz 5 6 7\nLinz 7 8\nWels 9 1\n")


def test_a_data_frame_as_r_prints_it():
    printed = """\
                     mpg cyl  disp
Mazda RX4           21.0   6 160.0
Hornet 4 Drive      21.4   6 258.0
Valiant             18.1   6 225.0
Lincoln Continental 10.4   8 460.0
Fiat 128            32.4   4  78.7
"""
    found = table(read(printed))
    assert found["V1"] == ["Mazda RX4", "Hornet 4 Drive", "Valiant", "Lincoln Continental", "Fiat 128"]
    assert found["cyl"] == [6, 6, 6, 8, 4]


def test_row_numbers_do_not_join_the_first_label():
    printed = "  town   n   m\n1 Bern  27   1\n2 Graz  18   2\n3 Bern  59   4\n4 Graz  10   8\n"
    assert table(read(printed))["town"] == ["Bern", "Graz", "Bern", "Graz"]


def test_named_totals_may_stand_above_their_groups():
    groups = {"North total": ROWS[:9], "South total": ROWS[9:]}
    body = "".join(summary(name, sum, rows) + lines(rows) for name, rows in groups.items())
    source = read(HEAD + summary("Total", sum) + body)
    assert table(source) == EXPECTED
    assert "line 2 ('Total'), line 3 ('North total'), line 13 ('South total')" in source.table.notes[0]


def test_a_firm_called_total_may_stand_first():
    assert table(read(HEAD + "Total,95.5,950\n" + lines(ROWS)))["site"] == ["Total", *EXPECTED["site"]]


@pytest.mark.parametrize("layout", ["{:.1f} ± {:.1f}", "{:.1f} ({:.1f})"])
def test_a_mean_may_carry_its_spread(layout):
    cells = [layout.format(mean(EXPECTED[name]), stdev(EXPECTED[name])) for name in NAMES[1:]]
    assert table(read(HEAD + lines([*ROWS, ["Mean and SD", *cells]]))) == EXPECTED


def test_rounded_shares_add_up_to_a_hundred():
    rows = [[name, 10 + at, "14.3%"] for at, name in enumerate("ABCDEFG")]
    assert read("kind,n,share\n" + lines(rows) + ",91,100.0%\n").rows == 7


def test_a_last_row_of_strays_is_no_second_table():
    said = refusal(HEAD + lines(ROWS) + "Olten,pending,unknown\n")
    assert "has 'pending' on line 20" in said


@pytest.mark.parametrize(
    "statistics",
    [{"Anzahl": len}, {"Mittel": mean, "Zentralwert": median}, {"Keski": mean, "Hajonta": stdev}],
)
def test_statistics_in_any_language_under_names_that_all_differ(statistics):
    rows = [[chr(65 + at) + "ville", *row[1:]] for at, row in enumerate(ROWS)]
    below = "".join(summary(label, statistic) for label, statistic in statistics.items())
    assert table(read(HEAD + lines(rows) + below))["temp"] == EXPECTED["temp"]


def test_years_in_a_header_may_be_flagged():
    assert read("site,2019*,2020 p\n" + lines(ROWS)).names == ("site", "2019*", "2020 p")


def test_a_name_with_a_space_does_not_shift_the_others_over_the_row_names():
    printed = """\
           Income Life Exp
Alabama      3624    69.05
Alaska       6315    69.31
Arizona      4530    70.55
New Mexico   3601    70.32
"""
    found = table(read(printed))
    assert "Income" not in found
    assert found["V2"] == [3624, 6315, 4530, 3601]


def test_a_common_level_is_not_checked_in_every_row(monkeypatch):
    draw, checked = random.Random(5), []
    rows = [[draw.choice(["Average", "Good"]), draw.randint(1, 99), draw.randint(1, 99)] for _ in range(5000)]
    take = extent._line_at
    monkeypatch.setattr(extent, "_line_at", lambda *where: checked.append(where) or take(*where))
    assert read(HEAD + lines(rows) + summary("Total", sum, rows)).rows == 5000
    assert len(checked) < 1000


@pytest.mark.parametrize("ending", [grouped(""), HEAD + lines(ROWS) + summary("Hajonta", stdev)])
def test_a_long_table_is_searched_if_its_last_label_stands_out(monkeypatch, ending):
    monkeypatch.setattr(extent, "SHORT", 10)
    assert table(read(ending)) == EXPECTED


def test_the_index_of_pandas_is_no_column_above_a_row_of_totals_either():
    numbered = [[at, *row[1:]] for at, row in enumerate(ROWS)]
    text = lines([["", *NAMES[1:]], *numbered]) + summary("Total", sum)
    assert table(read(text)) == {name: EXPECTED[name] for name in NAMES[1:]}


def test_numbers_beside_an_empty_corner_are_names():
    assert table(read(",10,20\nuk,15,17\nus,19,20\nde,1,2\n"))["20"] == [17, 20, 2]


def test_a_row_for_all_groups_may_mix_sums_and_means():
    groups = [[name, 10 * at, at + 0.5] for at, name in enumerate("abcde", 1)]
    assert table(read(lines([["g", "n", "mean"], *groups, ["All groups", 150, 3.5]])))["g"] == list("abcde")
