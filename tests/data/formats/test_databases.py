import sqlite3
from contextlib import closing
from threading import Event, Timer

import pytest
from reader_kit import read, table
from source_kit import complaint, contents, opened

from regtui.data.formats import sqlite
from regtui.data.opening import choices_in
from regtui.data.origin import Origin
from regtui.errors import UserError
from regtui.work import Cancelled, cancellable

PLOTS = "CREATE TABLE plots (y, g); INSERT INTO plots VALUES (1.5, 'é'), (NULL, 'b'), (3, NULL);"


def database(tmp_path, script=PLOTS):
    with closing(sqlite3.connect(path := tmp_path / "a b?#.db")) as connection:
        connection.executescript(script)
    return path


def test_a_lone_table_needs_no_name_in_a_file_or_a_pipe(tmp_path):
    path = database(tmp_path, "PRAGMA journal_mode = WAL;" + PLOTS)
    assert contents(path) == table(read(path.read_bytes())) == {"y": [1.5, None, 3], "g": ["é", "b", None]}
    assert contents(path, max_rows=1)["y"] == [1.5]
    assert contents(path, query="SELECT 2 * y AS twice FROM plots WHERE y > 2;") == {"twice": [6]}


def test_several_tables_are_offered_and_their_names_stay_names(tmp_path):
    odd = 'x"; DROP TABLE plots; --'
    path = database(tmp_path, PLOTS + 'CREATE VIEW "x""; DROP TABLE plots; --" AS SELECT 7 AS n;')
    with pytest.raises(UserError, match="--table") as caught:
        opened(path)
    assert [remedy.value for remedy in caught.value.remedies] == ["plots", odd]
    assert choices_in(Origin(str(path))) == ("table", ["plots", odd])
    assert contents(path, table=odd) == {"n": [7]} and opened(path, table="PLOTS").rows == 3
    assert "Did you mean 'plots'" in complaint(path, table="plot")
    assert "cannot both" in complaint(path, table="plots", query="SELECT 1")
    assert "no such column: z" in complaint(path, query="SELECT z FROM plots")
    assert "no rows" in complaint(path, query="SELECT * FROM plots WHERE 0")
    assert "not a SQLite database" in complaint("cars", table="plots")


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM plots RETURNING *",
        "WITH a AS (SELECT 1) INSERT INTO plots SELECT 1, 2 FROM a RETURNING *",
        "SELECT 1; DROP TABLE plots",
        "ATTACH 'other.db' AS other",
        "VACUUM INTO 'copy.db'",
        "PRAGMA user_version = 5",
        "CREATE TEMP TABLE t AS SELECT 1",
        "-- nothing",
    ],
)
def test_no_query_writes_anything(tmp_path, query, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = database(tmp_path)
    before = path.read_bytes()
    assert "statement" in complaint(path, query=query)
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == before


def test_types_that_appear_late(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite, "FETCH_CELLS", 1)
    rows = "(NULL, 1, 1, '1', 1.234), (NULL, 2, 2, '2', 2), (4, 0, 'n/a', '3', 3), (5, 3.5, '4', '4', 4)"
    path = database(tmp_path, f"CREATE TABLE t (a, b, c, code, e); INSERT INTO t VALUES {rows}")
    assert contents(path) == {
        "a": [None, None, 4, 5],
        "b": [1, 2, 0, 3.5],
        "c": [1, 2, None, 4],
        "code": ["1", "2", "3", "4"],
        "e": [1.234, 2, 3, 4],
    }


def test_an_imported_table_of_text_has_its_numbers(tmp_path):
    path = database(tmp_path, "CREATE TABLE t (y TEXT, g TEXT); INSERT INTO t VALUES (1.5, 'a'), ('', 'b')")
    assert contents(path) == {"y": [1.5, None], "g": ["a", "b"]}


def test_an_endless_query_can_be_stopped(tmp_path):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"
    stop = Event()
    Timer(0.05, stop.set).start()
    with cancellable(stop), pytest.raises(Cancelled):
        opened(database(tmp_path), query=endless)


def test_virtual_tables_can_be_read_and_the_schema_still_not_written(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "notes.db")) as connection:
        connection.executescript(
            "CREATE VIRTUAL TABLE notes USING fts5(line); INSERT INTO notes VALUES ('hi')"
        )
    before = path.read_bytes()
    assert contents(path, table="notes") == {"line": ["hi"]}
    assert contents(path, query="SELECT value FROM json_each('[3, 5]')") == {"value": [3, 5]}
    assert "may not be modified" in complaint(path, query="UPDATE sqlite_master SET sql = ''")
    assert path.read_bytes() == before
