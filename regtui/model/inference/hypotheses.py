"""Hypotheses about coefficients, such as `sprayB = sprayF`, `2*x1 + x2 = 1` or `treated / Intercept = 0`.

Each is evaluated at the estimates together with its gradient g, and has variance g′Vg. That is exact for a
linear hypothesis, and the delta method for any other.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regtui.data.columns import Matrix, Vector
from regtui.errors import UserError, listing, suggestion
from regtui.formula.codings import coding
from regtui.formula.parser import parse_expression
from regtui.formula.syntax import Call, Chain, Name, Node, Number, Prefix
from regtui.model.design.layout import INTERCEPT
from regtui.model.inference.distributions import t_critical
from regtui.model.inference.estimate import Estimate

FREE = re.compile(r"[\s`'\"]")  # spacing and quoting in a name are free

# name: (the function, its derivative)
FUNCTIONS: dict[str, tuple[Callable[[float], float], Callable[[float], float]]] = {
    "exp": (np.exp, np.exp),
    "expm1": (np.expm1, np.exp),
    "log": (np.log, lambda x: 1 / x),
    "log1p": (np.log1p, lambda x: 1 / (1 + x)),
    "log2": (np.log2, lambda x: 1 / (x * np.log(2))),
    "log10": (np.log10, lambda x: 1 / (x * np.log(10))),
    "sqrt": (np.sqrt, lambda x: 1 / (2 * np.sqrt(x))),
}


class Quantity(NamedTuple):
    """A function of the coefficients: its value at the estimates, and its gradient there."""

    value: float
    gradient: Vector


@dataclass(frozen=True, eq=False)
class Hypotheses:
    """Each hypothesis as left side less right side, which is zero if it holds."""

    estimate: Estimate
    values: Vector
    loadings: Matrix
    linear: bool
    divisors: Sequence[Quantity]

    def table(self, level: float) -> dict[str, Vector]:
        return self.estimate.inference(self.values, self.estimate.errors_of(self.loadings), level)

    def joint_test(self) -> tuple[float, int, float]:
        """F, its df and p. Those that follow from earlier ones add nothing: A = B and B = C say A = C."""
        kept: list[int] = []
        for i, loading in enumerate(self.loadings):
            weights = np.linalg.lstsq(self.loadings[kept].T, loading)[0]
            if np.linalg.norm(loading - weights @ self.loadings[kept]) > 1e-10 * np.linalg.norm(loading):
                kept.append(i)
            elif abs(self.values[i] - weights @ self.values[kept]) > 1e-7 * np.abs(self.values).max():
                fault = "contradicts" if self.linear else "repeats or contradicts"
                raise UserError(f"Hypothesis {i + 1} {fault} those before it.", "Drop one.")
        f, p = self.estimate.f_test(self.values[kept], self.loadings[kept])
        return f, len(kept), p

    def may_divide_by_zero(self, level: float) -> bool:
        """Whether a divisor's own interval holds zero. The ratio's true interval then has no bounds."""
        estimate = self.estimate
        for value, gradient in self.divisors:
            (error,) = estimate.errors_of(gradient[None] @ estimate.loadings)
            if abs(value) < t_critical(level, estimate.df) * error:
                return True
        return False


def hypotheses(estimate: Estimate, texts: Sequence[str]) -> Hypotheses:
    if not estimate.names:
        raise UserError("The model has no coefficient to test.", "Add a predictor.")
    if not texts:
        raise UserError("There is no hypothesis to test.", f"Write one such as {estimate.names[-1]} = 0.")
    reader = _Reader(estimate)
    found = [reader.read(text) for text in texts]
    values = np.array([quantity.value for quantity in found])
    gradients = np.array([quantity.gradient for quantity in found])
    return Hypotheses(estimate, values, gradients @ estimate.loadings, reader.linear, reader.divisors)


def _known_names(estimate: Estimate) -> dict[str, list[int]]:
    """The columns that answer to each name. A reference level has none, for its coefficient is zero."""
    layout = estimate.model.layout
    known: dict[str, list[int]] = {}
    for node, levels in layout.levels.items():
        coded = coding(node, levels, full=False)
        if coded.matrix is None and (node,) in layout.columns:
            for left_out in set(range(len(levels))).difference(coded.kept):
                known[FREE.sub("", f"{node}{levels[left_out]}")] = []
    for column, name in enumerate(estimate.names):
        known.setdefault(FREE.sub("", name), []).append(column)
    if INTERCEPT in known:
        known.setdefault("Intercept", known[INTERCEPT])
    return known


class _Reader:
    def __init__(self, estimate: Estimate) -> None:
        self.estimate = estimate
        self.known = _known_names(estimate)
        self.longest = max(map(len, self.known))
        self.linear = True
        self.divisors: list[Quantity] = []
        self.text = ""

    def read(self, text: str) -> Quantity:
        self.text = text
        try:
            node = parse_expression(self._masked())
            is_equation = isinstance(node, Chain) and node.operators == ("<",)
            left, right = node.children if is_equation else (node, Number(0))
            with np.errstate(all="ignore"):
                found = self._combined(self._quantity(left), "-", self._quantity(right))
        except UserError as error:
            message = error.message.replace("'<'", "'='")
            raise UserError(message, error.hint, text=text, span=error.span) from None
        if not np.isfinite(found.value) or not np.isfinite(found.gradient).all():
            raise UserError(
                f"'{text}' has no value at the estimates.",
                "It divides by zero, or takes the log or root of a negative number.",
            )
        if not found.gradient.any():
            raise UserError(f"'{text}' says nothing about the coefficients.")
        return found

    def _masked(self) -> str:
        """The text with each coefficient's name, whatever it holds, overwritten by a plain one as long.

        '=' becomes '<', so that the expression grammar reads it and every position stays the same.
        """
        masked = ""
        while (start := len(masked)) < len(self.text):
            letter = self.text[start]
            if end := self._name_ending(start):
                masked += "b" * (end - start)
            elif letter in "<>":
                raise UserError("A hypothesis is an equation.", "Write it with =.", span=(start, start + 1))
            elif letter == "=":
                masked += " " if masked.endswith("<") else "<"
            else:
                masked += letter
        return masked

    def _name_ending(self, start: int) -> int | None:
        """Where the longest coefficient's name that begins here ends."""
        if self.text[start].isspace() or re.match(r"[\w.]", self.text[start - 1 : start]):
            return None
        squeezed, best = "", None
        for end in range(start + 1, len(self.text) + 1):
            squeezed += FREE.sub("", self.text[end - 1])
            if len(squeezed) > self.longest:
                break
            if squeezed in self.known and not re.match(r"\s|\S[\w.:(]", self.text[end - 1 : end + 1]):
                best = end
        return best

    def _quantity(self, node: Node) -> Quantity:
        match node:
            case Number(value):
                return self._constant(value)
            case Name():
                return self._coefficient(node)
            case Prefix("(" | "+", operand):
                return self._quantity(operand)
            case Prefix("-", operand):
                return self._combined(self._constant(0), "-", self._quantity(operand))
            case Chain(operands, operators) if set(operators) <= set("+-*/^"):
                found = self._quantity(operands[0])
                for operator, operand in node.links():
                    found = self._combined(found, operator, self._quantity(operand))
                return found
            case Call(name, (argument,), ()) if name in FUNCTIONS:
                function, derivative = FUNCTIONS[name]
                x, dx = self._quantity(argument)
                self.linear = self.linear and not dx.any()
                return Quantity(function(x), derivative(x) * dx)
        raise node.error(
            f"This is not a coefficient, nor made of them with + - * / ^ or {listing(FUNCTIONS)}.",
            suggestion(self._typed(node), self.estimate.names, "Coefficients"),
        )

    def _constant(self, value: float) -> Quantity:
        return Quantity(np.float64(value), np.zeros(len(self.estimate.names)))

    def _typed(self, node: Node) -> str:
        return self.text[node.place.start : node.place.end] if node.place else ""

    def _coefficient(self, node: Node) -> Quantity:
        typed, names = self._typed(node), self.estimate.names
        columns = self.known.get(FREE.sub("", typed))
        if columns is None:
            hint = suggestion(typed, names, "Coefficients")
            raise node.error(f"There is no coefficient named '{typed}'.", hint)
        if not columns:
            return self._constant(0)
        # Levels that differ only in their spaces are told apart by their exact spelling.
        columns = [column for column in columns if names[column] == typed.strip("`")] or columns
        if len(columns) > 1:
            raise node.error(
                f"{len(columns)} coefficients are named {typed}.",
                "Tell them apart in the formula: wrap a factor in factor(), or a number in I().",
            )
        (column,) = columns
        if not self.estimate.kept[column]:
            raise node.error(f"{names[column]} is aliased, so it has no value to test.")
        return Quantity(self.estimate.coefficients[column], np.eye(1, len(names), column)[0])

    def _combined(self, left: Quantity, operator: str, right: Quantity) -> Quantity:
        (a, da), (b, db) = left, right
        if operator == "+":
            return Quantity(a + b, da + db)
        if operator == "-":
            return Quantity(a - b, da - db)
        if operator == "*":
            self.linear = self.linear and not (da.any() and db.any())
            return Quantity(a * b, b * da + a * db)
        if operator == "/":
            if db.any():
                self.linear = False
                self.divisors.append(right)
            return Quantity(a / b, (da - a / b * db) / b)
        self.linear = self.linear and not (da.any() or db.any())
        gradient = b * a ** (b - 1) * da
        if db.any():  # only then is log(a) needed, which a negative base does not have
            gradient = gradient + a**b * np.log(a) * db
        return Quantity(a**b, gradient)
