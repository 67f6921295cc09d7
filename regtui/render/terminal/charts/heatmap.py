"""A correlation matrix as shaded figures, down to shades alone where the room is small."""

from rich.cells import cell_len

from regtui.render.terminal.charts.palette import glyphs
from regtui.render.terminal.lines import STYLES, Line, Look, Span, pad, shorten
from regtui.views.pictures import Heatmap

# The widths of a cell that holds "▓-0.85", "▓-.85", "-.85", and "-▓".
FULL, SHORT, PLAIN, SHADE = 7, 6, 5, 3


def heatmap_lines(heatmap: Heatmap, look: Look) -> list[Line]:
    """At most `look.height` lines, which must be three or more."""
    names = [look.spell(name) for name in heatmap.names]
    longest = max(map(cell_len, names), default=0)
    rows = len(names) if len(names) < look.height else look.height - 2
    least_margin = min(longest, 10) + 3
    each = min(max(FULL, min(longest + 1, 12)), max(SHADE, (look.width - least_margin) // max(1, rows)))
    each = each if each >= PLAIN else SHADE
    shown = max(0, min(rows, (look.width - least_margin) // each))
    headers = [shorten(name, each - 1) for name in names[:shown]]
    labels = names[:shown]
    if each < min(longest + 1, SHORT) or len(set(headers)) < shown:
        headers = [str(number + 1) for number in range(shown)]
        labels = [f"{number:>{len(str(shown))}} {name}" for number, name in zip(headers, labels, strict=True)]
    margin = min(max(map(cell_len, labels), default=0), look.width - each * shown)
    lines = [[Span(" " * margin + "".join(pad(header, each, ">") for header in headers), STYLES["header"])]]
    for row, label in enumerate(labels):
        cells = (
            _cell(float(heatmap.values[row, column]), each, row == column, look) for column in range(shown)
        )
        lines.append([Span(pad(shorten(label, margin), margin)), *cells])
    if shown < len(names):
        lines.append([Span(f"The first {shown} of {len(names):,} fit here.", STYLES["quiet"])])
    return lines


def _cell(value: float, width: int, diagonal: bool, look: Look) -> Span:
    if diagonal or not abs(value) < 2:
        return Span(pad("·" if diagonal else "NA", width, ">"), STYLES["quiet"])
    level = sum(abs(value) >= step for step in (0.2, 0.4, 0.6, 0.8))
    shade, figure = glyphs("shades", look.ascii)[level], f"{round(value, 2) + 0.0:5.2f}"
    short = figure.replace("0.", ".").replace("1.00", "1.0")
    sign = " " if not level else "-" if value < 0 else "+"
    text = {SHADE: sign + (shade if level else "·"), PLAIN: short, SHORT: short + shade}.get(
        width, figure + shade
    )
    colour = "red" if value < 0 else "bright_blue"
    return Span(pad(text, width, ">"), ("dim", "", colour, colour, f"bold {colour}")[level])
