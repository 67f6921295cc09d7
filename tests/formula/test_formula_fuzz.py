"""Random expressions give a value or a UserError, and the same one however the rows are cut."""

import random

import numpy as np

from regtui.data.batches import Batch
from regtui.data.columns import Categories, Numbers, joined
from regtui.data.origin import Origin
from regtui.data.source import source_of
from regtui.engine.reducers import detached
from regtui.errors import UserError
from regtui.formula.derived.columns import with_columns
from regtui.formula.evaluate import Scope
from regtui.formula.functions.catalogue import FUNCTIONS, NAMES
from regtui.formula.learning import learn
from regtui.formula.naming import respelt
from regtui.formula.parser import parse_expression
from regtui.formula.terms import read_formula
from regtui.formula.values import is_constant

ROWS = 40
DRAW = np.random.default_rng(0)
COLUMNS = {
    "x": Numbers(np.where(np.arange(ROWS) % 7 == 3, np.nan, DRAW.normal(size=ROWS))),
    "t": Numbers(np.arange(ROWS) * 2.0),
    "k": Numbers(np.arange(ROWS) // 9 * 1.0),
    "flag": Numbers(DRAW.integers(0, 2, ROWS) * 1.0, "logical"),
    "day": Numbers(DRAW.integers(19_000, 20_000, ROWS) / 1.0, "date"),
    "g": Categories(np.arange(ROWS) // 7 - 1, ["b", "a", "10", "Z", "2"]),
    "none": Numbers(np.full(ROWS, np.nan)),
}
CONSTANTS = ["0", "1", "2", "3", "-1", "0.5", "NA", "Inf", "TRUE", "FALSE", "'a'", "''", "c()", "1:3", "Sum"]
OPERATORS = ["+", "-", "*", "/", "^", ":", "%in%", "%%", "==", "<", "&", "|"]


def expression(chance, depth, functions):
    if not depth or chance.random() < 0.3:
        return chance.choice([*COLUMNS] if chance.random() < 0.8 else CONSTANTS)
    parts = [expression(chance, depth - 1, functions)]
    if chance.random() < 0.3:
        return f"({parts[0]} {chance.choice(OPERATORS)} {expression(chance, depth - 1, functions)})"
    name = chance.choice(functions)
    parts += [chance.choice([*CONSTANTS, *COLUMNS]) for _ in range(chance.choice([0, 0, 1, 1, 2]))]
    if name == "case_when":
        parts = [f"{chance.choice(['x > 0', 'flag', 'TRUE'])} ~ {part}" for part in parts]
    return f"{name}({', '.join(parts)})"


def test_any_text_gives_a_column_or_a_formula_or_a_user_error(seed=1, tries=1500):
    chance, source, made = random.Random(seed), source_of(COLUMNS, Origin("test"), "test"), 0
    for _ in range(tries):
        text = expression(chance, 3, NAMES)
        if chance.random() < 0.2:
            cut = chance.randrange(len(text))
            text = text[:cut] + chance.choice('()`"\\~,=.|\n\0é²[$X') + text[cut:]
        try:
            assert len(with_columns(source, [("new", text)], "t", "k").column("new")) == ROWS, text
            made += 1
        except UserError as error:
            assert error.message, text
        try:
            formula = read_formula(respelt(f"x ~ {text} + t", with_columns(source, [], "t")))
        except UserError:
            continue
        again = read_formula(str(formula))
        assert {*map(frozenset, again.terms)} == {*map(frozenset, formula.terms)}, text
    assert made > tries / 5


def test_no_cutting_of_the_rows_changes_a_value(seed=2, tries=1500):
    chance, data, compared = random.Random(seed), Batch(COLUMNS, range(ROWS)), 0
    # Rounding in a mean can put a value on the other side of an edge. as.Date needs a date in each batch.
    functions = [name for name in FUNCTIONS if name not in ("cut", "rank", "sign", "tan", "as.Date")]
    for _ in range(tries):
        node = parse_expression(expression(chance, 2, functions))
        try:
            expected = Scope(data.has, data.column).evaluate(node)
        except UserError:
            continue
        if not isinstance(expected, Numbers | Categories) or is_constant(expected):
            continue
        cuts = [0, *sorted(chance.choices(range(ROWS), k=2)), ROWS]
        batches = [detached(data.take(slice(*cuts[part : part + 2]))) for part in range(3)]

        def run(reducer, batches=batches):
            first, second, third = map(reducer.map, batches)
            return reducer.merge(first, reducer.merge(second, third))

        try:
            memory = learn([node], data.take(slice(0)), run)
            found = joined([Scope(batch.has, batch.column, dict(memory)).evaluate(node) for batch in batches])
        except UserError as error:
            raise AssertionError(node) from error
        if isinstance(expected, Numbers):
            np.testing.assert_allclose(found.values, expected.values, 1e-6, 1e-9, err_msg=str(node))
        else:
            assert (found.missing() == expected.missing()).all(), node
            assert len(np.unique(found.codes)) == len(np.unique(expected.codes)), node
        compared += 1
    assert compared > tries / 5
