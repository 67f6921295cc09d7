"""Exact facts of a column or an expression on the rows in use."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from regtui.data.columns import Categories, Column, Numbers, Vector
from regtui.formula.syntax import Name, Node
from regtui.formula.values import as_numbers, distinct
from regtui.model.design.sample import Sample


class Moments(NamedTuple):
    count: int
    mean: float
    sd: float
    low: float
    high: float


def _column(sample: Sample, of: str | Node) -> Column:
    return sample.column(of) if isinstance(of, str) else sample.value(of)


def _known(sample: Sample, of: str | Node) -> Vector:
    column = _column(sample, of)
    values = as_numbers(getattr(column, "numbers", column)).values
    return values[np.isfinite(values)]


def moments(sample: Sample, of: str | Node) -> Moments:
    x = _known(sample, of)
    if not len(x):
        return Moments(0, np.nan, np.nan, np.nan, np.nan)
    return Moments(len(x), x.mean(), x.std(ddof=1) if len(x) > 1 else np.nan, x.min(), x.max())


def quantiles(sample: Sample, of: str | Node, shares: Sequence[float]) -> Vector:
    return np.quantile(_known(sample, of), shares)


def tally(sample: Sample, of: str | Node, most: int = 10_000) -> tuple[Column, Vector] | None:
    column = _column(sample, of)
    if isinstance(column, Numbers):
        levels, codes = distinct(column.values)
        found: Column = Numbers(levels, column.kind)
    else:
        factor = sample.factor(Name(of) if isinstance(of, str) else of)
        found, codes = Categories(np.arange(len(factor.levels)), factor.levels, ordered=True), factor.codes
    return None if len(found) > most else (found, np.bincount(codes[codes >= 0]).astype(float))
