"""broom's three tables."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from regtui.data.columns import Numbers, Vector
from regtui.formula.syntax import Name, Node
from regtui.model.fits.fitted import FittedRows
from regtui.model.results.row_figures import RowFigures, row_figures
from regtui.session.analysis import Analysis
from regtui.views.blocks import Block, Cells, Table
from regtui.views.naming import chosen_coefficients
from regtui.views.registry import Options

EFFECTS_AT_MEAN = "The absorbed effects stand at their mean."


def footer(analysis: Analysis, intervals: bool = False, errors: bool = True) -> list[str]:
    """What stands under a table meant for reading."""
    facts = [f"Standard errors: {analysis.estimate.description}."] if errors else []
    if intervals:
        facts.append(f"Intervals: {percent(analysis)}.")
    text = " ".join([*facts, *analysis.conditions(), *(analysis.estimate.remarks if errors else ())])
    return [text] if text else []


def percent(analysis: Analysis) -> str:
    return f"{100 * analysis.state.level:.6g}%"


def coefficients(analysis: Analysis) -> dict[str, Vector]:
    """The tidy table's numbers."""
    return analysis.estimate.table(analysis.state.level)


def figures(analysis: Analysis) -> dict[str, float]:
    """The glance table's numbers."""
    model = analysis.model
    f, df, p = analysis.estimate.overall
    within = {"within.r.squared": model.within_r_squared} if model.absorbed else {}
    return {
        "r.squared": model.r_squared,
        "adj.r.squared": model.adjusted_r_squared,
        **within,
        "sigma": model.sigma,
        "statistic": f,
        "p.value": p,
        "df": df if df > 0 else np.nan,
        "logLik": model.log_likelihood,
        "AIC": model.information(),
        "BIC": model.information(float(np.log(model.n))),
        "deviance": model.rss,
        "df.residual": model.df,
        "nobs": model.n,
    }


def tidy(analysis: Analysis, options: Options) -> list[Block]:
    names, places = analysis.estimate.names, np.array(chosen_coefficients(analysis, options.table), np.intp)
    columns: dict[str, Cells] = {"term": [names[place] for place in places.tolist()]}
    columns |= {name: values[places] for name, values in coefficients(analysis).items()}
    return [Table(columns, footer=footer(analysis, intervals=True))]


def glance(analysis: Analysis, options: Options) -> list[Block]:
    columns = {name: np.array([value]) for name, value in figures(analysis).items()}
    return [Table(columns, footer=footer(analysis), digits=5)]


def variables(analysis: Analysis) -> dict[str, Cells]:
    """On the rows on hand: the row label, the columns that the model uses, and the numbers made of them."""
    return _variables(analysis.model.sample.label, _shown_nodes(analysis), analysis.model.on_hand)


def _shown_nodes(analysis: Analysis) -> list[Node]:
    model = analysis.model
    hidden = {*model.complete, *model.layout.variables} - {model.formula.response, *model.formula.variables}
    return [node for node in model.sample.nodes if node not in hidden]


def _variables(label: str | None, nodes: Sequence[Node], rows: FittedRows) -> dict[str, Cells]:
    columns: dict[str, Cells] = {label: rows.column(label)} if label else {}
    for node in nodes:
        columns |= {name: rows.column(name) for name in node.names if rows.has(name)}
        if not isinstance(node, Name) and isinstance(value := rows.value(node), Numbers):
            columns[str(node)] = value if value.kind != "number" else value.values
    return columns


def diagnostics(analysis: Analysis) -> dict[str, Cells]:
    """On the rows on hand."""
    return dict(row_figures(analysis.estimate)(analysis.model.on_hand))


def beside_data(data: dict[str, Cells], results: dict[str, Cells]) -> dict[str, Cells]:
    """Data from an earlier export may already have a `.fitted`, which is renamed rather than lost."""
    taken = {*results, ".row"}
    return {f"{name}.data" if name in taken else name: cells for name, cells in data.items()} | results


def augment(analysis: Analysis, options: Options) -> list[Block]:
    model = analysis.model
    label = model.sample.label
    batch = partial(_augmented, label, _shown_nodes(analysis), row_figures(analysis.estimate))
    if model.sample.whole:
        return [Table(batch(model.on_hand), footer=footer(analysis))]
    batches = partial(model.stream, batch, [label] if label else [])
    return [Table(batch(model.on_hand), footer=footer(analysis), batches=batches)]


def _augmented(
    label: str | None, nodes: Sequence[Node], results: RowFigures, rows: FittedRows
) -> dict[str, Cells]:
    return {".row": rows.rows + 1, **beside_data(_variables(label, nodes, rows), dict(results(rows)))}
