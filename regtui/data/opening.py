"""From a path, a dataset's name, a pipe or a table in memory to a Source. The content tells the format."""

import codecs
import os
import re
import stat
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from regtui.data.content import Content, Files, Spool, parsing, pieces_of, unreadable
from regtui.data.datasets import DATASETS
from regtui.data.formats.packed import packing_of, unpacked
from regtui.data.origin import FRAME, STDIN, Origin, is_path, is_pattern
from regtui.data.reading import DECIMALS, SEPARATORS, SPACES, Reading
from regtui.data.source import Source
from regtui.data.table import StoredTable
from regtui.errors import UserError, suggestion
from regtui.work import report

if TYPE_CHECKING:
    import pandas as pd

HEAD = 2**16
FORMATS = {
    "parquet": rb"PAR1[\x00-\x1f]",
    "feather": rb"ARROW1\0",
    "stata": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\0",
    "spss": rb"\$FL[23]@",
    "sas": rb"\0{12}\xc2\xea\x81\x60\xb3\x14\x11\xcf",
    "xport": rb"HEADER RECORD\*{7}LIB(RARY|V8  ) HEADER RECORD",
    "rds": rb"[XB]\n(\0\0\0[\2\3]|[\2\3]\0\0\0)|A\r?\n[23]\r?\n\d{6}\r?\n(131840|197888)\r?\n",
    "sqlite": rb"SQLite format 3\0",
    "excel": rb"\xd0\xcf\x11\xe0",
}
# A bracket alone is not enough: a header may be "[mm],[kg]".
JSON = r'\ufeff?(\s|(```|//|#).*\n)*+(\{\s*["}]|\[\s*(\{|\[|\]\s*$))'
NOT_TABLES = {
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*",
    "a PDF document": rb"%PDF-",
    "a web page or XML": rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|table|svg)",
    "an R workspace": rb"RD[XA][23]\n",
    "a DuckDB database": rb".{8}DUCK[\0-\xff]\0\0\0",
}
# The options that only some formats have: the formats, and what they are called.
ONLY_FOR = {
    "sheet": ({"excel"}, "a workbook, so it has no sheets"),
    "table": ({"sqlite"}, "a SQLite database, so it has no tables"),
    "query": ({"sqlite"}, "a SQLite database, so it cannot be queried"),
    "skip": ({"text", "excel"}, "text or a sheet, so it has no lines to skip"),
}


def open_source(origin: Origin, piped: bytes | None = None, memory: int | None = None) -> Source:
    """`memory` is the budget in bytes, if the user gave one."""
    table, name = _opened(origin, piped)
    return _source(table, origin, name, memory)


def frame_source(frame: "pd.DataFrame", name: str = "data", origin: Origin | None = None) -> Source:
    """`origin` carries any options for reading it."""
    from regtui.data.formats.frames import ABOUT, Frame

    origin = origin or Origin(FRAME)
    _check_options(origin, "memory", name)
    origin = replace(origin, na=tuple(dict.fromkeys([*origin.na, *frame.attrs.get(ABOUT, {}).get("na", ())])))
    return _source(Frame(frame, _checked(origin)), origin, name)


def arrow_source(stream: Any, origin: Origin | None = None, memory: int | None = None) -> Source:
    """From anything that has `__arrow_c_stream__`. It is read once, and if long kept in a temporary file."""
    import pyarrow as pa

    from regtui.data.formats.columnar import read_feather, spooled

    origin = origin or Origin(FRAME)
    _check_options(origin, "memory", "data")
    try:
        reader = pa.RecordBatchReader.from_stream(stream)
        content = spooled("data", reader.schema, reader, origin.max_rows)
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"Cannot read this {type(stream).__name__} as a table: {error}") from None
    table = read_feather(content, Reading("memory"), _checked(origin))
    return _source(_with_rows(table, "data"), origin, "data", memory)


def choices_in(origin: Origin) -> tuple[str, list[str]]:
    """("table", names) for a database and ("sheet", names) for a workbook. Other data offers no choice."""
    path = Path(os.path.expanduser(origin.location))
    if not os.path.isfile(path):
        return "", []
    content = _locate(origin.location, None)
    if _recognised(content.read(0, HEAD), FORMATS) == "sqlite":
        from regtui.data.formats.sqlite import table_names

        return "table", table_names(content)
    if _is_workbook(content):
        from python_calamine import CalamineWorkbook, SheetTypeEnum

        with parsing(content.name, "a workbook"), content.opened() as file:
            sheets = CalamineWorkbook.from_filelike(file).sheets_metadata
        return "sheet", [sheet.name for sheet in sheets if sheet.typ == SheetTypeEnum.WorkSheet]
    return "", []


def _source(table: StoredTable, origin: Origin, name: str, memory: int | None = None) -> Source:
    if not table.names:
        raise UserError(f"{name} has no columns.")
    if origin.stack:
        from regtui.data.reshaping.stacking import Stacked

        table = Stacked(table, origin.stack)
    return Source(table, origin, name, memory=memory)


def _opened(origin: Origin, piped: bytes | None) -> tuple[StoredTable, str]:
    location, origin = origin.location, _checked(origin)
    is_folder = os.path.isdir(os.path.expanduser(location)) and location not in DATASETS
    if is_folder or (is_pattern(location) and "://" not in location):
        return _folder(origin, not is_folder), os.path.basename(os.path.abspath(location)) or location
    found = _locate(location, piped)
    if location in DATASETS and not is_path(location):
        origin = replace(origin, encoding=origin.encoding or "utf-8")
    content, reading = _identified(found, origin, Spool())
    if reading.format == "sqlite":
        from regtui.data.formats.sqlite import read_sqlite

        return _with_rows(read_sqlite(content, reading, origin), content.name), content.name
    table = _table(content, reading, origin)
    converted = table.reading.format in ("excel", "json", "jsonl")  # so its parts are not in the file
    table.files = Files((found,), found.path, shared=content.path is not None and not converted)
    return table if reading.format in ("text", "excel") else _with_rows(table, content.name), content.name


def _folder(origin: Origin, pattern: bool) -> StoredTable:
    from regtui.data.formats.folders import COLUMNAR, Folder, check_formats, deferring, files_in

    files, passed = files_in(origin.location, pattern)
    spool = Spool()
    faults: dict[str, UserError] = {}
    identified = []
    for file in files:
        with deferring(file.name, faults):
            identified.append(_identified(file, origin, spool))
    stored = next((file.name for file, reading in identified if reading.format in COLUMNAR), "")
    # A short file may not show its separator, or whether it has a header.
    texts = [pair for pair in identified if pair[1].format == "text"]
    model = None
    if texts and not stored:
        largest = max(texts, key=lambda pair: pair[0].size)
        model = _table(*largest, replace(origin, max_rows=None))
        check_formats(largest[0].name, model.reading.format, stored)
    tables, left = {}, origin.max_rows
    for index, (content, reading) in enumerate(identified):
        report(index, len(identified), "Opening")
        with deferring(content.name, faults):
            check_formats(content.name, reading.format, stored)
            table = _table(content, reading, replace(origin, max_rows=left), model)
            check_formats(content.name, table.reading.format, stored)  # text may prove to be JSON
            left = left and left - table.count()
            tables[content.name] = table
        if left == 0:
            break
    if faults and not any(table.count() for table in tables.values()):
        raise next(iter(faults.values()))
    folder = Folder(tables, faults, passed, origin)
    folder.files = Files(tuple(files), shared=all(content.path for content, _ in identified))
    return _with_rows(folder, origin.location)


def _locate(location: str, piped: bytes | None) -> Content:
    if location == STDIN:
        return (
            Spool().keep("stdin", pieces_of(sys.stdin.buffer))
            if piped is None
            else Content.of("stdin", piped)
        )
    path = Path(os.path.expanduser(location))
    if location in DATASETS and not os.path.isfile(path):
        return Content.of(location, DATASETS[location].path.read_bytes())
    try:
        status = path.stat()
        if stat.S_ISREG(status.st_mode) and status.st_size:
            return Content.at(path)
        with path.open("rb") as file:
            return Spool().keep("pipe" if path.name.isdigit() else path.name, pieces_of(file))
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise _absent(location, path) from None
    except OSError as error:
        raise unreadable(location, error) from None


def _absent(location: str, path: Path) -> UserError:
    if re.match(r"\w+://", location):
        # An address may hold a password.
        return UserError(
            f"regtui does not fetch {re.sub(r'//[^/]*@', '//', location)}.",
            "Download it first, or pipe it in from its own client and give - as the data.",
        )
    neighbours: list[str] = []
    with suppress(OSError, ValueError):
        neighbours = sorted(os.listdir(path.parent))
    hint = suggestion(path.name, [*DATASETS, *neighbours[:2000]], "")
    if not hint.startswith("Did"):
        hint = f"Datasets: {', '.join(DATASETS)}."
    return UserError(f"There is no file or dataset named '{location}'.", hint)


def _checked(origin: Origin) -> Origin:
    """With each override in its one spelling."""
    words = {word: mark for mark, word in (SEPARATORS | DECIMALS).items()}
    words |= {"\\t": "\t", "space": SPACES, "dot": ".", "comma": ","}
    sep, decimal = (words.get(given.lower(), given) for given in (origin.sep, origin.decimal))
    unfit = len(sep) > 1 or not sep.isascii() or sep.isalnum() or sep in '"\r\n\0'
    if sep and sep not in SEPARATORS and unfit:
        raise UserError(
            f"'{sep}' cannot be the separator.", "Give one character such as ';', or tab, or space."
        )
    if decimal not in ("", *DECIMALS):
        raise UserError(f"'{decimal}' cannot be the decimal mark.", "Give '.' or ','.")
    encoding = origin.encoding
    with suppress(LookupError, ValueError):
        encoding = encoding and codecs.lookup(encoding).name
    return replace(origin, sep=sep, decimal=decimal, encoding=encoding)


def _check_options(origin: Origin, format: str, name: str) -> None:
    for option, (formats, needed) in ONLY_FOR.items():
        if getattr(origin, option) and format not in formats:
            raise UserError(f"{name} is not {needed}.", f"Leave out --{option}.")


def _identified(content: Content, origin: Origin, spool: Spool) -> tuple[Content, Reading]:
    """Unpacked, and with its format."""
    compression = ""
    for _ in range(2):  # a zip archive may hold a packed file
        if (packing := packing_of(content.read(0, 16))) and not _is_workbook(content):
            content, compression = unpacked(content, packing, spool), compression or packing
    head = content.read(0, HEAD)
    if thing := _recognised(head, NOT_TABLES):
        raise UserError(f"{content.name} is {thing}, which regtui cannot read.", "Save the table as CSV.")
    format = "excel" if _is_workbook(content) else _recognised(head, FORMATS) or "text"
    _check_options(origin, format, content.name)
    return content, Reading(format, "" if format == "rds" else compression)


def _is_workbook(content: Content) -> bool:
    head = content.read(0, 16)
    if packing_of(head) != "zip":
        return _recognised(head, FORMATS) == "excel"
    from regtui.data.formats.workbooks import is_workbook

    return is_workbook(content)


def _table(content: Content, reading: Reading, origin: Origin, like: Any = None) -> StoredTable:
    """Each format's library is imported only when it is needed."""
    if reading.format == "excel":
        from regtui.data.formats.workbooks import read_workbook

        return read_workbook(content, reading, origin)
    if reading.format in ("parquet", "feather"):
        from regtui.data.formats.columnar import read_feather, read_parquet

        return (read_parquet if reading.format == "parquet" else read_feather)(content, reading, origin)
    if reading.format == "rds":
        from regtui.data.formats.rds import read_rds

        return read_rds(content, reading, origin)
    if reading.format != "text":
        from regtui.data.formats.statistical import read_statistical

        return read_statistical(content, reading, origin)
    from regtui.data.text.delimited import Delimited
    from regtui.data.text.encoding import decode

    start, _ = decode(content.read(0, 4096), content.name, origin.encoding, whole=False)
    if not origin.sep and origin.skip is None and re.match(JSON, start):
        from regtui.data.formats.records import read_json

        return _with_rows(read_json(content, reading, origin), content.name)
    return Delimited(content, reading, origin, like)


def _with_rows(table: StoredTable, name: str) -> StoredTable:
    if not table.count():
        raise UserError(f"{name} has no rows of data.")
    return table


def _recognised(head: bytes, magics: dict[str, bytes]) -> str:
    return next((name for name, magic in magics.items() if re.match(magic, head, re.S)), "")
