"""regtui from Python: a thin face on an Analysis."""

from regtui.api.fit import Fit, GroupFits
from regtui.api.functions import compare, lm, load, open
from regtui.api.inputs import Data, open_data, workspace_for
from regtui.api.keywords import with_settings
from regtui.api.output import Output

__all__ = [
    "Data",
    "Fit",
    "GroupFits",
    "Output",
    "compare",
    "lm",
    "load",
    "open",
    "open_data",
    "with_settings",
    "workspace_for",
]
