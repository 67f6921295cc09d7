import gzip

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from reader_kit import plain, read
from source_kit import cells, complaint, contents, opened

import regtui


def folder(root, files):
    for name, data in files.items():
        (path := root / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(data, dict):
            pq.write_table(pa.table(data), path)
        else:
            path.write_bytes(data.encode() if isinstance(data, str) else data)
    return root


def test_files_come_in_name_order_with_columns_matched_by_name(tmp_path):
    files = {
        "b.csv.gz": gzip.compress(b"g,y\nlate,3\n"),
        "a.csv": "y,g\n1,a\n2,b\n",
        "c.csv": "y,g\n",
        "d.csv": "",
        "e.csv": "\n",
    }
    markers = {"_SUCCESS": "ok", ".a.csv.crc": "?", "_temporary/x.csv": "y,g\n9,z\n", "README.md": "# Data"}
    path = folder(tmp_path, files | markers)
    assert contents(path) == {"y": [1, 2, 3], "g": ["a", "b", "late"]}
    assert opened(path).notes([]) == ["Not read, since they are not tables: README.md."]
    assert contents(path / "[ac]*.csv") == {"y": [1, 2], "g": ["a", "b"]}
    assert [contents(path, max_rows=rows)["y"] for rows in (1, 3, 9)] == [[1], [1, 2, 3], [1, 2, 3]]


def test_key_value_folders_are_columns(tmp_path):
    files = {
        "month=01/town=St%20Ives/p.parquet": {"y": [1.0, 2]},
        "month=11/town=__HIVE_DEFAULT_PARTITION__/p.parquet": {"y": [3.0]},
    }
    expected = {"y": [1, 2, 3], "month": [1, 1, 11], "town": ["St Ives", "St Ives", None]}
    path = folder(tmp_path, files)
    assert contents(path) == contents(path / "**/*.parquet") == contents(path / "month=*") == expected
    source = opened(path, 0)
    assert cells(source.folder_keys(), ["month"]) == {"month": [1, 11]}
    [batch] = source.reader(["month"]).batches(source.partitions[1])
    assert batch.positions.tolist() == [2] and plain(batch.column("month")) == [11]


def test_a_key_serves_the_files_that_do_not_store_it(tmp_path):
    files = {"k=1/a": {"k": [1], "y": [5]}, "k=2/a": {"y": [6]}, "k=NULL/a": {"y": [7]}}
    assert contents(folder(tmp_path, files)) == {"y": [5, 6, 7], "k": [1, 2, None]}


@pytest.mark.parametrize("memory", [None, 0])
@pytest.mark.parametrize("damage", [b"PAR1\0 cut off", b"not a table", bytes(range(256))])
def test_a_damaged_file_matters_only_if_the_filter_leaves_it_in(tmp_path, damage, memory):
    rows = {"x": [0, 1, 2, 3], "y": [1.0, 3, 2, 6]}
    path = folder(tmp_path, {"k=1/a": damage, "k=2/a": rows, "k=3/a": rows})
    fit = regtui.lm("y ~ x", path, where="k == 2 & x < 9", memory=memory)
    assert fit.tidy()["estimate"].tolist() == pytest.approx([0.9, 1.4])
    assert "Rows are counted without k=1/a, which cannot be read." in opened(path).notes([])
    for where in ("", "k < 3", "k == 1", "k == 2 | x > 1"):
        with pytest.raises(regtui.UserError, match="k=1/a"):
            regtui.lm("y ~ x", path, where=where, memory=memory).tidy()


def test_types_and_columns_that_appear_late(tmp_path):
    first = {"y": [1, 2], "x": pa.nulls(2), "g": pa.array([None, None], pa.float64())}
    path = folder(tmp_path, {"a": first, "b": {"y": [0.5], "x": [True], "g": ["new"], "z": [7]}})
    expected = {"y": [1, 2, 0.5], "x": [None, None, "TRUE"], "g": [None, None, "new"], "z": [None, None, 7]}
    assert contents(path) == expected
    assert "z is missing in the rows of a." in opened(path).notes([])


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"a": {"x": [1.0]}, "b": {"x": ["one"]}}, "'x' holds numbers in a, but text in b"),
        (
            {"a": {"t": pa.array([1], pa.duration("s"))}, "b": {"t": pa.array([1], pa.time32("s"))}},
            "day in b",
        ),
        (
            {"a": {"t": pa.array([1], pa.timestamp("s", "UTC"))}, "b": {"t": pa.array([1], pa.date32())}},
            "zone in a",
        ),
        ({"a.csv": "x\n1\n2\n3\n4\n5\n6\n", "b.txt": '[{"x": 1}]'}, "b.txt is in the format json"),
        ({"a.csv": "n,x\n1,1.5\n2,2.5\n3,3.5\n", "b.csv": "n,x\n4,low\n"}, "line 2 of b.csv"),
        ({"a.csv": "y,x\n1,2\n", "b.csv": "p,q\n1,2\n"}, "a.csv has y, x, but b.csv has p, q instead"),
        ({"a": {"y": [1], "z": [1], "x": [1]}, "b": {"y": [1], "z": [1], "X": [1]}}, "has x, but b has X"),
        ({"a.csv": "x\n1\n", "b": {"x": [1]}}, "must all be Parquet"),
        ({"a": {"x": [1]}, "b": b"PAR1\0 cut off"}, "Cannot read b as Parquet"),
        ({"a": {"x": [1]}, "_delta_log/0.json": "{}"}, "rows that were deleted"),
        ({"a.csv": "x,y\n", "b.csv": "x,y\n"}, "no rows"),
        ({"_SUCCESS": ""}, "holds no table"),
    ],
)
def test_refusals_name_the_file(tmp_path, files, said):
    assert said in complaint(folder(tmp_path, files))


def test_a_glob_that_matches_nothing_and_a_link_that_loops(tmp_path):
    assert "No file matches" in complaint(tmp_path / "*.csv")
    (folder(tmp_path, {"a.csv": "x,y\n1,2\n"}) / "again").symlink_to(tmp_path)
    assert opened(tmp_path).rows == 1


COLUMNS = {
    "count": lambda rng: str(rng.integers(100)),
    "sparse": lambda rng: f"{rng.normal():.3f}" if rng.random() < 0.1 else "",
    "code": lambda rng: f"{rng.integers(140):03}",
    "level": lambda rng: rng.choice(["1", "2", "3", "x", "y", "z"]),
    "day": lambda rng: f"{rng.integers(1, 16):02}/{rng.integers(1, 13):02}/2024",
    "flag": lambda rng: rng.choice(["true", "false", "NA"]),
    "price": lambda rng: f'"${rng.integers(2000):,}"',
    "stray": lambda rng: "soon" if rng.random() < 0.03 else f"{rng.normal():.2f}",
}


@pytest.mark.parametrize("seed", range(8))
def test_no_cutting_into_files_changes_a_cell(tmp_path, seed):
    rng = np.random.default_rng(seed)
    header = ",".join(COLUMNS) + "\n"
    rows = [",".join(make(rng) for make in COLUMNS.values()) + "\n" for _ in range(60)]
    pieces = np.split(np.array(rows), np.sort(rng.integers(0, 61, 9)))
    path = folder(tmp_path, {f"{index}.csv": header + "".join(piece) for index, piece in enumerate(pieces)})
    assert contents(path) == cells(read(header + "".join(rows)), COLUMNS)


@pytest.mark.parametrize(
    ("name", "same"), [("a (1).csv", True), ("a - Copy.csv", True), ("a (1).csv", False)]
)
def test_a_file_that_was_saved_twice_is_read_once(tmp_path, name, same):
    (tmp_path / "a.csv").write_text("x,y\n1,2\n2,5\n3,4\n")
    (tmp_path / name).write_text("x,y\n1,2\n2,5\n3,4\n" if same else "x,y\n1,2\n2,5\n3,7\n")
    fit = regtui.lm("y ~ x", tmp_path)
    assert fit.glance().nobs[0] == (3 if same else 6)
    assert (f"Not read, since they are copies of other files: {name}." in fit.notes()) == same
