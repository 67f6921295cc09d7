"""Rows and cells that would be lost, or fitted as categories, if they were taken as they stand."""

import io

import openpyxl
import pandas as pd
import pytest
from reader_kit import beside_a_counter, plain, read, refusal, table

import regtui
from regtui.errors import UserError

ROWS = [[f"S{row}", ["Ash", "Oak", "Elm"][row // 8], row * 7 % 11 + 0.5, row * 3 + 1] for row in range(24)]
NAMES = ["site", "tree", "x", "y"]


def lines(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize(("mark", "called"), [(";", "semicolon"), ("\t", "tab"), ("|", "pipe")])
@pytest.mark.parametrize("after", [0, 3])
def test_rows_with_another_separator_are_not_dropped(mark, called, after):
    text = lines([NAMES, *ROWS[:18]]) + lines(ROWS[18:21], mark) + lines(ROWS[21 : 21 + after])
    said = refusal(text)
    assert "Line 20 " in said and f"another separator than the rest: {called}" in said


def test_a_footnote_with_as_many_semicolons_is_still_a_footnote():
    assert read(lines([NAMES, *ROWS]) + "Source: Ash; Oak; Elm; and others\n").rows == 24


def test_a_row_cut_in_two_by_a_line_break_is_not_dropped():
    rows = [*ROWS[:5], ["S5", "old\ngrowth", 2.5, 16], *ROWS[6:]]
    assert "Lines 7 and 8 of " in refusal(lines([NAMES, *rows]))


def test_short_rows_that_only_happen_to_add_up_are_filled():
    rows = [[row, row + 0.5, row * 2, row * 3] for row in range(12)]
    rows[4:6] = [rows[4][:3], rows[5][:2]]
    found = table(read(lines([["a", "b", "c", "d"], *rows])))
    assert found["c"][4:7] == [8, None, 12] and found["d"][4:7] == [None, None, 18]


@pytest.mark.parametrize(
    "form", ["{} ± 0.3", "{} (0.4)", "[{}]", "[[{}]]", "'{}", "np.float64({})", "tensor({}, grad_fn=<Add>)"]
)
@pytest.mark.parametrize("bare", [0, 2])
def test_numbers_with_more_around_them_are_not_categories(form, bare):
    cells = [form.format(number + 0.25) for number in range(30)] + ["1.5"] * bare
    with pytest.raises(UserError) as caught:
        plain(beside_a_counter(cells).column("x"))
    assert caught.value.hint == "Leave only the number in each cell, or write factor(x) for categories."


@pytest.mark.parametrize(
    "cells",
    [
        [f"[{number}]" for number in range(30)],  # references
        [f"'{number}" for number in range(70, 99)],  # years
        [f"({number}.5,{number + 1}.5]" for number in range(30)],
        ["5.0 ± 0.5", "10.0 ± 0.5", "20.0 ± 0.5"] * 10,  # three settings
    ],
)
def test_labels_that_hold_numbers_stay_text(cells):
    assert plain(beside_a_counter(cells).column("x")) == cells


def workbook(rows, *merged):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(file)
    return file.getvalue()


def test_a_merged_cell_counts_in_each_of_its_rows():
    source = read(workbook([NAMES, *ROWS], "B2:B9", "B10:B17", "B18:B25"))
    assert table(source) == dict(zip(NAMES, map(list, zip(*ROWS, strict=True)), strict=True))
    assert source.notes([]) == ["A merged cell is read in each of its rows, as in row 3."]
    assert source.reading.repair == "merged cells"


def test_merged_titles_names_and_notes_are_left_alone():
    rows = [["Trees of the park"], NAMES, [None, None, "cm", "kg"], *ROWS, [], ["Source: a walk"], []]
    source = read(workbook(rows, "A1:D1", "A2:A3", "B2:B3", "A29:A30", "H40:H41"))
    assert (
        list(source.names) == NAMES and source.rows == 24 and not source.reading.repair.startswith("merged")
    )


def test_a_name_only_at_the_top_of_each_group_is_given_as_the_cause_of_lost_rows():
    trees = pd.DataFrame(ROWS, columns=NAMES)
    once = trees.assign(tree=trees.tree.mask(trees.tree.duplicated()))
    assert "Fill it down" in " ".join(regtui.lm("y ~ tree", once).summary().split())
    patchy = trees.assign(tree=trees.tree.mask(trees.index % 3 > 0))
    assert "Fill it down" not in " ".join(regtui.lm("y ~ tree", patchy).summary().split())
