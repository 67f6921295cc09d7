"""Seeded random keys, on clean and awkward data. REGTUI_SEEDS=2,3,4 tries others."""

import os
import random

import pytest
from rich.cells import cell_len
from textual import events

from regtui.tui.commands import COMMANDS

SEEDS = os.environ.get("REGTUI_SEEDS", "1").split(",")
AWKWARD = "x[/],[bold]y,a b,\x1b[31mred,same,empty,when,flag,id,stray,名前\n" + "".join(
    f"{i % 7 - 2},{'' if i % 9 == 4 else i * i % 11 * 1e9},{'pq'[i % 2]},\x1b]0;t\x07{i % 3},1,,"
    f"2024-01-{i + 1:02},{'TRUE' if i % 3 else 'FALSE'},r{i},{'n/a?' if i == 5 else i},字{i % 4}\n"
    for i in range(24)
)
TINY = "y,x\n1,2\n3,5\n"
# Opening, exporting and saving look at the disk, which one run would change for the next.
KEYS = sorted({key for command in COMMANDS for key in command.keys if len(key) == 1} - {*"qoOeWS"})
SINGLE = [*KEYS, *"jjjjjkk  yy**nxp1111\r\r\t\t\x07\x07\x7f\x17"]
PHRASES = [
    *(f"t{letter}" for letter in "lrqncsfo"), "rj\r", "vj\r", "vjjjj\r", "vcluster\r\t\r\x07", "vHAC\r\r\x07",
    "f\x15\t ~ .\r\x07",
    "f + \t\t\r\x07", "F\x15\t\t == \t\r\x07", "F\x15\r\x07",
    "w\x15\t\t\r\x07", "w\x15\r\x07",
    "b\x15\t\t\r\x07", "c\t\t\r\x07", "/1\r\x07", "8\r3\r\x07", ":und\r", "5>>>l", "6\t\tls",
    ":means\r\r\r\x07", ":Validate\r\x07", ":step:\r\r\x07", ":anova\rj\r\x07", "ej\rj\r\x07\x07",
    "=n = \t\t\r\x07", "Tj\r\r\x07\x07", "!\r\x07", "7RA\r\x07",
]  # fmt: skip


OPENERS = "ftrFwvcb=T/:?!R \r"  # the keys after these may be text, or a choice from a menu


def random_keys(rng, number):
    keys = "1gyjyjyj \x07"  # wherever there are numbers, this makes a model
    while len(keys) < number:
        if rng.random() < 0.1:
            keys += rng.choice(["1j", "1j", "1j", "1g"])
        if rng.random() < 0.2:
            keys += rng.choice(PHRASES)
        else:
            keys += (key := rng.choice(SINGLE))
            if key in OPENERS and rng.random() < 0.9:
                keys += "\x07"
    return keys.replace("q", "")


@pytest.fixture(autouse=True)
def tracebacks(private_folders, monkeypatch):
    """A failure leaves regtui-debug.log in the test's folder."""
    monkeypatch.setenv("REGTUI_DEBUG", "1")


def data_named(name, folder):
    if name not in ("awkward", "tiny"):
        return name
    (folder / "data.csv").write_text(AWKWARD if name == "awkward" else TINY)
    return "data.csv"


def assert_sound(bench, keys):
    assert not bench.ended, (keys[-12:], bench.app.fault)
    assert "has a bug" not in bench.text, (keys[-12:], bench.state, bench.text)
    width, height = bench.app.size
    assert [cell_len(line) for line in bench.lines[:height]] == [width] * height, bench.text
    assert bench.text.replace("\n", "").isprintable()


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", ["penguins", "mtcars", "awkward", "tiny", "sim:trial"])
def test_a_burst_ends_where_slow_keys_do_and_undo_restores_the_start(app, tmp_path, name, seed):
    data, keys = data_named(name, tmp_path), random_keys(random.Random(f"{name}{seed}"), 200)
    slow, burst = app(data), app(data)
    start = slow.ui.history.now
    for place, key in enumerate(keys, 1):
        slow.press(key)
        assert_sound(slow, keys[:place])
    burst.press(keys)
    assert burst.ui.history == slow.ui.history
    assert (burst.ui.options, type(burst.main.tab)) == (slow.ui.options, type(slow.main.tab))
    end, changes = slow.ui.history.now, len(slow.ui.history.past)
    assert changes > 1
    burst.press("\x07\x07" + "u" * changes)
    assert burst.ui.history.now == start
    burst.press("U" * changes)
    assert burst.ui.history.now == end


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", ["gapminder", "awkward"])
def test_any_size_and_any_click_is_survived_in_ascii(app, tmp_path, name, seed):
    rng, bench = random.Random(f"{name}{seed}"), app(data_named(name, tmp_path), ascii=True)
    keys = random_keys(rng, 120)
    for place, key in enumerate(keys, 1):
        if rng.random() < 0.3:
            bench.resize(rng.choice([1, 2, 7, 19, 40, 80, 200]), rng.choice([1, 2, 4, 6, 11, 14, 24, 60]))
        bench.press(key)
        width, height = bench.app.size
        if height > 1 and rng.random() < 0.3:  # but not on the footer, which has q
            kinds = rng.choice([(), (), (events.MouseScrollDown,), (events.MouseScrollUp,)])
            bench.mouse(rng.randrange(width), rng.randrange(height - 1), *kinds)
        assert_sound(bench, keys[:place])
        assert bench.text.isascii()


def test_a_draw_typed_ahead_sees_the_fit_chart_that_the_key_before_it_brings(app):
    bench = app("sim:line", "y ~ 1")
    assert "1 new sample" in bench.press("g d")
    assert (bench.state.formula, bench.state.origin.location) == ("y ~ x", "sim:line")
