"""Expressions as R."""

import re
from collections.abc import Iterable

import numpy as np

from regtui.codegen.calls import CallWriter
from regtui.codegen.fragments import Binding, Code, infix
from regtui.codegen.intake import Field, unreadable
from regtui.codegen.page import call
from regtui.codegen.translation import Constant, Translator
from regtui.errors import UserError
from regtui.formula.functions.catalogue import function_of
from regtui.formula.syntax import Call, Chain, Node, Number
from regtui.formula.values import as_numbers

RESERVED = re.compile(r"if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA(_\w+)?")
BINDINGS = {"|": Binding.OR, "&": Binding.AND, "+": Binding.SUM, "-": Binding.SUM, "*": Binding.PRODUCT}
BINDINGS |= {"/": Binding.PRODUCT, "%%": Binding.SPECIAL, "%/%": Binding.SPECIAL}
LARGEST_INTEGER = 2**31 - 1
CASTS = {
    "logical to number": "as.numeric({})",
    "logical to text": "as.character({})",
    "date to text": "format(.Date({}))",
    "text to number": "suppressWarnings(as.numeric(as.character({})))",
    "text to text": "as.character({})",  # it may be a factor, whose codes ifelse() would take
}


def quoted(text: str, mark: str = '"') -> str:
    """What cannot be printed is spelt in bytes, which R allows between backticks too."""

    def spelt(character: str) -> str:
        if character in ("\\", mark):
            return "\\" + character
        if character.isprintable():
            return character
        return "".join(f"\\x{byte:02x}" for byte in character.encode(errors="surrogateescape"))

    return mark + "".join(map(spelt, text)) + mark


def identifier(name: str) -> str:
    plain = re.fullmatch(r"[A-Za-z][A-Za-z0-9_.]*", name) and not RESERVED.fullmatch(name)
    return name if plain else quoted(name, "`")


class R(Translator):
    LANGUAGE, MISSING_TEXT, KEYWORD = "R", "NA", "{} = {}"

    def literal(self, constant: Constant) -> str:
        if isinstance(constant, str):
            return quoted(constant)
        if isinstance(constant, bool):
            return str(constant).upper()
        if constant != constant:
            return "NA"
        if constant == np.pi:
            return "base::pi"  # a column may be named pi
        size = str(Number(float(abs(constant))))
        return f"-{size}" if constant < 0 else size

    def vector(self, items: Iterable[Constant]) -> str:
        texts = list(map(self.literal, items))
        return texts[0] if len(texts) == 1 else call("c", *texts)

    def span(self, first: int, last: int) -> str:
        return f"{first}:{last}"

    def column(self, name: str) -> str:
        return identifier(name)

    def spelt(self, node: Call) -> str:
        return CallWriter(self, node).spell(function_of(node).r)

    def cast(self, code: Code, change: str) -> Code:
        if change == "text to text" and code.text.startswith(("ifelse(", "tolower(", "toupper(", "substr(")):
            return code
        return Code(CASTS[change].format(code))

    def mapped(self, code: Code, values: list[Constant], results: list[Constant]) -> Code:
        if not all(isinstance(result, str) for result in results):
            return Code(f"{self.vector(results)}[match({code}, {self.vector(values)})]")
        labels = "" if values == results else f"labels = {self.vector(results)}"
        return Code(call("factor", code.text, f"levels = {self.vector(values)}", labels))

    def converted(self, field: Field, kind: str, cells: str) -> str:
        spelling = field.spelling
        if kind == "date":
            return self.days(cells, field.date_format)
        if kind == "logical":
            return f"as.logical(toupper(trimws({cells})))"
        if kind != "number":
            return call("words", cells, self.vector(field.marks()))
        if field.dressed or spelling.decimal == ",":
            comma = 'decimal = ","' if spelling.decimal == "," else ""
            return call("number", cells, self.vector(field.not_numbers()), comma)
        if spelling.missing or field.strays:
            cells = call("words", cells, self.vector(field.not_numbers()))
        return f"as.numeric({cells})"

    def days(self, text: str, format: str = "") -> str:
        if format == "ISO8601":
            raise unreadable("dates that are spelt in several ways")
        if re.search("%[GVUW]", format):
            raise UserError("R does not read dates from the numbers of weeks.", "Ask for the Python script.")
        if format and not re.search("%[dj]", format):
            if "%m" not in format and not re.search("%[bB]", format):
                text, format = f"paste({text}, 1)", f"{format} %m"
            text, format = f"paste({text}, 1)", f"{format} %d"  # R has no date without a day
        return call("days", text, format and f"format = {quoted(format.replace('%S.%f', '%OS'))}")

    def negation(self, operand: Node) -> Code:
        return Code("!" + self.number(operand).within(), Binding.NOT)

    def operation(self, left: Node, symbol: str, right: Node) -> Code:
        a, b = self.number(left), self.number(right)
        if symbol == "^":
            return Code(f"{a.within()}^{b.within()}", Binding.POWER)
        # R reads whole numbers as 32-bit integers, and gives NA where their product overflows.
        if symbol in "+-*" and not isinstance(left, Number) and not isinstance(right, Number):
            result = as_numbers(self.value(Chain((left, right), (symbol,)))).values
            if not self.rows.complete or (abs(result) > LARGEST_INTEGER).any():
                a = Code(f"as.numeric({a})")
        return infix(a, symbol, b, BINDINGS[symbol])

    def comparison(self, left: Code, symbol: str, right: Code, gappy: list[Code]) -> Code:
        return Code(f"{left.within(Binding.SUM)} {symbol} {right.within(Binding.SUM)}", Binding.COMPARISON)

    def among(self, left: Code, items: str, keep_gaps: bool = False) -> Code:
        test = Code(f"{left.within(Binding.RANGE)} %in% {items}", Binding.SPECIAL)
        return Code(f"ifelse(is.na({left}), NA, {test})") if keep_gaps else test
