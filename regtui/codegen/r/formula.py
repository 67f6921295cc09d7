"""A formula as R, with its factors' levels in regtui's order."""

import re
from collections.abc import Collection, Sequence

from regtui.codegen.fragments import Binding
from regtui.codegen.page import call, called, fresh_name
from regtui.codegen.r.expressions import R, identifier, quoted
from regtui.codegen.r.helpers import HELPERS
from regtui.codegen.translation import Constant
from regtui.errors import UserError
from regtui.formula.codings import Event, contrast_of, event_of
from regtui.formula.functions.catalogue import canonical
from regtui.formula.parser import parse_formula
from regtui.formula.syntax import Call, Chain, Name, Node, Number, Prefix
from regtui.formula.terms import DOT, is_offset, is_test, sides_of_bar
from regtui.formula.values import as_categories, settled
from regtui.model.design.layout import Layout

MOST_LEVELS_LISTED = 30


class RFormula:
    def __init__(self, r: R, layout: Layout, for_fixest: bool, columns: Collection[str]) -> None:
        self.r, self.layout, self.for_fixest, self._columns = r, layout, for_fixest, columns
        self._added: dict[str, str] = {}  # the code for each column that is added for fixest, and its name
        self._factors: dict[str, Sequence[str]] = {}  # text columns to be made factors, and their levels
        formula = layout.formula
        self._written = {node: self._variable(node) for node in (*formula.variables, *formula.offsets)}
        if len(set(self._written.values())) < len(self._written):
            raise UserError(
                "The formula has one variable under two spellings, which R would merge.", "Leave one out."
            )

    def text(self, typed: str) -> str:
        """Without absorbed effects. It keeps the shape that was `typed`, where R reads it the same."""
        formula, r = self.layout.formula, self.r
        right = parse_formula(typed)[1]
        # R drops rows that lack a variable even if it is taken out, and its '.' includes the row label.
        if formula.removed or formula.remarks or DOT in right.walk():
            right = parse_formula(str(formula))[1]
        labelled = r.kind(formula.response) == "text"
        left = r.parsed(formula.response).text if labelled else self._number(formula.response)
        return f"{self._safe(left, formula.response)} ~ {self._spelt(sides_of_bar(right)[0])}"

    def column_for(self, code: str, label: object) -> str:
        """A plain name for this expression, adding a column if it is not one."""
        if code in self._columns and identifier(code) == code:
            return code
        if code not in self._added:
            self._added[code] = fresh_name(str(label), {*self._columns, *self._added.values()})
        return identifier(self._added[code])

    def _safe(self, code: str, node: Node) -> str:
        """fixest gives its own meaning to a^b and to .[x], even in quotes, so it gets only simple terms."""
        simple = re.fullmatch(r"([\w. ,()=<>+*/-]|\^\d)*", code) and not called(code) & HELPERS.keys()
        return code if simple or not self.for_fixest else self.column_for(code, node)

    def preparation(self) -> list[str]:
        """R's own order of levels depends on the locale, but for the radix sort, which goes by code point."""
        lines = []
        for name, levels in self._factors.items():
            column = f"data${identifier(name)}"
            order = self.r.vector(levels)
            if len(levels) > MOST_LEVELS_LISTED and levels == sorted(levels) and "".join(levels).isascii():
                order = f'sort(unique(as.character({column})), method = "radix")'
            lines.append(f"{column} <- factor({column}, levels = {order})")
        return lines + [
            f"data${identifier(name)} <- with(data, {code})" for code, name in self._added.items()
        ]

    def _spelt(self, node: Node) -> str:
        if node in self._written:
            return self._written[node]
        match node:
            case Prefix("(", test) if is_test(test):
                return self._written[Call("I", (test,))]
            case Prefix("(", inner):
                return f"({self._spelt(inner)})"
            case Prefix(sign, inner):
                return sign + self._spelt(inner)
            case Chain((base, Number(1)), ("^",)):  # which R refuses
                return self._spelt(base)
            case Chain(operands):
                rest = ((op if op in ":^" else f" {op} ") + self._spelt(part) for op, part in node.links())
                return self._spelt(operands[0]) + "".join(rest)
        return str(node)

    def _variable(self, node: Node) -> str:
        if is_offset(node):
            return f"offset({self._safe(self.r.code(node).text, node)})"
        if node not in self.layout.levels or self.r.kind(node) == "logical":
            return self._safe(self._number(node), node)
        if event := event_of(node):
            return self._indicators(node, event)
        factor, contrast = self._safe(self._factor(node, self.layout.levels[node]), node), contrast_of(node)
        return factor if contrast == "treatment" else f"C({factor}, contr.{contrast})"

    def _number(self, node: Node) -> str:
        code = self.r.number(node)
        if code.text.startswith("drop(scale(") and code.binding == Binding.ATOM:
            return code.text.removeprefix("drop(")[:-1]
        shielded = isinstance(node, Call) and canonical(node.function) == "I"
        return f"I({code})" if shielded or code.binding < Binding.ATOM or code.text[0] == "(" else code.text

    def _indicators(self, node: Node, event: Event) -> str:
        r, levels, choices = self.r, self.layout.levels[node], self.layout.choices
        kept = {place for term in choices if node in term for place in choices[term][term.index(node)]}
        references: list[Constant] = [level for place, level in enumerate(levels) if place not in kept]
        if any(".[" in str(level) for level in references):
            raise node.error("fixest would run the text after '.[' in this level as code.", "Rename it.")
        if r.kind(event.time) == "number":
            time, references = r.code(event.time).text, r.constants(event.time, map(str, references))
        else:
            time = self._factor(event.time, levels)
        treated = self._safe(r.parsed(event.treated).text, event.treated) if event.treated else ""
        return call(
            "i", self._safe(time, event.time), treated, f"ref = {r.vector(references)}" if references else ""
        )

    def _factor(self, node: Node, levels: Sequence[str]) -> str:
        r, levels = self.r, list(levels)
        base = r.bare(node)
        code, kind = r.code(base).text, r.kind(base)
        spelt_out = call("factor", code, f"levels = {r.vector(r.constants(base, levels))}")
        natural = list(settled(as_categories(r.value(base))).levels)
        # lm() drops the levels that have no complete row, but C() has fixed its contrasts by then.
        drops = not self.for_fixest and contrast_of(node) == "treatment"
        if not r.rows.complete or (len(natural) > len(levels) and not drops):
            return spelt_out
        if isinstance(base, Name) and kind == "text":
            self._factors[base.name] = natural
            ordered = code
        elif kind in ("number", "logical", "date"):
            ordered = f"factor({code})"
        elif code.startswith(("cut(", "factor(")):
            ordered = code
        else:
            return spelt_out
        kept = set(levels)
        natural = [level for level in natural if level in kept]
        if levels == natural:
            renamed = (
                ordered == code
                and isinstance(base, Name)
                and node != base
                and contrast_of(node) == "treatment"
            )
            return f"factor({code})" if renamed else ordered
        moved = levels[1:] == [level for level in natural if level != levels[0]]
        # R may spell a number's level otherwise: 1e+05.
        if moved and levels[0] in r.literal(r.constants(base, levels[:1])[0]):
            return f"relevel({ordered}, ref = {quoted(levels[0])})"
        return spelt_out
