"""Thousands of seeded keys, on clean and awkward data."""

import random
from functools import partial

import pytest

from regtui.render.terminal.lines import Look, line_width
from regtui.tui.commands import BY_KEY
from regtui.tui.keys import as_keys
from regtui.tui.mouse import mouse

AWKWARD = "x[/],[bold]y,a b,\x1b[31mred,same,empty,when,flag,id,stray,名前\n" + "".join(
    f"{i % 7 - 2},{'' if i % 9 == 4 else i * i % 11 * 1e9},{'pq'[i % 2]},\x1b]0;t\x07{i % 3},1,,"
    f"2024-01-{i + 1:02},{'TRUE' if i % 3 else 'FALSE'},r{i},{'n/a?' if i == 5 else i},字{i % 4}\n"
    for i in range(24)
)
TINY = "y,x\n1,2\n3,5\n"
# Opening and exporting look at the disk, which one run would change for the next.
SINGLE = [key.replace("space", " ") for key in BY_KEY if key not in "qoe:"] + list("jjjjjkk  yy**nxp1111")
SINGLE += ["enter", "ctrl+g", "ctrl+g", "backspace", "left", "ctrl+w"]
PHRASES = [
    *(f"t{letter}" for letter in "lrqncsfo"), "rj\r", "vj\r", "vjjjj\r", "vcluster\r\t\r\x07", "vHAC\r\r\x07",
    "f\x15\t ~ .\r\x07",
    "f + \t\t\r\x07", "F\x15\t\t == \t\r\x07", "F\x15\r\x07",
    "w\x15\t\t\r\x07", "w\x15\r\x07",
    "b\x15\t\t\r\x07", "c\t\t\r\x07", "/1\r\x07", "8\r3\r\x07", ":und\r", "5>>>l", "6\t\tls",
]  # fmt: skip


def random_keys(rng, number):
    keys = list("1gyjyjyj ")  # wherever there are numbers, this makes a model
    while len(keys) < number:
        keys += ["1", *"gj"[rng.random() < 0.8]] * (rng.random() < 0.1)
        key = rng.choice(SINGLE)
        opens = key in BY_KEY and BY_KEY[key].opens
        keys += (
            as_keys(rng.choice(PHRASES))
            if rng.random() < 0.2
            else [key, *["ctrl+g"] * (opens and rng.random() < 0.9)]
        )
    return keys


def data_named(name, folder):
    if name not in ("awkward", "tiny"):
        return name
    (folder / "data.csv").write_text(AWKWARD if name == "awkward" else TINY)
    return "data.csv"


def assert_sound(bench, keys):
    assert not bench.desk.ended
    assert "has a bug" not in bench.text, (keys[-12:], bench.state, bench.text)
    assert not (bench.desk.error and "has a bug" in bench.desk.error.message), (keys[-12:], bench.state)
    assert [line_width(line) for line in bench.lines] == [bench.look.width] * bench.look.height, bench.text
    assert bench.text.replace("\n", "").isprintable()


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("name", ["penguins", "mtcars", "awkward", "tiny", "sim:trial"])
def test_a_burst_ends_where_slow_keys_do_and_undo_restores_the_start(app, tmp_path, name, seed):
    data, keys = data_named(name, tmp_path), random_keys(random.Random(f"{name}{seed}"), 400)
    slow, burst = app(data), app(data)
    start = slow.desk.history.now
    for place, key in enumerate(keys, 1):
        slow.press("", key)
        assert_sound(slow, keys[:place])
    burst.press("", *keys)
    assert burst.desk.history == slow.desk.history
    assert (burst.desk.row, burst.desk.places, burst.desk.tab) == (
        slow.desk.row,
        slow.desk.places,
        slow.desk.tab,
    )
    end, changes = slow.desk.history.now, len(slow.desk.history.past)
    assert changes > 3
    burst.press("\x07\x07" + "u" * changes)
    assert burst.desk.history.now == start
    burst.press("U" * changes)
    assert burst.desk.history.now == end


@pytest.mark.parametrize("name", ["gapminder", "awkward"])
def test_any_size_and_any_click_is_survived_in_ascii(app, tmp_path, name):
    rng, bench = random.Random(name), app(data_named(name, tmp_path), ascii=True)
    keys = random_keys(rng, 300)
    for place, key in enumerate(keys, 1):
        width, height = rng.choice([1, 2, 7, 19, 40, 80, 200]), rng.choice([1, 2, 4, 6, 11, 14, 24, 60])
        bench.look = Look(width, height, True)
        click = partial(mouse, rng.randrange(width), rng.randrange(height), rng.choice([0, 0, 1, -1]))
        bench.press("", key, *[click] * (rng.random() < 0.3))
        assert_sound(bench, keys[:place])
        assert bench.text.isascii()
