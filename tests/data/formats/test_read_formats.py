import bz2
import gzip
import io
import lzma
import os
import struct
import subprocess
import sys
import threading
import zipfile
from types import SimpleNamespace

import pandas as pd
import pyarrow as pa
import pytest
from reader_kit import read, refusal, table

from regtui.data import budget, content
from regtui.data.datasets import DATASETS
from regtui.data.opening import open_source
from regtui.data.origin import Origin
from regtui.errors import UserError

EXPECTED = {"y": [1.125, None, 3], "g": ["é", "b", "é"], "day": ["2024-01-31", "2024-02-01", "2024-02-02"]}
FRAME = pd.DataFrame(EXPECTED).astype({"day": "datetime64[s]"})
CSV = FRAME.to_csv(index=False).encode()


def saved(method, frame=FRAME, **options):
    file = io.BytesIO()
    getattr(frame, method)(file, **options)
    return file.getvalue()


def zipped(**members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


WRITERS = {
    "gzip": lambda: gzip.compress(CSV[:20]) + gzip.compress(CSV[20:]),
    "bz2": lambda: bz2.compress(CSV),
    "xz": lambda: lzma.compress(CSV),
    "zstd": lambda: pa.compress(CSV, "zstd", asbytes=True),
    "zip": lambda: zipped(table=CSV, __MACOSX=b"?"),
    "xlsx": lambda: saved("to_excel", engine="openpyxl", index=False, startrow=2, startcol=1),
    "ods": lambda: saved("to_excel", engine="odf", index=False),
    "parquet": lambda: saved("to_parquet", FRAME.set_axis([5, 3, 9])),
    "feather": lambda: saved("to_feather"),
    "stata": lambda: saved("to_stata", write_index=False, version=118),
    "old stata": lambda: saved("to_stata", write_index=False),
    "jsonl": lambda: saved("to_json", orient="records", lines=True, date_format="iso"),
    **{
        f"json {orient}": lambda orient=orient: saved("to_json", orient=orient, date_format="iso")
        for orient in ("records", "columns", "index", "split")
    },
    "json fenced": lambda: b"```json\n// export\n%b\n```\n" % WRITERS["json records"](),
    "json wrapped": lambda: b'{"count": 3, "rows": %b}' % WRITERS["json records"](),
    **{code: lambda code=code: CSV.decode().encode(code) for code in ("utf-16", "utf-16-le", "cp1252")},
}


@pytest.mark.parametrize("format", WRITERS)
def test_every_format_from_a_file_and_a_pipe(format, tmp_path):
    (path := tmp_path / "nameless").write_bytes(WRITERS[format]())
    source = open_source(Origin(str(path)))
    assert [source.may_be_text(name) for name in source.names] == [False, True, False]
    assert table(source) == table(read(path.read_bytes())) == EXPECTED


@pytest.mark.parametrize(
    "format", ["gzip", "bz2", "xz", "zstd", "zip", "xlsx", "parquet", "feather", "stata"]
)
def test_a_cut_off_file_gets_one_line(format):
    said = refusal(WRITERS[format]()[: len(WRITERS[format]()) * 3 // 4])
    assert "cut off" in said and "\n" not in said


def test_damaged_offsets_in_feather_do_not_crash_the_process():
    table, sink = pa.table({"g": ["ab", "cd", "ef"]}), io.BytesIO()
    with pa.ipc.new_file(sink, table.schema) as writer:
        writer.write_table(table)
    sound, damaged = (struct.pack("<4i", 0, 2, third, 6) for third in (4, 2**30))
    assert "may be damaged" in refusal(sink.getvalue().replace(sound, damaged))


def test_what_is_not_a_table(tmp_path):
    assert "a picture" in refusal(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    assert "not a table" in refusal(bytes(range(256)) * 8)
    assert "holds no table" in refusal('{"a": 1}')
    assert "line 2" in refusal('[{"a": 1},\n{"a": }]')
    assert "holds a, b" in refusal(zipped(a=CSV, b=CSV))
    for location, said in [
        (tmp_path, "holds no table"),
        ("gapmindr", "Did you mean 'gapminder'"),
        ("https://example.invalid/a.csv", "does not fetch"),
    ]:
        with pytest.raises(UserError, match=said):
            open_source(Origin(str(location)))


def test_an_unreadable_file(tmp_path):
    (path := tmp_path / "locked.csv").write_bytes(CSV)
    path.chmod(0)
    if os.access(path, os.R_OK):
        pytest.skip("this user may read anything")
    with pytest.raises(UserError, match="permission denied"):
        open_source(Origin(str(path)))


def test_sheets():
    with pd.ExcelWriter(file := io.BytesIO(), engine="openpyxl") as book:
        pd.DataFrame({"About": ["A survey"]}).to_excel(book, sheet_name="Cover", index=False)
        pd.DataFrame({"x": [1.234, 2, 3, "?!"], "z": "1,5"}).to_excel(
            book, sheet_name="One", index=False, startrow=2
        )
        FRAME.to_excel(book, sheet_name="Two", index=False)
    source = read(file.getvalue())
    assert "sheet 'One'" in source.reading.unusual()
    assert source.column("x").numbers.values[0] == 1.234
    assert "on row 7" in str(source.column("x").error())
    assert table(read(file.getvalue(), sheet="two")) == table(read(file.getvalue(), sheet="3")) == EXPECTED
    assert "Did you mean 'Two'" in refusal(file.getvalue(), sheet="Twoo")


@pytest.mark.parametrize("name", DATASETS)
def test_bundled_datasets_have_the_columns_of_their_formulas(name):
    source = open_source(Origin(name))
    assert source.name == name and source.reading.unusual() == "" and source.notes(source.names) == []
    assert source.has(DATASETS[name].formula.split()[0])


def test_a_file_wins_over_a_dataset_and_may_not_change(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "cars").write_bytes(CSV)
    source = open_source(Origin("cars"))
    assert source.column("y") is source.column("y")
    stamp = source.stamp
    (tmp_path / "cars").write_bytes(CSV + b"4,c,\n")
    assert open_source(Origin("~/cars")).stamp != stamp
    with pytest.raises(UserError, match="has changed"):
        source.column("g")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes")
def test_a_named_pipe(tmp_path):
    os.mkfifo(path := tmp_path / "fifo")
    threading.Thread(target=path.write_bytes, args=[CSV], daemon=True).start()
    assert table(open_source(Origin(str(path)))) == EXPECTED


def test_limits(monkeypatch):
    monkeypatch.setattr(content, "BOMB_SIZE", 10**5)
    assert "unpacks to more than" in refusal(gzip.compress(b"0" * 10**6))
    monkeypatch.setattr(budget, "ALWAYS_FITS", 10**5)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=10**6))
    assert "too large" in refusal('{"a": [' + "1, " * 20_000 + "1]}")


def test_a_clean_file_imports_nothing_heavy():
    script = """
import sys
from regtui.data.datasets import DATASETS
assert "numpy" not in sys.modules
from regtui.data.opening import Origin, open_source
piped = b"d,ok,y\\n2024-01-31,true,n/a\\n,false,1\\n"
for source in open_source(Origin("penguins")), open_source(Origin("-"), piped):
    source.may_label(source.names[0]), source.notes(source.names)
assert not {"pandas", "pyarrow.compute", "psutil", "python_calamine"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_bytes_that_are_no_text_still_tell_rows_apart():
    hashes = pd.DataFrame({"key": [b"\xff\x00\x81", b"\x81\x8d"]})
    assert table(read(saved("to_parquet", hashes))) == {"key": ["ff0081", "818d"]}
