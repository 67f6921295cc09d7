"""The arithmetic of summary rows: the sums of some rows, and a row's numbers to the digits printed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regtui.data.columns import Mask, Matrix, Vector
from regtui.data.text.numbers import figure_of
from regtui.data.text.structure.records import TextLine

_SPREAD = re.compile(r"(?<=[0-9]) ?(±|\+/-|\().*")  # as in 52.1 ± 3.2 and 52.1 (3.2)


@dataclass(frozen=True)
class Sums:
    """Of each numeric column, over some rows. The squares are about a fixed row, to keep their digits."""

    rows: int
    filled: Vector
    total: Vector
    squares: Vector
    nonzero: Vector

    @classmethod
    def of(cls, numbers: Matrix, centre: Vector) -> "Sums":
        known = np.isfinite(numbers)
        return cls(
            len(numbers),
            known.sum(axis=0),
            numbers.sum(axis=0, where=known),
            ((numbers - centre) ** 2).sum(axis=0, where=known),
            (known & (numbers != 0)).sum(axis=0),
        )

    def plus(self, other: "Sums", sign: int = 1) -> "Sums":
        return Sums(
            self.rows + sign * other.rows,
            self.filled + sign * other.filled,
            self.total + sign * other.total,
            self.squares + sign * other.squares,
            self.nonzero + sign * other.nonzero,
        )

    @property
    def mean(self) -> Vector:
        return self.total / self.filled

    def sd(self, centre: Vector) -> Vector:
        about_mean = self.squares - self.filled * (self.mean - centre) ** 2
        return np.sqrt(np.maximum(about_mean, 0) / (self.filled - 1))

    def spreads(self, centre: Vector) -> list[Vector]:
        """The SD, the variance, the standard error, and the SD over n."""
        sd = self.sd(centre)
        return [sd, sd**2, sd / np.sqrt(self.filled), sd * np.sqrt(1 - 1 / self.filled)]


@dataclass(frozen=True)
class PrintedRow:
    """A line's numbers, and what the last digit of each is worth."""

    values: Vector
    units: Vector

    @classmethod
    def of(cls, line: TextLine, fields: Sequence[int], decimal: str) -> "PrintedRow":
        values, units = np.full(len(fields), np.nan), np.ones(len(fields))
        for at, cell in enumerate(map(line.cell, fields)):
            figure = figure_of(_SPREAD.sub("", cell))
            if figure and figure.digits:
                mark = decimal if decimal in figure.thousands else figure.decimal
                whole, _, fraction = (re.sub(r"\D", "", part) for part in figure.digits.partition(mark))
                power = "e" + (figure.match["exponent"] or "e0")[1:]
                values[at] = float(f"{'-' if figure.negative else ''}0{whole}.{fraction}{power}")
                units[at] = float(f"1{power}") * 0.1 ** len(fraction)
        return cls(values, units)

    @property
    def known(self) -> Mask:
        return np.isfinite(self.values)

    def equals(self, statistic: Vector) -> Mask:
        equal: Mask = abs(self.values - statistic) <= self.units / 2 + 1e-9 * abs(self.values)
        return equal

    def is_all(self, statistic: Vector) -> bool:
        return bool(self.equals(statistic)[self.known].all())

    def adds_up(self, group: Sums) -> Mask:
        """The columns in which this is the group's total, allowing for its rows having been rounded."""
        rounding = self.units * np.sqrt(group.rows) / 2 + 1e-9 * abs(self.values)
        agree: Mask = (abs(self.values - group.total) <= rounding) & (self.values != 0)
        return agree
