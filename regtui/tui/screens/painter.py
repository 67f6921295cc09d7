"""One frame of the main screen: wait for what it shows, and meanwhile keep the last one honest."""

import asyncio
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from regtui.errors import UserError
from regtui.render.lines import Line
from regtui.session.state import State
from regtui.tui import jobs
from regtui.tui.link.output import Pacer
from regtui.tui.replies import Preview
from regtui.tui.widgets.notes import complaint, said
from regtui.tui.worker import job, reported

if TYPE_CHECKING:
    from regtui.tui.screens.main import MainScreen

SLOW = 0.25  # seconds of work before the screen says so
SETTLING = 0.001  # seconds for the widgets to tell the screen what has changed, so that it paints once
TICK = 0.1  # how often progress is looked at
MOST_SAID = 4  # lines; a long message covers the foot of the panes rather than lose its advice
BAR = 10  # cells


class Painter:
    def __init__(self, main: "MainScreen", pacer: Pacer) -> None:
        self.main, self.ui, self.pacer = main, main.ui, pacer
        self.fault: UserError | None = None  # why the model in hand cannot be fitted
        self.paused = False
        self._busy_since = 0.0
        self._good: State | None = None  # the last that could
        self._preview: Preview | None = None  # the last that an open editor's text made sense of
        self._frame: asyncio.Task[None] | None = None
        self._ticker: asyncio.Task[None] | None = None

    @property
    def idle(self) -> bool:
        return self._frame is None or self._frame.done()

    @property
    def is_slow(self) -> bool:
        """Whether work has been under way for long enough that Esc must be meant for it."""
        return not self.idle and time.monotonic() - self._busy_since > SLOW

    def start(self) -> None:
        """The frame under way is given up, and with it any job that the new one does not ask for."""
        if self.paused:
            self.pacer.release()
            return
        if self.idle:
            self._busy_since = time.monotonic()
        self.stop()
        self._frame = asyncio.create_task(self._paint())
        if self._ticker is None or self._ticker.done():
            self._ticker = asyncio.create_task(self._show_progress())

    def stop(self) -> None:
        if self._frame:
            self._frame.cancel()

    def pause(self) -> None:
        if not self.idle and self.ui.worker.busy_for:
            self.main.tab.fade()
        self.stop()
        self.paused = True

    async def _paint(self) -> None:
        main = self.main
        if self.pacer.delay:
            await asyncio.sleep(self.pacer.delay)
        self.pacer.hold()
        try:
            state = await self._draw() if self.ui.state.origin.location else None
            if not self.ui.worker.busy_for:
                main.heading.progress = ""
            main.heading.repaint()
            await main.footer.update()
            await asyncio.sleep(SETTLING)
            self.pacer.release()
            if state:
                await main.tab.finish(state)
                await self._prepare_to_exclude(state)
        except Exception as fault:
            self.pacer.release()
            main.complain(reported(fault))

    async def _prepare_to_exclude(self, state: State) -> None:
        """Excluding a row needs the data's checksum, which can be had while the row is being looked at."""
        if self.ui.row is not None:
            with suppress(UserError):
                await self.ui.idle(jobs.stamp, state.origin)

    async def _draw(self) -> State | None:
        """The State that was drawn, if it is the one asked for."""
        main, tab, heading = self.main, self.main.tab, self.main.heading
        tab.fresh.clear()
        heading.repaint()
        await tab.draw_at_once(
            self._preview.state if self._preview and main.editor.question else self.ui.state
        )
        wanted, refusal = await self._previewed()
        if self._preview:
            await tab.draw_at_once(wanted)
        self._say(refusal)
        drawn_at_once = set(tab.fresh)
        await self._draw_sample(wanted)
        tab.fresh &= drawn_at_once
        shown, rows = wanted, ""
        try:
            rows = await self.ui.need(jobs.check, wanted.model)
            self._good, self.fault = wanted, None
        except UserError as error:
            same_data = self._good and self._good.origin == wanted.origin
            shown, self.fault = self._good if self._good and same_data else State(wanted.origin), error
            with suppress(UserError):
                rows = await self.ui.need(jobs.check, shown.model)
        with suppress(UserError):
            heading.data_name = (await self.ui.opened(shown)).name
        self._say(refusal)
        tab.fault = self.fault
        heading.state, heading.rows_used, heading.warning = shown, rows, ""
        if shown.formula and (self.fault or (refusal and main.editor.text.strip())):
            differs = shown.formula != (main.editor.text if refusal else wanted.formula)
            heading.warning = f"still showing {shown.formula if differs else 'the last good model'}"
        await tab.draw(shown, faint=bool(self.fault and shown.formula))
        return State(shown.origin) if self.fault else shown

    async def _previewed(self) -> tuple[State, UserError | None]:
        """While an editor is open, the panes show what Enter would do, or what it last would have."""
        editor, refusal = self.main.editor, None
        if editor.question is None or editor.question.preview is None:
            self._preview = None
        else:
            try:
                self._preview = await editor.question.preview(editor.text)
            except UserError as error:
                refusal = error
        if editor.question:
            await editor.draw(editor.refusal or refusal)
        return self._preview.state if self._preview else self.ui.state, refusal

    async def _draw_sample(self, state: State) -> None:
        main, ui = self.main, self.ui
        if not main.tab.shows_sample or ui.worker.has(job(jobs.check, state.model)):
            return
        with suppress(UserError):  # the exact fit will say what is wrong, if anything is
            if await ui.quick(jobs.is_slow, state.model):
                rows = await ui.need(jobs.sample_size, jobs.Sampled.of(state.model))
                main.tab.fault = self.fault = None
                await main.tab.draw(jobs.Sampled.of(state), faint=False)
                main.heading.state, main.heading.rows_used = state, ""
                main.heading.warning = f"approximate: a sample of {rows:,} rows"
                main.heading.repaint()
                self._say(None)
                await main.footer.update()
                self.pacer.release()
                await ui.need(jobs.check, state.model)

    def _say(self, refusal: UserError | None) -> None:
        """Over the foot of the panes: what the editor or a key is waiting for, or why there is no fit."""
        main, editor = self.main, self.main.editor
        viewport = self.ui.terminal._replace(width=main.size.width)
        lines: list[Line] = []
        if editor.question and editor.refusal:
            lines = complaint(editor.refusal, "error", viewport, MOST_SAID)
        elif refusal and editor.text.strip():
            lines = complaint(refusal, "note", viewport, MOST_SAID)  # half-typed text is no cause for alarm
        elif editor.question and self._preview and self._preview.remark:
            lines = said(self._preview.remark, "note", viewport, 2)
        elif editor.question:
            lines = said(editor.question.help, "quiet", viewport, 2)
        elif self.ui.crossing:
            prompt = f"{self.ui.crossing} × …: move to the other variable and press *. Esc cancels."
            lines = said(prompt, "note", viewport, 2)
        elif self.fault:
            way_out = "u undoes the change." if self.ui.history.past else "f edits the formula."
            hint = "Press ! for the ways out." if self.fault.remedies else f"{self.fault.hint} {way_out}"
            lines = complaint(UserError(self.fault.message, hint.strip()), "error", viewport, MOST_SAID)
        main.show_banner(lines)

    async def _show_progress(self) -> None:
        worker, heading = self.ui.worker, self.main.heading
        while not self.idle or worker.busy_for or heading.progress:
            await asyncio.sleep(TICK)
            heading.progress = ""
            if worker.busy_for > SLOW:
                heading.progress = "working…"
                if worker.progress:
                    done = round(BAR * worker.progress.share)
                    heading.progress = f"{worker.progress.doing.lower()} {'█' * done}{'░' * (BAR - done)}"
                if not self.idle:
                    self.main.tab.fade()
            heading.repaint()
