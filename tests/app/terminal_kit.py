"""The real command in a real pseudo-terminal. The benchmarks and the screenshots use this too."""

import os
import re
import shlex
import signal
import sys
import time

import pexpect
import pyte

REGTUI = f"{shlex.quote(sys.executable)} -m regtui"
# pyte takes these for other sequences, and would print their last letter.
KEYBOARD_PROTOCOL = re.compile(rb"\x1b\[[<>]\d*u|\x1b\[\?\d+\$p")


class Terminal:
    def __init__(
        self, arguments="", size=(80, 24), before="exec", screen=pyte.Screen, command=None, **environment
    ):
        """`arguments` and `before` are shell text, and so is a `command` to run in place of regtui."""
        self.screen, self.output = screen(*size), b""
        self._stream = pyte.ByteStream(self.screen)
        inherited = {key: value for key, value in os.environ.items() if key not in ("COLUMNS", "LINES")}
        self.child = pexpect.spawn(
            "/bin/sh",
            ["-c", f"{before} {command or REGTUI} {arguments}"],
            dimensions=size[::-1],
            env=inherited | {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8", **environment},
        )
        self.child.delaybeforesend = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        """On a busy machine, pexpect would give up before the killed process had gone."""
        if self.child.isalive():
            self.child.kill(signal.SIGKILL)
            self.child.wait()
        self.child.close()

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.screen.display)

    def send(self, keys):
        self.child.send(keys)

    def receive(self, seconds):
        """The next bytes, not yet on the screen; none if none come in time."""
        try:
            return self.child.read_nonblocking(1 << 16, seconds)
        except pexpect.TIMEOUT:
            return b""

    def feed(self, data):
        self.output += data
        self._stream.feed(KEYBOARD_PROTOCOL.sub(b"", data))
        return data

    def expect(self, *texts, seconds=60):
        deadline = time.monotonic() + seconds
        while not all(text in self.text for text in texts):
            assert time.monotonic() < deadline, f"{texts} never appeared on:\n{self.text}"
            self.feed(self.receive(0.1))

    def settle(self, quiet=0.4):
        while self.feed(self.receive(quiet)):
            pass

    def finish(self):
        """The exit status, and what was printed after the app gave the screen back."""
        self.child.expect(pexpect.EOF, timeout=60)
        self.output += self.child.before
        self.child.close()
        after = self.output.rpartition(b"\x1b[?1049l")[2].decode().replace("\r", "")
        return self.child.exitstatus, re.sub(r"\x1b\[[?\d;]*[a-z]", "", after)
