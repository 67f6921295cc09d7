"""The app in a real pseudo-terminal at 80×24: its first paint, and the time and bytes of each key.

A key's time ends when the screen has its last look. ΔAIC, which is filled in last, is timed apart.
With --ssh it holds keys down instead, through an sshd of its own on 127.0.0.1 and a slow link.
"""

import argparse
import compileall
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread

from bench_setup import MODEL, saved, table

import regtui

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "app"))
from terminal_kit import REGTUI, Terminal

# What is timed, the keys that lead up to it, and the key itself. No model here has been fitted before.
KEYS = (
    ("move the cursor", "", "j"),
    ("add a variable", "/z\r", " "),
    ("drop a variable", "/x7\r", " "),
    ("transform one", "/x3\rt", "q"),
    ("interact two", "/x4\r*/x5\r", "*"),
    ("undo", "", "u"),
    ("select the most influential row", "", "n"),
    ("exclude it", "", "x"),
    ("type a letter of the formula", "uf + x", "7"),
    ("filter", "\rFx9 > -", "1"),
    ("robust errors", "\x07vHC3", "\r"),
    ("summary tab", "u", "2"),
    ("tidy tab", "", "3"),
    ("augment tab", "", "4"),
    ("scroll it", "G", "k"),
    ("sort it", "lll", "s"),
    ("fit chart", "", "5"),
    ("next chart", "", ">"),
    ("data tab", "", "6"),
    ("compare tab", "pu", "7"),
    ("predict tab", "", "8"),
    ("step a predictor", "", "+"),
    ("maths tab", "", "9"),
    ("next step", "", "]"),
)
HOLDS = (
    ("Space, refitting each time", "jj", " "),
    ("n, through the influential rows", "", "n"),
    ("down, in the rows", "4", "j"),
    ("page down", "", "\x1b[6~"),
    (">, through the charts", "5", ">"),
    ("+, stepping a predictor", "8", "+"),
)
HELD, LINK, LOOPBACK = 3, 16_000, "127.0.0.1"  # seconds, bytes a second
AIC = slice(18, 29), slice(3, 12)  # the columns and lines where it stands


def without_aic(terminal: Terminal) -> list[str]:
    lines = list(terminal.screen.display)
    lines[AIC[1]] = [line[: AIC[0].start] + line[AIC[0].stop :] for line in lines[AIC[1]]]
    return lines


def watch(terminal: Terminal, start: float, quiet: float) -> tuple[float, float, float, int]:
    """Seconds to the first text, to the finished screen, and to the last byte; and the bytes."""
    chunks = []
    while (data := terminal.receive(quiet)) or not chunks:
        chunks.append((time.perf_counter() - start, data))
    looks = []
    for seconds, data in chunks:  # only now, or reading the screen would be timed too
        terminal.feed(data)
        looks.append((seconds, without_aic(terminal)))
    painted = next(seconds for seconds, lines in looks if "".join(lines).strip())
    changed = [now[0] for before, now in zip([(0, []), *looks], looks, strict=False) if before[1] != now[1]]
    if any(word in terminal.text.split("\n")[0] for word in ("working", "reading", "opening")):
        _, finished, last, more = watch(terminal, start, quiet)
        return painted, finished, last, more + sum(len(data) for _, data in chunks)
    return painted, changed[-1], chunks[-1][0], sum(len(data) for _, data in chunks)


def session(path: Path, quiet: float) -> dict[str, tuple[float, float, int]]:
    start, found = time.perf_counter(), {}
    with Terminal(
        shlex.join([str(path), MODEL]), XDG_STATE_HOME=tempfile.mkdtemp(dir=path.parent)
    ) as terminal:
        painted, finished, last, size = watch(terminal, start, 2 * quiet)
        found["first paint"], found["start to first model"] = (painted, painted, 0), (finished, last, size)
        for name, lead, key in KEYS:
            terminal.send(lead)
            terminal.settle(quiet)
            start = time.perf_counter()
            terminal.send(key)
            found[name] = watch(terminal, start, quiet)[1:]
    return found


@contextmanager
def sshd(folder: Path) -> Iterator[int]:
    """Its port. It has its own keys, and lets in only the key `user` in this folder."""
    for name in "host", "user":
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / name], check=True)
    with socket.create_server((LOOPBACK, 0)) as probe:
        port = probe.getsockname()[1]
    settings = {
        "ListenAddress": f"{LOOPBACK}:{port}",
        "HostKey": folder / "host",
        "AuthorizedKeysFile": folder / "user.pub",
        "AuthenticationMethods": "publickey",
        "StrictModes": "no",  # the temporary folder's parent is open to all
        "PidFile": "none",
    }
    (folder / "config").write_text("".join(f"{name} {value}\n" for name, value in settings.items()))
    program = shutil.which("sshd") or "/usr/sbin/sshd"
    with subprocess.Popen([program, "-D", "-e", "-f", folder / "config"], stderr=subprocess.PIPE) as server:
        try:
            if b"listening" not in (said := server.stderr.readline()):
                raise SystemExit(f"sshd did not start: {said.decode()}")
            yield port
        finally:
            server.terminate()


def slow_link(port: int) -> int:
    """The port of a proxy for one connection. Like a real link, it queues whatever it cannot yet carry."""
    listener = socket.create_server((LOOPBACK, 0))

    def carry(source: socket.socket, sink: socket.socket) -> None:
        with suppress(OSError):
            while data := source.recv(512):
                time.sleep(len(data) / LINK)
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def serve() -> None:
        with listener, listener.accept()[0] as near, socket.create_connection((LOOPBACK, port)) as far:
            Thread(target=carry, args=(near, far), daemon=True).start()
            carry(far, near)

    Thread(target=serve, daemon=True).start()
    return listener.getsockname()[1]


def held_keys(path: Path) -> None:
    folder = path.parent
    exports = {"XDG_STATE_HOME": folder, "PYTHONPATH": Path(regtui.__file__).parents[1], "LC_ALL": "C.UTF-8"}
    remote = " ".join(f"{name}={shlex.quote(str(value))}" for name, value in exports.items())
    remote += f" {REGTUI} {shlex.join([str(path), MODEL])}"
    print(f"| held for {HELD} s at {8 * LINK // 1000} kbit/s | bytes | ms until current |\n|---|--:|--:|")
    with sshd(folder) as port:
        options = ["-F", "none", "-i", str(folder / "user"), "-p", str(slow_link(port)), "-tt"]
        options += ["-o", f"UserKnownHostsFile={folder / 'known'}", "-o", "StrictHostKeyChecking=accept-new"]
        with Terminal(command=shlex.join(["ssh", *options, LOOPBACK, remote])) as terminal:
            terminal.expect("Normal Q-Q")
            for name, lead, key in HOLDS:
                terminal.send(lead)
                terminal.settle(2)
                start, received = time.perf_counter(), b""
                for press in range(1, 30 * HELD + 1):
                    terminal.send(key)
                    while (left := start + press / 30 - time.perf_counter()) > 0:
                        received += terminal.receive(left)
                released = last = time.perf_counter()
                while data := terminal.receive(2):
                    received, last = received + data, time.perf_counter()
                terminal.feed(received)
                print(f"| {name} | {len(received):,} | {1000 * (last - released):,.0f} |", flush=True)
            terminal.send("q")
            terminal.finish()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[3_000, 1_000_000])
    parser.add_argument("--runs", type=int, default=3, help="each figure is the median of these")
    parser.add_argument("--ssh", action="store_true", help="hold keys down over a slow link")
    arguments = parser.parse_args()
    compileall.compile_dir(Path(regtui.__file__).parent, quiet=1)
    if arguments.ssh:
        with tempfile.TemporaryDirectory() as folder:
            held_keys(saved(table(3_000), Path(folder) / "data.csv"))
        return
    for rows in arguments.rows:
        with tempfile.TemporaryDirectory() as folder:
            path = saved(table(rows), Path(folder) / "data.csv")
            runs = [session(path, min(1.5, 0.3 + rows / 2e6)) for _ in range(arguments.runs)]
        print(f"\n| {rows:,} rows | ms | with ΔAIC | bytes |\n|---|--:|--:|--:|")
        for name in runs[0]:
            finished, last, size = (
                sorted(each)[len(each) // 2] for each in zip(*(run[name] for run in runs), strict=True)
            )
            print(f"| {name} | {1000 * finished:,.0f} | {1000 * last:,.0f} | {size:,} |", flush=True)


if __name__ == "__main__":
    main()
