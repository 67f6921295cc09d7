"""An SVG is read back by its own axes, as a reader would: each shape must stand at its values."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from pytest import approx
from render_pictures import gallery

from regtui.render.documents.svg import svg
from regtui.views.pictures import Axis, Band, Bars, Boxes, Chart, Heatmap, Mark, Points, Rule, Segments

ACROSS, UP = Axis("across", limits=(0, 10)), Axis("up", limits=(-100, 400))
LETTER, HALF_LINE = 5.5, 5  # pixels: a little less than an average letter's width, and half its height


def elements(picture):
    """Each element with the offset at which its groups put it, and the image's width and height."""
    root, found = ElementTree.fromstring(svg(picture)), []

    def walk(element, offset):
        if moved := re.match(r"translate\((\S+) (\S+)\)", element.get("transform", "")):
            offset = offset + np.array(moved.groups(), float)
        found.append((element, offset))
        for child in element:
            walk(child, offset)

    walk(root, np.zeros(2))
    return found, (float(root.get("width")), float(root.get("height")))


def text_boxes(picture):
    """Each level text, as (text, left, right, middle height)."""
    boxes = []
    for element, (x, y) in elements(picture)[0]:
        if element.tag.endswith("text") and "rotate" not in element.get("transform", ""):
            width = LETTER * len(element.text)
            before = {"start": 0, "middle": width / 2, "end": width}[element.get("text-anchor")]
            left = x + float(element.get("x")) - before
            boxes.append((element.text, left, left + width, y + float(element.get("y")) - 4))
    return boxes


def vertices(steps):
    """Of a path of straight lines."""
    found, at = [], np.zeros(2)
    for command, text in re.findall(r"([MHVhv])([^A-Za-z]*)", steps):
        numbers = np.array(re.findall(r"-?[\d.]+", text), float)
        if command == "M":
            found += list(numbers.reshape(-1, 2))
        else:
            axis, at = "hv".index(command.lower()), at.copy()
            at[axis] = numbers[0] + (at[axis] if command.islower() else 0)
            found.append(at)
        at = found[-1]
    return np.array(found)


def drawn(layer):
    """The vertices of each path that the layer adds, in the units that the tick labels give."""
    chart, empty = Chart("", [layer], ACROSS, UP), Chart("", [], ACROSS, UP)
    ticks = {text: (left, right, height) for text, left, right, height in text_boxes(empty)}
    x = np.polyfit([np.mean(ticks[text][:2]) for text in ("2", "8")], [2, 8], 1)
    y = np.polyfit([ticks[text][2] for text in ("100", "300")], [100, 300], 1)
    frame = {element.get("d") for element, _ in elements(empty)[0]}
    paths = [vertices(each.get("d")) + at for each, at in elements(chart)[0] if each.get("d") not in frame]
    return [np.column_stack([np.polyval(x, path[:, 0]), np.polyval(y, path[:, 1]) / 50]) for path in paths]


def near(*points):
    """Heights are in fifties, so that one tolerance serves both axes."""
    return approx(np.array(points) / [1, 50], abs=0.01)


def test_intervals_bands_bars_and_rules_stand_at_their_values():
    x, low, high = np.array([[1.0, 7], [20, -50], [90, 310]])
    assert drawn(Segments(x, low, x, high)) == [near((1, 20), (1, 90), (7, -50), (7, 310))]
    assert drawn(Band(x, low, high)) == [near((1, 20), (7, -50), (7, 310), (1, 90))]
    assert drawn(Bars(x, high[:1])) == [near((1, 0), (1, 90), (7, 90), (7, 0))]
    assert drawn(Rule("x", 3.3)) == [near((3.3, 400), (3.3, -100))]
    assert drawn(Rule("y", 30)) == [near((0, 30), (10, 30))]
    assert drawn(Mark(3, 30)) == [near((3, 30))]


def test_a_box_has_its_quartiles_median_and_whiskers():
    assert drawn(Boxes(*np.array([[5.0], [-80], [10], [60], [200], [350]]))) == [
        near((4.7, 10), (5.3, 10), (5.3, 200), (4.7, 200)),
        near((4.7, 60), (5.3, 60)),
        near((5, -80), (5, 10)),
        near((5, 200), (5, 350)),
    ]


def test_what_lies_outside_the_axes_is_not_drawn():
    x, y = np.array([[-1, 11, 5, 5, 5], [0, 0, -200, 500, 30.0]])
    assert drawn(Points(x, y)) == [near((5, 30))]
    assert drawn(Rule("x", 11)) == drawn(Mark(5, 500, "far")) == []


def test_a_crowd_is_shaded_where_it_lies_in_a_colour_for_each_group():
    random = np.random.default_rng(0)
    x, y = random.uniform(2, 4, 9000), random.uniform(100, 300, 9000)
    corners = np.vstack(drawn(Points(x, y)))
    assert [*corners.min(axis=0), *corners.max(axis=0)] == approx([2, 2, 4, 6], abs=0.1)
    for size in (9000, 50):
        image = svg(Chart("", [Points(x[:size], y[:size], (x[:size] > 3) * 1)], ACROSS, UP))
        assert len(set(re.findall(r'fill="(#\w+)" (?:fill-)?opacity', image))) == 2


def test_a_bubbles_area_is_its_count():
    image = svg(Chart("", [Points(np.array([2.0, 6]), np.zeros(2), sizes=np.array([9.0, 36]))], ACROSS, UP))
    small, large = map(float, re.findall(r'<circle cx="[\d.]+" cy="[\d.]+" r="([\d.]+)"', image))
    assert large == 2 * small and "area shows count" in image


HUDDLE = [Mark(x, y, f"label {x} {y}") for x in (0.1, 5, 9.9) for y in (-95, 100, 102)]


@pytest.mark.parametrize("name", [*gallery(), "huddle"])
def test_every_text_is_inside_the_image_and_clear_of_the_others(name):
    picture = (
        Chart("Huddle", HUDDLE, ACROSS, UP, caption="Words. " * 40) if name == "huddle" else gallery()[name]
    )
    boxes, (width, height) = text_boxes(picture), elements(picture)[1]
    for place, (text, left, right, middle) in enumerate(boxes):
        assert left >= 0 and right <= width and HALF_LINE <= middle <= height - HALF_LINE, text
        for other, start, end, level in boxes[:place]:
            assert right <= start or end <= left or abs(middle - level) >= 2 * HALF_LINE, (text, other)


def test_a_heatmaps_figure_stands_on_the_line_of_its_name():
    boxes = text_boxes(Heatmap("", ["a", "b"], np.array([[1, 0.25], [np.nan, -0.5]])))
    lines = {level: [text for text, *_, own in boxes if own == level] for *_, level in boxes}
    assert list(lines.values()) == [["a", "1.00", "0.25"], ["b", "NA", "-0.50"]]
