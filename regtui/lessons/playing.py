"""A lesson's steps as blocks: one at a time for the app, or all together as a handout."""

from dataclasses import replace

from regtui.data.columns import Column
from regtui.data.simulations import adjusted, family
from regtui.errors import UserError
from regtui.lessons.files import BUNDLED, Lesson, Step, at_step, read_lesson
from regtui.lessons.sentences import filled
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.views.blocks import Block, Prose, Table
from regtui.views.explorer import true_values
from regtui.views.pictures import Chart, Grid
from regtui.views.registry import VIEWS, Options
from regtui.views.teaching.lesson_views import GUESSES

TOGETHER = ("compare", "glances")  # views of several models at once; any other is repeated for each model


def redrawn(step: Step, state: State) -> Step:
    """The step on the sample now drawn, if `state` is a later draw of the step's own simulation."""
    own = step.state.origin
    if not family(own) or family(own) != family(state.origin):
        return step

    def moved(*states: State) -> tuple[State, ...]:
        return tuple(replace(each, origin=state.origin) if each.origin == own else each for each in states)

    return replace(step, state=moved(step.state)[0], others=moved(*step.others), cited=moved(*step.cited))


def narration(workspace: Workspace, step: Step, options: Options) -> list[Block]:
    models = [workspace.analyse(state) for state in (step.state, *step.others, *step.cited)]
    blocks: list[Block] = [Prose(filled(step.text, models, options))]
    if truth := true_values(models[0]):
        blocks.append(Prose(truth, "note", tight=True))
    return blocks


def exhibit(workspace: Workspace, step: Step, options: Options) -> list[Block]:
    """The step's views, with all its charts sharing one picture."""
    first, *others = (workspace.analyse(state) for state in (step.state, *step.others))
    blocks: list[Block] = []
    for name in step.views:
        if name in TOGETHER:
            blocks += VIEWS[name](first, replace(options, others=tuple(others)))
        else:
            blocks += (block for each in [first, *others] for block in VIEWS[name](each, options))
    blocks = [_trimmed(block, step) if isinstance(block, Table) else block for block in blocks]
    charts = [block for block in blocks if isinstance(block, Chart)]
    if len(charts) < 2:
        return blocks
    shared = charts[0].groups if all(chart.groups in ((), charts[0].groups) for chart in charts) else ()
    grid = Grid([replace(chart, caption="") for chart in charts], 2, groups=shared)
    return [*(block for block in blocks if not isinstance(block, Chart)), grid]


def _trimmed(table: Table, step: Step) -> Table:
    """Without the footer too, as the step's heading says the same."""
    first, names = slice(step.rows if step.rows > 0 else None), list(table.columns)
    names = [names[0], *step.columns] if step.columns and {*step.columns} <= {*names} else names
    columns = {
        name: cells.take(first) if isinstance(cells := table.columns[name], Column) else cells[first]
        for name in names
    }
    return replace(table, columns=columns, footer=table.footer if "contrast" in step.views else ())


def checked(workspace: Workspace, name: str) -> Lesson:
    """The lesson, once every step is known to work: a teacher should not meet a fault in front of a class."""
    lesson = read_lesson(name)
    if name not in BUNDLED:
        _pages(workspace, lesson)
    return lesson


def handout(name: str) -> list[Block]:
    lesson = read_lesson(name)
    opening = [Prose(lesson.title, "heading"), *[Prose(lesson.summary, tight=True)] * bool(lesson.summary)]
    return [*opening, *_pages(Workspace(), lesson)]


def _pages(workspace: Workspace, lesson: Lesson) -> list[Block]:
    blocks: list[Block] = []
    for number, step in enumerate(lesson.steps, 1):
        options = replace(step.options, guess=2 * GUESSES)  # on paper, the whole curve is already traced
        try:
            if step.knob:
                adjusted(step.state.origin, step.knob)
            blocks += [Prose(f"Step {number}", "heading"), Prose(step.state.command(), "code", tight=True)]
            blocks += [*narration(workspace, step, step.options), *exhibit(workspace, step, options)]
        except UserError as error:
            raise at_step(error, lesson.name, number) from None
    return blocks
