"""Seeded tables in seeded dialects, cut into blocks so small that every seam is crossed."""

import csv
import gzip
import io
import random
import threading
from contextlib import suppress
from datetime import date, timedelta

import pytest
from reader_kit import plain, read, refusal, table

from regtui.data.text.structure import blocks
from regtui.errors import UserError
from regtui.work import Cancelled, cancellable

WORDS = ["north", "far east", "a,b", "x;y", "p|q", 'say "hi"', "two\nlines", "crêpe", "None", "it's"]


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", 1024)


def drawn(seed):
    """A table as it should be read, and as it was saved."""
    draw = random.Random(seed)
    sep = draw.choice(",;\t| ")
    marks = str.maketrans(",.", ".," if sep != "," and draw.random() < 0.5 else ",.")
    number = draw.choice(["{:.2f}", "{:,.2f}", "${:,.2f}", "{:.2f}%", "{:.9e}"])
    day = draw.choice(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y"])
    kinds = {
        "real": lambda: (value := round(draw.uniform(-9e4, 9e4), 2), number.format(value).translate(marks)),
        "whole": lambda: (value := draw.randint(-50, 5000), str(value)),
        "word": lambda: (value := draw.choice(WORDS), value),
        "code": lambda: (value := f"{draw.randint(0, 999):05}", value),
        "flag": lambda: (value := draw.choice(["TRUE", "FALSE"]), value.title()),
        "day": lambda: (
            str(
                value := date(draw.randint(1950, 2050), draw.randint(1, 12), 13)
                + timedelta(draw.randint(0, 15))
            ),
            value.strftime(day),
        ),
    }
    chosen = ["real", *draw.choices(list(kinds), k=draw.randint(1, 5))]
    draw.shuffle(chosen)
    names = [f"{kind}_{at}" for at, kind in enumerate(chosen)]
    quoting = draw.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    gap = "" if quoting == csv.QUOTE_ALL or (sep != " " and draw.random() < 0.5) else "NA"
    rows = []
    for row in range(draw.choice([3, 10, 60, 250])):
        lacking = draw.randrange(3 * len(chosen)) if row > 2 else -1
        rows.append([(None, gap) if at == lacking else kinds[kind]() for at, kind in enumerate(chosen)])
    text, end = io.StringIO(), draw.choice(["\n", "\r\n", "\r"])
    trailing = [""] * (sep != " " and draw.random() < 0.2)
    text.write(draw.choice(["", "", f"Report{end}{end}"]))
    writer = csv.writer(text, delimiter=sep, quoting=quoting, lineterminator="\r\n")
    for cells in [names, *([cell for _, cell in row] for row in rows)]:
        writer.writerow(cells + trailing)
        text.write(end * (draw.random() < 0.03))
    data = (
        text.getvalue().replace("\r\n", end).encode(draw.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    )
    expected = {name: [row[at][0] for row in rows] for at, name in enumerate(names)}
    return expected, gzip.compress(data) if draw.random() < 0.1 else data


def damaged(seed):
    draw = random.Random(seed)
    data = bytearray(drawn(seed % 50)[1][: draw.choice([20, 200, 3000])])
    for _ in range(draw.randint(1, 8)):
        at = draw.randrange(len(data) + 1)
        data[at : at + draw.choice([0, 0, 1, 30])] = draw.choice(
            [*(bytes([c]) for c in b'",;\t \n\r\0\xff-.0#('), b""]
        )
    return bytes(data)


# Four in which the commas inside numbers rival the spaces between them, and one that ends in half-empty rows.
@pytest.mark.parametrize("seed", [*range(100), 2376, 5449, 50992, 57337, 102732])
def test_any_table_in_any_dialect_reads_back(seed):
    expected, data = drawn(seed)
    assert table(read(data)) == expected


def test_damage_gives_a_table_or_a_user_error():
    for seed in range(200):
        with suppress(UserError):
            source = read(damaged(seed))
            assert {len(source.column(name)) for name in source.names} == {source.rows}


def late(line):
    """A long clean file, with this as line 1,902."""
    rows = [f"{row}.5,{row},a" for row in range(2000)]
    return "\n".join(["y,n,g", *rows[:1900], line, *rows[1900:]])


def test_a_late_fault_is_found_like_an_early_one():
    assert "'oops' on line 1902" in refusal(late("oops,1,a"))
    assert "'0x1F' on line 1902" in refusal(late("1,0x1F,a"))
    assert "Line 1902" in refusal(late("1,2,a,b"))
    assert "quote on line 1902" in refusal(late('1,2,"a'))
    assert table(read(late("1,007,a")))["n"][1899:1901] == ["1899", "007"]
    assert table(read(late("1,1234567890123456789,a")))["n"][1900] == "1234567890123456789"
    assert table(read(late("n/a,1")))["y"][1899:1902] == [1899.5, None, 1900.5]


def test_a_late_accent_decides_the_encoding():
    source = read(("y,g\n" + "1,a\n" * 20_000 + "2,crêpe\n").encode("cp1252"))
    assert plain(source.column("g"))[-1] == "crêpe" and source.reading.encoding == "cp1252"


def test_many_identifiers(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", 2**17)
    column = read("id,y\n" + "".join(f"u{row % 25_000},1\n" for row in range(30_000))).column("id")
    assert len(set(column.levels)) == len(column.levels) == 25_000
    assert column.text(29_999) == "u4999" and column.levels.index("u7") == column.codes[7]


def test_a_cancelled_load_can_be_tried_again():
    source, stop = read(late("1,2,a")), threading.Event()
    stop.set()
    with pytest.raises(Cancelled), cancellable(stop):
        source.load(["y"])
    assert len(source.column("y")) == 2001
