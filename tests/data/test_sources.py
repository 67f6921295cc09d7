"""Stamps, the budget, the spool, reshaping, and rows to predict for."""

import gzip
import os
import sys
import tempfile
from collections import Counter
from io import BytesIO
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from reader_kit import read, table
from source_kit import cells, complaint, contents, opened, streamed

import regtui
from regtui.data import budget, content
from regtui.data import source as sources
from regtui.data.formats import columnar
from regtui.data.opening import frame_source, open_source
from regtui.data.origin import Origin
from regtui.data.reshaping.new_rows import origin_like, typed_like
from regtui.data.reshaping.tally import tally
from regtui.errors import UserError


def saved(tmp_path, text, name="data.csv"):
    (path := tmp_path / name).write_text(text)
    return path


@pytest.mark.parametrize("whole_folder", [False, True])
def test_the_stamp_follows_the_content(tmp_path, whole_folder):
    saved(tmp_path, "x,y\n5,6\n", "other.csv")
    path = saved(tmp_path, "x,y\n1,2\n3,4\n")
    location = tmp_path if whole_folder else path
    before = opened(location)
    stamp, written = before.stamp, path.stat().st_mtime_ns
    os.utime(path, (1, 1))
    assert opened(location).matches(stamp) and opened(location).version != before.version
    saved(tmp_path, "x,y\n3,4\n1,2\n")
    os.utime(path, ns=(written, written))
    assert not opened(location).matches(stamp)


def test_stamps_of_the_first_release_are_known(tmp_path):
    path = saved(tmp_path, "x,y\n1,2\n")
    os.utime(path, ns=(0, 1_700_000_000_000_000_000))
    assert opened(path).matches("8-1700000000000000000") and not opened(path).matches("8-1")


def test_one_changed_value_changes_the_stamp_at_any_size(tmp_path, monkeypatch):
    rows = [f"{row},1\n" for row in range(1000, 9000)]
    stamp = opened(saved(tmp_path, "x,y\n" + "".join(rows))).stamp
    rows[4321] = rows[4321].replace(",1", ",2")
    path = saved(tmp_path, "x,y\n" + "".join(rows))
    assert not opened(path).matches(stamp)
    # Past the limit of checksums, any writing counts as a change.
    monkeypatch.setattr(content, "MOST_STAMPED", 2**10)
    stamp = opened(path).stamp
    assert opened(path).matches(stamp)
    os.utime(path, (1, 1))
    assert not opened(path).matches(stamp)


@pytest.mark.parametrize(
    ("given", "size"), [("2GB", 2 * 10**9), ("1.5 g", 15 * 10**8), ("512MiB", 2**29), (0, 0), ("100", 100)]
)
def test_sizes(given, size):
    assert budget.parse_size(given) == size


@pytest.mark.parametrize("given", ["", "-1", "lots", "2 GBs", "1e9", True])
def test_what_is_no_size(given):
    with pytest.raises(UserError, match="not an amount of memory"):
        budget.parse_size(given)


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("0::/slurm/job", {"slurm/job/memory.max": "max", "slurm/memory.max": "6000"}),
        ("4:cpu,memory:/docker/1", {"memory/memory.limit_in_bytes": "6000"}),
    ],
)
def test_the_default_budget_is_half_of_a_control_groups_limit(tmp_path, monkeypatch, line, files):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        saved(tmp_path, text, name)
    monkeypatch.setattr(budget, "PROCESS_GROUPS", saved(tmp_path, f"1:pids:/\n{line}\n", "cgroup"))
    monkeypatch.setattr(budget, "GROUPS", tmp_path)
    assert budget.default_budget.__wrapped__() == 3000


def test_past_the_budget_rows_stream_and_whole_columns_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "SMALL", 0)
    path = saved(tmp_path, "x,y\n" + "1,2\n" * 1000)
    assert not opened(path, 10**6).streamed
    source = opened(path, 10**4)
    assert len(streamed(source)) == 1000
    with pytest.raises(UserError, match="--memory"):
        source.column("x")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_long_pipe_is_spooled_to_a_file_with_no_name(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(content, "MOST_HELD", 10)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    text = "x,y\n" + "".join(f"{row},a\n" for row in range(500))
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=BytesIO(pack(text.encode()))))
    source = opened("-", 0)
    assert source.table.files.contents[0].spool and not source.table.files.contents[0].data
    assert cells(streamed(source), "xy") == table(read(text))
    assert sys.platform == "win32" or not list(tmp_path.iterdir())


def test_no_room_to_spool(tmp_path, monkeypatch):
    monkeypatch.setattr(content, "MOST_HELD", 0)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    (path := tmp_path / "a.gz").write_bytes(gzip.compress(b"x\n1\n"))
    assert "Set TMPDIR" in complaint(path)


def test_stacking_repeats_the_other_columns(tmp_path):
    saved(tmp_path, "name,before,after,note\nAl,1,2,a\nBo,3,,b\n", "1.csv")
    saved(tmp_path, "name,before,after,note\nCy,5,6,c\n", "2.csv")
    assert contents(tmp_path, stack=("before", "after")) == {
        "name.data": ["Al", "Al", "Bo", "Bo", "Cy", "Cy"],
        "note": list("aabbcc"),
        "name": ["before", "after"] * 3,
        "value": [1, 2, 3, None, 5, 6],
    }
    assert list(opened(tmp_path, stack=("before", "after")).column("name").levels) == ["before", "after"]
    assert "before holds numbers, note holds text" in complaint(tmp_path, stack=("before", "note"))
    assert "Did you mean 'after'" in complaint(tmp_path, stack=("before", "aftr"))
    assert "two or more" in complaint(tmp_path, stack=("before", "before"))


def test_stacking_takes_an_empty_column_and_another_letter_case_but_not_two_units(tmp_path):
    days = pa.array([1, 2], pa.duration("s"))
    columns = {"none": pa.nulls(2), "word": ["u", "v"], "flag": [True, False], "n": [1, 2], "took": days}
    pq.write_table(pa.table(columns), path := tmp_path / "wide.parquet")
    long = contents(path, stack=("none", "WORD"))
    assert long["value"] == [None, "u", None, "v"] and long["name"] == ["none", "word"] * 2
    assert contents(path, stack=("none", "flag"))["value"] == [None, "TRUE", None, "FALSE"]
    blank = saved(tmp_path, "n,none,day\n1,,2024-01-05\n2,,2024-01-06\n")
    assert contents(blank, stack=("none", "day"))["value"] == [None, "2024-01-05", None, "2024-01-06"]
    assert "n holds numbers, took holds lengths of time" in complaint(path, stack=("n", "took"))


def test_a_stray_cell_stays_an_error_when_stacked(tmp_path):
    path = saved(tmp_path, "a,b\n1,2\n3,4\n5,soon\n7,8\n")
    assert contents(path, stack=("a", "b"))["value"] == ["1", "2", "3", "4", "5", "soon", "7", "8"]
    assert "'soon' on line 4" in complaint(path, stack=("a", "b"))


@pytest.mark.parametrize("memory", [None, 0])
@pytest.mark.parametrize("fractions", [3, 5000])
def test_a_tally_counts_each_distinct_row(tmp_path, monkeypatch, memory, fractions):
    monkeypatch.setattr(columnar, "PART_ROWS", 1)
    monkeypatch.setattr("regtui.data.reshaping.tally.PIECE_ROWS", 100)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "x": rng.integers(fractions, size=900) / 8,
            "g": rng.choice(["a", "b", None], 900),
            "n": rng.choice([1, 2, np.nan], 900),
        }
    )
    frame.to_parquet(path := tmp_path / "data", row_group_size=100)
    found = table(tally(opened(path, memory), Origin("tally:data")))
    expected = Counter(zip(*table(frame_source(frame)).values(), strict=True))
    assert sorted(found["x"]) == found["x"] and len(found["x"]) == len(expected)
    assert {tuple(row): count for *row, count in zip(*found.values(), strict=True)} == expected
    monkeypatch.setattr("regtui.data.reshaping.tally.MOST_SORTED", 2)
    found = table(tally(opened(path, memory), Origin("tally:data")))
    assert [(tuple(row), count) for *row, count in zip(*found.values(), strict=True)] == list(
        expected.items()
    )


@pytest.mark.parametrize("memory", [None, 0])
def test_new_rows_are_read_as_the_fit_was(tmp_path, memory):
    text = "x;version;day\n1,5;1.10;25/01/2024\n-99;beta;26/01/2024\n2;rc;27/01/2024\n"
    fitted = opened(saved(tmp_path, text), decimal=",", na=("-99",), max_rows=3)
    path = saved(tmp_path, "x;version;day\n" + "1,234;1.10;01/02/2024\n-99;1.10;03/02/2024\n" * 2, "new.csv")
    new = typed_like(fitted, open_source(origin_like(fitted, str(path)), memory=memory))
    assert table(new) == {
        "x": [1.234, None] * 2,
        "version": ["1.10"] * 4,
        "day": ["2024-02-01", "2024-02-03"] * 2,
    }
    frame = frame_source(pd.DataFrame({"version": ["$1"], "day": ["01/02/2024"]}))
    assert table(typed_like(fitted, frame)) == {"version": ["$1"], "day": ["2024-02-01"]}


@pytest.mark.parametrize("memory", [None, 0])
@pytest.mark.parametrize("text", ["v;x\n1.10;2,125\n", "v,x\n1.10,2.125\n", "v;x\n1.10;2.1250\n"])
def test_new_rows_take_the_decimal_mark_that_the_fit_showed_unless_they_show_their_own(
    tmp_path, memory, text
):
    fitted = saved(tmp_path, "v;x;y\n1.10;1,5;3\n1.10;2,5;5\n1.1;1,5;13\n1.1;2,5;15\nbeta;1,5;0\n")
    fit = regtui.lm("y ~ factor(v) + x", fitted, memory=memory)
    assert fit.predict(saved(tmp_path, text, "new.csv"))[".fitted"].tolist() == pytest.approx([2 * 2.125])
