"""An expression's value on some rows, with the rows in which it is missing or broken."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from regtui.data.columns import Categories, Indices, Mask, MixedColumn, Numbers
from regtui.errors import UserError, listing
from regtui.figures import count
from regtui.formula.evaluate import Fault, Memory, Scope
from regtui.formula.functions.catalogue import canonical
from regtui.formula.syntax import Call, Node
from regtui.formula.values import Basis, Value, is_constant
from regtui.model.design.windows import RowSubset

Variable: TypeAlias = Numbers | Categories | Basis

ROWS_NAMED = 3  # in an error


@dataclass(frozen=True, eq=False)
class Evaluated:
    """`missing` rows are dropped; `broken` ones (NaN or infinite) are an error. None means no such row."""

    value: Variable
    missing: Mask | None
    broken: Mask | None
    faults: tuple[Fault, ...]
    memory: Memory
    remarks: tuple[str, ...]

    def culprit(self, node: Node, rows: Mask) -> Node:
        """The innermost part of `node` that breaks in some of these rows."""
        return next((fault.node for fault in self.faults if (fault.rows & rows).any()), node)


def evaluate(node: Node, scope: Scope) -> Evaluated:
    value = _as_variable(node, scope.evaluate(node))
    missing: Mask | None = None
    broken: Mask | None = None
    columns = value.columns if isinstance(value, Basis) else (value,)
    if not all(map(_is_complete, columns)):
        missing = value.missing()
        broken = np.zeros_like(missing)
        for column in columns:
            if isinstance(column, Numbers):
                broken |= np.isinf(column.values)
        for fault in scope.faults:
            broken |= fault.rows & missing
        missing &= ~broken
    return Evaluated(value, missing, broken, tuple(scope.faults), scope.memory, tuple(scope.remarks))


def _is_complete(column: Numbers | Categories) -> bool:
    return column.finite if isinstance(column, Numbers) else bool(column.codes.min(initial=0) >= 0)


def _as_variable(node: Node, value: Value) -> Variable:
    if isinstance(value, MixedColumn):
        try:
            return value.usable()
        except UserError as error:
            raise node.blame(error) from None
    if isinstance(value, RowSubset):
        return value
    if isinstance(value, str | tuple) or is_constant(value):
        raise node.error(f"{node} does not vary from row to row.", "Name a column of the data.")
    return value


def breakage(
    node: Node, evaluated: Evaluated, rows: Mask, positions: Indices, advise: bool = True
) -> UserError:
    """The error for `rows`, in which `node` is NaN or infinite."""
    return undefined(evaluated.culprit(node, rows), int(rows.sum()), positions[rows].tolist(), advise)


def undefined(culprit: Node, rows: int, positions: Sequence[int], advise: bool = True) -> UserError:
    numbers = listing(str(position + 1) for position in positions[:ROWS_NAMED])
    if rows > ROWS_NAMED:
        numbers += ", …"
    hint = f"To leave them out, filter on {_where_defined(culprit)}." if advise else ""
    return culprit.error(f"{culprit} is infinite or undefined in {count(rows, 'row')} (row {numbers}).", hint)


def _where_defined(node: Node) -> str:
    if isinstance(node, Call) and node.arguments:
        name = canonical(node.function)
        limit = {"log1p": "> -1", "sqrt": ">= 0"}.get(name, "> 0" if name.startswith("log") else "")
        if limit:
            return f"{node.arguments[0]} {limit}"
    return f"is.finite({node})"
