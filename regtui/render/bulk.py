"""Many rows at once, through pyarrow's kernels, which are some twenty times as quick as a loop.

Nothing is handed to a kernel as a Python or numpy value: to convert one, pyarrow would import pandas.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regtui.data.columns import Categories, Indices, Mask, Numbers, Vector
from regtui.data.strings import bytes_of, from_numpy, in_arrow
from regtui.render.cells import FigureFormat, Format, values_of
from regtui.render.row_style import RowStyle
from regtui.views.blocks import Cells
from regtui.work import spread

Texts: TypeAlias = Any  # a pyarrow array of strings


def rows(joints: Sequence[str], column: Callable[[int], Texts]) -> str:
    """The columns that `column` makes, set between their joints. The kernels let threads run side by side."""
    lines = _between(joints, spread(column, range(len(joints) - 1)))
    return str(bytes_of(lines)[0].data, "utf-8")


def spelt(cells: Cells, spell: Callable[[Any], list[str]]) -> Texts:
    """`spell(cells)`, but `spell` is given each distinct value only once."""
    if not isinstance(cells, Numbers | Categories):
        return in_arrow(spell(cells))
    keys = cells.codes if isinstance(cells, Categories) else cells.values
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    return in_arrow(spell(cells.take(firsts))).take(from_numpy(places))


def exact(values: Vector | Indices, spell: Callable[[float], str]) -> Texts:
    """The shortest text that reads back as each number. `spell` writes those that are not finite."""
    texts = _written(values)
    odd = ~np.isfinite(values)
    return _replaced(texts, odd, _one_by_one(values[odd], spell)) if odd.any() else texts


def styled(columns: Sequence[Cells], forms: Sequence[Format], style: RowStyle) -> str:
    def column(number: int) -> Texts:
        cells, form = columns[number], forms[number]
        if isinstance(form, FigureFormat):
            return _figures(values_of(cells), form, style, number)
        return spelt(cells, lambda some: [style.cell(text, number) for text in form.texts(some)])

    return rows(style.joints, column)


def _figures(values: Vector, form: FigureFormat, style: RowStyle, column: int) -> Texts:
    """What `form.text` and `style.cell` would make of each value."""
    with np.errstate(all="ignore"):
        # Scaling must neither overflow an integer nor underflow.
        fixed: Mask = form.is_fixed(values) & (np.abs(values) * 10.0**form.decimals < 1e15)
        exponent = form.has_exponent(values) & (np.abs(values) > 1e-300)
    texts = _between(style.fixed.split("%s"), [_fixed(np.where(fixed, values, 0), form.decimals)])
    if exponent.any():
        parts = _scientific(values[exponent], form.digits)
        texts = _replaced(texts, exponent, _between(style.scientific.split("%s"), parts))
    if (odd := ~(fixed | exponent)).any():
        others = _one_by_one(values[odd], lambda value: style.cell(form.text(value), column))
        texts = _replaced(texts, odd, others)
    return pc.utf8_lpad(texts, style.widths[column]) if style.widths else texts


def _fixed(values: Vector, decimals: int) -> Texts:
    """-1.5 with two decimals is the integer 150, with a point put in and a sign put on."""
    scaled = np.rint(values * 10.0**decimals).astype(np.int64)
    if not decimals:
        return _written(scaled)
    digits = pc.ascii_lpad(_written(np.abs(scaled)), decimals + 1, "0")
    unsigned = pc.binary_replace_slice(digits, -decimals, -decimals, ".")
    signs = in_arrow(["", "-"]).take(from_numpy((scaled < 0).astype(np.int8)))
    return _between(["", "", ""], [signs, unsigned])


def _scientific(values: Vector, digits: int) -> list[Texts]:
    """Mantissas and exponents."""
    powers = np.floor(np.log10(np.abs(values)))
    powers[np.round(np.abs(values) / 10**powers, digits - 1) >= 10] += 1  # 9.9996 rounds to 1.000e1
    return [_fixed(values / 10**powers, digits - 1), _fixed(powers, 0)]


def _one_by_one(values: Vector | Indices, spell: Callable[[float], str]) -> Texts:
    return spelt(Numbers(values.astype(float)), lambda some: list(map(spell, some.values.tolist())))


def _between(joints: Sequence[str], columns: Sequence[Texts]) -> Texts:
    parts = [part for pair in zip(joints, columns, strict=False) for part in pair] + [joints[-1]]
    parts = [part for part in parts if not isinstance(part, str) or part]
    if len(parts) == 1:
        return parts[0]
    # The kernel's last argument is the separator.
    return pc.binary_join_element_wise(
        *(_scalar(part) if isinstance(part, str) else part for part in [*parts, ""])
    )


@lru_cache(256)
def _scalar(text: str) -> Any:
    return in_arrow([text])[0]


def _written(values: Vector | Indices) -> Texts:
    return from_numpy(values).cast(pa.large_string())


def _replaced(texts: Texts, chosen: Mask, others: Texts) -> Texts:
    return pc.replace_with_mask(texts, from_numpy(chosen), others)
