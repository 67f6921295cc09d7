"""The design matrix as Python, column by column.

statsmodels' formulas would be run as Python. They also differ from R's in their operators, in the order and
coding of columns, and in what they do with an aliased one.
"""

import builtins
import keyword
from collections.abc import Collection
from functools import reduce
from itertools import groupby

from regtui.codegen.page import call, fresh_name
from regtui.codegen.python.expressions import Python, quoted
from regtui.codegen.python.helpers import HELPERS
from regtui.formula.codings import Coding, event_of
from regtui.formula.syntax import Name, Node
from regtui.formula.values import Basis
from regtui.model.design.layout import INTERCEPT, Layout

# What a script imports or assigns.
OWN_NAMES = (
    "np pd pa pc pf sm pyreadstat stats BSpline data about X y Q R weights counts groups used fit fits"
)
TAKEN = {*OWN_NAMES.split(), "Intercept", *HELPERS, *keyword.kwlist, *dir(builtins)}


def python_name(label: str, taken: Collection[str]) -> str:
    return fresh_name(label, {*TAKEN, *taken})


class PythonDesign:
    """X, with R's columns in R's order. Each variable that takes any work gets a line and a name."""

    def __init__(self, layout: Layout, python: Python) -> None:
        self.layout, self.python = layout, python
        self._names: dict[str, str] = {}  # from the code for a variable's columns

    def lines(self) -> list[str]:
        layout, parts = self.layout, []
        for plain, terms in groupby(layout.codings, lambda term: len(term) == 1 and self._is_plain(term[0])):
            if plain:
                parts.append(self._selected(*(term[0] for term in terms)))
                continue
            for term in terms:
                blocks = map(self._block, term, layout.codings[term])
                parts.append(reduce(lambda a, b: call("cross", a, b), blocks))
        lines = [f"{name} = {code}" for code, name in self._names.items()]
        if len(parts) > 1:
            parts = [f"pd.concat([{', '.join(parts)}], axis=1)"]
        lines.append(f"X = {parts[0] if parts else 'pd.DataFrame(index=data.index)'}")
        if layout.intercept:
            lines.append(f"X.insert(0, {quoted(INTERCEPT)}, 1.0)")
        return lines

    def _is_plain(self, node: Node) -> bool:
        return isinstance(node, Name) and self.python.kind(node) in ("number", "date")

    def _selected(self, *nodes: Node) -> str:
        return f"data[{self.python.vector(node.names[0] for node in nodes)}]"

    def _block(self, node: Node, coding: Coding | None) -> str:
        if self._is_plain(node):
            return self._selected(node)
        python = self.python
        if coding:
            code = self._factor(node, coding)
        elif isinstance(basis := python.value(node), Basis):
            width = len(basis.columns)
            labels = [f"{node}{number + 1}" for number in range(width)] if width > 1 else [str(node)]
            code = f"{python.code(node)}.set_axis({python.vector(labels)}, axis=1).reindex(data.index)"
        else:
            code = f"{python.number(node).within()}.to_frame({quoted(str(node))})"
        if code not in self._names:
            self._names[code] = python_name(str(node), self._names.values())
        return self._names[code]

    def _factor(self, node: Node, coding: Coding) -> str:
        python = self.python
        event = event_of(node)
        factor = event.time if event else node
        x, levels = python.code(factor).text, python.constants(factor, self.layout.levels[node])
        if coding.matrix is not None:
            columns = zip(coding.names, coding.matrix.T.tolist(), strict=True)
            listed = ", ".join(f"{quoted(name)}: {python.vector(values)}" for name, values in columns)
            return call("contrasts", x, python.vector(levels), f"{{{listed}}}")
        kept = set(coding.kept)
        left_out = [level for place, level in enumerate(levels) if place not in kept]
        start = quoted(f"{event.time}::" if event else str(node))
        code = call(
            "dummies",
            x,
            start,
            python.vector(levels),
            f"left_out={python.vector(left_out)}" if left_out else "",
        )
        if event and event.treated:
            return call(
                "cross",
                code,
                f"{python.parsed(event.treated).within()}.to_frame({quoted(str(event.treated))})",
            )
        return code
