"""The words around a chart: its title, legend and caption, fitted to the room."""

from collections.abc import Sequence

from rich.cells import cell_len

from regtui.figures import brief
from regtui.render.lines import STYLES, Line, Span, Viewport, line_width, shorten, wrap
from regtui.render.short_names import short_names
from regtui.render.terminal.charts.palette import (
    DASHED,
    band_filling,
    edge_style,
    group_sample,
    style_of,
    symbols,
)
from regtui.render.terminal.charts.points import bubbles
from regtui.views.pictures import Band, Chart, Curve, Grid, Points

ROOMY = 12  # lines; a shorter chart keeps only the words that it cannot do without

Entry = tuple[Span, str]  # a sample, and its name


def entries(picture: Chart | Grid, viewport: Viewport) -> list[Entry]:
    """The variable that makes the groups, each group, each named curve or band, and each size of bubble."""
    found: list[Entry] = []
    if picture.groups and picture.grouping:
        found.append((Span(""), f"{picture.grouping}:"))
    found += [(group_sample(group, viewport), name) for group, name in enumerate(picture.groups)]
    if isinstance(picture, Grid) or viewport.height < ROOMY:
        return found
    named: dict[str, Span] = {}
    for layer in picture.layers:
        if isinstance(layer, Curve | Band) and layer.name:
            line = symbols("dashes" if layer.role in DASHED else "line", viewport)
            sample = Span(line, style_of(layer.role, layer.group, picture.has_groups))
            if isinstance(layer, Band) and (filling := band_filling(layer.role, viewport)):
                sample = Span(filling.text * 2, filling.style)
            elif isinstance(layer, Band):
                sample = Span(
                    "~ ~" if layer.role in DASHED else symbols("edges", viewport), edge_style(layer)
                )
            named.setdefault(layer.name, sample)
        elif isinstance(layer, Points) and layer.sizes is not None and layer.groups is None:
            for step, glyph in zip(*bubbles(layer, viewport), strict=True):
                named.setdefault(f"{brief(step, 2)}+", Span(glyph, style_of("data")))
    return found + [(sample, name) for name, sample in named.items()]


def legend(listed: Sequence[Entry], viewport: Viewport, most_lines: int) -> list[Line]:
    """Entries flowed into lines. Names are shortened first; any still left out are counted."""
    if not listed:
        return []
    for longest in (40, 20, 15, 12, 8, 6):
        lines, shown = _flowed(listed, viewport, most_lines, longest)
        if shown == len(listed):
            return lines
    narrower = viewport._replace(width=viewport.width - len(f"  +{len(listed)} more"))
    lines, shown = _flowed(listed, narrower, most_lines, 12)
    return [*lines[:-1], [*lines[-1], Span(f"  +{len(listed) - shown} more", STYLES["quiet"])]]


def _flowed(listed: Sequence[Entry], viewport: Viewport, most: int, longest: int) -> tuple[list[Line], int]:
    """The lines, and how many entries they hold."""
    lines: list[Line] = [[]]
    names = short_names((viewport.spell(name) for _, name in listed), longest, middle=False)
    for shown, ((sample, _), name) in enumerate(zip(listed, names, strict=True)):
        entry = [sample, Span(f" {name}")] if sample.text else [Span(name, STYLES["quiet"])]
        joined = [*lines[-1], Span("  "), *entry] if lines[-1] else entry
        if line_width(joined) <= viewport.width:
            lines[-1] = joined
        elif len(lines) < most and lines[-1]:
            lines.append(entry)
        else:
            return lines, shown
    return lines, len(listed)


def title(picture: Chart | Grid, viewport: Viewport) -> list[Line]:
    """One line, or two if the title is long or a verdict does not fit beside it."""
    if not isinstance(picture, Chart) or not picture.verdict:
        return wrapped(picture.title, viewport, 2 if viewport.height >= ROOMY else 1, STYLES["heading"])
    heading = [Span(shorten(viewport.spell(picture.title), viewport.width), STYLES["heading"])]
    text = viewport.spell(f"! {picture.verdict}" if picture.warning else picture.verdict)
    verdict = Span(shorten(text, viewport.width), STYLES["error" if picture.warning else "good"])
    line = [*heading, Span("  "), verdict]
    return [line] if line_width(line) <= viewport.width else [heading, [verdict]]


def caption(text: str, viewport: Viewport, most_lines: int) -> list[Line]:
    if viewport.height < ROOMY and cell_len(viewport.spell(text)) > viewport.width * most_lines:
        return []
    return wrapped(text, viewport, most_lines, STYLES["quiet"])


def wrapped(text: str, viewport: Viewport, most_lines: int, style: str) -> list[Line]:
    if not text or most_lines < 1:
        return []
    rows = wrap(viewport.spell(text), viewport.width)
    if len(rows) > most_lines:
        rows[most_lines - 1 :] = [shorten(" ".join(rows[most_lines - 1 :]), viewport.width)]
    return [[Span(row, style)] for row in rows]
