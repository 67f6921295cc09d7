"""Least squares on a Layout: the coefficients, the aliased columns, and the maps that statistics need."""

from collections.abc import Hashable
from functools import cached_property

import numpy as np

from regtui.data.columns import Indices, Mask, Matrix, Vector
from regtui.errors import UserError
from regtui.model.design.layout import EXACT, Layout, middle
from regtui.model.design.matrix import Design, Part
from regtui.model.solve.factorisation import Problem, factorise
from regtui.model.solve.products import Products, products

REFINE_ABOVE = 1e2  # condition number
CANCELLATION = 1e-5  # below this share of the sums it comes from, a difference has lost too many digits
DUST = 1e-9  # a smaller share of a combination of columns is the solver's own rounding


class Solution:
    """`working` are the coefficients of the centred design, for the response less `shift`."""

    def __init__(
        self, layout: Layout, y: Vector, root_weights: Vector | None, name: Hashable | None = None
    ) -> None:
        """With a `name` for the response, products are shared with other models on the sample."""
        self.layout, self.y, self.root_weights = layout, y, root_weights
        self.design = layout.design()
        self.shift = 0.0 if layout.unit is None else middle(y)
        p = layout.width
        extra = [Part((((name, 0),), self.shift, ()), np.array([p]), y, self.shift)]
        extra += [] if layout.formula.intercept else [Part(((), 0.0, ()), np.array([p + 1]))]
        self._joined = joined = Design([*self.design.parts, *extra], self.design.rows)
        gram = self._products(joined, shared=name is not None)
        self.gram = gram[: p + 1, : p + 1]
        self.norms = np.sqrt(gram.diagonal()[:p])
        self._rounding = layout.rounding(self.norms)
        self.factored = factorise(Problem(joined, p, root_weights, gram, self.tolerance))
        self.root = self.factored.root
        self.rank = self.root.rank

        one = 0 if layout.formula.intercept else p + 1
        self.total_weight = float(gram[one, one])
        self.centred_squares = gram.diagonal()[: p + 1] - gram[one, : p + 1] ** 2 / self.total_weight
        self.mean = self.shift + float(gram[one, p]) / self.total_weight
        self.working, self.rss = self._solved(float(gram[p, p]))

    def _products(self, joined: Design, shared: bool) -> Matrix:
        sample = self.layout.sample
        known = sample.store.products.find(sample.key) if shared else None
        if known is None or known.outgrown(joined):
            known = Products()
        gram = products(joined, self.root_weights, known)
        if shared:
            sample.store.products.put(sample.key, known, known.nbytes)
        if (column := _unsquarable(joined, gram.diagonal())) is not None:
            name = [*self.layout.names, "the response", "the weights"][column]
            raise UserError(
                f"The values of {name} are too large or too small to square.", "Rescale them, or the weights."
            )
        return gram

    def _solved(self, squares: float) -> tuple[Vector, float]:
        effects = self.factored.effects
        working, rss = self.root.times(effects), squares - float(effects @ effects)
        scaled = working * self.norms
        if self.factored.condition > REFINE_ABOVE or rss < CANCELLATION * (squares + scaled @ scaled):
            basis, root = self.factored.orthonormal(self.design)
            e = self.weighted(self.residuals(working))
            step = root.transposed(basis.cross(self.weighted(e)))
            working, rss = working + self.root.times(step), max(0.0, float(e @ e - step @ step))
        return working, rss if self.design.rows > self.rank else 0.0

    def residuals(self, working: Vector) -> Vector:
        combination = np.zeros(self._joined.width)
        combination[: len(working) + 1] = np.append(-working, 1)
        return self._joined.times(combination)

    def weighted(self, v: Vector) -> Vector:
        return v if self.root_weights is None else v * self.root_weights

    def tolerance(self, combinations: Matrix) -> Vector:
        """Σ τ|b|‖x‖ over R's columns: how far from zero the data's rounding can leave each combination."""
        return self._rounding @ np.abs(self.layout.uncentre(combinations))

    @property
    def perfect(self) -> bool:
        """True if the residuals are no more than rounding."""
        size = np.sqrt(abs(self.centred_squares[-1]) + self.mean**2 * self.total_weight)
        return bool(np.sqrt(self.rss) <= 0.1 * EXACT * (size + np.abs(self.working) @ self.norms))

    @cached_property
    def aliasing(self) -> tuple[Indices, Matrix]:
        """The aliased columns, and for each a zero combination of R's columns in which it has weight 1.

        In R the later column loses. The solver may have met the columns in another order, so its combinations
        are reduced from the last column backwards.
        """
        working = self.factored.null
        null = self.layout.uncentre(working)
        sizes = np.where(self.norms > 0, self.norms, np.inf)[:, None]
        noise = np.maximum(
            self.tolerance(working), DUST * (np.abs(working) * self.norms[:, None]).max(axis=0)
        )
        # The column that the solver found aliased has weight 1, and stays however little of it is left.
        null[(np.abs(null) <= noise / sizes) & (null != 1)] = 0
        lost = np.full(null.shape[1], -1)
        for column in np.flatnonzero(null.any(axis=1))[::-1]:
            candidates = np.flatnonzero((null[column] != 0) & (lost < 0))
            if candidates.size:
                pivot = candidates[np.argmax(np.abs(null[column, candidates]) / (noise[candidates] + 1e-300))]
                lost[pivot] = column
                null[:, pivot] /= null[column, pivot]
                others = np.flatnonzero((null[column] != 0) & (np.arange(len(lost)) != pivot))
                change = np.outer(null[:, pivot], null[column, others])
                left = null[:, others] - change
                null[:, others] = np.where(np.abs(left) <= DUST * np.abs(change), 0, left)
        order = np.argsort(lost)
        return lost[order], null[:, order]

    @cached_property
    def kept(self) -> Mask:
        kept = np.ones(self.layout.width, dtype=bool)
        kept[self.aliasing[0]] = False
        return kept

    def reported(self, working: Matrix, shift: float = 0.0) -> Matrix:
        """From working coefficients to R's, with zero for an aliased column, along the first axis."""
        out = self.layout.uncentre(working)
        if shift:
            out[self.layout.unit] += shift
        aliased, null = self.aliasing
        if aliased.size:
            moving = out[aliased].reshape(len(aliased), -1).any(axis=1)
            out -= null[:, moving] @ out[aliased[moving]]
        return out

    @cached_property
    def coefficients(self) -> Vector:
        return np.where(self.kept, self.reported(self.working, self.shift), np.nan)

    @cached_property
    def loadings(self) -> Matrix:
        """J, with cov(β) = σ²JJ′. Tests work from J itself, since JJ′ has its condition number squared."""
        return self.reported(self.root.matrix())

    def determined(self, products_with_null: Matrix) -> Mask:
        """From x′N for working rows x and the null combinations N: whether the data determine x′β."""
        null = self.factored.null
        slack = (1e-7 * (self.norms @ np.abs(null)) + 10 * self.tolerance(null)) / np.sqrt(self.total_weight)
        return np.asarray((np.abs(products_with_null) <= slack + 1e-12 * (slack == 0)).all(axis=-1))


def _unsquarable(design: Design, squares: Vector) -> int | None:
    """A column whose sum of squares overflows, or underflows although the column is not zero."""
    for part in design.parts:
        if abs(part.shift) > 1e100 or not (squares[part.at] < 1e200).all():
            return int(part.at[np.argmax(squares[part.at])])
    faint = np.zeros(design.width)
    for part in design.parts:
        if part.values is not None:
            faint[part.at] = squares[part.at] < 1e-200
    if faint.any() and (entries := design.times(faint)).any():
        return int(np.argmax(np.abs(design.cross(np.sign(entries))) * faint))
    return None
