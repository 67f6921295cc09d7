"""Functions that test values, and choose between them."""

from collections.abc import Callable

import numpy as np

from regtui.data.columns import Categories, Mask, MixedColumn, Numbers
from regtui.errors import UserError
from regtui.formula.functions.declaring import Arguments, Use, function
from regtui.formula.operators import apply, compare, membership
from regtui.formula.syntax import Call, Chain, Node, Number
from regtui.formula.values import (
    Case,
    Value,
    as_categories,
    as_column,
    as_numbers,
    as_text,
    is_constant,
    logical,
    recode,
    relabel,
    scalar,
    selected,
)

MISSING = scalar(np.nan)


@function("is.na", r="is.na({x:raw})", python="pd.isna({x:raw})")
def is_missing(x: Value) -> Value:
    return logical(_missing(x))


@function("notna", same_as="!is.na(x)")
def is_present(x: Value) -> Value:
    return logical(~_missing(x))


@function("is.finite", r="is.finite({x})", python="np.isfinite({x})")
def is_finite(x: Value) -> Value:
    return logical(np.isfinite(as_numbers(x).values))


@function("is.element", same_as="x %in% set")
def is_element(x: Value, set: Value, *, remarks: list[str]) -> Value:
    return membership(x, set, remarks)


@function("between", same_as="x >= left & x <= right")
def between(x: Value, left: Value, right: Value, *, remarks: list[str]) -> Value:
    return apply("&", compare(">=", x, left, remarks), compare("<=", x, right, remarks), remarks)


def _ifelse_spelt(use: Use) -> str:
    if is_constant(use.value("test")):
        raise use.refusal("its test is the same in every row")
    if isinstance(use.value(), Categories):
        return use.fill("ifelse({test:test}, {yes:text}, {no:text})")
    return use.fill("ifelse({test:test}, {yes:parsed}, {no:parsed})")


def _ifelse_in_r(use: Use) -> str:
    value = use.value()
    is_logical = isinstance(value, Numbers) and value.kind == "logical"
    return f"as.logical({_ifelse_spelt(use)})" if is_logical else _ifelse_spelt(use)


def _ifelse_in_python(use: Use) -> str:
    value = use.value()
    if not isinstance(value, Numbers):
        return _ifelse_spelt(use)
    cast = '.astype(float).astype("boolean")' if value.kind == "logical" else ".astype(float)"
    return _ifelse_spelt(use) + cast


@function("ifelse", r=_ifelse_in_r, python=_ifelse_in_python)
def ifelse(test: Value, yes: Value, no: Value) -> Value:
    truth = as_numbers(test).values
    return _chosen([np.abs(truth) > 0, truth == 0], [yes, no])


def _case_when_nested(given: Arguments, evaluate: Callable[[Node], Value]) -> Node:
    result: Node = given.get("_default", Number(np.nan))
    for case in reversed(given["cases"]):
        test, value = case.operands
        truth = as_numbers(evaluate(test))
        if not is_constant(truth):
            result = Call("ifelse", (Chain((test, Number(1)), ("%in%",)), value, result))
        elif truth.values == 1:
            result = value
    return result


@function("case_when", same_as=_case_when_nested)
def case_when(*cases: Value, _default: Value = MISSING) -> Value:
    """The first case whose test is true. As in dplyr, a missing test counts as false."""
    tests, values = [], []
    for case in cases:
        if not isinstance(case, Case) or as_numbers(case.test).kind != "logical":
            raise UserError("Each case is a test, a ~ and a value.", 'Write x < 5 ~ "low", TRUE ~ "high".')
        tests.append(as_numbers(case.test).values == 1)
        values.append(case.value)
    return _chosen([*tests, np.array(True)], [*values, _default])


def _coalesce_nested(given: Arguments, _: Callable[[Node], Value]) -> Node:
    nodes: list[Node] = [given["x"], *given.get("more", ())]
    result = nodes.pop()
    for node in reversed(nodes):
        result = Call("ifelse", (Call("is.na", (node,)), result, node))
    return result


@function("coalesce", same_as=_coalesce_nested)
def coalesce(x: Value, *more: Value) -> Value:
    """The first that is not missing."""
    values = [as_column(x), *more]
    return _chosen([~_missing(value) for value in values], values)


def _missing(value: Value) -> Mask:
    if isinstance(value, str):
        return np.array(False)
    return np.asarray(as_numbers(value).missing()) if is_constant(value) else as_column(value).missing()


def _chosen(tests: list[Mask], values: list[Value]) -> Value:
    """In each row, the value beside the first true test; missing if none is true."""
    sized = [as_column(value).missing() for value in values if not is_constant(value)]
    tests = list(np.broadcast_arrays(*tests, *sized))[: len(tests)]
    if any(isinstance(value, str | Categories) for value in values):
        return _chosen_text(tests, values)
    branches, taken = [], np.zeros_like(tests[0])
    for test, value in zip(tests, values, strict=True):
        # A doubtful cell matters only where its branch is taken.
        harmless = isinstance(value, MixedColumn) and not (value.doubts & test & ~taken).any()
        branches.append(value.numbers if isinstance(value, MixedColumn) and harmless else as_numbers(value))
        taken = taken | test
    return selected(tests, branches)


def _chosen_text(tests: list[Mask], values: list[Value]) -> Categories:
    if not tests[0].ndim:
        raise UserError("This does not vary from row to row.", "Test a column of the data.")
    levels: list[str] = []
    codes = []
    for value in values:
        if is_constant(value):
            branch = Categories(
                np.array(-1 if _missing(value) else 0), [] if _missing(value) else [as_text(value)]
            )
        else:
            branch = as_categories(value)
        codes.append(recode(branch.codes, np.arange(len(branch.levels)) + len(levels)))
        levels += branch.levels
    return relabel(Categories(np.select(tests, codes, -1), ()), levels)
