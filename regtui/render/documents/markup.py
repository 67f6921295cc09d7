"""Text that stays text in HTML and SVG."""

from html import escape

from regtui.render.lines import printable


def markup(text: str) -> str:
    """Any text as ASCII that HTML and XML read back as that text, whatever encoding they assume."""
    return escape(printable(text)).encode("ascii", "xmlcharrefreplace").decode()
