"""How single cells are written, in a table of models and in long columns."""

import math
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from render_samples import journal

from regtui.data.columns import Categories, Numbers
from regtui.render import lines
from regtui.render.cells import format_of
from regtui.render.journal import coefficient_cells, figure_cells, journal_notes
from regtui.render.lines import Span, Viewport, crop, to_string
from regtui.views.blocks import Entry, JournalRow, Statistic, Table


def entries(*pairs, **settings):
    """The cells of one coefficient, from each model's estimate and error."""
    cells = [pair and Entry(*pair, 1, 0.5, 0, 0) for pair in pairs]
    return coefficient_cells(replace(journal(), **settings), JournalRow("x", "x", cells))


@pytest.mark.parametrize(
    ("pairs", "expected"),
    [
        ([(1.5, 0.25), None, (math.nan, math.nan)], [("1.500", "(0.250)"), ("", ""), ("—", "")]),
        ([(1.5, math.nan)], [("1.500", "(NA)")]),
        ([(1.5, math.inf), (2, 0)], [("1.500", "(Inf)"), ("2.000", "(0.000)")]),
        ([(1.5, 0.25), (0.5, 0.00042)], [("1.50000", "(0.25000)"), ("0.50000", "(0.00042)")]),
        ([(2, 1e-16)], [("2.000", "(0.000)")]),  # a perfect fit
        ([(2.5e-9, 1e-9), (0, 1e-9)], [("2.50e-9", "(1.00e-9)"), ("0.000", "(1.00e-9)")]),
        ([(25_000.4, 1200.4)], [("25000", "(1200)")]),
        ([(25_000.4, 120.4)], [("25000.400", "(120.400)")]),
        ([(2500.4, 1200.4)], [("2500.400", "(1200.400)")]),
        ([(2.5e12, 1e11)], [("2.50e12", "(1.00e11)")]),
    ],
)
def test_a_coefficient_has_the_decimals_that_its_errors_need(pairs, expected):
    assert entries(*pairs) == expected


def test_digits_that_are_asked_for_hold_for_every_number_but_a_count():
    assert entries((2.5e12, 0.00042), digits=1) == [("2500000000000.0", "(0.0)")]
    row = JournalRow("r", "r", [Statistic(0.78812, 3), Statistic(1704, 0), Statistic(2.5934), "Yes", None])
    assert figure_cells(journal(), row) == ["0.788", "1,704", "2.593", "Yes", ""]
    assert figure_cells(journal(digits=1), row) == ["0.8", "1,704", "2.6", "Yes", ""]


def test_a_table_without_stars_has_no_legend_for_them():
    assert journal_notes(journal(stars=())) == journal().footer


def form(cells, name="x", thorough=False, **others):
    return format_of(Table({name: cells, **others}), name, Viewport(), thorough=thorough)


def test_text_stands_left_unless_it_is_all_numerals():
    columns = [["a", "1"], ["1,200", "<0.5", "NA", ""], ["", ""], Categories(np.zeros(2, int), ["12"])]
    assert [form(cells).align for cells in columns] == ["<", ">", "<", "<"]


def test_a_missing_date_or_figure_is_written_as_the_table_says():
    table = Table({"day": Numbers(np.array([np.nan]), "date"), "x": np.array([np.nan])}, missing="–")
    assert [format_of(table, name, Viewport()).cell(0) for name in table.columns] == ["–", "–"]


@pytest.mark.parametrize("length", [5000, 300_000])
def test_a_printed_column_is_measured_in_every_row(length):
    codes, values = np.zeros(length, int), np.ones(length)
    codes[1001], values[1001] = 1, -123_456_789_012
    assert form(Categories(codes, ["a", "b" * 40]), thorough=True).width == 40
    assert form(Numbers(values), thorough=True).cell(1001) == "-123456789012"


def test_a_pattern_in_the_rows_does_not_hide_from_the_sample():
    codes = np.arange(100_000) % 4 // 3
    codes[:300] = codes[-1] = 0
    assert form(Categories(codes, ["a", "b" * 12])).width == 12


def test_a_prediction_with_no_interval_or_an_exact_one_keeps_its_usual_digits():
    fitted = np.array([2003.421])
    assert form(fitted, ".fitted").cell(0) == "2003"
    for half in (0, 1e-12, np.nan):
        assert form(fitted, ".fitted", **{".lower": fitted - half, ".upper": fitted + half}).cell(0) == "2003"


def test_an_accent_stays_with_its_letter_when_a_line_is_cut():
    line = [Span("ae\u0301o\u0308u\u0308")]
    assert [to_string([crop(line, start, 1)]) for start in range(4)] == ["a", "e\u0301", "o\u0308", "u\u0308"]


def test_a_coloured_line_keeps_its_inner_spaces_and_those_at_its_end_that_show():
    text = to_string([[Span("a "), Span("b ", "bold")], [Span("c ", "reverse")]], colour=True)
    assert text == "a \x1b[1mb\x1b[0m\n\x1b[7mc \x1b[0m"


@pytest.mark.parametrize(
    ("settings", "swapped", "plain"),
    [
        ({"LANG": "en_GB.UTF-8"}, False, False),
        ({"LANG": "en_GB.UTF-8", "LC_ALL": "C"}, False, True),
        ({"LANG": "C", "LC_CTYPE": "C.UTF-8"}, False, False),
        ({"LANG": "C", "LC_CTYPE": "C.UTF-8"}, True, True),  # Python set that itself
        ({"LANG": "C", "LC_CTYPE": "de_DE.utf8"}, True, False),
    ],
)
@pytest.mark.skipif(sys.platform == "win32", reason="has no such locales")
def test_the_locale_that_the_user_set_decides_on_ascii(settings, swapped, plain, monkeypatch):
    for name in ("LC_ALL", "LC_CTYPE", "LANG"):
        monkeypatch.setenv(name, settings.get(name, ""))
    monkeypatch.setattr(lines, "sys", SimpleNamespace(flags=SimpleNamespace(utf8_mode=swapped)))
    assert lines.ascii_locale() == plain


def test_the_shade_is_near_the_background_that_the_environment_names():
    colours = ["0;15", "15;default;0", "15;default", ""]
    assert list(map(lines.shade_of, colours)) == ["color(255)", "color(235)", "", ""]
