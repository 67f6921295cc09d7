"""Which columns a formula's terms make, under R's names and in R's order, and how they are centred.

Centring is only a change of basis: the working columns are W = XT, and `Layout.uncentre` applies T.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import prod

import numpy as np

from regtui.data.columns import Categories, Indices, Matrix, Numbers, Vector
from regtui.data.content import ensure_room
from regtui.errors import UserError
from regtui.formula.syntax import Node
from regtui.formula.terms import Formula, Term, label
from regtui.formula.values import Basis
from regtui.model.design.matrix import Coded, Design, Part
from regtui.model.design.sample import Sample, Variable
from regtui.model.design.windows import Multiplied, Window, window

MAX_COLUMNS = 10_000
NARROW = 4  # up to this many columns, a factor is quicker through BLAS than summed by code
INTERCEPT = "(Intercept)"
EXACT, COARSE = 1e-13, 1e-7  # the share of a column's size that may be rounding, in float64 and in float32


@dataclass(eq=False)
class Piece:
    """The columns of one term that share a product of numbers: one for each chosen cell of its factors."""

    numbers: tuple[tuple[Node, int], ...]  # a variable, and which of its columns
    factors: tuple[Node, ...]
    cells: Indices
    size: int
    at: Indices
    shift: float = 0.0

    def values(self, variables: Mapping[Node, Variable]) -> Window | None:
        columns = [window(_columns(variables[node])[index]) for node, index in self.numbers]
        return Multiplied(columns) if len(columns) > 1 else columns[0] if columns else None


def _columns(variable: Variable) -> Sequence[Numbers]:
    assert not isinstance(variable, Categories)
    return variable.columns if isinstance(variable, Basis) else (variable,)


def middle(values: Window) -> float:
    """Any value near the centre will do. One from the data makes a constant column exactly zero."""
    sample = values[:: len(values) // 101 + 1]
    return float(np.sort(sample)[len(sample) // 2])


class Layout:
    def __init__(self, formula: Formula, sample: Sample) -> None:
        self.formula, self.sample = formula, sample
        self.variables = {node: sample.variable(node) for node in formula.variables}
        self.levels = {
            node: found.levels for node, found in self.variables.items() if isinstance(found, Categories)
        }
        for node, levels in self.levels.items():
            if len(levels) < 2:
                raise node.error(
                    f"{node} has only one level in these rows, '{levels[0]}': nothing to compare.",
                    "Leave it out of the formula, or widen the filter.",
                )
        # For each term and each of its variables, the levels or basis columns that get a column.
        self.choices = dict(self._choices())
        widths = [prod(map(len, choice)) for choice in self.choices.values()]
        self.width = formula.intercept + sum(widths)
        self._check_size(widths)
        starts = np.cumsum([formula.intercept, *widths]).tolist()
        self.columns = {term: np.arange(starts[i], starts[i + 1]) for i, term in enumerate(formula.terms)}
        self.pieces = (
            [Piece((), (), np.zeros(1, np.intp), 1, np.zeros(1, np.intp))] if formula.intercept else []
        )
        self.pieces += [piece for term in formula.terms for piece in self._pieces(term)]
        # The columns that add up to 1, if some do.
        self.unit = next((p.at for p in self.pieces if not p.numbers and len(p.cells) == p.size), None)
        self._moves: list[tuple[Indices, Indices, float]] = []  # T: (to, from, amount)
        self._centre()

    def _choices(self) -> Iterator[tuple[Term, list[range]]]:
        """R's rule: a factor loses its first level if the term without it lies within an earlier term."""
        holding: dict[Node, int] = {}  # the earlier terms with this variable, as bits
        spare = not self.formula.intercept  # with no intercept, the first such factor keeps all its levels
        for index, term in enumerate(self.formula.terms):
            choice = []
            for node in term:
                if node not in self.levels:
                    choice.append(range(len(_columns(self.variables[node]))))
                    continue
                within = -1
                for other in term:
                    within &= -1 if other is node else holding.get(other, 0)
                choice.append(range(bool(within) and not spare, len(self.levels[node])))
                spare = False
            holding |= {node: holding.get(node, 0) | 1 << index for node in term}
            yield term, choice

    def _check_size(self, widths: list[int]) -> None:
        if not self.width:
            raise UserError(
                "The model has no terms and no intercept.", "Add a predictor, or keep the intercept."
            )
        if self.width > MAX_COLUMNS:
            widest = self.formula.terms[widths.index(max(widths))]
            raise UserError(
                f"The model has {self.width:,} columns, and the limit is {MAX_COLUMNS:,}.",
                f"{label(widest)} alone makes {max(widths):,}: leave it out, or group its levels.",
            )
        ensure_room(
            2 * 8 * self.width**2, f"A model of {self.width:,} columns"
        )  # its products and their root

    def _pieces(self, term: Term) -> Iterator[Piece]:
        choice = dict(zip(term, self.choices[term], strict=True))
        factors = tuple(node for node in term if node in self.levels)
        numbers = [node for node in term if node not in self.levels]
        cells, size = np.zeros(1, np.intp), 1
        for node in factors:
            cells = (cells + size * np.array(choice[node])[:, None]).ravel()
            size *= len(self.levels[node])
        if size > 4 * MAX_COLUMNS:
            raise UserError(f"{label(term)} has {size:,} combinations of levels.", "Cross fewer factors.")
        grid = self.columns[term].reshape([len(chosen) for chosen in choice.values()], order="F")
        for indices in product(*(choice[node] for node in numbers)):
            fixed = dict(zip(numbers, indices, strict=True))
            at = np.ravel(grid[tuple(fixed.get(node, slice(None)) for node in term)], order="F")
            yield Piece(tuple(fixed.items()), factors, cells, size, at)

    def _centre(self) -> None:
        """Shift a piece only if the model spans what the shift subtracts: the indicators of its cells."""
        margins = {piece.factors: piece for piece in self.pieces if not piece.numbers}
        for piece in self.pieces:
            values, margin = piece.values(self.variables), margins.get(piece.factors)
            if values is None or (margin is None and piece.factors):
                continue
            shift = middle(values)
            if not piece.factors or margin is None:
                moves = None if self.unit is None else [(self.unit, piece.at, shift)]
            elif (spanned := np.isin(piece.cells, margin.cells)).all():
                moves = [(margin.at[np.searchsorted(margin.cells, piece.cells)], piece.at, shift)]
            elif len(piece.factors) == 1 and self.unit is not None:
                # The reference level's indicator is 1 less all the others.
                first = piece.at[~spanned]
                moves = [
                    (margin.at, piece.at[spanned], shift),
                    (self.unit, first, shift),
                    (margin.at, first, -shift),
                ]
            else:
                moves = None
            if moves:
                piece.shift = shift
                self._moves += moves

    def uncentre(self, working: Matrix) -> Matrix:
        """From coefficients of the working columns to those of R's columns, along the first axis."""
        out = working.copy()
        for to, source, amount in self._moves:
            out[to] -= amount * working[source]
        return out

    def rounding(self, norms: Vector) -> Vector:
        """How much of each of R's columns may be rounding error, from the lengths of the working columns."""
        sizes = norms.copy()
        for to, source, amount in self._moves:
            sizes[source] += abs(amount) * (
                norms[to] if len(to) == len(source) else np.linalg.norm(norms[to])
            )
        for piece in self.pieces:
            coarse = any(_columns(self.variables[node])[index].coarse for node, index in piece.numbers)
            sizes[piece.at] *= COARSE if coarse else EXACT
        return sizes

    @cached_property
    def names(self) -> list[str]:
        names = [INTERCEPT] if self.formula.intercept else []
        for term, choice in self.choices.items():
            labels = [self._labels(node, chosen) for node, chosen in zip(term, choice, strict=True)]
            names += [":".join(reversed(cell)) for cell in product(*reversed(labels))]
        return names

    def _labels(self, node: Node, chosen: range) -> list[str]:
        name = str(node)
        if node in self.levels:
            return [name + self.levels[node][index] for index in chosen]
        return [name] if len(chosen) == 1 else [f"{name}{index + 1}" for index in chosen]

    def design(
        self, variables: Mapping[Node, Variable] | None = None, rows: int = 0, centred: bool = True
    ) -> Design:
        """The working columns on the sample, or on other rows whose factors are coded like the sample's."""
        parts: list[Part | Coded] = []
        crossings: dict[tuple[Node, ...], Indices] = {}
        for piece in self.pieces:
            values = piece.values(variables or self.variables)
            shift = piece.shift if centred else 0.0
            key = (piece.numbers, shift, piece.factors)
            if not piece.factors:
                parts.append(Part(key, piece.at, values, shift))
                continue
            if piece.factors not in crossings:
                crossings[piece.factors] = self._crossed(piece.factors, variables or self.variables)
            codes = crossings[piece.factors]
            if len(piece.cells) > NARROW:
                parts.append(Coded(key, piece.at, values, shift, codes, piece.cells, piece.size))
            else:
                for i, cell in enumerate(piece.cells.tolist()):
                    parts.append(Part((key, cell), piece.at[i : i + 1], values, shift, codes, cell))
        return Design(parts, self.sample.size if variables is None else rows)

    def some_rows(self, places: Indices, centred: bool = True) -> Matrix:
        """A few rows of the design, written out."""
        variables = {node: variable.take(places) for node, variable in self.variables.items()}
        return self.design(variables, len(places), centred).cross(np.eye(len(places)))

    def _crossed(self, factors: tuple[Node, ...], variables: Mapping[Node, Variable]) -> Indices:
        """One code for each combination of levels, with the first factor changing fastest."""
        first = variables[factors[0]]
        assert isinstance(first, Categories)
        codes = first.codes.astype(np.intp, copy=False)
        return codes + len(first.levels) * self._crossed(factors[1:], variables) if factors[1:] else codes
