"""Axes: every tick says the value at which it stands, the data fills the room, and the gaps are even."""

import math
import random
from datetime import datetime, timedelta
from itertools import pairwise

import numpy as np
import pytest

from regtui.render.lines import Viewport
from regtui.render.scales import bare_scale, scales
from regtui.views.pictures import Axis, Bars, Chart, Points

EPOCH = datetime(1970, 1, 1)
PLAIN = Axis()


def chart_of(low, high, axis=PLAIN):
    ends = np.array([low, high], float)
    return Chart("", [Points(ends, ends)], axis, axis)


def both(low, high, axis=PLAIN, width=80, height=16, air=0):
    return scales(chart_of(low, high, axis), width, height, Viewport(), air)[:2]


def labels(scale):
    return [label for _, label in scale.ticks]


def number(label):
    power = {"k": "e3", "M": "e6", "B": "e9"}.get(label[-1])
    return float(label[:-1] + power if power else label)


def ranges(seed):
    draw = random.Random(seed)
    for _ in range(60):
        span = draw.uniform(1, 10) * 10.0 ** draw.randint(-9, 13)
        low = span * draw.choice([0, -0.4, -3, 0.7, 25, 1000]) * draw.random()
        yield low, low + span, draw.randint(40, 160), draw.randint(8, 45)


@pytest.mark.parametrize("seed", range(4))
def test_each_label_is_the_value_of_its_tick_and_the_data_fills_most_of_the_room(seed):
    for low, high, width, height in ranges(seed):
        for scale in both(low, high, PLAIN, width, height):
            values = [value for value, _ in scale.ticks]
            assert list(map(number, labels(scale))) == pytest.approx(values, rel=0, abs=(high - low) * 1e-9)
            assert 2 <= len(values) <= 12 and None not in map(scale.cell, [low, high, *values])
            assert high - low >= 0.79 * (scale.high - scale.low)
            assert max(map(len, labels(scale))) <= 13


@pytest.mark.parametrize("seed", range(2))
def test_nearly_all_y_axes_have_their_ticks_the_same_number_of_lines_apart(seed):
    uneven = 0
    for low, high, width, height in ranges(seed):
        y = both(low, high, PLAIN, width, height)[1]
        gaps = {y.cell(above) - y.cell(below) for (below, _), (above, _) in pairwise(y.ticks)}
        uneven += len(gaps) > 1
    assert uneven <= 6


def test_zero_is_written_plainly_and_a_long_figure_takes_no_suffix():
    assert "0" in labels(both(-0.5, 0.5)[0]) and "0" in labels(both(-5e6, 5e6)[0])
    assert all(label.isdigit() for label in labels(both(1_000_010, 1_000_090)[0]))
    assert all(label.endswith("e12") for label in labels(both(1.3e12, 9.1e12)[0]))


def test_an_axis_of_whole_numbers_has_no_tick_between_two():
    for scale in both(2001, 2003, Axis(whole=True)):
        assert labels(scale) == ["2001", "2002", "2003"]


@pytest.mark.parametrize(
    ("value", "axis", "ends"),
    [(50, PLAIN, (45, 55)), (0, PLAIN, (-1, 1)), (19_000, Axis(dates=True), (18_999, 19_001))],
)
def test_one_value_alone_stands_in_the_middle(value, axis, ends):
    scale = bare_scale(chart_of(value, value, axis), "x", 40)
    assert (scale.low, scale.high) == pytest.approx(ends)


def test_air_is_left_at_both_ends_but_not_beyond_limits_or_under_bars():
    def ends(chart, direction):
        scale = bare_scale(chart, direction, 40, air=0.1)
        return pytest.approx((scale.low, scale.high), abs=1e-6)

    bars = Chart("", [Bars(np.array([10.0, 20]), np.array([5.0]))])
    assert ends(chart_of(10, 20), "y") == (9, 21) == ends(bars, "x") and ends(bars, "y") == (0, 5.5)
    assert ends(chart_of(10, 20, Axis(limits=(0, 30))), "x") == (0, 30)
    assert ends(chart_of(0, 1, Axis(categories="abc")), "x") == (-0.5, 2.5)
    assert [scale.low for scale in both(10, 20, air=0.1)] == pytest.approx([9, 9])


@pytest.mark.parametrize("tallest", [7, 33, 480])
def test_bars_stand_on_the_lower_edge_of_the_canvas(tallest):
    y = scales(Chart("", [Bars(np.array([0.0, 1]), np.array([tallest]))]), 60, 13, Viewport())[1]
    assert 0 <= y.place(0.0) < 1e-3 and y.ticks[0] == (0, "0")


@pytest.mark.parametrize(
    ("days", "form"),
    [(0.02, "%H:%M"), (0.3, "%H:%M"), (6, "%Y-%m-%d"), (40, "%Y-%m-%d"), (300, "%Y-%m"), (9000, "%Y")],
)
def test_each_date_is_that_of_its_tick_and_as_fine_as_the_range_needs(days, form):
    low = 19_000.4
    for scale in both(low, low + days, Axis(dates=True)):
        assert len(set(labels(scale))) == len(scale.ticks) >= 2
        for day, label in scale.ticks:
            assert label == f"{EPOCH + timedelta(seconds=round(day * 86_400)):{form}}"
            assert low <= day <= low + days
        step = scale.ticks[1][0] - scale.ticks[0][0]
        assert scale.ticks[0][0] - low < 1.1 * step and low + days - scale.ticks[-1][0] < 1.1 * step


def test_among_times_of_day_midnight_gives_the_date():
    assert "2022-01-09" in labels(both(19_000.6, 19_001.4, Axis(dates=True))[0])


@pytest.mark.parametrize("base", [2, math.e, 10])
@pytest.mark.parametrize("ends", [(90, 110), (3, 800), (1e-3, 1e9)])
def test_each_label_of_a_log_axis_is_what_was_logged(base, ends):
    for scale in both(*(math.log(end, base) for end in ends), Axis(base=base)):
        assert len(scale.ticks) >= 2
        assert list(map(number, labels(scale))) == pytest.approx([base**value for value, _ in scale.ticks])


@pytest.mark.parametrize("count", [2, 7, 12, 60])
def test_names_along_the_bottom_are_their_own_and_never_touch(count):
    names = [f"{at:02}-{'n' * 12}" for at in range(count)]
    x = both(0, count - 1, Axis(categories=names))[0]
    assert all(names[at].startswith(label.rstrip("…")) and len(label) >= 4 for at, label in x.ticks)
    assert all(x.place(right) - x.place(left) > len(label) for (left, label), (right, _) in pairwise(x.ticks))
    assert (len(x.ticks) == count) == (count <= 12)


@pytest.mark.parametrize("count", [2, 3, 5, 7, 16])
def test_names_down_the_side_are_evenly_spaced(count):
    y = both(0, count - 1, Axis(categories=[f"n{at}" for at in range(count)]))[1]
    assert len(y.ticks) == count and len({y.cell(at + 1) - y.cell(at) for at in range(count - 1)}) == 1
