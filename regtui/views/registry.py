"""Every view, once. The command line, the app's tabs, the report and lessons all read this table.

A view is a function (Analysis, Options) -> blocks. It is named here, and imported only when shown,
so that `--help` imports no numpy and a command loads only what it uses.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from regtui.errors import UserError, suggestion
from regtui.session.table_settings import TableSettings

if TYPE_CHECKING:
    from regtui.data.source import Source
    from regtui.session.analysis import Analysis
    from regtui.views.blocks import Block


@dataclass(frozen=True)
class Options:
    """What may be asked of a view beyond the State. Each view reads the few that concern it."""

    x: str = ""  # the predictor in focus
    row: int | None = None  # the selected position in the data, from 0
    segments: bool = False
    bands: bool = True
    small: bool = False  # for little room: leave out what the screen can do without
    folded: bool = False  # show a factor of many levels as one line
    records: bool = False  # for a program to read: one flat table
    type: int = 1
    pairs: bool = False
    hypotheses: tuple[str, ...] = ()
    at: tuple[tuple[str, str], ...] = ()
    new: "Source | None" = None
    interval: str = ""
    others: "tuple[Analysis, ...]" = ()
    labels: tuple[str, ...] = ()
    lang: str = "r"
    table: TableSettings = TableSettings()  # its `keep` and `drop` also serve tidy and the coefficient chart
    raw: bool = False  # the points as they are, not adjusted for the other predictors
    bins: int = 0  # steps finer or, below zero, coarser than a histogram's usual bins
    bin_width: float | None = None
    means: bool = False  # each group's mean, and the pooled line
    squares: bool = False  # a square on each residual
    by_factor: str = ""  # means within each level of this
    adjust: str = "holm"
    average: str = "equal"
    versus: str = ""  # the control level
    folds: int | str = 10  # how many, or a column
    criterion: str = "AIC"
    unseen: str = "error"  # or "missing": what to predict for a level that the fit has not seen


@dataclass(frozen=True)
class View:
    """A `table` is a command. A `check` is one too, and also joins the Summary tab and the report."""

    name: str
    kind: Literal["table", "check", "chart", "teaching"]
    function: str
    purpose: str
    flags: tuple[str, ...] = ()  # the Options that the command line offers
    grouped: str = ""  # the function that stands in when each group is fitted apart

    def __call__(self, analysis: "Analysis", options: Options | None = None) -> "list[Block]":
        function = self.grouped if self.grouped and analysis.state.each else self.function
        module, name = function.rsplit(".", 1)
        body: Callable[[Analysis, Options], list[Block]] = getattr(
            import_module(f"regtui.views.{module}"), name
        )
        return body(analysis, _respelt(options, analysis) if options else Options())


def _respelt(options: Options, analysis: "Analysis") -> Options:
    """With each column's name in the letter case that the data has."""
    from regtui.formula.naming import column_named

    names: dict[str, Any] = {}
    for field in ("x", "by_factor", "folds"):
        if isinstance(name := getattr(options, field), str) and name:
            names[field] = column_named(name, analysis.source)
    return replace(options, **names)


VIEWS = {
    view.name: view
    for view in (
        View(
            "summary",
            "table",
            "tables.summary.summary",
            "R's summary of the fit",
            grouped="tables.several.groups.summary",
        ),
        View(
            "tidy",
            "table",
            "tables.broom.tidy",
            "one row for each coefficient",
            ("terms",),
            "tables.several.groups.tidy",
        ),
        View(
            "glance",
            "table",
            "tables.broom.glance",
            "one row for the whole model",
            grouped="tables.several.groups.glance",
        ),
        View("augment", "table", "tables.broom.augment", "one row for each row of data"),
        View("words", "check", "tables.words.words", "each coefficient in words"),
        View("anova", "check", "tables.checks.anova", "a test of each term", ("type",)),
        View(
            "means",
            "check",
            "tables.effects.means",
            "adjusted means and their differences",
            ("x", "pairs", "means"),
        ),
        View("slopes", "check", "tables.effects.slopes", "slopes within groups", ("x",)),
        View("vif", "check", "tables.checks.vif", "variance inflation of each term"),
        View("tests", "check", "tables.checks.tests", "tests of the residuals"),
        View("contrast", "table", "tables.effects.contrast", "test linear hypotheses", ("hypotheses",)),
        View(
            "predict",
            "table",
            "tables.predictions.predictions",
            "the fit at new values",
            ("at", "new", "interval", "unseen"),
        ),
        View(
            "compare",
            "table",
            "tables.several.compare.compare",
            "models side by side",
            ("others", "table"),
            "tables.several.groups.side_by_side",
        ),
        View("effects", "table", "tables.absorbed.effects", "the absorbed effects"),
        View(
            "validate", "table", "tables.validation.validate", "the error on rows held out", ("folds", "new")
        ),
        View("step", "table", "tables.validation.step", "stepwise selection of terms", ("criterion",)),
        View("maths", "table", "teaching.maths.maths", "the algebra of the fit, step by step"),
        View("code", "table", "code.code", "a script that repeats the fit", ("lang",)),
        View("report", "table", "tables.report.report", "everything on one HTML page"),
        View("describe", "table", "tables.describe.describe", "what was read, column by column"),
        View("clean", "table", "tables.clean.clean", "the table as it was read, as plain CSV"),
        View("fit", "chart", "charts.fit.fit", "the data with the fitted lines"),
        View("residuals", "chart", "charts.residuals.residuals", "residuals against fitted values"),
        View("check", "chart", "charts.check.check", "the four assumptions, each with a verdict"),
        View("qq", "chart", "charts.residuals.qq", "are the residuals normal?"),
        View("scale-location", "chart", "charts.residuals.scale_location", "is their spread constant?"),
        View("cooks", "chart", "charts.residuals.cooks", "Cook's distance of each row"),
        View("leverage", "chart", "charts.residuals.leverage", "residuals against leverage"),
        View("order", "chart", "charts.residuals.order", "residuals in file order"),
        View("residual-vs", "chart", "charts.predictors.residual_vs", "residuals against a predictor"),
        View("added-variable", "chart", "charts.predictors.added_variable", "what one predictor adds"),
        View("component", "chart", "charts.predictors.component", "the shape of one predictor's effect"),
        View("predictor", "chart", "charts.predictors.predictor", "four views of one predictor"),
        View("coefficients", "chart", "charts.estimates.coefficients", "estimates with their intervals"),
        View("interaction", "chart", "charts.estimates.interaction", "means of one factor within another"),
        View("event", "chart", "charts.estimates.event", "an event study along time"),
        View("forest", "chart", "charts.estimates.forest", "the estimate in each group"),
        View("histogram", "chart", "charts.data.histogram", "the residuals, or a column"),
        View("box", "chart", "charts.data.box", "the response within each group"),
        View("bubble", "chart", "charts.data.bubble", "a scatter sized by count"),
        View("pairs", "chart", "charts.data.pairs", "each variable against each other"),
        View("correlation", "chart", "charts.data.correlation", "the correlation matrix"),
        View(
            "guess",
            "teaching",
            "teaching.lesson_views.guess",
            "a guess at the mean or the slope, and its squared error",
        ),
        View("scatter", "teaching", "teaching.lesson_views.scatter", "the points, with no line"),
        View("truth", "teaching", "teaching.lesson_views.true_line", "the fit beside the true line"),
        View("errors", "teaching", "teaching.lesson_views.errors", "each model's fitted and held-out error"),
        View("loess", "teaching", "teaching.lesson_views.loess", "a smooth curve beside the line"),
        View("glances", "teaching", "teaching.lesson_views.glances", "one line for each of several models"),
        View("design", "teaching", "teaching.lesson_views.design", "the distinct rows of the design matrix"),
        View(
            "variation",
            "teaching",
            "teaching.lesson_views.variation",
            "the variation, split into explained and residual",
        ),
        View("t", "teaching", "teaching.lesson_views.t_curves", "the t density and distribution function"),
        View(
            "coverage",
            "teaching",
            "teaching.lesson_views.coverage",
            "the intervals from many simulated samples",
        ),
        View("both-lines", "teaching", "teaching.lesson_views.both_lines", "y on x, x on y, and y = x"),
    )
}
CHARTS = [name for name, view in VIEWS.items() if view.kind == "chart"]


def find_view(name: str, among: "list[str] | None" = None) -> View:
    known = list(VIEWS) if among is None else among
    if name not in known:
        raise UserError(
            f"There is no {'chart' if among == CHARTS else 'view'} named '{name}'.",
            suggestion(name, known, "Choices"),
        )
    return VIEWS[name]


def check_fit(analysis: "Analysis") -> None:
    """Fit the model, or each group's, and so raise whatever is wrong with it."""
    if analysis.state.each:
        VIEWS["glance"](analysis)
    else:
        analysis.estimate.table(analysis.state.level)
