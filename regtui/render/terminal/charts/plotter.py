"""The only module that calls plotext, which draws the axes, their ticks and the curves.

It is given positions clipped to the canvas, never data: a NaN or a far-away vertex aborts the process.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import plotext

from regtui.data.columns import Indices, Vector
from regtui.render.scales import Scale
from regtui.render.terminal.charts.canvas import ACROSS, BLANK_BRAILLE, UP
from regtui.render.terminal.lines import pad

FIRST_COLOUR = 16  # curves are told apart in plotext's output by giving each a colour number from here up

_ESCAPE = re.compile("\x1b\\[[0-9;]*m")
_COLOURED = re.compile("\x1b\\[38;5;([0-9]+)m([^\x1b]*)")


class Plot(NamedTuple):
    sides: list[str]  # the labels and axis to the left of each row, from the top
    axis: str
    labels: str
    curves: list[Indices]  # the braille patterns of each, as [row from the bottom, column]


def plot(x: Scale, y: Scale, margin: int, curves: Sequence[Sequence[Vector]]) -> Plot:
    """Each curve is a list of runs, and each run is [2, vertex] in braille dots."""
    # The public figure is shared between threads and clamped to the terminal; this one is neither.
    figure = type(plotext.figure)(type(plotext.terminal)().limit(False, False))
    figure.plot_size(margin + x.cells, y.cells + 2).theme("colorless")
    figure.axes(False, axis="x", side="upper").axes(False, axis="y", side="right")
    for name, scale, dots, width in ("x", x, ACROSS, 0), ("y", y, UP, margin - 1):
        places = [((scale.cell(value) or 0) + 0.5) * dots for value, _ in scale.ticks]
        labels = [pad(label if label.strip() else "·", width, ">") for _, label in scale.ticks]
        figure.ruler(name).alignment(lim="edge").lim(0, scale.cells * dots).ticks(places, labels)
    for number, runs in enumerate(curves):
        marker = plotext.marker("braille", pixel=FIRST_COLOUR + number)
        for run in runs:
            figure.draw(figure.signal(*run.tolist(), marker=marker).lines())
    *rows, axis, labels_line = figure.build().string().split("\n")[: y.cells + 2]

    patterns = [np.zeros((y.cells, x.cells), np.intp) for _ in curves]
    sides = []
    for row, coloured in zip(range(y.cells - 1, -1, -1), rows, strict=True):
        plain = _ESCAPE.sub("", coloured)
        sides.append(plain[: -x.cells])
        for found in _COLOURED.finditer(coloured):
            start = x.cells - len(_ESCAPE.sub("", coloured[found.start() :]))
            dotted = [ord(char) - BLANK_BRAILLE for char in found[2]]
            patterns[int(found[1]) - FIRST_COLOUR][row, start : start + len(dotted)] = dotted
    return Plot(sides, _ESCAPE.sub("", axis), _ESCAPE.sub("", labels_line), patterns)
