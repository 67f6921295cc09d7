"""From whatever a program holds to a Source."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
import pandas as pd

from regtui.api.keywords import with_reader_settings
from regtui.data.budget import parse_size
from regtui.data.opening import arrow_source, frame_source
from regtui.data.origin import FRAME, Origin
from regtui.data.reshaping.new_rows import origin_like
from regtui.data.source import Source
from regtui.errors import UserError
from regtui.session.workspace import Workspace


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


Data: TypeAlias = (
    pd.DataFrame | ArrowStream | Mapping[str, Any] | Sequence[Mapping[str, Any]] | str | os.PathLike[str]
)


def open_data(data: Data, **reading: Any) -> Source:
    workspace, origin = workspace_for(data, **reading)
    return workspace.store(origin).source


def workspace_for(
    data: Data, memory: str | int | None = None, scheduler: Any = None, **reading: Any
) -> tuple[Workspace, Origin]:
    """A Workspace that can open this data, and the Origin by which a State names it."""
    if isinstance(data, str | os.PathLike):
        origin = with_reader_settings(Origin(os.fspath(data)), **reading)
        return Workspace(memory=memory, scheduler=scheduler), origin
    origin = with_reader_settings(Origin(FRAME), **reading)
    budget = None if memory is None else parse_size(memory)
    source = _in_memory(data, origin, budget)
    return Workspace(source, memory=memory, scheduler=scheduler), source.origin


def new_rows_for(fitted: Source, data: Data) -> Source:
    """Rows to predict for, read with the options of the data that was fitted."""
    if isinstance(data, str | os.PathLike):
        return Workspace(memory=fitted.budget).store(origin_like(fitted, os.fspath(data))).source
    return _in_memory(data, Origin(FRAME, na=fitted.origin.na), fitted.budget)


def _in_memory(data: Any, origin: Origin, budget: int | None) -> Source:
    if hasattr(data, "__arrow_c_stream__") and not isinstance(data, pd.DataFrame | pd.Series):
        return arrow_source(data, origin, budget)
    frame = _as_frame(data)
    if frame.columns.empty:
        raise UserError("The data has no columns.")
    return frame_source(frame, origin=origin)


def _as_frame(data: Any) -> pd.DataFrame:
    """From a frame, a mapping of columns, one row, or a list of rows."""
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, pd.Series):
        data = data.to_dict()
    if isinstance(data, Mapping) and all(map(np.isscalar, data.values())):
        data = [data]
    records = isinstance(data, list) and all(isinstance(row, Mapping) for row in data)
    if not (records or isinstance(data, Mapping)):
        raise UserError(
            f"regtui cannot take data of type {type(data).__name__}.",
            "Give a DataFrame, an Arrow table, a path or a dataset's name.",
        )
    try:
        return pd.DataFrame(data)
    except ValueError as error:
        raise UserError(f"These columns do not make a table: {error}.") from None
