import random
import re
import subprocess
import sys

import numpy as np
import pytest
from render_samples import AWKWARD, augmented, awkward_blocks, journal, tidy
from rich.cells import cell_len

from regtui.data.columns import Numbers
from regtui.render.lines import Viewport, line_width, to_string
from regtui.render.terminal.tables import TableLayout, table_lines
from regtui.render.terminal.text import render
from regtui.views.blocks import Array, Prose, Table


def shown(*blocks, **viewport):
    return to_string(render(blocks, Viewport(**viewport))).split("\n")


def cells(values, name="x"):
    return [row.strip() for row in shown(Table({name: values}))[1:]]


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("estimate", [-60.018, 927.837, -1066.25], ["-60.018", "927.837", "-1066.250"]),
        ("x", [37.2273, -3.87783, -0.0317729], ["37.2273", "-3.8778", "-0.0318"]),
        ("x", [1.23456e-9, -0.0123456, 123.456, 1.5e12], ["1.235e-9", "-0.0123", "123.4560", "1.500e12"]),
        ("x", [1234567.8, 0.0123456, 0], ["1234568", "0.01235", "0"]),
        ("x", [-81487154, 11.3, -1.21, 0.00587], ["-81487154", "11.30", "-1.210", "5.870e-3"]),
        ("x", [0.00012345, 0.00234567], ["0.000123", "0.002346"]),
        ("x", [np.nan, -np.inf, 2], ["NA", "-Inf", "2.000"]),
        ("statistic", [27.5291, -0.00123], ["27.529", "-0.001"]),
        ("p.value", [0.5, 0.00123, 0.00012, 1e-20], ["0.5000", "0.0012", "1.2e-4", "<2e-16"]),
        (".resid", [2.5] * 10 + [-0.00001], ["2.500"] * 10 + ["0.000"]),
        (".cooksd", [2.5e-7] * 10 + [0.5], ["2.500e-7"] * 10 + ["0.5000"]),
    ],
)
def test_a_column_has_one_precision_where_its_sizes_allow(name, values, expected):
    assert cells(np.array(values, float), name) == expected


def test_an_estimate_its_error_and_its_limits_share_their_decimals():
    columns = {"estimate": [-17.5791], "std.error": [6.75844], "conf.low": [-31.1678], "conf.high": [-0.0399]}
    row = shown(
        Table({name: np.array(values) for name, values in columns.items()} | {"statistic": np.ones(1)})
    )
    assert row[1].split()[:4] == ["-17.57910", "6.75844", "-31.16780", "-0.03990"]


def test_headings_end_where_their_numbers_do():
    header, *rows = shown(tidy(), width=120)
    ends = [[word.end() for word in re.finditer(r"\S+", row)][1:] for row in (header, *rows)]
    assert all(row == ends[0] for row in ends)


def test_a_squeezed_table_keeps_the_decimals_of_its_estimates():
    table = Table({"term": ["a long name for a term"], "estimate": np.array([14.11594])})
    assert "14.116" in to_string(table_lines(table, Viewport(width=20)))


def test_a_prediction_has_the_digits_to_tell_it_from_its_limits():
    columns = {".fitted": 2003.421, ".lower": 2003.301, ".upper": 2003.541}
    row = shown(Table({name: np.array([value]) for name, value in columns.items()}))[1]
    assert row.split() == ["2003.42", "2003.30", "2003.54"]


def test_a_long_name_breaks_between_its_words():
    assert shown(Prose("household_income_after_tax"), width=20) == ["household_income_", "after_tax"]


def test_data_is_shown_as_written():
    assert cells(Numbers(np.array([21, 22.8, 2.62, np.nan]))) == ["21.00", "22.80", "2.62", "NA"]
    assert cells(Numbers(np.array([2002, 1318683096.0]))) == ["2002", "1318683096"]
    assert cells(Numbers(np.array([779.4453145, 12345.678, 1e-9]))) == ["779.45", "12345.68", "1e-9"]
    assert cells(Numbers(np.array([0.1, 2.5], np.float32).astype(float), coarse=True)) == ["0.1", "2.5"]
    assert cells(Numbers(np.array([0, 365.5]), "date")) == ["1970-01-01", "1971-01-01 12:00:00"]


def test_counts_have_thousands_marks_but_row_numbers_do_not():
    assert cells(np.array([1704])) == ["1,704"]
    assert cells(np.array([1704]), ".row") == ["1704"]


@pytest.mark.parametrize("stars", [False, True])
def test_the_tidy_table_fits_80_columns_in_one_piece(stars):
    rows = shown(tidy(stars=stars))
    assert rows[0].split() == list(tidy().columns)
    assert any(row.startswith("log(gdpPercap):  ") for row in rows)
    assert ("*** p < 0.001" in rows[-1]) == stars


def test_a_digit_goes_before_a_name_wraps():
    table = Table({"term": ["a:b"], "x": np.array([1.23456]), "y": np.array([6.54321])})
    assert shown(table, width=18)[1] == "a:b   1.235  6.543"
    assert shown(table, width=17)[1] == "a:b   1.23  6.54"


def test_what_cannot_fit_goes_on_below_with_the_first_column():
    headers = [row.split() for row in shown(tidy(), width=50) if row.startswith("term")]
    assert len(headers) > 1
    assert [name for header in headers for name in header[1:]] == list(tidy().columns)[1:]


def test_a_pane_gets_one_line_a_row_or_nothing():
    table = Table(dict(list(tidy().columns.items())[:5]))
    rows = to_string(table_lines(table, Viewport(55))).split("\n")
    assert len(rows) == 6 and max(map(len, rows)) <= 55
    assert "…" in rows[4] and rows[4].split()[0].endswith("Americas")
    assert table_lines(table, Viewport(30)) is None


def test_a_long_table_prints_the_cells_that_scrolling_shows():
    table = augmented(2_500)
    table.columns[".resid"][:6] = [np.nan, np.inf, 0, 9.9996, -0.099996, 99999.6]
    table.columns["x"].values[:4] = [np.nan, -np.inf, -0.0, 1e-12]
    printed = shown(table, width=200)[1:]
    layout = TableLayout(table, Viewport(200), whole=True)
    assert printed == [to_string([layout.row(row, range(8))]) for row in range(2_500)]
    assert [row.split()[-2] for row in printed[:6]] == ["NA", "Inf", "0.000", "10.000", "-0.100", "99999.600"]


def test_an_unmeasured_number_is_never_clipped():
    values = np.ones(300_000)
    odd = [-1.234567e-120, 999_999_999_999.0, 1234.5, -0.00012345]
    values[1001:1005] = odd
    layout = TableLayout(Table({"figure": values, "data": Numbers(values)}), Viewport())
    for row, value in enumerate(odd, 1001):
        line = layout.row(row, [0, 1])
        assert line_width(line) == line_width(layout.header([0, 1]))
        assert [float(cell) for cell in to_string([line]).split()] == pytest.approx(
            [value] * 2, rel=0.05, abs=0
        )


def test_four_models_share_a_panel_and_more_go_on_below():
    four, seven = shown(journal(4)), shown(journal(7))
    assert four[2].split() == ["Response:", "lifeExp", "(1)", "(2)", "(3)", "(4)"]
    assert sum(row.startswith("(Intercept)") for row in seven) == 2
    first = next(number for number, row in enumerate(four) if row.startswith("(Intercept)"))
    points = [[at for at, char in enumerate(row) if char == "."] for row in four[first : first + 2]]
    assert points[0] == points[1] and four[first + 1].split()[0].startswith("(")


def test_a_large_matrix_keeps_its_corners_and_states_its_shape():
    rows = shown(Array("X", np.arange(2000.0).reshape(50, 40)), width=40, height=7)
    assert rows[0] == "X  (50 × 40)" and len(rows) == 7
    assert rows[1].split()[:2] == ["⎡", "0"] and rows[-1].split()[-2:] == ["1999", "⎦"]
    assert "…" in rows[1] and any("⋮" in row for row in rows)


def test_notes_hang_from_their_marker_and_tight_blocks_touch():
    rows = shown(Prose("one two three four", "note"), Prose("a", tight=True), Prose("b"), width=12)
    assert rows == ["• one two", "  three four", "a", "", "b"]


def test_empty_blocks_are_harmless():
    assert shown(Table({}), augmented(0), Array("X", np.empty((0, 3))), journal(1, []))


def test_any_blocks_fit_any_width():
    chance = random.Random(2)
    for _ in range(60):
        viewport = Viewport(
            chance.choice([1, 2, 5, *range(10, 120, 7)]), chance.randrange(25), chance.random() < 0.4
        )
        for line in render(
            [*awkward_blocks(chance.sample(AWKWARD, 4)), tidy(stars=True), augmented(3)], viewport
        ):
            text = "".join(span.text for span in line)
            assert cell_len(text) <= viewport.width and text.isprintable()
            assert text.isascii() or not viewport.ascii


def test_printing_a_table_imports_nothing_heavy():
    script = """
import sys
import regtui.render.lines
assert "numpy" not in sys.modules
import numpy
from regtui.render.export import Viewport, Table, export
for format in "text", "csv", "json", "markdown", "html", "latex":
    list(export([Table({"x": numpy.ones(3)})], format, Viewport()))
assert not {"pandas", "pyarrow.compute", "plotext", "textual"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
