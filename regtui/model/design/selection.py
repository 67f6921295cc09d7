"""The rows that pass the filter and are not excluded, and the value of any expression on them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from regtui.data.columns import Categories, Column, Doubtful, Indices, Mask, Numbers
from regtui.errors import UserError, listing
from regtui.figures import count
from regtui.formula.evaluate import Fault, Scope
from regtui.formula.functions.catalogue import canonical
from regtui.formula.parser import parse_expression
from regtui.formula.syntax import Call, Name, Node
from regtui.formula.values import Basis, Value, is_constant
from regtui.model.design.store import Store
from regtui.model.design.windows import Most, taken
from regtui.work import LONG, spread


@dataclass(frozen=True, eq=False)
class Evaluated:
    """An expression on some rows. `missing` ones are dropped; `broken` (NaN, infinite) ones are an error."""

    value: Numbers | Categories | Basis
    missing: Mask | None
    broken: Mask | None
    faults: tuple[Fault, ...]
    memory: dict[Node, Any]
    remarks: tuple[str, ...]


def evaluate(node: Node, scope: Scope) -> Evaluated:
    value = _as_variable(node, scope.evaluate(node))
    missing: Mask | None = None
    broken: Mask | None = None
    parts = value.columns if isinstance(value, Basis) else (value,)
    if any(
        part.codes.min(initial=0) < 0 if isinstance(part, Categories) else not part.finite for part in parts
    ):
        missing = value.missing()
        broken = np.zeros_like(missing)
        for part in parts:
            broken |= isinstance(part, Numbers) and np.isinf(part.values)
        for fault in scope.faults:
            broken |= fault.rows & missing
        missing &= ~broken
    return Evaluated(value, missing, broken, tuple(scope.faults), scope.memory, tuple(scope.remarks))


def _as_variable(node: Node, value: Value) -> Numbers | Categories | Basis:
    if isinstance(value, Doubtful):
        raise node.blame(value.error())
    if isinstance(value, str | tuple) or (not isinstance(value, Most) and is_constant(value)):
        raise node.error(f"{node} does not vary from row to row.", "Name a column of the data.")
    return value


def breakage(
    node: Node, evaluated: Evaluated, rows: Mask, positions: Indices, advise: bool = True
) -> UserError:
    """The error for `rows`, in which `node` is NaN or infinite."""
    culprit = next((fault.node for fault in evaluated.faults if (fault.rows & rows).any()), node)
    keep = f"is.finite({culprit})"
    if isinstance(culprit, Call) and culprit.arguments:
        name = canonical(culprit.function)
        limit = {"log1p": "> -1", "sqrt": ">= 0"}.get(name, "> 0" if name.startswith("log") else "")
        keep = f"{culprit.arguments[0]} {limit}" if limit else keep
    numbers = positions[rows] + 1
    where = f"{count(len(numbers), 'row')} (row {listing(map(str, numbers[:3]))}{', …' * (len(numbers) > 3)})"
    return culprit.error(
        f"{culprit} is infinite or undefined in {where}.", f"To leave them out, filter on {keep}." * advise
    )


@dataclass(frozen=True, eq=False)
class Selection:
    store: Store
    where: str = ""
    excluded: frozenset[int] = frozenset()  # row numbers, from 1

    @property
    def key(self) -> tuple[str, frozenset[int]]:
        return self.where, self.excluded

    @cached_property
    def filtered(self) -> Indices | None:
        """Positions that pass the filter; None for all."""
        return self.store.keep(("filter", self.where), self._filter) if self.where else None

    @cached_property
    def rows(self) -> Indices | None:
        if not self.excluded:
            return self.filtered
        total = self.store.source.rows
        for row in (min(self.excluded), max(self.excluded)):
            if not 1 <= row <= total:
                raise UserError(
                    f"There is no row {row:,} to exclude.", f"Rows are numbered from 1 to {total:,}."
                )
        rows = self._every if self.filtered is None else self.filtered
        out = np.array(sorted(self.excluded)) - 1
        places = np.searchsorted(rows, out).clip(max=len(rows) - 1)
        return np.delete(rows, places[rows[places] == out])

    @property
    def positions(self) -> Indices:
        return self._every if self.rows is None else self.rows

    @property
    def _every(self) -> Indices:
        return self.store.keep("positions", lambda: np.arange(self.store.source.rows))

    def __len__(self) -> int:
        return self.store.source.rows if self.rows is None else len(self.rows)

    def column(self, name: str) -> Column:
        whole, rows = self.store.source.column(name), self.rows
        return (
            whole if rows is None else self.store.keep(("column", self.key, name), lambda: taken(whole, rows))
        )

    def evaluate(self, node: Node) -> Evaluated:
        key = ("value", self.key, node)
        size = 0 if isinstance(node, Name) else None  # a plain column is counted where it is kept
        return self.store.keep(key, lambda: evaluate(node, Scope(self.store.source.has, self.column)), size)

    def prepare(self, nodes: Iterable[Node]) -> None:
        """Read in one pass the columns that these expressions and the filter need, then select their rows."""
        source = self.store.source
        names = [*dict.fromkeys(name for node in nodes for name in node.names if name in source.names)]
        source.load([*names, *(parse_expression(self.where).names if self.where else ())])
        rows = self.rows
        fresh = [name for name in names if self.store.find(("value", self.key, Name(name))) is None]
        if source.rows < LONG:
            return

        def select(whole: Column) -> Column:
            column = whole if rows is None else taken(whole, rows)
            if isinstance(column, Numbers):
                column.finite  # noqa: B018 (worked out here, while the column is in this core's cache)
            return column

        fresh = [name for name in fresh if self.store.find(("column", self.key, name)) is None]
        for name, column in zip(fresh, spread(select, [source.column(name) for name in fresh]), strict=True):
            self.store.put(("column", self.key, name), column, 0 if rows is None else None)

    def label(self, rows: Indices | None, among: Sequence[str] | None = None) -> str | None:
        """The first text column whose values are distinct in these positions of the data."""
        source = self.store.source
        for name in source.names if among is None else among:
            if source.may_label(name) if rows is None else source.may_be_text(name):
                column = source.column(name)
                if isinstance(column, Categories) and len(column.levels) >= (
                    len(column) if rows is None else len(rows)
                ):
                    codes = column.codes if rows is None else column.codes[rows]
                    if codes.min(initial=0) >= 0 and np.bincount(codes, minlength=1).max() == 1:
                        return name
        return None

    @property
    def remarks(self) -> tuple[str, ...]:
        return Selection(self.store).evaluate(parse_expression(self.where)).remarks if self.where else ()

    def _filter(self) -> Indices:
        node = parse_expression(self.where)
        found = Selection(self.store).evaluate(node)
        if not isinstance(found.value, Numbers) or not (
            found.value.kind == "logical" or np.isin(np.nan_to_num(found.value.values), (0, 1)).all()
        ):
            raise node.error(
                "A filter must be true or false for each row.", "Write a comparison, such as x > 3."
            )
        rows = np.flatnonzero(found.value.values == 1)
        if not rows.size:
            raise UserError(
                f"No row passes the filter {self.where}.",
                found.remarks[0] if found.remarks else self._ranges(node),
            )
        return rows

    def _ranges(self, node: Node) -> str:
        for name in filter(self.store.source.has, node.names):
            column = self.store.source.column(name)
            if isinstance(column, Numbers) and not column.missing().all():
                low, high = (column.text(int(end(column.values))) for end in (np.nanargmin, np.nanargmax))
                return f"{name} runs from {low} to {high}."
        return "Loosen it."
