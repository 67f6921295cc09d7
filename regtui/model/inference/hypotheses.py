"""Linear hypotheses about coefficients, such as `sprayB = sprayF` or `2*x1 + x2 = 1`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regtui.data.columns import Matrix, Vector
from regtui.errors import UserError, suggestion
from regtui.formula.parser import parse_expression
from regtui.formula.syntax import Chain, Name, Node, Number, Prefix
from regtui.model.design.layout import INTERCEPT
from regtui.model.solve.fit import Model

FREE = re.compile(r"[\s`'\"]")  # spacing and quoting in a name are free


@dataclass(frozen=True, eq=False)
class Hypotheses:
    """Each hypothesis as left side less right side, which is zero if it holds."""

    estimates: Vector
    loadings: Matrix

    def independent(self) -> tuple[Vector, Matrix]:
        """Without those that follow from earlier ones: A = B and B = C already say A = C."""
        kept: list[int] = []
        for i, loading in enumerate(self.loadings):
            weights = np.linalg.lstsq(self.loadings[kept].T, loading)[0]
            if np.linalg.norm(loading - weights @ self.loadings[kept]) > 1e-10 * np.linalg.norm(loading):
                kept.append(i)
            elif (
                abs(self.estimates[i] - weights @ self.estimates[kept]) > 1e-7 * np.abs(self.estimates).max()
            ):
                raise UserError(
                    f"Hypothesis {i + 1} contradicts those before it.", "They cannot all hold; drop one."
                )
        return self.estimates[kept], self.loadings[kept]


def hypotheses(model: Model, texts: Sequence[str]) -> Hypotheses:
    if not texts:
        raise UserError("There is no hypothesis to test.", f"Write one such as {model.layout.names[-1]} = 0.")
    solution = model.solution
    forms = np.array([_Reader(model, text).form() for text in texts])
    weights = forms[:, :-1]
    return Hypotheses(
        weights @ np.nan_to_num(solution.coefficients) + forms[:, -1], weights @ solution.loadings
    )


class _Reader:
    """A linear form is a weight for each coefficient, then a constant."""

    def __init__(self, model: Model, text: str) -> None:
        self.model, self.text = model, text
        self.size = model.layout.width + 1
        # A reference level has no column because its coefficient is zero, and may be named as that.
        self.places: dict[str, int | None] = {
            FREE.sub("", f"{node}{levels[0]}"): None for node, levels in model.layout.levels.items()
        }
        self.places |= {"Intercept": 0} if INTERCEPT in model.layout.names else {}
        self.places |= {FREE.sub("", name): place for place, name in enumerate(model.layout.names)}
        self.found: dict[int, int | None] = {}  # by where each name starts in the text

    def form(self) -> Vector:
        try:
            node = parse_expression(self._masked())
            sides = (
                node.operands if isinstance(node, Chain) and node.operators == ("<",) else (node, Number(0))
            )
            form = self._linear(sides[0]) - self._linear(sides[1])
        except UserError as error:
            message = error.message.replace("'<'", "'='")
            raise UserError(message, error.hint, text=self.text, span=error.span) from None
        if not form[:-1].any() or not np.isfinite(form).all():
            raise UserError(f"'{self.text}' says nothing about the coefficients.")
        return form

    def _masked(self) -> str:
        """The text with each coefficient's name, whatever it holds, overwritten by a plain one as long.

        '=' becomes '<', so that the expression grammar reads it and every position stays the same.
        """
        out, start = "", 0
        longest = max(map(len, self.places))
        while start < len(self.text):
            inside = start and re.match(r"[\w.]{2}", self.text[start - 1 : start + 1])
            end = None if inside or self.text[start].isspace() else self._name_at(start, longest)
            if end is None:
                if self.text[start] in "<>":
                    raise UserError(
                        "A hypothesis is an equation.", "Write it with =.", span=(start, start + 1)
                    )
                out += (
                    "< "[self.text[start - 1 : start] == "="] if self.text[start] == "=" else self.text[start]
                )
                start += 1
            else:
                self.found[start] = self.places[FREE.sub("", self.text[start:end])]
                out, start = out + "b" * (end - start), end
        return out

    def _name_at(self, start: int, longest: int) -> int | None:
        squeezed, best = "", None
        for end in range(start + 1, len(self.text) + 1):
            squeezed += FREE.sub("", self.text[end - 1])
            if len(squeezed) > longest:
                break
            if squeezed in self.places and not re.match(r"\s|\S[\w.:]", self.text[end - 1 : end + 1]):
                best = end
        return best

    def _linear(self, node: Node) -> Vector:
        form = np.zeros(self.size)
        match node:
            case Number(value):
                form[-1] = value
            case Name(name) if node.place:
                if node.place.start not in self.found:
                    hint = suggestion(name, self.model.layout.names, "Coefficients")
                    raise node.error(f"There is no coefficient named '{name}'.", hint)
                if (place := self.found[node.place.start]) is not None:
                    if not self.model.solution.kept[place]:
                        raise node.error(
                            f"{self.model.layout.names[place]} is aliased, so it has no value to test."
                        )
                    form[place] = 1
            case Prefix("(" | "+" | "-" as sign, operand):
                form = self._linear(operand) * (-1 if sign == "-" else 1)
            case Chain(operands, ("+" | "-" | "*" | "/", *_)):
                form = self._linear(operands[0])
                for operator, operand in node.links():
                    form = _combined(form, operator, self._linear(operand), node)
            case _:
                hint = suggestion(
                    self.text[slice(*node.place[1:])] if node.place else "",
                    self.model.layout.names,
                    "Coefficients",
                )
                raise node.error("This is not a coefficient, or a sum of multiples of them.", hint)
        return form


def _combined(left: Vector, operator: str, right: Vector, node: Node) -> Vector:
    with np.errstate(all="ignore"):
        if operator in "+-":
            return left + right if operator == "+" else left - right
        if not right[:-1].any():
            return np.asarray(left * right[-1] if operator == "*" else left / right[-1])
        if operator == "*" and not left[:-1].any():
            return np.asarray(right * left[-1])
    raise node.error(
        "A hypothesis must be linear: coefficients cannot be multiplied or divided by each other."
    )
