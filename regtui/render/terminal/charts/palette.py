"""The marker and colour of each group and role in a terminal chart, and the legend that explains them."""

from collections.abc import Sequence

import numpy as np

from regtui.figures import brief
from regtui.render.terminal.lines import STYLES, Line, Look, Span, line_width, shorten
from regtui.views.pictures import Band, Curve, Layer, Points, Role

# Five colours and eight markers have no common factor, so forty groups all differ.
COLOURS = ("bright_blue", "red", "green", "magenta", "cyan")
KINDS = 40
NEUTRAL = "bright_blue"

ROLES: dict[Role, str] = {
    "data": NEUTRAL,
    "fit": "red",
    "smooth": "magenta",
    "guide": "dim",
    "truth": "green",
    "confidence": "dim red",
    "prediction": "bright_blue",
    "alert": "red",
}
DASHED: tuple[Role, ...] = ("truth", "prediction", "alert")
MARKS = {"extreme": "bold red", "cursor": "bold reverse", "excluded": "bold magenta", "mean": "bold"}

# Each set of characters, and its stand-in for an ASCII terminal.
_GLYPHS = {
    "groups": ("●+▲×■○▼□", "o+^xsvz="),
    "shades": (" ░▒▓█", " :+%#"),
    "bubbles": ("·•○●", ".oO@"),
    "bars": (" ▁▂▃▄▅▆▇█", " __.===##"),
    "band": ("⣉⣉⣉", "..."),
    "line": ("⠤⠤⠤", "---"),
    "dashed": ("⠤ ⠤", ". ."),
    "extreme": ("◆", "*"),
    "cursor": ("◉", "@"),
    "excluded": ("⊗", "X"),
    "mean": ("◇", "M"),
}


def glyphs(name: str, ascii: bool) -> str:
    return _GLYPHS[name][ascii]


def marker(group: int, ascii: bool) -> Span:
    markers = glyphs("groups", ascii)
    return Span(markers[group % len(markers)], COLOURS[group % len(COLOURS)])


def style_of(role: Role, group: int | None) -> str:
    if group is None or group < 0:
        return ROLES[role]
    return "dim " * (role in ("guide", "confidence", "prediction")) + COLOURS[group % len(COLOURS)]


def bubble_steps(points: Points) -> list[float]:
    """The least count for each size of bubble."""
    sizes = (
        np.ones(1) if points.sizes is None else points.sizes[np.isfinite(points.sizes) & (points.sizes > 0)]
    )
    if not len(sizes):
        return [1.0]
    least, most = float(sizes.min()), float(sizes.max())
    steps = [float(f"{least + (most - least) * share:.2g}") for share in (0.08, 0.25, 0.55)]
    return sorted({least, *(max(least, float(np.ceil(step)) if least >= 1 else step) for step in steps)})


def legend_entries(groups: Sequence[str], layers: Sequence[Layer], look: Look) -> list[tuple[Span, str]]:
    """A sample and a name for each group, named curve or band, and size of bubble."""
    scattered = not layers or any(isinstance(layer, Points) and layer.groups is not None for layer in layers)
    entries = [
        (
            marker(group, look.ascii)
            if scattered
            else Span(glyphs("line", look.ascii), style_of("fit", group)),
            name,
        )
        for group, name in enumerate(groups)
    ]
    named: dict[str, Span] = {}
    for layer in layers:
        if isinstance(layer, Curve | Band) and layer.name:
            kind = "dashed" if layer.role in DASHED else "band" if isinstance(layer, Band) else "line"
            named.setdefault(layer.name, Span(glyphs(kind, look.ascii), style_of(layer.role, layer.group)))
        elif isinstance(layer, Points) and layer.sizes is not None:
            for glyph, step in zip(glyphs("bubbles", look.ascii), bubble_steps(layer), strict=False):
                named.setdefault(f"{brief(step, 2)}+", Span(glyph, NEUTRAL))
    return entries + [(sample, name) for name, sample in named.items()]


def legend(entries: Sequence[tuple[Span, str]], look: Look, most_lines: int) -> list[Line]:
    """Entries flowed into lines. Names are shortened first; any still left out are counted."""
    if not entries or most_lines < 1:
        return []
    for longest in (40, 20, 12, 8, 6):
        lines, shown = _flowed(entries, look, most_lines, longest)
        if shown == len(entries):
            return lines
    lines, shown = _flowed(
        entries, look._replace(width=look.width - len(f"  +{len(entries)} more")), most_lines, 12
    )
    return [*lines[:-1], [*lines[-1], Span(f"  +{len(entries) - shown} more", STYLES["quiet"])]]


def _flowed(
    entries: Sequence[tuple[Span, str]], look: Look, most: int, longest: int
) -> tuple[list[Line], int]:
    lines: list[Line] = [[]]
    for shown, (sample, name) in enumerate(entries):
        entry = [sample, Span(" " + shorten(look.spell(name), longest))]
        if line_width(lines[-1] + entry) + 2 * bool(lines[-1]) > look.width:
            if len(lines) == most or not lines[-1]:
                return lines, shown
            lines.append([])
        lines[-1] += [Span("  "), *entry] if lines[-1] else entry
    return lines, len(entries)
