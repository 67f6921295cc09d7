"""A progress bar on standard error, for work that keeps a person waiting."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from regtui.cli.parsing import Invocation
from regtui.cli.terminal import is_dumb, viewport_of
from regtui.render.lines import Span, Viewport, to_string
from regtui.work import Progress, watching

PATIENCE = 0.5  # seconds before the bar appears
PAUSE = 0.1  # seconds between redrawings
LENGTH = 24
ERASE_LINE = "\r\x1b[K"


class ProgressBar:
    def __init__(self, viewport: Viewport) -> None:
        self._viewport = viewport
        self._next_drawing = time.monotonic() + PATIENCE
        self._is_shown = False

    def update(self, progress: Progress) -> None:
        if time.monotonic() < self._next_drawing:
            return
        self._next_drawing = time.monotonic() + PAUSE
        done, rest = "#-" if self._viewport.ascii else "━─"
        bar = (done * round(LENGTH * progress.share)).ljust(LENGTH, rest)
        text = self._viewport.spell(f"{bar} {progress.share:4.0%}  {progress.doing}")
        # A line that wrapped could not be erased.
        line = self._viewport.finish([Span(text[: self._viewport.width - 1])])
        print(ERASE_LINE + to_string([line]), end="", file=sys.stderr, flush=True)
        self._is_shown = True

    def erase(self) -> None:
        if self._is_shown:
            print(ERASE_LINE, end="", file=sys.stderr, flush=True)
            self._is_shown = False


@contextmanager
def progress_bar(call: Invocation, wanted: bool = True) -> Iterator[None]:
    """Nothing else may write to the terminal inside this block."""
    if not wanted or not sys.stderr.isatty() or is_dumb():
        yield
        return
    bar = ProgressBar(viewport_of(call, sys.stderr))
    try:
        with watching(bar.update):
            yield
    finally:
        bar.erase()
