"""The earlier home of `draw`."""

from regtui.render.terminal.charts.drawing import Drawing, draw

__all__ = ["Drawing", "draw"]
