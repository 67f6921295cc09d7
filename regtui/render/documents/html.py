"""Blocks as HTML: a fragment to paste, or a whole page that needs nothing else."""

import re
from collections.abc import Iterator, Sequence

from regtui.render.documents.markup import markup
from regtui.render.documents.tabular import Tabular, margins, tabular_of
from regtui.render.row_style import RowStyle
from regtui.views.blocks import Array, Block, Journal, Prose, Table

_DIGIT_SPACE = "&#8199;"
_STARS = re.compile(r"(.*\d)( *)(\*+)")
_ALIGNS = {"<": "left", "^": "center", ">": "right"}
_TAGS = {"heading": "h2", "code": "pre", "equation": "pre"}

_STYLE = """
:root { color-scheme: light dark; --ink: #1d2430; --paper: #fff; --quiet: #5d6878; --wash: #f3f5f8 }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e3e7ee; --paper: #15181e; --quiet: #9aa5b5; --wash: #20252e }
}
body { max-width: 52rem; margin: 2.5rem auto; padding: 0 1.25rem; color: var(--ink);
  background: var(--paper); font: 16px/1.5 system-ui, sans-serif; overflow-wrap: break-word }
h1 { font-size: 1.6rem; line-height: 1.25 }
h2 { font-size: 1.2rem; margin: 2.2rem 0 .6rem }
p.plain { white-space: pre-wrap }
.tight { margin-top: -.75rem }
.quiet, .notes { color: var(--quiet); font-size: .875rem }
.notes { margin: .4rem 0 0 }
.note, .warning { padding: .4rem .8rem; border-left: 3px solid #0072b2; background: var(--wash) }
.warning { border-color: #d55e00 }
pre { padding: .7rem 1rem; background: var(--wash); overflow-x: auto; font-size: .875rem }
figure { margin: 1.5rem 0; overflow-x: auto; break-inside: avoid }
svg { max-width: 100%; height: auto; border-radius: 4px }
table { border-collapse: collapse; border-block: 2px solid; font-size: .9rem;
  font-variant-numeric: tabular-nums }
caption { text-align: left; font-weight: 600; padding-bottom: .4rem; white-space: nowrap }
th, td { padding: .15rem .6rem }
td:not([align=left]) { white-space: nowrap }
thead { border-bottom: 1px solid }
tfoot { border-top: 1px solid }
tbody tr:hover { background: var(--wash) }
"""


def page(title: str, blocks: Sequence[Block]) -> Iterator[str]:
    """A self-contained page, with no scripts and no links to anything."""
    yield (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{markup(title)}</title>\n<style>{_STYLE}</style>\n</head>\n<body>\n<h1>{markup(title)}</h1>\n"
    )
    yield from html_chunks([block for block in blocks if block != Prose(title, "heading")])
    yield "</body>\n</html>\n"


def html_chunks(blocks: Sequence[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Prose):
            tag = _TAGS.get(block.role, "p")
            rows = block.text.expandtabs(4).split("\n") if tag == "pre" else [block.text]
            text = "\n".join(map(markup, rows))
            classes = f"{block.role} tight" if block.tight else block.role
            yield f'<{tag} class="{classes}">{text}</{tag}>\n'
        elif isinstance(block, Table | Journal | Array):
            yield from _table(tabular_of(block))
        else:
            from regtui.render.documents.svg import svg

            yield f"<figure>\n{svg(block)}</figure>\n"


def _table(tabular: Tabular) -> Iterator[str]:
    yield "<figure>\n<table>\n" + (f"<caption>{markup(tabular.title)}</caption>\n" if tabular.title else "")
    for part, tag, rows in (
        ("thead", "th", tabular.head),
        ("tbody", "td", tabular.body),
        ("tfoot", "td", tabular.foot),
    ):
        if rows or (part == "tbody" and tabular.table):
            style = _row_style(tag, tabular.aligns)
            yield f"<{part}>\n"
            yield from tabular.written_body(style) if part == "tbody" else map(style.row, rows)
            yield f"</{part}>\n"
    notes = f'<p class="notes">{"<br>".join(map(markup, tabular.notes))}</p>\n' if tabular.notes else ""
    yield f"</table>\n{notes}</figure>\n"


def _starred(text: str) -> str:
    """Stars take a digit's room each, which keeps the points of a column aligned."""
    found = _STARS.fullmatch(text)
    if not found:
        return markup(text)
    number, gap, stars = found.groups()
    room = f"display:inline-block;text-align:left;width:{len(stars)}ch"
    return f'{markup(number)}{_DIGIT_SPACE * len(gap)}<span style="{room}">{stars}</span>'


def _row_style(tag: str, aligns: str) -> RowStyle:
    def cell(text: str, column: int) -> str:
        before, text, after = margins(text)
        if aligns[column] == "<":
            return markup(text)
        indent = _DIGIT_SPACE * before if aligns[column] == "^" else ""
        return indent + _starred(text) + _DIGIT_SPACE * after

    openings = [f'<{tag} align="{_ALIGNS[align]}">' for align in aligns]
    between = [f"</{tag}>{opening}" for opening in openings[1:]]
    return RowStyle(["<tr>" + "".join(openings[:1]), *between, f"</{tag}></tr>\n"], cell)
