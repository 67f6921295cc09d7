"""A correlation matrix as shaded tiles with their figures, down to shades alone where the room is small."""

from rich.cells import cell_len

from regtui.render.lines import STYLES, Line, Viewport, pad, shorten
from regtui.render.scales import Scale
from regtui.render.short_names import short_names
from regtui.render.terminal.charts.palette import is_tinted, symbols
from regtui.render.terminal.charts.plotter import Text, plot
from regtui.views.pictures import Heatmap

# The widths of a tile that holds " -0.85▓", " -.85" and " -▓", and the widest that is worth having.
FULL, SHORT, SHADE, WIDEST = 7, 5, 3, 24
TALLEST = 8


def heatmap_lines(heatmap: Heatmap, viewport: Viewport) -> list[Line]:
    """At most `viewport.height` lines, which must be three or more."""
    names = [viewport.spell(name) for name in heatmap.names]
    longest = max(map(cell_len, names), default=0)
    rows = len(names) if len(names) < viewport.height else viewport.height - 2
    room = viewport.width - min(longest, 14) - 3
    width = min(WIDEST, room // max(1, rows))
    width = width if width >= SHORT else SHADE
    shown = max(0, min(rows, room // width))
    height = max(1, min(TALLEST, width // 3, (viewport.height - 1) // max(1, len(names))))
    headers, labels = [shorten(name, width - 1) for name in names[:shown]], names[:shown]
    if shown and (width <= min(longest, SHORT) or len(set(headers)) < shown):
        headers = [str(number + 1) for number in range(shown)]
        labels = [f"{number:>{len(str(shown))}} {name}" for number, name in zip(headers, labels, strict=True)]
        # Under a number, a wide tile is no use, and only the names down the side tell them apart.
        width = min(width, max(FULL, (viewport.width - longest - len(headers[-1]) - 1) // shown))
    margin = min(max(map(cell_len, labels), default=0), viewport.width - width * shown)

    lines = 1 + shown * height + (1 if shown < len(names) else 0)
    middle, texts = max(0, height - 2) // 2, []
    for row, label in enumerate(short_names(labels, margin)):
        top = lines - 2 - row * height
        texts.append(Text(margin + row * width + 1, lines - 1, pad(headers[row], width - 1, "^"), "bold"))
        texts.append(Text(0, top - middle, label, "bold"))
        for column in range(shown):
            value = float(heatmap.values[row, column])
            figure, style = _tile(value, width - 1, row == column, viewport)
            for line in range(max(1, height - 1)):  # a tall tile ends with a gap
                text = figure if line == middle else " " * len(figure)
                texts.append(Text(margin + column * width + 1, top - line, text, style))
    if shown < len(names):
        rest = shorten(f"The first {shown} of {len(names):,} fit here.", viewport.width)
        texts.append(Text(0, 0, rest, STYLES["quiet"]))
    texts = [text for text in texts if text.text]
    return plot(texts, Scale(0, 1, viewport.width, []), Scale(0, 1, lines, []), 0, viewport)


def _tile(value: float, width: int, diagonal: bool, viewport: Viewport) -> tuple[str, str]:
    """The line of a tile that has its figure, and the style of the whole."""
    if diagonal or not abs(value) < 2:
        return pad("·" if diagonal else "NA", width, "^"), STYLES["quiet"]
    level, figure = min(4, int(abs(value) / 0.2)), f"{round(value, 2) + 0.0:5.2f}"
    shade, colour = symbols("shades", viewport)[level], "red" if value < 0 else "bright_blue"
    if width < SHORT - 1:
        return f"{'-' if value < 0 else '+'}{shade}" if level else " ·", colour if level else "dim"
    if width < FULL - 1:
        figure = figure.replace("0.", ".").replace("1.00", "1.0")
    elif not viewport.colour:
        figure += shade
    styles = ("dim", colour, f"bold {colour}", f"reverse {colour}", f"bold reverse {colour}")
    ground = f" on {viewport.shade}" if is_tinted(viewport) and "reverse" not in styles[level] else ""
    return pad(figure, width, "^"), styles[level] + ground
