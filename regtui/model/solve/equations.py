"""A least-squares problem on one batch: the design's columns, then the response, with the rows' weights."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, Protocol

import numpy as np

from regtui.data.columns import Matrix, Vector
from regtui.model.design.matrix import Design
from regtui.model.design.parts import DenseColumn
from regtui.model.design.passes import add
from regtui.model.design.windows import Window


class Equations(NamedTuple):
    """Unless the first column is the intercept, a column of ones follows the response."""

    design: Design
    root: Vector | None  # √w

    @staticmethod
    def of(columns: Design, response: DenseColumn, intercept: bool, root: Vector | None) -> "Equations":
        ones = [] if intercept else [DenseColumn("ones", np.array([columns.width + 1]))]
        return Equations(Design([*columns.parts, response, *ones], columns.rows), root)

    def weighted(self, v: Matrix) -> Matrix:
        return v if self.root is None else v * self.root

    def columns(self, width: int) -> Design:
        """Without the response."""
        return Design([part for part in self.design.parts if part.at[0] < width], self.design.rows, width)

    def residuals(self, working: Vector) -> Vector:
        combination = np.zeros(self.design.width)
        combination[: len(working) + 1] = np.append(-working, 1)
        return self.design.times(combination)


def response_column(key: Hashable, width: int, values: Window, shift: float = 0.0) -> DenseColumn:
    return DenseColumn(key, np.array([width]), values, shift)


class Passes(Protocol):
    """Runs a task on the Equations of every batch, and merges the results. The task must pickle."""

    def __call__(
        self, task: Callable[[Equations], Any], merge: Callable[[Any, Any], Any] = add, /
    ) -> Any: ...
