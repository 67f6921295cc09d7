from functools import reduce

import numpy as np
import pandas as pd
import pytest

import regtui
from regtui.data.columns import Categories, Numbers
from regtui.data.suspects import CodeCensus, check_codes, check_levels, may_hold_code, without_codes
from regtui.errors import Remedy, UserError


def spread(low, high):
    return np.random.default_rng(1).uniform(low, high, 60).round(2).tolist()


def verdict(values, na=(), parts=1):
    values = np.array(values, float)
    if not may_hold_code(np.nanmin(values), np.nanmax(values)):
        return None
    census = reduce(CodeCensus.merge, map(CodeCensus.of, np.array_split(values, parts)))
    try:
        check_codes("x", census, na)
    except UserError as error:
        return error
    return None


@pytest.mark.parametrize("parts", [1, 7, 200])
@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([*spread(10, 90), -999, -999, np.nan], ["-999"]),
        ([*spread(-20, 35), 9999, 9999], ["9999"]),
        ([*spread(-20, 35), *np.float32([-99.9, -99.9])], ["-99.9"]),
        ([*spread(2, 1479), -200, -200], ["-200"]),
        ([*spread(0, 90_000), -999, -999], ["-999"]),
        ([1, 2, 3, 4, 5, 99, 99, 98], ["99", "98"]),
        ([0, 1, -9, -9], ["-9"]),
        ([*spread(10, 90), -250, -250], ["-250"]),
        ([*spread(30_000, 70_000), -1, -1], ["-1"]),
        ([*spread(10, 90), -999.25, -999.25], ["-999.25"]),
        ([*spread(10, 90), *np.float32([9.999e20, 9.999e20])], ["9.999e+20"]),
        ([*spread(10, 90), -999, -999, -9998], ["-999", "-9998"]),
        ([*spread(10, 90), -999], []),
        ([*spread(10, 90), 99, 99], []),
        ([*spread(5, 21), 42.195, 42.195], []),
        ([0, 1, 10, 1000, 1000], []),
        ([0, 11, 33, 99, 99], []),
        ([-1, -1, 1, 1], []),
        ([-1e300, 1, 1e300], []),
        ([-100, -100, 0, 0, 100, 100], []),
        ([-300, -300, -200, -200, -100, -100, 0], []),
        ([*spread(-18, 30), -20, -20], []),
    ],
)
def test_codes_are_told_from_real_values(values, codes, parts):
    error = verdict(values, parts=parts)
    offered = [remedy.value for remedy in error.remedies] if error else []
    assert offered == ([*codes, "none"] if codes else [])


def test_a_code_can_be_kept():
    values = [*spread(10, 90), -999, -999]
    assert "--na -999" in str(verdict(values)) and "2 rows" in str(verdict(values))
    assert verdict(values, ["none"]) is None


@pytest.mark.parametrize(
    "rows",
    [
        {"West": 9, "west": 1},
        {">50K": 9, ">50K.": 9},
        {"Ａ": 9, "A": 9},
        {"M": 30, "m": 1},
        {"No": 9, "no": 9},
    ],
)
def test_a_level_spelt_twice_is_refused(rows):
    with pytest.raises(UserError, match=r"factor\(g\)"):
        check_levels("g", rows)


def test_the_commonest_spelling_is_offered():
    with pytest.raises(UserError) as caught:
        check_levels("a b", {"west": 1, "West": 9, "AA": 40, "Aa": 20, "aa": 1, "B": 8, "b": 9, "WEST": 0})
    merged = '`a b` = case_when(`a b` == "west" ~ "West", TRUE ~ `a b`)'
    assert caught.value.remedies[0] == Remedy("Merge them under the commonest spelling", "let", merged)


def test_named_codes_become_missing():
    numbers = without_codes(Numbers(np.array([1, -99.0, 3])), ["-99.00", "ND", "none"])
    assert numbers.missing().tolist() == [False, True, False]
    text = without_codes(Categories(np.array([0, 1, 2, -1]), ["ND", "none", "a"]), ["ND", "none"])
    assert [text.text(row) for row in range(4)] == ["NA", "none", "a", "NA"]


@pytest.mark.parametrize(
    "levels", [["M", "Male", "F"], ["yes", "No", "n", "unknown"], ["T", "true", "F", "false"]]
)
def test_an_answer_beside_its_first_letter_is_one_level_spelt_twice(levels):
    with pytest.raises(UserError, match="spelt two ways"):
        check_levels("x", dict.fromkeys(levels, 10))


@pytest.mark.parametrize("levels", [["M", "F"], ["M", "Female"], ["N", "S", "E", "no"], ["M", "male", "K"]])
def test_a_letter_among_other_codes_is_a_level_of_its_own(levels):
    assert check_levels("x", dict.fromkeys(levels, 10)) is None


SIZES = np.random.default_rng(1).normal(50, 10, 200)


@pytest.mark.parametrize("memory", [None, 0])
@pytest.mark.parametrize("form", ["{:.0f}/80", "${:.1f}M", "Rs. {:.1f}", "{:.1f} out of 99", "loss={:.3f}"])
def test_measurements_that_cannot_be_read_are_not_fitted_as_categories(form, memory, tmp_path):
    cells = list(map(form.format, SIZES))
    pd.DataFrame({"x": cells, "y": SIZES}).to_csv(tmp_path / "data.csv", index=False)
    with pytest.raises(UserError, match=f"fitted as {len(set(cells))} categories") as caught:
        regtui.lm("y ~ x", tmp_path / "data.csv", memory=memory)
    for formula, let in (("y ~ factor(x)", []), ("y ~ x", [caught.value.remedies[0].value])):
        assert len(regtui.lm(formula, tmp_path / "data.csv", let=let).tidy()) == len(set(cells))


@pytest.mark.parametrize(
    "cells",
    [
        [f"{5 * (row % 25)}-{5 * (row % 25) + 4}" for row in range(200)],  # bands of age
        [f"{1950 + row // 4}Q{row % 4 + 1}" for row in range(100)] + ["1950Q1"] * 100,
        [f"{size:04.0f}" for size in SIZES],
        [f"plot {size:.0f}" for size in SIZES],
        [f"({size:.0f},{size + 1:.0f}]" for size in SIZES],
    ],
)
def test_categories_that_hold_numbers_are_fitted(cells):
    assert len(regtui.lm("y ~ x", {"x": cells, "y": SIZES}).tidy()) == len(set(cells))
