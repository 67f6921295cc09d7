"""JSON is read a piece at a time, and where the pieces end must not matter."""

import json
import random
from types import SimpleNamespace

import pytest
from reader_kit import read, refusal, table

from regtui.data import budget, content


@pytest.fixture(params=[61, 2**20], ids=["small pieces", "one piece"])
def pieces(request, monkeypatch):
    monkeypatch.setattr(content, "MB", request.param)


def in_lines(records):
    return "\n".join(json.dumps(record, ensure_ascii=False) for record in records)


LAYOUTS = [in_lines, json.dumps, lambda records: json.dumps(records, indent=1)]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("seed", range(10))
def test_records_come_back_as_they_were_written(pieces, layout, seed):
    draw = random.Random(seed)
    columns = {
        "x": [draw.choice([None, draw.randint(-9, 99), round(draw.gauss(0, 9), 3)]) for _ in range(40)],
        "g": [draw.choice([None, "é", '"}, {', "a\\b", "😀", "] //"]) for _ in range(40)],
    }
    records = [{"x": x, "g": g} for x, g in zip(*columns.values(), strict=True)]
    assert table(read(layout(records))) == columns


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_late_record_may_bring_a_column_or_another_type(pieces, layout):
    records = [{"n": row, "ok": row < 9} for row in range(30)] + [{"n": 0.5, "at": {"x": 2}}, {"n": "7"}, {}]
    source = read(layout(records))
    assert table(source) == {
        "n": [*range(30), 0.5, 7, None],
        "ok": ["TRUE"] * 9 + ["FALSE"] * 21 + [None] * 3,
        "at.x": [None] * 30 + [2, None, None],
    }
    assert source.reading.untidy


def test_a_list_that_is_cut_off_anywhere_is_refused(pieces):
    text = json.dumps([{"x": row, "g": "ab"} for row in range(9)])
    for end in range(3, len(text)):
        assert "not valid JSON" in refusal(text[:end]), end


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_slip_is_named_by_its_line_and_column(pieces, layout):
    text = layout([{"x": 1000 + row} for row in range(50)]).replace("1031", "oops")
    above = text[: text.index("oops")].split("\n")
    assert f"line {len(above)}, column {len(above[-1]) + 1}:" in refusal(text)


def test_only_records_may_stand_among_records(pieces):
    assert "holds no table" in refusal('[{"page": 1}, [{"x": 1}, {"x": 2}]]')
    assert "more after the list" in refusal('[{"x": 1}, {"x": 2}]\n{"x": 3}')
    assert "no rows" in refusal("[{}, {}]")


def test_records_need_no_room_for_the_whole_text_and_other_layouts_do(monkeypatch):
    monkeypatch.setattr(content, "MB", 10**4)
    monkeypatch.setattr(budget, "ALWAYS_FITS", 10**5)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=10**6))
    records = [{"a": row} for row in range(20_000)]
    assert [read(layout(records)).rows for layout in LAYOUTS] == [20_000] * 3
    assert "one record on each line" in refusal(json.dumps({"rows": records}))


def test_the_rows_after_the_last_one_wanted_are_not_decoded(monkeypatch):
    monkeypatch.setattr(content, "MB", 100)
    assert table(read(in_lines({"x": row} for row in range(99)) + "\n{oops", max_rows=20)) == {
        "x": list(range(20))
    }


def test_an_accent_far_down_settles_the_encoding(pieces):
    text = in_lines([{"g": "plain"}] * 30 + [{"g": "café crème"}])
    assert table(read(text.encode("cp1252")))["g"][-1] == "café crème"


@pytest.mark.parametrize("large", [2**53 + 1, 2**70 + 1])
def test_long_identifiers_keep_their_digits_beside_gaps_and_nested_records(pieces, large):
    text = in_lines([{"id": large, "a": {"b": 1}}, {"id": float("nan")}, {"id": large + 2}])
    assert table(read(text))["id"] == [str(large), None, str(large + 2)]


@pytest.mark.parametrize("text", [r'[{"g\ud83d": "a\ud83d"}]', r'{"g\ud83d": ["a\ud83d"]}'])
def test_half_of_a_character_is_a_question_mark(text):
    assert table(read(text)) == {"g?": ["a?"]}


def test_numbers_in_quotes_and_nested_records():
    assert table(read('[{"y": "1.5", "a": {"b": 2}}, {"y": "2"}]')) == {"y": [1.5, 2], "a.b": [2, None]}
    assert table(read('[{"a": {"b": 2}}, {"a": 5}]')) == {"a.b": [2, None], "a": [None, 5]}


def test_rows_may_be_lists_with_or_without_names():
    assert table(read('[["y", "x"], [1, 2], [3, 4]]')) == {"y": [1, 3], "x": [2, 4]}
    assert table(read("[[1, 2], [3]]")) == {"V1": [1, 3], "V2": [2, None]}
    assert "1 name for its columns, but rows of 2" in refusal('[["y"], [1, 2]]')
    assert "differ in length" in refusal('{"y": [1, 2], "x": [3]}')
    assert "holds no table" in refusal('{"a": 1}')
    assert "holds no table" in refusal('{"columns": ["a", "b"], "data": 5}')


@pytest.mark.parametrize(
    "text",
    [
        '{"p": {"x": 1}, "q": {"x": 2}}',
        '{"x": {"p": 1, "q": 2}}',
        '{"columns": ["x"], "index": ["p", "q"], "data": [[1], [2]]}',
    ],
)
def test_the_names_of_rows_are_the_first_column(text):
    assert table(read(text)) == {"V1": ["p", "q"], "x": [1, 2]}
