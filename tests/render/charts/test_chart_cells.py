"""Which cells each layer takes, and with what. The places follow from the coordinates, which count cells."""

from typing import get_args

import numpy as np
import pytest
from canvas_kit import Cells

from regtui.render.raster import Raster, nearest_row
from regtui.render.scales import Scale
from regtui.views.pictures import Band, Bars, Boxes, Curve, Mark, Points, Role, Rule, Segments, Squares

SHADE = "color(236)"


def vectors(*values):
    return [np.array(each, float) for each in values]


def curve(x, y, *rest, **options):
    return Curve(*vectors(x, y), *rest, **options)


def points(x, y, **options):
    return Points(*vectors(x, y), **options)


def segments(x0, y0, x1, y1, role="guide"):
    return Segments(*vectors(x0, y0, x1, y1), role)


def is_braille(char):
    return "\u2801" <= char <= "\u28ff"


def lattice(columns, rows, each=1):
    """So many points in every cell of a block whose corner is the origin, no two on one dot."""
    x, y, copy = (part.ravel() for part in np.mgrid[:columns, :rows, :each])
    return x + 0.25 + copy % 2 / 2, y + 0.125 + copy // 2 % 4 / 4


@pytest.mark.parametrize("role", [role for role in get_args(Role) if role != "envelope"])
def test_a_curve_of_any_role_is_drawn_along_its_row(role):
    cells = Cells([curve([5.1, 25.9], [3.4, 3.4], role)])
    assert cells.ink <= {(x, 3) for x in range(5, 26)} and len(cells.ink) >= 14
    assert (len(cells.ink) < 21) == (role in ("pooled", "prediction", "alert"))  # these are dashed


def test_rules_cross_the_whole_canvas_and_one_outside_is_left_out():
    cells = Cells([Rule("x", 7.5)])
    assert cells.ink == {(7, y) for y in range(cells.height)} == cells.holding("│")
    cells = Cells([Rule("y", 2.5), Rule("x", -3), Rule("y", 99)])
    assert cells.ink == {(x, 2) for x in range(cells.width)} == cells.holding("─")


@pytest.mark.parametrize(
    ("role", "rich", "plain"), [("guide", "│─", "│─"), ("level", "┆┄", ":-"), ("confidence", "┃━", "│─")]
)
@pytest.mark.parametrize("braille", [True, False])
def test_upright_and_level_segments_are_ruled_in_whole_cells(role, rich, plain, braille):
    upright, level = rich if braille else plain
    cells = Cells([segments([4.2], [1.1], [4.2], [8.9], role)], braille=braille)
    assert cells.ink == {(4, y) for y in range(1, 9)} == cells.holding(upright)
    cells = Cells([segments([4.2], [2.9], [11.7], [2.9], role)], braille=braille)
    assert cells.ink == {(x, 2) for x in range(4, 12)} == cells.holding(level)


def test_a_slanting_segment_runs_in_dots_from_end_to_end():
    cells = Cells([segments([2.5], [1.5], [20.5], [9.5])])
    assert {(2, 1), (11, 5), (20, 9)} <= cells.ink and all(is_braille(cells.text[cell]) for cell in cells.ink)


def test_a_short_interval_is_drawn_in_dots_so_that_it_looks_no_longer_than_it_is():
    short = Cells([segments([4.2], [3.1], [4.2], [4.4], "confidence")])
    assert short.ink == {(4, 3), (4, 4)} and short.text[4, 3] == "⣿" and short.text[4, 4] == "⣤"
    assert Cells([segments([4.2], [3.1], [4.2], [4.4], "residual")]).holding("│") == {(4, 3), (4, 4)}


def test_more_lines_than_cells_are_drawn_in_dots_unless_they_are_guides():
    x = np.linspace(1, 50, 90)
    upright = x, x * 0 + 2, x, x * 0 + 6
    assert not Cells([segments(*upright, "data")]).holding("│")
    assert Cells([segments(*upright, "guide")]).holding("│")
    y = np.linspace(1, 9, 20)
    assert not Cells([segments(y * 0 + 2, y, y * 0 + 9, y, "data")]).holding("─")


@pytest.mark.parametrize(
    ("x", "y", "expected"),
    [
        ([0, 40], [3.1, 3.1], "_"),
        ([0, 40], [3.4, 3.4], "-"),
        ([0, 40], [3.9, 3.9], "'"),
        ([5.2, 5.2], [0, 9], "|"),
        ([5.1, 5.9], [3.1, 3.9], "/"),
        ([5.1, 5.9], [3.9, 3.1], "\\"),
    ],
)
def test_without_braille_a_curve_takes_the_character_that_runs_its_way(x, y, expected):
    for abilities in ({"ascii": True}, {"braille": False}):
        assert Cells([curve(x, y)], **abilities).text[5, 3] == expected


def test_without_braille_two_lines_in_one_cell_are_told_from_one():
    assert Cells([curve([0, 40], [y, y]) for y in (3.1, 3.9)], ascii=True).text[5, 3] == "="


def test_a_smooth_does_not_thicken_the_fit_beside_it():
    fit = curve([0, 40], [3.1, 3.1])
    assert Cells([fit, curve([0, 40], [3.9, 3.9], "smooth")]).row(3)[5:35] == Cells([fit]).row(3)[5:35]


def test_a_line_takes_its_group_s_colour_and_a_common_line_takes_none():
    dots = points([1.5, 2.5], [9.5, 9.5], groups=np.array([0, 1]))
    lines = [curve([0, 40], [y, y], role, group) for y, role, group in [(1.5, "fit", 1), (3.5, "fit", None)]]
    cells = Cells([dots, *lines, curve([0, 40], [5.5, 5.5], "ghost", 0), curve([0, 40], [7.5, 7.5], "truth")])
    assert cells.style[9, 1] == cells.style[2, 9] != cells.style[1, 9]
    assert cells.style[9, 3] == "bold" != Cells(lines).style[9, 3]
    assert cells.style[9, 5] == f"dim {cells.style[1, 9]}" and "green" in cells.style[9, 7]


def band(role, x=(10.1, 19.9), low=2.2, high=5.8):
    return Band(*vectors(x, [low, low], [high, high]), role)


def tinted(cells):
    return {cell for cell, style in cells.style.items() if "on " in style}


def test_a_band_shades_the_cells_whose_middles_it_covers():
    block = {(x, y) for x in range(10, 20) for y in range(2, 6)}
    assert Cells([band("prediction")]).holding("░") == block
    assert tinted(Cells([band("confidence")], shade=SHADE)) == block
    assert tinted(Cells([band("confidence", low=3.6, high=3.9)], shade=SHADE)) == {
        (x, 3) for x in range(10, 20)
    }
    assert {y for _, y in tinted(Cells([band("envelope", low=2.9, high=5.1)], shade=SHADE))} == {2, 3, 4, 5}


def test_a_band_is_cut_off_at_the_edges():
    cells = Cells([band("prediction", low=-50, high=50)])
    assert cells.holding("░") == {(x, y) for x in range(10, 20) for y in range(cells.height)}
    assert not Cells([band("prediction", low=40, high=50)]).ink


@pytest.mark.parametrize(
    "abilities", [{}, {"shade": SHADE, "colour": False}, {"shade": SHADE, "ascii": True}]
)
def test_with_no_tint_a_confidence_band_is_its_two_edges(abilities):
    cells = Cells([band("confidence")], **abilities)
    assert cells.ink == {(x, y) for x in range(10, 20) for y in (2, 5)} and not tinted(cells)
    assert (cells.holding("~") == cells.ink) == ("ascii" in abilities)


@pytest.mark.parametrize("size", [(60, 8), (25, 14)])
def test_on_a_small_canvas_only_a_tint_shows_a_band(size):
    assert not Cells([band("confidence", low=1.2, high=3.8)], *size).ink
    assert tinted(Cells([band("confidence", low=1.2, high=3.8)], *size, shade=SHADE))


def test_what_stands_on_a_band_has_its_tint_and_nothing_else_does():
    dots = points([12.5, 13.5, 14.5, 20.5, 12.5], [5.5, 2.5, 2.5, 2.5, 6.5])
    cells = Cells([band("confidence"), dots, Mark(17.5, 3.5, role="cursor")], shade=SHADE)
    assert tinted(cells) == {(x, y) for x in range(10, 20) for y in range(2, 6)} - {(17, 3)}
    assert len({cells.style[cell].partition("on ")[2] for cell in tinted(cells)}) == 1


def test_bars_rise_by_eighths_of_a_cell_and_wide_ones_are_parted():
    cells = Cells([Bars(*vectors([2, 6, 10, 14], [3.5, 0, 1.25]))])
    assert [cells.column(x).rstrip() for x in range(1, 15)] == [
        *("", "███▄", "███▄", "███▄", "▉▉▉▄"),
        *[""] * 4,
        *("█▂", "█▂", "█▂", "▉▂", ""),
    ]
    assert not Cells([Bars(*vectors([2, 4, 6], [3, 2]))]).holding("▉")


def test_a_column_that_several_bars_share_shows_the_tallest():
    cells = Cells([Bars(*vectors([5, 5.2, 5.4, 6], [7, 2, 1]))])
    assert cells.ink == {(5, y) for y in range(7)}


def test_a_bar_that_is_too_tall_fills_its_column():
    cells = Cells([Bars(*vectors([5, 6], [500]))])
    assert cells.column(5) == "█" * cells.height


def test_a_narrow_box_still_spans_its_quartiles_between_its_whiskers():
    cells = Cells([Boxes(*vectors([9.5], [1.5], [3.5], [4.5], [6.5], [8.5]))])
    assert cells.column(9).rstrip() == " ││████││" and {x for x, _ in cells.ink} == {9}


def test_few_points_are_large_and_stand_in_front_of_a_line():
    cells = Cells([curve([0, 40], [3.5, 3.5]), points([5.5, 6.5, 7.5, 8.5], [3.5] * 4)])
    assert cells.row(3)[5:9] == "●●●●" and is_braille(cells.text[9, 3])


def test_on_a_low_canvas_points_are_dots_where_the_font_has_them():
    layers = [points([5.25, 9.75], [1.125, 2.875])]
    cells = Cells(layers, height=6)
    assert {cell: cells.text[cell] for cell in cells.ink} == {(5, 1): "⡀", (9, 2): "⠈"}
    assert Cells(layers, height=6, ascii=True).holding("o") == cells.ink
    assert Cells([points([5.25], [1.125], role="fit")], height=6).text[5, 1] == "●"


def test_more_points_are_dots_until_dots_would_hide_how_many_there_are():
    def characters(x, y, **options):
        cells = Cells([points(x, y, **options)])
        return {cells.text[cell] for cell in cells.ink}

    assert characters(*lattice(20, 8)) == {"●"}
    assert characters(*lattice(20, 8, each=2)) == {"⣀"}
    assert characters(*lattice(20, 8, each=6)) <= set("·•●")
    tied = np.tile(lattice(20, 4), 4)
    assert characters(*tied) <= set("·•●")
    assert characters(*tied, shaded=False) == {"⡀"}  # a Q-Q chart is one thin line
    assert characters(*lattice(20, 8), shaded=False) == {"⡀"}


def test_in_a_dense_cloud_the_fullest_cells_have_the_largest_symbols():
    x, y = np.hstack([lattice(40, 10, each=2), np.tile([[7.5], [3.5]], 50), np.tile([[9.5], [3.5]], 12)])
    assert Cells([points(x, y)]).row(3)[6:11] == "·●·•·"
    assert Cells([points(x, y)], ascii=True).row(3)[6:11] == ".#.o."


def test_in_a_crowd_a_line_takes_two_cells_in_three_but_never_a_lone_point():
    x, y = np.hstack([lattice(30, 5), [[40.5], [2.5]]])
    row = Cells([points(x, y), curve([0, 50], [2.5, 2.5])]).row(2)
    assert row[:30].count("●") == 10 and row[40] == "●"


def test_a_group_s_symbol_is_solid_unless_it_must_show_how_full_a_cell_is():
    x, y = np.array([1.5, 3.5, 3.5, 5.5]), np.full(4, 2.5)
    groups = np.array([0, 1, 1, -1])
    assert Cells([Points(x, y, groups)]).row(2)[1:6] == "● ▲ ·"
    heavy = [0, 1, 1, 1, 1, 3]
    assert Cells([Points(x[heavy], y[heavy], groups[heavy])]).row(2)[1:6] == "○ ▲ ·"


def test_without_colour_even_the_emptiest_cell_shows_its_group():
    x, y = np.hstack([lattice(40, 10), np.tile([[45.5], [3.5]], 400)])
    layers = [Points(x, y, np.ones(len(x), int))]
    assert Cells(layers).text[3, 3] == "·" and Cells(layers, colour=False).text[3, 3] == "△"


def test_a_mark_follows_its_point_when_that_steps_aside_and_the_longest_residual_stays():
    x, y = np.array([10.5, 10.5, 10.5]), np.array([6.5, 9.5, 1.5])
    layers = [Segments(x, y, x, x * 0 + 4.5, "residual"), Points(x, y), Mark(10.5, 6.5)]
    cells = Cells([*layers, points([30.5, 31.5, 32.5], [1.5] * 3)])
    assert cells.holding("◆") == {(11, 6)}
    assert cells.holding("●") == {(10, 9), (10, 1), (30, 1), (31, 1), (32, 1)}


def test_a_label_stands_to_the_right_or_wherever_it_hides_least():
    assert Cells([Mark(20.5, 3.5, "Chad")]).row(3)[20:27] == "◆ Chad "
    right = points(np.arange(21, 30) + 0.5, [3.5] * 9)
    assert Cells([right, Mark(20.5, 3.5, "Chad")]).row(3)[14:22] == " Chad ◆●"
    both = points(np.arange(10, 30) + 0.5, [3.5] * 20)
    assert Cells([both, Mark(20.5, 3.5, "Chad")]).row(4)[17:23] == " Chad "
    assert Cells([Mark(1.5, 3.5, "Chad"), Mark(4.5, 3.5)]).row(4)[:5] == "Chad "


def test_labels_cover_neither_marks_nor_one_another_and_none_stands_twice():
    marks = [Mark(20.5, 3.5, "Chad"), Mark(20.5, 3.5, "Chad"), Mark(31.5, 3.5, "Mali"), Mark(34.5, 3.5)]
    cells = Cells([*marks, Mark(-5, 3.5, "Peru"), Mark(20.5, 99, "Peru")])
    text = "\n".join(map(cells.row, range(cells.height)))
    assert [text.count(name) for name in ("Chad", "Mali", "Peru", "◆")] == [1, 1, 0, 3]
    assert "ChadMali" not in text


def test_the_cursor_lies_on_top_of_any_other_mark_and_only_it_and_outliers_colour_their_labels():
    cells = Cells(
        [Mark(5.5, 1.5), Mark(5.5, 1.5, "a", "cursor"), Mark(5.5, 5.5, "b", "outlier"), Mark(5.5, 8.5, "c")]
    )
    assert cells.text[5, 1] == "◉"
    assert [cells.style[7, y] == cells.style[5, y] for y in (1, 5, 8)] == [True, True, False]


def test_in_a_crowd_residuals_stand_behind_the_line():
    x, y = lattice(30, 5)
    cells = Cells(
        [points(x, y), segments([40.5], [0.5], [40.5], [8.5], "residual"), curve([0, 50], [6.5, 6.5])]
    )
    assert cells.text[40, 5] == cells.text[40, 7] == "│" and is_braille(cells.text[40, 6])


def test_a_residual_at_the_edge_steps_inwards():
    x, y = np.array([0.5, 0.5, 0.5]), np.array([9.5, 8.5, 7.5])
    cells = Cells([Segments(x, y, x, x * 0 + 4.5, "residual"), Points(x, y)])
    assert cells.holding("●") == {(0, 9), (1, 8), (2, 7)}


@pytest.mark.parametrize(
    ("fitted", "columns"), [([2.5, 6.5], {5, 10, 30, 33}), ([6.5, 2.5], {10, 15, 27, 30})]
)
def test_each_square_leans_away_from_the_line(fitted, columns):
    y = np.add(fitted, [2.5, -1.5])
    cells = Cells([Squares(*vectors([10.5, 30.5], y, fitted))])
    halves = [[x for x, _ in cells.ink if (x < 20) == left] for left in (True, False)]
    assert {end(half) for half in halves for end in (min, max)} == columns


def test_thousands_of_level_lines_cover_exactly_their_span():
    y = np.linspace(2.1, 3.9, 3000)
    assert Cells([segments(y * 0 + 4.1, y, y * 0 + 9.9, y)]).ink == {
        (x, y) for x in range(4, 10) for y in (2, 3)
    }


def test_a_lone_row_of_one_group_shows_inside_the_fullest_cell_of_another():
    x, y = vectors([5.5] * 5000 + [9.5, 15.5, 5.5, 9.5], [2.5] * 5004)
    groups = np.array([0] * 5002 + [1, 2])
    assert len({Cells([Points(x, y, groups)]).style[at, 2] for at in (5, 9, 15)}) == 3


def test_a_click_takes_the_point_in_its_cell_or_else_the_nearest_that_is_in_view():
    def row_at(*others):
        x, y = np.array([(-0.1, 5.5), (5.5, 12.1), *others]).T
        raster = Raster(Scale(0, 40, 40, []), Scale(0, 12, 12, []))
        return nearest_row([Points(x, y, rows=np.arange(len(x)) - 2)], raster, 0.5, 5.5)

    assert row_at((1.1, 5.5), (0.9, 5.95)) == 1
    assert row_at((0.5, 7.5), (3.5, 5.5)) == 1  # two lines are further than three columns
    assert row_at((39.5, 0.5)) == 0 and row_at() is None
