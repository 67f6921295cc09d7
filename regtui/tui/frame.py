"""A Desk as a screenful of lines."""

from contextlib import suppress
from dataclasses import replace

from regtui.errors import UserError
from regtui.render.terminal.lines import STYLES, Line, Look, Span, beside, fit_line, paragraph, shorten
from regtui.session.state import State
from regtui.tui import editor, jobs, menu, status, tabs
from regtui.tui.context import Context, Pending
from regtui.tui.desk import Completion, Desk, Editor
from regtui.tui.footer import footer
from regtui.tui.header import header
from regtui.tui.help import help_lines
from regtui.tui.panes.lesson import STEP
from regtui.tui.panes.pane import Pane, restyled
from regtui.tui.panes.strip import Strip
from regtui.tui.settings import PROMPTS
from regtui.tui.worker import reported

MOST_SAID = 4  # lines; a long message covers the foot of the panes rather than lose its advice


def compose(ctx: Context, busy: str = "") -> list[Line]:
    """`busy` says what the worker is slow at. The panes that wait for it are then drawn faint."""
    real, look = ctx.desk, ctx.look
    ctx, refusal = _previewed(ctx)
    ctx, fault = _fallen_back(ctx)
    aside, meaning = busy, "note"
    if (refusal or fault) and ctx.state.formula:
        typing = real.editor and real.editor.field.prompt != PROMPTS["formula"][0]
        aside, meaning = f"still showing {'the last good model' if typing else ctx.state.formula}", "warning"
    if real.helping:
        lines = [header(ctx, aside, meaning), *help_lines(ctx)]
    else:
        room, most = tabs.body(ctx), tabs.status_height(ctx)
        if real.menu:
            body = menu.menu_lines(ctx, real.menu, room)
        else:
            body = _body(ctx, room, bool(busy), faint=bool(fault) and bool(ctx.state.formula))
        lines = [header(ctx, aside, meaning), *_formula_and_tabs(ctx.on(real), refusal), *body]
        below = _status(ctx, real, refusal, fault, MOST_SAID)
        lines = [*_filled(lines, look.height - 1 - max(most, len(below))), *below]
    lines = [*_filled(lines, look.height - 1), footer(ctx.on(real))]
    return [look.finish(fit_line(line, look.width)) for line in lines]


def _filled(lines: list[Line], height: int) -> list[Line]:
    return (lines + [[]] * height)[: max(0, height)]


def _previewed(ctx: Context) -> tuple[Context, UserError | None]:
    """While a live editor is open, the panes show what Enter would do, or what it last would have."""
    typing, memory, refusal = ctx.desk.editor, ctx.memory, None
    if typing is None or not typing.field.live:
        memory.draft = None
        return ctx, None
    try:
        memory.draft = editor.accepted(replace(ctx, drawing=False), typing)
    except Pending:
        ctx.requests.stale += 1
    except UserError as error:
        refusal = error
    return ctx.on(memory.draft or ctx.desk), refusal


def _fallen_back(ctx: Context) -> tuple[Context, UserError | None]:
    """A State that cannot be fitted stays, for the next key to mend, but the last good one is shown."""
    state, memory = ctx.desk.state, ctx.memory
    if not state.origin.location:
        return ctx, None
    try:
        ctx.need(jobs.check, state.model)
        memory.good = state
    except Pending:
        pass
    except UserError as error:
        good = memory.good if memory.good and memory.good.origin == state.origin else State(state.origin)
        return replace(ctx, fallback=good), error
    return ctx, None


def _formula_and_tabs(ctx: Context, refusal: UserError | None) -> list[Line]:
    desk, look = ctx.desk, ctx.look
    if desk.editor:
        return _editing(ctx, desk.editor, desk.error or refusal)
    formula = shorten(look.spell(desk.state.formula), look.width - 2, middle=True)
    written = Span(f" {formula}", STYLES["heading"]) if formula else Span(" no model yet", STYLES["quiet"])
    if not desk.state.origin.location:
        return [[Span(" Linear regression in the terminal", STYLES["quiet"])], []]
    if desk.lesson and desk.tab == "lesson":
        step = f" step {desk.places[STEP] + 1} of {len(desk.lesson.steps)} "
        title = shorten(look.spell(desk.lesson.title), look.width - len(step) - 4)
        rule = Span("─" * look.width, STYLES["rule"])
        return [
            [written],
            [Span(" "), Span(f" {title} ", STYLES["marked"]), Span(step, STYLES["accent"]), rule],
        ]
    return [[written], *tab_strip(ctx).draw(False)]


def tab_strip(ctx: Context) -> Strip:
    def choose(place: int) -> Desk:
        return ctx.desk.but(tab=tabs.NUMBERED[place], zoomed=False)

    names = [f"{number} {tabs.TABS[name].title}" for number, name in enumerate(tabs.NUMBERED, 1)]
    chosen = tabs.NUMBERED.index(ctx.desk.tab) if ctx.desk.tab in tabs.NUMBERED else None
    return Strip(ctx, ctx.look._replace(height=1), "tabs", names, chosen, choose, 1 + (ctx.look.width > 90))


def _editing(ctx: Context, typing: Editor, error: UserError | None) -> list[Line]:
    """Under the text stand its completions, or else carets under its fault."""
    fault, (start, choices) = None, Completion()
    if error and error.span and error.text == typing.text.strip():
        indent = len(typing.text) - len(typing.text.lstrip())
        fault = error.span[0] + indent, error.span[1] + indent
    line, carets = editor.editor_lines(typing, fault, ctx.look)
    with suppress(Pending, UserError):
        start, choices = editor.completions(ctx, typing)
    word = typing.text[start : typing.at]
    if choices in ((), (word,)) or (fault and ctx.desk.error):
        return [line, carets]
    names = [shorten(ctx.look.spell(choice), 30) for choice in choices[:200]]
    chosen = choices.index(word) if typing.cycle and word in choices[:200] else None
    return [line, *Strip(ctx, ctx.look, "completions", names, chosen, lambda _: ctx.desk).draw(False)]


def _status(
    ctx: Context, real: Desk, refusal: UserError | None, fault: UserError | None, most: int
) -> list[Line]:
    if real.error:
        return status.complaint(real.error, "error", ctx.look, most)
    if refusal and real.editor and real.editor.text:
        return status.complaint(refusal, "note", ctx.look, most)  # half-typed text is no cause for alarm
    if lines := status.prompt(ctx.on(real), most):
        return lines
    if fault:
        undo = " u undoes the change." * bool(real.history.past) or " f edits the formula."
        return status.complaint(UserError(fault.message, fault.hint + undo), "error", ctx.look, most)
    with suppress(Pending, UserError):
        return (
            []
            if real.menu or not tabs.status_height(ctx)
            else status.commentary(ctx, tabs.status_height(ctx))
        )
    return []


def _body(ctx: Context, room: Look, slow: bool, faint: bool) -> list[Line]:
    try:
        bands, focused = tabs.arranged(ctx)
    except Pending:
        return []
    except UserError as error:
        return _notice(error, room)
    marked = len(tabs.focusable(bands)) > 1 and focused is not bands[0][0]
    lines: list[Line] = []
    for band in bands:
        columns = [_pane(pane, pane is focused, marked, slow, faint) for pane in band]
        divider = Span("│", STYLES["rule"]) if band is bands[0] else Span(" ")
        lines += beside(columns, [pane.look.width for pane in band], divider)
    return lines


def _pane(pane: Pane, focused: bool, marked: bool, slow: bool, faint: bool) -> list[Line]:
    stale = pane.ctx.requests.stale
    try:
        lines = pane.draw(focused)
    except Pending:
        lines = []
    except Exception as fault:
        lines = _notice(reported(fault), pane.look) if pane.focusable else []
    if (faint and pane.slot != "variables") or (slow and pane.ctx.requests.stale > stale):
        lines = [restyled(line, "quiet") for line in lines]
    lines = _filled(lines, pane.look.height)
    if focused and marked:
        lines[0] = restyled(fit_line(lines[0], pane.look.width), "cursor")
    return lines


def _notice(error: UserError, look: Look) -> list[Line]:
    inside = look._replace(width=max(1, look.width - 4))
    pointer = [[Span(look.spell(row))] for row in error.pointer(max(1, inside.width - 2))]
    rows = [*paragraph(error.message, inside), *pointer, *paragraph(error.hint, inside)]
    return [[], *([Span("  "), *row] for row in rows)]
