"""The parts of a State that are typed or picked: formula, filter, weights, new columns, time, errors."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from regtui.errors import UserError
from regtui.formula.naming import expression_in
from regtui.formula.syntax import Name
from regtui.model.diagnostics.name_hints import sounds_like_a_time, sounds_like_a_unit
from regtui.model.inference.covariance import usual_lags
from regtui.model.inference.error_kind import PLAIN_KINDS
from regtui.session.settings import SETTINGS
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.tui import completion, jobs
from regtui.tui.actions import offers
from regtui.tui.jobs import Analysed
from regtui.tui.replies import Completion, Eventually, Item, Menu, Preview, Question, Reply
from regtui.tui.screens.main import MainScreen
from regtui.tui.tabs.results import SummaryTab
from regtui.tui.ui_state import UiState, require_model
from regtui.views.charts.plotting import grouping
from regtui.views.explorer.variables import column_preview
from regtui.views.registry import VIEWS

PROMPTS = {
    "formula": ("formula:", "As in R: y ~ x + g, or log(y) ~ x * g, or y ~ x | firm + year."),
    "where": ("rows where:", 'Such as year >= 2000 & region == "North". Empty keeps every row.'),
    "weights": ("weights:", "Each row's precision, such as n or 1/se^2. Empty for none."),
    "counts": ("counts:", "The column that says how many times each row was seen. Empty for none."),
    "by": ("colour by:", "A column or a test, such as x > 50. Empty for the model's first factor."),
    "contrast": ("test:", "Such as gB = gC, or x = 1. Several, parted by ';', are also tested jointly."),
}
MEANINGS = (
    "every row has the same variance",
    "robust to unequal variance: White's",
    "robust, scaled by n/(n - k), as in Stata",
    "robust, allowing for leverage",
    "robust, and the safest in small samples",
)


def check_shown(workspace: Workspace, state: State, setting: str) -> None:
    """Raise what is wrong with a setting that a fit would not look at."""
    analysis = workspace.analyse(state)
    if setting == "by":
        grouping(analysis, analysis.sample())
    elif setting == "contrast" and state.contrast:
        VIEWS["contrast"](analysis)
    elif setting in ("weights", "counts") and getattr(state, setting) and not state.formula:
        analysis.sample(expression_in(getattr(state, setting), analysis.source))


async def _works(ui: UiState, state: State) -> bool:
    try:
        await ui.try_out(state)
    except UserError:
        return False
    return True


async def _checked(ui: UiState, state: State, setting: str) -> State:
    try:
        await ui.try_out(state)
    except UserError:
        # A model that is already broken may need two changes to mend it, so each is judged alone.
        if setting in ("formula", "se") or await _works(ui, ui.state):
            raise
        await ui.try_out(jobs.without_model(state))
        await ui.need(check_shown, replace(jobs.without_model(state), by=state.by), setting)
    else:
        await ui.need(check_shown, state, setting)
    return state


def question(
    main: MainScreen,
    setting: str,
    prompts: tuple[str, str],
    state_of: Callable[[str], State],
    text: str = "",
    complete: Callable[[str], Awaitable[Completion]] | None = None,
) -> Question:
    """An editor that shows the model as it is typed, and keeps it as one step if it can be fitted."""
    ui = main.ui

    async def preview(text: str) -> Preview:
        return Preview(await _checked(ui, state_of(text.strip()), setting))

    async def accept(text: str) -> Reply:
        main.accepted = state = state_of(text.strip())
        main.save()  # now, since a fit may be long
        try:
            ui.change(await _checked(ui, state, setting))
        except UserError as error:
            if not error.remedies:
                raise
            ui.change(state)
            return offers.ways_out(error, partial(offers.apply, ui))
        finally:
            main.accepted = None
        return None

    return Question(*prompts, accept, text, complete or partial(completion.expressions, ui), preview)


async def edit(setting: str, main: MainScreen) -> Reply:
    ui, complete = main.ui, None
    await ui.opened(State(ui.state.origin))
    if setting == "contrast":
        require_model(ui.state)
        (await main.show(SummaryTab)).current.scroll_to_line(0)
        complete = partial(completion.coefficients, ui)

    def state_of(text: str) -> State:
        return replace(ui.state, **{setting: text})  # type: ignore[arg-type]

    return question(main, setting, PROMPTS[setting], state_of, getattr(ui.state, setting), complete)


async def define_column(main: MainScreen) -> Reply:
    """On a column that was made here, its definition is there to edit."""
    ui, before = main.ui, main.ui.state
    await ui.opened(State(before.origin))
    subject = await main.pane.subject() if main.tab.lists_variables else None
    places = [place for place, (name, _) in enumerate(before.let) if name == subject]
    old = before.let[places[-1]] if places else None

    def placed(text: str) -> tuple[State, int]:
        """With the new definition, and where it stands. It replaces the one shown if it keeps the name."""
        lets = list(before.let)
        if old and not text.strip():
            del lets[places[-1]]
            return replace(before, let=tuple(lets)), -1
        new = SETTINGS["let"].read(text)
        place = places[-1] if old and new[0] == old[0] else len(lets)
        lets[place : place + 1] = [new]
        return replace(before, let=tuple(lets)), place

    async def preview(text: str) -> Preview:
        state, place = placed(text)
        if place < 0:
            await ui.opened(state)
            return Preview(before, f"Enter removes {subject}.")
        earlier = jobs.data_of(replace(state, let=state.let[:place]))
        values = await ui.quick(Analysed(column_preview), earlier, *state.let[place])
        await ui.opened(state)
        return Preview(before, values)

    async def accept(text: str) -> Reply:
        await preview(text)
        state, place = placed(text)
        ui.change(state)
        if place >= 0 and main.tab.lists_variables:
            await main.pane.find(state.let[place][0], again=False)
        return None

    text = SETTINGS["let"].write((old,))[0] if old else ""
    help = "NAME = EXPRESSION, such as ratio = debt / equity, or old = age > 65."
    return Question("new column:", help, accept, text, partial(completion.expressions, ui), preview)


async def stack(main: MainScreen) -> Reply:
    """The columns and rows are new, so the model starts afresh."""
    ui, origin = main.ui, main.ui.state.origin
    unstacked = State(replace(origin, stack=()))
    names = await ui.names(unstacked)

    async def accept(text: str) -> Reply:
        state = unstacked.with_option("stack", text)
        await ui.opened(state)
        ui.change(state)
        return "Those columns are now name and value. u undoes this." if state.origin.stack else None

    async def complete(text: str) -> Completion:
        word = text.rpartition(",")[2].lstrip()
        return Completion(len(text) - len(word), tuple(name for name in names if name.startswith(word)))

    help = "The columns to turn into name and value, such as before,after. Empty for none."
    return Question("stack:", help, accept, ",".join(origin.stack), complete)


async def choose_time(main: MainScreen) -> Reply:
    return await time_menu(main.ui, main.ui.state)


async def time_menu(ui: UiState, state: State) -> Menu:
    """The time, and then the unit. Together with whatever else is new in `state`, they are one step."""
    names = await ui.names()

    async def declare(time: str, unit: str) -> Reply:
        chosen = replace(state, time=time, unit=unit)
        said = await ui.quick(jobs.timeline, jobs.data_of(chosen))
        ui.change(chosen)
        return said

    def columns(
        act: Callable[[str], Eventually], none: Item, now: str, likely: Callable[[str], bool]
    ) -> tuple[list[Item], int]:
        written = [str(Name(name)) for name in names]
        items = [
            none,
            *(Item(name, "", partial(act, text)) for name, text in zip(names, written, strict=True)),
        ]
        guesses = [place for place, name in enumerate(names, 1) if likely(name)]
        return items, written.index(now) + 1 if now in written else next(iter(guesses), 0)

    def unit_menu(time: str) -> Menu:
        none = Item("(none)", "the data is one series", partial(declare, time, ""))
        return Menu(
            "What is followed through time?",
            *columns(partial(declare, time), none, state.unit, sounds_like_a_unit),
        )

    none = Item("(none)", "the rows have no order", partial(declare, "", ""))
    return Menu("Which column is the time?", *columns(unit_menu, none, state.time, sounds_like_a_time))


def lags(workspace: Workspace, state: State) -> int:
    return usual_lags(len(workspace.analyse(state).selection))


def choose_errors(main: MainScreen) -> Reply:
    ui = main.ui
    require_model(ui.state)
    kind, _, argument = (part.strip() for part in ui.state.se.partition(":"))

    async def plain(kind: str) -> None:
        ui.change(await _checked(ui, replace(ui.state, se=kind), "se"))

    def clustered(text: str) -> State:
        if not text:
            raise UserError("Type the column to cluster by.", "Tab lists the columns.")
        return replace(ui.state, se=f"cluster:{text}")

    def cluster() -> Question:
        help = "A column, such as firm. firm + year clusters both ways, and firm^year on their pairs."
        text = argument if kind == "cluster" else ""
        return question(main, "se", ("cluster by:", help), clustered, text)

    async def serial() -> Question:
        usual = await ui.need(lags, jobs.without_model(ui.state))
        help = f"How many periods apart errors may still be related. Enter alone takes the usual {usual}."
        return question(
            main, "se", ("lags:", help), lambda text: replace(ui.state, se=f"HAC:{text or usual}")
        )

    def level() -> Question:
        help = f"Of every interval and band, such as 0.9 or 99%. It is now {ui.state.level:g}."
        return Question("confidence level:", help, partial(_set_level, ui))

    items = (
        *(
            Item(name, meaning, partial(plain, name))
            for name, meaning in zip(PLAIN_KINDS, MEANINGS, strict=True)
        ),
        Item("cluster", "rows in one group may be related", cluster),
        Item("HAC", "Newey–West: rows near in time may be related", serial),
        Item("level", "change the confidence level", level),
    )
    cursor = next((place for place, item in enumerate(items) if item.label.lower() == kind.lower()), 0)
    return Menu("Standard errors", items, cursor)


def _set_level(ui: UiState, text: str) -> None:
    """Here, 95 will do for 95%."""
    with suppress(ValueError):
        text = f"{text.strip()}%" if float(text) > 1 else text
    ui.change(ui.state.with_option("level", text))
