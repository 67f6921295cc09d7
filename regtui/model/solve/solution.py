"""Least squares from cross-products, with further passes over the rows only where digits would be lost."""

from functools import partial

import numpy as np

from regtui.data.columns import Mask, Matrix, Vector
from regtui.errors import UserError
from regtui.model.absorb.absorbed import Absorbed
from regtui.model.design.layout import EXACT, Layout
from regtui.model.solve.equations import Equations, Passes
from regtui.model.solve.factorisation import OrthonormalBasis, Problem, factorise
from regtui.model.solve.parameters import Aliasing, Parameters, in_written_order, sparing_factors
from regtui.work import cached_property

REFINE_ABOVE = 1e2  # condition number
CANCELLATION = 1e-5  # below this share of the sums it comes from, a difference has lost too many digits
LARGEST, SMALLEST = 1e200, 1e-200  # sums of squares


class Solution:
    """`working` are the coefficients of the centred design, for the response less `shift`.

    `gram` holds the products of the Equations that `passes` go over, which have so many `rows`.
    Columns from `reach` on were left out of it, and are aliased: the earlier ones fit every row.
    """

    def __init__(
        self,
        layout: Layout,
        gram: Matrix,
        passes: Passes,
        rows: int,
        shift: float = 0.0,
        absorbed: Absorbed | None = None,
        reach: int | None = None,
    ) -> None:
        self.layout, self.shift, p = layout, shift, layout.width
        self.reach, self.complete = p if reach is None else reach, reach is None
        _check_squares(layout, gram.diagonal(), shift, passes, self.reach)
        one = 0 if layout.intercept else p + 1
        self.total_weight = float(gram[one, one])
        lengths = np.sqrt(gram.diagonal()[: p + 1]) if absorbed is None else absorbed.lengths
        self.rounding = layout.rounding(lengths[:p], np.sqrt(self.total_weight))
        if absorbed is not None:
            self.rounding += absorbed.rounding[:p]
            absorbed.explained = np.sqrt(gram.diagonal()[:p]) <= self.rounding
            gram[:p][absorbed.explained] = gram[:, :p][:, absorbed.explained] = 0
        self.gram, self.norms = gram[: p + 1, : p + 1], np.sqrt(gram.diagonal()[:p])
        self.factored = factorise(Problem(layout.widest_factor, p, self.reach, gram, self.tolerance, passes))
        self.root = self.factored.root
        self.rank = self.root.rank

        self.centred_squares = gram.diagonal()[: p + 1] - gram[one, : p + 1] ** 2 / self.total_weight
        self.mean = shift + (gram[one, p] / self.total_weight if absorbed is None else absorbed.means[p])
        self.working, self.rss, self.noise = self._solved(float(gram[p, p]), passes)
        self._size = float(np.hypot(lengths[p], shift * np.sqrt(self.total_weight)))
        self._size += float(np.abs(self.working) @ lengths[:p])
        self._leftover = (
            0.0 if absorbed is None else absorbed.rounding @ np.abs(np.append(self.working, 1)) / 100
        )
        self.noise += self._leftover
        if rows <= self.rank + (0 if absorbed is None else absorbed.rank):
            self.rss = 0.0

    def _solved(self, squares: float, passes: Passes) -> tuple[Vector, float, float]:
        """The coefficients, the RSS, and how far rounding may have moved the fit."""
        effects, condition = self.factored.effects, self.factored.condition
        working, rss = self.root.times(effects), squares - float(effects @ effects)
        scaled = working * self.norms
        size = squares + float(scaled @ scaled)
        if condition <= REFINE_ABOVE and rss >= CANCELLATION * size:
            return working, rss, 1e-12 * condition**2 * np.sqrt(size)
        basis = self.factored.basis
        pull, rss = passes(partial(_pull, basis, working))
        step = basis.root.transposed(pull)
        rss = max(0.0, float(rss - step @ step))
        noise = 4e-15 * np.sqrt(size) + 1e-12 * min(condition, REFINE_ABOVE) * np.sqrt(rss)
        return working + self.root.times(step), rss, noise

    def tolerance(self, combinations: Matrix) -> Vector:
        """Σ τ|b|‖x‖ over R's columns: how far from zero the data's rounding can leave each combination."""
        return self.rounding @ np.abs(self.layout.uncentre(combinations))

    @property
    def perfect(self) -> bool:
        """True if the residuals are no more than rounding."""
        return bool(np.sqrt(self.rss) <= 0.1 * EXACT * self._size + self._leftover)

    @cached_property
    def as_written(self) -> Parameters:
        """With R's choice of the aliased columns, which sequential tests need."""
        null = self.factored.null
        aliasing = in_written_order(self.layout, null, self.norms, self.tolerance(null))
        if not self.complete:
            aliasing = aliasing.with_all_from(self.reach)
        return Parameters(self.layout, aliasing, self.root, self.working, self.shift)

    @cached_property
    def parameters(self) -> Parameters:
        written = self.as_written
        aliasing = sparing_factors(self.layout, written.aliasing, self.norms) if self.complete else None
        if aliasing is None:
            return written
        return Parameters(self.layout, aliasing, self.root, self.working, self.shift)

    @property
    def aliasing(self) -> Aliasing:
        return self.parameters.aliasing

    @property
    def kept(self) -> Mask:
        return self.parameters.kept

    @property
    def coefficients(self) -> Vector:
        return self.parameters.coefficients

    @property
    def loadings(self) -> Matrix:
        return self.parameters.loadings

    @cached_property
    def slack(self) -> Vector:
        """How far from zero each null combination may be in a row that the data determine."""
        null = self.factored.null
        slack = (1e-7 * (self.norms @ np.abs(null)) + 10 * self.tolerance(null)) / np.sqrt(self.total_weight)
        return np.where(slack > 0, slack, 1e-12)

    def determined(self, products_with_null: Matrix) -> Mask:
        """From x′N for working rows x and the null combinations N: whether the data determine x′β."""
        return np.asarray((np.abs(products_with_null) <= self.slack).all(axis=-1) & self.complete)


def _pull(basis: OrthonormalBasis, working: Vector, equations: Equations) -> tuple[Vector, float]:
    """X′We in the basis's columns, and e′We."""
    e = equations.weighted(equations.residuals(working))
    return basis.of(equations.columns(len(working))).cross(equations.weighted(e)), float(e @ e)


def _check_squares(layout: Layout, squares: Vector, shift: float, passes: Passes, reach: int) -> None:
    """Refuse a column whose sum of squares overflows, or underflows although the column is not zero."""
    shifts, numeric = np.zeros(len(squares)), np.zeros(len(squares), dtype=bool)
    shifts[layout.width], numeric[layout.width] = shift, True
    for piece in layout.pieces:
        shifts[piece.at], numeric[piece.at] = piece.shift, bool(piece.numbers) and piece.at[0] < reach
    faults = ~(squares < LARGEST) | (np.abs(shifts) > np.sqrt(LARGEST))
    if not faults.any() and (faint := numeric & (squares < SMALLEST)).any():
        faults = faint & (passes(partial(_absolute_sums, faint)) > 0)
    if faults.any():
        name = [*layout.names, "the response", "the weights"][int(faults.argmax())]
        raise UserError(
            f"The values of {name} are too large or too small to square.", "Rescale them, or the weights."
        )


def _absolute_sums(faint: Mask, equations: Equations) -> Vector:
    """Above zero for some faint column, if any of them has an entry."""
    return np.abs(equations.design.cross(np.sign(equations.design.times(faint.astype(float)))))
