"""The rows that a model is fitted to, and its variables on those rows."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from regtui.data.columns import Categories, Column, Indices, Mask, Numbers, Vector
from regtui.errors import UserError, listing
from regtui.figures import count
from regtui.formula.syntax import Node
from regtui.formula.values import Basis, as_categories, settled
from regtui.model.design.selection import Selection, breakage
from regtui.model.design.windows import taken

Variable: TypeAlias = Numbers | Categories | Basis


class Sample:
    """The selected rows that have a value for each of `nodes`, and a weight above zero."""

    def __init__(self, selection: Selection, nodes: Sequence[Node], weighting: Node | None = None) -> None:
        self.selection, self.store, self.weighting = selection, selection.store, weighting
        nodes = [*dict.fromkeys([*nodes, *([weighting] if weighting else [])])]
        selection.prepare(nodes)
        self.evaluated = {node: selection.evaluate(node) for node in nodes}
        self.gaps = {
            node: int(found.missing.sum())
            for node, found in self.evaluated.items()
            if found.missing is not None
        }
        self.gaps = {node: rows for node, rows in self.gaps.items() if rows}
        self.incomplete = self.weightless = 0
        kept = self._kept()
        self.within: Indices | None = None if kept is None else np.flatnonzero(kept)
        self.size = len(selection) if self.within is None else len(self.within)
        # Models with equal keys have the same rows and weights, and so share their products.
        self.key: Hashable = (selection.key, None if kept is None else np.packbits(kept).tobytes(), weighting)
        if not self.size:
            raise self._emptiness()

    whole, counts = True, None

    @property
    def drawn(self) -> Mask:
        return np.ones(self.size, dtype=bool)

    def reduce(self, task: Any, merge: Any = None, names: Sequence[str] = ()) -> Any:
        return task(self)

    def _kept(self) -> Mask | None:
        kept = np.ones(len(self.selection), dtype=bool)
        for node in self.gaps:
            kept &= ~np.asarray(self.evaluated[node].missing)
        if self.gaps:
            self.incomplete = len(kept) - int(np.count_nonzero(kept))
        if self.weighting:
            zero = kept & (self._raw_weights(self.weighting, kept) == 0)
            self.weightless = int(np.count_nonzero(zero))
            kept &= ~zero
        for node, found in self.evaluated.items():
            if found.broken is not None and (found.broken & kept).any():
                raise breakage(node, found, found.broken & kept, self.selection.positions)
        return kept if self.incomplete or self.weightless else None

    def _raw_weights(self, node: Node, kept: Mask) -> Vector:
        weights = self.evaluated[node].value
        if not isinstance(weights, Numbers):
            raise node.error(f"The weights must be numbers, and {node} is not.")
        if (negative := kept & (weights.values < 0)).any():
            first = self.selection.positions[negative.argmax()] + 1
            rows = count(int(negative.sum()), "row")
            raise UserError(
                f"The weight {node} is negative in {rows}, first in row {first:,}.",
                f"Correct the weights, or filter on {node} >= 0.",
            )
        return weights.values

    def _emptiness(self) -> UserError:
        if self.weightless:
            return UserError(
                f"Every complete row has a weight of zero in {self.weighting}.", "Choose other weights."
            )
        if self.gaps:
            worst = sorted(self.gaps, key=self.gaps.__getitem__, reverse=True)
            gaps = listing((f"{node} lacks {self.gaps[node]:,}" for node in worst), 4)
            return UserError(
                f"No row is complete: of {len(self.selection):,}, {gaps}.", "Leave out the emptiest."
            )
        return UserError("No rows are left to fit.", "Exclude fewer.")

    @cached_property
    def rows(self) -> Indices:
        """Positions in the data, from 0."""
        return self.selection.positions if self.within is None else self.selection.positions[self.within]

    @cached_property
    def label(self) -> str | None:
        """The column that names rows."""
        whole = self.within is None and self.selection.rows is None
        return self.store.keep(
            ("label", self.key), lambda: self.selection.label(None if whole else self.rows)
        )

    def place(self, position: int) -> int | None:
        """Where this row of the data stands in the sample, if it does."""
        place = int(np.searchsorted(self.rows, position))
        return place if place < self.size and self.rows[place] == position else None

    def column(self, name: str) -> Column:
        """A column of the data on these rows."""
        column, within = self.selection.column(name), self.within
        return (
            column
            if within is None
            else self.store.keep(("column", self.key, name), lambda: column.take(within))
        )

    def value(self, node: Node) -> Variable:
        """Any expression on these rows. One that is not the model's may have missing values."""
        value, within = (self.evaluated.get(node) or self.selection.evaluate(node)).value, self.within
        if within is None:
            return value

        def take() -> Any:
            return value.take(within) if isinstance(value, Basis) else taken(value, within)

        kept: Variable = self.store.keep(("taken", self.key, node), take)
        return kept

    def variable(self, node: Node) -> Variable:
        """As a predictor: text and logicals are factors, with just the levels that have rows."""
        value = self.value(node)
        if isinstance(value, Basis) or (isinstance(value, Numbers) and value.kind != "logical"):
            return value
        return self.factor(node)

    def factor(self, node: Node) -> Categories:
        def settle() -> Categories:
            value = self.value(node)
            if isinstance(value, Numbers) and value.kind == "logical" and value.finite:
                # R keeps both levels of a logical, so one that never varies is aliased rather than refused.
                return Categories(value.values.astype(np.intp), ["FALSE", "TRUE"], ordered=True)
            try:
                return settled(as_categories(value), str(node))
            except UserError as error:
                raise node.blame(error) from None

        return self.store.keep(("factor", self.key, node), settle)

    def response(self, node: Node) -> Numbers:
        value = self.value(node)
        if isinstance(value, Categories):
            level = value.text(0).replace('"', '\\"')
            raise node.error(
                f"The response {node} is text, and least squares needs numbers.",
                f'Choose a number column, or model one level\'s share: I({node} == "{level}").',
            )
        if isinstance(value, Basis):
            raise node.error(f"The response must be one column, and {node} makes several.")
        return value

    @cached_property
    def weights(self) -> Vector | None:
        return self.response(self.weighting).values if self.weighting else None

    @cached_property
    def root_weights(self) -> Vector | None:
        weights = self.weights
        return None if weights is None else self.store.keep(("roots", self.key), lambda: np.sqrt(weights))
