"""Through Textual itself: Pilot presses keys, and snapshots hold the layout."""

import pytest

from regtui.data.origin import Origin
from regtui.render.terminal.lines import Span
from regtui.session.history import Snapshot
from regtui.session.saved import Saved
from regtui.session.state import State
from regtui.tui.app import changed_cells
from regtui.tui.launch import explorer


def opened(data, formula):
    return explorer(Saved(Snapshot(State(Origin(data), formula))))


async def screen_text(pilot):
    await pilot.pause()
    while not pilot.app.settled:
        await pilot.pause(0.01)
    await pilot.pause()
    return "\n".join(pilot.app.canvas.render_line(y).text for y in range(pilot.app.size.height))


async def test_undo_restores_an_excluded_row():
    app = opened("mtcars", "mpg ~ wt")
    async with app.run_test(size=(80, 24)) as pilot:
        await pilot.press("n", "x")
        assert "31 of 32 rows" in await screen_text(pilot)
        assert "Chrysler Imperial" in await screen_text(pilot)
        await pilot.press("u")
        assert "mtcars · 32 rows" in await screen_text(pilot)
    app.driver.close()


async def test_named_keys_reach_the_editor_and_a_resize_redraws():
    app = opened("mtcars", "mpg ~ wt")
    async with app.run_test(size=(80, 24)) as pilot:
        await pilot.press("f", "ctrl+u", *"mpg ~ w", "tab", "space", "plus", *" hp", "ctrl+j")
        assert "-3.878" in await screen_text(pilot)
        await pilot.resize_terminal(160, 48)
        assert "mpg against wt" in await screen_text(pilot)
        await pilot.press("v", "escape", "down", "down", "space")
        assert "mpg ~ wt + hp + cyl" in await screen_text(pilot)
    app.driver.close()


def test_only_the_cells_that_changed_are_repainted():
    old, new = ([Span("名前"), Span(middle, "bold"), Span("  end")] for middle in ("1.5", "2.5"))
    assert changed_cells(old, new) == (4, 7)


@pytest.mark.parametrize("keys", ["1", "2", "5"])
def test_the_layout(snap_compare, keys):
    async def arrange(pilot):
        await pilot.press(*keys)
        await screen_text(pilot)

    app = opened("mtcars", "mpg ~ wt + factor(cyl)")
    assert snap_compare(app, run_before=arrange, terminal_size=(80, 24))
    app.driver.close()
