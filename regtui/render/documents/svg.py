"""Pictures as SVG: titles, legends, axes and grids around the shapes that `shapes` draws."""

from dataclasses import replace

import numpy as np
from rich.cells import cell_len

from regtui.render.documents.markup import markup
from regtui.render.documents.shapes import (
    CHAR,
    INK,
    LINE,
    QUIET,
    RED,
    SvgLayers,
    band_paint,
    colour_of,
    marker,
    stroke,
    text,
)
from regtui.render.lines import Viewport, shorten, wrap
from regtui.render.scales import bare_scale, scales
from regtui.render.short_names import short_names
from regtui.views.pictures import Band, Chart, Curve, Grid, Heatmap, Picture, Points, topmost

WIDTH, HEIGHT, EDGE = 784, 480, 16
AIR = 0.04
MOST_LISTED, MOST_NAMES = 24, 200
GRID_LINE = "#e4e8ee"


def svg(picture: Picture) -> str:
    """A standalone image on its own white ground, so that it reads on any page."""
    columns = (WIDTH - 2 * EDGE) // CHAR
    if isinstance(picture, Chart):
        picture = topmost(picture, MOST_NAMES)
    heading, top = _heading(picture, WIDTH - 2 * EDGE)
    with np.errstate(all="ignore"):
        if isinstance(picture, Chart):
            height = max(HEIGHT - 80, (min(MOST_NAMES, len(picture.y.categories)) + 3) * LINE)
            body = _chart(picture, WIDTH - 2 * EDGE, height)
        else:
            body, height = _grid(picture) if isinstance(picture, Grid) else _heatmap(picture)
    caption = wrap(picture.caption, columns) if picture.caption else []
    notes = "".join(
        text(0, top + height + LINE * (row + 0.8), line, fill=QUIET) for row, line in enumerate(caption)
    )
    total = top + height + LINE * len(caption) + 2 * EDGE
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{total}" role="img" '
        f'viewBox="0 0 {WIDTH} {total}" font-family="Helvetica, Arial, sans-serif" '
        f'font-size="12" fill="{INK}">\n'
        f'<title>{markup(picture.title)}</title>\n<rect width="{WIDTH}" height="{total}" fill="#fff"/>\n'
        f"{_at(EDGE, EDGE, heading + _at(0, top, body) + notes)}</svg>\n"
    )


def _at(x: float, y: float, content: str) -> str:
    return f'<g transform="translate({x:.1f} {y:.1f})">\n{content}</g>\n'


def _heading(picture: Picture, width: int, size: int = 15) -> tuple[str, int]:
    """The title and legend, and their height."""
    title, entries = picture.title, {}
    if not isinstance(picture, Heatmap) and picture.groups:
        groups = picture.groups
        if picture.grouping:
            entries[f"{picture.grouping}:"] = ""
        entries |= {name: marker(7, 0, group) for group, name in enumerate(groups[:MOST_LISTED])}
        if len(groups) > MOST_LISTED:
            entries[f"and {len(groups) - MOST_LISTED:,} more"] = ""
    if isinstance(picture, Chart):
        entries |= _named_layers(picture)
    shown = shorten(title, width * 12 // (CHAR * size))
    parts = [text(0, 8, shown, extra=f'font-size="{size}" font-weight="bold"')] if title else []
    x, y = 0, 26 if title else 0
    if isinstance(picture, Chart) and picture.verdict:
        colour = RED if picture.warning else colour_of("truth")
        parts.append(
            text(width - 12, 8, shorten(picture.verdict, width // CHAR - cell_len(shown) - 3), "end", colour)
        )
    for name, sample in zip(short_names(entries, 32, middle=False), entries.values(), strict=True):
        indent = 21 if sample else 0
        room = indent + 13 + cell_len(name) * CHAR
        if x and x + room > width:
            x, y = 0, y + LINE
        parts.append(_at(x + 2, y + 6, sample + text(indent, 0, name)))
        x += room
    return "".join(parts), y + LINE + 4 if entries else y


def _named_layers(chart: Chart) -> dict[str, str]:
    """The legend's sample of each."""
    samples: dict[str, str] = {}
    for layer in chart.layers:
        if isinstance(layer, Curve) and layer.name:
            paint = stroke(layer.role, layer.group, among_groups=chart.has_groups)
            samples.setdefault(layer.name, f'<path d="M-2 0h18" {paint}/>')
        elif isinstance(layer, Band) and layer.name:
            samples.setdefault(layer.name, f'<path d="M-2 -5h18v10h-18z" {band_paint(layer)}/>')
        elif isinstance(layer, Points) and layer.sizes is not None:
            samples["area shows count"] = f'<circle cx="7" r="6" fill="{colour_of("data")}" opacity=".55"/>'
    return samples


def _chart(chart: Chart, width: int, height: int) -> str:
    left = LINE if chart.y.title else 0
    bottom = LINE * (2.4 if chart.x.title else 1.4)
    x, y, margin = scales(
        chart, (width - left) // CHAR - 2, max(2, int((height - bottom) // LINE)), Viewport(), AIR
    )
    left += margin * CHAR + 4
    shapes = SvgLayers(chart, x, y)
    across, up = shapes.width, shapes.height
    parts = []
    for value, label in x.ticks:
        place = x.place(value, CHAR)
        parts += [
            f'<path d="M{place:.1f} 0v{up}" stroke="{GRID_LINE}"/>',
            text(place, up + 13, label, "middle"),
        ]
    for value, label in y.ticks:
        place = up - y.place(value, LINE)
        parts += [f'<path d="M0 {place:.1f}h{across}" stroke="{GRID_LINE}"/>', text(-6, place, label, "end")]
    parts.append(f'<path d="M0 0v{up}h{across}" fill="none" stroke="{QUIET}"/>\n')
    parts.append(text(across / 2, up + 13 + LINE, shorten(chart.x.title, x.cells), "middle", QUIET))
    y_name = text(
        -up / 2, 6 - left, shorten(chart.y.title, up // CHAR), "middle", QUIET, 'transform="rotate(-90)"'
    )
    return _at(left, 4, "".join([*parts, y_name, *shapes.draw()]))


def _grid(grid: Grid) -> tuple[str, int]:
    columns = max(1, min(grid.columns, len(grid.cells)))
    width = (WIDTH - 2 * EDGE) // columns
    height = min(300, width * 4 // 5)
    parts = []
    across, up = max(1, (width - 10) // CHAR), max(1, (height - 8) // LINE)
    titles = short_names((cell.title for cell in grid.cells), across, middle=False)
    for number, cell in enumerate(grid.cells):
        border = f'<path d="M-3 -3h{across * CHAR + 6}v{up * LINE + 6}H-3z" fill="none" stroke="#c5ccd6"/>'
        if grid.bare:
            top = LINE if cell.title and up > 1 else 0
            x, y = bare_scale(cell, "x", across, AIR), bare_scale(cell, "y", up - top // LINE, AIR)
            name = text(2, 6, titles[number], extra='font-weight="bold"')
            if cell_len(cell.title + cell.caption) + 2 <= across:
                name += text(across * CHAR, 6, cell.caption, "end", QUIET)
            content = border + _at(0, top, "".join(SvgLayers(cell, x, y).draw())) + name
        else:
            heading, top = _heading(replace(cell, groups=()) if grid.groups else cell, width, size=13)
            bottom = LINE + 8 if cell.caption else 0
            content = heading + _at(0, top, _chart(cell, width - 8, height - top - bottom - 4))
            content += text(0, height - bottom + 4, shorten(cell.caption, across), fill=QUIET)
        height = up * LINE + 10 if grid.bare else height
        parts.append(_at(number % columns * width + 3, number // columns * height + 3, content))
    return "".join(parts), -(-len(grid.cells) // columns) * height


def _heatmap(heatmap: Heatmap) -> tuple[str, int]:
    names = short_names(heatmap.names[:60], 20, middle=False)
    margin = max(map(cell_len, names), default=0) * CHAR + 8
    side = min(56, (WIDTH - 2 * EDGE - 2 * margin * 3 // 4) // max(1, len(names)))
    top, small = margin * 3 // 4 + 8, f'font-size="{min(12, side)}"'
    parts = []
    for row, name in enumerate(names):
        middle = (row + 0.5) * side
        parts.append(text(-6, middle, name, "end", extra=small))
        parts.append(text(0, 0, name, extra=f'{small} transform="translate({middle} -8) rotate(-45)"'))
        for column, value in enumerate(heatmap.values[row, : len(names)].tolist()):
            fill, strength = colour_of("alert" if value < 0 else "data"), abs(value) if abs(value) < 2 else 0
            square = f"M{column * side} {row * side}h{side - 1}v{side - 1}h{1 - side}z"
            parts.append(f'<path d="{square}" fill="{fill}" opacity="{0.04 + 0.9 * strength:.2f}"/>\n')
            if side >= 34:
                figure = f"{value:.2f}" if abs(value) < 2 else "NA"
                parts.append(
                    text((column + 0.5) * side, middle, figure, "middle", "#fff" if strength > 0.7 else INK)
                )
    if len(names) < len(heatmap.names):
        rest = f"The first {len(names)} of {len(heatmap.names):,}."
        parts.append(text(0, side * len(names) + 10, rest, fill=QUIET))
    return _at(margin, top, "".join(parts)), top + side * len(names) + LINE
