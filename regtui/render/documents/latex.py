"""Blocks as a LaTeX fragment, in pure ASCII, that compiles under the plain `article` class."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from regtui.render.documents.sheets import Row, Sheet, margins, sheet_of
from regtui.render.terminal.lines import Viewport, printable, to_string
from regtui.render.terminal.spelling import GREEK, spell_out
from regtui.render.terminal.text import render
from regtui.views.blocks import Block, Prose
from regtui.views.pictures import Chart, Grid

PAGE_ROWS = 40  # a longer table has to break across pages
PAGE_COLUMNS = 76  # characters of small type across an article's text
WIDEST = 125  # characters of the smallest type across the paper; further columns go in a table below
LONGEST_CELL = 40  # longer text is set as a paragraph
CHART = Viewport(width=80, height=24, ascii=True)

_MATHS = {letter: "\\" + name for letter, name in GREEK.items()}
_MATHS |= {"<": "<", ">": ">", "|": "|", "−": "-", "′": "'", "~": r"\sim", "ᵀ": r"^\top"}
_MATHS |= {"≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx", "±": r"\pm", "×": r"\times", "÷": r"\div"}
_MATHS |= {"·": r"\cdot", "√": r"\surd", "∑": r"\sum", "∞": r"\infty", "→": r"\to", "←": r"\gets", "‖": r"\|"}
_MATHS |= {"⋮": r"\vdots", "⋱": r"\ddots", "•": r"\bullet", "°": r"^\circ", "µ": r"\mu", "⇒": r"\Rightarrow"}
_MATHS |= {char: f"^{{{plain}}}" for char, plain in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-", strict=True)}
_MATHS |= {char: f"_{{{plain}}}" for char, plain in zip("₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₓ", "0123456789ijkx", strict=True)}

_TEXT = {char: f"${maths}$" for char, maths in _MATHS.items()} | {char: "\\" + char for char in "_%&#${}"}
_TEXT |= {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "[": "{[}",
    "*": "{*}",
    "]": "{]}",
    "`": r"\`{}",
}
_TEXT |= {'"': r"\texttt{\char34}", "…": r"\ldots{}", "–": "--", "—": "---", "‘": "`", "“": "``", "”": "''"}
_TEXT |= {
    "ß": r"\ss{}",
    "ø": r"\o{}",
    "Ø": r"\O{}",
    "æ": r"\ae{}",
    "ł": r"\l{}",
    "Ł": r"\L{}",
    "£": r"\pounds{}",
}

_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_MATHS_ACCENTS = {"\u0302": r"\hat", "\u0304": r"\bar"}
_LETTER = re.compile("(.)([\u0300-\u036f]*)")
_NUMBER = re.compile(r"(\(?)([-<]?[\d.,]+)(?:e(-?\d+))?(\)?)( *)(\**)")
_FRAMES = {
    "heading": "\\subsection*{%s}\n",
    "quiet": "\\noindent{\\small %s\\par}\n",
    "warning": "\\noindent\\textbf{Warning:} %s\n",
    "equation": "\\begin{quote}\n%s\n\\end{quote}\n",
}


def latex_chunks(blocks: Sequence[Block]) -> Iterator[str]:
    yield "% Needs \\usepackage{booktabs,longtable}; a long table lines up on the second run\n"
    for block in blocks:
        yield "\n"
        if isinstance(block, Prose) and block.role == "code":
            yield _verbatim("\n".join(map(CHART.spell, block.text.expandtabs(4).split("\n"))))
        elif isinstance(block, Prose):
            text = "\\newline\n".join(_escaped(line) for line in block.text.split("\n") if line.strip())
            text = re.sub("  +", r"\\quad ", text)
            yield _FRAMES.get(block.role, "\\noindent %s\n") % text
        elif isinstance(block, Chart | Grid):
            yield _verbatim(to_string(render([block], CHART)))
        else:
            for columns in _panels(sheet_of(block)):
                yield from _table(_part(sheet_of(block), columns))


def _escaped(text: str) -> str:
    written = _LETTER.sub(_letter, printable(text).replace("--", "-\0-"))
    return written.replace("\0", "{}")


def _letter(match: re.Match[str]) -> str:
    """One character with its accents; a question mark for what the standard fonts lack."""
    if match[0] in _TEXT or match[0].isascii():
        return _TEXT.get(match[0], match[0])
    base, *marks = list(unicodedata.normalize("NFD", match[0]))
    if base in GREEK:
        return f"${_MATHS_ACCENTS.get(''.join(marks), '')}{{{_MATHS[base]}}}$"
    if base.isascii() and base.isalpha():
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}" if marks and marks[0] in _ACCENTS else base
    return "".join(_TEXT.get(char, char) for char in spell_out(match[1]))


def _verbatim(text: str) -> str:
    text = text.replace("\\end{verbatim}", "\\end {verbatim}")
    return f"{{\\footnotesize\n\\begin{{verbatim}}\n{text}\n\\end{{verbatim}}\n}}\n"


def _cell(cell: str, align: str) -> str:
    if align == "<":
        text = _escaped(cell.strip())
        # TeX finds no place to break a name, and would print it over the next column.
        return re.sub(r"\\_|:", r"\g<0>\\allowbreak{}", text) if len(cell) > LONGEST_CELL else text
    _, text, after = margins(cell)
    if number := _NUMBER.fullmatch(text):
        opening, digits, power, closing, gap, stars = number.groups()
        digits = digits.replace(",", "{,}").replace("<", "{<}") + (
            f"\\mathrm{{e}}{{{power}}}" if power else ""
        )
        text, raised = f"{opening}{digits}{closing}", f"^{{{stars}}}" * bool(stars)
        hanging = stars and align != "^"
        text = f"${text}${_room(len(gap))}\\rlap{{${raised}$}}" if hanging else f"${text}{raised}$"
        after += len(stars)
    else:
        text = _escaped(text)
    # A journal's cells are simply centred, which keeps the source fit to edit.
    return text + _room(after * (align != "^"))


def _room(digits: int) -> str:
    return f"\\hphantom{{{'0' * digits}}}" if digits else ""


def _row(row: Row, aligns: str) -> str:
    return " & ".join(map(_cell, row, aligns)) + " \\\\\n"


def _widths(sheet: Sheet, first: Iterable[Row]) -> list[int]:
    return [max(map(len, column)) for column in zip(*sheet.head, *first, *sheet.foot, strict=True)]


def _panels(sheet: Sheet) -> list[list[int]]:
    """Which columns go together on the paper, each group led by the first column."""
    widths = [min(width, LONGEST_CELL) + 2 for width in _widths(sheet, islice(sheet.body, PAGE_ROWS))]
    panels = [[0] * bool(widths)]
    for column in range(1, len(widths)):
        if len(panels[-1]) > 1 and sum(widths[at] for at in (*panels[-1], column)) > WIDEST:
            panels.append([0])
        panels[-1].append(column)
    return panels


def _part(sheet: Sheet, columns: Sequence[int]) -> Sheet:
    """The title goes with the first panel, and the notes with the last."""

    def cut(row: Row) -> Row:
        return [row[column] for column in columns]

    return Sheet(
        sheet.title if list(columns[1:2]) <= [1] else "",
        "".join(cut(sheet.aligns)),
        list(map(cut, sheet.head)),
        map(cut, sheet.body),
        sheet.length,
        list(map(cut, sheet.foot)),
        sheet.notes if max(columns, default=0) >= len(sheet.aligns) - 1 else (),
    )


def _table(sheet: Sheet) -> Iterator[str]:
    body = iter(sheet.body)
    first = list(islice(body, PAGE_ROWS))
    widths = _widths(sheet, first)
    columns = "".join(
        "p{0.4\\linewidth}" if align == "<" and width > LONGEST_CELL else "lcr"["<^>".index(align)]
        for align, width in zip(sheet.aligns, widths, strict=False)
    )
    crowding = sum(min(width, LONGEST_CELL) + 2 for width in widths) / PAGE_COLUMNS
    size = "\\small" if crowding < 1 else "\\footnotesize" if crowding < 1.2 else "\\scriptsize"
    long = sheet.length > PAGE_ROWS
    kind = "longtable" if long else "tabular"
    yield f"\\begin{{center}}{size}" + "\\setlength{\\tabcolsep}{3pt}" * (crowding >= 1) + "\n"
    if sheet.title:
        yield f"\\textbf{{{_escaped(sheet.title)}}}\\par\\nopagebreak\\smallskip\n"
    # A table wider than the text spreads into both margins.
    yield "\\LTleft=0pt plus 1fill minus 1fill \\LTright=\\LTleft\n" if long else "\\makebox[\\linewidth]{%\n"
    yield f"\\begin{{{kind}}}{{{columns or 'l'}}}\n\\toprule\n"
    yield "".join(_row(row, sheet.aligns) for row in sheet.head) + "\\midrule\n" * bool(sheet.head)
    yield "\\endhead\n" * long
    yield from (_row(row, sheet.aligns) for row in chain(first, body))
    yield "\\midrule\n" * bool(sheet.foot) + "".join(_row(row, sheet.aligns) for row in sheet.foot)
    yield f"\\bottomrule\n\\end{{{kind}}}" + "}" * (not long) + "\\par\\nopagebreak\\smallskip\n"
    yield "".join(f"{{\\footnotesize {_escaped(note)}\\par}}\n" for note in sheet.notes) + "\\end{center}\n"
