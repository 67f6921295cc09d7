"""What is said of the whole fit: its figures, how they moved, and the notes."""

from contextlib import suppress

import numpy as np

from regtui.data.simulations import is_simulation, truth
from regtui.errors import UserError
from regtui.figures import brief, figure
from regtui.model.diagnostics.note import Note
from regtui.model.fits.fit import Model
from regtui.model.inference.comparison import mismatch
from regtui.session.analysis import Analysis


def headline(analysis: Analysis, before: Analysis | None) -> list[tuple[str, str, str]]:
    """Each figure's name, its value, and how it moved where the earlier model is comparable."""
    model = analysis.model
    figures = {
        "R²": (f"{model.r_squared:.3f}", model.r_squared),
        "adj": (f"{model.adjusted_r_squared:z.3f}", model.adjusted_r_squared),
        "σ": (figure(model.sigma, 3), model.sigma),
        "AIC": (f"{model.information():.1f}", model.information()),
    }
    if model.formula.effects:
        figures["within R²"] = (f"{model.within_r_squared:.3f}", model.within_r_squared)
    moves: dict[str, str] = {}
    with suppress(UserError):
        if before and before.formula != analysis.formula and not mismatch(before.model, model):
            moves = _moves(before.model, model)
    return [
        (name, text if np.isfinite(value) else figure(value), moves.get(name, ""))
        for name, (text, value) in figures.items()
    ]


def _moves(old: Model, new: Model) -> dict[str, str]:
    sigma = new.sigma - old.sigma
    if abs(sigma) < 1e-9 * new.sigma:  # only rounding
        sigma = 0.0
    moves = {"σ": (sigma, "+.2g"), "AIC": (new.information() - old.information(), "+z.1f")}
    if old.formula.intercept == new.formula.intercept:  # without one, R² is measured from zero
        moves["R²"] = new.r_squared - old.r_squared, "+z.3f"
        moves["adj"] = new.adjusted_r_squared - old.adjusted_r_squared, "+z.3f"
    written = {name: format(move, spec) for name, (move, spec) in moves.items() if np.isfinite(move)}
    if "σ" in written:
        written["σ"] = f"+{brief(sigma, 2)}" if sigma >= 0 else brief(sigma, 2)
    return written


def remarks(analysis: Analysis) -> list[Note]:
    """A simulation's truth, and the notes. With no model, how the data was read."""
    if analysis.approximate:
        return [
            Note(
                "approximate",
                "This is from a sample of the rows, until the exact result is ready.",
                warning=True,
            )
        ]
    if analysis.state.each:
        return [
            Note(
                "each",
                f"Each {analysis.state.each} is fitted apart. Tabs 4, 5, 8 and 9 are of the pooled model.",
            )
        ]
    found = [Note("truth", known)] if (known := true_values(analysis)) else []
    if analysis.state.formula:
        return [*found, *analysis.notes]
    reading = analysis.source.reading.unusual()
    return [*found, Note("reading", reading)] if reading else found


def true_values(analysis: Analysis) -> str:
    """For a simulation, its equation, and the estimate of its chief coefficient."""
    if not is_simulation(analysis.state.origin):
        return ""
    equation, known = truth(analysis.state.origin)
    names = analysis.model.layout.names if analysis.state.formula else []
    term = next((name for name in known if name in names), None)
    if term is None:
        return f"Truth: {equation}."
    estimate = analysis.estimate.coefficients[names.index(term)]
    return f"Truth: {equation}. Estimate for {term}: {brief(estimate, 3)}."
