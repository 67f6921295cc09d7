"""Blocks as a Word document. Tables are real ones, ruled above and below as journals set them."""

from collections.abc import Sequence
from typing import Any, BinaryIO

import docx
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.table import WD_TABLE_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Pt, RGBColor

from regtui.errors import UserError
from regtui.render.documents.tabular import Row, Tabular, margins, tabular_of
from regtui.render.lines import Viewport, printable, to_string
from regtui.render.rows import slices, written_rows
from regtui.render.terminal.text import render
from regtui.views.blocks import Block, Prose
from regtui.views.pictures import Chart, Grid

MOST_CELLS = 20_000
FONT, CODE_FONT = "Times New Roman", "Courier New"
# In points:
TYPE_SIZE, SMALLEST_TYPE = 10, 6
MARGIN, PORTRAIT, LANDSCAPE = 72, 468, 648  # and the width of the text between the margins
CELL_PADDING = 12
CHARACTER = 0.52  # the width of a digit, as a share of the type size
LONGEST_CELL = 44  # characters; longer text wraps
DIGIT_SPACE = "\u2007"  # as wide as a digit or a star
HEAVY, LIGHT = 8, 4  # rules, in eighths of a point
KEPT_TOGETHER = 40  # rows; a longer table may break across pages

_ALIGNS = {"<": WD_ALIGN_PARAGRAPH.LEFT, "^": WD_ALIGN_PARAGRAPH.CENTER, ">": WD_ALIGN_PARAGRAPH.RIGHT}


def write_word(blocks: Sequence[Block], file: BinaryIO) -> None:
    document = _blank_document()
    for block in blocks:
        if isinstance(block, Prose):
            _add_prose(document, block)
        elif isinstance(block, Chart | Grid):
            _add_prose(
                document, Prose(to_string(render([block], Viewport(braille=False, colour=False))), "code")
            )
        else:
            _add_table(document, tabular_of(block))
    document.save(file)


def _blank_document() -> Any:
    document: Any = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    section = document.sections[0]
    section.left_margin = section.right_margin = Pt(MARGIN)
    document.styles["Normal"].font.name = FONT
    document.styles["Normal"].paragraph_format.space_after = Pt(4)
    caption = document.styles["Caption"]
    caption.font.size, caption.font.color.rgb = Pt(11), RGBColor(0, 0, 0)
    caption.paragraph_format.keep_with_next = True
    caption.paragraph_format.space_before = Pt(10)
    return document


def _add_prose(document: Any, prose: Prose) -> None:
    text = "\n".join(map(printable, prose.text.expandtabs(4).split("\n")))
    paragraph = document.add_paragraph(style="Caption" if prose.role == "heading" else None)
    if not prose.tight:
        paragraph.paragraph_format.space_before = Pt(8)
    run = paragraph.add_run(f"Warning: {text}" if prose.role == "warning" else text)
    if prose.role in ("code", "equation"):
        run.font.name = CODE_FONT
    if prose.role in ("code", "quiet"):
        run.font.size = Pt(9)


def _every_row(tabular: Tabular) -> list[Row]:
    if tabular.table is None:
        return list(tabular.body)
    rows: list[Row] = []
    for columns in slices(tabular.table, list(tabular.formats)):
        if (len(rows) + len(columns[0])) * len(columns) > MOST_CELLS:
            raise UserError(
                f"This table has over {MOST_CELLS:,} cells, too many for Word.", "Write it as CSV."
            )
        rows += written_rows(columns, tabular.formats.values())
    return rows


def _add_table(document: Any, tabular: Tabular) -> None:
    rows = [*tabular.head, *_every_row(tabular), *tabular.foot]
    if not rows or not tabular.aligns:
        return
    lengths = [
        min(LONGEST_CELL, max(len(cell.strip()) for cell in column)) for column in zip(*rows, strict=True)
    ]
    size, widths = _fit_to_page(document.sections[0], lengths)
    if tabular.title:
        document.add_paragraph(printable(tabular.title), "Caption")
    style = _cell_style(document, size, len(rows) <= KEPT_TOGETHER)
    table = document.add_table(len(rows), len(lengths))
    table.alignment, table.autofit = WD_TABLE_ALIGNMENT.LEFT, False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Pt(width)
    # The rule above each of these rows.
    rules = {len(rows) - len(tabular.foot): LIGHT, len(tabular.head): LIGHT, 0: HEAVY}
    for number, (row, texts) in enumerate(zip(table.rows, rows, strict=True)):
        if number < len(tabular.head):  # repeated on each page
            row._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
        for cell, text, align, width in zip(row.cells, texts, tabular.aligns, widths, strict=True):
            cell.width = Pt(width)
            _rule(cell, top=rules.get(number, 0), bottom=HEAVY if number == len(rows) - 1 else 0)
            _fill(cell.paragraphs[0], text, align, style)
    # This paragraph also keeps Word from joining the table to the next.
    notes = document.add_paragraph()
    notes.paragraph_format.space_before, notes.paragraph_format.line_spacing = Pt(3), 1
    notes.add_run("\n".join(map(printable, tabular.notes))).font.size = Pt(8.5)


def _fit_to_page(section: Any, lengths: Sequence[int]) -> tuple[float, list[float]]:
    """The type size and the columns' widths. A wide table turns the page on its side, and then shrinks."""
    natural = [length * CHARACTER * TYPE_SIZE + CELL_PADDING for length in lengths]
    if sum(natural) > 1.1 * PORTRAIT:
        section.orientation = WD_ORIENT.LANDSCAPE
        section.page_width, section.page_height = Inches(11), Inches(8.5)
    room = LANDSCAPE if section.orientation == WD_ORIENT.LANDSCAPE else PORTRAIT
    fitting = (room - CELL_PADDING * len(lengths)) / (CHARACTER * max(1, sum(lengths)))
    size = max(SMALLEST_TYPE, min(TYPE_SIZE, int(2 * fitting) / 2))  # Word counts in half points
    widths = [length * CHARACTER * size + CELL_PADDING for length in lengths]
    stretch = min(1.3, room / sum(widths))
    return size, [width * stretch for width in widths]


def _cell_style(document: Any, size: float, together: bool) -> Any:
    """One style for all the cells of a table, so that an author can restyle them at once."""
    style = document.styles.add_style(f"Table {len(document.tables) + 1} text", WD_STYLE_TYPE.PARAGRAPH)
    style.base_style, style.font.size = document.styles["Normal"], Pt(size)
    spacing = style.paragraph_format
    spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(1), Pt(1), 1
    spacing.keep_with_next = together
    return style


def _fill(paragraph: Any, cell: str, align: str, style: Any) -> None:
    _, text, after = margins(printable(cell))
    # Setting `style` itself would search all the document's styles, for each cell.
    paragraph._p.style, paragraph.alignment = style.style_id, _ALIGNS[align]
    if text:
        paragraph.add_run(text + DIGIT_SPACE * after if align == ">" else text)


def _rule(cell: Any, **sides: int) -> None:
    """python-docx has no word for borders, so they are written as Word's own XML."""
    if not any(sides.values()):
        return
    borders = OxmlElement("w:tcBorders")
    for side, weight in sides.items():
        if weight:
            attributes = {qn("w:val"): "single", qn("w:sz"): str(weight), qn("w:color"): "000000"}
            borders.append(OxmlElement(f"w:{side}", attributes))
    cell._tc.get_or_add_tcPr().append(borders)
