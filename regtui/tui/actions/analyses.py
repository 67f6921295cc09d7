"""Commands of the palette whose results have no tab of their own: means, anova, validate, step, scores."""

from dataclasses import replace
from functools import partial
from typing import Any

from regtui.data.reshaping.new_rows import origin_like
from regtui.errors import UserError
from regtui.session.state import State
from regtui.session.workspace import Workspace
from regtui.tui import completion
from regtui.tui.jobs import Analysed
from regtui.tui.replies import Action, Item, Menu, Question, Reply
from regtui.tui.screens.main import MainScreen
from regtui.tui.tabs.results import ResultTab, ScoresTab
from regtui.tui.ui_state import require_model
from regtui.tui.worker import job
from regtui.views.blocks import Block
from regtui.views.dials import predictor_levels
from regtui.views.registry import VIEWS, Options
from regtui.views.tables import validation


async def present(main: MainScreen, name: str, options: Options, more: Action | None = None) -> None:
    """The view is worked out first, so that a refusal leaves the screen as it was."""
    require_model(main.ui.state)
    await main.ui.need(Analysed(VIEWS[name]), main.ui.state, options)
    (await main.show(ResultTab)).present(lambda state: job(Analysed(VIEWS[name]), state, options), more)


async def means(main: MainScreen) -> Reply:
    require_model(main.ui.state)
    found = await main.ui.need(Analysed(predictor_levels), main.ui.state.model)
    names = [name for name, levels in found.items() if levels]
    if len(names) < 2:  # with none, the view says why
        return await _show_means(main, Options(x=names[0] if names else ""))
    items = [
        Item(name, f"{len(found[name]):,} levels", partial(_show_means, main, Options(x=name)))
        for name in names
    ]
    return Menu("Means of", items)


async def _show_means(main: MainScreen, options: Options) -> Reply:
    await present(main, "means", options, partial(_means_options, main, options))
    return None


async def _means_options(main: MainScreen, now: Options) -> Menu:
    found = await main.ui.need(Analysed(predictor_levels), main.ui.state.model)

    def item(label: str, detail: str, **change: Any) -> Item:
        return Item(label, detail, partial(_show_means, main, replace(now, **change)))

    def controls() -> Menu:
        levels = found.get(now.x, ())
        return Menu(
            "Compare each level with", [item(level, "", versus=level, pairs=False) for level in levels]
        )

    items = [
        item(f"by {name}", "simple effects within it", by_factor=name)
        for name in found
        if name not in (now.x, now.by_factor)
    ]
    if now.by_factor:
        items.append(item("overall", f"not by {now.by_factor}", by_factor=""))
    items.append(Item("versus a control", "each level against one", controls))
    if now.pairs or now.versus:
        items.append(item("means", "the means too", pairs=False, versus=""))
    if not now.pairs:
        items.append(item("pairs", "the differences alone", pairs=True, versus=""))
    if now.adjust == "holm":
        items.append(item("tukey", "adjust p-values and intervals", adjust="tukey"))
    else:
        items.append(item("holm", "adjust p-values only", adjust="holm"))
    if now.average == "equal":
        items.append(
            item("proportional", "weight other factors' levels by their rows", average="proportional")
        )
    else:
        items.append(item("equal", "weight other factors' levels equally", average="equal"))
    return Menu(f"Means of {now.x}", items)


def anova(main: MainScreen) -> Reply:
    kinds = {"I": "each term after those before it", "II": "each term after all that do not contain it"}
    kinds["III"] = "each term after all the others"
    items = [
        Item(
            f"type {numeral}",
            meaning,
            partial(present, main, "anova", Options(type=number), partial(anova, main)),
        )
        for number, (numeral, meaning) in enumerate(kinds.items(), 1)
    ]
    return Menu("Analysis of variance", items)


async def effects(main: MainScreen) -> None:
    await present(main, "effects", Options())


async def validate(main: MainScreen, folds: int | str = 10) -> None:
    def ask() -> Question:
        def accept(text: str) -> Any:
            text = text.strip() or "10"
            return validate(main, int(text) if text.isdecimal() else text)

        help = "How many folds, or the column that gives each row's fold."
        return Question("folds:", help, accept, str(folds), partial(completion.columns, main.ui))

    await present(main, "validate", Options(folds=folds), ask)


def step(main: MainScreen) -> Reply:
    ui = main.ui
    require_model(ui.state)

    async def select(criterion: str) -> Reply:
        whole, options = ui.state, Options(criterion=criterion)
        path = job(Analysed(VIEWS["step"]), whole, options)
        await ui.worker.result(path)
        ui.change(await ui.need(Analysed(validation.selected), whole, criterion))
        (await main.show(ResultTab)).present(lambda _: path)
        return "The model in hand is now the one selected. u undoes that."

    items = (
        Item("AIC", "keeps more terms; best for prediction", partial(select, "AIC")),
        Item("BIC", "keeps fewer", partial(select, "BIC")),
    )
    return Menu("Select terms by", items)


def scores(workspace: Workspace, state: State, path: str, unseen: str) -> list[Block]:
    analysis = workspace.analyse(state)
    new = workspace.analyse(State(origin_like(analysis.source, path))).source
    return VIEWS["predict"](analysis, Options(new=new, unseen=unseen))


def reread(workspace: Workspace, state: State, path: str) -> None:
    workspace.refresh(origin_like(workspace.analyse(state).source, path))


def score(main: MainScreen) -> Reply:
    ui = main.ui
    require_model(ui.state)

    async def show(path: str, unseen: str) -> Reply:
        await ui.afresh(reread, ui.state, path)
        try:
            await ui.need(scores, ui.state.model, path, unseen)
        except UserError as error:
            if not any(remedy.option == "unseen" for remedy in error.remedies):
                raise
            items = [Item(remedy.label, "", partial(show, path, remedy.value)) for remedy in error.remedies]
            return Menu("Levels that the fit has not seen", items, preface=error.message)
        ui.scored.add(path)
        (await main.show(ScoresTab)).present(lambda state: job(scores, state.model, path, unseen))
        return None

    help = "A file of new rows with the predictors' columns. Tab completes its name."
    return Question("score:", help, lambda text: show(text.strip(), "error"), complete=completion.paths)
