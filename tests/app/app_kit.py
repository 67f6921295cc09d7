"""The app without a terminal: the real Driver and worker, with keys in and text out."""

from threading import Event

from regtui.data.origin import Origin
from regtui.render.terminal.lines import Look, to_string
from regtui.session.history import Snapshot
from regtui.session.saved import Saved
from regtui.session.state import State
from regtui.tui.driver import Driver
from regtui.tui.keys import as_keys

WALK = "Fyear==2002\rjjjyjj ptlp*kkkk*pnx"


class Bench:
    def __init__(self, data="", formula="", size=(80, 24), ascii=False, lesson="", saved=None, **settings):
        self.woken, self.look = Event(), Look(*size, ascii)
        start = saved or Saved(Snapshot(State(Origin(str(data)), formula, **settings)), lesson)
        self.driver = Driver(start, self.woken.set)
        self.settle()

    @property
    def desk(self):
        return self.driver.desk

    @property
    def state(self):
        return self.desk.state

    def settle(self):
        while True:
            self.woken.clear()
            self.lines = self.driver.step(self.look)
            if not self.driver.waiting or self.desk.ended:
                self.text = to_string(self.lines)
                return self.text
            assert self.woken.wait(60), "the worker never answered"

    def press(self, text="", *named):
        """All at once. Control characters stand for their keys."""
        self.driver.send([*as_keys(text), *named])
        return self.settle()

    def close(self):
        self.driver.close()
