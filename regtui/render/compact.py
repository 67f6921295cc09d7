"""A journal table for a short screen: each error beside its estimate, and no rules."""

import math

from regtui.figures import STAR_LEGEND, brief, estimate_figure, figure, stars
from regtui.render.cells import extent, on_point
from regtui.views.blocks import Cells, Journal, Table

FIGURES = ("N", "R²", "σ", "AIC")


def compact(journal: Journal) -> Table:
    responses = len(set(journal.responses)) > 1
    columns: dict[str, Cells] = {"": [*["Response"] * responses, *journal.terms, *FIGURES]}
    headers = {"": "" if responses else journal.responses[0]}
    for model, label in enumerate(journal.labels):
        rows = [_coefficient(journal, term, model) for term in range(len(journal.terms))]
        for value in (journal.figures[name][model] for name in FIGURES):
            rows.append(
                (value if isinstance(value, str) else figure(value) if value % 1 else f"{value:,.0f}", "")
            )
        left, right = extent(number for number, _ in rows)
        cells = [on_point(number, left, right) + f" {error}" * bool(error) for number, error in rows]
        columns[str(model)] = [*[journal.responses[model]] * responses, *cells]
        headers[str(model)] = label.rjust(left + 2)
    return Table(columns, journal.title, [STAR_LEGEND, *journal.footer], headers)


def _coefficient(journal: Journal, term: int, model: int) -> tuple[str, str]:
    estimate, error = float(journal.estimates[term, model]), float(journal.errors[term, model])
    if not journal.present[term, model]:
        return "", ""
    mark = stars(float(journal.p_values[term, model]))
    return estimate_figure(estimate) + mark, "" if math.isnan(error) else f"({brief(error, 2)})"
