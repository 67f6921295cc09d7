"""A table of a SQLite database, or the result of a query. The database is never written to."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import pyarrow as pa

from regtui.data.content import Content, Files
from regtui.data.formats.columnar import read_feather, spooled
from regtui.data.origin import Origin
from regtui.data.reading import Reading
from regtui.data.strings import Arrow
from regtui.data.table import StoredTable
from regtui.data.text.numbers import written
from regtui.errors import Remedy, UserError, listing, suggestion
from regtui.work import checkpoint, is_cancelled

FETCH_CELLS = 2**18
READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
# What SQLite asks leave for when it opens json_each or a full-text table. Neither writes anything.
FOR_VIRTUAL_TABLES = {(sqlite3.SQLITE_UPDATE, "sqlite_master"), (sqlite3.SQLITE_PRAGMA, "data_version")}


@contextmanager
def _connected(content: Content) -> Iterator[sqlite3.Connection]:
    try:
        address = f"{content.path.as_uri()}?mode=ro" if content.path else ":memory:"
        with closing(sqlite3.connect(address, uri=True)) as connection:
            if not content.path:
                image = bytearray(content.read())
                image[18:20] = b"\1\1"  # a copy in memory cannot have a write-ahead log
                connection.deserialize(image)
            connection.text_factory = bytes
            # The file is opened read-only, and this also stops ATTACH and VACUUM INTO from writing others.
            connection.set_authorizer(_authorise)
            connection.set_progress_handler(is_cancelled, 100_000)
            yield connection
    except (sqlite3.Error, UnicodeError) as error:
        checkpoint()
        if getattr(error, "sqlite_errorname", "") == "SQLITE_AUTH" or "not authorized" in str(error):
            raise UserError(
                f"regtui only reads {content.name}.", "Give --query one SELECT statement."
            ) from None
        raise UserError(f"SQLite cannot read {content.name}: {str(error).rstrip('.')}.") from None


def _authorise(action: int, subject: str | None, *details: Any) -> int:
    allowed = action in READING or (action, subject) in FOR_VIRTUAL_TABLES
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


def table_names(content: Content) -> list[str]:
    """Its tables, and then its views."""
    with _connected(content) as connection:
        found = connection.execute(
            "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') "
            "AND substr(name, 1, 7) != 'sqlite_' ORDER BY type, name"
        )
        return [name.decode(errors="replace") for (name,) in found]


def query_of(content: Content, origin: Origin) -> str:
    if origin.query and origin.table:
        raise UserError("--table and --query cannot both be given.", "Name the table in the query.")
    if origin.query:
        return origin.query
    names = table_names(content)
    if not names:
        raise UserError(f"{content.name} has no tables.")
    remedies = [Remedy(f"Open the table {name}", "table", name) for name in names]
    if not origin.table and len(names) > 1:
        raise UserError(
            f"{content.name} holds {len(names):,} tables: {listing(names)}.",
            "Choose one with --table, or give --query.",
            remedies=remedies,
        )
    chosen = {name.casefold(): name for name in names}.get((origin.table or names[0]).casefold())
    if chosen is None:
        hint = suggestion(origin.table, names, "Tables")
        raise UserError(f"{content.name} has no table named '{origin.table}'.", hint, remedies=remedies)
    return 'SELECT * FROM "' + chosen.replace('"', '""') + '"'


class _Widened(Exception):
    """A late row did not fit the type that the first rows suggested."""


def read_sqlite(content: Content, reading: Reading, origin: Origin) -> StoredTable:
    rows = _fetched(content, origin)
    table = read_feather(rows, replace(reading, repair="a query of a database"), origin)
    table.files = Files((rows,), content.path)
    return table


def _fetched(content: Content, origin: Origin) -> Content:
    """The rows as a Feather file. Any cell may have any type, so a late surprise means starting again."""
    query = query_of(content, origin)
    stored: dict[int, set[type]] = {}  # the types met in each column
    while True:
        with _connected(content) as connection, suppress(_Widened):
            cursor = connection.execute(query)
            if cursor.description is None:
                raise UserError("The query gives no table.", "Give --query one SELECT statement.")
            runs = _runs(cursor, origin.max_rows, stored)
            first = list(islice(runs, 1))
            schema = _schema([column[0] for column in cursor.description], stored)
            batches = (_batch(run, schema, stored, origin) for run in chain(first, runs))
            return spooled(content.name, schema, batches)


def _runs(cursor: sqlite3.Cursor, most: int | None, stored: dict[int, set[type]]) -> Iterator[list[Any]]:
    """Some rows at a time, as columns."""
    rows = islice(cursor, most)
    while run := list(islice(rows, FETCH_CELLS // len(cursor.description) + 1)):
        columns = list(zip(*run, strict=True))
        for place, column in enumerate(columns):
            stored.setdefault(place, set()).update(map(type, column))
        yield columns


def _type(met: set[type]) -> Arrow:
    if bytes in met:
        return pa.large_binary()
    return pa.float64() if float in met else pa.int64()


def _schema(names: list[str], stored: dict[int, set[type]]) -> Arrow:
    met = [stored.get(place, set()) for place in range(len(names))]
    # The sqlite3 program's .import makes every column text, whatever is in it.
    imported = not any(types & {int, float} for types in met)
    return pa.schema(
        pa.field(
            name, _type(types), metadata={"regtui.loose": ""} if imported or types & {int, float} else None
        )
        for name, types in zip(names, met, strict=True)
    )


def _batch(columns: list[Any], schema: Arrow, stored: dict[int, set[type]], origin: Origin) -> Arrow:
    if not _schema(schema.names, stored).equals(schema, check_metadata=True):
        raise _Widened
    arrays = []
    for place, (cells, kind) in enumerate(zip(columns, schema.types, strict=True)):
        if kind == pa.large_binary() and stored[place] & {int, float}:
            cells = [
                written(cell, origin.decimal or ".").encode() if isinstance(cell, int | float) else cell
                for cell in cells
            ]
        elif kind == pa.float64() and int in stored[place]:
            cells = [cell and float(cell) for cell in cells]
        arrays.append(pa.array(cells, kind))
    return pa.record_batch(arrays, schema=schema)
