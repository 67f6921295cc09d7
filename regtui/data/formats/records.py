"""JSON and JSON Lines."""

import json
import re
from dataclasses import replace
from typing import Any

import pandas as pd

from regtui.data.budget import ensure_room
from regtui.data.content import Content, parsing
from regtui.data.formats.frames import Frame
from regtui.data.origin import Origin
from regtui.data.reading import Reading
from regtui.data.text.encoding import decode
from regtui.errors import UserError, listing

JSON_GROWTH = 10  # Python's objects against the text they came from
_BETWEEN = re.compile(r"(?:\s|(?:```|//|#).*)*+")  # comments and code fences around the values


def read_json(content: Content, reading: Reading, origin: Origin) -> Frame:
    """One value, or one after another as in JSON Lines."""
    ensure_room(JSON_GROWTH * content.size, content.name)
    with parsing(content.name, "JSON"):
        text, encoding = decode(content.read(), content.name, origin.encoding)
        try:
            values = _json_values(text.removeprefix("\ufeff"))
        except json.JSONDecodeError as error:
            where = f"line {error.lineno}, column {error.colno}"
            raise UserError(f"{content.name} is not valid JSON at {where}: {error.msg.lower()}.") from None
        whole = values if len(values) > 1 else values[0]
        frame = _json_frame(whole, content.name)
        records = isinstance(whole, list) and isinstance(whole[0], dict)
        flat = records and set(whole[0]).issubset(frame.columns)
        encoding = "utf-8" if encoding in ("ascii", "utf-8-sig") else encoding
        format = "jsonl" if len(values) > 1 else "json"
        return Frame(frame, origin, replace(reading, format=format, encoding=encoding, untidy=not flat))


def _json_values(text: str) -> list[Any]:
    decoder, values, at = json.JSONDecoder(strict=False), [], 0
    while (gap := _BETWEEN.match(text, at)) and gap.end() < len(text):
        value, at = decoder.raw_decode(text, gap.end())
        values.append(value)
    return values


def _json_frame(value: Any, name: str) -> pd.DataFrame:
    def all_are(kind: type, items: Any) -> bool:
        return bool(items) and all(isinstance(item, kind) for item in items)

    if isinstance(value, list) and all_are(dict, value):
        frame = pd.DataFrame(value, dtype=object)
        nested = any(isinstance(cell, dict) for record in value for cell in record.values())
        return pd.json_normalize(value) if nested else frame
    if isinstance(value, list) and all_are(list, value):
        header = all_are(str, value[0])
        names = value[0] if header else [""] * max(map(len, value))
        return pd.DataFrame(value[header:], columns=names, dtype=object)
    if isinstance(value, dict):
        if isinstance(value.get("columns"), list) and all_are(list, value.get("data")):
            return pd.DataFrame(value["data"], value.get("index"), value["columns"], dtype=object)
        tables = [key for key, item in value.items() if isinstance(item, list) and all_are(dict, item)]
        if len(tables) > 1:
            raise UserError(
                f"{name} holds several tables: {listing(tables)}.", "Save the one to read by itself."
            )
        if tables:
            return _json_frame(value[tables[0]], name)
        if all_are(list, value.values()):
            return pd.DataFrame(value, dtype=object)
        if all_are(dict, value.values()):
            return _keyed_frame(pd.DataFrame(value, dtype=object))
    raise UserError(
        f"{name} holds no table.", 'A table in JSON is a list of records: [{"x": 1, "y": 2}, ...].'
    )


def _keyed_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """From objects in an object. The rows are the side with numbers for keys, or else the longer side."""
    numbered = [bool(keys.astype(str).str.isdigit().all()) for keys in (frame.index, frame.columns)]
    if (numbered[1], frame.shape[1]) > (numbered[0], frame.shape[0]):
        frame = frame.T
    return frame.reset_index(drop=True) if any(numbered) else frame
