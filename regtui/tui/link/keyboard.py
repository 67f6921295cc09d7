"""One queue for keys, clicks and the actions that they start. Each is finished before the next begins.

So keys sent in a burst, as they are over SSH, end where the same keys typed slowly do.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Protocol

from textual import events
from textual.app import App
from textual.binding import Binding
from textual.command import CommandPalette
from textual.message_pump import MessagePump
from textual.widgets import Input
from textual.worker import WorkerError

from regtui.tui.link.output import Pacer

SAME_KEYS = {"ctrl+j": "enter", "ctrl+h": "backspace", "ctrl+g": "escape"}
NAMES = {" ": "space", ",": "comma", "\n": "enter", "\r": "enter", "\t": "tab"}
NAMES |= {"\x7f": "backspace", "\x1b": "escape"}
PAUSE = 0.1  # seconds without input, after which a key is a reaction to the screen and no part of a burst


class Listener(Protocol):
    """What the queue asks of the main screen."""

    def before_input(self, event: events.Event) -> None: ...
    async def carry_out(self, action: Callable[[], Any]) -> None: ...
    def redraw(self) -> None: ...
    def interrupted(self) -> None: ...


def key_named(character: str) -> events.Key:
    if character in NAMES:
        name = NAMES[character]
    elif character < " ":
        name = f"ctrl+{chr(ord(character) + 96)}"
    else:
        name = next(iter(Binding.make_bindings([(character, "")]))).key if character.strip() else "space"
    return events.Key(SAME_KEYS.get(name, name), character)


def as_keys(text: str) -> list[events.Key]:
    return [key_named(character) for character in text.replace("\r\n", "\n")]


class Keyboard:
    def __init__(
        self, app: App[Any], pacer: Pacer, deliver: Callable[[events.Event], Awaitable[None]]
    ) -> None:
        self.app, self._pacer, self._deliver = app, pacer, deliver
        self._inputs: deque[events.Event] = deque()
        self._actions: deque[Callable[[], Any]] = deque()
        self._running: asyncio.Task[None] | None = None
        self._woken = asyncio.Event()
        self.is_reaction = False  # the last key came after a pause, and so answers what is on screen
        self._last_key, self._last_time, self._repeats = "", 0.0, 0

    @property
    def idle(self) -> bool:
        return not self._woken.is_set()

    @property
    def typed_ahead(self) -> bool:
        return any(isinstance(event, events.Key | events.Paste) for event in self._inputs)

    def perform(self, action: Callable[[], Any]) -> None:
        """Before any key that is still waiting."""
        self._actions.append(action)
        self._woken.set()

    def replay(self, event: events.Key) -> None:
        """For a key that closed a screen, and is meant for the one underneath."""
        self._inputs.appendleft(events.Key(event.key, event.character))

    def receive(self, event: events.Event) -> None:
        if isinstance(event, events.Key):
            self._receive_key(event)
        else:
            if isinstance(event, events.MouseMove) and self._inputs and type(self._inputs[-1]) is type(event):
                self._inputs.pop()
            self._inputs.append(event)
        self._woken.set()

    def _receive_key(self, event: events.Key) -> None:
        if event.key.startswith("alt+") and event.character:  # Esc and the next key, which came together
            self._inputs += [key_named("\x1b"), key_named(event.character)]
            return
        key, now = SAME_KEYS.get(event.key, event.key), event.time
        self.is_reaction = paused = now - self._last_time > PAUSE
        self._repeats = self._repeats + 1 if key == self._last_key and not paused else 0
        self._last_key, self._last_time, self._pacer.key_held = key, now, self._repeats > 1
        if key == "escape" and paused and self._running:
            self._inputs.clear()  # they were typed for what that action would have led to
            self._running.cancel()
        else:
            self._inputs.append(events.Key(key, event.character))

    async def run(self, main: Listener) -> None:
        loop = asyncio.get_running_loop()
        while await self._woken.wait():
            while self._actions or self._inputs:
                if self._actions:
                    meanwhile = loop.call_later(PAUSE, main.redraw)
                    await self._carry_out(main, self._actions.popleft())
                    meanwhile.cancel()
                else:
                    await self._pass_on(main, self._inputs.popleft())
            self._woken.clear()
            main.redraw()

    async def _carry_out(self, main: Listener, action: Callable[[], Any]) -> None:
        self._running = running = asyncio.create_task(main.carry_out(action))
        await asyncio.wait([running])
        self._running = None
        if running.cancelled():
            main.interrupted()
        else:
            running.result()

    async def _pass_on(self, main: Listener, event: events.Event) -> None:
        self._pacer.hold()
        main.before_input(event)
        if isinstance(event, events.Paste):
            if not isinstance(self.app.focused, Input):
                self._inputs.extendleft(reversed(as_keys(event.text)))
                return
            event = events.Paste(" ".join(event.text.splitlines()))  # Input would keep only the first line
        screen = self.app.screen
        target = screen.focused or screen
        if isinstance(event, events.MouseEvent):
            under = screen.get_widgets_at(int(event.screen_x), int(event.screen_y))
            target = self.app.mouse_captured or next((widget for widget, _ in under), screen)
        elif isinstance(screen, CommandPalette) and not getattr(event, "is_printable", False):
            await self._searched(screen)
        await self._deliver(event)
        # The event climbs to the app, whose binding may make the widget post a message, which climbs too.
        for node in 2 * target.ancestors_with_self:
            await _drained(node)
        await _drained(self.app)

    async def _searched(self, palette: CommandPalette) -> None:
        """The palette lists its matches in the background, and Enter must not overtake that."""
        for worker in [worker for worker in self.app.workers if worker.node is palette]:
            with suppress(WorkerError):
                await worker.wait()


async def _drained(node: MessagePump) -> None:
    """Wait until the node has handled the messages that it has now."""
    reached = asyncio.get_running_loop().create_future()
    if node.is_running and node.call_later(reached.set_result, None):
        if isinstance(node, App):
            await reached
        else:  # a widget may be removed first
            await asyncio.wait([reached, node.task], return_when=asyncio.FIRST_COMPLETED)
