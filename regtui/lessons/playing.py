"""A lesson's steps as words and blocks: one at a time for the app, or all together as a handout."""

from dataclasses import replace
from functools import partial

from regtui.data.columns import Column
from regtui.data.simulations import adjusted
from regtui.errors import UserError
from regtui.lessons.files import BUNDLED, at_step, read_lesson
from regtui.lessons.markup import Paragraph, paragraphs
from regtui.lessons.sentences import written
from regtui.lessons.steps import Lesson, Play, Slide, Step
from regtui.session.analysis import Analysis
from regtui.session.workspace import Workspace
from regtui.views.blocks import Block, Prose, Table
from regtui.views.explorer.verdict import true_values
from regtui.views.pictures import Chart, Direction, Grid, Layer, extent, share_axes
from regtui.views.registry import VIEWS, Options
from regtui.views.teaching.guessing import Guess, guessed
from regtui.views.teaching.moving import Moves, moved
from regtui.views.teaching.redrawing import Draws, covering, redrawn

TOGETHER = ("compare", "glances", "errors")  # views of several models; any other is repeated for each model
PLAYED = ("fit", "guess", "coverage")  # the sandbox's picture takes the place of these


def said(workspace: Workspace, step: Step, part: str) -> list[Paragraph]:
    """The step's text, ask, answer or invitation, with its figures filled in."""
    slide = step.shown(answered=part == "answer")
    models = [workspace.analyse(state) for state in (slide.state, *slide.others, *slide.cited)]
    found = paragraphs(getattr(step, part), partial(written, models, slide), step.markdown)
    label = {"ask": "Q:", "answer": "A:"}.get(part)
    return [*found[0].labelled(label), *found[1:]] if found and label else found


def truth_of(workspace: Workspace, step: Step, answered: bool) -> str:
    """A simulation's equation, unless it would give an answer away, is drawn, or may no longer hold."""
    slide = step.shown(answered)
    if (step.ask and not answered) or (step.markdown and slide.play) or slide.state.let:
        return ""
    return true_values(workspace.analyse(slide.state))


def played(analysis: Analysis, options: Options, play: Play) -> list[Block]:
    match play:
        case Moves():
            return moved(analysis, options, play)
        case Guess():
            return guessed(analysis, options, play)
        case Draws():
            return redrawn(analysis, options, play)
    return covering(analysis, play.count)


def exhibit(workspace: Workspace, slide: Slide) -> list[Block]:
    """The slide's views, with all its charts sharing one picture."""
    first, *others = (workspace.analyse(state) for state in (slide.state, *slide.others))
    blocks: list[Block] = []
    for name in slide.views:
        if slide.play and name in PLAYED:
            blocks += played(first, slide.options, slide.play)
        elif name in TOGETHER:
            blocks += VIEWS[name](first, replace(slide.options, others=tuple(others)))
        else:
            blocks += _of_each_model(name, [first, *others], slide.options)
    blocks = [_trimmed(block, slide) if isinstance(block, Table) else block for block in blocks]
    charts = [block for block in blocks if isinstance(block, Chart)]
    if len(charts) < 2:
        return blocks
    shared = all(chart.groups in ((), charts[0].groups) for chart in charts)
    grid = Grid([replace(chart, caption="") for chart in charts], 2)
    if shared:
        grid = replace(grid, groups=charts[0].groups, grouping=charts[0].grouping)
    return [*(block for block in blocks if not isinstance(block, Chart)), grid]


def _of_each_model(view: str, models: list[Analysis], options: Options) -> list[Block]:
    """Charts are told apart by their models' names, and share their axes if those are alike in size."""
    shown = [VIEWS[view](model, options) for model in models]
    charts = [blocks[0] for blocks in shown if len(blocks) == 1 and isinstance(blocks[0], Chart)]
    if len(models) == 1 or len(charts) < len(models):
        return [block for blocks in shown for block in blocks]
    if len(charts) > 2:
        charts = [replace(chart, layers=list(filter(_is_essential, chart.layers))) for chart in charts]
    if options.labels or len({chart.title for chart in charts}) < len(charts):
        names = options.labels or [model.state.formula for model in models]
        charts = [replace(chart, title=name) for chart, name in zip(charts, names, strict=True)]
    directions: list[Direction] = ["x", "y"]
    return [*share_axes(charts, [each for each in directions if _alike(charts, each)])]


def _is_essential(layer: Layer) -> bool:
    """In a small panel, a smooth and the names of the farthest rows would bury the points."""
    return getattr(layer, "role", "") not in ("smooth", "extreme")


def _alike(charts: list[Chart], direction: Direction) -> bool:
    """Whether each would fill a fair part of a shared axis. Other units or a logarithm would not."""
    ends = [found for chart in charts if (found := extent(chart, direction))]
    if not ends or len({chart.axis(direction).base for chart in charts}) > 1:
        return False
    low, high = min(low for low, _ in ends), max(high for _, high in ends)
    overlap = min(high for _, high in ends) - max(low for low, _ in ends)
    return overlap >= (high - low) / 3


def _trimmed(table: Table, slide: Slide) -> Table:
    """Without the footer too, as the step's heading says the same."""
    first, names = slice(slide.rows if slide.rows > 0 else None), list(table.columns)
    names = [names[0], *slide.columns] if slide.columns and {*slide.columns} <= {*names} else names
    columns = {
        name: cells.take(first) if isinstance(cells := table.columns[name], Column) else cells[first]
        for name in names
    }
    footer = table.footer if "contrast" in slide.views else ()
    return replace(table, columns=columns, footer=footer, batches=None)


def checked(workspace: Workspace, name: str, seed: int | None = None) -> Lesson:
    """The lesson, once every step is known to work: a teacher should not meet a fault in front of a class."""
    lesson = read_lesson(name).seeded(seed)
    if name not in BUNDLED:
        _pages(workspace, lesson, answers=True)
    return lesson


def handout(name: str, answers: bool = False, seed: int | None = None) -> list[Block]:
    """The student's sheet; or, with `answers`, the teacher's."""
    workspace = Workspace()
    lesson = checked(workspace, name, seed)
    facts = [lesson.summary, "" if seed is None else f"Seed {seed}", "With answers" if answers else ""]
    blocks: list[Block] = [Prose(lesson.title, "heading")]
    blocks += [Prose(fact, tight=True) for fact in facts if fact]
    return [*blocks, *_pages(workspace, lesson, answers)]


def _pages(workspace: Workspace, lesson: Lesson, answers: bool) -> list[Block]:
    blocks: list[Block] = []
    for number, step in enumerate(lesson.steps, 1):
        try:
            blocks += [Prose(f"Step {number}", "heading"), *_page(workspace, step, answers)]
        except UserError as error:
            raise at_step(error, lesson.name, number) from None
    return blocks


def _page(workspace: Workspace, step: Step, answers: bool) -> list[Block]:
    def prose(*parts: str) -> list[Block]:
        return [paragraph.prose() for part in parts for paragraph in said(workspace, step, part)]

    def noted(answered: bool) -> list[Block]:
        truth = truth_of(workspace, step, answered)
        return [Prose(truth, "note", tight=True)] if truth else []

    if step.knob:
        adjusted(step.slide.state.origin, step.knob)
    said(workspace, step, "invitation")  # it is not printed, but a fault in it must be found now
    slide = step.slide
    if isinstance(slide.play, Guess) and not step.ask:  # on paper, nobody can go on to the best line
        slide = replace(slide, play=replace(slide.play, revealed=True))
    blocks = [Prose(slide.state.command(), "code", tight=True), *prose("text"), *noted(False)]
    blocks += [*exhibit(workspace, slide), *prose("ask")]
    if answers and step.answer:
        blocks += [*prose("answer"), *noted(True)]
        if step.revealed != step.slide:
            blocks += exhibit(workspace, step.revealed)
    return blocks
