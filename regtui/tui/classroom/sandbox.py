"""The sandbox's keys. They work on a lesson's stage, and from any other fit chart they open one."""

from dataclasses import replace
from typing import Literal, TypeVar

from regtui.data.simulations import is_simulation, reseeded
from regtui.errors import UserError
from regtui.lessons.steps import Play, Slide
from regtui.session.analysis import Analysis
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.tui.classroom.stage import Stage, StageTab
from regtui.tui.screens.main import MainScreen
from regtui.tui.tabs.base import TabBody
from regtui.tui.ui_state import UiState, require_model
from regtui.tui.widgets.chart import ChartPane
from regtui.views.registry import Options
from regtui.views.teaching import moving
from regtui.views.teaching.guessing import Guess
from regtui.views.teaching.moving import Moves
from regtui.views.teaching.redrawing import MOST_DRAWS, MOST_INTERVALS, Draws, Intervals

Kind = TypeVar("Kind", bound=Play)

MANY_INTERVALS = 100  # a thousand could not be told apart


class SandboxTab(StageTab):
    def __init__(self, ui: UiState) -> None:
        self.stage = Stage(ui)
        super().__init__(ui, self.stage)
        self.came_from: type[TabBody] = SandboxTab

    def hints(self) -> list[str]:
        return ["escape", *hints(self.stage.play), "u"]

    async def draw_at_once(self, state: State) -> None:
        self.show_title("Sandbox", "", what_if=True)


def hints(play: Play | None) -> list[str]:
    match play:
        case Moves():
            return ["up", "m", "a", "x"]
        case Guess():
            return ["up", "+", "enter"]
        case Draws():
            return ["d", "D", "s"]
    return ["d", "D"] if play else []


def play_of(main: MainScreen) -> Play | None:
    return main.pane.play if isinstance(main.pane, Stage) else None


def _now(main: MainScreen, kind: type[Kind]) -> tuple[Stage, Kind]:
    stage, play = main.pane, play_of(main)
    assert isinstance(stage, Stage) and isinstance(play, kind)
    return stage, play


def _fit_chart(main: MainScreen) -> ChartPane | None:
    panes = (pane for pane in (main.pane, *main.tab.shown) if isinstance(pane, ChartPane))
    return next((pane for pane in panes if pane.kind == "fit"), None)


async def _stage(main: MainScreen) -> Stage:
    """The one on show, or else the sandbox's, set to the fit chart's predictor."""
    require_model(main.ui.state)
    if isinstance(main.pane, Stage):
        return main.pane
    tab, chart = await main.tab_of(SandboxTab), _fit_chart(main)
    tab.came_from = type(main.tab)
    tab.stage.begin(Slide(main.ui.state, options=Options(x=chart.x if chart else "")))
    return tab.stage


async def _open(main: MainScreen, stage: Stage, play: Play) -> None:
    await stage.go_on_to(play)
    if stage is not main.pane:
        await main.show(SandboxTab)


async def leave(main: MainScreen) -> None:
    stage = main.pane
    assert isinstance(stage, Stage)
    stage.begin(stage.slide)
    if isinstance(main.tab, SandboxTab):
        await main.show(main.tab.came_from)


async def undo(main: MainScreen) -> None:
    assert isinstance(main.pane, Stage)
    main.pane.undo()
    if not main.pane.touched:
        await leave(main)


def refuse_pin(main: MainScreen) -> None:
    raise UserError("This is a what-if, so it cannot be pinned.", "The numbered tabs have the real fit.")


# Moving points


def _picked_up(workspace: Workspace, slide: Slide) -> Moves:
    return moving.first_moves(workspace.analyse(slide.state), slide.options)


async def pick_up(main: MainScreen) -> None:
    """Or put down the point in hand."""
    stage = await _stage(main)
    if isinstance(play := stage.play, Moves):
        await stage.go_on_to(replace(play, held=not play.held), "move")
    else:
        await _open(main, stage, await main.ui.need(_picked_up, stage.slide_of(main.ui.state)))


def _nudged(analysis: Analysis, options: Options, moves: Moves, across: float, up: float) -> Moves:
    point = moving.point_under_cursor(analysis, options, moves)
    return moving.taken_to(analysis, options, moves, point.x + across, point.y + up)


async def arrow(direction: tuple[int, int], main: MainScreen) -> None:
    """Move the point in hand by one cell, or else go to the next point."""
    stage, moves = _now(main, Moves)
    across, up = direction
    await stage.ready()
    if not moves.held:
        await stage.edit(moving.with_cursor_moved, across or up, gesture="choose")
    elif stage.drawing.panels:
        width, height = stage.drawing.panels[0].step
        await stage.edit(_nudged, across * width, up * height, gesture="move")


async def add_point(main: MainScreen) -> None:
    await _now(main, Moves)[0].edit(moving.with_added)


async def remove_point(main: MainScreen) -> None:
    await _now(main, Moves)[0].edit(moving.with_removed)


# Guessing the line


async def start_guess(main: MainScreen) -> None:
    await _open(main, await _stage(main), Guess())


async def move_guess(part: Literal["height", "slope"], step: int, main: MainScreen) -> None:
    stage, guess = _now(main, Guess)
    if not (await main.ui.formula()).terms:
        part = "height"
    await stage.go_on_to(guess.with_part(part, getattr(guess, part) + step), part)


async def reveal_best(main: MainScreen) -> None:
    stage, guess = _now(main, Guess)
    await stage.go_on_to(replace(guess, revealed=not guess.revealed))


# Drawing again


def _shows_fit_alone(main: MainScreen) -> bool:
    if isinstance(main.pane, Stage):
        slide = main.pane.slide_of(main.ui.state)
        return bool(slide.play) or (slide.views in (("fit",), ("truth",)) and not slide.others)
    return _fit_chart(main) is not None


async def draw_again(more: int, main: MainScreen) -> None:
    """On a simulation, any other picture shows the next sample in place of this one."""
    ui = main.ui
    await main.catch_up()
    if more == 1 and is_simulation(ui.state.origin) and not _shows_fit_alone(main):
        ui.change(replace(ui.state, origin=reseeded(ui.state.origin, 1), excluded=frozenset(), stamp=""))
        return
    stage = await _stage(main)
    play = stage.play
    if isinstance(play, Intervals):
        play = Intervals(_within(play.count, min(more, MANY_INTERVALS), MOST_INTERVALS))
    else:
        play = play if isinstance(play, Draws) else Draws()
        play = replace(play, count=_within(play.count, more, MOST_DRAWS))
    await _open(main, stage, play)


def _within(count: int, more: int, most: int) -> int:
    if count >= most:
        raise UserError(f"That is the most that can be drawn here: {most:,}.")
    return min(count + more, most)


async def shuffle(main: MainScreen) -> None:
    stage, draws = _now(main, Draws)
    await stage.go_on_to(Draws(1, not draws.shuffled))
