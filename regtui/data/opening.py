"""From a place to a Source."""

import io
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from regtui.data.datasets import DATASETS
from regtui.data.origin import FRAME, STDIN, Origin
from regtui.data.source import Source, source_of
from regtui.errors import UserError, suggestion

if TYPE_CHECKING:
    import pandas as pd


def open_source(origin: Origin, piped: bytes | None = None) -> Source:
    import pandas as pd

    from regtui.data.frames import columns_of

    path = Path(origin.location).expanduser()
    if origin.location == STDIN:
        name, data = "stdin", sys.stdin.buffer.read() if piped is None else piped
    elif path.exists():
        name, data = path.name, path.read_bytes()
    elif origin.location in DATASETS:
        name, data = origin.location, DATASETS[origin.location].content()
    else:
        raise UserError(
            f"There is no file or dataset named '{path}'.", suggestion(path.name, DATASETS, "Datasets")
        )
    return source_of(columns_of(pd.read_csv(io.BytesIO(data), float_precision="round_trip")), origin, name)


def frame_source(frame: "pd.DataFrame", name: str = "data") -> Source:
    from regtui.data.frames import columns_of

    return source_of(columns_of(frame), Origin(FRAME), name)
