"""What an action may reply: nothing, a message, a Menu to pick from, or a Question to type an answer to."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from inspect import isawaitable
from typing import NamedTuple, TypeAlias

from regtui.session.state import State

Reply: TypeAlias = "Menu | Question | str | None"
Eventually: TypeAlias = "Reply | Awaitable[Reply]"  # an action is async only if it needs the worker
Action: TypeAlias = Callable[[], Eventually]


async def reply_of(action: Action) -> Reply:
    reply = action()
    return await reply if isawaitable(reply) else reply


class Item(NamedTuple):
    label: str
    detail: str
    act: Action
    also: str = ""  # another name by which typing finds it
    key: str = ""  # in a menu of letters, the one that picks this


@dataclass(frozen=True)
class Menu:
    """It stays open if the item that is picked raises a UserError."""

    title: str
    items: Sequence[Item]
    cursor: int = 0
    preface: str = ""


@dataclass(frozen=True)
class Browser(Menu):
    """A menu beside a tree of folders."""

    open_path: Callable[[str], Eventually] = field(kw_only=True)
    help: Action = field(kw_only=True)


class Completion(NamedTuple):
    """Each choice could replace the text from `start` to the cursor."""

    start: int = 0
    choices: tuple[str, ...] = ()


class Preview(NamedTuple):
    """What Enter would do: the State to show meanwhile, and a line to say about it."""

    state: State
    remark: str = ""


@dataclass(frozen=True)
class Question:
    """One line to type. The editor stays open if `accept` raises a UserError."""

    prompt: str
    help: str
    accept: Callable[[str], Eventually]
    text: str = ""
    complete: Callable[[str], Awaitable[Completion]] | None = None
    preview: Callable[[str], Awaitable[Preview]] | None = None
