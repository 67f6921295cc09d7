import random
import re
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import numpy as np
import pytest
from canvas_kit import UNIT, canvas, find, inked, shown
from render_pictures import cell_of, gallery, residuals
from render_samples import AWKWARD
from rich.cells import cell_len

from regtui.render.documents.svg import svg
from regtui.render.lines import Viewport, to_string
from regtui.render.terminal.charts.drawing import draw
from regtui.views.pictures import (
    Axis,
    Band,
    Bars,
    Boxes,
    Chart,
    Curve,
    Grid,
    Heatmap,
    Mark,
    Points,
    Rule,
    Segments,
    Squares,
    share_axes,
)


def test_points_on_the_limits_land_in_the_corners():
    rows = canvas([Points(np.array([0, 1, np.nan, 7]), np.array([0, 1, 0.5, 0.5]))], ascii=True)
    assert inked(rows) == {(len(rows) - 1, 0), (0, len(rows[0]) - 1)}


def test_a_mark_lines_up_with_its_ticks():
    rows = shown(Chart("", [Points(np.array([3.0, 97]), np.array([-22.0, 31])), Mark(60, 20)]))
    column, line = find(rows, "◆")
    assert rows[line].split("┤")[0].strip() == "20"
    assert rows[-2][column] == "┬" and "60" in rows[-1][column - 1 : column + 2]


@pytest.mark.parametrize(
    ("axis", "low", "high", "expected"),
    [
        (Axis(), 0.13, 0.91, "0.2 0.4 0.6 0.8"),
        (Axis(), 1.3e6, 9.1e6, "2M 4M 6M 8M"),
        (Axis(), 1.3e-9, 9.1e-9, "2e-9 4e-9 6e-9 8e-9"),
        (Axis(), 1952, 2007, "1960 1980 2000"),
        (Axis(dates=True), 10_800, 12_200, "2000 2001 2002 2003"),
        (Axis(categories=["low", "mid", "high"]), 0, 2, "low mid high"),
    ],
)
def test_ticks_are_round(axis, low, high, expected):
    labels = shown(Chart("", [Points(np.array([low, high], float), np.arange(2.0))], axis), width=36)[-1]
    assert labels.split() == expected.split()


def test_a_lone_outlier_survives_a_dense_cloud():
    x, y = np.random.default_rng(0).normal(0.25, 0.03, (2, 200_000))
    x[777] = y[777] = 1
    rows = canvas([Points(x, y)])
    assert "●" in "".join(rows) and rows[0][-1] == "·"


def test_groups_differ_without_colour():
    along = np.linspace(0, 1, 8)
    assert len(set("".join(canvas([Points(along, along, np.arange(8))]))) - {" "}) == 8


def test_a_legend_counts_the_groups_it_has_no_room_for():
    names = [f"g{number}" for number in range(100)]
    legend = shown(Chart("", [Points(np.arange(100.0), np.arange(100.0), np.arange(100))], groups=names))[0]
    assert legend.endswith(f"+{100 - legend.count('g')} more")


@pytest.mark.parametrize("vertices", [2, 300, 20_000])
def test_a_curve_is_clipped_where_it_leaves_the_chart(vertices):
    x = np.linspace(-1e6, 1e6, vertices)
    rows = canvas([Curve(x, np.full(vertices, 0.55))])
    assert [row for row in rows if row.strip()] == [rows[5]] and " " not in rows[5]


def test_a_missing_vertex_leaves_a_gap():
    rows = canvas([Curve(np.linspace(0, 1, 5), np.array([0.55, 0.55, np.nan, 0.55, 0.55]))])
    assert len(rows[5].split()) == 2


def test_many_stems_cover_exactly_their_span():
    x = np.full(100_000, 0.5)
    cells = inked(canvas([Segments(x, np.full(len(x), 0.01), x, np.linspace(0.01, 0.49, len(x)))]))
    assert (
        sorted(row for row, _ in cells) == [6, 7, 8, 9, 10, 11] and len({column for _, column in cells}) == 1
    )


def test_bars_stand_in_proportion_and_the_least_still_shows():
    rows = canvas([Bars(np.linspace(0, 1, 4), np.array([1, 0.5, 1e-6]))])
    assert ["".join(row[column] for row in rows).strip() for column in (5, 25, 45)] == [
        "█" * 12,
        "█" * 6,
        "▁",
    ]


def test_the_two_bands_differ_without_colour():
    x, lower, upper = np.array([0.0, 1]), np.full(2, 0.2), np.full(2, 0.8)
    edges, stipple = (
        canvas([Band(x, lower, upper, role)], colour=False) for role in ("confidence", "prediction")
    )
    assert [len(row.split()) for row in edges if row.strip()] == [1, 1]
    assert {char for row in stipple for char in row.strip()} == {"░"}
    dashed = canvas([Band(x, lower, upper, "prediction")], ascii=True)
    assert [len(row.split()) > 10 for row in dashed if row.strip()] == [True, True]


def test_ghosts_do_not_thicken_the_line_that_crosses_them():
    ends = np.array([0.0, 1])
    line, ghosts = Curve(ends, np.full(2, 0.55)), [Curve(ends, np.full(2, y), "ghost") for y in (0.51, 0.57)]
    assert canvas([*ghosts, line]) == canvas([line])


def test_a_box_has_its_quartiles_and_median_on_their_own_rows():
    box = Boxes(*(np.array([value]) for value in (0.5, 0.05, 0.3, 0.45, 0.7, 0.95)))
    assert [row.strip()[0] for row in canvas([box])] == list("│││┌││╞│└│││")


def test_labels_at_the_edge_and_in_a_huddle_all_show():
    marks = [Mark(1, 1, "Afghanistan"), Mark(1, 0.99, "Botswana"), Mark(0, 0, "Chad", "cursor")]
    text = "\n".join(canvas(marks, width=40, height=8))
    assert all(word in text for word in ("Afghanistan", "Botswana", "◉ Chad"))


def test_a_click_finds_the_row_under_it_in_any_cell_of_a_grid():
    def chart(first, label):
        x, y = np.array([1.0, 5, 9]), np.array([2.0, 9, 4])
        return Chart(
            "title", [Points(x, y, rows=np.arange(3) + first), Mark(5, 9, role=label)], Axis("x"), Axis("y")
        )

    grid = Grid([chart(0, "mean"), Chart("empty", []), chart(10, "excluded"), chart(20, "cursor")], 2, "Grid")
    drawing = draw(grid, Viewport(100, 40))
    rows = to_string(drawing.lines).split("\n")
    assert [drawing.row_at(*find(rows, glyph)) for glyph in "◇⊗◉"] == [1, 11, 21]
    assert draw(Chart("", []), Viewport()).row_at(5, 5) is None


def test_a_heatmap_writes_its_values():
    rows = shown(Heatmap("r", ["a", "b"], np.array([[1, -0.854], [-0.854, 1]])))
    assert [row.replace("█", " ").split() for row in rows if "-" in row] == [
        ["a", "·", "-0.85"],
        ["b", "-0.85", "·"],
    ]


def test_threads_do_not_share_a_figure():
    chart, sizes = residuals(), [(200, 50), (40, 9), (80, 19)] * 3
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda size: shown(chart, *size), sizes)) == [
            shown(chart, *size) for size in sizes
        ]


def check(picture, viewport):
    drawing = draw(picture, viewport)
    assert len(drawing.lines) == viewport.height
    for line in drawing.lines:
        text = "".join(span.text for span in line)
        assert cell_len(text) <= viewport.width and text.isprintable()
        assert text.isascii() or not viewport.ascii
    drawing.row_at(viewport.width // 2, viewport.height // 2)


def test_every_kind_draws_at_any_size():
    chance = random.Random(3)
    for picture in gallery().values():
        sizes = [
            (0, 0),
            (1, 1),
            (12, 3),
            (20, 5),
            *((chance.randrange(130), chance.randrange(40)) for _ in range(4)),
        ]
        for size in sizes:
            check(picture, Viewport(*size, chance.random() < 0.3))


def wild_chart(chance):
    size = chance.choice([0, 1, 2, 9])
    pool = chance.choice(
        [[0.0], [5.0, np.nan], [0, 1, 2, -3.5, np.inf, -np.inf, np.nan], [1e308, -1e308, 1],
         [1e9, 1e9 + 1e-3], [1e-320, 0], [19_000, 19_000.3, 19_900], [0, 1, 2, 1e15]]
    )  # fmt: skip

    def values(count=size):
        return np.array([chance.choice(pool) for _ in range(count)], float)

    def axis():
        options = [
            {},
            {},
            {"dates": True},
            {"base": chance.choice([2, 10])},
            {"categories": chance.sample(AWKWARD, 5)},
            {"limits": tuple(values(2))},
        ]
        return Axis(chance.choice(AWKWARD), **chance.choice(options))

    groups, role = np.arange(size) * 7 - 1, chance.choice(["fit", "guide", "prediction", "confidence"])
    layers = [
        Points(
            values(),
            values(),
            chance.choice([None, groups]),
            np.arange(size),
            chance.choice([None, values()]),
        ),
        Curve(values(), values(), role, name=chance.choice(AWKWARD)),
        Band(values(), values(), values(), role),
        Segments(values(), values(), values(), values(), chance.choice(["residual", "confidence"])),
        Bars(np.sort(values(size + 1)), values()),
        Rule(chance.choice("xy"), chance.choice(pool)),
        Squares(values(), values(), values()),
        Boxes(*(values() for _ in range(6))),
        *(Mark(*values(2), chance.choice(AWKWARD)) for _ in range(3)),
    ]
    title, caption, *names = chance.sample(AWKWARD, 4)
    return Chart(title, chance.sample(layers, chance.randrange(9)), axis(), axis(), names, caption)


def test_no_values_and_no_text_can_break_a_chart(capfd):
    chance = random.Random(4)
    for _ in range(200):
        chart = wild_chart(chance)
        check(chart, Viewport(chance.randrange(10, 100), chance.randrange(2, 25), chance.random() < 0.3))
        image = svg(chart)
        assert ElementTree.fromstring(image) is not None and "nan" not in image and "inf" not in image
    assert capfd.readouterr() == ("", "")


def styled(chart, width=60, height=14, **abilities):
    """Each character of a drawing, with its style."""
    lines = draw(chart, Viewport(width, height, **abilities)).lines
    return [[(char, span.style) for span in line for char in span.text] for line in lines]


def test_cells_coordinates_and_rows_map_to_one_another():
    x, y = np.array([1.0, 5.2, 9]), np.array([200.0, 930, 410])
    drawing = draw(
        Chart("title", [Points(x, y, rows=np.array([7, 8, 9]))], Axis("x"), Axis("y")), Viewport(70, 18)
    )
    rows, (panel,) = to_string(drawing.lines).split("\n"), drawing.panels
    for row, across, up in zip((7, 8, 9), x, y, strict=True):
        column, line = cell_of(panel, across, up)
        assert rows[line][column] == "●" and drawing.row_at(column, line) == row
        assert (
            np.abs(np.subtract(panel.point_at(column, line), (across, up)))
            <= np.divide(panel.step, 2) * 1.001
        ).all()
    assert panel.x.cell(99) is None


def test_a_band_is_a_ground_that_hides_no_line_or_point():
    ends = np.array([0.0, 1])
    layers = [Curve(ends, np.full(2, 0.55)), Points(np.array([0.5]), np.array([0.4]))]
    plain = styled(Chart("", layers, UNIT, UNIT))
    band = Band(ends, np.full(2, 0.25), np.full(2, 0.75), "prediction")
    shaded = styled(Chart("", [*layers, band], UNIT, UNIT), shade="color(235)")
    assert [[char for char, _ in line] for line in shaded] == [[char for char, _ in line] for line in plain]
    tinted = [all("on color(235)" in style for _, style in line[-50:]) for line in shaded[:12]]
    assert tinted == [False] * 3 + [True] * 6 + [False] * 3


def test_a_small_group_shows_inside_a_large_one_and_none_is_red():
    x, y = np.random.default_rng(0).normal(0.5, 0.1, (2, 50_000))
    groups = np.zeros(50_000, int)
    groups[:7], x[:7], y[:7] = np.arange(1, 8), 0.5 + np.arange(7) / 1000, np.linspace(0.35, 0.65, 7)
    chart = Chart("", [Points(x, y, groups)], UNIT, UNIT)
    styles = {style for line in styled(chart, height=30) for char, style in line if char != " "} - {"", "dim"}
    assert len(styles) == 8 and not any("red" in style for style in styles)


def test_groups_show_their_density():
    x = np.array([0.2, *[0.8] * 9])
    assert "".join(canvas([Points(x, x, np.zeros(10, int))])).split() == ["●", "○"]


def test_a_line_and_a_crowd_do_not_bury_one_another():
    x, y = np.random.default_rng(0).random((2, 5_000))
    row = canvas([Points(x, y), Curve(np.array([0.0, 1]), np.full(2, 0.55))])[5]
    assert 0.5 < np.mean([char >= "\u2800" for char in row]) < 0.75


def test_the_truth_is_drawn_over_ghosts_and_intervals():
    ends, x = np.array([0.0, 1]), np.linspace(0, 1, 200)
    layers = [
        Rule("y", 0.55, "truth"),
        Curve(ends, np.full(2, 0.55), "ghost"),
        Segments(x, 0 * x, x, 1 + 0 * x, "data"),
    ]
    assert set(canvas(layers)[5]) == {"━"}


def test_residuals_with_one_x_stand_side_by_side():
    x, y = np.full(3, 0.5), np.array([0.55, 0.7, 0.95])
    rows = canvas([Segments(x, y, x, np.full(3, 0.1), "residual"), Points(x, y)])
    columns = ["".join(row[column] for row in rows).strip() for column in range(len(rows[0]))]
    assert sorted(filter(None, columns), key=len) == ["●" + "│" * length for length in (5, 7, 10)]


def test_a_square_is_as_wide_on_the_screen_as_it_is_tall():
    cells = inked(canvas([Squares(np.array([0.2]), np.array([0.74]), np.array([0.26]))]))
    rows, columns = ({cell[axis] for cell in cells} for axis in (0, 1))
    assert len(rows) == 6 and len(columns) in (12, 13)


def test_shared_axes_have_the_same_ticks():
    small, large = (Chart("", [Points(np.array([0.0, top]), np.array([top, 1.0]))]) for top in (3, 40))
    first, second = (shown(chart) for chart in share_axes([small, large]))
    assert first[-2:] == second[-2:] and [row[:3] for row in first] == [row[:3] for row in second]


@pytest.mark.parametrize(("low", "high", "expected"), [(0.8, 1_200, "1 10 100 1k"), (38, 82, "40 60 80")])
def test_log_ticks_are_in_original_units(low, high, expected):
    chart = Chart(
        "",
        [Points(np.log([low, high]), np.arange(2.0)), Mark(np.log(float(expected.split()[1])), 0.5)],
        Axis(base=np.e),
    )
    rows = shown(chart, width=24)
    assert rows[-1].split() == expected.split() and rows[-2][find(rows, "◆")[0]] == "┬"


def test_the_linux_console_gets_only_what_its_font_has():
    for picture in gallery().values():
        text = "".join(shown(picture, 80, 20, braille=False))
        assert not set(text) - set(bytes(range(32, 256)).decode("cp437")) - set("↑→…"), picture.title


def test_each_mark_keeps_its_own_colour():
    layers = [
        Points(np.array([0.1]), np.array([0.1])),
        Mark(0.5, 0.5, "odd", "outlier"),
        Mark(0.9, 0.9, "", "cursor"),
    ]
    styles = dict(cell for line in styled(Chart("", layers, UNIT, UNIT)) for cell in line)
    assert [styles[char] for char in "●◆d◉"] == ["bright_blue", "bold red", "bold red", "bold reverse"]


@pytest.mark.parametrize("size", [30, 400, 5_000])
def test_exactly_the_cells_that_hold_points_are_inked(size):
    x, y = np.random.default_rng(size).beta(2, 5, (2, size))
    rows = canvas([Points(x, y)])
    assert inked(rows) == {
        (11 - int(up * 12), int(across * len(rows[0]))) for across, up in zip(x, y, strict=True)
    }


def test_a_step_is_one_cell():
    (panel,) = draw(Chart("", [], Axis(limits=(2, 4)), Axis(limits=(10, 70))), Viewport(60, 14)).panels
    assert panel.step == pytest.approx((2 / panel.width, 5))


@pytest.mark.parametrize("height", [18, 30])
def test_no_words_around_a_chart_are_lost(height):
    names = [f"a long name {number}" for number in range(6)]
    points = Points(np.arange(6.0), np.arange(6.0), np.arange(6))
    chart = Chart("Title", [points], Axis("across"), Axis("upward"), names, "The caption.", "kind")
    rows = shown(chart, 70, height)
    assert rows[-1] == "The caption." and all(
        word in "".join(rows) for word in ["across", "upward", "kind:", *names]
    )


def test_svg_points_lie_between_the_right_grid_lines():
    image = svg(Chart("", [Points(np.array([0.4]), np.array([0.6]))], UNIT, UNIT))
    across, down = map(float, re.search(r'<path d="M([\d.]+) ([\d.]+)m-3 0a', image).groups())
    labels = re.findall(r'x="([-\d.]+)" y="([-\d.]+)" text-anchor="(\w+)"[^>]*>([\d.]+)<', image)
    places = {(anchor, text): (float(x), float(y) - 4) for x, y, anchor, text in labels}
    assert [across, down] == pytest.approx([places["middle", "0.4"][0], places["end", "0.6"][1]], abs=0.11)


def test_each_name_down_the_side_gets_a_line_of_its_own_or_is_left_out():
    places = np.arange(50.0)
    chart = Chart("", [Points(places, places, role="fit")], y=Axis(categories=[f"n{n}" for n in range(50)]))
    *rows, _, _, caption = shown(chart, height=12)
    assert [row.split("┤")[0] for row in rows] == [f"n{n}" for n in range(49, 40, -1)]
    assert [row.count("●") for row in rows] == [1] * 9 and caption == "The first 9 of 50 fit here."


def test_the_legend_of_bubbles_counts_the_rows_that_share_a_cell():
    x = np.append(np.linspace(0, 0.001, 40), 1)
    rows = shown(Chart("", [Points(x, x, sizes=np.ones(41))]))
    assert rows[0].split() == ["·", "1+", "•", "7+", "●", "22+"]
    assert sorted(char for row in rows[1:] for char in row if char in "·•●") == ["·", "●"]


def test_hundreds_of_large_points_do_not_bury_the_line():
    x, y = np.random.default_rng(0).uniform([0, 0.45], [1, 0.6], (1000, 2)).T
    rows = canvas([Points(x, y), Curve(np.array([0.0, 1]), np.full(2, 0.53))], width=120, height=40)
    line = max(rows, key=lambda row: sum(char >= "\u2800" for char in row))
    assert "●" in line and np.mean([char >= "\u2800" for char in line]) > 0.5


def test_no_stem_is_lost_among_thousands():
    x, y = np.linspace(0, 1, 5000), np.full(5000, 0.1)
    y[2501] = 0.99
    assert canvas([Segments(x, 0 * x, x, y)])[0].strip()


def test_svg_labels_keep_clear_of_one_another():
    picture = svg(Chart("", [Mark(0.5, 0.5, "first"), Mark(0.5, 0.5, "second")], UNIT, UNIT))
    places = re.findall(r'<text x="([\d.]+)" y="([\d.]+)"[^>]*>(?:first|second)<', picture)
    assert len(set(places)) == 2


def test_a_bare_grid_in_svg_has_no_ticks():
    cells = [Chart("", [Points(np.arange(3.0), np.arange(3.0))])] * 4
    assert "<text" in svg(Grid(cells, 2)) and "<text" not in svg(Grid(cells, 2, bare=True))


def test_a_narrow_chart_still_has_two_ticks():
    x = np.array([3168.0, 5572])
    assert shown(Chart("", [Points(x, x)]), width=21)[-1].split() == ["4000", "5000"]


def svg_texts(picture):
    """Each text of the image, with its distance from the left edge and from the top."""
    found = {}

    def walk(element, x, y):
        if moved := re.match(r"translate\((-?[\d.]+)[ ,]+(-?[\d.]+)\)", element.get("transform", "")):
            x, y = x + float(moved[1]), y + float(moved[2])
        if element.tag.endswith("text"):
            found[element.text] = x + float(element.get("x", 0)), y + float(element.get("y", 0))
        for child in element:
            walk(child, x, y)

    walk(ElementTree.fromstring(svg(picture)), 0, 0)
    return found


def test_an_svg_has_its_verdict_and_a_legend_that_wraps_above_the_plot():
    groups = [f"a group with a long name {number}" for number in range(6)]
    points = Points(np.linspace(0, 1, 6), np.linspace(0, 1, 6), groups=np.arange(6))
    chart = Chart("Title", [points], UNIT, Axis(limits=(0, 400)), groups, verdict="looks curved")
    texts = svg_texts(chart)
    width = float(ElementTree.fromstring(svg(chart)).get("viewBox").split()[2])
    assert "looks curved" in texts
    assert all(texts[name][0] + 6 * len(name) < width for name in groups)
    assert max(texts[name][1] for name in groups) + 12 <= texts["400"][1]


def test_an_unbroken_curve_is_one_path_and_a_gap_makes_two():
    def paths(y):
        image = svg(Chart("", [Curve(np.linspace(0.1, 0.9, 50), y)], UNIT, UNIT))
        return image.count("M") - svg(Chart("", [], UNIT, UNIT)).count("M")

    y = 0.5 + 0.3 * np.sin(np.arange(50) / 5)
    assert (paths(y), paths(np.where(np.arange(50) == 20, np.nan, y))) == (1, 2)


def test_an_svg_heatmap_is_darker_where_the_correlation_is_stronger():
    image = svg(Heatmap("", ["a", "b", "c"], np.array([[1, 0.2, -0.7], [0.2, 1, 0], [-0.7, 0, 1]])))
    shades = np.array(re.findall(r' opacity="([\d.]+)"', image), float).reshape(3, 3)
    assert shades[0, 2] > shades[0, 1] > shades[1, 2]


def test_a_heatmap_of_too_many_names_says_what_it_leaves_out():
    rows = shown(Heatmap("", [f"x{number}" for number in range(30)], np.eye(30)), 120, 12)
    assert len(rows) <= 12 and rows[-1] == "The first 10 of 30 fit here."


def test_a_box_plot_marks_its_median():
    rows = shown(
        Chart("", [Boxes(*np.array([[0.0], [0.0], [0.2], [0.5], [0.8], [1.0]]))], Axis("", ["a"]), UNIT)
    )
    assert sum("╞" in row and "╡" in row for row in rows) == 1


def test_a_median_that_falls_on_a_quartile_is_still_marked():
    box = Boxes(*np.array([[0.0], [0.0], [0.2], [0.2], [0.8], [1.0]]))
    assert "╘" in "".join(shown(Chart("", [box], Axis("", ["a"]), UNIT)))


def test_the_cells_of_an_svg_heatmap_have_their_numbers_side_by_side():
    texts = svg_texts(Heatmap("", ["a", "b", "c"], np.array([[1, 0.2, -0.7], [0.2, 1, 0.4], [-0.7, 0.4, 1]])))
    assert texts["0.40"][0] - texts["-0.70"][0] > 30


def test_an_svg_shows_its_title_and_tells_the_two_bands_apart():
    def image(role):
        x = np.linspace(0, 1, 5)
        return svg(Chart("A title", [Band(x, x * 0 + 0.2, x * 0 + 0.8, role)], UNIT, UNIT))

    def opacity(role):
        return max(map(float, re.findall(r'opacity="([\d.]+)"', image(role))))

    assert ">A title</text>" in image("confidence")
    assert opacity("prediction") < opacity("confidence")
