"""Short ways to draw a picture for a terminal, and to look at the cells."""

from regtui.render.lines import Viewport, to_string
from regtui.render.terminal.charts.drawing import draw
from regtui.views.pictures import Axis, Chart

UNIT = Axis(limits=(0, 1))


def shown(picture, width=60, height=14, **abilities):
    return to_string(draw(picture, Viewport(width, height, **abilities)).lines).split("\n")


def canvas(layers, **viewport):
    """The cells inside the axes of a chart of the unit square."""
    rows = shown(Chart("", layers, UNIT, UNIT), **viewport)
    corner = rows[-2].index("+" if viewport.get("ascii") else "└")
    return [row.ljust(viewport.get("width", 60))[corner + 1 :] for row in rows[:-2]]


def inked(rows):
    return {(row, column) for row, text in enumerate(rows) for column, char in enumerate(text) if char != " "}


def find(rows, text):
    return next((row.index(text), line) for line, row in enumerate(rows) if text in row)


def styles(lines):
    """The style of each character, by its line and column."""
    spelt = ([span.style for span in line for _ in span.text] for line in lines)
    return {(row, column): style for row, line in enumerate(spelt) for column, style in enumerate(line)}


class Cells:
    """A chart whose coordinates count cells: (2.5, 0.5) is the middle of the third cell of the lowest row."""

    def __init__(self, layers, width=60, height=14, **abilities):
        viewport = Viewport(width, height, **abilities)

        def drawn(across, up):
            return draw(Chart("", layers, Axis(limits=(0, across)), Axis(limits=(0, up))), viewport)

        # The labels of y take room, so its limits must be settled before those of x.
        self.height = drawn(1, 1).panels[0].height
        self.width = drawn(1, self.height).panels[0].width
        drawing = drawn(self.width, self.height)
        panel, looks = drawing.panels[0], styles(drawing.lines)
        rows = [row.ljust(width) for row in to_string(drawing.lines).split("\n")]
        places = {
            (x, y): (panel.top + self.height - 1 - y, panel.left + x)
            for x in range(self.width)
            for y in range(self.height)
        }
        self.text = {cell: rows[row][column] for cell, (row, column) in places.items()}
        self.style = {cell: looks.get(place, "") for cell, place in places.items()}
        self.ink = {cell for cell, char in self.text.items() if char != " "}

    def row(self, y):
        return "".join(self.text[x, y] for x in range(self.width))

    def column(self, x):
        """From the bottom up."""
        return "".join(self.text[x, y] for y in range(self.height))

    def holding(self, characters):
        return {cell for cell, char in self.text.items() if char in characters}
