"""Blocks like those that the views make, with made-up numbers."""

import numpy as np

from regtui.data.columns import Categories, Numbers
from regtui.views.blocks import Array, Entry, Journal, JournalRow, Prose, Statistic, Table

AWKWARD = [
    "x[/]", "[bold]", "\x1b[31mred", "a\nb\tc\r", "\x9b2J", "\u202eevil", "日本語の名前", "e\u0301cole",
    "👩\u200d👧 ❤\ufe0f", "<script>alert(1)</script>", "a|b", "_%&\\#$^~{}[", "*a* `b` [x](y)",
    "=1+1", "", " ", "β̂ ≤ σ²",
    "Привет", "\\end{verbatim}", "[1,2)", "a" * 120, "log(gdpPercap):continentAmericas",
    "\ud800", "1. --x ?` \"q\"",
]  # fmt: skip

TERMS = ["(Intercept)", "log(gdpPercap)", "continentAmericas", "log(gdpPercap):continentAmericas", "pop"]


def tidy(**options):
    estimate = np.array([15.6234, 5.11812, -11.5249, 0.0412345, 6.5e-9])
    error = np.array([3.912, 0.5204, 11.6, 1.42, 2.1e-9])
    columns = {
        "term": TERMS,
        "estimate": estimate,
        "std.error": error,
        "statistic": estimate / error,
        "p.value": np.array([1.1e-4, 1e-20, 0.3221, 0.977, 0.0024]),
        "conf.low": estimate - 2 * error,
        "conf.high": estimate + 2 * error,
    }
    return Table(columns, **options)


def augmented(rows, extra=0):
    random = np.random.default_rng(1)
    columns = {
        ".row": np.arange(1, rows + 1),
        "country": Categories(random.integers(-1, 3, rows), ["Chad", "Côte d'Ivoire", "日本"]),
        "year": Numbers(random.integers(1950, 2010, rows).astype(float)),
        "wt": Numbers(random.normal(3, 1, rows).round(2)),
        "day": Numbers(random.integers(0, 999, rows).astype(float), "date"),
        "x": Numbers(random.normal(size=rows)),
        ".resid": random.normal(size=rows) * 5,
        ".cooksd": random.chisquare(1, rows) / max(1, rows),
    }
    return Table(columns | {f"z{number}": random.normal(size=rows) for number in range(extra)})


def journal(models=3, terms=TERMS, **settings):
    random = np.random.default_rng(2)

    def entry():
        estimate, error = random.normal() * 10.0 ** random.integers(-3, 3), random.uniform(0.1, 3)
        p_value = random.uniform(0, 0.3) ** 3
        return Entry(estimate, error, estimate / error, p_value, estimate - 2 * error, estimate + 2 * error)

    return Journal(
        title="Life expectancy",
        labels=[f"({number + 1})" for number in range(models)],
        responses=["lifeExp"] * models,
        coefficients=[
            JournalRow(term, term, [entry() if row <= model + 2 else None for model in range(models)])
            for row, term in enumerate(terms)
        ],
        effects=[JournalRow("year", "year effects", ["Yes"] * models)],
        figures=[
            JournalRow("N", "N", [Statistic(1704, 0)] * models),
            JournalRow("R²", "R²", [Statistic(0.7881, 3)] * models),
            JournalRow("F", "F", [Statistic(101.2, 2, 1e-9)] * models),
        ],
        footer=["Classical standard errors in brackets."],
        records=tidy(),
        **settings,
    )


def awkward_blocks(texts=AWKWARD):
    size = len(texts)
    cells = {"name": texts, "level": Categories(np.arange(size), texts)}
    roles = ["plain", "heading", "quiet", "note", "warning", "code", "equation"]
    return [
        Table(cells | {text: np.arange(size) / 7 for text in texts[:4]}, title=texts[0], footer=texts),
        journal(2, texts),
        Array(texts[0], np.eye(size), texts, texts),
        *(Prose(" ".join(texts), role) for role in roles),
    ]
