"""Numbers as people write them."""

import numpy as np

from regtui.data.columns import Categories, Numbers


def parse_numbers(cells: Categories) -> Numbers:
    import pandas as pd

    values = np.asarray(pd.to_numeric(list(cells.levels), errors="coerce"), float)
    return Numbers(np.append(values, np.nan)[cells.codes])
