"""Remake every picture here from the real app in a pseudo-terminal: python screenshots/make.py"""

import sys
import tempfile
from pathlib import Path

from camera import Screen, picture
from PIL import Image

from regtui.views.registry import CHARTS

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent / "tests" / "app"))
from terminal_kit import Terminal  # noqa: E402

# Keys, and for how many seconds the screen that they lead to is shown.
WALK = (
    ("", 1.5), ("F", 0.5), ("year", 0.3), ("==2002", 0.8), ("\r", 0.5), ("j", 0.2), ("j", 0.2), ("j", 0.5),
    ("\r", 1.6), ("j", 0.2), ("j", 0.4), ("\r", 2.2), ("p", 0.7), ("t", 1), ("l", 2.2), ("p", 0.7),
    ("*", 0.8), ("kk", 0.2), ("kk", 0.5), ("*", 2.2), ("p", 0.7), ("n", 2.5), ("x", 2.5), ("u", 1.2),
    ("5", 4),
)  # fmt: skip
TABS = {
    "model": "1n",
    "summary": "2",
    "tidy": "3",
    "augment": "4",
    "data": "6",
    "predict": "8",
    "maths": "9\r\r",
}
# The charts that need a model of their own. The rest are of PENGUINS.
MODELS = {
    "interaction": "penguins 'body_mass ~ species * sex'",
    "event": "gapminder 'lifeExp ~ i(year, continent == \"Asia\", ref = 1972) | country + year'",
    "forest": "gapminder 'lifeExp ~ log(gdpPercap)' --each continent",
}
PENGUINS = "penguins 'body_mass ~ flipper_len * species + bill_len'"


def shot(terminal: Terminal, keys: str, light: bool = False) -> Image.Image:
    terminal.send(keys)
    terminal.settle(1.5)
    return picture(terminal.screen, light)


def save(image: Image.Image, name: str) -> None:
    (HERE / name).parent.mkdir(exist_ok=True)
    image.quantize(128, dither=Image.Dither.NONE).save(HERE / f"{name}.png", optimize=True)


def main(folder: str) -> None:
    def opened(arguments: str, ready: str, size: tuple[int, int] = (80, 24), light: bool = False) -> Terminal:
        ground, sessions = "0;15" if light else "15;0", tempfile.mkdtemp(dir=folder)
        terminal = Terminal(arguments, size, screen=Screen, XDG_STATE_HOME=sessions, COLORFGBG=ground)
        terminal.expect(ready)
        return terminal

    with opened("gapminder", "Afghanistan") as terminal:
        first, *rest = (shot(terminal, keys).quantize(64, dither=Image.Dither.NONE) for keys, _ in WALK)
        durations = [1000 * seconds for _, seconds in WALK]
        first.save(HERE / "walk.gif", save_all=True, append_images=rest, duration=durations, loop=0)
        for name, keys in TABS.items():
            save(shot(terminal, keys), name)
        save(shot(terminal, "1jjjj?"), "help")
    with opened(PENGUINS, "Normal Q-Q") as terminal:
        for place, kind in enumerate(CHARTS):
            image = shot(terminal, ">" if place else "5")
            if kind not in MODELS:
                save(image, f"charts/{kind}")
    for kind, arguments in MODELS.items():
        with opened(arguments, "q quit") as terminal:
            save(shot(terminal, f"5\r{kind.upper()}\r"), f"charts/{kind}")
    with opened("gapminder", "Afghanistan", (100, 50)) as terminal:
        save(shot(terminal, "".join(keys for keys, _ in WALK) + "7"), "compare")
    with opened("cars 'dist ~ speed'", "Normal Q-Q") as terminal:
        save(shot(terminal, ""), "simple")
    with opened(PENGUINS, "Normal Q-Q", (160, 48), light=True) as terminal:
        save(shot(terminal, "n", light=True), "wide")
    with opened("lesson least-squares", "Galton") as terminal:
        save(shot(terminal, " " * 6 + "+++"), "lesson")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as state:
        main(state)
