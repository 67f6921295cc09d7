"""The fit worked by hand, a step at a time.

The matrices are the textbook's, from the data as it is. The results are the solver's, which reaches the same
numbers by a route that loses fewer digits.
"""

from collections.abc import Iterator

import numpy as np

from regtui.data.columns import Matrix, Numbers, Vector
from regtui.figures import brief, p_figure
from regtui.formula.terms import group_label
from regtui.model.inference.distributions import t_critical, t_density
from regtui.model.results import textbook
from regtui.session.analysis import Analysis
from regtui.views.blocks import Array, Block, Prose, Table
from regtui.views.pictures import Axis, Bars, Chart, Curve, Mark
from regtui.views.registry import Options
from regtui.views.tables.broom import coefficients, percent

Step = tuple[str, list[Block]]

ROWS, COLUMNS = 6, 12  # how much of a large matrix is handed on
MEATS = {
    "HC0": "M = Σ {e}² x x′",
    "HC1": "M = n/(n − k) · Σ {e}² x x′",
    "HC2": "M = Σ {e}²/(1 − h) · x x′",
    "HC3": "M = Σ {e}²/(1 − h)² · x x′",
    "cluster": "M = G/(G − 1) · (n − 1)/(n − k) · Σ u u′,  u = Σ {e}·x within each of the G clusters",
    "HAC": "M = n/(n − k) · Σ Σ (1 − |s − t|/(lags + 1)) u(s) u(t)′,  u = {e}·x, for |s − t| ≤ lags",
}


def maths(analysis: Analysis, options: Options) -> list[Block]:
    return [block for step in steps(analysis) for block in step]


def steps(analysis: Analysis, rows: int = ROWS) -> list[list[Block]]:
    """`rows` is how many of the data's there is room to show."""
    found = [*_one_predictor(analysis), *_Algebra(analysis, rows).steps()]
    return [
        [Prose(f"{number}. {title}", "heading"), *blocks] for number, (title, blocks) in enumerate(found, 1)
    ]


def _say(words: str, *equations: str) -> list[Block]:
    return [Prose(words, tight=True), *(Prose(equation, "equation", tight=True) for equation in equations)]


def _f(value: float) -> str:
    """A number that can follow an operator."""
    return f"({brief(value, 5)})" if value < 0 else brief(value, 5)


def _one_predictor(analysis: Analysis) -> Iterator[Step]:
    model = analysis.model
    variables = list(model.layout.variables.values())
    if model.layout.width != 2 or model.rank != 2 or len(variables) != 1 or not model.layout.intercept:
        return
    if not isinstance(variables[0], Numbers) or not model.tss or not model.df or model.formula.offsets:
        return
    weighted, n, (a, b) = model.sample.weighting is not None, model.n, analysis.estimate.coefficients
    mx, my = float(model.column_means[1]), model.mean
    sxx, sigma = float(model.centred_squares[1]), model.sigma
    sx, sy = np.sqrt(sxx / (n - 1)), np.sqrt(model.tss / (n - 1))
    r = b * sx / sy
    names = f"Here x is {model.layout.names[1]} and y is {model.formula.response}."
    if weighted:
        names += " Every mean and sum here is weighted."
    yield (
        "The slope",
        _say(
            f"With one predictor, the slope is the correlation times the ratio of the spreads. {names}",
            f"b = r · sy/sx = {_f(r)} · {_f(sy)}/{_f(sx)} = {brief(b, 5)}",
        ),
    )
    yield (
        "The intercept",
        _say(
            "The line passes through the point of the two means.",
            f"a = mean(y) − b · mean(x) = {_f(my)} − {_f(b)} · {_f(mx)} = {brief(a, 5)}",
        ),
    )
    yield (
        "R² from the correlation",
        _say("The share of variation explained is r squared.", f"R² = r² = {_f(r)}² = {_f(r * r)}"),
    )
    robust = " These are the classical formulas; the robust errors follow below." if model.kind.robust else ""
    yield (
        "The slope's standard error",
        _say(
            f"More noise makes the slope less certain, and a wider spread of x makes it surer.{robust}",
            f"Sxx = Σ {'w·' if weighted else ''}(x − mean(x))² = {_f(sxx)}",
            f"se(b) = σ/√Sxx = {_f(sigma)}/√{_f(sxx)} = {_f(sigma / np.sqrt(sxx))}",
        ),
    )
    t, total = t_critical(analysis.state.level, model.df), model.total_weight
    one, size, row = ("1/w", "Σw", "row of average weight") if weighted else ("1", "n", "row")
    margin, own, variance = t * sigma, n / total, f"1/{size} + (x − mean(x))²/Sxx"
    yield (
        "Two intervals around the line",
        _say(
            "Both are narrowest at mean(x), where the figures below are taken. "
            f"With t = {_f(t)} for {percent(analysis)}, the first is for the mean of y, "
            f"and the second adds the noise of one new {row}.",
            f"fit ± t·σ·√({variance}) = {_f(my)} ± {_f(margin / np.sqrt(total))}",
            f"fit ± t·σ·√({one} + {variance}) = {_f(my)} ± {_f(margin * np.sqrt(own + 1 / total))}",
        ),
    )


class _Algebra:
    def __init__(self, analysis: Analysis, rows: int) -> None:
        self.analysis, self.model, self.estimate = analysis, analysis.model, analysis.estimate
        self.kept = np.flatnonzero(self.estimate.kept)
        self.at = self.kept[:COLUMNS]
        self.names = [self.model.layout.names[j] for j in self.at]
        self.first = np.arange(min(max(ROWS, rows), len(self.model.sample.rows)))
        self.w = "W" if self.model.sample.weighting else ""

    def square(self, name: str, corner: Matrix) -> Array:
        return Array(name, corner, self.names, self.names, (len(self.kept),) * 2)

    def by_term(self, name: str, values: Vector) -> Array:
        return Array(name, values[:, None], self.names, shape=(len(self.kept), 1))

    def by_row(self, name: str, values: Matrix, names: list[str], width: int = 1) -> Array:
        rows = [self.model.row_label(int(row)) for row in self.model.sample.rows[self.first]]
        return Array(name, values.reshape(len(rows), -1), rows, names, (self.model.sample.size, width))

    def steps(self) -> Iterator[Step]:
        yield from self.data()
        if self.kept.size:
            corners = textbook.textbook(self.model, self.at)
            yield from self.estimates(corners)
            if self.model.df:
                yield from self.errors(corners.meat)
                yield from self.tests()
        yield self.variation()

    def data(self) -> Iterator[Step]:
        model, layout, rows = self.model, self.model.layout, self.model.on_hand
        if model.absorbed:
            effects = " and ".join(map(group_label, model.absorbed.terms))
            words = (
                f"First, whatever {effects} can explain is taken out of y and of every column: with one "
                "effect, the mean of the row's level. What is left gives the same slopes as dummies would."
            )
            yield "The absorbed effects", _say(words)
        words = "The model is y = Xβ + error. y has one entry for each row used."
        if model.formula.offsets:
            words += " The offset has been subtracted from it."
        if model.sample.counting:
            words += f" Every sum below takes each row as often as {model.sample.counting} says."
        y = self.by_row("y", textbook.response(rows)[self.first], [str(model.formula.response)])
        yield "The response", [*_say(words), y]
        if layout.width:
            words = "X has one column for each coefficient."
            if layout.intercept:
                words += " The first is all ones, for the intercept."
            if layout.levels and not layout.contrasts:
                words += " A factor becomes dummies: 1 in the rows of a level, else 0."
            x = textbook.columns(np.arange(min(COLUMNS, layout.width)), rows).take(self.first).written_out()
            yield (
                "The design matrix",
                [*_say(words), self.by_row("X", x, layout.names[:COLUMNS], layout.width)],
            )
        if rows.weights is not None:
            words = "W is diagonal, with each row's precision w. The fit makes Σ w·e² least."
            w = self.by_row("w", rows.weights[self.first], [str(model.sample.weighting)])
            yield "The weights", [*_say(words), w]
        aliased, null = self.estimate.aliasing
        if aliased.size:
            sums = [
                self.as_sum(column, weights) for column, weights in zip(aliased[:4], null.T, strict=False)
            ]
            words = (
                "These columns are sums of others, so X′X would have no inverse. "
                "They leave X, and their coefficients are NA."
            )
            yield "Aliased columns", _say(words, *sums)

    def as_sum(self, column: int, weights: Vector) -> str:
        """An aliased column in terms of the others."""
        names, others = self.estimate.names, [j for j in np.flatnonzero(weights) if j != column]
        terms = [f"{_f(-weights[j])}·{names[j]}" for j in others[:8]]
        if len(others) > len(terms):
            terms.append("…")
        return f"{names[column]} = {' + '.join(terms) or 0}"

    def estimates(self, corners: textbook.Textbook) -> Iterator[Step]:
        model, estimate, w = self.model, self.estimate, self.w
        words = (
            f"Each entry is the {'weighted ' if w else ''}sum, over the rows, of one column times another."
        )
        yield f"X′{w}X", [*_say(words), self.square(f"X′{w}X", corners.products)]
        loadings = estimate.loadings[self.at]
        words = "It plays the part of division. Its entries grow as the columns come to overlap."
        yield "Its inverse", [*_say(words), self.square(f"(X′{w}X)⁻¹", loadings @ loadings.T)]
        yield (
            f"X′{w}y",
            [
                *_say("Each column of X times y, summed in the same way."),
                self.by_term(f"X′{w}y", corners.with_response),
            ],
        )
        words = "These solve the normal equations, and so make the sum of squared residuals least."
        yield (
            "The coefficients",
            [*_say(words, f"β = (X′{w}X)⁻¹ X′{w}y"), self.by_term("β", estimate.coefficients[self.at])],
        )
        fitted = self.by_row("fit", model.fitted[self.first], [])
        equation = "fit = Xβ"
        if model.absorbed or model.formula.offsets:
            equation += " + what was taken out of y"
        yield "Fitted values", [*_say("What the model expects in each row.", equation), fitted]
        words = f"What the model misses. No column of X can explain them further: X′{w}e = 0."
        yield "Residuals", [*_say(words, "e = y − Xβ"), self.by_row("e", model.residuals[self.first], [])]

    def errors(self, meat: Matrix | None) -> Iterator[Step]:
        model, estimate, w = self.model, self.estimate, self.w
        counted = "coefficients and absorbed levels" if model.absorbed else "coefficients"
        ratio = f"{_f(model.rss)}/({model.n} − {model.rank})"
        yield (
            "The residual variance",
            _say(
                f"Each of the k {counted} uses up one of the n rows.",
                f"σ² = e′{w}e/(n − k) = {ratio} = {_f(model.sigma**2)}",
                f"σ = {_f(model.sigma)}",
            ),
        )
        equation = f"V = σ² (X′{w}X)⁻¹"
        if meat is not None:
            words = (
                f"The errors are {estimate.description}: they trust no single σ², "
                "and let each row x speak through its own residual."
            )
            if model.kind.name in ("HC2", "HC3"):
                words += " h is its leverage."
            if len(estimate.clusters) > 1:
                words += " With several ways, M adds each way's sum and takes off that of their pairs."
            formula = MEATS[model.kind.name].format(e="(w·e)" if w else "e")
            yield "The middle of the sandwich", [*_say(words, formula), self.square("M", meat)]
            equation = f"V = (X′{w}X)⁻¹ M (X′{w}X)⁻¹"
        words = "How the coefficients would vary, alone and together, from sample to sample."
        yield (
            "The covariance matrix",
            [*_say(words, equation), self.square("V", estimate.covariance(self.at))],
        )

    def tests(self) -> Iterator[Step]:
        tidy, df = coefficients(self.analysis), self.estimate.df
        names = self.model.layout.names

        def table(*keys: str) -> Table:
            more = [f"And {len(names) - 2 * COLUMNS:,} more."] if len(names) > 2 * COLUMNS else []
            return Table(
                {"term": names[: 2 * COLUMNS], **{key: tidy[key][: 2 * COLUMNS] for key in keys}}, footer=more
            )

        yield (
            "Standard errors",
            [*_say("The square roots of V's diagonal.", "se = √diag(V)"), table("estimate", "std.error")],
        )
        words = "How many standard errors each estimate lies from zero."
        yield "t values", [*_say(words, "t = β/se"), table("estimate", "std.error", "statistic")]
        j = self.kept[min(int(self.model.layout.intercept), len(self.kept) - 1)]
        words = (
            f"If the true coefficient were 0, t would follow this curve, with {df:,} degrees of freedom. "
            "The tails beyond ±t are shaded."
        )
        yield (
            "The t density",
            [*_say(words), tails_chart(names[j], tidy["statistic"][j], tidy["p.value"][j], df)],
        )
        words = (
            "The shaded area: the chance of a t at least this far from zero, if the true coefficient were 0."
        )
        yield "p-values", [*_say(words, f"p = 2·P(T > |t|),  T on {df:,} df"), table("statistic", "p.value")]
        words = f"Made this way, {percent(self.analysis)} of intervals cover the true coefficient."
        critical = _f(t_critical(self.analysis.state.level, df))
        yield "Confidence intervals", [*_say(words, f"β ± t*·se,  t* = {critical}"), table(*tidy)]

    def variation(self) -> Step:
        model, rss = self.model, self.model.rss
        about = "its mean" if model.has_constant else "zero, as there is no intercept"
        return "Explained and residual", _say(
            f"The {'weighted ' if self.w else ''}squares of y about {about} split in two.",
            f"total = explained + residual: {_f(model.tss)} = {_f(model.tss - rss)} + {_f(rss)}",
            f"R² = explained/total = {_f(model.r_squared)}",
        )


def tails_chart(name: str, t: float, p: float, df: int) -> Chart:
    size = abs(float(t)) if np.isfinite(t) else 0.0
    reach = min(max(4.0, size + 1), 12.0)
    # The curve stops where the shading starts, or it would cover a thin tail.
    inner, edges = np.linspace(-1, 1, 121) * min(size, reach), np.linspace(min(size, reach), reach, 60)
    heights = t_density((edges[1:] + edges[:-1]) / 2, df)
    tails = (
        [Bars(edges, heights, "alert"), Bars(-edges[::-1], heights[::-1], "alert")] if size < reach else []
    )
    mark = Mark(
        float(np.clip(t, -reach, reach)), 0, f"t = {brief(t, 3)}{', off the chart' if size > reach else ''}"
    )
    return Chart(
        f"{name}: p {'' if p < 2e-16 else '= '}{p_figure(p)}",
        [*tails, Curve(inner, t_density(inner, df), "data"), mark],
        Axis("t"),
        Axis("density"),
    )
