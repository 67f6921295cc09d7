"""Dates as people write them."""

from datetime import datetime

import numpy as np

from regtui.data.columns import Categories, Numbers
from regtui.errors import UserError

EPOCH = datetime(1970, 1, 1)


def parse_date(text: str) -> float:
    try:
        return (datetime.fromisoformat(text) - EPOCH).total_seconds() / 86_400
    except ValueError:
        raise UserError(f"'{text}' is not a date.", "Write it as 2024-01-31.") from None


def parse_dates(cells: Categories, format: str) -> Numbers:
    days = [(datetime.strptime(level, format) - EPOCH).total_seconds() / 86_400 for level in cells.levels]
    return Numbers(np.array([*days, np.nan])[cells.codes], "date")
