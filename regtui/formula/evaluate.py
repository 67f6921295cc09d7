"""The value of an expression on some rows of the data."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from regtui.data.columns import Categories, Column, Mask, Numbers, Vector
from regtui.errors import UserError
from regtui.formula.functions.catalogue import function_of
from regtui.formula.functions.declaring import parameter_for
from regtui.formula.operators import ARITHMETIC, apply, check_range
from regtui.formula.slips import as_unquoted_text, bare_value, check_chain, is_bare
from regtui.formula.syntax import Call, Chain, Name, Node, Number, Prefix, String
from regtui.formula.values import (
    FALSE,
    TRUE,
    Basis,
    Contrast,
    PartlyUndefined,
    Value,
    as_numbers,
    is_constant,
    logical,
    scalar,
)
from regtui.formula.whole import Whole
from regtui.work import checkpoint

Memory: TypeAlias = dict[Node, Any]  # what each call has learned, as plain data

CODINGS: dict[str, Value] = {
    spelling: Contrast(kind)
    for kind in ("treatment", "sum", "poly", "helmert")
    for spelling in (f"contr.{kind}", kind.title())
}
# A column of the same name comes first.
CONSTANTS: dict[str, Value] = {
    **dict.fromkeys(("TRUE", "True", "T"), TRUE),
    **dict.fromkeys(("FALSE", "False", "F"), FALSE),
    **dict.fromkeys(("NA", "NA_real_", "NA_integer_", "NA_character_", "np.nan"), scalar(np.nan)),
    **dict.fromkeys(("Inf", "np.inf"), scalar(np.inf)),
    **dict.fromkeys(("pi", "np.pi"), scalar(np.pi)),
    "np.e": scalar(np.e),
    **CODINGS,
}
LAST_DAY = 2_932_896  # 9999-12-31


@dataclass(frozen=True)
class Fault:
    """Rows in which `node` made NaN or infinity out of proper numbers."""

    node: Node
    rows: Mask


@dataclass
class Scope:
    """Some rows. A transform that is not in `memory` yet learns from them, as if they were all the data."""

    has: Callable[[str], bool]
    column: Callable[[str], Column]
    memory: Memory = field(default_factory=dict)
    answers: Mapping[Node, Sequence[Any]] | None = None  # while transforms learn in passes; see learning.py
    counts: Vector | None = None  # how many rows each stands for, so that transforms learn as from them all
    faults: list[Fault] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    ranged: int = 0  # the numbers that ranges such as 1:10 have made

    def evaluate(self, node: Node) -> Value:
        checkpoint()
        try:
            with np.errstate(all="ignore"):
                value = self._value(node)
            if isinstance(value, tuple) and not (isinstance(node, Call) and node.function == "c"):
                self.ranged += len(value)
                check_range(self.ranged)
            if not isinstance(node, Name):
                _check_dates(value)
            return value
        except UserError as error:
            if isinstance(node, Name) and not self.has(node.name):
                raise node.blame(as_unquoted_text(node, error)) from None
            raise node.blame(error) from None

    def _value(self, node: Node) -> Value:
        match node:
            case Name(name):
                if name in CONSTANTS and not self.has(name):
                    return CONSTANTS[name]
                column = self.column(name)
                if isinstance(column, PartlyUndefined):
                    self.faults.append(Fault(node, column.undefined))
                return column
            case Number(number):
                return scalar(number)
            case String(text):
                return text
            case Prefix("(", operand):
                return self.evaluate(operand)
            case Prefix(sign, operand):
                x = as_numbers(self.evaluate(operand))
                if sign == "!":
                    return logical(x.values == 0, x.missing())
                return Numbers(np.asarray(-x.values if sign == "-" else x.values), coarse=x.coarse)
            case Chain(operands):
                check_chain(node)
                value = self.evaluate(operands[0])
                for symbol, operand in node.links():
                    inputs = [value, self.evaluate(operand)]
                    if symbol in ("&", "|") and any(map(is_bare, inputs)):
                        raise bare_value(node)
                    value = apply(symbol, inputs[0], inputs[1], self.remarks)
                    if symbol in ARITHMETIC:
                        self._watch(node, inputs, value)
                return value
        assert isinstance(node, Call)
        return self._call(node)

    def _call(self, node: Call) -> Value:
        function = function_of(node)
        function.arguments(node)

        def learn(study: Callable[[Whole], Any]) -> Any:
            if node not in self.memory:
                # A summary of constants, as in max(2), needs no other batch.
                if all(map(is_constant, [*arguments, *keywords.values()])):
                    whole = Whole()
                else:
                    whole = Whole(self.counts, node, None if self.answers is None else self.answers[node])
                self.memory[node] = study(whole)
            return self.memory[node]

        arguments = [self.evaluate(argument) for argument in node.arguments]
        keywords = {parameter_for(key): self.evaluate(value) for key, value in node.keywords}
        body = partial(function.value, remarks=self.remarks) if function.remarks else function.value
        value = body(learn, *arguments, **keywords) if function.learns else body(*arguments, **keywords)
        if not function.if_empty:
            self._watch(node, arguments, value)
        elif isinstance(value, Numbers | Categories) and value.missing().all():
            self.remarks.append(f"{node} is missing in every row. {function.if_empty}")
        return value

    def _watch(self, node: Node, inputs: list[Value], value: Value) -> None:
        """NaN from a missing input is missing. NaN from proper numbers is a fault, and is recorded as one."""
        result = value.columns[-1] if isinstance(value, Basis) else value
        if (
            not isinstance(result, Numbers)
            or result.finite
            or not inputs
            or not isinstance(inputs[0], Numbers)
        ):
            return
        rows = ~np.isfinite(result.values)
        for given in inputs:
            if isinstance(given, Numbers):
                rows = rows & ~given.missing()
        if rows.any():
            self.faults.append(Fault(node, rows))


def constant(node: Node) -> Value:
    """The value of an expression that may name no column."""

    def refuse(name: str) -> Column:
        raise UserError(f"This needs a fixed value, not '{name}'.", "Text goes in quotes.")

    return Scope(lambda _: False, refuse).evaluate(node)


def _check_dates(value: Value) -> None:
    if isinstance(value, Numbers) and value.kind == "date" and (np.abs(value.values) > LAST_DAY).any():
        raise UserError(
            "This makes a date thousands of years away.", "Dates count days: divide Unix seconds by 86400."
        )
