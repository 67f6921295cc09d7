"""A lesson's text as paragraphs. Figures go in after the Markdown is read, so that data is never markup."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from regtui.views.blocks import Prose

if TYPE_CHECKING:
    from markdown_it.token import Token

BRACES = re.compile(r"\{\{|\}\}|\{[^{}]*\}")
HOLE = "\ue000"  # for private use; it stands for a placeholder while the Markdown is read
# Links, images and HTML are not among these, and so stay as they were typed.
RULES = ("list", "heading", "fence", "emphasis", "backticks", "escape", "newline")


class Run(NamedTuple):
    text: str
    marks: frozenset[str] = frozenset()  # of strong, em and code


class Paragraph(NamedTuple):
    runs: tuple[Run, ...]
    kind: Literal["plain", "heading", "code"] = "plain"
    depth: int = 0  # how many lists it is inside
    marker: str = ""  # • or 1., on the first paragraph of an item

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)

    def labelled(self, label: str) -> "list[Paragraph]":
        run = Run(f"{label} ", frozenset(["strong"]))
        if self.depth or self.kind != "plain":
            return [Paragraph((run,)), self]
        return [self._replace(runs=(run, *self.runs))]

    def prose(self) -> Prose:
        if self.marker == "•":
            return Prose(self.text, "note", tight=True)
        return Prose(f"{self.marker} {self.text}" if self.marker else self.text, self.kind, self.depth > 0)


def paragraphs(text: str, fill: Callable[[str], str], markdown: bool = True) -> list[Paragraph]:
    """`fill` gives the text for a placeholder, braces and all."""
    text = text.replace(HOLE, "")
    values = iter([fill(" ".join(placeholder.split())) for placeholder in BRACES.findall(text)])
    holed = BRACES.sub(HOLE, text)
    found = _read(holed) if markdown else [Paragraph((Run(" ".join(holed.split())),))]

    def filled(run: Run) -> Run:
        return run._replace(text=re.sub(HOLE, lambda _: next(values), run.text))

    return [each._replace(runs=tuple(map(filled, each.runs))) for each in found if each.text.strip()]


def _read(text: str) -> Iterator[Paragraph]:
    from markdown_it import MarkdownIt

    numbers: list[int | None] = []  # of the next item in each list that is open; None for bullets
    marker, heading = "", False
    for token in MarkdownIt("zero").enable(list(RULES)).parse(text):
        match token.type:
            case "bullet_list_open":
                numbers.append(None)
            case "ordered_list_open":
                numbers.append(int(token.attrs.get("start", 1)))
            case "bullet_list_close" | "ordered_list_close":
                numbers.pop()
            case "list_item_open" if numbers[-1] is None:
                marker = "•"
            case "list_item_open":
                marker, numbers[-1] = f"{numbers[-1]}.", (numbers[-1] or 0) + 1
            case "heading_open" | "heading_close":
                heading = token.nesting > 0
            case "fence":
                # What follows the opening backticks is kept, or a placeholder there would go astray.
                code = f"{token.info}\n{token.content}" if HOLE in token.info else token.content
                yield Paragraph((Run(code.rstrip("\n")),), "code", len(numbers))
            case "inline":
                runs = tuple(_runs(token.children or ()))
                yield Paragraph(runs, "heading" if heading else "plain", len(numbers), marker)
                marker = ""


def _runs(tokens: "Sequence[Token]") -> Iterator[Run]:
    marks: list[str] = []
    for token in tokens:
        if token.nesting > 0:
            marks.append(token.tag)
        elif token.nesting < 0:
            marks.pop()
        elif token.type == "code_inline":
            yield Run(token.content, frozenset([*marks, "code"]))
        else:
            yield Run(" " if token.type.endswith("break") else token.content, frozenset(marks))
