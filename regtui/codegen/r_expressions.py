"""Expressions as R."""

import re
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from regtui.codegen.fragments import Binding, Code, infix
from regtui.codegen.intake import Field, unreadable
from regtui.codegen.page import call
from regtui.codegen.translation import Arguments, Constant, Translator, arguments_of
from regtui.data.columns import Numbers
from regtui.formula.functions import numeric
from regtui.formula.functions.catalogue import canonical
from regtui.formula.syntax import Call, Chain, Name, Node, Number
from regtui.formula.values import as_categories, as_float, as_numbers, is_constant, settled

RESERVED = re.compile(r"if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA(_\w+)?")
BINDINGS = {"|": Binding.OR, "&": Binding.AND, "+": Binding.SUM, "-": Binding.SUM, "*": Binding.PRODUCT}
BINDINGS |= {"/": Binding.PRODUCT, "%%": Binding.SPECIAL, "%/%": Binding.SPECIAL}
LARGEST_INTEGER = 2**31 - 1
ELEMENTWISE = (*numeric.ELEMENTWISE, "square", "qlogis", "plogis")

HELPERS = {
    "days": """\
# Dates count days from 1970-01-01.
days <- function(x, ...) as.numeric(as.POSIXct(x, tz = "UTC", ...)) / 86400""",
    "calendar": """\
calendar <- function(days, part) {
    as.numeric(format(.POSIXct(days * 86400, tz = "UTC"), part))
}""",
    "words": """\
words <- function(text, missing) {
    text <- trimws(text)
    replace(text, text %in% missing, NA)
}""",
    "number": r"""# Reads numbers with grouped digits, currency signs, units or accounting brackets.
number <- function(text, missing, decimal = ".") {
    text <- replace(text, trimws(text) %in% missing, NA)
    if (decimal == ",") text <- chartr(".,", ",.", text)
    text <- gsub("(?<=\\d)[^\\d.eE+-](?=\\d)", "", text, perl = TRUE)
    size <- sub("^.*?((?:(?<![a-z])\\.)?\\d[\\d.]*(?:[eE][-+]?\\d+)?).*$", "\\1", text, perl = TRUE)
    ifelse(grepl("(?<!\\d[eE])[-(\u2212\u2013]", text, perl = TRUE), -1, 1) * as.numeric(size)
}""",
}
SUMMARIES = ("mean", "median", "min", "max", "sum", "sd", "var")


def quoted(text: str, mark: str = '"') -> str:
    """What cannot be printed is spelt in bytes, which R allows between backticks too."""

    def spelt(character: str) -> str:
        if character.isprintable():
            return "\\" * (character in ("\\", mark)) + character
        return "".join(f"\\x{byte:02x}" for byte in character.encode(errors="surrogateescape"))

    return mark + "".join(map(spelt, text)) + mark


def identifier(name: str) -> str:
    plain = re.fullmatch(r"[A-Za-z][A-Za-z0-9_.]*", name) and not RESERVED.fullmatch(name)
    return name if plain else quoted(name, "`")


class R(Translator):
    LANGUAGE = "R"
    TEMPLATES = {name: f"{name}({{x}})" for name in (*ELEMENTWISE, *SUMMARIES, "is.finite")} | {
        "square": "({X}^2)",
        "center": "drop(scale({x}, scale = FALSE))",
        "np.var": "mean(scale({x}, scale = FALSE)^2, na.rm = TRUE)",
        "np.std": "sqrt(mean(scale({x}, scale = FALSE)^2, na.rm = TRUE))",
        "text to numbers": "suppressWarnings(as.numeric(as.character({x})))",
    }

    @cached_property
    def factors(self) -> dict[str, list[str]]:
        """The text columns that must be made factors before the fit, each with its levels in order."""
        return {}

    def literal(self, constant: Constant) -> str:
        if isinstance(constant, str):
            return quoted(constant)
        if isinstance(constant, bool):
            return str(constant).upper()
        if constant == np.pi and not self.intake.source.has("pi"):
            return "pi"
        return "NA" if constant != constant else "-" * bool(constant < 0) + str(Number(abs(constant)))

    def vector(self, items: Iterable[Constant]) -> str:
        texts = list(map(self.literal, items))
        return texts[0] if len(texts) == 1 else call("c", *texts)

    def span(self, first: int, last: int) -> str:
        return f"{first}:{last}"

    def column(self, name: str) -> str:
        return identifier(name)

    def converted(self, field: Field, kind: str, cells: str = "") -> str:
        cells, spelling = cells or self.column(field.name), field.spelling
        if kind == "date":
            # readxl gives a sheet's dates their type, so their spelling does not matter.
            typed = self.intake.format == "excel" and spelling.date_format == "ISO8601"
            return self.days(cells, "" if typed else spelling.date_format)
        if kind == "logical":
            return f"as.logical(toupper(trimws({cells})))"
        if kind != "number":
            return call(self.helper("words"), cells, self.vector(field.marks()))
        if field.dressed or spelling.decimal == ",":
            comma = 'decimal = ","' * (spelling.decimal == ",")
            return call(self.helper("number"), cells, self.vector(field.not_numbers()), comma)
        if spelling.missing or field.strays:
            cells = call(self.helper("words"), cells, self.vector(field.not_numbers()))
        return f"as.numeric({cells})"

    def days(self, text: str, format: str = "") -> str:
        if format in ("ISO8601", "mixed"):
            raise unreadable("dates that are spelt in several ways")
        if re.search("%[aAbBp]", format):
            self.helpers.add("English")
        if format and not re.search("%[dj]", format):
            text, format = f"paste({text}, 1)", f"{format} %d"  # R has no date without a day
        format = format.replace("%S.%f", "%OS")
        return call(self.helper("days"), text, format and f"format = {quoted(format)}")

    def negation(self, operand: Node) -> Code:
        return Code("!" + self.code(operand).within(), Binding.NOT)

    def operation(self, left: Node, symbol: str, right: Node) -> Code:
        a, b = self.code(left), self.code(right)
        if symbol == "^":
            return Code(f"{a.within()}^{b.within()}", Binding.POWER)
        result = as_numbers(self.value(Chain((left, right), (symbol,)))).values
        # R reads whole numbers as 32-bit integers, and gives NA where their product overflows.
        literal = isinstance(left, Number) or isinstance(right, Number)
        if symbol in "+-*" and not literal and (abs(result) > LARGEST_INTEGER).any():
            a = Code(f"as.numeric({a})")
        return infix(a, symbol, b, BINDINGS[symbol])

    def comparison(self, left: Node, symbol: str, right: Node | Code) -> Code:
        if isinstance(right, Node):
            right = self._text(right) if self.kind(right) == "text" else self.code(right)
        return Code(
            f"{self.code(left).within(Binding.SUM)} {symbol} {right.within(Binding.SUM)}", Binding.COMPARISON
        )

    def among(self, left: Node, items: str, keep_gaps: bool = False) -> Code:
        x = self.code(left)
        test = Code(f"{x.within(Binding.RANGE)} %in% {items}", Binding.SPECIAL)
        return Code(f"ifelse(is.na({x}), NA, {test})") if keep_gaps else test

    def filled(self, template: str, x: Node) -> Code:
        if template.removesuffix("({x})") in SUMMARIES and self.gaps(x):
            template = template.replace(")", ", na.rm = TRUE)")
        return super().filled(template, x)

    def variable(self, node: Node, levels: list[str] | None = None) -> str:
        """As it stands in a formula. A factor is given the `levels` that it has in the fit."""
        if levels is not None and self.kind(node) != "logical":
            return self._factor(self.bare(node), levels, isinstance(node, Name))
        code = self.code(node)
        if code.text.startswith("drop(scale(") and code.binding == Binding.ATOM:
            return code.text.removeprefix("drop(")[:-1]
        shielded = isinstance(node, Call) and canonical(node.function) == "I"
        return f"I({code})" if shielded or code.binding < Binding.ATOM or code.text[0] == "(" else code.text

    def _factor(self, base: Node, levels: list[str], alone: bool) -> str:
        value = self.value(base)
        natural = list(settled(as_categories(value)).levels)
        code = self.code(base).text
        if (
            isinstance(base, Name)
            and not isinstance(value, Numbers)
            and not self.intake.fields[base.name].strays
        ):
            self.factors[base.name] = natural
            ordered = code if alone or levels[0] != natural[0] else f"factor({code})"
        elif isinstance(value, Numbers):
            ordered = f"factor({code})"
        else:
            ordered = code if code.startswith(("cut(", "factor(")) else ""
        kept = set(levels)
        natural = [level for level in natural if level in kept]
        if ordered and levels == natural:
            return ordered
        first = self.literal(self.constants(base, levels[:1])[0])
        if (
            ordered
            and levels[1:] == [level for level in natural if level != levels[0]]
            and levels[0] in first
        ):
            return f"relevel({ordered}, ref = {quoted(levels[0])})"
        return call("factor", code, f"levels = {self.vector(self.constants(base, levels))}")

    def _text(self, node: Node) -> Code:
        """Safe from being a factor, whose codes `ifelse` would take."""
        return Code(f"as.character({self.code(node)})")

    def _native(self, function: str, given: Arguments, *more: str) -> str:
        """A function that has the same parameters in R."""
        named = (
            f"{key.replace('_', '.')} = {self.code(node)}"
            for key, node in given.items()
            if key not in ("learn", "x")
        )
        return call(function, self.code(given["x"]).text, *named, *more)

    def call_log(self, node: Call, given: Arguments) -> Code:
        return Code(self._native("log", given))

    def call_is_na(self, node: Call, given: Arguments) -> Code:
        return Code(self._native("is.na", given))

    def call_tolower(self, node: Call, given: Arguments) -> Code:
        return Code(self._native(canonical(node.function), given))

    call_toupper = call_tolower

    def call_pmax(self, node: Call, given: Arguments) -> Code:
        return Code(call(canonical(node.function), *(self.code(child).text for child in node.children)))

    call_pmin = call_pmax

    def call_year(self, node: Call, given: Arguments) -> Code:
        part = {"year": "%Y", "month": "%m", "weekday": "%u"}[canonical(node.function)]
        return Code(call(self.helper("calendar"), self.code(given["x"]).text, quoted(part)))

    call_month = call_weekday = call_year

    def call_round(self, node: Call, given: Arguments) -> Code:
        if "digits" not in given:
            return self.filled("round({x})", given["x"])
        # R's own round(0.15, 1) looks past the decimal spelling, and goes down.
        power = self.literal(10.0 ** as_float(self.value(given["digits"])))
        return Code(
            f"round({self.code(given['x']).within(Binding.PRODUCT)} * {power}) / {power}", Binding.PRODUCT
        )

    def call_quantile(self, node: Call, given: Arguments) -> Code:
        x, probs = (self.code(given[name]).text for name in ("x", "probs"))
        return Code(call("quantile", x, probs, "na.rm = TRUE" * self.gaps(given["x"])))

    def call_cor(self, node: Call, given: Arguments) -> Code:
        return Code(
            call("cor", self.code(given["x"]).text, self.code(given["y"]).text, 'use = "complete.obs"')
        )

    def call_scale(self, node: Call, given: Arguments) -> Code:
        return Code(f"drop({self._native('scale', given)})")

    def call_standardize(self, node: Call, given: Arguments) -> Code:
        return self.operation(Call("center", (given["x"],)), "/", Call("np.std", (given["x"],)))

    def call_ifelse(self, node: Call, given: Arguments) -> Code:
        if is_constant(self.value(given["test"])):
            raise self.refusal(node, ", since its test is the same in every row")
        if self.kind(node) == "text":
            sides = self.text_branches(node, given)
            texts = [
                self._text(side).text if isinstance(side, Node) else self.literal(side) for side in sides
            ]
        else:
            texts = [self.code(Call("as.numeric", (given[side],))).text for side in ("yes", "no")]
        return Code(call("ifelse", self.code(given["test"]).text, *texts))

    def call_factor(self, node: Call, given: Arguments) -> Code:
        values, labels = self.relabelling(given)
        x, levels = self.code(self.bare(given["x"])).text, f"levels = {self.vector(values)}"
        text = call("factor", x, levels, f"labels = {self.vector(labels)}" * (values != list(labels)))
        return Code(f"relevel({text}, ref = {quoted(self.levels(node)[0])})" if "contrast" in given else text)

    call_c = call_factor

    def call_cut(self, node: Call, given: Arguments) -> Code:
        if self.kind(given["x"]) == "logical":
            raise self.refusal(node, ", which cuts only numbers")
        edges = isinstance(self.value(given["breaks"]), tuple)
        rest = {key: value for key, value in given.items() if key != "breaks" or not edges}
        return Code(self._native("cut", rest, f"breaks = {self.vector(self.learned(node).tolist())}" * edges))

    def call_poly(self, node: Call, given: Arguments) -> Code:
        x, degree = self.code(given["x"]).text, self.code(given.get("degree", Number(1))).text
        if self.flag(given, "raw"):
            return Code(call("poly", x, degree, "raw = TRUE"))
        # poly() refuses missing values unless it is told what it would have learned.
        learned = f'coefs = attr(poly(na.omit({x}), {degree}), "coefs")'
        return Code(
            call("poly", x, f"degree = {degree}", learned)
            if self.gaps(given["x"])
            else call("poly", x, degree)
        )

    def call_ns(self, node: Call, given: Arguments) -> Code:
        self.helpers.add("splines")
        return Code(self._native(canonical(node.function), arguments_of(node)))

    call_bs = call_ns
