"""The fit worked by hand, a step at a time.

The matrices are the textbook's, from the data as it is. The results are the solver's, which reaches the same
numbers by a route that loses fewer digits.
"""

from collections.abc import Iterator

import numpy as np

from regtui.data.columns import Matrix, Numbers, Vector
from regtui.figures import brief, p_figure
from regtui.model.inference.covariance import robust_meat
from regtui.model.inference.distributions import t_critical, t_density
from regtui.model.solve.products import products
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


def steps(analysis: Analysis) -> list[list[Block]]:
    found = [*_one_predictor(analysis), *_Algebra(analysis).steps()]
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
    if (
        model.layout.width != 2
        or model.solution.rank != 2
        or len(variables) != 1
        or not model.formula.intercept
    ):
        return
    if not isinstance(variables[0], Numbers) or not model.tss or not model.df:
        return
    weights, n, (a, b) = model.sample.weights, model.n, model.solution.coefficients
    mx, my = float(np.average(variables[0].values, weights=weights)), model.solution.mean
    sxx, sigma = float(model.solution.centred_squares[1]), model.sigma
    sx, sy = np.sqrt(sxx / (n - 1)), np.sqrt(model.tss / (n - 1))
    r = b * sx / sy
    weighted = " Every mean and sum here is weighted." * (weights is not None)
    names = f"Here x is {model.layout.names[1]} and y is {model.formula.response}.{weighted}"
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
    robust = " These are the classical formulas; the robust errors follow below." * model.kind.robust
    yield (
        "The slope's standard error",
        _say(
            f"More noise makes the slope less certain, and a wider spread of x makes it more so.{robust}",
            f"Sxx = Σ {'w·' * (weights is not None)}(x − mean(x))² = {_f(sxx)}",
            f"se(b) = σ/√Sxx = {_f(sigma)}/√{_f(sxx)} = {_f(sigma / np.sqrt(sxx))}",
        ),
    )
    t, total, (one, size) = (
        t_critical(analysis.state.level, model.df),
        model.solution.total_weight,
        ("1", "n") if weights is None else ("1/w", "Σw"),
    )
    margin, own = t * sigma, 1 if weights is None else n / total
    row, variance = "row" if weights is None else "row of average weight", f"1/{size} + (x − mean(x))²/Sxx"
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
    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.model, self.solution = analysis, analysis.model, analysis.model.solution
        self.design = self.model.layout.design(centred=False)
        self.kept = np.flatnonzero(self.solution.kept)
        self.at = self.kept[:COLUMNS]
        self.names = [self.model.layout.names[j] for j in self.at]
        self.first = np.arange(min(ROWS, self.model.n))
        self.w = "" if self.model.sample.weights is None else "W"

    def square(self, name: str, corner: Matrix) -> Array:
        return Array(name, corner, self.names, self.names, (len(self.kept),) * 2)

    def by_term(self, name: str, values: Vector) -> Array:
        return Array(name, values[self.at, None], self.names, shape=(len(self.kept), 1))

    def by_row(self, name: str, values: Matrix, names: list[str], width: int = 1) -> Array:
        rows = [self.model.row_label(int(row)) for row in self.model.sample.rows[self.first]]
        return Array(name, values.reshape(len(rows), -1), rows, names, (self.model.n, width))

    def steps(self) -> Iterator[Step]:
        yield from self.data()
        if self.kept.size:
            yield from self.estimates()
            if self.model.df:
                yield from self.errors()
                yield from self.tests()
        yield self.variation()

    def data(self) -> Iterator[Step]:
        model, layout = self.model, self.model.layout
        y = self.by_row("y", model.y[self.first], [str(model.formula.response)])
        yield "The response", [*_say("The model is y = Xβ + error. y has one entry for each row used."), y]
        words = (
            "X has one column for each coefficient."
            + " The first is all ones, for the intercept." * model.formula.intercept
        )
        words += " A factor becomes dummies: 1 in the rows of a level, else 0." * bool(layout.levels)
        x = layout.some_rows(self.first, centred=False)[:, :COLUMNS]
        yield "The design matrix", [*_say(words), self.by_row("X", x, layout.names[:COLUMNS], layout.width)]
        if model.sample.weights is not None:
            w = self.by_row("w", model.sample.weights[self.first], [str(model.sample.weighting)])
            yield (
                "The weights",
                [*_say("W is diagonal, with each row's precision w. The fit makes Σ w·e² least."), w],
            )
        aliased, null = self.solution.aliasing
        if aliased.size:
            sums = [
                f"{layout.names[column]} = "
                + (
                    " + ".join(
                        f"{_f(-weights[j])}·{layout.names[j]}"
                        for j in np.flatnonzero(weights)[:8]
                        if j != column
                    )
                    or "0"
                )
                + " + …" * bool(np.count_nonzero(weights) > 9)
                for column, weights in zip(aliased[:4], null.T, strict=False)
            ]
            words = (
                "These columns are sums of earlier ones, so X′X would have no inverse. "
                "They leave X, and their coefficients are NA."
            )
            yield "Aliased columns", _say(words, *sums)

    def estimates(self) -> Iterator[Step]:
        model, solution, w = self.model, self.solution, self.w
        gram = products(self.design, model.sample.root_weights)[np.ix_(self.at, self.at)]
        words = f"Each entry is the {'weighted ' * bool(w)}sum, over the rows, of one column times another."
        yield f"X′{w}X", [*_say(words), self.square(f"X′{w}X", gram)]
        loadings = solution.loadings[self.at]
        words = "It plays the part of division. Its entries grow as the columns come to overlap."
        yield "Its inverse", [*_say(words), self.square(f"(X′{w}X)⁻¹", loadings @ loadings.T)]
        xy = self.design.cross(solution.weighted(solution.weighted(model.y)))
        yield (
            f"X′{w}y",
            [*_say("Each column of X times y, summed in the same way."), self.by_term(f"X′{w}y", xy)],
        )
        words = "These solve the normal equations, and so make the sum of squared residuals least."
        yield (
            "The coefficients",
            [*_say(words, f"β = (X′{w}X)⁻¹ X′{w}y"), self.by_term("β", solution.coefficients)],
        )
        fitted = self.by_row("fit", model.fitted[self.first], [])
        yield "Fitted values", [*_say("What the model expects in each row.", "fit = Xβ"), fitted]
        words = f"What the model misses. No column of X can explain them further: X′{w}e = 0."
        yield "Residuals", [*_say(words, "e = y − Xβ"), self.by_row("e", model.residuals[self.first], [])]

    def errors(self) -> Iterator[Step]:
        model, cov, w = self.model, self.analysis.cov, self.w
        ratio = f"{_f(self.solution.rss)}/({model.n} − {self.solution.rank})"
        yield (
            "The residual variance",
            _say(
                "Each of the k coefficients uses up one of the n rows.",
                f"σ² = e′{w}e/(n − k) = {ratio} = {_f(model.sigma**2)}",
                f"σ = {_f(model.sigma)}",
            ),
        )
        equation = f"V = σ² (X′{w}X)⁻¹"
        if model.kind.robust:
            meat = robust_meat(model, self.design)[0][np.ix_(self.at, self.at)]
            words = (
                f"The errors are {cov.description}: they trust no single σ², "
                "and let each row x speak through its own residual."
            )
            words += " h is its leverage." * (model.kind.name in ("HC2", "HC3"))
            formula = MEATS[model.kind.name].format(e="(w·e)" if w else "e")
            yield "The middle of the sandwich", [*_say(words, formula), self.square("M", meat)]
            equation = f"V = (X′{w}X)⁻¹ M (X′{w}X)⁻¹"
        words = "How the coefficients would vary, alone and together, from sample to sample."
        yield (
            "The covariance matrix",
            [*_say(words, equation), self.square("V", cov.between(self.solution.loadings[self.at]))],
        )

    def tests(self) -> Iterator[Step]:
        tidy, df = coefficients(self.analysis), self.analysis.cov.df
        names = self.model.layout.names

        def table(*keys: str) -> Table:
            more = [f"And {len(names) - 2 * COLUMNS:,} more."] * (len(names) > 2 * COLUMNS)
            return Table(
                {"term": names[: 2 * COLUMNS], **{key: tidy[key][: 2 * COLUMNS] for key in keys}}, footer=more
            )

        yield (
            "Standard errors",
            [*_say("The square roots of V's diagonal.", "se = √diag(V)"), table("estimate", "std.error")],
        )
        words = "How many standard errors each estimate lies from zero."
        yield "t values", [*_say(words, "t = β/se"), table("estimate", "std.error", "statistic")]
        j = self.kept[min(int(self.model.formula.intercept), len(self.kept) - 1)]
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
        model, rss = self.model, self.solution.rss
        about = "its mean" if model.formula.intercept else "zero, as there is no intercept"
        return "Explained and residual", _say(
            f"The {'weighted ' * bool(self.w)}squares of y about {about} split in two.",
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
    mark = Mark(float(np.clip(t, -reach, reach)), 0, f"t = {brief(t, 3)}{', off the chart' * (size > reach)}")
    return Chart(
        f"{name}: p {'' if p < 2e-16 else '= '}{p_figure(p)}",
        [*tails, Curve(inner, t_density(inner, df), "data"), mark],
        Axis("t"),
        Axis("density"),
    )
