"""broom's three tables."""

import numpy as np

from regtui.data.columns import Numbers, Vector
from regtui.formula.syntax import Name
from regtui.model.diagnostics.influence import deleted_sigma
from regtui.model.inference.anova import overall_test
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block, Cells, Table
from regtui.views.registry import Options


def footer(analysis: Analysis, intervals: bool = False, errors: bool = True) -> list[str]:
    """What stands under a table meant for reading."""
    facts = [f"Standard errors: {analysis.cov.description}."] if errors else []
    if intervals:
        facts.append(f"Intervals: {percent(analysis)}.")
    return [text] if (text := " ".join([*facts, *analysis.conditions()])) else []


def percent(analysis: Analysis) -> str:
    return f"{100 * analysis.state.level:.6g}%"


def coefficients(analysis: Analysis) -> dict[str, Vector]:
    """The tidy table's numbers."""
    model, cov = analysis.model, analysis.cov
    errors = model.remember("errors", lambda _: cov.coefficient_errors())
    return cov.inference(model.solution.coefficients, errors, analysis.state.level)


def figures(analysis: Analysis) -> dict[str, float]:
    """The glance table's numbers."""
    model = analysis.model
    f, df, p = model.remember("overall", lambda _: overall_test(analysis.cov))
    return {
        "r.squared": model.r_squared,
        "adj.r.squared": model.adjusted_r_squared,
        "sigma": model.sigma,
        "statistic": f,
        "p.value": p,
        "df": df if df > 0 else np.nan,
        "logLik": model.log_likelihood,
        "AIC": model.information(),
        "BIC": model.information(float(np.log(model.n))),
        "deviance": model.solution.rss,
        "df.residual": model.df,
        "nobs": model.n,
    }


def tidy(analysis: Analysis, options: Options) -> list[Block]:
    columns: dict[str, Cells] = {"term": analysis.model.layout.names, **coefficients(analysis)}
    return [Table(columns, footer=footer(analysis, intervals=True))]


def glance(analysis: Analysis, options: Options) -> list[Block]:
    columns = {name: np.array([value]) for name, value in figures(analysis).items()}
    return [Table(columns, footer=footer(analysis), digits=5)]


def variables(analysis: Analysis) -> dict[str, Cells]:
    """The row label, the columns that the model uses, and the numbers that it makes of them."""
    sample = analysis.model.sample
    columns: dict[str, Cells] = {sample.label: sample.column(sample.label)} if sample.label else {}
    for node in sample.evaluated:
        columns |= {name: sample.column(name) for name in node.names if analysis.source.has(name)}
        if not isinstance(node, Name) and isinstance(value := sample.value(node), Numbers):
            columns[str(node)] = value if value.kind != "number" else value.values
    return columns


def diagnostics(analysis: Analysis) -> dict[str, Cells]:
    model, cov = analysis.model, analysis.cov
    if cov.middle is not None:
        errors = cov.row_errors(model.solution.design)
    else:
        errors = np.sqrt(
            model.leverage if model.sample.weights is None else model.leverage / model.sample.weights
        )
        errors *= model.sigma
    return {
        ".fitted": model.fitted,
        ".se.fit": errors,
        ".resid": model.residuals,
        ".hat": model.leverage,
        ".sigma": deleted_sigma(model),
        ".cooksd": model.cooks_distance,
        ".std.resid": model.standardised,
    }


def beside_data(data: dict[str, Cells], results: dict[str, Cells]) -> dict[str, Cells]:
    """Data from an earlier export may already have a `.fitted`, which is renamed rather than lost."""
    taken = {*results, ".row"}
    return {f"{name}.data" if name in taken else name: cells for name, cells in data.items()} | results


def augment(analysis: Analysis, options: Options) -> list[Block]:
    columns = {
        ".row": analysis.model.sample.rows + 1,
        **beside_data(variables(analysis), diagnostics(analysis)),
    }
    return [Table(columns, footer=footer(analysis))]
