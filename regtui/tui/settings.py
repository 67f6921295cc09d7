"""The parts of a State that are typed or picked: formula, filter, weights, colours, contrast, and errors."""

from dataclasses import replace
from functools import partial

from regtui.errors import UserError
from regtui.model.inference.error_kind import PLAIN_KINDS
from regtui.session.state import State
from regtui.tui import completion, jobs
from regtui.tui.context import Context, require_model
from regtui.tui.desk import Desk, Field, Item, Menu

PROMPTS = {
    "formula": ("formula:", "As in R: y ~ x + g, or log(y) ~ x * g, or y ~ ns(x, 3)."),
    "where": ("rows where:", 'Such as year >= 2000 & region == "North". Empty keeps every row.'),
    "weights": ("weights:", "Each row's precision, such as n or 1/se^2. Empty for none."),
    "by": ("colour by:", "A column or a test, such as x > 50. Empty for the model's first factor."),
    "contrast": ("test:", "Such as gB = gC, or x = 1. Several, parted by ';', are also tested jointly."),
}
ERRORS = dict(
    zip(
        PLAIN_KINDS,
        (
            "every row has the same variance",
            "robust to unequal variance: White's",
            "robust, scaled by n/(n - k), as in Stata",
            "robust, allowing for leverage",
            "robust, and the safest in small samples",
        ),
        strict=True,
    )
)


def _works(ctx: Context, state: State) -> bool:
    try:
        ctx.need(jobs.check, state.model)
    except UserError:
        return False
    return True


def _set(setting: str, pattern: str, ctx: Context, text: str) -> Desk:
    before = ctx.desk.state
    state = replace(before, **{setting: pattern.format(text.strip())})  # type: ignore[arg-type]
    try:
        ctx.need(jobs.check, state.model)
    except UserError:
        # A model that is already broken may need two changes to mend it, so each is judged alone.
        if setting not in ("where", "weights") or _works(ctx, before):
            raise
        ctx.need(jobs.check, replace(state.model, formula=""))
    if setting in ("weights", "by", "contrast"):
        ctx.need(jobs.check, state if setting != "weights" else replace(state, formula=""), setting)
    return ctx.desk.changed(state)


def edit(setting: str, ctx: Context) -> Desk:
    desk, complete = ctx.desk, completion.expressions
    ctx.names  # noqa: B018 (there must be data)
    if setting == "contrast":
        require_model(desk.state)
        desk, complete = desk.but(tab="summary").placed("summary", 0), completion.coefficients
    field = Field(*PROMPTS[setting], partial(_set, setting, "{}"), complete, live=True)
    return desk.editing(field, getattr(desk.state, setting))


def choose_errors(ctx: Context) -> Desk:
    def plain(kind: str, ctx: Context) -> Desk:
        return _set("se", "{}", ctx, kind)

    def cluster(ctx: Context) -> Desk:
        help = "The column whose groups are independent of each other. Tab lists the columns."
        accept = partial(_set, "se", "cluster:{}")
        return ctx.desk.editing(Field("cluster by:", help, accept, completion.expressions, live=True))

    def serial(ctx: Context) -> Desk:
        usual = ctx.need(jobs.lags, ctx.desk.state.model)
        help = f"How many rows apart errors may still be related. Enter alone takes the usual {usual}."

        def accept(ctx: Context, text: str) -> Desk:
            return _set("se", "HAC:{}", ctx, text.strip() or str(usual))

        return ctx.desk.editing(Field("lags:", help, accept, live=True))

    def level(ctx: Context) -> Desk:
        help = f"Of every interval and band, such as 0.9 or 99%. It is now {ctx.desk.state.level:g}."
        return ctx.desk.editing(Field("confidence level:", help, _set_level))

    require_model(ctx.desk.state)
    items = (
        *(Item(kind, meaning, partial(plain, kind)) for kind, meaning in ERRORS.items()),
        Item("cluster", "rows in one group may be related", cluster),
        Item("HAC", "Newey–West: rows near each other in the file may be related", serial),
        Item("level", "change the confidence level", level),
    )
    now = ctx.desk.state.se.partition(":")[0].strip().lower()
    cursor = next((place for place, item in enumerate(items) if item.label.lower() == now), 0)
    return ctx.desk.but(menu=Menu("Standard errors", items, cursor))


def _set_level(ctx: Context, text: str) -> Desk:
    try:
        level = float(text.strip().removesuffix("%"))
    except ValueError:
        level = 0
    level = round(level / 100, 12) if level > 1 else level
    if not 0 < level < 1:
        raise UserError("The level must lie between 0 and 1.", "For 95%, type 0.95.")
    return ctx.desk.changed(replace(ctx.desk.state, level=level))
