"""Fills in a function's spelling with the code for its arguments. `declaring.py` explains the templates."""

import re
from collections.abc import Mapping
from typing import Any

from regtui.codegen.fragments import Code
from regtui.codegen.translation import Translator
from regtui.data.columns import Numbers
from regtui.errors import UserError
from regtui.formula.functions.catalogue import arguments_of
from regtui.formula.functions.declaring import Spelling, keyword_for
from regtui.formula.syntax import Call, Node, Number
from regtui.formula.values import Value


class CallWriter:
    def __init__(self, translator: Translator, node: Call) -> None:
        self.translator, self.node, self.given = translator, node, arguments_of(node)

    def spell(self, spelling: Spelling) -> str:
        return spelling(self) if callable(spelling) else self.fill(spelling)

    def fill(self, template: str, **constants: Any) -> str:
        def filled(slot: re.Match[str]) -> str:
            name, format = slot[1], slot[2] or ""
            if name in constants:
                write = (
                    self.translator.vector if isinstance(constants[name], list) else self.translator.literal
                )
                return write(constants[name])
            return self._rest() if name == "rest" else self._as(self.given[name], format)

        return re.sub(r"\{(\w+)(?::(\w+))?\}", filled, template)

    def each(self, name: str, format: str = "") -> list[str]:
        return [self._as(node, format) for node in self.given.get(name, ())]

    def value(self, name: str = "") -> Value:
        return self.translator.value(self.given[name] if name else self.node)

    def has_gaps(self, name: str) -> bool:
        return self.translator.has_gaps(self.given[name])

    def learned(self) -> Any:
        return self.translator.scope.memory[self.node]

    def recoded(self, name: str, labels: Mapping[str, str | float]) -> str:
        translator, node = self.translator, self.given[name]
        values = translator.constants(node, labels)
        possible = {
            value: label for value, label in zip(values, labels.values(), strict=True) if value == value
        }
        return translator.mapped(translator.code(node), [*possible], [*possible.values()]).text

    def dates(self, name: str, format: str) -> str:
        translator, node = self.translator, self.translator.bare(self.given[name])
        x = translator.value(node)
        if not isinstance(x, Numbers):
            return translator.days(translator.text(node).text, format)
        if x.kind == "date":
            raise self.refusal("the reader had already taken its dates in another order")
        # As a number, 01112023 has lost its first zero.
        width = sum({"%Y": 4, "%j": 3}.get(part, 2) for part in re.findall("%.", format))
        return translator.days(f'digits({translator.number(node)}, "%0{width}.15g")', format)

    def refusal(self, why: str) -> UserError:
        return self.translator.refusal(self.node, why)

    def _rest(self) -> str:
        translator = self.translator
        return "".join(
            ", " + translator.KEYWORD.format(keyword_for(name), translator.code(node))
            for name, node in list(self.given.items())[1:]
        )

    def _as(self, node: Node, format: str) -> str:
        translator = self.translator
        if format in ("local", "day"):
            node = translator.on_its_own_clock(node)
        if format == "day":
            node = Call("floor", (Call("round", (node, Number(9))),))
        ways = {
            "raw": translator.code,
            "test": translator.truth,
            "text": translator.text,
            "parsed": translator.parsed,
        }
        code: Code = ways.get(format, translator.number)(node)
        return code.within() if format in ("atom", "text", "parsed", "day") else code.text
