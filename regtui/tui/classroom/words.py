"""A step's sentences as lines for the screen."""

from collections.abc import Sequence
from itertools import groupby

from regtui.lessons.markup import Paragraph
from regtui.lessons.playing import exhibit, said, truth_of
from regtui.lessons.steps import Step
from regtui.render.lines import STYLES, Line, Span, Viewport, wrap
from regtui.render.terminal.text import render
from regtui.session.workspace import Workspace
from regtui.views.blocks import Prose
from regtui.views.pictures import Picture

MARKS = {"strong": "bold", "em": "italic", "code": STYLES["accent"]}
ROOMY_PICTURE, MOST_PADDING = 20, 2  # lines


def narration(workspace: Workspace, step: Step, answered: bool, viewport: Viewport) -> list[Line]:
    """As many lines before the answer as after, so that a picture which stays does not jump."""

    def part(name: str, style: str = "") -> list[Line]:
        return written_out(said(workspace, step, name), viewport, style)

    def noted(answered: bool) -> list[Line]:
        truth = truth_of(workspace, step, answered)
        return render([Prose(truth, "note")], viewport) if truth else []

    text, ask, invitation = part("text"), part("ask", "bold"), part("invitation", STYLES["note"])
    before = [text, ask, invitation, noted(False)]
    after = [text, ask, part("answer"), noted(True)] if step.answer else before
    blocks = exhibit(workspace, step.shown(answered))
    tables = [block for block in blocks if not isinstance(block, Picture)]
    pictures = len(blocks) - len(tables)
    spare = viewport.height - len(render(tables, viewport)) - ROOMY_PICTURE * pictures
    # As the room shrinks, the blank lines between the parts go, and then the text gives way to the answer.
    gap: list[Line] = [[]] if max(len(_joined(each, [[]])) for each in (before, after)) < spare else []
    if step.answer and len(_joined(after, gap)) >= spare:
        after = after[1:]
    longest = max(len(_joined(each, gap)) for each in (before, after))
    lines = _joined(after if answered else before, gap)
    padding = longest - len(lines)
    same_model = pictures and step.slide.state == step.revealed.state
    if step.slide == step.revealed or (same_model and padding <= MOST_PADDING):
        lines += [[]] * padding
    return [*lines, []] if longest < spare else lines


def _joined(parts: Sequence[list[Line]], gap: list[Line]) -> list[Line]:
    lines: list[Line] = []
    for part in filter(None, parts):
        lines += [*gap, *part] if lines else part
    return lines


def written_out(paragraphs: Sequence[Paragraph], viewport: Viewport, style: str = "") -> list[Line]:
    lines: list[Line] = []
    for paragraph in paragraphs:
        if lines and not paragraph.depth:
            lines.append([])
        if paragraph.kind == "code":
            lines += render([paragraph.prose()], viewport)
            continue
        indent = " " * min(2 * paragraph.depth, viewport.width // 2)
        margin = viewport.spell(f"{indent[2:]}{paragraph.marker} ") if paragraph.marker else indent
        rows = _wrapped(paragraph, viewport._replace(width=max(1, viewport.width - len(margin))), style)
        lines += ([Span(" " * len(margin) if number else margin), *row] for number, row in enumerate(rows))
    return lines


def _wrapped(paragraph: Paragraph, viewport: Viewport, style: str) -> list[Line]:
    """The plain text is wrapped, and each character then gets back the style of its run."""
    base = STYLES["heading"] if paragraph.kind == "heading" else style
    text, styles = "", []
    for run in paragraph.runs:
        spelt = viewport.spell(run.text)
        text += spelt
        styles += [" ".join([base, *(MARKS[mark] for mark in sorted(run.marks))]).strip()] * len(spelt)
    lines, start = [], 0
    for row in wrap(text, viewport.width):
        start = max(start, text.find(row, start))
        runs = groupby(zip(row, styles[start:], strict=False), key=lambda pair: pair[1])
        lines.append([Span("".join(character for character, _ in run), own) for own, run in runs])
        start += len(row)
    return lines
