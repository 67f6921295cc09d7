"""Moved to `reshaping`."""

from regtui.data.origin import TALLY
from regtui.data.reshaping import tally

__all__ = ["TALLY", "tally"]
