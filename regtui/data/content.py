"""The bytes behind a Source: a file left on disk, bytes in memory, or a stretch of a temporary file."""

import io
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import IO, Any

from regtui.data.budget import ensure_room
from regtui.errors import UserError, is_out_of_memory, out_of_memory
from regtui.work import cached_property, checkpoint, report

MB = 2**20
MOST_HELD = 16 * MB  # of a pipe or an unpacked file; more goes to a temporary file
# Tables pack 3 to 50 times smaller. Far beyond that, a small file can be made to fill any disk.
MOST_PACKING, BOMB_SIZE = 200, 256 * MB
MOST_STAMPED = 10**9  # bytes, which take about a second to check


@dataclass(frozen=True)
class Content:
    name: str
    size: int
    data: bytes = b""
    path: Path | None = None
    modified: int = 0  # when the file at `path` was last written, in nanoseconds
    spool: "Spool | None" = None
    start: int = 0  # in the spool

    @classmethod
    def of(cls, name: str, data: bytes) -> "Content":
        return cls(name, len(data), data)

    @classmethod
    def at(cls, path: Path, name: str = "") -> "Content":
        status = path.stat()
        return cls(name or path.name, status.st_size, path=path.absolute(), modified=status.st_mtime_ns)

    @contextmanager
    def opened(self) -> Iterator[IO[bytes]]:
        """Refuses a file that has changed, since its columns would not belong with those read before."""
        if self.spool:
            yield io.BufferedReader(_Stretch(self.spool, self.start, self.size))
        elif self.path is None:
            yield io.BytesIO(self.data)
        else:
            try:
                file = self.path.open("rb")
            except OSError as error:
                raise unreadable(self.name, error) from None
            with file:
                self._check(file)
                yield file
                self._check(file)

    def read(self, start: int = 0, stop: int | None = None) -> bytes:
        size = max(0, (self.size if stop is None else min(stop, self.size)) - start)
        ensure_room(size, self.name)
        with self.opened() as file:
            file.seek(start)
            return file.read(size)

    def pieces(self) -> Iterator[bytes]:
        return (self.read(start, start + MB) for start in range(0, self.size, MB))

    def _check(self, file: IO[bytes]) -> None:
        status = os.fstat(file.fileno())
        if (status.st_size, status.st_mtime_ns) != (self.size, self.modified):
            raise UserError(f"{self.name} has changed since it was opened.", "Open it again.")


class Spool:
    """Keeps bytes that have no file of their own: the first in memory, and the rest in a temporary file.

    Only its owner can read that file, and it has no name, so it is gone however the process ends.
    """

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self._held = self._written = 0
        self._lock = Lock()

    def __del__(self) -> None:
        if self._file:
            self._file.close()

    def keep(self, name: str, pieces: Iterable[bytes]) -> Content:
        """One thread adds at a time."""
        start, waiting, size = self._written, [], 0
        for piece in pieces:
            checkpoint()
            waiting.append(piece)
            size += len(piece)
            if self._held + size > MOST_HELD:
                self._write(name, waiting)
                waiting.clear()
        if self._written > start:
            return Content(name, size, spool=self, start=start)
        self._held += size
        return Content.of(name, b"".join(waiting))

    def read_into(self, buffer: memoryview, position: int) -> int:
        with self._lock:
            file: Any = self._file
            file.seek(position)
            return int(file.readinto(buffer))

    def _write(self, name: str, pieces: list[bytes]) -> None:
        import tempfile

        try:
            with self._lock:
                self._file = self._file or tempfile.TemporaryFile(prefix="regtui-")  # noqa: SIM115
                self._file.seek(self._written)
                self._file.writelines(pieces)
                self._file.flush()
                self._written = self._file.tell()
        except OSError as error:
            raise UserError(
                f"Cannot keep {name} in a temporary file: {(error.strerror or str(error)).lower()}.",
                "Set TMPDIR to a folder with more room.",
            ) from None


class _Stretch(io.RawIOBase):
    """Some bytes of a Spool, as a file with a position of its own."""

    def __init__(self, spool: Spool, start: int, size: int):
        self._spool, self._start, self._size, self._position = spool, start, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = (
            offset + {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self._size}[whence]
        )
        return self._position

    def readinto(self, buffer: Any) -> int:
        within = memoryview(buffer).cast("B")[: max(0, self._size - self._position)]
        count = self._spool.read_into(within, self._start + self._position)
        self._position += count
        return count


def pieces_of(stream: IO[bytes]) -> Iterator[bytes]:
    while piece := stream.read(4 * MB):
        yield piece


@dataclass(frozen=True)
class Files:
    """What a table was read from."""

    contents: tuple[Content, ...] = ()
    path: Path | None = None  # if that is one file
    shared: bool = False  # its Parts need only files on disk, which another machine could read too

    @cached_property
    def version(self) -> str:
        """Changes whenever a file is written or touched, and costs nothing."""
        if not all(content.path for content in self.contents):
            return self.stamp
        return " ".join(f"{content.size}-{content.modified}" for content in self.contents)

    @cached_property
    def stamp(self) -> str:
        """The size and a checksum of every byte. Data too large for that is known by when it was written."""
        if not self.contents:
            return ""
        size = sum(content.size for content in self.contents)
        if size > MOST_STAMPED and all(content.path for content in self.contents):
            return f"{size}-written-{zlib.crc32(self.version.encode()):08x}"
        checksum = done = 0
        for content in self.contents:
            with content.opened() as file:
                for piece in pieces_of(file):
                    checkpoint()
                    checksum, done = zlib.crc32(piece, checksum), done + len(piece)
                    report(done, size, "Checking the data")
            if len(self.contents) > 1:
                checksum = zlib.crc32(os.fsencode(f"{content.name} {content.size}"), checksum)
        return f"{size}-{checksum:08x}"


def missing_extra(purpose: str, extra: str, package: str) -> UserError:
    return UserError(
        f"{purpose} needs {package}, which is not installed.",
        f'Run: pip install "{package}" (or, in a clone of regtui: pip install ".[{extra}]").',
    )


def unreadable(name: str, error: OSError) -> UserError:
    return UserError(f"Cannot read {name}: {(error.strerror or str(error)).lower()}.")


def ensure_unpackable(size: int, content: Content) -> None:
    if size > max(BOMB_SIZE, MOST_PACKING * content.size):
        raise UserError(
            f"{content.name} unpacks to more than {MOST_PACKING} times its size.",
            "If it is sound, unpack it first.",
        )


@contextmanager
def parsing(name: str, format: str) -> Iterator[None]:
    """Around a library's reader. Each has its own errors for a damaged file; a Rust panic is no Exception."""
    try:
        yield
    except UserError:
        raise
    except BaseException as error:
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        if is_out_of_memory(error):
            raise out_of_memory(name) from None
        reason = " ".join(str(error).split())[:120].rstrip(".") or type(error).__name__
        raise UserError(
            f"Cannot read {name} as {format}: {reason}.", "It may be damaged or cut off."
        ) from None
