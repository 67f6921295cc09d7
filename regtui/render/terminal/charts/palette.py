"""The symbol and colour of each group and role. The colours are the terminal's own."""

from regtui.render.lines import Span, Viewport
from regtui.views.pictures import Band, Mark, Role

# Red is kept for outliers, so no group has it.
GROUP_COLOURS = ("bright_blue", "yellow", "magenta", "green", "cyan", "default", "blue", "bright_black")
KINDS = len(GROUP_COLOURS)

ROLE_STYLES: dict[Role, str] = {
    "data": "bright_blue",
    "fit": "bold magenta",
    "smooth": "bold yellow",
    "pooled": "bold",
    "level": "dim",
    "ghost": "dim",
    "truth": "bold green",
    "residual": "bold bright_red",
    "guide": "dim",
    "confidence": "magenta",
    "prediction": "dim",
    "envelope": "dim",
    "alert": "red",
}
DASHED: tuple[Role, ...] = ("pooled", "prediction", "alert")
MARK_STYLES = {
    "outlier": "bold red",
    "extreme": "bold",
    "outside": "red",
    "cursor": "bold reverse",
    "excluded": "red",
    "mean": "bold",
}

# Each set of symbols, and its stand-in for a terminal whose font has few.
_SYMBOLS = {
    "groups": ("●▲■▼◀▶★✚", "OXSVZCWU"),
    "hollow groups": ("○△□▽◁▷☆+", "oxsvzcwu"),
    "point": ("●", "o"),
    "speck": ("·", "."),
    "density": ("·•●", ".o#"),
    "shades": (" ░▒▓█", " :+%#"),
    "bars": (" ▁▂▃▄▅▆▇█", " __.===##"),
    "line": ("──", "--"),
    "edges": ("⣉⣉", "~~~"),
    "dashes": ("╌╌", ".."),
    "outlier": ("◆", "*"),
    "extreme": ("◆", "*"),
    "outside": ("◆", "*"),
    "cursor": ("◉", "@"),
    "excluded": ("⊗", "%"),
    "mean": ("◇", "M"),
}


def is_plain(viewport: Viewport) -> bool:
    """A font without braille, as on the Linux console, lacks most other symbols too."""
    return viewport.ascii or not viewport.braille


def symbols(name: str, viewport: Viewport) -> str:
    rich, plain = _SYMBOLS[name]
    return plain if is_plain(viewport) else rich


def ruled(role: Role, viewport: Viewport) -> str:
    """The symbols for an upright and a level line."""
    if is_plain(viewport):
        return ":-" if role == "level" else "│─"
    if role in ("confidence", "truth"):
        return "┃━"
    return "┆┄" if role == "level" else "│─"


def group_sample(group: int, viewport: Viewport) -> Span:
    return Span(symbols("groups", viewport)[group % KINDS], GROUP_COLOURS[group % KINDS])


def edge_style(band: Band) -> str:
    return f"dim {style_of(band.role, band.group).removeprefix('dim')}".strip()


def style_of(role: Role, group: int | None = None, among_groups: bool = False) -> str:
    if group is not None and group >= 0:
        colour = GROUP_COLOURS[group % KINDS]
        return f"dim {colour}" if role in ("guide", "ghost", "level", "prediction") else colour
    if among_groups and role in ("fit", "smooth", "confidence"):
        return "bold"  # its own colour would claim it for one of the groups
    return ROLE_STYLES[role]


def mark_style(mark: Mark) -> str:
    if mark.group is None:
        return MARK_STYLES[mark.role]
    return f"bold reverse {GROUP_COLOURS[mark.group % KINDS]}"


def is_tinted(viewport: Viewport) -> bool:
    return bool(viewport.shade) and viewport.colour and not viewport.ascii


def band_filling(role: Role, viewport: Viewport) -> Span | None:
    """A tinted ground if the terminal's is known, or else a faint stipple, which suits any.

    None where the band's edges are drawn instead. A line takes its cells whole, and so would leave only
    patches of a thin band's stipple.
    """
    if is_tinted(viewport):
        return Span(" ", f"on {viewport.shade if role == 'prediction' else _deeper(viewport.shade)}")
    if viewport.ascii or role != "prediction":
        return None
    return Span("░", "dim bright_black")


def _deeper(shade: str) -> str:
    """Two steps further from the ground along the 256-colour palette's ramp of greys."""
    number = shade.removeprefix("color(").removesuffix(")")
    if not number.isdigit() or int(number) < 232:
        return shade
    return f"color({int(number) + 2 if int(number) < 244 else int(number) - 2})"
