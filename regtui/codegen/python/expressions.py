"""Expressions as pandas and numpy, keeping R's rules for missing values."""

from collections.abc import Iterable

import numpy as np

from regtui.codegen.calls import CallWriter
from regtui.codegen.fragments import Binding, Code, infix
from regtui.codegen.intake import Field
from regtui.codegen.page import call
from regtui.codegen.translation import Constant, Translator, TypedRows
from regtui.formula.functions.catalogue import function_of
from regtui.formula.operators import COMPARISONS
from regtui.formula.syntax import Call, Chain, Node, unbracketed
from regtui.formula.values import is_constant

SYMBOLS = {"%%": "%", "%/%": "//"}
SPECIAL = {"nan": "np.nan", "inf": "np.inf", "-inf": "-np.inf", repr(np.pi): "np.pi"}
CASTS = {
    "logical to number": "{}.astype(float)",
    "logical to text": '{}.map({{True: "TRUE", False: "FALSE"}})',
    "date to text": 'pd.to_datetime({}, unit="D").dt.strftime("%Y-%m-%d")',
    "text to number": 'pd.to_numeric({}, errors="coerce").astype(float)',
    "text to text": "{}",
}


def quoted(text: str) -> str:
    escapes = {'"': '\\"', "'": "'"}
    return '"' + "".join(escapes.get(character) or repr(character)[1:-1] for character in text) + '"'


class Python(Translator):
    """A logical with gaps is pandas' "boolean", whose `&` and `|` treat them as R does."""

    LANGUAGE, MISSING_TEXT, KEYWORD = "Python", "None", "{}={}"

    def __init__(self, rows: TypedRows) -> None:
        super().__init__(rows)
        self._unmasked: dict[Code, Code] = {}  # comparisons, as they would be if a missing value were false

    def literal(self, constant: Constant) -> str:
        if isinstance(constant, str):
            return quoted(constant)
        text = repr(constant if isinstance(constant, bool) else float(constant))
        return SPECIAL.get(text) or text.removesuffix(".0")

    def vector(self, items: Iterable[Constant]) -> str:
        return f"[{', '.join(map(self.literal, items))}]"

    def span(self, first: int, last: int) -> str:
        return f"range({first}, {last + 1})"

    def column(self, name: str) -> str:
        return f"data[{quoted(name)}]"

    def spelt(self, node: Call) -> str:
        return CallWriter(self, node).spell(function_of(node).python)

    def cast(self, code: Code, change: str) -> Code:
        return Code(CASTS[change].format(code.within()))

    def mapped(self, code: Code, values: list[Constant], results: list[Constant]) -> Code:
        pairs = (f"{self.literal(a)}: {self.literal(b)}" for a, b in zip(values, results, strict=True))
        return Code(f"{code.within()}.map({{{', '.join(pairs)}}})")

    def converted(self, field: Field, kind: str, cells: str) -> str:
        spelling = field.spelling
        if kind == "date":
            usual = field.date_format.startswith("%Y-%m-%d") and not field.strays
            return self.days(cells, "" if usual else field.date_format)
        if kind == "logical":
            truths = '{"true": True, "false": False}'
            return f'{cells}.astype(str).str.strip().str.lower().map({truths}).astype("boolean")'
        if kind != "number":
            return call("words", cells, self.vector(field.marks()))
        if field.dressed or spelling.decimal == ",":
            comma = 'decimal=","' if spelling.decimal == "," else ""
            return call("number", cells, self.vector(field.not_numbers()), comma)
        if field.strays or (field.gaps and field.source.spelling(field.name)):
            cells = call("words", cells, self.vector(field.not_numbers()))
        return f"{cells}.astype(float)"

    def days(self, text: str, format: str = "") -> str:
        return call("days", text, format and quoted(format))

    def number(self, node: Node) -> Code:
        code = super().number(node)
        varies = self.kind(node) == "logical" and not is_constant(self.value(node))
        return self.cast(code, "logical to number") if varies else code

    def passing(self, node: Node) -> Code:
        """For a filter, where a missing value may as well be false."""
        match node := unbracketed(node):
            case Chain(operands, ("&" | "|" as symbol, *_)):
                parts = (self.passing(part).within() for part in operands)
                return Code(f" {symbol} ".join(parts), Binding.LOOSE)
            case Chain(_, (symbol,)) if symbol in COMPARISONS and symbol != "!=":
                code = self.code(node)
                return self._unmasked.get(code, code)
        return self.truth(node)

    def negation(self, operand: Node) -> Code:
        return Code("~" + self.truth(operand).within(), Binding.SIGN)

    def operation(self, left: Node, symbol: str, right: Node) -> Code:
        if symbol in "&|":
            return Code(f"{self._side(left)} {symbol} {self._side(right)}", Binding.LOOSE)
        a, b = self.number(left), self.number(right)
        if symbol == "^":
            return Code(f"{a.within()} ** {b.within()}", Binding.POWER)
        return infix(a, SYMBOLS.get(symbol, symbol), b, Binding.SUM if symbol in "+-" else Binding.PRODUCT)

    def _side(self, node: Node) -> str:
        if is_constant(self.value(node)) and self.has_gaps(node):
            return 'pd.Series(pd.NA, data.index, "boolean")'
        return self.truth(node).within()

    def comparison(self, left: Code, symbol: str, right: Code, gappy: list[Code]) -> Code:
        test = Code(f"{left.within(Binding.SUM)} {symbol} {right.within(Binding.SUM)}", Binding.LOOSE)
        return self._masked(test, gappy)

    def among(self, left: Code, items: str, keep_gaps: bool = False) -> Code:
        return self._masked(Code(f"{left.within()}.isin({items})"), [left] if keep_gaps else [])

    def _masked(self, test: Code, gappy: list[Code]) -> Code:
        """pandas compares a missing value as false, where regtui leaves the answer missing."""
        if not gappy:
            return test
        gaps = " | ".join(f"pd.isna({side})" for side in gappy)
        masked = Code(f'{test.within()}.astype("boolean").mask({gaps})')
        self._unmasked[masked] = test
        return masked
