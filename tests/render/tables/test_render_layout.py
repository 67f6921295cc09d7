"""Where the parts of a matrix, a table of models and a wide table stand in a terminal."""

import re
from dataclasses import replace

import numpy as np
import pytest
from render_samples import journal, tidy

from regtui.data.columns import Numbers
from regtui.render.lines import Viewport, to_string
from regtui.render.terminal.journal import journal_page
from regtui.render.terminal.tables import TableLayout, table_lines
from regtui.render.terminal.text import render
from regtui.views.blocks import Array, Entry, JournalRow, Prose, Table


def shown(block, **viewport):
    return to_string(render([block], Viewport(**viewport))).split("\n")


def styled(lines, wanted):
    return [
        span.text.strip() for line in lines for span in line if wanted in span.style and span.text.strip()
    ]


def test_a_matrix_stands_in_brackets_with_each_name_over_its_column():
    values = np.array([[1, 2.5], [1, 10], [1, 123456]])
    assert shown(Array("X", values, ["a", "bb", "c"], ["one", "x"])) == [
        "X  (3 × 2)",
        "     one         x",
        "a  ⎡   1       2.5 ⎤",
        "bb ⎢   1      10   ⎥",
        "c  ⎣   1  123456   ⎦",
    ]
    assert shown(Array("b", values[:1]))[1:] == ["[ 1  2.5 ]"]
    assert {row[0] + row[-1] for row in shown(Array("X", values), ascii=True)[1:]} == {"[]"}


def test_results_in_a_matrix_keep_their_four_digits_where_data_loses_its_zeros():
    rows = shown(Array("X", np.array([[0.5, 0.5], [2, 1 / 3]])))
    assert [row.split()[1:3] for row in rows[1:]] == [["0.5", "0.5000"], ["2", "0.3333"]]


def test_the_corner_of_a_matrix_ends_in_dots_and_states_the_true_shape():
    rows = shown(Array("H", np.eye(2), shape=(5000, 5000)))
    assert rows[0] == "H  (5,000 × 5,000)"
    assert [row.split()[1:-1] for row in rows[1:]] == [["1", "0", "…"], ["0", "1", "…"], ["⋮", "⋮", "⋱"]]


@pytest.mark.parametrize("shape", [None, (900, 1)])
@pytest.mark.parametrize("height", [6, 9, 12])
def test_a_tall_matrix_fills_its_height_and_each_row_keeps_its_name(height, shape):
    rows = shown(
        Array("y", np.arange(30.0)[:, None], [f"r{at}" for at in range(30)], ["y"], shape), height=height
    )
    assert len(rows) == height and sum("⋮" in row for row in rows) == 1
    assert all(row.split()[0] == f"r{row.split()[2]}" for row in rows[2:] if "⋮" not in row)
    assert ("⋮" if shape else "29") in rows[-1]


def test_a_matrix_shortens_its_names_only_to_keep_a_column():
    array = Array(
        "X", np.ones((1, 3)), column_names=[f"household_income_{year}" for year in (2019, 2020, 2021)]
    )
    assert shown(array)[1].split() == array.column_names
    narrow = shown(array, width=45)
    assert len(narrow[1].split()) == 3 and narrow[1].endswith("2021") and "…" not in narrow[2]


def models(count, name="x"):
    """The estimate of model k is k, and its error a tenth."""
    cells = [Entry(model + 1, 0.1, 10, 0.5, 0, 0) for model in range(count)]
    return replace(journal(count), coefficients=[JournalRow("x", name, cells), JournalRow("z", "z", cells)])


def outline(rows):
    return [row[:1] if row[:1] in "━─" else row.split()[0] for row in rows]


def test_rules_part_the_head_the_coefficients_the_effects_and_the_figures():
    rows = shown(models(2))[1:-2]
    assert outline(rows) == [
        *("━", "Response:", "─", "x", "(0.100)", "z", "(0.100)", "─", "year", "─"),
        *("N", "R²", "F", "━"),
    ]
    (length,) = {len(row) for row in rows if row[0] in "━─"}
    assert length == max(len(row) for row in rows if row[0] not in "━─")


@pytest.mark.parametrize("width", range(40, 125, 7))
def test_every_model_is_printed_once_in_as_few_panels_as_fit(width):
    rows = shown(models(9, "a fairly long name for a term"), width=width)
    estimates = [re.findall(r"(\d)\.000", row) for row in rows if row.startswith("z")]
    assert [number for panel in estimates for number in panel] == list("123456789")
    assert len(estimates) == -(-9 // ((width - 18) // 11))  # 18 for the names, and 9 and a gap for each model
    assert rows.count("") == len(estimates) - 1 and max(map(len, rows)) <= width


def test_spare_room_goes_to_names_and_then_to_headings():
    wide = replace(
        models(2, "a fairly long name for a term"), labels=["with all controls", "with none at all"]
    )
    assert shown(wide)[2].split("  ")[-2:] == ["with all controls", "with none at all"]
    rows = shown(wide, width=55)
    assert (
        any(row.startswith("a fairly long name for a term ") for row in rows)
        and "with all controls" not in rows[2]
    )


@pytest.mark.parametrize("model", range(9))
def test_the_page_of_the_app_shows_and_marks_the_model_and_the_row_in_hand(model):
    lines, starts = journal_page(models(9), Viewport(60, 40), 1, model)
    rows, first = to_string(lines).split("\n"), model // 3 * 3 + 1
    assert styled(lines, "bold reverse") == [f"({model + 1})"] and styled(lines[starts[1] :], "reverse") == [
        "z"
    ]
    assert [rows[start].split()[0] for start in starts] == ["x", "z", "year", "N", "R²", "F"]
    assert f"Models {first} to {first + 2} of 9 are in view." in rows


def test_a_low_page_puts_errors_beside_estimates_and_underlines_in_place_of_rules():
    lines, starts = journal_page(models(2), Viewport(80, 10), 0, 1)
    rows = to_string(lines).split("\n")
    assert starts == list(range(2, 8)) and rows[2].split() == ["x", "1.000", "(0.100)", "2.000", "(0.100)"]
    underlined = [
        row.split()[0] for row, line in zip(rows, lines, strict=True) if styled([line], "underline")
    ]
    assert underlined == ["Response:", "z", "F"]
    assert rows[2].index(".") == rows[6].index(".") == rows[7].index(".")


def test_a_low_page_keeps_errors_below_where_beside_would_crowd_out_the_names():
    def rows(width):
        return to_string(journal_page(models(2), Viewport(width, 10))[0]).split("\n")

    # The heading of the names takes 17 columns, and each model 17 and a gap.
    assert rows(55)[2].split()[:3] == ["x", "1.000", "(0.100)"] and rows(54)[1].startswith("━")


def test_a_scrolling_table_marks_one_heading_and_cuts_long_text_but_no_number():
    table = Table({"name": ["n" * 50], "when": Numbers(np.array([365.5]), "date"), "h" * 40: np.ones(1)})
    layout = TableLayout(table, Viewport())
    assert layout.widths == [28, 19, 28] and layout.span() == 28 + 19 + 28 + 4
    assert styled([layout.header([0, 1, 2], marked=1)], "reverse") == ["when"]


def test_a_pane_shortens_names_only_if_it_may_and_never_numbers():
    table = Table({"term": ["a long name for a term of the model"], "x": np.array([-1234.5])})
    assert to_string(table_lines(table, Viewport(30))).split()[-1] in ("-1234", "-1234.5")
    assert table_lines(table, Viewport(30), shorten=False) is None


def test_a_wrapped_name_hangs_and_other_text_does_not():
    table = Table({"term": ["first part " * 4 + "end"], "why": ["second part " * 4 + "end"]})
    header, first, second, *_ = shown(table, width=60)
    assert first.startswith("first") and re.match(r"  \w", second)
    assert second[header.index("why") - 1 :][0] == " " != second[header.index("why")]


def test_panels_are_parted_and_one_row_of_figures_repeats_none_of_them():
    table = Table({f"figure{at}": np.array([at + 0.5]) for at in range(8)})
    rows = shown(table, width=40)
    assert rows[2] == "" and " ".join(rows[::3]).split() == list(table.columns)
    named = Table({"model": ["big"]} | table.columns)
    assert [row.split()[0] for row in shown(named, width=40)[1::3]] == ["big"] * 3


def test_a_very_long_name_leaves_half_of_each_panel_to_the_numbers():
    table = Table({"term": ["n" * 70]} | {f"x{at}": np.array([at + 0.5]) for at in range(9)})
    rows = shown(table, width=40)
    assert "".join(rows).count("n") == 70 * sum(row.startswith("term") for row in rows)
    assert all(row.index("x") >= 20 for row in rows if row.startswith("term"))


def test_later_batches_of_a_streamed_table_stay_in_line():
    def batch(first):
        return {".row": np.arange(first, first + 2500), "x": np.full(2500, 0.5)}

    rows = shown(Table(batch(1), batches=lambda: [batch(1), batch(12_000_000)]))
    assert len(rows) == 5001 and len(set(map(len, rows))) == 1


def test_the_legend_of_stars_stands_once_and_only_under_p_values():
    (legend,) = [row for row in shown(tidy(stars=True)) if "p < 0.001" in row]
    assert shown(tidy(stars=True, footer=[legend])).count(legend) == 1
    assert legend not in shown(Table({"x": np.ones(1)}, stars=True))


def test_a_note_colours_only_its_marker_and_code_hangs_when_it_wraps():
    assert styled(render([Prose("mind this", "note")], Viewport()), "cyan") == ["•"]
    assert styled(render([Prose("Title", "heading")], Viewport()), "bold") == ["Title"]
    assert shown(Prose("fit <- lm(y ~ x + z)", "code"), width=16) == ["fit <- lm(y ~ x", "    + z)"]
