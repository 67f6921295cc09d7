"""The numbers in a lesson's sentences, such as {estimate[speed]}, computed from the step's models."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from regtui.data.simulations import is_simulation, settings
from regtui.errors import UserError, suggestion
from regtui.figures import brief, p_figure
from regtui.formula.evaluate import Scope
from regtui.formula.parser import parse_expression
from regtui.formula.values import as_float
from regtui.lessons.steps import Slide
from regtui.model.diagnostics.influence import next_influential
from regtui.model.inference.distributions import t_critical
from regtui.model.inference.marginal.grid import grid
from regtui.model.inference.prediction.predict import Prediction, predict
from regtui.model.inference.validation.accuracy import in_sample
from regtui.session.analysis import Analysis
from regtui.views.registry import Options
from regtui.views.tables.broom import coefficients, figures
from regtui.views.tables.predictions import given_values
from regtui.views.tables.validation import held_out_error
from regtui.views.teaching.redrawing import Draws, Intervals, drawn_figures, intervals

Found = TypeVar("Found")

PLACEHOLDER = re.compile(
    r"(?:(?P<model>\d{1,3})\.)?(?P<name>[\w.]+)(?:\[(?P<of>.+)\])?(?::(?P<form>[%1-9]))?"
)


def written(models: Sequence[Analysis], slide: Slide, placeholder: str) -> str:
    """The text for one placeholder, given with its braces."""
    if placeholder in ("{{", "}}"):
        return placeholder[0]
    parts = PLACEHOLDER.fullmatch(placeholder[1:-1].strip())
    if parts is None or not 1 <= int(parts["model"] or 1) <= len(models):
        raise UserError(
            f"{placeholder} names nothing in this step.",
            "Write {r.squared}, {estimate[x]}, or {2.sigma} for the second model; {{ is a plain brace.",
        )
    value = _value(models[int(parts["model"] or 1) - 1], slide, parts["name"], parts["of"])
    if isinstance(value, str):
        return value
    if parts["form"] == "%":
        return f"{value:.0%}" if np.isfinite(value) else "NA"
    if parts["name"] == "p.value":
        return p_figure(value, 2)
    return f"{value:,}" if isinstance(value, int) else brief(value, int(parts["form"] or 3))


def _value(analysis: Analysis, slide: Slide, name: str, of: str | None) -> float | str:
    if of and name == "value":
        return as_float(Scope(analysis.source.has, analysis.selection.column).evaluate(parse_expression(of)))
    if of and name == "setting":
        origin = analysis.state.origin
        return _chosen(settings(origin)[1] if is_simulation(origin) else {}, of, "setting")
    if of:
        column = _chosen(coefficients(analysis), name, "column of tidy")
        return float(_chosen(dict(zip(analysis.model.layout.names, column, strict=True)), of, "coefficient"))
    if name in ("samples", "covered"):
        samples = slide.play.count if isinstance(slide.play, Intervals) else None
        _, true, low, high = intervals(analysis, samples)
        return len(low) if name == "samples" else int(np.count_nonzero((low <= true) & (true <= high)))
    if name.startswith("draws"):
        if not isinstance(slide.play, Draws):
            raise UserError(f"{{{name}}} needs draws in this step.", "Add draws = 1000.")
        return _chosen(drawn_figures(analysis, slide.options, slide.play), name, "figure")
    if name in DERIVED:
        return DERIVED[name](analysis, slide.options)
    return _chosen(figures(analysis) | dict.fromkeys(DERIVED, 0.0), name, "figure")


def _chosen(values: dict[str, Found], name: str, what: str) -> Found:
    if name not in values:
        raise UserError(f"There is no {what} named '{name}'.", suggestion(name, values, "Choices"))
    return values[name]


def _prediction(analysis: Analysis, options: Options) -> Prediction:
    return predict(analysis.estimate, grid(analysis.model, given_values(analysis, options.at), strict=True))


def _bound(kind: str, end: int) -> Callable[[Analysis, Options], float]:
    return lambda a, options: float(_prediction(a, options).interval(kind, a.state.level)[end][0])


def _top_row(analysis: Analysis, options: Options) -> str:
    place = next_influential(analysis.model, None, 1)
    return "no row" if place is None else analysis.model.row_name(int(analysis.model.sample.rows[place]))


DERIVED: dict[str, Callable[[Analysis, Options], float | str]] = {
    "fitted": lambda a, options: float(_prediction(a, options).fitted[0]),
    "mean.low": _bound("confidence", 0),
    "mean.high": _bound("confidence", 1),
    "new.low": _bound("prediction", 0),
    "new.high": _bound("prediction", 1),
    "critical": lambda a, _: float(t_critical(a.state.level, a.estimate.df)),
    "total": lambda a, _: a.model.tss,
    "explained": lambda a, _: a.model.tss - a.model.rss,
    "top.row": _top_row,
    "top.cooksd": lambda a, _: float(np.fmax.reduce(a.model.cooks_distance)),
    "rmse": lambda a, _: in_sample(a.model).rmse,
    "held.out": lambda a, _: held_out_error(a),
}
