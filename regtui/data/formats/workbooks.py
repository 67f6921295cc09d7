"""Excel and OpenDocument sheets. People lay them out as they do text files, so they are read as text."""

import re
from dataclasses import replace
from datetime import timedelta
from typing import Any
from zipfile import ZipFile

from regtui.data.budget import ensure_room
from regtui.data.content import Content, ensure_unpackable, parsing
from regtui.data.origin import Origin
from regtui.data.reading import Reading
from regtui.data.text.delimited import Delimited, empty
from regtui.data.text.numbers import written
from regtui.errors import UserError, suggestion

CELL_BYTES = 64

Merged = list[tuple[tuple[int, int], tuple[int, int]]]  # the row and column of each first and last cell


def is_workbook(content: Content) -> bool:
    """Of a zip archive."""
    with parsing(content.name, "zip"), content.opened() as file, ZipFile(file) as archive:
        members = archive.infolist()
        if not any(re.match(r"xl/workbook\.|content\.xml", member.filename) for member in members):
            return False
        ensure_unpackable(sum(member.file_size for member in members), content)
        for member in members:
            # The reader takes memory for every cell up to the furthest that holds anything.
            if member.filename.startswith("xl/worksheets/") and not member.is_dir():
                ensure_room(CELL_BYTES * _cells_spanned(archive.read(member)), content.name)
        return True


def _cells_spanned(sheet: bytes) -> int:
    corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"', sheet[:4096])
    if not corner or not re.search(rb'<c r="%b\d+"[^>/]*>' % corner[1], sheet):
        return 0
    return int(corner[2]) * sum((letter - 64) * 26**power for power, letter in enumerate(corner[1][::-1]))


def read_workbook(content: Content, reading: Reading, origin: Origin) -> Delimited:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with parsing(content.name, "a workbook"), content.opened() as file:
        book = CalamineWorkbook.from_filelike(file)
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sheets]
        shown = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        sheet, merged = None, Merged()
        for name in [_chosen(origin.sheet, names, content.name)] if origin.sheet else shown or names:
            candidate, ranges = _sheet(book, name)
            # Pass over empty sheets, and a cover with one column of notes if a table follows.
            is_table = candidate.height > 1 and candidate.width > 1
            if is_table or (sheet is None and candidate.height):
                sheet, merged = candidate, ranges
            if is_table:
                break
        if sheet is None:
            raise empty(f"Sheet '{origin.sheet}' of {content.name}" if origin.sheet else content.name)
        left = sheet.start[1] if sheet.start else 0
        rows = sheet.to_python(skip_empty_area=False)
        filled = _fill_merged(rows, merged)
        lines = ("\t".join(_text(cell, origin.decimal) for cell in row[left:]) for row in rows)
        text = Content.of(content.name, "\n".join(lines).encode())
    reading = replace(reading, separator="\t", margin=left, sheet=sheet.name, sheets=tuple(names))
    reading = replace(reading, repair="merged cells" if filled else reading.repair)
    table = Delimited(text, reading, replace(origin, encoding="utf-8"))
    if filled:
        note = f"A merged cell is read in each of its rows, as in row {min(filled) + 1}."
        table.notes = (*table.notes, note)
    return table


def _sheet(book: Any, name: str) -> tuple[Any, Merged]:
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # in OpenDocument
        return book.get_sheet_by_name(name, load_merged_cells=False), []
    return sheet, sheet.merged_cell_ranges


def _fill_merged(rows: list[list[Any]], merged: Merged) -> list[int]:
    """Copy each cell that is merged down a column into its other rows, and say which rows those were.

    Rows without a number are left alone: they belong to a header or a note.
    """
    filled = []
    for (top, column), (bottom, last_column) in merged:
        if column != last_column or top >= len(rows) or column >= len(rows[top]) or rows[top][column] == "":
            continue
        for number, row in enumerate(rows[top + 1 : bottom + 1], top + 1):
            if row[column] == "" and any(isinstance(cell, int | float) for cell in row):
                row[column] = rows[top][column]
                filled.append(number)
    return filled


def _chosen(asked: str, names: list[str], book: str) -> str:
    """By name in any letter case, or by number from 1."""
    choices = {str(number): name for number, name in enumerate(names, 1)} | {
        name.casefold(): name for name in names
    }
    if asked.casefold() not in choices:
        raise UserError(f"{book} has no sheet named '{asked}'.", suggestion(asked, names, "Sheets"))
    return choices[asked.casefold()]


def _text(cell: Any, decimal: str) -> str:
    """On one line, so that line numbers are the sheet's row numbers."""
    if isinstance(cell, str):
        text = " ".join(cell.splitlines())
        # In quotes, NA is text: a sheet has the empty cell for what is missing.
        return '"' + text.replace('"', '""') + '"' if text == "NA" or '"' in text or "\t" in text else text
    if isinstance(cell, timedelta):
        # With its fraction, a length of time cannot be taken for a time of day.
        minutes, seconds = divmod(round(abs(cell.total_seconds()), 3), 60)
        sign = "-" if cell < timedelta(0) else ""
        return f"{sign}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    return written(cell, decimal or ".")
