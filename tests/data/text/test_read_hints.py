"""The ways out that an error names lead to the right table, and none of them loses data."""

import random

import pytest
from reader_kit import beside_a_counter, plain, read, table

from regtui.errors import UserError

MEASURED = [f"{1.1 + 0.7 * step:.1f}" for step in range(12)]


def error_of(action):
    with pytest.raises(UserError) as caught:
        action()
    return caught.value


def stray_error(cells):
    return error_of(lambda: plain(beside_a_counter(cells).column("x")))


def test_the_hints_part_years_quarters_and_months():
    draw, years = random.Random(1), range(1948, 2024)
    series = [
        [f"{year}" for year in years],
        [f"{year} Q{quarter}" for year in years for quarter in range(1, 5)],
        [f"{year} {month}" for year in years for month in ("JAN", "FEB", "MAR")],
    ]
    text = (
        'Title,Prices\nCode,D7BT\nPreUnit,\nUnit,"Index, base year = 100"\nRelease date,17-01-2024\nNotes,\n'
        + "".join(f"{label},{draw.uniform(50, 99):.1f}\n" for labels in series for label in labels)
    )
    options = {}
    for labels in series[:2]:
        first, second = error_of(lambda options=options: read(text, **options)).remedies
        found = table(read(text, **options, max_rows=int(first.value)))
        assert [str(label).removesuffix(".0") for label in next(iter(found.values()))] == labels
        options = {"skip": int(second.value)}
    assert table(read(text, **options))["V1"] == [f"{year}-0{month}-01" for year in years for month in "123"]


def test_every_limit_is_given_a_value():
    hint = stray_error([*MEASURED, "<0.5", "<1", "ND", "<1"]).hint
    assert (
        'case_when(x == "<0.5" ~ VALUE, x == "<1" ~ VALUE, x == "ND" ~ VALUE, TRUE ~ as.numeric(x))' in hint
    )


def test_as_numeric_is_not_offered_where_it_would_lose_measurements():
    assert "as.numeric" in stray_error([*MEASURED, "pending"]).hint
    assert "as.numeric" not in stray_error([*MEASURED, "pending", "<0.5"]).hint


@pytest.mark.parametrize(("unit", "cell"), [("%", "0.04"), (" kg", "800 g"), ("", "12%")])
def test_a_value_in_another_unit_is_not_offered_as_missing(unit, cell):
    error = stray_error([*(value + unit for value in MEASURED), cell])
    assert "another unit" in error.hint
    assert not error.remedies
