"""Rows in which any cell may have any type, as in SQLite and JSON. They are kept as a Feather file."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from types import NoneType
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa

from regtui.data.content import Content
from regtui.data.formats.columnar import LOOSE, spooled
from regtui.data.origin import Origin
from regtui.data.strings import Arrow, from_encoded, from_numpy
from regtui.data.text.numbers import written
from regtui.errors import UserError


class Heading(NamedTuple):
    name: str
    identity: Hashable  # tells apart columns of one name


class Run(NamedTuple):
    rows: int
    columns: Mapping[Heading, Sequence[Any]]  # one that is left out is missing in these rows


Types: TypeAlias = dict[Heading, set[type]]  # those met in each column


class _Widened(Exception):
    """A later row needs another type, or has another column, than the first rows suggested."""


def as_feather(
    name: str,
    read: Callable[[], Iterable[Run]],
    origin: Origin,
    is_loose: Callable[[Types, Heading], bool] = lambda met, column: True,
) -> Content:
    """`read` is called a second time only if the first run does not show every column's type.

    `is_loose` says whether a column's text may be numbers that nobody chose to make text. In JSON any may.
    """
    met: Types = {}

    def noted(run: Run) -> Run:
        for heading, cells in run.columns.items():
            met.setdefault(heading, set()).update(_types_in(cells))
        return run

    def schema_so_far() -> Arrow:
        return pa.schema(
            pa.field(
                _as_bytes(heading.name),
                _type(types),
                metadata={LOOSE: ""} if is_loose(met, heading) else None,
            )
            for heading, types in met.items()
        )

    def batch(run: Run, schema: Arrow) -> Arrow:
        if not schema_so_far().equals(schema, check_metadata=True):
            raise _Widened
        absent = [None] * run.rows
        arrays = [_array(run.columns.get(heading, absent), met[heading], origin.decimal) for heading in met]
        return pa.record_batch(arrays, schema=schema)

    def kept(runs: Iterator[Run]) -> Content:
        first = list(islice(runs, 1))
        schema = schema_so_far()
        if not (schema and first[0].rows):
            raise UserError(f"{name} has no rows of data.")
        return spooled(name, schema, (batch(run, schema) for run in chain(first, runs)))

    runs = map(noted, read())
    try:
        return kept(runs)
    except _Widened:
        for _ in runs:  # to learn every type, so that one more reading will do
            pass
    return kept(map(noted, read()))


def _types_in(cells: Sequence[Any]) -> set[type]:
    types = set(map(type, cells)) - {NoneType}
    if types == {int} and max(map(abs, filter(None, cells)), default=0) >= 2**63:
        return {int, str}  # Arrow's whole numbers end there
    return types


def _type(met: set[type]) -> Arrow:
    if met <= {int}:
        return pa.int64()
    if met <= {int, float}:
        return pa.float64()
    if met == {bool}:
        return pa.bool_()
    return pa.large_binary() if bytes in met else pa.large_string()


def _array(cells: Sequence[Any], met: set[type], decimal: str) -> Arrow:
    kind = _type(met)
    if kind in (pa.large_string(), pa.large_binary()):
        texts = cells if met == {bytes} else [_as_bytes(cell, decimal or ".") for cell in cells]
        return from_encoded(texts).view(kind)
    values = np.array(cells, object)
    nulls = np.equal(values, np.array(None))
    values[nulls] = 0
    return from_numpy(values.astype(kind.to_pandas_dtype()), nulls)


def _as_bytes(cell: Any, decimal: str = ".") -> bytes | None:
    if isinstance(cell, str):
        return cell.encode(errors="replace")  # JSON can spell half of a character, which Arrow would refuse
    return cell if cell is None or isinstance(cell, bytes) else _as_bytes(written(cell, decimal))
