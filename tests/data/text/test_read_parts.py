"""A long text read part by part is the text read whole, wherever the cuts fall."""

import pickle
import random

import pytest
from reader_kit import plain, read
from test_read_properties import drawn
from test_read_surroundings import EXPECTED, SURROUNDED

from regtui.data.batches import Batch
from regtui.data.opening import open_source
from regtui.data.origin import Origin
from regtui.data.text import delimited, extent
from regtui.data.text.structure import blocks
from regtui.errors import UserError


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", 200)
    monkeypatch.setattr(extent, "SHORT", 1000)
    monkeypatch.setattr(delimited, "BLOCKS_IN_PART", 2)


def in_parts(source):
    reader = pickle.loads(pickle.dumps(source.reader(source.names)))
    partitions = pickle.loads(pickle.dumps(source.partitions))
    whole = Batch.joined([batch for partition in partitions for batch in reader.batches(partition)])
    assert whole.positions.tolist() == list(range(source.rows))
    return {name: plain(column) for name, column in whole.columns.items()}


@pytest.mark.parametrize("seed", range(15))
def test_any_dialect(small_parts, seed):
    expected, data = drawn(seed)
    assert in_parts(read(data)) == expected


@pytest.mark.parametrize("way", SURROUNDED)
def test_any_surroundings(small_parts, way):
    assert in_parts(read(SURROUNDED[way])) == EXPECTED


def ending_in(cell, sep=",", usual=str):
    rows = "".join(f"{row}{sep}{usual(row)}\n" for row in range(100, 400))
    return read(f"n{sep}x\n{rows}400{sep}{cell}\n401{sep}{usual(401)}\n")


def test_a_late_cell_decides_the_type_of_every_part(small_parts):
    assert in_parts(ending_in("007"))["x"][::300] == ["100", "007"]
    assert in_parts(ending_in('"$1,200"'))["x"][::300] == [100, 1200]
    assert in_parts(ending_in("13/01/2024", usual=lambda _: "01/02/2024"))["x"][0] == "2024-02-01"
    for cell, sep in [("oops", ","), ("1.015", "\t"), ("5%", ",")]:
        with pytest.raises(UserError, match=f"'{cell}' on line 302"):
            in_parts(ending_in(cell, sep))


@pytest.mark.parametrize("label", ["Total", "", "Yht"])
def test_subtotals_of_long_groups(small_parts, label):
    draw, text, rows = random.Random(2), "g,a,b\n", []
    for group in "pqr":
        own = [(draw.randint(1, 999), draw.randint(-500, 999)) for _ in range(300)]
        text += "".join(f"{group},{a},{b}\n" for a, b in own)
        text += f"{label},{sum(a for a, _ in own)},{sum(b for _, b in own)}\ng,a,b\n"
        rows += own
    assert in_parts(read(text))["b"] == [b for _, b in rows]


def test_short_rows_are_counted_over_all_parts(small_parts):
    source = read("x,y\n" + ("1,2\n" * 150 + "3\n4,5\n") * 3)
    assert source.reader(["x"]).rules[0].notes == (
        "3 short rows were filled with missing values, the first on line 152.",
    )


def test_options_hold_in_every_part(small_parts):
    text = "x,y\n" + "".join(f"{row % 100},{row}\n" for row in range(400))
    found = in_parts(read(text, na=("99",), max_rows=301))
    assert found["y"][-1] == 300 and found["x"][99::100] == [None] * 3
    assert in_parts(ending_in("1234567890123456789"))["x"][0] == "100"


def test_words_in_one_file_clash_with_numbers_in_another(tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1.5,1\n2.5,2\n")
    (tmp_path / "b.csv").write_text("x,y\n" + "low,1\nmid,2\nhigh,3\ntop,4\n" * 9)
    with pytest.raises(UserError, match=r"'low' on line 2 of b\.csv"):
        in_parts(open_source(Origin(str(tmp_path))))


@pytest.mark.parametrize("last", ["007", " 007", '"007"'])
@pytest.mark.parametrize("first_column", [False, True])
def test_a_late_leading_zero_is_told_from_the_hour_of_a_time_stamp(small_parts, last, first_column):
    def rows(counts):
        pairs = [("at", "n"), *(("2024-01-05 08:30:00", count) for count in counts)]
        return read("".join(",".join(pair[::-1] if first_column else pair) + "\n" for pair in pairs))

    assert in_parts(rows(["5"] * 300))["n"][-1] == 5
    assert in_parts(rows(["5"] * 300 + [last]))["n"][-2:] == ["5", "007"]
