"""The last line names the keys that suit the moment, and no others."""

import pytest
from app_kit import footer

WIDE = (200, 30)


def check(bench, steps):
    """After each run of keys, the footer has the first hints, parted by commas, and lacks the second."""
    for keys, present, absent in steps:
        line = f"  {footer(bench.press(keys))}  "
        assert all(f" {hint} " in line for hint in filter(None, present.split(", "))), (keys, line)
        assert not any(f" {hint} " in line for hint in filter(None, absent.split(", "))), (keys, line)


def test_on_the_first_tab(app):
    check(
        app("mtcars", size=WIDE),
        [
            ("", "Enter explain this variable, F filter", "t transform"),
            ("fmpg ~ 1\r", "t transform", "! remedies, z zoom"),
            ("f + wt\r", "! remedies", ""),
            ("\t", "z zoom", "m move point, t transform"),
            ("\t", "m move point", ""),
            ("\t", "z zoom", "m move point"),
            ("f", "Enter accept, Tab complete, Esc cancel", "q quit"),
            ("\x07vlevel\r", "Enter accept", "Tab complete"),
        ],
    )


def test_on_the_other_tabs(app):
    check(
        app("mtcars", "mpg ~ wt", size=WIDE),
        [
            ("5\rfit\r", "→ predictor, m move point, n influential", "x exclude"),
            ("n\rqq\r", "x exclude", "→ predictor, m move point, n influential"),
            ("6", "Tab next pane", "s sort"),
            ("\t\t", "s sort, → column", ""),
            (":anova\r\r", "Enter options, Esc back, ↓ move", ""),
            ("f | cyl\r:effects\r", "Esc back", "Enter options"),
        ],
    )


def test_a_narrow_footer_keeps_help_and_quit(app):
    assert footer(app("cars", "dist ~ speed", size=(16, 24)).text) == "? help  q quit"


LESSON = """
version = 2
data = "cars"
formula = "dist ~ speed"
step = [
    { view = "fit", ask = "Why?", answer = "Because." },
    { view = "fit", text = "Two.", also = [{ formula = "dist ~ 0 + speed" }] },
    { view = "histogram", text = "Bins." },
    { view = "tidy", text = "A knob.", data = "sim:line", formula = "y ~ x", knob = "noise" },
    { view = "guess", text = "A mean.", formula = "dist ~ 1" },
]
"""


def test_in_a_lesson(app, tmp_path):
    (tmp_path / "mine.toml").write_text(LESSON)
    check(
        app(lesson="mine.toml", size=WIDE),
        [
            ("", "Space answer, m move point, d draw, L leave", "+ more bins, Esc real fit"),
            ("m", "Esc real fit, m put down", "C steps"),
            ("\x1b ", "Space next, C steps", "Esc real fit"),
            (" ", "Space next", "m move point, d draw"),
            (" ", "+ more bins", "m move point, d draw"),
            (" ", "+ noise (4), d draw", "m move point"),
            ("+", "+ noise (5)", ""),
            (" ", "↑ ↓ height", "+ - tilt, m move point"),
        ],
    )


@pytest.mark.parametrize(
    ("data", "keys", "listed", "unlisted"),
    [
        ("cars", ":lesson", "leave or rejoin", "list the lesson's steps"),
        ("cars", ":from any tab", "", "go on"),
        ("cars", ":true value", "", "raise the true value"),
        ("sim:line", ":true value", "raise the true value", "type the true value"),
        ("sim:line", "8:true value", "", "raise the true value"),
    ],
)
def test_the_palette_has_only_what_would_work_here(app, data, keys, listed, unlisted):
    bench = app(data, "dist ~ speed" if data == "cars" else "y ~ x")
    bench.press(keys)
    text = bench.wait_for(lambda: listed in bench.read())
    assert unlisted not in text
