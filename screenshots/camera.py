"""Photograph a terminal screen.

tmux capture-pane -e -p | python screenshots/camera.py picture.png
"""

import argparse
import re
import sys
import unicodedata
from functools import cache

import pyte
from PIL import Image, ImageColor, ImageDraw, ImageFont
from rich.cells import cell_len

Colour = tuple[int, ...]

WIDTH, HEIGHT, MARGIN, FONT_SIZE = 12, 24, 12, 20

NAMES = ("black", "red", "green", "brown", "blue", "magenta", "cyan", "white")
DARK = """1e2127 e06c75 8cc265 d5b05f 4d8fe0 c678dd 45b8c4 d0d4dc
          6b7280 ff7b86 a5e075 f0c674 6cb6ff de8cf5 5fd7e3 ffffff"""
LIGHT = """24292f c4242f 1a7f37 9a6700 0550ae 9a36b5 137c8b b8bec6
           6e7781 d93a44 2da44e bf8700 1f6feb b252d1 1b98aa ffffff"""

# pyte has no attribute for faint text, so it is carried in the one for blinking, which nothing here uses.
FAINT = 5

UNASSIGNED = "\u0378"  # drawn as the box that a font shows for anything it lacks
SHADES = {"░": 0.25, "▒": 0.5, "▓": 0.75}
BRAILLE_DOTS = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]
ARMS = {"LEFT": [(-1, 0)], "RIGHT": [(1, 0)], "UP": [(0, -1)], "DOWN": [(0, 1)]}
ARMS |= {"HORIZONTAL": [(-1, 0), (1, 0)], "VERTICAL": [(0, -1), (0, 1)]}


class Screen(pyte.Screen):
    """A screen that remembers faint text."""

    def select_graphic_rendition(self, *attrs: int, **options: bool) -> None:
        codes, translated = list(attrs), []
        while codes:
            code = codes.pop(0)
            if code in (38, 48):
                arguments = 2 if codes[:1] == [5] else 4
                translated += [code, *codes[:arguments]]
                del codes[:arguments]
            else:
                translated += {2: [FAINT], 22: [22, 20 + FAINT]}.get(code, [code])
        super().select_graphic_rendition(*translated)


def from_ansi(text: str, columns: int, rows: int) -> pyte.Screen:
    screen = Screen(columns, rows)
    pyte.Stream(screen).feed(text.removesuffix("\n").replace("\n", "\r\n"))
    return screen


def picture(screen: pyte.Screen, light: bool = False) -> Image.Image:
    """Faint text shows as faint only if `screen` is this module's `Screen`."""
    paper, ink = ((255, 255, 255), (36, 41, 47)) if light else ((24, 26, 31), (216, 220, 228))
    image = Image.new("RGB", (screen.columns * WIDTH + 2 * MARGIN, screen.lines * HEIGHT + 2 * MARGIN), paper)
    for row in range(screen.lines):
        # From the right, so that the empty second cell of a wide character does not paint over it.
        for column in reversed(range(screen.columns)):
            char = screen.buffer[row][column]
            front, back = _colour(char.fg, light) or ink, _colour(char.bg, light) or paper
            if char.reverse:
                front, back = back, front
            if char.blink:
                front = tuple(round(0.58 * near + 0.42 * far) for near, far in zip(front, back, strict=True))
            x, y = MARGIN + column * WIDTH, MARGIN + row * HEIGHT
            image.paste(back, (x, y, x + WIDTH, y + HEIGHT))
            image.paste(front, (x, y), _glyph(char.data, char.bold, char.italics))
            if char.underscore:
                image.paste(front, (x, y + HEIGHT - 2, x + WIDTH, y + HEIGHT - 1))
    return image


@cache
def _colour(name: str, light: bool) -> Colour | None:
    if name == "default":
        return None
    names = [*NAMES, *("bright" + each for each in NAMES)]
    # pyte misspells one background, and gives the first 16 of the 256 colours as xterm's values.
    name = name.replace("bfight", "bright").replace("yellow", "brown")
    theme = (LIGHT if light else DARK).split()
    known = dict(zip(pyte.graphics.FG_BG_256, theme, strict=False)) | dict(zip(names, theme, strict=True))
    return ImageColor.getrgb("#" + known.get(name, name))


@cache
def _glyph(char: str, bold: bool, italic: bool) -> Image.Image:
    """The ink of one character. Terminals draw braille, blocks and lines themselves, so that they join up."""
    mask = Image.new("L", (WIDTH * max(1, cell_len(char)), HEIGHT))
    pen = ImageDraw.Draw(mask)
    name = unicodedata.name(char, "") if len(char) == 1 else ""
    if name.startswith("BRAILLE"):
        for bit, (column, row) in enumerate(BRAILLE_DOTS):
            if ord(char) >> bit & 1:
                x, y = 1 + column * WIDTH // 2, 1 + row * HEIGHT // 4
                pen.ellipse((x, y, x + 3, y + 3), 255)
    elif char in SHADES:
        pen.rectangle((0, 0, WIDTH, HEIGHT), round(255 * SHADES[char]))
    elif name and "▀" <= char <= "▐":
        pen.rectangle(_block(ord(char) - ord("▀")), 255)
    elif name.startswith("BOX DRAWINGS") and "DIAGONAL" not in name:
        _draw_lines(pen, name.split())
    else:
        font = _font("DejaVuSansMono", bold, italic)
        if bytes(font.getmask(char)) == bytes(font.getmask(UNASSIGNED)):
            font = _font("DejaVuSans", bold, italic)
        pen.text((mask.width / 2, HEIGHT - 5), char, 255, font, anchor="ms")
    return mask


def _block(number: int) -> tuple[float, float, float, float]:
    """The upper half, eight heights from the bottom, seven widths from the left, then the right half."""
    if number in (0, 16):
        return (WIDTH / 2, 0, WIDTH, HEIGHT) if number else (0, 0, WIDTH, HEIGHT / 2 - 1)
    if number <= 8:
        return 0, HEIGHT * (8 - number) / 8, WIDTH, HEIGHT
    return 0, 0, WIDTH * (16 - number) / 8 - 1, HEIGHT


def _draw_lines(pen: ImageDraw.ImageDraw, words: list[str]) -> None:
    """A box-drawing character, from the words of its Unicode name."""
    x, y = WIDTH // 2, HEIGHT // 2
    offsets = (
        (-2, 2) if "DOUBLE" in words and "DASH" not in words else (-1, 0, 1) if "HEAVY" in words else (0,)
    )
    for across, down in (arm for word in words for arm in ARMS.get(word, [])):
        for step in range((x if across else y) + 1):
            if "DASH" not in words or step % 4 < 2:
                for offset in offsets:
                    pen.point(
                        (x + across * step + offset * abs(down), y + down * step + offset * abs(across)), 255
                    )


@cache
def _font(family: str, bold: bool, italic: bool) -> ImageFont.FreeTypeFont:
    variant = "Bold" * bold + "Oblique" * italic
    return ImageFont.truetype(f"{family}{'-' * bool(variant)}{variant}.ttf", FONT_SIZE)


def main() -> None:
    parser = argparse.ArgumentParser(description="Turn terminal output on standard input into a picture.")
    parser.add_argument("path", help="the PNG to write")
    parser.add_argument("--light", action="store_true", help="dark text on a light ground")
    arguments = parser.parse_args()
    text = sys.stdin.read()
    rows = re.sub("\x1b\\[[0-9;:]*m", "", text).splitlines() or [""]
    screen = from_ansi(text, max(80, *map(cell_len, rows)), len(rows))
    picture(screen, arguments.light).save(arguments.path)


if __name__ == "__main__":
    main()
