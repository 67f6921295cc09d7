"""Expressions as pandas and numpy, keeping R's rules for missing values."""

from collections.abc import Iterable
from functools import cached_property, reduce

import numpy as np

from regtui.codegen.fragments import Binding, Code, infix
from regtui.codegen.intake import Field
from regtui.codegen.page import call
from regtui.codegen.translation import Arguments, Constant, Translator
from regtui.formula.functions import numeric
from regtui.formula.functions.catalogue import canonical
from regtui.formula.operators import COMPARISONS
from regtui.formula.syntax import Call, Chain, Node, Number, Prefix
from regtui.formula.values import as_float, is_constant

SYMBOLS = {"%%": "%", "%/%": "//"}
NUMPY = {"ceiling": "ceil", "asin": "arcsin", "acos": "arccos", "atan": "arctan", "asinh": "arcsinh"}
SUMMARIES = {
    "mean": "mean",
    "median": "median",
    "min": "min",
    "max": "max",
    "sum": "sum",
    "sd": "std",
    "var": "var",
}
ELEMENTWISE = (*numeric.ELEMENTWISE, "square", "qlogis", "plogis")

HELPERS = {
    "days": '''\
def days(x, format="ISO8601"):
    """Dates count days from 1970-01-01."""
    moments = pd.to_datetime(x, format=format, errors="coerce", utc=True)
    return (moments - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1)''',
    "words": """\
def words(text, missing):
    cells = text.astype(str).str.strip()
    return cells.mask(cells.isin(missing) | text.isna())""",
    "number": r'''def number(text, missing, decimal="."):
    """Reads numbers with grouped digits, currency signs, units or accounting brackets."""
    text = words(text, missing).astype(object)
    if decimal == ",":
        text = text.str.translate(str.maketrans(".,", ",."))
    text = text.str.replace(r"(?<=\d)[^\d.eE+-](?=\d)", "", regex=True)
    size = text.str.extract(r"((?:(?<![a-z])\.)?\d[\d.]*(?:[eE][-+]?\d+)?)")[0].astype(float)
    return size.mask(text.str.contains(r"(?<!\d[eE])[-(\u2212\u2013]", na=False), -size)''',
    "ifelse": """\
def ifelse(test, yes, no):
    return pd.Series(np.where(test.fillna(False), yes, no), test.index).mask(test.isna())""",
    "poly": '''\
def poly(x, degree):
    """Orthogonal polynomials, as in R."""
    x = x.dropna()
    q, r = np.linalg.qr(np.vander((x - x.mean()) / x.std(), degree + 1, increasing=True))
    return pd.DataFrame(q * np.sign(r.diagonal()), x.index).iloc[:, 1:]''',
    "bs": '''\
def bs(x, knots, bounds, degree=3, intercept=False):
    """B-splines, as in R."""
    t = np.sort(knots + bounds * (degree + 1))
    splines = BSpline(t, np.eye(len(t) - degree - 1)[:, 1 - intercept :], degree)
    return pd.DataFrame(splines(x), x.index)''',
    "ns": '''\
def ns(x, knots, bounds, intercept=False):
    """Natural cubic splines, as in R: no bend at the bounds, and straight beyond them."""
    t = np.sort(knots + bounds * 4)
    splines = BSpline(t, np.eye(len(t) - 4)[:, 1 - intercept :], 3)
    inside = x.clip(*bounds)
    basis = splines(inside) + splines(inside, 1) * (x - inside).to_numpy()[:, None]
    straight = np.linalg.qr(splines(bounds, 2).T, mode="complete")[0][:, 2:]
    return pd.DataFrame(basis @ straight, x.index)''',
    "dummies": '''\
def dummies(x, name, levels, reference=True):
    """A column for each level, but for the first if it is the reference."""
    columns = {f"{name}{level}": x.isin([level]) for level in levels[reference:]}
    return pd.DataFrame(columns).astype(float).where(x.isin(levels), axis=0)''',
    "cross": '''\
def cross(a, b):
    """An interaction: each column of a times each column of b."""
    return pd.DataFrame({f"{i}:{j}": a[i] * b[j] for j in b for i in a})''',
}


def quoted(text: str) -> str:
    spelt = (
        '\\"' if character == '"' else "'" if character == "'" else repr(character)[1:-1]
        for character in text
    )
    return f'"{"".join(spelt)}"'


class Python(Translator):
    """A logical with gaps is pandas' "boolean", whose `&` and `|` treat them as R does."""

    LANGUAGE = "Python"
    TEMPLATES = (
        {name: f"np.{NUMPY.get(name, name)}({{x}})" for name in ELEMENTWISE}
        | {name: f"{{X}}.{method}()" for name, method in SUMMARIES.items()}
        | {
            "qlogis": "np.log({X} / (1 - {X}))",
            "plogis": "(1 / (1 + np.exp(-{X})))",
            "is.finite": "np.isfinite({x})",
            "np.std": "{X}.std(ddof=0)",
            "np.var": "{X}.var(ddof=0)",
            "year": 'pd.to_datetime({x}, unit="D").dt.year.astype(float)',
            "month": 'pd.to_datetime({x}, unit="D").dt.month.astype(float)',
            "weekday": "((np.floor({x}) + 3) % 7 + 1)",
            "text to numbers": 'pd.to_numeric({x}, errors="coerce").astype(float)',
        }
    )

    def literal(self, constant: Constant) -> str:
        if isinstance(constant, str):
            return quoted(constant)
        special = {"nan": "np.nan", "inf": "np.inf", "-inf": "-np.inf", repr(np.pi): "np.pi"}
        return special.get(repr(constant)) or repr(constant).removesuffix(".0")

    def vector(self, items: Iterable[Constant]) -> str:
        return f"[{', '.join(map(self.literal, items))}]"

    def span(self, first: int, last: int) -> str:
        return f"range({first}, {last + 1})"

    def column(self, name: str) -> str:
        return f"data[{quoted(name)}]"

    def converted(self, field: Field, kind: str) -> str:
        cells, spelling = self.column(field.name), field.spelling
        if kind == "date":
            return self.days(
                cells,
                ""
                if spelling.date_format.startswith("%Y-%m-%d") and not field.strays
                else spelling.date_format,
            )
        if kind == "logical":
            truths = '{"true": True, "false": False}'
            return f'{cells}.astype(str).str.strip().str.lower().map({truths}).astype("boolean")'
        if kind != "number":
            return call(self.helper("words"), cells, self.vector(field.marks()))
        if field.dressed or spelling.decimal == ",":
            self.helper("words")
            comma = 'decimal=","' * (spelling.decimal == ",")
            return call(self.helper("number"), cells, self.vector(field.not_numbers()), comma)
        if field.strays or (field.gaps and field.source.spelling(field.name)):
            cells = call(self.helper("words"), cells, self.vector(field.not_numbers()))
        return f"{cells}.astype(float)"

    def days(self, text: str, format: str = "") -> str:
        return call(self.helper("days"), text, format and quoted(format))

    def number(self, node: Node) -> Code:
        code = self.code(node)
        varies = self.kind(node) == "logical" and not is_constant(self.value(node))
        return Code(f"{code.within()}.astype(float)") if varies else code

    def truth(self, node: Node) -> Code:
        return self.code(node if self.kind(node) == "logical" else Chain((node, Number(0)), ("!=",)))

    def passing(self, node: Node) -> Code:
        """For a filter, where a missing value may as well be false."""
        match node:
            case Prefix("(", inner):
                return self.passing(inner)
            case Chain(operands, ("&" | "|" as symbol, *_)):
                return Code(
                    f" {symbol} ".join(self.passing(part).within() for part in operands), Binding.LOOSE
                )
            case Chain(_, (symbol,)) if symbol in COMPARISONS and symbol != "!=":
                return self._unmasked.get(code := self.code(node), code)
        return self.truth(node)

    def negation(self, operand: Node) -> Code:
        return Code("~" + self.truth(operand).within(), Binding.SIGN)

    def operation(self, left: Node, symbol: str, right: Node) -> Code:
        if symbol in "&|":
            return Code(f"{self.truth(left).within()} {symbol} {self.truth(right).within()}", Binding.LOOSE)
        a, b = self.number(left), self.number(right)
        if symbol == "^":
            return Code(f"{a.within()} ** {b.within()}", Binding.POWER)
        return infix(a, SYMBOLS.get(symbol, symbol), b, Binding.SUM if symbol in "+-" else Binding.PRODUCT)

    def comparison(self, left: Node, symbol: str, right: Node | Code) -> Code:
        other = self.number(right) if isinstance(right, Node) else right
        test = Code(
            f"{self.number(left).within(Binding.SUM)} {symbol} {other.within(Binding.SUM)}", Binding.LOOSE
        )
        return self._masked(test, left, *([right] if isinstance(right, Node) else []))

    def among(self, left: Node, items: str, keep_gaps: bool = False) -> Code:
        test = Code(f"{self.number(left).within()}.isin({items})")
        return self._masked(test, left) if keep_gaps else test

    @cached_property
    def _unmasked(self) -> dict[Code, Code]:
        return {}

    def _masked(self, test: Code, *sides: Node) -> Code:
        """pandas compares a missing value as false, where regtui leaves the answer missing."""
        gaps = [f"pd.isna({self.code(side)})" for side in sides if self.gaps(side)]
        if not gaps:
            return test
        mask = " | ".join(gaps)
        masked = Code(f'{test.within()}.astype("boolean").mask({mask})')
        self._unmasked[masked] = test
        return masked

    def call_log(self, node: Call, given: Arguments) -> Code:
        natural = self.filled("np.log({x})", given["x"])
        return (
            infix(natural, "/", self.filled("np.log({x})", given["base"]), Binding.PRODUCT)
            if "base" in given
            else natural
        )

    def call_is_na(self, node: Call, given: Arguments) -> Code:
        return Code(f"{self.code(given['x']).within()}.isna()")

    def call_tolower(self, node: Call, given: Arguments) -> Code:
        inner = self.bare(given["x"])
        if self.kind(inner) not in ("text", "doubtful"):
            raise self.refusal(node)
        return Code(f"{self.code(inner).within()}.str.{canonical(node.function).removeprefix('to')}()")

    call_toupper = call_tolower

    def call_pmax(self, node: Call, given: Arguments) -> Code:
        function = {"pmax": "np.maximum", "pmin": "np.minimum"}[canonical(node.function)]
        return reduce(lambda a, b: Code(call(function, a.text, b.text)), map(self.number, node.children))

    call_pmin = call_pmax

    def call_round(self, node: Call, given: Arguments) -> Code:
        return Code(call("np.round", self.number(given["x"]).text, self._whole(given, "digits")))

    def call_quantile(self, node: Call, given: Arguments) -> Code:
        return Code(f"{self.number(given['x']).within()}.quantile({self.code(given['probs'])})")

    def call_cor(self, node: Call, given: Arguments) -> Code:
        return Code(f"{self.number(given['x']).within()}.corr({self.number(given['y'])})")

    def call_center(self, node: Call, given: Arguments) -> Code:
        return self.operation(given["x"], "-", Call("mean", (given["x"],)))

    def call_standardize(self, node: Call, given: Arguments) -> Code:
        return self.operation(Call("center", (given["x"],)), "/", Call("np.std", (given["x"],)))

    def call_scale(self, node: Call, given: Arguments) -> Code:
        x = given["x"]
        if "center" in given or "scale" in given:
            middle, spread = (Number(float(value)) for value in self.learned(node))
            return self.operation(Chain((x, middle), ("-",)), "/", spread)
        return self.operation(Call("center", (x,)), "/", Call("sd", (x,)))

    def call_ifelse(self, node: Call, given: Arguments) -> Code:
        if is_constant(self.value(given["test"])):
            raise self.refusal(node, ", since its test is the same in every row")
        if self.kind(node) == "text":
            texts = [
                self.code(side).text
                if isinstance(side, Node)
                else quoted(side)
                if isinstance(side, str)
                else "None"
                for side in self.text_branches(node, given)
            ]
        else:
            texts = [self.code(Call("as.numeric", (given[side],))).text for side in ("yes", "no")]
        choice = call(self.helper("ifelse"), self.truth(given["test"]).text, *texts)
        if self.kind(node) == "text":
            return Code(choice)
        return Code(choice + ".astype(float)" + '.astype("boolean")' * (self.kind(node) == "logical"))

    def call_factor(self, node: Call, given: Arguments) -> Code:
        pairs = (
            f"{self.literal(value)}: {quoted(label)}"
            for value, label in zip(*self.relabelling(given), strict=True)
        )
        return Code(f"{self.code(self.bare(given['x'])).within()}.map({{{', '.join(pairs)}}})")

    call_c = call_factor

    def call_cut(self, node: Call, given: Arguments) -> Code:
        edges, labels = self.learned(node).tolist(), self.levels(node)
        if len(labels) != len(edges) - 1:
            raise self.refusal(node, ", since it gives two intervals one label")
        right, ends = self.flag(given, "right", True), self.flag(given, "include_lowest")
        if ends and not right:
            edges[-1] = float(np.nextafter(edges[-1], np.inf))  # pandas cannot close the last interval
        options = (
            f"labels={self.vector(labels)}",
            "right=False" * (not right),
            "include_lowest=True" * (ends and right),
        )
        return Code(
            call("pd.cut", self.number(given["x"]).text, self.vector(edges), *options) + ".astype(object)"
        )

    def call_poly(self, node: Call, given: Arguments) -> Code:
        x, degree = self.number(given["x"]), int(self._whole(given, "degree") or 1)
        if self.flag(given, "raw"):
            return Code(f"pd.DataFrame({{power: {x.within()} ** power for power in range(1, {degree + 1})}})")
        return Code(call(self.helper("poly"), x.text, str(degree)))

    def call_ns(self, node: Call, given: Arguments) -> Code:
        knots, bounds = (self.vector(values.tolist()) for values in self.learned(node))
        options = (self._whole(given, "degree"), "intercept=True" * self.flag(given, "intercept"))
        function = self.helper(canonical(node.function))
        return Code(
            call(
                function,
                self.number(given["x"]).text,
                f"knots={knots}",
                f"bounds={bounds}",
                options[0] and f"degree={options[0]}",
                options[1],
            )
        )

    call_bs = call_ns

    def _whole(self, given: Arguments, name: str) -> str:
        return str(int(as_float(self.value(given[name])))) if name in given else ""
