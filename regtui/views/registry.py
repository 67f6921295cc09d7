"""Every view, once. The command line, the app's tabs, the report and lessons all read this table.

A view is a function (Analysis, Options) -> blocks. It is named here, and imported only when shown,
so that `--help` imports no numpy and a command loads only what it uses.
"""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Literal

from regtui.errors import UserError, suggestion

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
    title: str = ""
    labels: tuple[str, ...] = ()
    lang: str = "r"
    guess: int = 0  # steps from the first guess


@dataclass(frozen=True)
class View:
    """A `table` is a command. A `check` is one too, and also joins the Summary tab and the report."""

    name: str
    kind: Literal["table", "check", "chart", "teaching"]
    function: str
    purpose: str
    flags: tuple[str, ...] = ()  # the Options that the command line offers

    def __call__(self, analysis: "Analysis", options: Options | None = None) -> "list[Block]":
        module, name = self.function.split(".")
        body: Callable[[Analysis, Options], list[Block]] = getattr(
            import_module(f"regtui.views.{module}"), name
        )
        return body(analysis, options or Options())


VIEWS = {
    view.name: view
    for view in (
        View("summary", "table", "summary.summary", "R's summary of the fit"),
        View("tidy", "table", "tables.tidy", "one row for each coefficient"),
        View("glance", "table", "tables.glance", "one row for the whole model"),
        View("augment", "table", "tables.augment", "one row for each row of data"),
        View("words", "check", "words.words", "each coefficient in words"),
        View("anova", "check", "checks.anova", "a test of each term", ("type",)),
        View("means", "check", "effects.means", "adjusted means and their differences", ("x", "pairs")),
        View("slopes", "check", "effects.slopes", "slopes within groups", ("x",)),
        View("vif", "check", "checks.vif", "variance inflation of each term"),
        View("tests", "check", "checks.tests", "tests of the residuals"),
        View("contrast", "table", "effects.contrast", "test linear hypotheses", ("hypotheses",)),
        View(
            "predict", "table", "predictions.predictions", "the fit at new values", ("at", "new", "interval")
        ),
        View("compare", "table", "compare.compare", "models side by side", ("others", "title", "labels")),
        View("maths", "table", "maths.maths", "the algebra of the fit, step by step"),
        View("code", "table", "code.code", "a script that repeats the fit", ("lang",)),
        View("report", "table", "report.report", "everything on one HTML page"),
        View("describe", "table", "describe.describe", "what was read, column by column"),
        View("fit", "chart", "fit_chart.fit", "the data with the fitted lines"),
        View("residuals", "chart", "residual_charts.residuals", "residuals against fitted values"),
        View("qq", "chart", "residual_charts.qq", "are the residuals normal?"),
        View("scale-location", "chart", "residual_charts.scale_location", "is their spread constant?"),
        View("cooks", "chart", "residual_charts.cooks", "Cook's distance of each row"),
        View("leverage", "chart", "residual_charts.leverage", "residuals against leverage"),
        View("order", "chart", "residual_charts.order", "residuals in file order"),
        View("residual-vs", "chart", "predictor_charts.residual_vs", "residuals against a predictor"),
        View("added-variable", "chart", "predictor_charts.added_variable", "what one predictor adds"),
        View("component", "chart", "predictor_charts.component", "the shape of one predictor's effect"),
        View("predictor", "chart", "predictor_charts.predictor", "four views of one predictor"),
        View("coefficients", "chart", "predictor_charts.coefficients", "estimates with their intervals"),
        View("histogram", "chart", "data_charts.histogram", "the residuals, or a column"),
        View("box", "chart", "data_charts.box", "the response within each group"),
        View("bubble", "chart", "data_charts.bubble", "a scatter sized by count"),
        View("pairs", "chart", "data_charts.pairs", "each variable against each other"),
        View("correlation", "chart", "data_charts.correlation", "the correlation matrix"),
        View(
            "guess", "teaching", "teaching.guess", "a guess at the mean or the slope, and its squared error"
        ),
        View("loess", "teaching", "teaching.loess", "a smooth curve beside the line"),
        View("glances", "teaching", "teaching.glances", "one line for each of several models"),
        View("design", "teaching", "teaching.design", "the distinct rows of the design matrix"),
        View(
            "variation", "teaching", "teaching.variation", "the variation, split into explained and residual"
        ),
        View("t", "teaching", "teaching.t_curves", "the t density and distribution function"),
        View("coverage", "teaching", "teaching.coverage", "the intervals from many simulated samples"),
        View("both-lines", "teaching", "teaching.both_lines", "y on x, x on y, and y = x"),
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
