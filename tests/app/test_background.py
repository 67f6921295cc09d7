"""Bands are a tint of whichever background the terminal reports, and its answer is never taken for keys."""

import pytest
from terminal_kit import Terminal


def grounds(terminal):
    """The grey level of each tinted ground on the screen."""
    colours = {char.bg for line in terminal.screen.buffer.values() for char in line.values()}
    return {int(colour[:2], 16) for colour in colours if colour == 3 * colour[:2]}


@pytest.mark.parametrize(
    ("answer", "late", "greys"),
    [("1e1e/2121/2727\x1b\\", False, range(40, 80)), ("ffff/ffff/ffff\a", True, range(210, 245))],
)
def test_bands_are_a_tint_of_the_background_that_the_terminal_reports(answer, late, greys, tmp_path):
    with Terminal("cars 'dist ~ speed'", XDG_STATE_HOME=str(tmp_path), COLORFGBG="") as terminal:
        assert b"\x1b]11;?" in terminal.feed(terminal.receive(20))
        terminal.send("5")
        if late:
            terminal.expect("95% prediction", "░")
        terminal.send(f"\x1b]11;rgb:{answer}")
        terminal.expect("95% prediction")
        while "░" in terminal.text:
            assert terminal.feed(terminal.receive(10))
        terminal.settle()
        assert "95% prediction" in terminal.text  # the 1 in the answer chose no tab
        assert len(grounds(terminal)) == 2
        assert all(grey in greys for grey in grounds(terminal))


def test_keys_that_start_as_the_answer_does_are_still_typed(tmp_path):
    with Terminal("cars 'dist ~ speed'", XDG_STATE_HOME=str(tmp_path)) as terminal:
        terminal.expect("3.93")
        terminal.send("f + I(speed^")
        terminal.expect("I(speed^")
        terminal.send("2)\r")
        terminal.expect("speed²")


def test_an_answer_that_breaks_off_does_not_swallow_the_keys(app):
    bench = app("cars", "dist ~ speed")
    bench.app.answers.expect()
    bench.press("]11;rgb:1e1e/2i")
    assert bench.state.formula == "dist ~ speed - 1"
