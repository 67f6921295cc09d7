"""Which columns a formula's terms make, under R's names and in R's order, and how they are centred.

Centring is only a change of basis: the working columns are W = XT, and `Layout.uncentre` applies T.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np

from regtui.data.budget import ensure_room
from regtui.data.columns import Categories, Codes, Indices, Matrix, Numbers, Vector
from regtui.errors import UserError
from regtui.formula.codings import Coding, coding, event_of, multiplier
from regtui.formula.learning import learners
from regtui.formula.syntax import Node
from regtui.formula.terms import Formula, Term, label
from regtui.formula.values import Basis, as_categories, reorder
from regtui.model.design.expressions import Variable
from regtui.model.design.matrix import Design
from regtui.model.design.parts import Coded, DenseColumn
from regtui.model.design.rows.census import RowCensus
from regtui.model.design.rows.used_rows import UsedRows
from regtui.model.design.windows import ByLevel, Multiplied, Window, window
from regtui.work import cached_property

MAX_COLUMNS = 10_000
NARROW = 4  # up to this many columns, a factor is quicker through BLAS than summed by code
INTERCEPT = "(Intercept)"
EXACT, COARSE = 1e-13, 1e-7  # the share of a column's size that may be rounding, in float64 and in float32


@dataclass(eq=False)
class Piece:
    """The columns of one term that share a product of numbers: one for each chosen cell of its factors."""

    term: Term
    numbers: tuple[tuple[Node, int], ...]  # a variable, and which of its columns or contrasts
    factors: tuple[Node, ...]
    cells: Indices
    size: int
    at: Indices
    shift: float = 0.0


def design_variables(formula: Formula) -> list[Node]:
    """The formula's variables, and what i() multiplies its indicators by."""
    multipliers = filter(None, map(multiplier, formula.variables))
    return list(dict.fromkeys([*formula.variables, *multipliers]))


def middle(values: Vector) -> float:
    """Any value near the centre will do. One from the data makes a constant column exactly zero.

    If zero lies in the middle half it serves as well, and spares the subtraction.
    """
    ordered, quarter = np.sort(values), len(values) // 4
    return 0.0 if ordered[quarter] < 0 < ordered[-1 - quarter] else float(ordered[len(values) // 2])


def _columns(variable: Variable) -> Sequence[Numbers]:
    assert not isinstance(variable, Categories)
    return variable.columns if isinstance(variable, Basis) else (variable,)


class Layout:
    """It holds no rows, so it can go to a worker. Absorbed effects take the place of the intercept."""

    def __init__(self, formula: Formula, census: RowCensus) -> None:
        self.formula, self.intercept = formula, formula.intercept and not formula.effects
        nodes, levels = design_variables(formula), census.levels
        self.levels = {node: levels[node] for node in nodes if node in levels}
        specimen = {node: census.specimen[node] for node in nodes}
        for node, own in self.levels.items():
            specimen[node] = reorder(as_categories(specimen[node]), own)
        self.variables = {node: variable.take(slice(0)) for node, variable in specimen.items()}  # for types
        self.codings = dict(self._codings())
        self.contrasts = {
            node: found.matrix
            for term, codings in self.codings.items()
            for node, found in zip(term, codings, strict=True)
            if found and found.matrix is not None
        }
        # For each term and each of its variables, the levels, contrasts or basis columns that get a column.
        self.choices = {
            term: [self._choice(node, found) for node, found in zip(term, codings, strict=True)]
            for term, codings in self.codings.items()
        }
        self._widths = {term: prod(map(len, choice)) for term, choice in self.choices.items()}
        self.width = self.intercept + sum(self._widths.values())
        self._check_size()
        starts = np.cumsum([self.intercept, *self._widths.values()]).tolist()
        self.columns = {term: np.arange(starts[i], starts[i + 1]) for i, term in enumerate(formula.terms)}
        first = np.zeros(1, np.intp)
        self.pieces = [Piece((), (), (), first, 1, first)] if self.intercept else []
        self.pieces += [piece for term in formula.terms for piece in self._pieces(term)]
        self.unit = self._unit()
        self._moves: list[tuple[Indices, Indices, float]] = []  # T: (to, from, amount)
        self._centre(specimen)

    def _codings(self) -> Iterator[tuple[Term, list[Coding | None]]]:
        """R's rule: a factor loses a level if the term without it lies within an earlier term."""
        holding: dict[Node, int] = {}  # the earlier terms with this variable, as bits
        spare = not (self.formula.intercept or self.formula.effects)  # then one factor keeps all its levels
        for index, term in enumerate(self.formula.terms):
            codings: list[Coding | None] = []
            for node in term:
                if node not in self.levels:
                    codings.append(None)
                    continue
                within = -1
                for other in term:
                    if other is not node:
                        within &= holding.get(other, 0)
                codings.append(coding(node, self.levels[node], full=spare or not within))
                spare = spare and multiplier(node) is not None
            for node in term:
                holding[node] = holding.get(node, 0) | 1 << index
            yield term, codings

    def _choice(self, node: Node, found: Coding | None) -> Sequence[int]:
        if found is None:
            return range(len(_columns(self.variables[node])))
        return found.kept if found.matrix is None else range(len(found.names))

    def _check_size(self) -> None:
        if not self.width and not self.formula.effects:
            raise UserError(
                "The model has no terms and no intercept.", "Add a predictor, or keep the intercept."
            )
        if self.width > MAX_COLUMNS:
            raise UserError(
                f"The model has {self.width:,} columns, and the limit is {MAX_COLUMNS:,}.", self.way_to_narrow
            )
        # For the products and their root.
        ensure_room(2 * 8 * self.width**2, f"A model of {self.width:,} columns", self.way_to_narrow)

    @property
    def way_to_narrow(self) -> str:
        """Advice for a model with too many columns."""
        widest = max(self._widths, key=self._widths.__getitem__, default=())
        if self._widths.get(widest, 1) == 1:
            return "Use fewer predictors."
        way_out = "leave it out, or group its levels"
        if len(widest) == 1 and widest[0] in self.levels and not event_of(widest[0]):
            way_out = f"absorb it, by moving it after a '|' as in y ~ x | {widest[0]}, or leave it out"
        return f"{label(widest)} alone makes {self._widths[widest]:,}: {way_out}."

    def _pieces(self, term: Term) -> Iterator[Piece]:
        choice = dict(zip(term, self.choices[term], strict=True))
        codings = zip(term, self.codings[term], strict=True)
        factors = tuple(node for node, found in codings if found and found.matrix is None)
        numbers = [node for node in term if node not in factors]
        multipliers = tuple((times, 0) for times in map(multiplier, factors) if times)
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
            yield Piece(term, (*fixed.items(), *multipliers), factors, cells, size, at)

    def _unit(self) -> Indices | None:
        """The columns that add up to 1, if some do. Absorbed effects make 1 with no column at all."""
        if self.formula.effects:
            return np.empty(0, np.intp)
        return next((p.at for p in self.pieces if not p.numbers and len(p.cells) == p.size), None)

    def _centre(self, specimen: Mapping[Node, Variable]) -> None:
        """Shift a piece only if the model spans what the shift subtracts: the indicators of its cells."""
        margins = {piece.factors: piece for piece in self.pieces if not piece.numbers}
        for piece in self.pieces:
            values, margin = self._values(piece, specimen), margins.get(piece.factors)
            if values is None or (margin is None and piece.factors):
                continue
            shift = middle(values[:])
            if not piece.factors or margin is None:
                moves = None if self.unit is None else [(self.unit, piece.at, shift)]
            elif (spanned := np.isin(piece.cells, margin.cells)).all():
                moves = [(margin.at[np.searchsorted(margin.cells, piece.cells)], piece.at, shift)]
            elif len(piece.factors) == 1 and self.unit is not None and len(margin.cells) == piece.size - 1:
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

    @property
    def widest_factor(self) -> Indices:
        """The columns of the widest piece of indicators, if it is wide enough to stay coded."""
        coded = [piece.at for piece in self.pieces if not piece.numbers and self._stays_coded(piece)]
        return max(coded, key=len, default=np.empty(0, np.intp))

    def _stays_coded(self, piece: Piece) -> bool:
        """A demeaned indicator has an entry in every row."""
        return len(piece.cells) > NARROW and not self.formula.effects

    def uncentre(self, working: Matrix) -> Matrix:
        """From coefficients of the working columns to those of R's columns, along the first axis."""
        out = working.copy()
        for to, source, amount in self._moves:
            out[to] -= amount * working[source]
        return out

    def centring(self, at: Indices) -> Matrix:
        """Each of these columns of R's as a combination of the working ones: the columns of T⁻¹."""
        chosen = np.equal.outer(np.arange(self.width), at).astype(float)
        return np.asarray(2 * chosen - self.uncentre(chosen))  # T = I - N, and NN = 0

    def constant(self, working: Vector) -> float:
        """What centring takes from the fitted values and gives to absorbed effects: Xβ - Wb."""
        moves = [(source, amount) for to, source, amount in self._moves if not len(to)]
        return float(sum(amount * working[source].sum() for source, amount in moves))

    def rounding(self, norms: Vector, unit_norm: float | None = None) -> Vector:
        """How much of each of R's columns may be rounding error, from the lengths of the working columns."""
        sizes = norms.copy()
        for to, source, amount in self._moves:
            if to is self.unit and unit_norm is not None:
                sizes[source] += abs(amount) * unit_norm
            else:
                sizes[source] += abs(amount) * (
                    norms[to] if len(to) == len(source) else np.linalg.norm(norms[to])
                )
        for piece in self.pieces:
            numbers = [(node, index) for node, index in piece.numbers if node not in self.levels]
            coarse = any(_columns(self.variables[node])[index].coarse for node, index in numbers)
            sizes[piece.at] *= COARSE if coarse else EXACT
        return sizes

    @cached_property
    def names(self) -> list[str]:
        names = [INTERCEPT] if self.intercept else []
        for term, codings in self.codings.items():
            labels = [
                found.names if found else self._labels(node)
                for node, found in zip(term, codings, strict=True)
            ]
            names += [":".join(reversed(cell)) for cell in product(*reversed(labels))]
        return names

    @cached_property
    def shared_names(self) -> list[str]:
        """Those that two coefficients have, as level B of `arm` and a column `armB` do."""
        return [name for name, times in Counter(self.names).items() if times > 1]

    def _labels(self, node: Node) -> list[str]:
        width = len(_columns(self.variables[node]))
        return [str(node)] if width == 1 else [f"{node}{index + 1}" for index in range(width)]

    def design_on(self, rows: UsedRows, centred: bool = True) -> Design:
        variables = {node: rows.value(node) for node in self.variables if node not in self.levels}
        variables.update(zip(self.levels, rows.factors(self.levels), strict=True))
        return self.design(variables, rows.size, centred, learned_on=rows.selected.key)

    def design(
        self,
        variables: Mapping[Node, Variable],
        rows: int,
        centred: bool = True,
        terms: Iterable[Term] | None = None,
        learned_on: Hashable = None,
    ) -> Design:
        """The working columns, for factors coded by `levels`. Given `terms`, the others' are zero."""
        wanted = None if terms is None else {(), *terms}
        parts: list[DenseColumn | Coded] = []
        crossings: dict[tuple[Node, ...], Codes] = {}
        for piece, meaning in zip(self.pieces, self._meanings, strict=True):
            if wanted is not None and piece.term not in wanted:
                continue
            values, shift = self._values(piece, variables), piece.shift if centred else 0.0
            key = (meaning, shift, learned_on if piece.term in self._learning else None)
            if not piece.factors:
                parts.append(DenseColumn(key, piece.at, values, shift))
                continue
            if piece.factors not in crossings:
                crossings[piece.factors] = _crossed([variables[node] for node in piece.factors])
            codes = crossings[piece.factors]
            if self._stays_coded(piece):
                parts.append(Coded(key, piece.at, values, shift, codes, piece.cells, piece.size))
            else:
                for i, cell in enumerate(piece.cells.tolist()):
                    at = piece.at[i : i + 1]
                    parts.append(DenseColumn((key, cell), at, values, shift, codes, cell, piece.size))
        return Design(parts, rows, self.width)

    @cached_property
    def _meanings(self) -> list[Hashable]:
        """For each piece, what tells it from any other in any model."""
        return [
            meaning(piece.numbers, piece.factors, *(tuple(self.levels.get(node, ())) for node in piece.term))
            for piece in self.pieces
        ]

    @cached_property
    def _learning(self) -> set[Term]:
        """The terms whose values depend on which rows were selected."""
        return {term for term in self.formula.terms if learners(term)}

    def _values(self, piece: Piece, variables: Mapping[Node, Variable]) -> Window | None:
        columns: list[Window] = []
        for node, index in piece.numbers:
            variable = variables[node]
            if isinstance(variable, Categories):
                columns.append(ByLevel(self.contrasts[node][:, index], variable.codes))
            else:
                columns.append(window(_columns(variable)[index]))
        if len(columns) > 1:
            return Multiplied(columns)
        return columns[0] if columns else None


def meaning(*facts: Hashable) -> Hashable:
    """A key that is looked up often. A frozenset, unlike a tuple, remembers its hash."""
    return frozenset([facts])


def _crossed(factors: Sequence[Variable]) -> Codes:
    """One code for each combination of levels, with the first factor changing fastest."""
    first, *others = factors
    assert isinstance(first, Categories)
    if not others:
        return first.codes
    return first.codes + len(first.levels) * _crossed(others).astype(np.int32, copy=False)
