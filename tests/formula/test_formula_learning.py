"""However the rows are cut into batches, an expression has the value that it has on them all at once."""

import pickle

import numpy as np
import pytest

from regtui.data.batches import Batch
from regtui.data.columns import Categories, Numbers, joined
from regtui.engine.reducers import detached
from regtui.errors import UserError
from regtui.formula.evaluate import Scope
from regtui.formula.learning import learn
from regtui.formula.parser import parse_expression
from regtui.formula.values import Basis, settled

ROWS = 3000
DRAW = np.random.default_rng(7)
X = np.where(DRAW.random(ROWS) < 0.05, np.nan, DRAW.lognormal(size=ROWS))
DATA = Batch(
    {
        "x": Numbers(X),
        "stamp": Numbers(1.7e9 + np.arange(ROWS) * 3.0),
        "k": Numbers(np.sort(DRAW.integers(0, 12, ROWS))[::-1].astype(float)),
        "g": Categories(np.minimum(DRAW.geometric(0.4, ROWS) - 2, 6), list("fcaDgeb")),
    },
    range(ROWS),
)


def learned(texts, cuts):
    """The nodes, what they learn, the batches, and the number of passes."""
    nodes, passes = [parse_expression(text) for text in texts], []
    batches = [detached(DATA.take(slice(a, b))) for a, b in zip([0, *cuts], [*cuts, ROWS], strict=True)]

    def run(reducer):
        passes.append(reducer := pickle.loads(pickle.dumps(reducer)))
        total, *rest = (pickle.loads(pickle.dumps(reducer.map(batch))) for batch in batches)
        for summary in rest:
            total = reducer.merge(total, summary)
        return total

    memory = pickle.loads(pickle.dumps(learn(nodes, DATA.take(slice(0)), run)))
    return nodes, memory, batches, len(passes)


@pytest.mark.parametrize("cuts", [[], [0, 1, 1, 3, 1500], [*range(100, ROWS, 97)]], ids=len)
@pytest.mark.parametrize(
    "text",
    [
        "scale(x)", "scale(x, FALSE)", "standardize(log(x))", "x - median(x) * max(2)", "x / sum(x) + min(k)",
        "x * cor(x, k)", "x / sd(x) / np.var(k)", "poly(x, 4)", "poly(k, 6)", "poly(stamp, 12)",
        "poly(scale(x), 2)", "ns(x, 4)", "bs(x, 5, Boundary.knots = c(0.5, 9))", "ns(stamp)", "rank(k)",
        "rank(g)", "ave(k, x, g)", "fct_lump_n(g, -2)", "rank(k, ties.method = 'min')",
        "rank(x)", "ave(x, g)", "ave(x, k)", "ave(x, g, k)", "cut(x, 4)", "cut(x, quantile(x, c(0, .2, 1)))",
        "factor(k)", "factor(k > 3, labels = c('low', 'high'))", "relevel(g, 'e')",
        "relevel(factor(k), '11')", "C(g, Treatment(2))", "fct_lump_n(g, 3)", "interaction(g, k)",
        "toupper(g)", "I(factor(k) > 5)", "case_when(x < mean(x) ~ 'low', k > 3 ~ g)", "i(k, x, ref = 3)",
    ],
)  # fmt: skip
def test_batches_change_no_value(text, cuts):
    (node,), memory, batches, _ = learned([text], cuts)
    expected = Scope(DATA.has, DATA.column).evaluate(node)
    parts = [Scope(batch.has, batch.column, dict(memory)).evaluate(node) for batch in batches]
    if isinstance(expected, Categories):
        found = joined(parts)
        assert [*map(found.text, range(ROWS))] == [*map(expected.text, range(ROWS))]
        assert settled(found).levels == settled(expected).levels
        return
    for index, column in enumerate(expected.columns if isinstance(expected, Basis) else [expected]):
        found = joined([part.columns[index] if isinstance(part, Basis) else part for part in parts])
        np.testing.assert_allclose(found.values, column.values, rtol=1e-9, atol=1e-11)


@pytest.mark.parametrize(
    ("texts", "passes"),
    [
        (["log(x)", "factor(k)", "cut(x, c(0, 1, 9))", "poly(x, 2, raw = TRUE)", "C(g, contr.sum)"], 0),
        (["scale(x)", "poly(x, 9)", "ns(stamp, 5)", "relevel(g, 'a')", "interaction(g, k)", "ave(x, g)"], 1),
        (["poly(scale(x), 2)", "center(k)"], 2),
    ],
)
def test_transforms_share_their_passes(texts, passes):
    assert learned(texts, [1000])[3] == passes


@pytest.mark.parametrize("in_passes", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        "scale(x)", "x - median(x) + sum(k)", "x * cor(x, k)", "poly(x, 3)", "poly(k, 3)", "rank(k)",
        "ns(x, 3, Boundary.knots = c(0.2, 5))", "I(fct_lump_n(factor(k), 4) == 'Other')", "cut(x, 3, FALSE)",
        "ave(x, g)",
    ],
)  # fmt: skip
def test_with_counts_a_transform_learns_as_from_the_rows_repeated(text, in_passes):
    counts, node = np.random.default_rng(1).poisson(1.5, ROWS), parse_expression(text)
    rows = np.repeat(np.arange(ROWS), counts)
    repeated = DATA.take(rows)
    scope = Scope(DATA.has, DATA.column, counts=counts.astype(float))
    if in_passes:
        first, second = DATA.take(slice(900)), DATA.take(slice(900, None))
        scope.memory = learn(
            [node],
            first,
            lambda reducer: reducer.merge(reducer.map(first), reducer.map(second)),
            counts=lambda batch: counts[batch.positions].astype(float),
        )
    found, expected = scope.evaluate(node).take(rows), Scope(repeated.has, repeated.column).evaluate(node)
    if isinstance(found, Basis):
        found, expected = found.columns[-1], expected.columns[-1]
    np.testing.assert_allclose(found.values, expected.values, rtol=1e-9, atol=1e-11)


def test_too_few_values_for_a_polynomial_are_counted_over_all_batches():
    learned(["poly(k, 11)"], [700, 1900])
    with pytest.raises(UserError, match="more than 12 different values"):
        learned(["poly(k, 12)"], [700, 1900])


def test_a_rank_that_would_fill_the_memory_is_refused(monkeypatch):
    monkeypatch.setattr("regtui.formula.whole.MOST_RANKED", 1000)
    with pytest.raises(UserError, match="more than 1,000"):
        learned(["rank(x)"], [700, 1900])
