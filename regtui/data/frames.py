"""DataFrames in and out."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from regtui.data.columns import Categories, Column, Numbers


def columns_of(frame: pd.DataFrame) -> dict[str, Column]:
    columns: dict[str, Column] = {}
    for name, s in frame.items():
        if isinstance(s.dtype, pd.CategoricalDtype):
            columns[str(name)] = Categories(
                s.cat.codes.to_numpy().copy(), [str(c) for c in s.cat.categories], True
            )
        elif s.dtype.kind in "iufb":
            values = s.to_numpy(float, copy=True, na_value=np.nan)
            columns[str(name)] = Numbers(values, "logical" if s.dtype.kind == "b" else "number")
        else:
            codes, levels = pd.factorize(s)
            columns[str(name)] = Categories(codes, [str(level) for level in levels])
    return columns


def frame_of(columns: Mapping[str, Column]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            n: c.values
            if isinstance(c, Numbers)
            else [None if m else c.text(i) for i, m in enumerate(c.missing())]
            for n, c in columns.items()
        }
    )
