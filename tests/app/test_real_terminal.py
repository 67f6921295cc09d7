"""What only a real terminal shows: bursts, pipes, signals, silence and the scrollback.

The gapminder figures are R's, from lm(lifeExp ~ log(gdpPercap) * continent) with and without Afghanistan.
"""

import base64
import re
import shlex
import signal
import subprocess
import sys
import time

import pytest
from app_kit import WALK
from terminal_kit import Terminal

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")


def test_the_walk_sent_before_the_data_has_loaded():
    with Terminal("gapminder") as terminal:
        terminal.send(WALK)
        terminal.expect("141 of 1,704 rows", "14.116", "Normal Q-Q")
        assert re.search(r"Asia.* +14\.116", terminal.text)
        terminal.send("u")
        terminal.expect("142 of 1,704 rows", "7.437", "Leverage 1", "-67")  # ΔAIC is drawn last
        assert re.search(r"Asia.* +7\.437", terminal.text)
        terminal.settle()
        terminal.send(b"\x1b[O\x1b[I\x1b[<35;9;9M")  # the window loses and gains focus, and the mouse moves
        assert terminal.receive(1) == b"", "it must be silent while idle"
        terminal.send(b"\xe9\xe9")  # not UTF-8

        terminal.child.setwinsize(40, 120)
        terminal.screen.resize(40, 120)
        terminal.expect("Oceania vs Africa)")

        terminal.send("Uq")
        status, scrollback = terminal.finish()
    assert status == 0
    assert re.search(r"continentAsia +14\.116", scrollback)
    command = shlex.split(scrollback.splitlines()[-1])
    again = subprocess.run([sys.executable, "-m", *command], capture_output=True, text=True, check=True)
    assert re.search(r"continentAsia +14\.116", again.stdout)


def test_data_from_a_pipe_with_keys_from_the_terminal_in_plain_ascii(tmp_path):
    (tmp_path / "d.csv").write_text("y,x[/]\n1,0\n3,1\n5,2\n7.3,3\n")
    with Terminal("- 2>errors", before="cat d.csv |", LC_ALL="C", NO_COLOR="1") as terminal:
        terminal.expect("x[/]")
        terminal.send("\x1b[200~yj \x1b[201~")  # pasted
        terminal.expect("y ~ `x[/]`", "2.090")  # Sxy/Sxx = 10.45/5
        terminal.send("ecommand\rclip\r")
        terminal.expect("clipboard.")
        terminal.send("\x03")
        assert terminal.finish()[0] == 0
    assert terminal.output.isascii()
    codes = {code for group in re.findall(rb"\x1b\[([\d;]*)m", terminal.output) for code in group.split(b";")}
    assert codes <= {b"0", b"1", b"2", b"7", b"39", b"49"}
    copied = base64.b64decode(re.search(rb"\x1b]52;c;(.*?)\x07", terminal.output)[1])
    assert shlex.split(copied.decode()) == ["regtui", "-", "y ~ `x[/]`"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR1])
def test_a_signal_ends_the_app_and_resume_returns_to_the_model(number):
    with Terminal("cars") as terminal:
        terminal.send("jyk p")
        terminal.expect("Pinned", "3.932")
        terminal.child.kill(number)
        assert terminal.finish() == (128 + number, "")
        assert b"\x1b[?1049l" in terminal.output
    with Terminal("--resume") as terminal:
        terminal.expect("dist ~ speed", "1 pin", "3.932")


def test_a_dropped_link_leaves_no_process():
    with Terminal("cars 'dist ~ speed'") as terminal:
        terminal.expect("3.932")
        terminal.child.ptyproc.fileobj.close()
        deadline = time.monotonic() + 30
        while terminal.child.isalive() and time.monotonic() < deadline:
            time.sleep(0.05)
        assert not terminal.child.isalive()


def test_quit_does_not_wait_for_data_that_never_comes():
    with Terminal("-", before="(echo y,x; while sleep 0.2; do echo 1,2 || exit; done) |") as terminal:
        terminal.expect("…")
        terminal.send("q")
        assert terminal.finish()[0] == 0


def test_a_missing_file_ends_with_one_line():
    with Terminal("gapmindr") as terminal:
        status, scrollback = terminal.finish()
    assert status == 1
    assert scrollback.splitlines() == [
        "There is no file or dataset named 'gapmindr'.",
        "Did you mean 'gapminder'?",
    ]


def test_explore_opens_a_dataframe_and_returns_the_fit(tmp_path):
    script = "import regtui; fit = regtui.explore({'y': [1, 3, 5, 7.3], 'x': range(4)})"
    script += "; print('slope', fit.tidy().estimate[1].round(6))"
    with Terminal(before=f"exec {shlex.quote(sys.executable)} -c {shlex.quote(script)} #") as terminal:
        terminal.expect("4 rows")
        terminal.send("yj q")
        status, scrollback = terminal.finish()
    assert (status, scrollback.splitlines()[-1]) == (0, "slope 2.09")
    assert not (tmp_path / "state").exists()


def sent_for(terminal, keys):
    before = len(terminal.output)
    terminal.send(keys)
    terminal.feed(terminal.receive(20))
    terminal.settle(1)
    return len(terminal.output) - before


def test_a_cursor_move_and_a_refit_keep_to_their_bytes_whatever_columns_says():
    with Terminal("mtcars 'mpg ~ wt + hp'", COLUMNS="200", LINES="70") as terminal:
        terminal.expect("q quit", "-9.4")
        terminal.settle(1)
        assert "q quit" in terminal.text.split("\n")[23]
        assert sent_for(terminal, "j") <= 600
        terminal.send("j")
        terminal.settle(1)
        assert sent_for(terminal, " ") <= 6000
        assert "mpg ~ wt + hp + cyl" in terminal.text


def test_a_held_key_sends_no_more_than_a_slow_link_carries():
    with Terminal("gapminder 'lifeExp ~ year'") as terminal:
        terminal.send("4")
        terminal.expect(".cooksd")
        terminal.settle()
        start, before = time.monotonic(), len(terminal.output)
        for _ in range(45):
            terminal.send("\x1b[6~")
            time.sleep(1 / 30)
        allowed = 16_000 * (time.monotonic() - start + 1)
        terminal.send("G")
        terminal.expect("> ", "1704")
        assert len(terminal.output) - before <= allowed


def test_the_linux_console_gets_no_braille():
    with Terminal("gapminder 'lifeExp ~ gdpPercap'", TERM="linux") as terminal:
        terminal.expect("Normal Q-Q", "q quit")
        assert not re.search("[\u2800-\u28ff]", terminal.output.decode(errors="ignore"))
