"""The queue of keys, the pace of frames and the terminal's answer, each without the app around it."""

import asyncio
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from app_kit import mouse_events
from rich.segment import Segment
from rich.style import Style
from textual import events

from regtui.tui.link import output
from regtui.tui.link.background import PATIENCE, AnswerFilter, shade_beside
from regtui.tui.link.keyboard import Keyboard, as_keys
from regtui.tui.link.output import Pacer, TerminalFilter


class Screen:
    """It counts what it is asked to do."""

    refreshed = checked = 0

    def refresh(self):
        self.refreshed += 1

    def check_idle(self):
        self.checked += 1


class App:
    def __init__(self, cells=80 * 24):
        self.size, self.screen_stack, self.batches = SimpleNamespace(area=cells), [Screen(), Screen()], 0

    @contextmanager
    def batch_update(self):
        self.batches += 1
        yield
        self.batches -= 1


def key_at(time, name, character=None):
    event = events.Key(name, character)
    event.time = time
    return event


def test_pasted_text_becomes_the_keys_that_would_type_it():
    keys = [event.key for event in as_keys("a,\r\n\t\x07\x01\x7f \xa0?")]
    assert keys == [
        "a",
        "comma",
        "enter",
        "tab",
        "escape",
        "ctrl+a",
        "backspace",
        "space",
        "space",
        "question_mark",
    ]


@pytest.mark.parametrize(
    ("presses", "held", "reaction"),
    [
        ([(1, "j"), (1.03, "j")], False, False),
        ([(1, "j"), (1.03, "j"), (1.06, "j")], True, False),
        ([(1, "j"), (1.03, "j"), (1.06, "k")], False, False),
        ([(1, "j"), (1.03, "j"), (1.06, "j"), (1.3, "j")], False, True),
    ],
)
def test_a_key_is_held_from_its_third_quick_press_and_a_pause_ends_that(presses, held, reaction):
    pacer = Pacer(App())
    keyboard = Keyboard(pacer.app, pacer, None)
    for time, name in presses:
        keyboard.receive(key_at(time, name))
    assert (pacer.key_held, keyboard.is_reaction) == (held, reaction)


def test_only_keys_count_as_typed_ahead():
    keyboard = Keyboard(App(), Pacer(App()), None)
    assert keyboard.idle
    keyboard.receive(mouse_events(1, 1, events.MouseMove)[0])
    assert not keyboard.idle and not keyboard.typed_ahead
    keyboard.receive(events.Paste("x"))
    assert keyboard.typed_ahead


def test_of_the_moves_of_a_mouse_that_wait_in_a_row_only_the_last_is_delivered(app):
    bench, delivered = app("cars", "dist ~ speed"), []

    async def deliver(event):
        delivered.append(event.key if isinstance(event, events.Key) else (type(event), event.x))

    keyboard = bench.app.keyboard
    keyboard._deliver = deliver
    kinds = [events.MouseMove, events.MouseMove, events.MouseDown, events.MouseMove]
    for column, kind in enumerate(kinds):
        keyboard.receive(mouse_events(column, 1, kind)[0])
    keyboard.receive(events.Key("alt+x", "x"))  # Esc and x, in one packet
    bench.settle()
    assert delivered == [(events.MouseMove, 1), (events.MouseDown, 2), (events.MouseMove, 3), "escape", "x"]


@pytest.mark.parametrize(
    ("cells", "sent", "seconds"),
    [(1920, 6720, 0.5), (400, 6720, 0.5), (3840, 13_440, 0.5), (1920, 10**7, 0.9)],
)
def test_bytes_take_their_time_on_a_link_that_grows_with_the_screen(cells, sent, seconds, monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 100.0)
    monkeypatch.setattr(output, "time", clock)
    pacer = Pacer(App(cells))
    pacer.key_held = True
    pacer.count(sent // 2)
    pacer.count(sent // 2)
    assert pacer.delay == pytest.approx(seconds - output.QUEUED)
    clock.monotonic = lambda: 101.0
    assert pacer.delay == 0


def test_a_held_frame_goes_when_patience_ends_and_one_that_was_lost_is_painted_again():
    async def check():
        app = App()
        pacer, screen = Pacer(app), app.screen_stack[1]
        pacer.displayed()
        pacer.hold()
        pacer.hold()
        assert app.batches == 1
        await asyncio.sleep(2 * output.PATIENCE)
        assert (app.batches, screen.refreshed, screen.checked) == (0, 0, 1)
        for lost in (True, False):
            pacer.hold()
            if lost:
                pacer.displayed()
            pacer.release()
            pacer.release()
        assert (app.batches, screen.refreshed, screen.checked) == (0, 1, 3)

    asyncio.run(check())


def test_no_control_character_and_no_default_colour_is_sent_but_a_click_keeps_its_target():
    style = Style(color="default", bgcolor="red", bold=True, meta={"@click": "quit"})
    (sent,) = TerminalFilter(ascii=True).apply([Segment("a\x1b\x9b─", style)], None)
    assert sent.text == "a-" and sent.style.meta == {"@click": "quit"}
    assert (sent.style.color, sent.style.bgcolor.name, sent.style.bold) == (None, "red", True)


@pytest.mark.parametrize(
    ("colour", "grey"),
    [((0, 0, 0), 28), ((40, 40, 40), 58), ((255, 255, 255), 238), ((0, 200, 0), 138), ((250, 0, 250), 118)],
)
def test_a_shade_is_a_little_nearer_the_middle_than_the_background(colour, grey):
    assert shade_beside(*colour) == f"color({232 + (grey - 8) // 10})"


@pytest.mark.parametrize(
    ("typed", "asked", "passed", "shades"),
    [
        ("a]11;rgb:2828/2828/2828\\b]1", True, "ab]1", ["color(237)"]),
        ("]11;rgb:28\\b", True, "b", []),
        ("]11;rgb:28x]", True, "x]", []),
        ("]1x]", True, "]1x]", []),
        ("]11;rgb:28/28/28\\", False, "]11;rgb:28/28/28\\", []),
    ],
)
def test_the_answer_is_taken_out_of_the_keys_and_every_other_key_arrives(typed, asked, passed, shades):
    async def check():
        keys, reported = [], []
        answer = AnswerFilter(lambda key: keys.append(key.character), reported.append)
        if asked:
            answer.expect()
        for key in as_keys(typed):
            answer.receive(key)
        await asyncio.sleep(2 * PATIENCE)
        assert ("".join(keys), reported) == (passed, shades)

    asyncio.run(check())
