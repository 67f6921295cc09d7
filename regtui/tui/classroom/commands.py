"""The classroom's part of the table of commands."""

from collections.abc import Callable
from functools import partial

from regtui.data.simulations import family
from regtui.tui.classroom import playing, sandbox
from regtui.tui.classroom.playing import LessonTab, turn
from regtui.tui.classroom.sandbox import SandboxTab, play_of
from regtui.tui.classroom.stage import Stage
from regtui.tui.command import Command, each, one
from regtui.tui.screens.main import MainScreen
from regtui.tui.tabs.results import MathsTab, PredictTab
from regtui.views.teaching.guessing import Guess
from regtui.views.teaching.moving import Moves
from regtui.views.teaching.redrawing import Draws

DIRECTIONS = ((0, 1), (0, -1), (-1, 0), (1, 0))


def in_lesson(main: MainScreen) -> bool:
    return bool(main.ui.lesson) and not isinstance(main.tab, MathsTab)


def presenting(main: MainScreen) -> bool:
    return isinstance(main.tab, LessonTab)


def playing_at(*kinds: type) -> Callable[[MainScreen], bool]:
    return lambda main: isinstance(play_of(main), kinds)


def in_sandbox(main: MainScreen) -> bool:
    return isinstance(main.tab, SandboxTab) or has_played(main)


def has_played(main: MainScreen) -> bool:
    return isinstance(main.pane, Stage) and main.pane.touched


def shows_histogram(main: MainScreen) -> bool:
    return isinstance(main.tab, LessonTab) and main.tab.shows_histogram


def simulating(main: MainScreen) -> bool:
    return bool(family(main.ui.state.origin)) and not isinstance(main.tab, PredictTab)


def presenting_simulation(main: MainScreen) -> bool:
    return presenting(main) and simulating(main)


def _by_play(kind: type, field: str, yes: str, no: str) -> Callable[[MainScreen], str]:
    """A hint that depends on a switch of what is being played."""
    return lambda main: yes if isinstance(play := play_of(main), kind) and getattr(play, field) else no


def _tilt_hint(main: MainScreen) -> str:
    return "" if main.ui.state.formula.partition("~")[2].strip() == "1" else "- tilt"


def _lesson_hint(main: MainScreen) -> str:
    return "leave" if presenting(main) else "lesson"


moving, guessing = playing_at(Moves), playing_at(Guess)
forward, back = partial(turn, 1), partial(turn, -1)

# Where several could take a key, the first does.
COMMANDS = (
    one("m", sandbox.pick_up, "what if: move the point", _by_play(Moves, "held", "put down", "move point")),
    each(
        "up down left right",
        sandbox.arrow,
        DIRECTIONS,
        "move it {up|down|left|right}",
        _by_play(Moves, "held", "↓ ← → move", "↓ ← → choose"),
        when=moving,
    ),
    one("enter", sandbox.pick_up, "pick it up, or put it down", when=moving),
    one("a", sandbox.add_point, "add a point", "add", when=moving),
    one("x", sandbox.remove_point, "remove the point", "remove", when=moving),
    one("Y", sandbox.start_guess, "guess the line yourself", "guess"),
    each(
        "up down",
        partial(sandbox.move_guess, "height"),
        (1, -1),
        "{raise|lower} the guess",
        "↓ height",
        when=guessing,
    ),
    each(
        "+ -", partial(sandbox.move_guess, "slope"), (1, -1), "tilt it {up|down}", _tilt_hint, when=guessing
    ),
    one(
        "enter",
        sandbox.reveal_best,
        "show the best line",
        _by_play(Guess, "revealed", "hide the best", "the best"),
        when=guessing,
    ),
    each("d D", sandbox.draw_again, (1, 1000), "draw {again|1,000 times}", "{draw|draw many}"),
    one(
        "s",
        sandbox.shuffle,
        "shuffle the response instead",
        _by_play(Draws, "shuffled", "resample", "shuffle"),
        when=playing_at(Draws),
    ),
    one("u", sandbox.undo, "undo in the sandbox", "undo", when=has_played),
    one("escape", sandbox.leave, "leave the sandbox", "real fit", when=in_sandbox),
    one("p", sandbox.refuse_pin, "a what-if is never pinned", when=playing_at(Moves, Guess, Draws)),
    Command(("space", "right", "pagedown"), (forward,) * 3, "lesson: go on", playing.next_hint, presenting),
    Command(("left", "pageup"), (back,) * 2, "lesson: go back", "back", presenting),
    each("] [", turn, (1, -1), "from any tab, go {on|back}", "{next|back}", when=in_lesson),
    one("C", playing.list_steps, "list the lesson's steps", "steps", when=lambda main: bool(main.ui.lesson)),
    one("L", playing.leave_or_rejoin, "leave or rejoin the lesson", _lesson_hint),
    each("+ -", playing.change_bins, (1, -1), "{more|fewer} bins", "{more bins|fewer}", when=shows_histogram),
    each(
        "+ -", playing.turn_knob, (1, -1), "{raise|lower} the true value", playing.knob_hint, when=simulating
    ),
    one("enter", playing.type_knob, "type the true value", when=presenting_simulation),
)
