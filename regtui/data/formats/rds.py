"""A data frame that R saved with saveRDS."""

import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from regtui.data.budget import ensure_room
from regtui.data.content import Content, missing_extra, parsing
from regtui.data.formats.arrays import labelled
from regtui.data.formats.frames import ABOUT, Frame, frame_of
from regtui.data.origin import Origin
from regtui.data.reading import Reading
from regtui.errors import UserError

Attributes = Mapping[str, Any]


def read_rds(content: Content, reading: Reading, origin: Origin) -> Frame:
    try:
        import rdata
    except ImportError:
        raise missing_extra("Reading .rds files", "rds", "rdata") from None

    ensure_room(4 * content.size, content.name)
    # rdata warns of each class that it passes over on its way to one that it knows, such as a tibble's.
    with parsing(content.name, "R data"), warnings.catch_warnings(action="ignore"):
        parsed = rdata.parser.parse_data(content.read(), extension=".rds")
        classes = dict(rdata.conversion.DEFAULT_CLASS_MAP) | CLASSES
        frame = rdata.conversion.convert(parsed, classes, default_encoding=origin.encoding or "utf-8")
    if not isinstance(frame, pd.DataFrame):
        raise UserError(f"{content.name} holds no data frame.", "In R: saveRDS(as.data.frame(x), file).")
    return Frame(frame, origin, reading)


def _floats(values: Any) -> Any:
    return np.ma.filled(np.ma.asarray(values).astype(float), np.nan)


def _factor(codes: Any, attributes: Attributes) -> Any:
    # A level may itself be NA.
    places, levels = pd.factorize(np.array(attributes["levels"], object))
    return pd.Categorical.from_codes(np.append(-1, places)[np.ma.filled(codes, 0)], pd.Index(levels))


def _date(days: Any, attributes: Attributes) -> Any:
    return _moments(86_400 * _floats(days))


def _time(seconds: Any, attributes: Attributes) -> Any:
    """With no zone of its own, R shows a time by the clock of whoever reads it. UTC is the same for all."""
    zone = next(iter(attributes.get("tzone", ())), "") or "UTC"
    return _moments(_floats(seconds)).tz_localize("UTC").tz_convert(str(zone))


def _moments(seconds: Any) -> Any:
    return pd.DatetimeIndex(np.rint(seconds * 1e6).astype("timedelta64[us]") + np.datetime64(0, "us")).array


def _wide_integers(doubles: Any, attributes: Attributes) -> Any:
    """bit64 keeps whole numbers in the bits of doubles, with the lowest for NA."""
    values = np.ascontiguousarray(doubles, float).view(np.int64)
    return pd.arrays.IntegerArray(values, values == np.iinfo(np.int64).min)


def _length_of_time(values: Any, attributes: Attributes) -> Any:
    unit = str(attributes["units"][0])
    return _Described(_floats(values), {"unit": {"secs": "seconds", "mins": "minutes"}.get(unit, unit)})


class _Described(NamedTuple):
    values: Any
    about: dict[str, Any]


def _data_frame(columns: Any, attributes: Attributes) -> pd.DataFrame:
    values, about = {}, {}
    for name, column in dict(columns).items():
        if isinstance(column, _Described):
            column, about[str(name)] = column
        if getattr(column, "shape", ())[1:] == (1,):  # as from scale()
            column = column[:, 0]
        if isinstance(column, np.ma.MaskedArray):
            column = pd.Series(column.data).convert_dtypes().mask(np.ma.getmaskarray(column)).array
        plain = getattr(column, "ndim", 1) == 1 and not isinstance(column, dict)
        if plain:  # a matrix or a table inside a column has no one value for each row
            values[str(name)] = column
    frame = pd.DataFrame(values)
    if np.asarray(attributes["row.names"]).dtype.kind in "UO":
        frame.index = pd.Index(attributes["row.names"])
    frame.attrs[ABOUT] = {"columns": about}
    return frame


def _labelled(values: Any, attributes: Attributes) -> Any:
    """From haven, which keeps what a Stata or SPSS file said."""
    about = {"label": str(attributes["label"][0])} if "label" in attributes else {}
    if np.asarray(values).dtype.kind not in "if":
        absent = set(attributes.get("na_values", ()))
        return _Described(pd.array([None if cell in absent else cell for cell in values], "str"), about)
    numbers, named = _floats(values), attributes.get("labels")
    low, high = attributes.get("na_range", (np.inf, np.inf))
    declared = np.isin(numbers, attributes.get("na_values", ())) | ((low <= numbers) & (numbers <= high))
    numbers = np.where(declared, np.nan, numbers)
    pairs = (
        () if named is None else zip(_floats(named).tolist(), named.coords[named.dims[0]].values, strict=True)
    )
    labels = {code: str(text) for code, text in pairs if np.isfinite(code)}
    if not labels or not np.isin(numbers[~np.isnan(numbers)], list(labels)).all():
        return _Described(numbers, about)
    frame = frame_of({"": labelled(numbers, labels)})
    return _Described(frame[""].array, about | frame.attrs[ABOUT]["columns"][""])


CLASSES: dict[Any, Any] = {
    "data.frame": _data_frame,
    "factor": _factor,
    "ordered": _factor,
    "Date": _date,
    "POSIXct": _time,
    "difftime": _length_of_time,
    "integer64": _wide_integers,
    "haven_labelled": _labelled,
}
