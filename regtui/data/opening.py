"""From a path, a dataset's name, a pipe or a DataFrame to a Source. The content tells the format."""

import codecs
import os
import re
import stat
import sys
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import IO, TYPE_CHECKING

from regtui.data.content import (
    MB,
    Content,
    encoding_of,
    ensure_room,
    in_utf8,
    packing_of,
    unpacked,
    unreadable,
)
from regtui.data.datasets import DATASETS
from regtui.data.origin import FRAME, STDIN, Origin
from regtui.data.reading import DECIMALS, SEPARATORS, SPACES, Reading
from regtui.data.source import Source
from regtui.data.table import Table
from regtui.errors import UserError, suggestion

if TYPE_CHECKING:
    import pandas as pd

HEAD = 2**16
FORMATS = {
    "parquet": rb"PAR1[\x00-\x1f]",
    "feather": rb"ARROW1\0",
    "stata": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\0",
    "excel": rb"\xd0\xcf\x11\xe0",
}
# A bracket alone is not enough: a header may be "[mm],[kg]".
JSON = rb'(\xef\xbb\xbf)?(\s|(```|//|#).*)*+(\{\s*["}]|\[\s*(\{|\[|\]\s*$))'
NOT_TABLES = {
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*",
    "a PDF document": rb"%PDF-",
    "a web page or XML": rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|table|svg)",
    "an SQLite database": rb"SQLite format 3",
    "an R data file": rb"RD[XA][23]\n|X\n\0\0\0",
    "an SPSS file": rb"\$FL[23]@",
}


def open_source(origin: Origin, piped: bytes | None = None, memory: int | None = None) -> Source:
    """`memory` is the budget in bytes, if the user gave one."""
    content = _locate(origin.location, piped)
    table = _table(content, _checked(origin))
    if not table.names:
        raise UserError(f"{content.name} has no columns.")
    return Source(table, origin, content.name, content.stamp or _digest(content.data), content.path, memory)


def frame_source(frame: "pd.DataFrame", name: str = "data") -> Source:
    from regtui.data.formats.frames import Frame

    return Source(Frame(frame), Origin(FRAME), name)


def _locate(location: str, piped: bytes | None) -> Content:
    if location == STDIN:
        return Content.of("stdin", _drained(sys.stdin.buffer, "stdin") if piped is None else piped)
    path = Path(os.path.expanduser(location))
    if location in DATASETS and not os.path.isfile(path):
        return Content.of(location, DATASETS[location].path.read_bytes())
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise UserError(f"{location or '.'} is a folder.", "Name a file in it.")
        if stat.S_ISREG(status.st_mode) and status.st_size:
            return Content.at(path)
        with path.open("rb") as file:
            name = "pipe" if path.name.isdigit() else path.name
            return Content.of(name, _drained(file, name))
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise _absent(location, path) from None
    except OSError as error:
        raise unreadable(location, error) from None


def _absent(location: str, path: Path) -> UserError:
    if re.match(r"\w+://", location):
        return UserError(
            f"regtui does not fetch {location}.", "Download it first, or pipe it in and give - as the data."
        )
    neighbours: list[str] = []
    with suppress(OSError, ValueError):
        neighbours = sorted(os.listdir(path.parent))
    hint = suggestion(path.name, [*DATASETS, *neighbours[:2000]], "")
    if not hint.startswith("Did"):
        hint = f"Datasets: {', '.join(DATASETS)}."
    return UserError(f"There is no file or dataset named '{location}'.", hint)


def _drained(stream: IO[bytes], name: str) -> bytes:
    whole = BytesIO()
    while part := stream.read(16 * MB):
        whole.write(part)
        ensure_room(whole.tell(), name)
    return whole.getvalue()


def _digest(data: bytes) -> str:
    from zlib import crc32

    return f"{len(data)}-{crc32(data):08x}"


def _checked(origin: Origin) -> Origin:
    """With each override in its one spelling."""
    words = {word: mark for mark, word in (SEPARATORS | DECIMALS).items()}
    words |= {"\\t": "\t", "space": SPACES, "dot": ".", "comma": ","}
    sep, decimal = (words.get(given.lower(), given) for given in (origin.sep, origin.decimal))
    if (
        sep
        and sep not in SEPARATORS
        and (len(sep) > 1 or not sep.isascii() or sep.isalnum() or sep in '"\r\n\0')
    ):
        raise UserError(
            f"'{sep}' cannot be the separator.", "Give one character such as ';', or tab, or space."
        )
    if decimal not in ("", *DECIMALS):
        raise UserError(f"'{decimal}' cannot be the decimal mark.", "Give '.' or ','.")
    encoding = origin.encoding
    with suppress(LookupError, ValueError):
        encoding = encoding and codecs.lookup(encoding).name
    return replace(origin, sep=sep, decimal=decimal, encoding=encoding)


def _table(content: Content, origin: Origin) -> Table:
    head, format, compression = content.read(0, HEAD), "", ""
    for _ in range(2):  # a workbook, which is a zip archive, may itself be packed
        if (packing := packing_of(head)) == "zip":
            from regtui.data.formats.workbooks import is_workbook

            if is_workbook(content):
                format = "excel"
                break
        if packing:
            content, compression = unpacked(content, packing), compression or packing
            head = content.read(0, HEAD)
    if thing := _recognised(head, NOT_TABLES):
        raise UserError(f"{content.name} is {thing}, which regtui cannot read.", "Save the table as CSV.")
    reading = Reading(format or _recognised(head, FORMATS) or "text", compression)
    if reading.format == "excel":
        from regtui.data.formats.workbooks import read_workbook

        return read_workbook(content, reading, origin)
    if origin.sheet:
        raise UserError(f"{content.name} is not a workbook, so it has no sheets.", "Leave out --sheet.")
    if reading.format == "text":
        return _text_table(content, head, reading, origin)
    from regtui.data.formats.stored import Columnar, read_stata

    return _with_rows(
        (read_stata if reading.format == "stata" else Columnar)(content, reading, origin.decimal), content
    )


def _text_table(content: Content, head: bytes, reading: Reading, origin: Origin) -> Table:
    encoding = origin.encoding or encoding_of(head, content.name)
    content = in_utf8(content, encoding)
    reading = replace(reading, encoding={"ascii": "", "utf-8-sig": "utf-8"}.get(encoding, encoding))
    if not origin.sep and re.match(JSON, content.read(0, HEAD)):
        from regtui.data.formats.stored import read_json

        return _with_rows(read_json(content, replace(reading, format="json"), origin.decimal), content)
    from regtui.data.text.delimited import Delimited

    return Delimited(content, replace(reading, separator=origin.sep), origin.decimal)


def _with_rows(table: Table, content: Content) -> Table:
    if not table.count():
        raise UserError(f"{content.name} has no rows of data.")
    return table


def _recognised(head: bytes, magics: dict[str, bytes]) -> str:
    return next((name for name, magic in magics.items() if re.match(magic, head, re.S)), "")
