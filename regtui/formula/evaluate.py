"""The value of an expression on some rows of the data."""

from collections.abc import Callable
from dataclasses import dataclass, field
from inspect import signature
from typing import Any

import numpy as np

from regtui.data.columns import Column, Mask, Numbers
from regtui.errors import UserError, suggestion
from regtui.formula.functions.catalogue import FUNCTIONS, canonical
from regtui.formula.operators import ARITHMETIC, apply, check_range
from regtui.formula.syntax import Call, Chain, Name, Node, Number, Prefix, String
from regtui.formula.values import FALSE, TRUE, Basis, Value, as_numbers, logical, scalar
from regtui.work import checkpoint

# A column of the same name comes first.
CONSTANTS: dict[str, Value] = {
    "TRUE": TRUE, "True": TRUE, "T": TRUE, "FALSE": FALSE, "False": FALSE, "F": FALSE, "Treatment": (),
    "NA": scalar(np.nan), "np.nan": scalar(np.nan), "Inf": scalar(np.inf), "np.inf": scalar(np.inf),
    "pi": scalar(np.pi), "np.pi": scalar(np.pi), "np.e": scalar(np.e),
}  # fmt: skip
LAST_DAY = 2_932_896  # 9999-12-31
ADVICE = {
    "offset": "Subtract it from the response instead: I(y - z) ~ x.",
    "ln": "The natural logarithm is log().",
    "cbind": "Fit one response at a time.",
    "Sum": "Factors are coded against a reference level; `means` gives each level's mean.",
}


@dataclass(frozen=True)
class Fault:
    """Rows in which `node` made NaN or infinity out of proper numbers."""

    node: Node
    rows: Mask


@dataclass
class Scope:
    """`memory` holds what transforms have learned; pass a fit's memory to evaluate new rows as it did."""

    has: Callable[[str], bool]
    column: Callable[[str], Column]
    memory: dict[Node, Any] = field(default_factory=dict)
    faults: list[Fault] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    counted: int = 0  # the numbers that ranges such as 1:10 have made

    def evaluate(self, node: Node) -> Value:
        checkpoint()
        try:
            with np.errstate(all="ignore"):
                value = self._value(node)
            if not isinstance(node, Name):
                _check_dates(value)
            return value
        except UserError as error:
            raise node.blame(error) from None

    def _value(self, node: Node) -> Value:
        match node:
            case Name(name):
                return CONSTANTS[name] if name in CONSTANTS and not self.has(name) else self.column(name)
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
                value = self.evaluate(operands[0])
                for symbol, operand in node.links():
                    inputs = [value, self.evaluate(operand)]
                    value = apply(symbol, inputs[0], inputs[1], self.remarks)
                    if symbol in ARITHMETIC:
                        self._watch(node, inputs, value)
                    elif isinstance(value, tuple):
                        self.counted += len(value)
                        check_range(self.counted)
                return value
        assert isinstance(node, Call)
        return self._call(node)

    def _call(self, node: Call) -> Value:
        name = canonical(node.function)
        if name not in FUNCTIONS:
            hint = ADVICE.get(name) or suggestion(name, FUNCTIONS, "Functions")
            raise UserError(f"There is no function named '{node.function}'.", hint)
        body, parameters = FUNCTIONS[name], signature(FUNCTIONS[name])

        def learn(study: Callable[[], Any]) -> Any:
            if node not in self.memory:
                self.memory[node] = study()
            return self.memory[node]

        arguments = [self.evaluate(argument) for argument in node.arguments]
        keywords = {key.replace(".", "_"): self.evaluate(value) for key, value in node.keywords}
        try:
            bound = parameters.bind(*[learn] * ("learn" in parameters.parameters), *arguments, **keywords)
        except TypeError:
            taken = ", ".join(key.replace("_", ".") for key in parameters.parameters if key != "learn")
            hint = f"For row by row, use p{name}()." if name in ("min", "max") else f"It takes: {taken}."
            raise UserError(f"These arguments do not fit {node.function}().", hint) from None
        value = body(*bound.args, **bound.kwargs)
        self._watch(node, arguments, value)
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


def _check_dates(value: Value) -> None:
    if isinstance(value, Numbers) and value.kind == "date" and (np.abs(value.values) > LAST_DAY).any():
        raise UserError(
            "This makes a date thousands of years away.", "Dates count days: divide Unix seconds by 86400."
        )
