"""Blocks as a LaTeX fragment for the plain `article` class.

What TeX's standard fonts can set is spelt in ASCII. Any other character stays as it is, and then the
fragment needs XeLaTeX or LuaLaTeX.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from regtui.render.documents.tabular import Tabular, margins, tabular_of
from regtui.render.lines import Viewport, printable, to_string
from regtui.render.row_style import RowStyle, joints
from regtui.render.spelling import GREEK, spell_out, to_ascii
from regtui.render.terminal.text import render
from regtui.views.blocks import Block, Journal, Prose
from regtui.views.pictures import Chart, Grid

PAGE_ROWS = 36  # a longer table has to break across pages
PAGE_COLUMNS = 76  # characters of small type across an article's text
WIDEST = 125  # characters of the smallest type across the paper; further columns go in a table below
LONGEST_CELL = 40  # longer text is set as a paragraph
CHART = Viewport(width=80, height=24, braille=False, colour=False)
# Each size serves a table up to so many times as wide as the text.
SIZES = {r"\small": 1.0, r"\footnotesize": 1.2, r"\scriptsize": 1.65, r"\tiny": float("inf")}
WIDEST_TINY = 2.1  # beyond this, even the smallest type runs off the paper
NEEDS_UNICODE = (
    "This has characters that pdfLaTeX lacks. Compile it with XeLaTeX or LuaLaTeX, "
    r"after \usepackage{fontspec} and \setmainfont with a font that has them."
)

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
    "€": r"\texteuro{}",
    "Æ": r"\AE{}",
    "œ": r"\oe{}",
    "Œ": r"\OE{}",
    "ı": r"\i{}",
    "’": "'",
    "\xa0": "~",
}

_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_MATHS_ACCENTS = {"\u0302": r"\hat", "\u0304": r"\bar"}
# A word in Greek, or else one character with its accents.
_LETTER = re.compile("[\u0386-\u03ce]{3,}|.[\u0300-\u036f]*")
_NUMERAL = r"-?\d[\d.,]*(?:e-?\d+)?"
# A number, perhaps in brackets, or an interval; and then its stars.
_NUMBER = re.compile(rf"(\(?<?{_NUMERAL}\)?|\[{_NUMERAL}, {_NUMERAL}\])( *)(\**)")
_COLUMNS = {"<": "l", "^": "c", ">": "r"}
_EXPONENT = r"\times10^{%s}"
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
            yield _verbatim("\n".join(map(printable, block.text.expandtabs(4).split("\n"))))
        elif isinstance(block, Prose):
            text = "\\newline\n".join(_escaped(line) for line in block.text.split("\n") if line.strip())
            text = re.sub("  +", r"\\quad ", text)
            yield _FRAMES.get(block.role, "\\noindent %s\n") % text
        elif isinstance(block, Chart | Grid):
            yield _verbatim(_drawn(block))
        elif isinstance(block, Journal):
            yield from _table(tabular_of(block))
        else:
            for panel in _panels(tabular_of(block)):
                yield from _table(panel)


def _escaped(text: str) -> str:
    written = _LETTER.sub(_letter, re.sub("-(?=-)", "-\0", printable(text)))
    return written.replace("\0", "{}")


def _letter(match: re.Match[str]) -> str:
    text = match[0]
    if text in _TEXT or text.isascii():
        return _TEXT.get(text, text)
    base, accents = (decomposed := unicodedata.normalize("NFD", text))[0], decomposed[1:]
    if base in GREEK and accents in _MATHS_ACCENTS:
        return f"${_MATHS_ACCENTS[accents]}{{{_MATHS[base]}}}$"
    if base.isascii() and base.isalpha() and accents in _ACCENTS:
        return f"\\{_ACCENTS[accents]}{{{base}}}"
    if text[0].isascii():  # it may be one of TeX's own characters
        return _TEXT.get(text[0], text[0]) + text[1:]
    return text


def _drawn(picture: Chart | Grid) -> str:
    """In ASCII, which the typewriter font has, but for the letters of any word that is not."""
    text = to_string(render([picture], CHART))
    # A letter or two may be a symbol such as σ or R², which ASCII can spell out.
    words = [word for word in re.findall(r"[^\W\d]+", text) if not word.isascii()]
    if not any(len(word) > 2 or "?" in spell_out(word) for word in words):
        return to_string(render([picture], CHART._replace(ascii=True)))
    return "".join(char if char.isalpha() else to_ascii(char) for char in text)


def _verbatim(text: str) -> str:
    text = text.replace("\\end{verbatim}", "\\end {verbatim}")
    return f"{{\\footnotesize\n\\begin{{verbatim}}\n{text}\n\\end{{verbatim}}\n}}\n"


def _cell(cell: str, align: str) -> str:
    _, text, after = margins(cell)
    if align == "<":
        text = _escaped(text)
        # TeX finds no place to break a name, and would print it over the next column.
        return re.sub(r"\\_|:", r"\g<0>\\allowbreak{}", text) if len(cell) > LONGEST_CELL else text
    number = _NUMBER.fullmatch(text)
    if not number:
        return _escaped(text) + _room(after if align == ">" else 0)
    digits, gap, stars = number.groups()
    digits = re.sub(r",(?=\d)", "{,}", digits).replace("<", "{<}")
    digits = re.sub(r"e(-?\d+)", lambda power: _EXPONENT % power[1], digits)
    raised = f"^{{{stars}}}" if stars else ""
    if stars and digits.endswith("}"):  # TeX refuses one superscript straight after another
        raised = "{}" + raised
    if align == "^":  # a journal's cells are simply centred, which keeps the source fit to edit
        return f"${digits}{raised}$"
    hanging = f"{_room(len(gap))}\\rlap{{${raised}$}}" if stars else ""
    return f"${digits}${hanging}{_room(after + len(stars))}"


def _room(digits: int) -> str:
    return f"\\hphantom{{{'0' * digits}}}" if digits else ""


def _widths(tabular: Tabular) -> list[int]:
    rows = (*tabular.head, *tabular.body, *tabular.foot)
    return [max(len(cell.strip()) for cell in column) for column in zip(*rows, strict=True)]


def _panels(tabular: Tabular) -> list[Tabular]:
    """As many columns as go across the paper, each group led by the first column."""
    widths = [min(width, LONGEST_CELL) + 2 for width in _widths(tabular)]
    groups = [[0]] if widths else [[]]
    for column in range(1, len(widths)):
        if len(groups[-1]) > 1 and sum(widths[at] for at in (*groups[-1], column)) > WIDEST:
            groups.append([0])
        groups[-1].append(column)
    panels = [tabular.only(group)._replace(title="", notes=()) for group in groups]
    panels[0] = panels[0]._replace(title=tabular.title)
    panels[-1] = panels[-1]._replace(notes=tabular.notes)
    return panels


def _table(tabular: Tabular) -> Iterator[str]:
    widths = _widths(tabular)
    columns = "".join(
        "p{0.4\\linewidth}" if align == "<" and width > LONGEST_CELL else _COLUMNS[align]
        for align, width in zip(tabular.aligns, widths, strict=False)
    )
    crowding = sum(min(width, LONGEST_CELL) + 2 for width in widths) / PAGE_COLUMNS
    yield "\\begin{center}" + next(size for size, most in SIZES.items() if crowding < most) + "\n"
    if crowding >= 1:
        yield "\\setlength{\\tabcolsep}{3pt}\n"
    if tabular.title:
        yield f"\\textbf{{{_escaped(tabular.title)}}}\\par\\nopagebreak\\smallskip\n"
    notes = "".join(f"{_escaped(note)}\\par\n" for note in tabular.notes)
    # Either way, a table wider than the text spreads into both margins.
    if len(tabular.body) > PAGE_ROWS:
        yield "\\LTleft=0pt plus 1fill minus 1fill \\LTright=\\LTleft\n"
        yield f"\\begin{{longtable}}{{{columns or 'l'}}}\n"
        yield from _rows(tabular, after_head="\\endhead\n")
        yield f"\\end{{longtable}}\n{{\\footnotesize\\raggedright\n{notes}}}\n"
    else:
        yield f"\\sbox0{{%\n\\begin{{tabular}}{{{columns or 'l'}}}\n"
        yield from _rows(tabular)
        yield "\\end{tabular}}\n"
        if crowding > WIDEST_TINY:  # shrink it further if the document has the graphicx package
            yield "\\ifdefined\\resizebox\\sbox0{\\resizebox{0.92\\paperwidth}{!}{\\usebox0}}\\fi\n"
        # The notes are as wide as the table, unless that is narrow, and stay on its page.
        width = "\\wd0" if crowding > 0.5 else "0.5\\linewidth"
        yield f"\\makebox[\\linewidth]{{\\parbox{{{width}}}{{\\centering\\usebox0\\par\\smallskip\n"
        yield f"\\footnotesize\\raggedright\n{notes}}}}}\n"
    yield "\\end{center}\n"


def _rows(tabular: Tabular, after_head: str = "") -> Iterator[str]:
    style = RowStyle(
        joints("", " & ", " \\\\\n", len(tabular.aligns)),
        lambda text, column: _cell(text, tabular.aligns[column]),
        fixed="$%s$",
        scientific=f"$%s{_EXPONENT}$",
    )
    yield "\\toprule\n"
    if tabular.head:
        yield "".join(map(style.row, tabular.head)) + "\\midrule\n"
    yield after_head
    yield from tabular.written_body(style)
    if tabular.foot:
        yield "\\midrule\n" + "".join(map(style.row, tabular.foot))
    yield "\\bottomrule\n"
