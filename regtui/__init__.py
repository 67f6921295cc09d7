"""A linear-regression explorer for the terminal. The public names load on first use, so `--help` is quick."""

from importlib import import_module

from regtui.errors import UserError

TYPE_CHECKING = False  # spares the import of `typing`
if TYPE_CHECKING:
    from regtui.api import Fit, compare, lm, load
    from regtui.api import open as open
    from regtui.tui.launch import explore

__version__ = "0.2.0"
__all__ = [
    "Fit",
    "UserError",
    "compare",
    "explore",
    "lm",
    "load",
]  # `import *` must not hide Python's own `open`


def __getattr__(name: str) -> object:
    if name not in __all__ and name != "open":
        raise AttributeError(f"module 'regtui' has no attribute {name!r}")
    return getattr(import_module("regtui.tui.launch" if name == "explore" else "regtui.api"), name)


def __dir__() -> list[str]:
    return [*__all__, "open", "__version__"]
