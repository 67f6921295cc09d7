"""Text made safe for a terminal, and respelt for one that has only ASCII."""

import re
import unicodedata

from rich.cells import cell_len

_BREAKS = re.compile("\r\n|[\t-\r\x85\u2028\u2029]")
_CONTROLS = re.compile(
    "[\0-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
# Terminals disagree on the width of what these join or restyle, which would shift the rest of the row.
_JOINERS = re.compile("[\xad\u200b\u200d\u2060\ufe0e\ufe0f\ufeff]")

GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
GREEK |= {letter.upper(): GREEK[letter].title() for letter in "γδθλξπσφψω"}

_LOOKALIKES = {
    "-": "─━╌┄┈╴╶−–—‐‑‒",
    "=": "═≡",
    "|": "│┃║╎┆┊╵╷⎢⎥▏▕‖",
    "+": "╒╕╘╛╞╡╤╧┌┐└┘├┤┬┴┼╭╮╰╯┏┓┗┛╋±✚",
    "[": "⎡⎣",
    "]": "⎤⎦",
    "'": "′‘’",
    '"': "″“”",
    "~": "…≈",
    ":": "⋮▒",
    ".": "·⋯░",
    "\\": "⋱╲",
    "/": "÷╱⁄",
    "<": "←≤◀◂‹«⟨",
    ">": "→≥▶▸›»⇒⟩❯",
    "^": "↑▲△▴",
    "v": "↓▼▽▾✓√",
    "*": "•◆◇★∗",
    "o": "●○°",
    "@": "◉",
    "#": "■□█▓≠",
    "x": "×✕✗",
    "!": "⚠",
    "_": "▁▂▃▄␣",
    "s": "ß",
}
_CELLS = {char: plain for plain, chars in _LOOKALIKES.items() for char in chars}
_CELLS |= {letter: name[0] for letter, name in GREEK.items()}
_CELLS |= dict(zip("øØłŁđĐıæÆœŒ▅▆▇", "oOlLdDiaAoO==#", strict=True))

_WORDS = str.maketrans(
    GREEK
    | {"≤": "<=", "≥": ">=", "≠": "!=", "≈": "~=", "±": "+/-", "…": "...", "→": "->", "←": "<-", "⇒": "=>"}
    | {"√": "sqrt ", "∑": "sum ", "Σ": "sum ", "Δ": "d", "∞": "Inf", "½": "1/2", "‖": "||", "—": "--"}
    | {"ŷ": "yhat", "ȳ": "ybar", "\u0302": "hat", "\u0304": "bar", "ᵀ": "'", "⏎": "Enter", "␣": "Space"}
    | {"ß": "ss", "æ": "ae", "Æ": "AE", "œ": "oe", "€": "EUR", "£": "GBP", "µ": "u"}
)
_POWER = re.compile("(?<!R)[⁻⁰¹²³⁴-⁹]+")


def printable(text: str) -> str:
    """One line of NFC text with nothing in it that a terminal would obey."""
    if text.isascii() and text.isprintable():
        return text
    return unicodedata.normalize("NFC", _CONTROLS.sub("�", _BREAKS.sub(" ", _JOINERS.sub("", text))))


def to_ascii(text: str) -> str:
    """The nearest ASCII that fills the same cells."""
    return text if text.isascii() else "".join(map(_ascii_cells, text))


def spell_out(text: str) -> str:
    """The nearest ASCII at any length, for use before layout: σ is sigma, and ≤ is <=."""
    if text.isascii():
        return text
    text = _POWER.sub(lambda power: "^" + power[0], text).replace("√(", "sqrt(").replace("Σ(", "sum(")
    return to_ascii(text.translate(_WORDS))


def _ascii_cells(char: str) -> str:
    if char.isascii():
        return char
    base = unicodedata.normalize("NFKD", char)[0]
    plain = _CELLS.get(char) or _CELLS.get(base, base)
    width = cell_len(char)
    return plain.ljust(width)[:width] if plain.isascii() else "?" * width
