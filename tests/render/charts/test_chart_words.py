"""What stands around a canvas: titles, names of axes, legends, captions, and the cells of a grid."""

from dataclasses import replace

import numpy as np
import pytest
from canvas_kit import UNIT, find, shown, styles

from regtui.render.lines import Viewport
from regtui.render.terminal.charts.drawing import draw
from regtui.views.pictures import Axis, Band, Chart, Curve, Grid, Heatmap, Points

ENDS = np.array([0.1, 0.9])
DOTS = Points(ENDS, ENDS, rows=np.array([0, 1]))
CHART = Chart("Title", [DOTS], replace(UNIT, label="speed"), replace(UNIT, label="dist"))
GROUPED = replace(
    CHART, layers=[replace(DOTS, groups=np.array([0, 1]))], groups=["ash", "oak"], grouping="tree"
)
SENTENCE = " ".join(f"word{number}" for number in range(40))


def style_of(picture, text, width=60, height=14, **abilities):
    column, line = find(shown(picture, width, height, **abilities), text)
    return styles(draw(picture, Viewport(width, height, **abilities)).lines)[line, column]


def test_the_name_of_y_gets_a_line_only_where_there_is_room():
    assert shown(CHART)[:2] == ["Title", "↑ dist"]
    for size in ((60, 13), (35, 14)):
        first, second, *_ = shown(CHART, *size)
        assert first == "Title".ljust(size[0] - 6) + "↑ dist" and "dist" not in second
    assert shown(replace(CHART, title=""), height=10)[0].strip() == "↑ dist"
    assert "dist" not in "".join(shown(replace(CHART, title="T" * 53), height=10))
    assert "↑" not in "".join(shown(replace(CHART, y=UNIT)))


def test_the_name_of_x_ends_its_axis_or_on_a_tall_chart_stands_under_it():
    axis = shown(CHART)[-2]
    assert axis.endswith("─ speed →") and len(axis) == 60
    tall = shown(CHART, height=24)
    assert tall[-1] == "speed".center(60).rstrip() and "".join(tall).count("speed") == 1
    assert "└" in shown(replace(CHART, x=UNIT), height=24)[-2]


def test_a_long_name_of_a_log_axis_is_cut_where_it_says_least():
    chart = replace(CHART, x=Axis("income per head", base=10))
    assert shown(chart, 80)[-2].endswith("income per head (log scale) →")
    assert shown(chart, 40)[-2].endswith("income per head (log) →")


def test_a_legend_shares_a_line_if_it_can_and_goes_before_the_name_of_y():
    assert shown(GROUPED)[1] == "↑ dist".ljust(60 - 19) + "tree:  ● ash  ▲ oak"
    assert shown(GROUPED, height=10)[0] == "Title".ljust(60 - 19) + "tree:  ● ash  ▲ oak"
    assert shown(GROUPED, 25, 10)[:2] == ["Title", "tree:  ● ash  ▲ oak"]
    assert "ash" not in "".join(shown(GROUPED, 25, 7))
    assert shown(replace(GROUPED, grouping=""), 15, 10)[1] == "● ash  ▲ oak"
    assert "tree" not in "".join(shown(replace(CHART, grouping="tree")))


def test_a_tall_chart_gives_its_legend_a_second_line():
    chart = replace(GROUPED, groups=[f"group{number}" for number in range(6)])
    assert "more" in "".join(shown(chart, 40, 15)) and "group5" in "".join(shown(chart, 40, 16))


@pytest.mark.parametrize(
    ("layer", "abilities", "sample"),
    [
        (Curve(ENDS, ENDS), {}, "──"),
        (Curve(ENDS, ENDS, "pooled"), {}, "╌╌"),
        (Curve(ENDS, ENDS, "prediction"), {}, "╌╌"),
        (Band(ENDS, ENDS, ENDS), {}, "⣉⣉"),
        (Band(ENDS, ENDS, ENDS), {"ascii": True}, "~~~"),
        (Band(ENDS, ENDS, ENDS, "prediction"), {}, "░░"),
        (Band(ENDS, ENDS, ENDS, "prediction"), {"ascii": True}, "~ ~"),
    ],
)
def test_a_legend_shows_each_named_layer_once_as_it_is_drawn(layer, abilities, sample):
    chart = replace(CHART, layers=[DOTS, layer, *[replace(layer, name="named")] * 2])
    assert shown(chart, **abilities)[1].split(maxsplit=2)[2] == f"{sample} named"
    assert "named" not in "".join(shown(chart, height=11, **abilities))


def test_a_verdict_stands_beside_the_title_or_under_it_and_a_warning_is_marked():
    good, bad = replace(CHART, verdict="even spread"), replace(CHART, verdict="it bends", warning=True)
    assert shown(good)[0] == "Title  even spread" and style_of(good, "even") == "green"
    assert shown(bad)[0] == "Title  ! it bends" and "red" in style_of(bad, "bends")
    assert shown(replace(good, y=UNIT), 17)[:2] == ["Title", "even spread"]


@pytest.mark.parametrize(("height", "lines"), [(11, 1), (12, 2)])
def test_a_long_title_takes_two_lines_at_most_and_shows_that_it_is_cut(height, lines):
    rows = [row for row in shown(replace(CHART, title=SENTENCE), height=height) if "word" in row]
    assert len(rows) == lines and rows[0].startswith("word0 word1") and rows[-1].endswith("…")


@pytest.mark.parametrize(("height", "lines"), [(11, 0), (14, 1), (15, 2), (22, 3), (40, 3)])
def test_a_caption_grows_with_the_chart_and_loses_no_word_from_its_middle(height, lines):
    rows = [row for row in shown(replace(CHART, caption=SENTENCE), height=height) if "word" in row]
    assert len(rows) == lines and SENTENCE.startswith(" ".join(rows).removesuffix("…"))
    assert all(row.endswith("…") for row in rows[-1:])


def test_a_short_chart_keeps_a_caption_that_fits_and_gives_no_line_to_none():
    assert shown(replace(CHART, caption="Short."), height=8)[-1] == "Short."
    assert "└" in shown(CHART, height=22)[-2]


@pytest.mark.parametrize(
    ("size", "said"),
    [
        ((11, 20), "Too little room for this chart."),
        ((60, 2), "Too little room for this chart."),
        ((8, 4), "No room"),
    ],
)
def test_a_chart_with_no_room_says_so(size, said):
    rows = shown(CHART, *size)
    assert " ".join(rows).strip() == said and len(rows) == size[1]


def test_a_narrow_chart_goes_without_axes_but_keeps_its_points():
    text = "".join(shown(replace(CHART, y=UNIT), 17))
    assert "└" not in text and text.count("●") == 2


def grid(cells=4, columns=2, **options):
    charts = [replace(CHART, title=f"cell{number}", x=UNIT, y=UNIT) for number in range(cells)]
    return Grid(charts, columns, "Whole", **options)


@pytest.mark.parametrize("bare", [False, True])
@pytest.mark.parametrize("size", [(60, 17), (61, 18), (80, 24), (100, 41)])
def test_the_cells_of_a_grid_share_its_room_and_a_click_finds_each_point(bare, size):
    drawing, rows = draw(grid(bare=bare), Viewport(*size)), shown(grid(bare=bare), *size)
    places = [
        (column, line) for line, row in enumerate(rows) for column, char in enumerate(row) if char == "●"
    ]
    found = {(drawing.panel_at(*place).chart.title, drawing.row_at(*place)) for place in places}
    assert found == {(f"cell{cell}", row) for cell in range(4) for row in range(2)}
    for panel in drawing.panels:
        assert any(drawing.panel_at(*place) is panel and not panel.distance(*place) for place in places)
    last = drawing.panels[-1]
    assert 0 <= size[0] - last.left - last.width <= 1
    assert 0 <= size[1] - last.top - last.height - (0 if bare else 2) <= (0 if bare else 1)


def test_a_click_beside_a_panel_is_as_far_as_it_looks():
    panel = draw(CHART, Viewport(60, 14)).panels[0]
    right, bottom = panel.left + panel.width - 1, panel.top + panel.height - 1
    places = [(right, bottom), (right + 3, bottom), (right, bottom + 2), (panel.left - 1, panel.top - 1)]
    assert [panel.distance(*place) for place in places] == [0, 3, 4, 3]  # a line is two columns tall


def test_a_tight_grid_gives_up_its_title_and_caption_but_not_its_legend():
    assert shown(grid(caption="Why."), height=18)[::17] == ["Whole", "Why."]
    assert "Why." not in shown(grid(caption="Why."), height=17)
    assert shown(grid(), height=15)[0].startswith("cell0")
    assert shown(grid(bare=True), height=5)[0] == "Whole"
    assert "ash" in shown(grid(groups=["ash"]), height=15)[0]


def test_groups_are_listed_once_for_a_grid_or_else_in_each_cell():
    assert "".join(shown(Grid([GROUPED] * 2, 2, groups=GROUPED.groups), 80)).count("oak") == 1
    assert "".join(shown(Grid([GROUPED] * 2, 2), 80)).count("oak") == 2


def test_bare_cells_are_parted_by_lines_or_where_those_cost_too_much_by_underlining():
    roomy = shown(grid(bare=True), 41, 12)
    assert roomy.count("─" * 20 + "┼" + "─" * 20) == 1 and sum(row[20:21] == "│" for row in roomy) == 10

    def underlined(height, **abilities):
        looks = styles(draw(grid(bare=True), Viewport(41, height, **abilities)).lines)
        return {line for (line, _), style in looks.items() if "underline" in style}

    assert "┼" not in "".join(shown(grid(bare=True), 41, 7))
    assert underlined(7) == {3} and not underlined(7, ascii=True) and not underlined(12)


def test_a_bare_cell_has_its_caption_beside_its_title():
    assert shown(Grid([replace(CHART, caption="r 0.5")], 1, bare=True), 20)[0] == "Title          r 0.5"


@pytest.mark.parametrize(
    ("columns", "bare", "fits"), [(4, False, True), (5, False, False), (12, True, True), (13, True, False)]
)
def test_a_grid_whose_cells_would_be_slivers_says_so(columns, bare, fits):
    assert ("Too little room" not in shown(grid(columns, columns, bare=bare))[0]) == fits


CORRELATIONS = np.array([[1, -0.85, 0.1], [-0.85, 1, np.nan], [0.1, np.nan, 1]])
HEATMAP = Heatmap("Correlations", ["mpg", "wt", "qsec"], CORRELATIONS, "Pearson's r.")


@pytest.mark.parametrize("size", [(40, 6), (60, 14), (100, 30)])
def test_each_figure_of_a_heatmap_stands_under_its_column_s_name_and_beside_its_row_s(size):
    rows = shown(HEATMAP, *size)
    filled = [row for row in rows if row.strip()]
    assert [row.split() for row in filled] == [
        ["Correlations"],
        ["mpg", "wt", "qsec"],
        ["mpg", "·", "-0.85", "0.10"],
        ["wt", "-0.85", "·", "NA"],
        ["qsec", "0.10", "NA", "·"],
        ["Pearson's", "r."],
    ]
    for name, row in zip(HEATMAP.names, filled[2:], strict=False):
        assert abs(row.index("·") - filled[1].index(name) - len(name) // 2) <= 1


def test_a_heatmap_shows_sign_and_strength_with_or_without_colour():
    strong, weak = style_of(HEATMAP, "-0.85"), style_of(HEATMAP, "0.10")
    assert (strong, weak) == ("bold reverse red", "dim")
    assert "blue" in style_of(replace(HEATMAP, values=-CORRELATIONS), "0.85")
    assert "-0.85█" in "".join(shown(HEATMAP, colour=False)) and "█" not in "".join(shown(HEATMAP))
    assert style_of(HEATMAP, "-0.85", shade="color(236)") == strong
    assert style_of(HEATMAP, "0.10", shade="color(236)") == "dim on color(236)"


def test_narrow_tiles_lose_their_zeros_and_then_their_figures():
    assert shown(HEATMAP, 22, 6)[2].split() == ["mpg", "·", "-.85", ".10"]
    assert [row.split() for row in shown(HEATMAP, 18, 6)[1:3]] == [
        ["1", "2", "3"],
        ["1", "mpg", "·", "-█", "·"],
    ]


def test_names_that_would_be_cut_to_the_same_are_numbered():
    rows = shown(replace(HEATMAP, names=[f"household_income_{year}" for year in (2019, 2020, 2021)]), 50, 6)
    assert rows[1].split() == ["1", "2", "3"] and rows[4].startswith("3 household_income_2021 ")
    narrow = shown(replace(HEATMAP, names=[f"household_income_{year}" for year in (2019, 2020, 2021)]), 38, 6)
    assert [row.split()[1][-4:] for row in narrow[2:5]] == ["2019", "2020", "2021"]


def test_a_low_heatmap_gives_up_its_caption_before_a_row():
    assert [row.split()[0] for row in shown(HEATMAP, 40, 5)] == ["Correlations", "mpg", "mpg", "wt", "qsec"]
