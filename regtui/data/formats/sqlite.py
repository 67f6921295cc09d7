"""A table of a SQLite database, or the result of a query. The database is never written to."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from regtui.data.content import Content, Files
from regtui.data.formats.columnar import read_feather
from regtui.data.formats.untyped import Heading, Run, Types, as_feather
from regtui.data.origin import Origin
from regtui.data.reading import Reading
from regtui.data.table import StoredTable
from regtui.errors import Remedy, UserError, listing, suggestion
from regtui.work import checkpoint, is_cancelled

FETCH_CELLS = 2**18
NUMBERS = {int, float}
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


def read_sqlite(content: Content, reading: Reading, origin: Origin) -> StoredTable:
    query = query_of(content, origin)
    rows = as_feather(content.name, partial(_runs, content, query, origin.max_rows), origin, _is_loose)
    table = read_feather(rows, replace(reading, repair="a query of a database"), origin)
    table.files = Files((rows,), content.path)
    return table


def _runs(content: Content, query: str, most: int | None) -> Iterator[Run]:
    with _connected(content) as connection:
        cursor = connection.execute(query)
        if cursor.description is None:
            raise UserError("The query gives no table.", "Give --query one SELECT statement.")
        headings = [Heading(column[0], place) for place, column in enumerate(cursor.description)]
        rows = islice(cursor, most)
        while run := list(islice(rows, FETCH_CELLS // len(headings) + 1)):
            yield Run(len(run), dict(zip(headings, zip(*run, strict=True), strict=True)))


def _is_loose(met: Types, column: Heading) -> bool:
    """Text among numbers is. So is any if all is text, as the sqlite3 program's .import makes it."""
    return bool(met[column] & NUMBERS) or not any(types & NUMBERS for types in met.values())
